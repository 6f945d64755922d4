//! What chooses the count of clusters, and how sure the choice is.

use std::{fmt, str::FromStr};

use icc::{Index, UnknownIndex};
use serde::{Serialize, Serializer};

use super::{CLEAR, Evidence, FAINT, SUGGESTIVE};

/// A cluster is commonly called stable from this mean Jaccard overlap.
pub(crate) const STABLE: f64 = 0.75;

/// What chooses the count. It parses from, and prints as, `auto` or the name of an index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Criterion {
    /// Valleys between neighbouring clusters, and the silhouette where those leave a choice.
    #[default]
    Auto,
    /// The best value of one index. Ties go to the smaller count.
    Index(Index),
}

/// How sure it is that the rows fall into the chosen number of clusters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Certainty {
    /// The clusters are stable, clear valleys divide them, and no further valley was found.
    Clear,
    /// The same, but some valley is faint, or a larger count is nearly clear.
    Likely,
    /// The rows may have structure, but it does not single out this count.
    Unclear,
    /// The rows are like one cloud.
    NoEvidence,
}

impl Criterion {
    /// The index that it reads.
    pub fn index(self) -> Index {
        match self {
            Self::Auto => Index::Silhouette,
            Self::Index(index) => index,
        }
    }
}

impl Evidence {
    /// How sure the fit at position `chosen` is.
    pub fn certainty(&self, chosen: usize, clusters: usize, stability: Option<f64>) -> Certainty {
        let holds = clusters >= self.groups && stability.is_some_and(|it| it >= STABLE);
        let has_rival = (chosen + 1..self.separations.len()).any(|at| self.reaches(at, SUGGESTIVE));
        if self.is_one_cloud {
            Certainty::NoEvidence
        } else if holds && !has_rival && self.reaches(chosen, CLEAR) {
            Certainty::Clear
        } else if holds && self.reaches(chosen, FAINT) {
            Certainty::Likely
        } else {
            Certainty::Unclear
        }
    }
}

impl From<Index> for Criterion {
    fn from(index: Index) -> Self {
        Self::Index(index)
    }
}

impl FromStr for Criterion {
    type Err = UnknownIndex;

    fn from_str(name: &str) -> Result<Self, UnknownIndex> {
        if name.eq_ignore_ascii_case("auto") {
            return Ok(Self::Auto);
        }
        name.parse().map(Self::Index)
    }
}

impl fmt::Display for Criterion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Auto => "auto",
            Self::Index(index) => index.name(),
        })
    }
}

impl Serialize for Criterion {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
