//! The matrix products of a few tiles of rows, in `f64`.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::Ellipsoid;
use crate::{Block, TILE_ROWS, Tile, with_simd};

/// Rows handled together: enough to repay summing the lanes of each entry of a covariance.
pub(super) const PANEL_ROWS: usize = 4 * TILE_ROWS;
/// Outer products are summed in square blocks of this side, which fit in sixteen registers.
const SIDE: usize = 3;

/// One number for each row of a panel.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct PanelStripe([f64; PANEL_ROWS]);

impl PanelStripe {
    const ZERO: Self = Self([0.0; PANEL_ROWS]);

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, row: usize) -> S::f64s {
        S::f64s::from_slice(simd, &self.0[row..row + S::f64s::LEN])
    }

    #[inline(always)]
    pub(super) fn tile(&mut self, index: usize) -> &mut [f64; TILE_ROWS] {
        &mut self.0.as_chunks_mut().0[index]
    }
}

/// One thread's scratch.
pub(super) struct Panel {
    tiles: Vec<Tile>,
    /// The rows less one centre, then ones, then zeros up to a multiple of [`SIDE`].
    offsets: Vec<PanelStripe>,
    /// Per cluster, the rows' levels, and later their weights.
    pub levels: Vec<PanelStripe>,
}

impl Panel {
    pub(super) fn new(clusters: usize, columns: usize) -> Self {
        let mut offsets = vec![PanelStripe::ZERO; (columns + 1).next_multiple_of(SIDE)];
        offsets[columns] = PanelStripe([1.0; PANEL_ROWS]);
        Self {
            tiles: vec![Tile::new(columns); PANEL_ROWS / TILE_ROWS],
            offsets,
            levels: vec![PanelStripe::ZERO; clusters],
        }
    }

    /// Loads `rows` and sets their levels.
    pub(super) fn measure(&mut self, rows: Block<'_>, clusters: &[Ellipsoid]) {
        for (tile, rows) in self.tiles.iter_mut().zip(rows.chunks(TILE_ROWS)) {
            tile.load(rows);
        }
        for (cluster, levels) in clusters.iter().zip(&mut self.levels) {
            with_simd!(simd => subtract(simd, &self.tiles, &cluster.centre, &mut self.offsets));
            with_simd!(simd => whiten(simd, &self.offsets, cluster, levels));
        }
    }

    /// Adds to each cluster's `products` those of the first `rows` rows, weighted by `levels`.
    pub(super) fn add_products(
        &mut self,
        rows: usize,
        clusters: &[Ellipsoid],
        products: &mut [Vec<f64>],
    ) {
        let used = rows.next_multiple_of(TILE_ROWS);
        for ((cluster, weights), products) in clusters.iter().zip(&self.levels).zip(products) {
            with_simd!(simd => subtract(simd, &self.tiles, &cluster.centre, &mut self.offsets));
            with_simd!(simd => add_outer_products(simd, &self.offsets, weights, used, products));
        }
    }
}

#[simd]
fn subtract<S: Simd>(_: S, tiles: &[Tile], centre: &[f64], offsets: &mut [PanelStripe]) {
    for (column, (lane, coordinate)) in offsets.iter_mut().zip(centre).enumerate() {
        for (index, tile) in tiles.iter().enumerate() {
            for (offset, &value) in lane.tile(index).iter_mut().zip(&tile[column].0) {
                *offset = f64::from(value) - coordinate;
            }
        }
    }
}

#[simd]
fn whiten<S: Simd>(
    simd: S,
    offsets: &[PanelStripe],
    cluster: &Ellipsoid,
    levels: &mut PanelStripe,
) {
    const VECTORS: usize = 4;
    let (lanes, columns) = (S::f64s::LEN, cluster.centre.len());
    for first in (0..PANEL_ROWS).step_by(VECTORS * lanes) {
        let mut totals = [S::f64s::splat(simd, cluster.offset); VECTORS];
        // Two rows of the matrix at a time; a last row alone is paired with itself.
        for (pair, rows) in cluster.whitening.chunks(2 * columns).enumerate() {
            let (upper, lower) = (&rows[..columns], &rows[rows.len() - columns..]);
            let mut sums = [[S::f64s::splat(simd, 0.0); 2]; VECTORS];
            for ((lane, &upper), &lower) in offsets.iter().zip(upper).zip(lower).skip(2 * pair) {
                for (vector, sums) in sums.iter_mut().enumerate() {
                    let values = lane.load(simd, first + vector * lanes);
                    sums[0] = values.mul_add(upper, sums[0]);
                    sums[1] = values.mul_add(lower, sums[1]);
                }
            }
            for (total, sums) in totals.iter_mut().zip(sums) {
                *total = sums[0].mul_add(sums[0], *total);
                if rows.len() > columns {
                    *total = sums[1].mul_add(sums[1], *total);
                }
            }
        }
        for (vector, total) in totals.iter().enumerate() {
            total.store_slice(&mut levels.0[first + vector * lanes..][..lanes]);
        }
    }
}

#[simd]
fn add_outer_products<S: Simd>(
    simd: S,
    offsets: &[PanelStripe],
    weights: &PanelStripe,
    rows: usize,
    products: &mut [f64],
) {
    let (side, groups) = (products.len().isqrt(), offsets.as_chunks::<SIDE>().0);
    for (down, left) in groups.iter().enumerate() {
        for (across, right) in groups[..=down].iter().enumerate() {
            let mut sums = [[S::f64s::splat(simd, 0.0); SIDE]; SIDE];
            for vector in 0..rows.min(PANEL_ROWS) / S::f64s::LEN {
                let row = vector * S::f64s::LEN;
                for (sums, left) in sums.iter_mut().zip(left) {
                    let weighted = left.load(simd, row) * weights.load(simd, row);
                    for (sum, right) in sums.iter_mut().zip(right) {
                        *sum = weighted.mul_add(right.load(simd, row), *sum);
                    }
                }
            }
            for (a, sums) in (down * SIDE..).zip(sums) {
                for (b, sum) in (across * SIDE..).zip(sums) {
                    if b <= a && a < side {
                        products[a * side + b] += sum.reduce_sum();
                    }
                }
            }
        }
    }
}
