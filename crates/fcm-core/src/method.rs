//! The names of the clusterers.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A clustering method. It parses from, and prints as, its [`name`](Self::name).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Method {
    /// Fuzzy c-means.
    #[default]
    Fcm,
    /// Lloyd's k-means.
    KMeans,
    /// The fuzzy Kohonen clustering network: FCM with a falling fuzzifier.
    Fkcn,
    /// Gustafson-Kessel: ellipsoids of equal volume.
    Gk,
    /// Gath-Geva: ellipsoids of any volume and size.
    Gg,
    /// Possibilistic c-means.
    Pcm,
    /// Noise clustering.
    Nc,
    /// Generalised noise clustering.
    Gnc,
    /// Fast generalised noise clustering.
    Fgnc,
    /// FCM by Mahalanobis distance, with one covariance for all clusters.
    MFcm,
    /// FCM by Jeffreys divergence, with learnt column weights. Values must be positive.
    JwFcm,
    /// Density peaks.
    Dpc,
    /// Merges clusters, from single rows up.
    Agglomerative(Linkage),
    /// Splits clusters by 2-means, from the whole down.
    Divisive,
}

/// The distance between two clusters in agglomerative clustering.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Linkage {
    /// That of their closest points.
    Single,
    /// That of their farthest points.
    Complete,
    /// The mean over their pairs of points.
    Average,
    /// The root of twice the rise in squared error that merging them causes.
    #[default]
    Ward,
}

/// How JW-FCM finds its column weights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum WeightSearch {
    /// The optimum, in closed form.
    #[default]
    Exact,
    /// A genetic algorithm, as published. It approaches the same optimum.
    Genetic,
}

impl Method {
    /// Every method, with the default linkage.
    pub const ALL: [Self; 14] = [
        Self::Fcm,
        Self::KMeans,
        Self::Fkcn,
        Self::Gk,
        Self::Gg,
        Self::Pcm,
        Self::Nc,
        Self::Gnc,
        Self::Fgnc,
        Self::MFcm,
        Self::JwFcm,
        Self::Dpc,
        Self::Agglomerative(Linkage::Ward),
        Self::Divisive,
    ];

    /// The short lower-case name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fcm => "fcm",
            Self::KMeans => "kmeans",
            Self::Fkcn => "fkcn",
            Self::Gk => "gk",
            Self::Gg => "gg",
            Self::Pcm => "pcm",
            Self::Nc => "nc",
            Self::Gnc => "gnc",
            Self::Fgnc => "fgnc",
            Self::MFcm => "mfcm",
            Self::JwFcm => "jwfcm",
            Self::Dpc => "dpc",
            Self::Agglomerative(_) => "agglomerative",
            Self::Divisive => "divisive",
        }
    }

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

impl Linkage {
    /// Every linkage.
    pub const ALL: [Self; 4] = [Self::Single, Self::Complete, Self::Average, Self::Ward];

    /// The lower-case name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Single => "single",
            Self::Complete => "complete",
            Self::Average => "average",
            Self::Ward => "ward",
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl fmt::Display for Linkage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl fmt::Display for WeightSearch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Exact => "exact",
            Self::Genetic => "genetic",
        })
    }
}
