//! The names of the clusterers.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// A clustering method. It parses from, and prints as, its [`name`](Self::name).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Method {
    /// Fuzzy c-means.
    #[default]
    Fcm,
    /// Lloyd's k-means.
    KMeans,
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

impl Method {
    /// Every method, with the default linkage.
    pub const ALL: [Self; 2] = [Self::Fcm, Self::KMeans];

    /// The short lower-case name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fcm => "fcm",
            Self::KMeans => "kmeans",
        }
    }

    /// Whether memberships are graded by a fuzzifier, rather than 0 or 1.
    pub fn is_fuzzy(self) -> bool {
        !matches!(self, Self::KMeans)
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

/// Finds a choice by name, whatever its letter case and hyphens: `K-Means` is `kmeans`.
pub(crate) fn parse<T: Copy + fmt::Display>(
    kind: &'static str,
    name: &str,
    choices: &[T],
) -> Result<T> {
    let wanted = name.trim().to_lowercase().replace(['-', '_'], "");
    let names: Vec<String> = choices.iter().map(T::to_string).collect();
    let found = names.iter().position(|known| *known == wanted);
    found
        .map(|index| choices[index])
        .ok_or_else(|| Error::UnknownName {
            kind,
            name: name.to_owned(),
            known: names.join(", "),
        })
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        parse("method", name, &Self::ALL)
    }
}

impl FromStr for Linkage {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        parse("linkage", name, &Self::ALL)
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
