//! Why a table could not be clustered or a partition rated.

use icc::{Index, InvalidPartition};
use icc_table::{Message, Remedy};

use super::{Method, finding::fuzzifier_advice};

/// Why a table could not be clustered or a partition rated.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the fields")]
pub enum ClusterError {
    #[error(transparent)]
    Partition(#[from] InvalidPartition),
    #[error("column {column:?}: {problem}")]
    Groups {
        column: String,
        problem: InvalidPartition,
    },
    #[error("{place}: column {column:?} must hold {expected}")]
    Cell {
        place: String,
        column: String,
        expected: &'static str,
    },
    #[error("column {0:?} has no value in any row that counts")]
    NoLabels(String),
    #[error(
        "{0} describes a partition but cannot choose between counts; choose another index, such as icc"
    )]
    Diagnostic(Index),
    #[error("{}", self.message())]
    NeedsTruth(Index),
    #[error(
        "{index} measures fuzziness, and {method} has none; choose another index, such as icc or silhouette"
    )]
    NeedsMemberships { index: Index, method: Method },
    #[error(
        "{index} is undefined for every count from {from} to {to}{}; choose another index or one count",
        if matches!(index, Index::IccDet | Index::EfldDet | Index::FldDet) {
            ", as it needs more clusters than columns"
        } else { "" }
    )]
    Undefined {
        index: Index,
        from: usize,
        to: usize,
    },
    #[error(
        "every count collapsed at m = {m}: all centres coincide; {}", fuzzifier_advice(*working_m)
    )]
    Collapsed { m: f64, working_m: Option<f64> },
    #[error("{}", self.message())]
    NotPositive { column: String, problem: String },
    #[error("the null test {0}")]
    NullTest(&'static str),
    #[error(
        "cannot keep the rows of this large file in {}: {source}; set TMPDIR to a folder with more room",
        std::env::temp_dir().display()
    )]
    Spool { source: std::io::Error },
}

impl ClusterError {
    pub(crate) fn message(&self) -> Message {
        match self {
            Self::NeedsTruth(index) => Message::new(
                format!("{index} compares clusters with known classes"),
                &[Remedy::NameTruth],
            ),
            Self::NotPositive { column, problem } => Message::new(
                format!("jwfcm needs values above 0, but column {column:?} {problem}"),
                &[Remedy::Ignore, Remedy::Shift],
            ),
            _ => self.to_string().into(),
        }
    }
}

impl From<InvalidPartition> for crate::Error {
    fn from(problem: InvalidPartition) -> Self {
        ClusterError::Partition(problem).into()
    }
}
