//! A few rows turned on their side, so that SIMD lanes run across rows whatever the row length.

use std::ops::{Deref, DerefMut};

use fearless_simd::{f32x4, prelude::*};
use fearless_simd_macros::simd;

use crate::{Block, with_simd};

/// The rows that a [`Tile`] holds at most.
pub const TILE_ROWS: usize = 64;

/// One number for each row of a [`Tile`]. The fixed length spares kernels their bounds checks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(64))]
pub struct Stripe(pub [f32; TILE_ROWS]);

impl Stripe {
    /// Zero for every row.
    pub const ZERO: Self = Self([0.0; TILE_ROWS]);
    /// One for every row.
    pub const ONE: Self = Self([1.0; TILE_ROWS]);

    /// The vector that starts at `row`.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, row: usize) -> S::f32s {
        S::f32s::from_slice(simd, &self.0[row..row + S::f32s::LEN])
    }

    /// Overwrites the vector that starts at `row`.
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, row: usize, values: S::f32s) {
        values.store_slice(&mut self.0[row..row + S::f32s::LEN]);
    }

    /// The sum over all rows.
    #[inline(always)]
    pub fn sum<S: Simd>(&self, simd: S) -> f32 {
        let mut total = self.load(simd, 0);
        for vector in 1..TILE_ROWS / S::f32s::LEN {
            total += self.load(simd, vector * S::f32s::LEN);
        }
        total.reduce_sum()
    }
}

impl Deref for Stripe {
    type Target = [f32; TILE_ROWS];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Stripe {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// Up to [`TILE_ROWS`] rows, held as one [`Stripe`] per column.
///
/// Kernels may compute with the unused rows. Those hold finite values that mean nothing.
#[derive(Clone, Debug)]
pub struct Tile {
    stripes: Vec<Stripe>,
    rows: usize,
}

impl Tile {
    /// A full tile of zeros.
    pub fn new(columns: usize) -> Self {
        Self {
            stripes: vec![Stripe::ZERO; columns],
            rows: TILE_ROWS,
        }
    }

    /// The rows in use.
    #[inline]
    pub fn rows(&self) -> usize {
        self.rows
    }

    pub(crate) fn set_rows(&mut self, rows: usize) {
        self.rows = rows;
    }

    /// Replaces the contents by the rows of `block`.
    pub fn load(&mut self, block: Block<'_>) {
        assert_eq!(block.columns(), self.stripes.len());
        with_simd!(simd => self.load_last_columns(simd, block));
    }

    /// The same for as many of the block's last columns as the tile has.
    #[inline(always)]
    pub(crate) fn load_last_columns<S: Simd>(&mut self, simd: S, block: Block<'_>) {
        assert!(block.rows() <= TILE_ROWS && block.columns() >= self.stripes.len());
        self.rows = block.rows();
        transpose(simd, block, &mut self.stripes);
    }

    /// Zeroes the unused rows, so that they add nothing to sums over the tile.
    pub fn clear_unused(&mut self) {
        self.stripes
            .iter_mut()
            .for_each(|stripe| stripe[self.rows..].fill(0.0));
    }

    /// Writes the rows in use to `out`, row after row.
    pub fn unload(&self, out: &mut [f32]) {
        assert_eq!(out.len(), self.rows * self.stripes.len());
        with_simd!(simd => transpose_back(simd, &self.stripes, out));
    }
}

impl Deref for Tile {
    type Target = [Stripe];

    #[inline(always)]
    fn deref(&self) -> &[Stripe] {
        &self.stripes
    }
}

impl DerefMut for Tile {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Stripe] {
        &mut self.stripes
    }
}

#[simd]
fn transpose<S: Simd>(simd: S, block: Block<'_>, stripes: &mut [Stripe]) {
    // With a known length of row, the compiler does away with index arithmetic and checks.
    if block.rows() == TILE_ROWS && block.columns() == stripes.len() {
        for_count!(block.columns(), COLUMNS in [1 2 3 4 5 6 7 8] => {
            let values = &block.values()[..TILE_ROWS * COLUMNS];
            return transpose_rows(simd, Block::new(values, COLUMNS), &mut stripes[..COLUMNS]);
        }, _ => ());
    }
    transpose_rows(simd, block, stripes);
}

#[inline(always)]
fn transpose_rows<S: Simd>(simd: S, block: Block<'_>, stripes: &mut [Stripe]) {
    let (values, columns) = (block.values(), block.columns());
    let first = columns - stripes.len();
    let (column_quads, last_columns) = stripes.as_chunks_mut::<4>();
    let row_quads = (block.rows() / 4).min(TILE_ROWS / 4);
    for (quad, stripes) in column_quads.iter_mut().enumerate() {
        for row_quad in 0..row_quads {
            let rows = &values[4 * row_quad * columns + first + 4 * quad..][..3 * columns + 4];
            let load = |row: usize| f32x4::from_slice(simd, &rows[row * columns..][..4]);
            let turned = turned([load(0), load(1), load(2), load(3)]);
            for (stripe, column) in stripes.iter_mut().zip(turned) {
                column.store_slice(&mut stripe[4 * row_quad..][..4]);
            }
        }
    }
    let columns_in_quads = columns - last_columns.len();
    for (column, stripe) in (columns_in_quads..).zip(last_columns) {
        for (row, slot) in stripe[..4 * row_quads].iter_mut().enumerate() {
            *slot = values[row * columns + column];
        }
    }
    for row in 4 * row_quads..block.rows() {
        for (stripe, &value) in stripes.iter_mut().zip(&block.row(row)[first..]) {
            stripe[row] = value;
        }
    }
}

#[simd]
fn transpose_back<S: Simd>(simd: S, stripes: &[Stripe], values: &mut [f32]) {
    let columns = stripes.len();
    let (column_quads, last_columns) = stripes.as_chunks::<4>();
    let rows_in_quads = values.len() / columns / 4 * 4;
    for (quad, stripes) in column_quads.iter().enumerate() {
        for (row_quad, rows) in (0..TILE_ROWS / 4).zip(values.chunks_exact_mut(4 * columns)) {
            let load =
                |column: usize| f32x4::from_slice(simd, &stripes[column][4 * row_quad..][..4]);
            for (row, values) in turned([load(0), load(1), load(2), load(3)])
                .iter()
                .enumerate()
            {
                values.store_slice(&mut rows[row * columns + 4 * quad..][..4]);
            }
        }
    }
    for (column, stripe) in (columns - last_columns.len()..).zip(last_columns) {
        for (&value, row) in stripe.iter().zip(values.chunks_exact_mut(columns)) {
            row[column] = value;
        }
    }
    for (row, values) in
        (rows_in_quads..).zip(values[rows_in_quads * columns..].chunks_mut(columns))
    {
        for (value, stripe) in values.iter_mut().zip(stripes) {
            *value = stripe[row];
        }
    }
}

/// The transpose of a 4 × 4 matrix.
#[inline(always)]
fn turned<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> [f32x4<S>; 4] {
    let ((low_even, high_even), (low_odd, high_odd)) = (a.interleave(c), b.interleave(d));
    let (first, second) = low_even.interleave(low_odd);
    let (third, fourth) = high_even.interleave(high_odd);
    [first, second, third, fourth]
}
