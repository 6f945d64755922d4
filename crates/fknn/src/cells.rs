//! Rows of cells, dense or sparse.

use std::ops::Range;

use icc_kernels::{Block, Points};

use crate::{SparseBlock, SparsePoints};

/// Rows of cells, as an [`Embedding`](crate::Embedding) takes them.
#[derive(Clone, Debug, PartialEq)]
pub enum Cells {
    /// Every cell.
    Dense(Points),
    /// The cells of the numbers that are not zero.
    Sparse(SparsePoints),
}

impl Cells {
    /// All rows, borrowed.
    pub fn block(&self) -> CellBlock<'_> {
        match self {
            Self::Dense(cells) => CellBlock::Dense(cells.block()),
            Self::Sparse(cells) => CellBlock::Sparse(cells.block()),
        }
    }

    /// A copy of the given rows, in the given order.
    pub fn select(&self, rows: &[usize]) -> Self {
        match self {
            Self::Dense(cells) => Self::Dense(cells.select(rows)),
            Self::Sparse(cells) => Self::Sparse(cells.block().select(rows)),
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.block().rows()
    }

    /// The cells, if they are dense.
    pub fn as_dense(&self) -> Option<&Points> {
        match self {
            Self::Dense(cells) => Some(cells),
            Self::Sparse(_) => None,
        }
    }

    /// The cells, if they are sparse.
    pub fn as_sparse(&self) -> Option<SparseBlock<'_>> {
        match self {
            Self::Dense(_) => None,
            Self::Sparse(cells) => Some(cells.block()),
        }
    }
}

/// Borrowed [`Cells`] with optional weights.
#[derive(Clone, Copy, Debug)]
pub enum CellBlock<'a> {
    /// Every cell.
    Dense(Block<'a>),
    /// The cells of the numbers that are not zero.
    Sparse(SparseBlock<'a>),
}

impl<'a> From<Block<'a>> for CellBlock<'a> {
    fn from(cells: Block<'a>) -> Self {
        Self::Dense(cells)
    }
}

impl<'a> CellBlock<'a> {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        match self {
            Self::Dense(cells) => cells.rows(),
            Self::Sparse(cells) => cells.rows(),
        }
    }

    /// The same rows with one weight each, or with none.
    pub fn weighted(self, weights: Option<&'a [f32]>) -> Self {
        match self {
            Self::Dense(cells) => Self::Dense(cells.weighted(weights)),
            Self::Sparse(cells) => Self::Sparse(cells.weighted(weights)),
        }
    }

    /// The weight of one row.
    #[inline]
    pub fn weight(&self, row: usize) -> f32 {
        match self {
            Self::Dense(cells) => cells.weight(row),
            Self::Sparse(cells) => cells.weight(row),
        }
    }

    /// A range of rows with their weights.
    pub fn slice(&self, rows: Range<usize>) -> Self {
        match self {
            Self::Dense(cells) => Self::Dense(cells.slice(rows)),
            Self::Sparse(cells) => Self::Sparse(cells.slice(rows)),
        }
    }
}
