//! Products of a matrix with the rows of a tile.
//!
//! A tile is already packed and in cache, so this beats a general GEMM, which would pack it again.
//! A row's result never depends on its position in the tile or on its neighbours.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::{Block, Points, Stripe, TILE_ROWS, Tile, with_simd};

impl Tile {
    /// Applies a linear map to each row: `out[i] = Σ_l matrix[i][l] · self[l]`.
    pub fn map_into(&self, matrix: Block<'_>, out: &mut Tile) {
        with_simd!(simd => combine::<_, false>(simd, matrix, self, out));
    }
}

impl Block<'_> {
    /// The rows after a linear map, `matrix · row`, on this thread.
    pub fn mapped(&self, matrix: Block<'_>) -> Points {
        let mut mapped = Points::zeros(self.rows(), matrix.rows());
        let (mut tile, mut out) = (Tile::new(self.columns()), Tile::new(matrix.rows()));
        let pieces = mapped.values_mut().chunks_mut(TILE_ROWS * matrix.rows());
        for (rows, values) in self.chunks(TILE_ROWS).zip(pieces) {
            tile.load(rows);
            tile.map_into(matrix, &mut out);
            out.unload(values);
        }
        mapped
    }
}

/// Combines each row of `matrix` with each row of `tile`: their squared distance, or dot product.
#[simd]
pub(crate) fn combine<S: Simd, const DISTANCE: bool>(
    simd: S,
    matrix: Block<'_>,
    tile: &Tile,
    out: &mut Tile,
) {
    assert!(matrix.columns() == tile.len() && matrix.rows() == out.len());
    out.set_rows(tile.rows());
    // Each shape keeps at least eight sums in flight and fits in sixteen registers.
    if tile.rows() <= S::f32s::LEN {
        combine_in_registers::<S, DISTANCE, 8, 1>(simd, matrix, tile, out);
    } else if DISTANCE {
        for_count!(tile.len(), COLUMNS in [1 2 3 4 5 6 7 8] =>
            few_columns::<S, COLUMNS>(simd, matrix, tile, out),
            _ => combine_in_registers::<S, DISTANCE, 2, 4>(simd, matrix, tile, out));
    } else if S::f32s::LEN == 16 && matrix.rows() >= 24 {
        // AVX-512 has 32 registers, and larger blocks spare loads from a tile that outgrows L1.
        combine_in_registers::<S, DISTANCE, 6, 4>(simd, matrix, tile, out);
    } else {
        combine_in_registers::<S, DISTANCE, 3, 4>(simd, matrix, tile, out);
    }
}

/// Squared distances with the loop over the columns unrolled.
#[inline(always)]
fn few_columns<S: Simd, const COLUMNS: usize>(
    simd: S,
    centres: Block<'_>,
    tile: &[Stripe],
    out: &mut [Stripe],
) {
    let tile = &tile[..COLUMNS];
    for (out, &centre) in out
        .iter_mut()
        .zip(centres.values().as_chunks::<COLUMNS>().0)
    {
        let mut sums = Stripe::ZERO;
        for (column, (stripe, coordinate)) in tile.iter().zip(centre).enumerate() {
            for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
                let difference = S::f32s::splat(simd, coordinate) - stripe.load(simd, row);
                let sum = match column {
                    0 => difference * difference,
                    _ => difference.mul_add(difference, sums.load(simd, row)),
                };
                sums.store::<S>(row, sum);
            }
        }
        for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
            out.store::<S>(row, sums.load(simd, row));
        }
    }
}

#[inline(always)]
fn combine_in_registers<
    S: Simd,
    const DISTANCE: bool,
    const OUTPUTS: usize,
    const VECTORS: usize,
>(
    simd: S,
    matrix: Block<'_>,
    tile: &Tile,
    out: &mut [Stripe],
) {
    let lanes = S::f32s::LEN;
    let stripes: &[Stripe] = tile;
    let columns = stripes.len();
    let slabs = tile
        .rows()
        .div_ceil(VECTORS * lanes)
        .min(TILE_ROWS / (VECTORS * lanes));
    for (out, rows) in out
        .chunks_mut(OUTPUTS)
        .zip(matrix.values().chunks(OUTPUTS * columns))
    {
        // A short last group repeats its last row and drops the extra results.
        let mut coefficients = [&rows[..columns]; OUTPUTS];
        for (output, slot) in coefficients.iter_mut().enumerate() {
            *slot = &rows[output.min(out.len() - 1) * columns..][..columns];
        }
        for slab in 0..slabs {
            let first = slab * VECTORS * lanes;
            let mut sums = [[S::f32s::splat(simd, 0.0); VECTORS]; OUTPUTS];
            for (column, stripe) in (0..columns).zip(stripes) {
                for vector in 0..VECTORS {
                    let values = stripe.load(simd, first + vector * lanes);
                    for (sums, coefficients) in sums.iter_mut().zip(&coefficients) {
                        let coefficient = S::f32s::splat(simd, coefficients[column]);
                        sums[vector] = if DISTANCE {
                            let difference = values - coefficient;
                            difference.mul_add(difference, sums[vector])
                        } else {
                            values.mul_add(coefficient, sums[vector])
                        };
                    }
                }
            }
            for (output, sums) in sums.iter().enumerate() {
                if let Some(stripe) = out.get_mut(output) {
                    for (vector, &sum) in sums.iter().enumerate() {
                        stripe.store::<S>(first + vector * lanes, sum);
                    }
                }
            }
        }
    }
}
