//! The arrays behind a column of text, so that Parquet output can give them back unchanged.

use arrow_array::{Array, ArrayRef};
use arrow_schema::{ArrowError, DataType, Field, FieldRef};
use arrow_select::interleave::interleave;

#[derive(Clone, Debug)]
pub(crate) struct Stored {
    /// As the file declares it. The chunks are of its [plain type](plain_type).
    pub field: FieldRef,
    chunks: Vec<ArrayRef>,
    /// The first row of each chunk.
    starts: Vec<usize>,
}

impl Stored {
    pub fn new(field: FieldRef, array: ArrayRef) -> Self {
        let (chunks, starts) = (vec![array], vec![0]);
        Self {
            field,
            chunks,
            starts,
        }
    }

    /// The chunk that holds a row, and the row's place in it.
    pub fn locate(&self, row: usize) -> (&ArrayRef, usize) {
        let (chunk, place) = self.position(row);
        (&self.chunks[chunk], place)
    }

    /// A copy of the given rows, unless they are more than one array can hold.
    pub fn select(&self, rows: &[usize]) -> Option<Self> {
        let positions = Vec::from_iter(rows.iter().map(|&row| self.position(row)));
        let array = gather(&self.chunks, &positions).ok()?;
        Some(Self::new(self.field.clone(), array))
    }

    /// Adds the rows of `other`, the first of which becomes `first_row`.
    pub fn append(&mut self, first_row: usize, other: &Self) {
        self.chunks.extend_from_slice(&other.chunks);
        (self.starts).extend(other.starts.iter().map(|start| first_row + start));
    }

    fn position(&self, row: usize) -> (usize, usize) {
        let chunk = self.starts.partition_point(|&start| start <= row) - 1;
        (chunk, row - self.starts[chunk])
    }
}

/// One array of some cells, each given by its chunk and its place there.
pub(crate) fn gather(
    chunks: &[ArrayRef],
    positions: &[(usize, usize)],
) -> Result<ArrayRef, ArrowError> {
    let chunks: Vec<&dyn Array> = chunks.iter().map(AsRef::as_ref).collect();
    interleave(&chunks, positions)
}

/// The type of a field, or of its values if it is a dictionary.
pub(crate) fn plain_type(field: &Field) -> &DataType {
    match field.data_type() {
        DataType::Dictionary(_, values) => values,
        other => other,
    }
}
