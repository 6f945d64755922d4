//! Row-major `f32` matrices, owned and borrowed.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{TILE_ROWS, Tile};

/// Copying this many values is worth handing to another thread.
const COPY_PIECE: usize = 1 << 17;
/// The values in a cache line.
const LINE_VALUES: usize = 16;

/// Points of equal length, one per row.
#[derive(Debug, Serialize, Deserialize)]
#[serde(try_from = "(Vec<f32>, usize)", into = "(Vec<f32>, usize)")]
pub struct Points {
    storage: Vec<f32>,
    /// Where the values begin in `storage`.
    first: usize,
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

    /// A matrix of zeros. Rows that fill whole cache lines are aligned with them, since a vector
    /// that straddles two lines takes twice as long to load or store.
    pub fn zeros(rows: usize, columns: usize) -> Self {
        assert!(columns > 0);
        let spare = if columns.is_multiple_of(LINE_VALUES) {
            LINE_VALUES - 1
        } else {
            0
        };
        let mut storage = vec![0.0_f32; rows * columns + spare];
        let first = storage.as_ptr().align_offset(4 * LINE_VALUES).min(spare);
        storage.truncate(first + rows * columns);
        Self {
            storage,
            first,
            columns,
        }
    }

    /// The number of points.
    #[inline]
    pub fn rows(&self) -> usize {
        self.values().len() / self.columns
    }

    /// The length of each point.
    #[inline]
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// All values, row after row.
    #[inline]
    pub fn values(&self) -> &[f32] {
        &self.storage[self.first..]
    }

    /// All values, row after row.
    #[inline]
    pub fn values_mut(&mut self) -> &mut [f32] {
        &mut self.storage[self.first..]
    }

    /// Gives up the values, row after row.
    pub fn into_values(mut self) -> Vec<f32> {
        self.storage.drain(..self.first);
        self.storage
    }

    /// One point.
    #[inline]
    pub fn row(&self, row: usize) -> &[f32] {
        &self.storage[self.first + row * self.columns..][..self.columns]
    }

    /// One point.
    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        &mut self.storage[self.first + row * self.columns..][..self.columns]
    }

    /// The points in order.
    #[inline]
    pub fn iter(&self) -> std::slice::ChunksExact<'_, f32> {
        self.values().chunks_exact(self.columns)
    }

    /// Appends a point.
    pub fn push(&mut self, point: &[f32]) {
        assert_eq!(point.len(), self.columns);
        self.storage.extend_from_slice(point);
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
        Block::new(self.values(), self.columns)
    }
}

impl Clone for Points {
    fn clone(&self) -> Self {
        let mut copy = Self::zeros(self.rows(), self.columns);
        copy.values_mut().copy_from_slice(self.values());
        copy
    }
}

impl PartialEq for Points {
    fn eq(&self, other: &Self) -> bool {
        self.columns == other.columns && self.values() == other.values()
    }
}

impl TryFrom<(Vec<f32>, usize)> for Points {
    type Error = &'static str;

    fn try_from((values, columns): (Vec<f32>, usize)) -> Result<Self, Self::Error> {
        if columns == 0 || !values.len().is_multiple_of(columns) {
            return Err("the values do not fill a whole number of rows");
        }
        Ok(Self {
            storage: values,
            first: 0,
            columns,
        })
    }
}

impl From<Points> for (Vec<f32>, usize) {
    fn from(points: Points) -> Self {
        let columns = points.columns;
        (points.into_values(), columns)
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

    /// The weighted mean of each column.
    pub fn means(&self) -> Vec<f64> {
        let (mut sums, mut total) = (vec![0.0; self.columns()], 0.0);
        for (at, row) in self.iter().enumerate() {
            let weight = f64::from(self.weight(at));
            (sums.iter_mut().zip(row)).for_each(|(sum, &it)| *sum += weight * f64::from(it));
            total += weight;
        }
        sums.iter().map(|sum| sum / total).collect()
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

    /// A matrix with a row of `width` for each of these. On all threads, `fill` is given pieces of
    /// so many `rows`, without weights, and the part of the matrix that is theirs.
    pub fn map_pieces(
        &self,
        rows: usize,
        width: usize,
        fill: impl Fn(Block<'_>, &mut [f32]) + Sync,
    ) -> Points {
        let mut mapped = Points::zeros(self.rows, width);
        let out = mapped.values_mut().par_chunks_mut(rows * width);
        let pieces = self.values.par_chunks(rows * self.columns).zip(out);
        pieces.for_each(|(values, out)| fill(Block::new(values, self.columns), out));
        mapped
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
            copy((selected.values_mut(), rows));
        } else {
            let pieces = selected.values_mut().par_chunks_mut(piece * self.columns);
            pieces.zip(rows.par_chunks(piece)).for_each(copy);
        }
        selected
    }
}
