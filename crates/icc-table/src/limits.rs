//! Sizes past which input is refused.

use crate::{Error, Result};

/// Distinct labels.
pub const CLASSES: usize = 5_000;
/// Distinct values in a column of categories.
pub const CATEGORIES: usize = 100_000;
/// Columns in a table.
pub(crate) const COLUMNS: usize = 100_000;
/// Columns in a sparse file, which past [`COLUMNS`] also needs a byte for each.
pub(crate) const SPARSE_COLUMNS: usize = 1 << 21;
/// Cells of a sparse table that is made dense.
pub const DENSE_CELLS: usize = (EXPANDED_BYTES / 8) as usize;
/// Bytes in a cell.
pub(crate) const CELL_BYTES: usize = 1 << 20;
/// Bytes in a row of text.
pub(crate) const ROW_BYTES: usize = 16 << 20;
/// Pixels in an image.
#[cfg(feature = "images")]
pub(crate) const IMAGE_PIXELS: u64 = 16_000_000;
/// A compressed or sparse file may always expand to this many bytes.
const EXPANDED_BYTES: u64 = 512 << 20;
/// Past [`EXPANDED_BYTES`], a file may expand to this many times its size.
const EXPANSION: u64 = 200;

pub(crate) fn check_columns(file: &str, columns: usize) -> Result<()> {
    if columns > COLUMNS {
        let problem = format!("the table has more than the limit of {COLUMNS} columns");
        return Err(Error::content(file, problem));
    }
    Ok(())
}

/// The most bytes that a file of `packed` bytes may expand to.
pub(crate) fn most_expanded(packed: u64) -> u64 {
    EXPANDED_BYTES.max(packed.saturating_mul(EXPANSION))
}

/// `remedy` says how to bring the same data in another form.
pub(crate) fn check_expansion(file: &str, packed: u64, expanded: u64, remedy: &str) -> Result<()> {
    if expanded > most_expanded(packed) {
        let problem = format!(
            "the file expands past the limit of {} MiB and {EXPANSION} times its size; {remedy}",
            EXPANDED_BYTES >> 20
        );
        return Err(Error::content(file, problem));
    }
    Ok(())
}
