//! The names of the clusterers.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::Error;

/// Enums whose variants parse from, and print as, their names. Errors call a choice by its `$kind`.
macro_rules! choices {
    ($($(#[$doc:meta])* enum $choice:ident, $kind:literal {
        $($(#[$meta:meta])* $variant:ident $(($inner:ty = $usual:expr))? = $name:literal,)*
    })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum $choice {
            $($(#[$meta])* $variant $(($inner))?,)*
        }

        impl $choice {
            /// Every choice, with the default of any setting that it holds.
            pub const ALL: [Self; [$($name),*].len()] = [$(Self::$variant $(($usual))?),*];

            /// The short lower-case name.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant { .. } => $name,)* }
            }
        }

        impl fmt::Display for $choice {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(self.name())
            }
        }

        /// Letter case and hyphens do not count: `K-Means` is `kmeans`.
        impl FromStr for $choice {
            type Err = Error;

            fn from_str(name: &str) -> Result<Self, Error> {
                let wanted = name.trim().to_lowercase().replace(['-', '_'], "");
                let found = Self::ALL.into_iter().find(|it| it.name() == wanted);
                found.ok_or_else(|| Error::UnknownName {
                    kind: $kind,
                    name: name.to_owned(),
                    known: [$($name),*].join(", "),
                })
            }
        }
    )*};
}

choices! {
    /// A clustering method. It parses from, and prints as, its [`name`](Self::name).
    enum Method, "method" {
        /// Fuzzy c-means.
        #[default]
        Fcm = "fcm",
        /// Lloyd's k-means.
        KMeans = "kmeans",
        /// The fuzzy Kohonen clustering network: FCM with a falling fuzzifier.
        Fkcn = "fkcn",
        /// Gustafson-Kessel: ellipsoids of equal volume.
        Gk = "gk",
        /// Gath-Geva: ellipsoids of any volume and size.
        Gg = "gg",
        /// Possibilistic c-means.
        Pcm = "pcm",
        /// Noise clustering.
        Nc = "nc",
        /// Generalised noise clustering.
        Gnc = "gnc",
        /// Fast generalised noise clustering.
        Fgnc = "fgnc",
        /// FCM by Mahalanobis distance, with one covariance for all clusters.
        MFcm = "mfcm",
        /// FCM by Jeffreys divergence, with learnt column weights. Values must be positive.
        JwFcm = "jwfcm",
        /// Density peaks.
        Dpc = "dpc",
        /// Merges clusters, from single rows up.
        Agglomerative(Linkage = Linkage::Ward) = "agglomerative",
        /// Splits clusters by 2-means, from the whole down.
        Divisive = "divisive",
    }

    /// The distance between two clusters in agglomerative clustering.
    enum Linkage, "linkage" {
        /// That of their closest points.
        Single = "single",
        /// That of their farthest points.
        Complete = "complete",
        /// The mean over their pairs of points.
        Average = "average",
        /// The root of twice the rise in squared error that merging them causes.
        #[default]
        Ward = "ward",
    }

    /// How JW-FCM finds its column weights.
    enum WeightSearch, "weight search" {
        /// The optimum, in closed form.
        #[default]
        Exact = "exact",
        /// A genetic algorithm, as published. It approaches the same optimum.
        Genetic = "genetic",
    }
}

impl Method {
    /// Whether memberships are graded by a fuzzifier, rather than 0 or 1.
    pub fn is_fuzzy(self) -> bool {
        self != Self::KMeans && self.has_centres()
    }

    /// Whether rows are assigned by centres, which may be given as a start. The other methods keep
    /// their training rows, and give a new row the cluster of the nearest.
    pub fn has_centres(self) -> bool {
        !matches!(self, Self::Dpc | Self::Agglomerative(_) | Self::Divisive)
    }

    /// Whether what a row's memberships lack of one is its membership in noise.
    pub fn marks_noise(self) -> bool {
        matches!(self, Self::Nc | Self::Gnc | Self::Fgnc)
    }
}
