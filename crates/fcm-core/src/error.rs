//! Why a clustering could not be made.

use icc_kernels::{BadSetting, Interrupted};

use crate::Method;

/// The result of anything in this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a clustering could not be made. Fields count rows and columns from 0, messages from 1.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the fields")]
pub enum Error {
    #[error("there are no rows to cluster; give at least one row with a weight above 0")]
    NoRows,
    #[error(
        "row {}, column {} holds {value}; fill or remove values that are not finite",
        row + 1, column + 1
    )]
    NotFinite {
        row: usize,
        column: usize,
        value: f32,
    },
    #[error("row {} has weight {weight}; weights must be finite and not negative", row + 1)]
    BadWeight { row: usize, weight: f32 },
    #[error(
        "the values or weights are too large or too small to square in 32-bit arithmetic; \
         scale them to about 1"
    )]
    OutOfRange,
    #[error(
        "{clusters} clusters were asked for, but the number of distinct points is {distinct}; \
         ask for at most {distinct}"
    )]
    TooFewPoints { clusters: usize, distinct: usize },
    #[error(
        "jwfcm needs values above 0, but column {} goes down to {value}; \
         leave it out, or shift it to be positive",
        column + 1
    )]
    NotPositive { column: usize, value: f32 },
    #[error(
        "every row lies on a centre, so mfcm has no covariance to estimate; ask for fewer clusters"
    )]
    NoCovariance,
    #[error(
        "{method} compares all pairs of rows, so it takes at most {limit} rows, not {rows}; \
         cluster a sample, or use a method with centres such as fcm"
    )]
    TooManyRows {
        method: Method,
        rows: usize,
        limit: usize,
    },
    #[error(
        "{method} keeps a covariance for each cluster, so it takes at most {limit} columns here, \
         not {columns}; use fewer columns, such as principal components"
    )]
    TooManyColumns {
        method: Method,
        columns: usize,
        limit: usize,
    },
    #[error("{name} does not apply to {method}; leave it unset")]
    ForeignSetting { name: &'static str, method: Method },
    #[error(transparent)]
    BadSetting(#[from] BadSetting),
    #[error("there is no {kind} called {name:?}; choose one of {known}")]
    UnknownName {
        kind: &'static str,
        name: String,
        known: String,
    },
    #[error("the stored clustering is damaged: {0}")]
    Damaged(&'static str),
    #[error(transparent)]
    Interrupted(#[from] Interrupted),
}
