//! Tables that hold only their cells that are not zero.

mod column;
mod matrix;

use std::borrow::Cow;

pub(crate) use self::column::Selection;
pub use self::{column::SparseNumbers, matrix::SparseMatrix};
use crate::{Column, Error, Result, Table, Values, limits, origin::Origin};

/// A table of up to this many columns is never worth keeping sparse.
const NARROW: usize = 256;
/// Up to this many columns, as in small images, a table is dense from a tenth of its cells on. A
/// wider one is from a third.
const MIDDLING: usize = 1024;

/// Whether so many rows and columns, with so many cells that are not zero, are best kept sparse.
pub(crate) fn is_worthwhile(rows: usize, columns: usize, stored: usize) -> bool {
    let cells_per_stored = if columns <= MIDDLING { 10 } else { 3 };
    columns > NARROW && stored.saturating_mul(cells_per_stored) < rows.saturating_mul(columns)
}

impl Table {
    /// The rows of a sparse matrix, under one name for each of its columns.
    ///
    /// # Errors
    /// If there is another number of names.
    pub fn from_sparse_named(matrix: &SparseMatrix<'_>, names: &[String]) -> Result<Self> {
        if names.len() != matrix.columns() {
            let (found, wanted) = (matrix.columns(), names.len());
            let problem = format!("the matrix has {found} columns, but must have {wanted}");
            return Err(Error::Shape(problem));
        }
        Ok(Self::of_sparse(matrix, names.iter().cloned()))
    }

    /// The rows of a sparse matrix, with columns named `column_1`, `column_2`, ….
    pub fn from_sparse(matrix: &SparseMatrix<'_>) -> Self {
        Self::of_sparse(matrix, (0..).map(crate::names::positional_name))
    }

    fn of_sparse(matrix: &SparseMatrix<'_>, names: impl Iterator<Item = String>) -> Self {
        let columns = SparseNumbers::columns_of(matrix.rows(), matrix.columns(), || matrix.cells());
        let values = columns.into_iter().map(Values::Sparse);
        let columns = values
            .zip(names)
            .map(|(values, name)| Column { name, values });
        Self::from_checked(columns.collect(), matrix.rows(), Origin::default())
    }

    /// The columns, if there are some and all are sparse.
    pub fn as_sparse(&self) -> Option<Vec<&SparseNumbers>> {
        let columns = self.columns().iter().map(|it| it.values.as_sparse());
        (columns.collect::<Option<Vec<_>>>()).filter(|columns| !columns.is_empty())
    }

    /// The mean number of cells that a row holds in memory, and at least one.
    pub fn cells_per_row(&self) -> usize {
        self.stored().div_ceil(self.rows().max(1)).max(1)
    }

    /// Whether all columns are sparse, and so many and so empty that they should stay so.
    pub fn is_worth_keeping_sparse(&self) -> bool {
        let is_sparse = |column: &Column| column.values.as_sparse().is_some();
        self.columns().iter().all(is_sparse)
            && is_worthwhile(self.rows(), self.columns().len(), self.stored())
    }

    /// The table with the zeros of its sparse columns written out.
    ///
    /// # Errors
    /// If it is worth keeping sparse, and would pass [`limits::DENSE_CELLS`].
    pub fn to_dense(&self) -> Result<Cow<'_, Self>> {
        let is_sparse = |column: &Column| column.values.as_sparse().is_some();
        if !self.columns().iter().any(is_sparse) {
            return Ok(Cow::Borrowed(self));
        }
        let (rows, columns, limit) = (self.rows(), self.columns().len(), limits::DENSE_CELLS);
        if rows.saturating_mul(columns) > limit && is_worthwhile(rows, columns, self.stored()) {
            return Err(Error::Shape(format!(
                "this needs dense rows, and {rows} sparse rows of {columns} columns would pass \
                 the limit of {limit} cells; keep fewer rows or columns, or train the default \
                 preset on numbers alone and without PCA, which keeps rows sparse"
            )));
        }
        let dense = |column: &Column| match &column.values {
            Values::Sparse(numbers) => Column::numbers(&column.name, numbers.to_dense()),
            _ => column.clone(),
        };
        let columns = self.columns().iter().map(dense).collect();
        Ok(Cow::Owned(self.with_columns(columns)))
    }

    fn stored(&self) -> usize {
        let stored = |column: &Column| {
            (column.values.as_sparse()).map_or(self.rows(), SparseNumbers::stored)
        };
        self.columns().iter().map(stored).sum()
    }
}
