//! Matrix products over tiles.
//!
//! A tile is already packed and in cache, so these beat a general GEMM, which would pack it again.
//! A row's result never depends on its position in the tile or on its neighbours.

use fearless_simd::{f32x4, prelude::*};
use fearless_simd_macros::simd;

use crate::{Block, Stripe, TILE_ROWS, Tile, with_simd};

impl Tile {
    /// Applies a linear map to each row: `out[i] = Σ_l matrix[i][l] · self[l]`.
    pub fn map_into(&self, matrix: Block<'_>, out: &mut Tile) {
        with_simd!(simd => combine::<_, false>(simd, matrix, self, out));
    }

    /// Sums products over all [`TILE_ROWS`] rows: `out[i][l] += Σ_row self[i][row] · other[l][row]`,
    /// with `out` row-major. Unused rows must be zero in one of the two tiles.
    pub fn add_products(&self, other: &Tile, out: &mut [f32]) {
        assert_eq!(out.len(), self.len() * other.len());
        with_simd!(simd => add_products(simd, self, other, out));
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
        combine_in_registers::<S, DISTANCE, 2, 4>(simd, matrix, tile, out);
    } else {
        combine_in_registers::<S, DISTANCE, 3, 4>(simd, matrix, tile, out);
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

#[simd]
fn add_products<S: Simd>(simd: S, left: &[Stripe], right: &[Stripe], out: &mut [f32]) {
    let columns = right.len();
    let (quads, rest) = right.as_chunks::<4>();
    for (left, out) in left.chunks(2).zip(out.chunks_mut(2 * columns)) {
        let pair = [&left[0], &left[left.len() - 1]];
        let (first, second) = out.split_at_mut(columns);
        let (first, first_rest) = first.as_chunks_mut::<4>();
        let (second, second_rest) = second.as_chunks_mut::<4>();
        for (index, (quad, first)) in quads.iter().zip(first).enumerate() {
            let [upper, lower] = dot_products(simd, pair, quad);
            (f32x4::load_array_ref(simd, first) + sum_each(simd, upper)).store_array(first);
            if let Some(second) = second.get_mut(index) {
                (f32x4::load_array_ref(simd, second) + sum_each(simd, lower)).store_array(second);
            }
        }
        for (index, (stripe, first)) in rest.iter().zip(first_rest).enumerate() {
            let [[upper], [lower]] = dot_products(simd, pair, std::array::from_ref(stripe));
            *first += upper.reduce_sum();
            if let Some(second) = second_rest.get_mut(index) {
                *second += lower.reduce_sum();
            }
        }
    }
}

/// Dot products of two stripes with `N` others, each still spread over the lanes of a vector.
#[inline(always)]
fn dot_products<S: Simd, const N: usize>(
    simd: S,
    left: [&Stripe; 2],
    right: &[Stripe; N],
) -> [[S::f32s; N]; 2] {
    let mut sums = [[S::f32s::splat(simd, 0.0); N]; 2];
    for vector in 0..TILE_ROWS / S::f32s::LEN {
        let row = vector * S::f32s::LEN;
        for (sums, left) in sums.iter_mut().zip(left) {
            for (sum, right) in sums.iter_mut().zip(right) {
                *sum = left.load(simd, row).mul_add(right.load(simd, row), *sum);
            }
        }
    }
    sums
}

/// The sums of four vectors, sharing the shuffles.
#[inline(always)]
fn sum_each<S: Simd>(simd: S, vectors: [S::f32s; 4]) -> f32x4<S> {
    let mut folded = [f32x4::splat(simd, 0.0); 4];
    for (folded, vector) in folded.iter_mut().zip(&vectors) {
        let parts = vector.as_slice().as_chunks::<4>().0;
        *folded = f32x4::load_array_ref(simd, &parts[0]);
        for part in &parts[1..] {
            *folded += f32x4::load_array_ref(simd, part);
        }
    }
    let [a, b, c, d] = folded;
    let (front, back) = (
        a.unzip_low(b) + a.unzip_high(b),
        c.unzip_low(d) + c.unzip_high(d),
    );
    front.unzip_low(back) + front.unzip_high(back)
}
