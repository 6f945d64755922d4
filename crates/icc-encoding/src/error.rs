//! Why columns could not be encoded.

use icc_kernels::BadSetting;
use icc_table::quoted;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why columns could not be encoded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the fields")]
pub enum Error {
    /// A sparse table is too large to be made dense.
    #[error(transparent)]
    Table(#[from] icc_table::Error),
    /// A setting is out of range.
    #[error(transparent)]
    BadSetting(#[from] BadSetting),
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
    /// A cell is missing or holds a new `category`, where complete rows were required.
    #[error("{place}, column {}: {}", quoted(column), match category {
        Some(category) => format!("{} is no category of training", quoted(category)),
        None => "the cell is missing".to_owned(),
    })]
    Incomplete {
        place: String,
        column: String,
        category: Option<String>,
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
