//! A few rows transposed, so that SIMD lanes run across rows whatever the row length.

use std::ops::{Deref, DerefMut};

use fearless_simd::prelude::*;

use crate::{
    Block,
    transpose::{transpose, transpose_back},
    with_simd,
};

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

    /// Declares how many rows are in use.
    #[inline]
    pub fn set_rows(&mut self, rows: usize) {
        self.rows = rows.min(TILE_ROWS);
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

/// Weighted rows cut into tiles once, for many sweeps.
#[derive(Clone, Debug)]
pub struct Tiles {
    tiles: Vec<Tile>,
    weights: Vec<Stripe>,
}

impl Tiles {
    /// Copies the rows of `block`.
    pub fn new(block: Block<'_>) -> Self {
        let load = |rows: Block<'_>| {
            let mut tile = Tile::new(block.columns());
            tile.load(rows);
            (tile, row_weights(rows))
        };
        let (tiles, weights) = block.chunks(TILE_ROWS).map(load).unzip();
        Self { tiles, weights }
    }

    /// The tiles in row order.
    pub fn tiles(&self) -> &[Tile] {
        &self.tiles
    }

    /// Each tile's row weights; zero for the rows it does not use.
    pub fn weights(&self) -> &[Stripe] {
        &self.weights
    }
}

/// The weights of a tile's rows; zero for the rows it does not use.
#[inline]
pub(crate) fn row_weights(rows: Block<'_>) -> Stripe {
    let mut stripe = Stripe::ONE;
    if let Some(weights) = rows.weights() {
        stripe[..weights.len()].copy_from_slice(weights);
    }
    stripe[rows.rows()..].fill(0.0);
    stripe
}
