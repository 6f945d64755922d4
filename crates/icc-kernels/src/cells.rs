//! Encoded rows, as a classifier takes them.

use std::ops::Range;

use crate::{Block, Points, SparseBlock, SparsePoints};

/// A cell that adds nothing, such as a category that training never saw. NaN is a blank.
pub const ABSENT: f32 = f32::NEG_INFINITY;

/// Rows with a cell in each of their first columns, which are dense, and in those of the other
/// columns that are not zero. Either part may have no columns.
///
/// A cell is a scaled number, the place of a category from 0, NaN for a blank, or [`ABSENT`].
#[derive(Clone, Debug, PartialEq)]
pub struct Cells {
    rows: usize,
    dense: Option<Points>,
    /// Its columns count from the first after the dense ones.
    sparse: Option<SparsePoints>,
}

impl From<Points> for Cells {
    fn from(dense: Points) -> Self {
        Self {
            rows: dense.rows(),
            dense: Some(dense),
            sparse: None,
        }
    }
}

impl Cells {
    /// Joins the `sparse` rows to the same number of rows of so many `columns` of `dense` cells.
    ///
    /// # Panics
    /// If the dense cells do not fill those rows.
    pub fn new(dense: Vec<f32>, columns: usize, sparse: SparsePoints) -> Self {
        let (rows, has_sparse) = (sparse.block().rows(), sparse.block().columns() > 0);
        assert_eq!(dense.len(), rows * columns);
        Self {
            rows,
            dense: (columns > 0).then(|| Points::new(dense, columns)),
            sparse: has_sparse.then_some(sparse),
        }
    }

    /// Keeps the first so many `columns` of `all` cells dense.
    pub fn split(all: Points, columns: usize) -> Self {
        if columns == all.columns() {
            return all.into();
        }
        let (mut dense, mut sparse) = (Vec::new(), SparsePoints::new(all.columns() - columns));
        for (first, rest) in all.iter().map(|row| row.split_at(columns)) {
            dense.extend(first);
            sparse.push((0..).zip(rest.iter().copied()).filter(|it| it.1 != 0.0));
        }
        Self::new(dense, columns, sparse)
    }

    /// The dense cells of one row, to be set.
    pub fn dense_row_mut(&mut self, row: usize) -> &mut [f32] {
        self.dense.as_mut().map_or(&mut [], |it| it.row_mut(row))
    }

    /// The same rows with other dense cells.
    pub fn with_dense(&self, dense: Points) -> Self {
        Self {
            sparse: self.sparse.clone(),
            ..dense.into()
        }
    }

    /// The same rows with blanks in some ranges of `columns`. A sparse blank is no cell.
    pub fn with_blanks(&self, columns: [Range<usize>; 2]) -> Self {
        let (all, is_blank) = (self.block(), |at: usize| {
            columns.iter().any(|it| it.contains(&at))
        });
        let (width, mut dense, mut sparse) = (
            all.dense_columns(),
            Vec::new(),
            SparsePoints::new(all.sparse_columns()),
        );
        for row in 0..self.rows {
            dense.extend(
                all.row(row)
                    .take(width)
                    .map(|(at, cell)| if is_blank(at) { f32::NAN } else { cell }),
            );
            sparse.push(
                all.sparse_row(row)
                    .iter()
                    .copied()
                    .filter(|it| !is_blank(width + it.0 as usize)),
            );
        }
        Self::new(dense, width, sparse)
    }

    /// The same rows with zero in every sparse column.
    pub fn without_sparse(self) -> Self {
        let sparse = None;
        Self { sparse, ..self }
    }

    /// All rows, borrowed.
    #[inline]
    pub fn block(&self) -> CellBlock<'_> {
        CellBlock {
            rows: self.rows,
            dense: self.dense.as_ref().map(Points::block),
            sparse: self.sparse.as_ref().map(SparsePoints::block),
            weights: None,
        }
    }

    /// A copy of the given rows, in the given order.
    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            rows: rows.len(),
            dense: self.dense.as_ref().map(|it| it.select(rows)),
            sparse: self.sparse.as_ref().map(|it| it.block().select(rows)),
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }
}

/// Borrowed [`Cells`] with optional weights.
#[derive(Clone, Copy, Debug)]
pub struct CellBlock<'a> {
    rows: usize,
    dense: Option<Block<'a>>,
    sparse: Option<SparseBlock<'a>>,
    weights: Option<&'a [f32]>,
}

impl<'a> From<Block<'a>> for CellBlock<'a> {
    fn from(dense: Block<'a>) -> Self {
        Self {
            rows: dense.rows(),
            dense: Some(dense.weighted(None)),
            sparse: None,
            weights: dense.weights(),
        }
    }
}

impl<'a> CellBlock<'a> {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The dense part, if it has columns.
    pub fn dense(&self) -> Option<Block<'a>> {
        self.dense
    }

    /// The sparse part, if it has columns.
    pub fn sparse(&self) -> Option<SparseBlock<'a>> {
        self.sparse
    }

    /// The number of dense columns.
    #[inline]
    pub fn dense_columns(&self) -> usize {
        self.dense.map_or(0, |it| it.columns())
    }

    /// The number of sparse columns.
    pub fn sparse_columns(&self) -> usize {
        self.sparse.map_or(0, |it| it.columns())
    }

    /// The mean number of cells that a row holds, and at least one.
    pub fn cells_per_row(&self) -> usize {
        let stored = self.sparse.map_or(0, |it| it.stored());
        (self.dense_columns() + stored.div_ceil(self.rows.max(1))).max(1)
    }

    /// The dense cells of one row.
    #[inline]
    pub fn dense_row(&self, row: usize) -> &'a [f32] {
        self.dense.map_or(&[], |it| it.row(row))
    }

    /// The sparse cells of one row, whose columns count from the first sparse one.
    #[inline]
    pub fn sparse_row(&self, row: usize) -> &'a [(u32, f32)] {
        self.sparse.map_or(&[], |it| it.row(row))
    }

    /// Each cell that a row holds, with its place among all columns. The dense ones come first.
    pub fn row(&self, row: usize) -> impl Iterator<Item = (usize, f32)> + use<'a> {
        let (dense, first) = (self.dense_row(row).iter().copied(), self.dense_columns());
        let sparse = self.sparse_row(row).iter();
        (dense.enumerate()).chain(sparse.map(move |&(at, cell)| (first + at as usize, cell)))
    }

    /// The cell of a row in any column.
    #[inline]
    pub fn cell(&self, row: usize, column: usize) -> f32 {
        let stored = || self.row(row).find(|it| it.0 == column).map(|it| it.1);
        let dense = self.dense_row(row).get(column).copied();
        dense.or_else(stored).unwrap_or(0.0)
    }

    /// The same rows with other dense cells.
    pub fn with_dense(self, dense: Block<'a>) -> Self {
        let dense = Some(dense);
        Self { dense, ..self }
    }

    /// The same rows with one weight each, or with none.
    pub fn weighted(self, weights: Option<&'a [f32]>) -> Self {
        Self { weights, ..self }
    }

    /// The weights, if there are any.
    pub fn weights(&self) -> Option<&'a [f32]> {
        self.weights
    }

    /// The weight of one row.
    #[inline]
    pub fn weight(&self, row: usize) -> f32 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// A range of rows with their weights.
    pub fn slice(&self, rows: Range<usize>) -> Self {
        Self {
            rows: rows.len(),
            dense: self.dense.map(|it| it.slice(rows.clone())),
            sparse: self.sparse.map(|it| it.slice(rows.clone())),
            weights: self.weights.map(|weights| &weights[rows]),
        }
    }
}
