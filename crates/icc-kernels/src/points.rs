//! Row-major `f32` matrices, owned and borrowed.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{TILE_ROWS, Tile};

/// Copying this many values is worth handing to another thread.
const COPY_PIECE: usize = 1 << 17;

/// Points of equal length, one per row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "(Vec<f32>, usize)", into = "(Vec<f32>, usize)")]
pub struct Points {
    values: Vec<f32>,
    columns: usize,
}

impl Points {
    /// Wraps row-major values.
    ///
    /// # Panics
    /// If `columns` is zero or does not divide the number of values.
    pub fn new(values: Vec<f32>, columns: usize) -> Self {
        Self::try_from((values, columns)).expect("a whole number of rows")
    }

    /// A matrix of zeros.
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self::new(vec![0.0; rows * columns], columns)
    }

    /// The number of points.
    #[inline]
    pub fn rows(&self) -> usize {
        self.values.len() / self.columns
    }

    /// The length of each point.
    #[inline]
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// All values, row after row.
    #[inline]
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// All values, row after row.
    #[inline]
    pub fn values_mut(&mut self) -> &mut [f32] {
        &mut self.values
    }

    /// Gives up the values, row after row.
    pub fn into_values(self) -> Vec<f32> {
        self.values
    }

    /// One point.
    #[inline]
    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.columns..][..self.columns]
    }

    /// One point.
    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        &mut self.values[row * self.columns..][..self.columns]
    }

    /// The points in order.
    #[inline]
    pub fn iter(&self) -> std::slice::ChunksExact<'_, f32> {
        self.values.chunks_exact(self.columns)
    }

    /// Appends a point.
    pub fn push(&mut self, point: &[f32]) {
        assert_eq!(point.len(), self.columns);
        self.values.extend_from_slice(point);
    }

    /// A copy of the given rows, in the given order.
    pub fn select(&self, rows: &[usize]) -> Self {
        self.block().select(rows)
    }

    /// The matrix with rows and columns exchanged. There must be at least one row.
    pub fn transposed(&self) -> Self {
        let mut transposed = Self::zeros(self.columns, self.rows());
        let mut tile = Tile::new(self.columns);
        for (index, rows) in self.block().chunks(TILE_ROWS).enumerate() {
            tile.load(rows);
            for (column, stripe) in tile.iter().enumerate() {
                transposed.row_mut(column)[index * TILE_ROWS..][..rows.rows()]
                    .copy_from_slice(&stripe[..rows.rows()]);
            }
        }
        transposed
    }

    /// All rows as one block, each with weight one.
    #[inline]
    pub fn block(&self) -> Block<'_> {
        Block::new(&self.values, self.columns)
    }
}

impl TryFrom<(Vec<f32>, usize)> for Points {
    type Error = &'static str;

    fn try_from((values, columns): (Vec<f32>, usize)) -> Result<Self, Self::Error> {
        if columns == 0 || !values.len().is_multiple_of(columns) {
            return Err("the values do not fill a whole number of rows");
        }
        Ok(Self { values, columns })
    }
}

impl From<Points> for (Vec<f32>, usize) {
    fn from(points: Points) -> Self {
        (points.values, points.columns)
    }
}

/// Borrowed rows with optional weights. Weight 0 deletes a row and weight 2 repeats it.
#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    values: &'a [f32],
    rows: usize,
    columns: usize,
    weights: Option<&'a [f32]>,
}

impl<'a> Block<'a> {
    /// Borrows row-major values.
    ///
    /// # Panics
    /// If `columns` is zero or does not divide the number of values.
    #[inline]
    pub fn new(values: &'a [f32], columns: usize) -> Self {
        assert!(columns > 0 && values.len().is_multiple_of(columns));
        Self {
            values,
            rows: values.len() / columns,
            columns,
            weights: None,
        }
    }

    /// The same rows with one weight each, or with none.
    pub fn weighted(self, weights: Option<&'a [f32]>) -> Self {
        assert!(weights.is_none_or(|weights| weights.len() == self.rows()));
        Self { weights, ..self }
    }

    /// The number of rows.
    #[inline]
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The length of each row.
    #[inline]
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// All values, row after row.
    #[inline]
    pub fn values(&self) -> &'a [f32] {
        self.values
    }

    /// The weights, if any were given.
    #[inline]
    pub fn weights(&self) -> Option<&'a [f32]> {
        self.weights
    }

    /// The weight of one row.
    #[inline]
    pub fn weight(&self, row: usize) -> f32 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// One row.
    #[inline]
    pub fn row(&self, row: usize) -> &'a [f32] {
        &self.values[row * self.columns..][..self.columns]
    }

    /// The rows in order.
    #[inline]
    pub fn iter(&self) -> std::slice::ChunksExact<'a, f32> {
        self.values.chunks_exact(self.columns)
    }

    /// A range of rows with their weights.
    #[inline]
    pub fn slice(&self, rows: Range<usize>) -> Self {
        Self {
            values: &self.values[rows.start * self.columns..rows.end * self.columns],
            rows: rows.len(),
            columns: self.columns,
            weights: self.weights.map(|weights| &weights[rows]),
        }
    }

    /// Consecutive blocks of `rows` rows; the last may be shorter.
    pub fn chunks(self, rows: usize) -> impl ExactSizeIterator<Item = Block<'a>> {
        let total = self.rows();
        (0..total)
            .step_by(rows)
            .map(move |start| self.slice(start..total.min(start + rows)))
    }

    /// A copy of the given rows, in the given order, without weights.
    pub fn select(&self, rows: &[usize]) -> Points {
        let mut selected = Points::zeros(rows.len(), self.columns);
        let copy = |(out, rows): (&mut [f32], &[usize])| {
            for (out, &row) in out.chunks_exact_mut(self.columns).zip(rows) {
                out.copy_from_slice(self.row(row));
            }
        };
        let piece = COPY_PIECE.div_ceil(self.columns);
        if rows.len() <= piece {
            copy((&mut selected.values, rows));
        } else {
            let pieces = selected.values.par_chunks_mut(piece * self.columns);
            pieces.zip(rows.par_chunks(piece)).for_each(copy);
        }
        selected
    }
}
