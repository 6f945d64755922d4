//! What can go wrong with a table. Every message is safe to print on a terminal.

/// The result of reading or writing a table.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure that names its place and, where there is one, its remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Columns in memory do not form a table.
    #[error("{0}")]
    Shape(String),
}
