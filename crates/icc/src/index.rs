//! The list of indices, with what each needs and which way it points.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::UnknownIndex;

/// Which values of an index are good.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// Higher is better.
    Max,
    /// Lower is better.
    Min,
}

impl Direction {
    /// The value on a scale on which lower is better. Adding zero turns −0 into 0.
    pub(crate) fn loss(self, value: f64) -> f64 {
        0.0 + if self == Self::Max { -value } else { value }
    }

    /// The position of the best value. Undefined values are skipped and ties go to the first.
    pub fn best(self, values: impl IntoIterator<Item = Option<f64>>) -> Option<usize> {
        let places = values.into_iter().zip(0..);
        let losses = places.filter_map(|(value, at)| Some((self.loss(value?), at)));
        losses.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, at)| at)
    }
}

/// What an index is computed from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Sums over the rows, in linear time.
    Linear,
    /// The distances between all pairs of rows, in quadratic time and linear memory.
    Pairwise,
    /// The true classes.
    External,
}

impl Kind {
    /// The indices of this kind, in the order of [`Index::ALL`].
    pub fn indices(self) -> impl Iterator<Item = Index> {
        Index::ALL
            .into_iter()
            .filter(move |index| index.kind() == self)
    }
}

macro_rules! indices {
    ($($variant:ident, $name:literal, $kind:ident, $direction:ident, $title:literal;)*) => {
        /// A validity index. It parses from, prints as and serialises as its [`name`](Self::name).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Index {
            $(#[doc = $title] #[serde(rename = $name)] $variant,)*
        }

        impl Index {
            /// Every index.
            pub const ALL: [Self; [$($name),*].len()] = [$(Self::$variant),*];

            /// The name in options and JSON, such as `xie_beni`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The name in prose, such as "Xie-Beni".
            pub fn title(self) -> &'static str {
                match self { $(Self::$variant => $title,)* }
            }

            /// What the index is computed from.
            pub fn kind(self) -> Kind {
                match self { $(Self::$variant => Kind::$kind,)* }
            }

            /// Which values are good.
            pub fn direction(self) -> Direction {
                match self { $(Self::$variant => Direction::$direction,)* }
            }
        }
    };
}

// Saved files hold positions in this list: add at the end.
indices! {
    Icc, "icc", Linear, Max, "ICC";
    IccDet, "icc_det", Linear, Max, "ICC (determinant)";
    Efld, "efld", Linear, Max, "EFLD";
    EfldDet, "efld_det", Linear, Max, "EFLD (determinant)";
    Fld, "fld", Linear, Max, "FLD";
    FldDet, "fld_det", Linear, Max, "FLD (determinant)";
    XieBeni, "xie_beni", Linear, Min, "Xie-Beni";
    PartitionCoefficient, "partition_coefficient", Linear, Max, "Partition coefficient";
    Nfi, "nfi", Linear, Max, "Non-fuzziness index";
    Fpi, "fpi", Linear, Min, "Fuzziness performance index";
    Mpe, "mpe", Linear, Min, "Modified partition entropy";
    MinHt, "min_ht", Linear, Max, "Minimum hard tendency";
    MeanHt, "mean_ht", Linear, Max, "Mean hard tendency";
    MinRf, "min_rf", Linear, Min, "Minimum relative fuzziness";
    MaxRf, "max_rf", Linear, Min, "Maximum relative fuzziness";
    MinNmmCard, "min_nmm_card", Linear, Max, "Smallest cluster";
    DaviesBouldin, "davies_bouldin", Linear, Min, "Davies-Bouldin";
    DaviesBouldinSquared, "davies_bouldin_squared", Linear, Min, "Davies-Bouldin (squared)";
    CalinskiHarabasz, "calinski_harabasz", Linear, Max, "Calinski-Harabasz";
    Silhouette, "silhouette", Pairwise, Max, "Silhouette";
    FuzzySilhouette, "fuzzy_silhouette", Pairwise, Max, "Fuzzy silhouette";
    Dunn, "dunn", Pairwise, Max, "Dunn";
    HubertGamma, "hubert_gamma", Pairwise, Max, "Modified Hubert Γ";
    HubertGammaNormalized, "hubert_gamma_normalized", Pairwise, Max, "Normalised Hubert Γ";
    Ari, "ari", External, Max, "Adjusted Rand index";
    Nmi, "nmi", External, Max, "Normalised mutual information";
    Jaccard, "jaccard", External, Max, "Jaccard";
    Accuracy, "accuracy", External, Max, "Accuracy";
    Entropy, "entropy", External, Min, "Entropy";
}

impl Index {
    /// Whether the index only diagnoses a partition, and cannot choose between counts.
    pub fn is_diagnostic(self) -> bool {
        matches!(self, Self::MinRf | Self::MaxRf | Self::MinNmmCard)
    }

    /// Whether the index measures fuzziness alone, and so says the same of all crisp partitions.
    pub fn needs_memberships(self) -> bool {
        use Index::*;
        matches!(
            self,
            PartitionCoefficient | Nfi | Fpi | Mpe | MinHt | MeanHt | MinRf | MaxRf
        )
    }

    /// Multiplying all coordinates by `s` multiplies the index by `s` to this power.
    pub fn length_power(self, columns: usize) -> i32 {
        match self {
            Self::Icc => 3,
            Self::IccDet => 2 * columns as i32 + 1,
            Self::HubertGamma => 2,
            Self::DaviesBouldinSquared => 1,
            _ => 0,
        }
    }
}

impl fmt::Display for Index {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Index {
    type Err = UnknownIndex;

    /// Ignores letter case, hyphens and underscores.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let bare = |name: &str| name.replace(['-', '_', ' '], "").to_lowercase();
        let found = Self::ALL
            .into_iter()
            .find(|index| bare(index.name()) == bare(text));
        found.ok_or_else(|| UnknownIndex(text.to_owned()))
    }
}
