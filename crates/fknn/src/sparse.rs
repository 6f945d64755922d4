//! Rows that hold only some of their cells, and their places along one line for each column.

use std::ops::Range;

use fearless_simd::{f32x16, prelude::*};
use fearless_simd_macros::simd;
use icc_kernels::{Block, Points, with_simd};
use rayon::prelude::*;

use crate::{CellBlock, LANES};

/// Rows that one thread takes at a time.
const PIECE_ROWS: usize = 512;

/// Compressed sparse rows of finite cells or, for a blank, NaN.
#[derive(Clone, Debug, PartialEq)]
pub struct SparsePoints {
    /// Where each row starts among the `cells`, and where the last one ends.
    starts: Vec<usize>,
    /// A column and its cell.
    pub(crate) cells: Vec<(u32, f32)>,
    columns: usize,
}

impl SparsePoints {
    /// No rows yet.
    pub fn new(columns: usize) -> Self {
        Self {
            starts: vec![0],
            cells: Vec::new(),
            columns,
        }
    }

    /// Sorts `cells`, each a row, a column and a value, into rows that have these `lengths`.
    pub fn collect(
        lengths: &[usize],
        columns: usize,
        cells: impl Iterator<Item = (usize, usize, f32)>,
    ) -> Self {
        let mut starts = vec![0];
        (lengths.iter()).for_each(|length| starts.push(starts[starts.len() - 1] + length));
        let (mut sorted, mut ends) = (vec![(0, 0.0); starts[lengths.len()]], starts.clone());
        cells.for_each(|(row, column, cell)| {
            sorted[ends[row]] = (column as u32, cell);
            ends[row] += 1;
        });
        Self {
            starts,
            cells: sorted,
            columns,
        }
    }

    /// The cells of dense rows that are not zero.
    pub fn of_dense(rows: Block<'_>) -> Self {
        let mut sparse = Self::new(rows.columns());
        for row in rows.iter() {
            sparse.push(
                (0..)
                    .zip(row.iter().copied())
                    .filter(|&(_, cell)| cell != 0.0),
            );
        }
        sparse
    }

    /// All rows, borrowed.
    pub fn block(&self) -> SparseBlock<'_> {
        SparseBlock {
            starts: &self.starts,
            cells: &self.cells,
            columns: self.columns,
            weights: None,
        }
    }

    fn push(&mut self, row: impl Iterator<Item = (u32, f32)>) {
        self.cells.extend(row);
        self.starts.push(self.cells.len());
    }
}

/// Borrowed [`SparsePoints`] with optional weights.
#[derive(Clone, Copy, Debug)]
pub struct SparseBlock<'a> {
    starts: &'a [usize],
    cells: &'a [(u32, f32)],
    columns: usize,
    weights: Option<&'a [f32]>,
}

impl<'a> SparseBlock<'a> {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The number of cells that the rows hold.
    pub fn stored(&self) -> usize {
        self.starts[self.rows()] - self.starts[0]
    }

    /// The columns and cells that one row holds.
    #[inline]
    pub fn row(&self, row: usize) -> &'a [(u32, f32)] {
        &self.cells[self.starts[row]..self.starts[row + 1]]
    }

    /// The rows in order.
    pub fn iter(self) -> impl Iterator<Item = &'a [(u32, f32)]> {
        (0..self.rows()).map(move |row| self.row(row))
    }

    /// The same rows with one weight each, or with none.
    pub fn weighted(self, weights: Option<&'a [f32]>) -> Self {
        Self { weights, ..self }
    }

    /// The weight of one row.
    pub fn weight(&self, row: usize) -> f32 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// A range of rows with their weights.
    pub fn slice(&self, rows: Range<usize>) -> Self {
        Self {
            starts: &self.starts[rows.start..=rows.end],
            weights: self.weights.map(|weights| &weights[rows]),
            ..*self
        }
    }

    /// A copy of the given rows, in the given order.
    pub fn select(&self, rows: &[usize]) -> SparsePoints {
        let mut selected = SparsePoints::new(self.columns);
        (selected.cells).reserve(rows.iter().map(|&row| self.row(row).len()).sum());
        (rows.iter()).for_each(|&row| selected.push(self.row(row).iter().copied()));
        selected
    }

    /// The columns as rows.
    pub fn transposed(&self) -> SparsePoints {
        let cells = || {
            let rows = self.iter().enumerate();
            rows.flat_map(|(row, own)| own.iter().map(move |it| (it.0 as usize, row, it.1)))
        };
        let mut lengths = vec![0; self.columns];
        cells().for_each(|(column, _, _)| lengths[column] += 1);
        SparsePoints::collect(&lengths, self.rows(), cells())
    }

    /// Dense rows, which have each column's entry of `zeros` where these hold no cell.
    pub fn to_dense(&self, zeros: &[f32]) -> Points {
        let mut dense = Points::new(zeros.repeat(self.rows()), self.columns);
        for (row, own) in self.iter().enumerate() {
            (own.iter()).for_each(|&(column, cell)| dense.row_mut(row)[column as usize] = cell);
        }
        dense
    }
}

/// The place of each row along `lines`. A row gets the same bits whether it is dense or sparse.
pub(crate) fn places(lines: &Points, cells: CellBlock<'_>) -> Points {
    let (mut places, dimensions) = (
        Points::zeros(cells.rows(), lines.columns()),
        lines.columns(),
    );
    let piece = |(piece, places): (usize, &mut [f32])| {
        let first = piece * PIECE_ROWS;
        match cells.slice(first..first + places.len() / dimensions) {
            CellBlock::Dense(rows) => {
                add_places(lines, SparsePoints::of_dense(rows).block(), places)
            }
            CellBlock::Sparse(rows) => add_places(lines, rows, places),
        }
    };
    if cells.rows() <= PIECE_ROWS {
        piece((0, places.values_mut()));
    } else {
        let pieces = places.values_mut().par_chunks_mut(PIECE_ROWS * dimensions);
        pieces.enumerate().for_each(piece);
    }
    places
}

/// Adds each of a row's numbers, times its column's line, to the row's place.
pub(crate) fn add_places(lines: &Points, cells: SparseBlock<'_>, places: &mut [f32]) {
    with_simd!(simd => gather(simd, lines, cells, places));
}

/// The transpose of [`add_places`]: adds a multiple of each row's `gradient` to its columns' lines.
pub(crate) fn add_gradient(
    lines: &mut Points,
    cells: SparseBlock<'_>,
    gradient: &[f32],
    factor: f32,
) {
    with_simd!(simd => scatter(simd, lines, cells, gradient, factor));
}

#[simd]
fn gather<S: Simd>(simd: S, lines: &Points, cells: SparseBlock<'_>, places: &mut [f32]) {
    let (width, lines) = (lines.columns() / LANES, lines.values().as_chunks().0);
    for (row, place) in places.as_chunks_mut().0.chunks_exact_mut(width).enumerate() {
        for (part, place) in place.iter_mut().enumerate() {
            let mut sum = f32x16::load_array_ref(simd, place);
            for &(column, cell) in cells.row(row) {
                if cell.is_finite() {
                    let line = &lines[column as usize * width + part];
                    sum = f32x16::load_array_ref(simd, line).mul_add(cell, sum);
                }
            }
            sum.store_slice(place);
        }
    }
}

#[simd]
fn scatter<S: Simd>(
    simd: S,
    lines: &mut Points,
    cells: SparseBlock<'_>,
    gradient: &[f32],
    factor: f32,
) {
    let (width, lines) = (
        lines.columns() / LANES,
        lines.values_mut().as_chunks_mut().0,
    );
    for (row, gradient) in gradient.as_chunks().0.chunks_exact(width).enumerate() {
        for (part, part_gradient) in gradient.iter().enumerate() {
            let part_gradient = f32x16::load_array_ref(simd, part_gradient) * factor;
            for &(column, cell) in cells.row(row) {
                if cell.is_finite() {
                    let line = &mut lines[column as usize * width + part];
                    (part_gradient.mul_add(cell, f32x16::load_array_ref(simd, line)))
                        .store_slice(line);
                }
            }
        }
    }
}

#[test]
fn the_kernels_match_plain_sums() {
    let lines = Points::new((0..5 * 48).map(|at| (at as f32).sin()).collect(), 48);
    let cells = [
        0.0,
        2.0,
        0.0,
        f32::NAN,
        -1.5,
        0.0,
        0.0,
        0.0,
        0.0,
        0.0,
        3.0,
        0.5,
        0.0,
        1.0,
        0.0,
    ];
    let dense = Block::new(&cells, 5);
    let (sparse, found) = (SparsePoints::of_dense(dense), places(&lines, dense.into()));
    let mut moved = lines.clone();
    add_gradient(&mut moved, sparse.block(), found.values(), -0.25);

    let cell = |row: usize, column: usize| Some(dense.row(row)[column]).filter(|it| !it.is_nan());
    for at in 0..48 {
        for row in 0..3 {
            let terms =
                (0..5).filter_map(|column| Some(cell(row, column)? * lines.row(column)[at]));
            assert!((found.row(row)[at] - terms.sum::<f32>()).abs() < 1e-5);
        }
        for column in 0..5 {
            let terms = (0..3).filter_map(|row| Some(cell(row, column)? * found.row(row)[at]));
            let expected = lines.row(column)[at] - 0.25 * terms.sum::<f32>();
            assert!((moved.row(column)[at] - expected).abs() < 1e-5);
        }
    }
}
