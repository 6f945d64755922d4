//! What can go wrong. Every message names the cause and, where there is one, the remedy.

use icc_kernels::Interrupted;

/// The result of anything in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Bad input, bad settings, failed I/O or a cancellation.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the fields")]
pub enum Error {
    /// A table could not be read or written.
    #[error(transparent)]
    Table(#[from] icc_table::Error),
    /// A clusterer refused its rows or settings.
    #[error(transparent)]
    Clustering(#[from] fcm_core::Error),
    /// A table could not be clustered, or a partition rated.
    #[error(transparent)]
    Cluster(#[from] crate::cluster::ClusterError),
    /// The k-NN refused its parameters.
    #[error(transparent)]
    Classifier(#[from] fknn::Error),
    /// The work was cancelled, or its rows could not be read again.
    #[error(transparent)]
    Interrupted(#[from] Interrupted),
    /// A setting is out of range.
    #[error("{name} is {value}, but must be {expected}")]
    BadSetting {
        name: &'static str,
        value: String,
        expected: String,
    },
    /// There is nothing to learn from.
    #[error("there are no feature columns; give at least one")]
    NoFeatures,
    /// A table lacks a column that the model needs.
    #[error("the table has no column {0:?}, which the model needs")]
    MissingColumn(String),
    /// A column holds text where the model has numbers, or the reverse.
    #[error("column {column:?} must hold {expected}, as it did in training")]
    ColumnKind {
        column: String,
        expected: &'static str,
    },
    /// A slice of values has the wrong length.
    #[error("{values} values do not fill rows of the model's {columns} columns")]
    RowLength { values: usize, columns: usize },
    /// A slice of values holds infinity. Rows count from 1.
    #[error(
        "row {row}, column {column:?} holds infinity; use a finite number, or NaN for a missing one"
    )]
    Infinite { row: usize, column: String },
}

impl Error {
    /// Fails with [`Error::BadSetting`] unless the setting `holds`.
    pub(crate) fn require(
        holds: bool,
        name: &'static str,
        value: impl ToString,
        expected: impl ToString,
    ) -> Result<()> {
        holds.then_some(()).ok_or_else(|| Self::BadSetting {
            name,
            value: value.to_string(),
            expected: expected.to_string(),
        })
    }
}
