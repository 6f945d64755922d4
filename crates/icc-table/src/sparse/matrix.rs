//! Compressed sparse rows, borrowed from the caller.

use std::ops::Range;

use crate::{Error, Result};

/// A matrix in the compressed sparse row (CSR) layout of SciPy, `sprs` and `nalgebra-sparse`.
///
/// ```
/// use icc_table::{SparseMatrix, Table};
///
/// // The rows are [0, 2, 0], [0, 0, 0] and [1, 0, 3].
/// let matrix = SparseMatrix::new(&[0, 1, 1, 3], &[1, 0, 2], &[2.0, 1.0, 3.0], 3)?;
/// assert_eq!(Table::from_sparse(&matrix).rows(), 3);
/// # Ok::<(), icc_table::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct SparseMatrix<'a> {
    starts: &'a [usize],
    indices: &'a [u32],
    values: &'a [f64],
    columns: usize,
}

impl<'a> SparseMatrix<'a> {
    /// Row `i` has the `values` from `starts[i]` up to `starts[i + 1]`, in the columns that
    /// `indices` counts from 0. Its other cells are zero, and NaN marks a missing one.
    ///
    /// # Errors
    /// If the slices do not agree, the indices of a row do not rise, or a value is infinite.
    pub fn new(
        starts: &'a [usize],
        indices: &'a [u32],
        values: &'a [f64],
        columns: usize,
    ) -> Result<Self> {
        let is_whole = starts.is_sorted()
            && (starts.first(), starts.last()) == (Some(&0), Some(&values.len()))
            && indices.len() == values.len()
            && u32::try_from(starts.len()).is_ok();
        if !is_whole {
            return Err(Error::Shape(format!(
                "the starts of a sparse matrix's rows must rise from 0 to its {} values, and each \
                 value needs one index",
                values.len()
            )));
        }
        for (ends, row) in starts.windows(2).zip(1..) {
            let (indices, values) = (&indices[ends[0]..ends[1]], &values[ends[0]..ends[1]]);
            let fault = |problem: String| Err(Error::Shape(format!("row {row}{problem}")));
            if !indices.is_sorted_by(|a, b| a < b) {
                return fault(" has indices that do not rise; sort them and add up repeats".into());
            }
            if let Some(last) = indices.last().filter(|&&last| last as usize >= columns) {
                return fault(format!(
                    " has the index {last}, but there are only {columns} columns, counted from 0"
                ));
            }
            if let Some(at) = values.iter().position(|value| value.is_infinite()) {
                return fault(format!(
                    ", column {} holds infinity; use a finite number, or NaN for a missing one",
                    indices[at] + 1
                ));
            }
        }
        Ok(Self {
            starts,
            indices,
            values,
            columns,
        })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Some consecutive rows.
    pub fn slice(&self, rows: Range<usize>) -> Self {
        Self {
            starts: &self.starts[rows.start..=rows.end],
            ..*self
        }
    }

    /// The row, column and value of each cell that is not zero, row after row.
    pub fn cells(self) -> impl Iterator<Item = (usize, usize, f64)> {
        let of_row = move |(row, ends): (usize, &[usize])| {
            (ends[0]..ends[1]).map(move |at| (row, self.indices[at] as usize, self.values[at]))
        };
        let cells = self.starts.windows(2).enumerate().flat_map(of_row);
        cells.filter(|&(_, _, value)| value != 0.0)
    }
}
