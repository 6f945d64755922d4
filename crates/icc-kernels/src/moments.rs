//! Weighted sums of a tile's rows: centre sums in clustering, gradients in refinement.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::{Block, Stripe, TILE_ROWS, Tile, prefetch::Prefetcher, simd::sum_each, with_simd};

impl Tile {
    /// Adds to row `i` of the row-major `out` the sum of `rows`, weighted by stripe `i`.
    ///
    /// `transposed` holds the same rows as a tile. The weights of unused rows must be zero.
    pub fn add_weighted_rows(&self, rows: Block<'_>, transposed: &Tile, out: &mut [f32]) {
        assert!(rows.columns() == transposed.len() && out.len() == self.len() * transposed.len());
        with_simd!(simd => add_weighted_rows(simd, self, rows, transposed, false, out));
    }
}

/// The same for a crisp partition, in which at most one stripe gives each row a weight.
#[simd]
pub(crate) fn add_crisp_rows<S: Simd>(
    simd: S,
    weights: &[Stripe],
    rows: Block<'_>,
    out: &mut [f32],
) {
    // A loop over each cluster's members would mispredict its every end.
    let (mut owners, mut own_weights) = (Stripe::ZERO, Stripe::ZERO);
    for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
        let zero = S::f32s::splat(simd, 0.0);
        let (mut cluster, mut owner, mut own) = (zero, zero, zero);
        for weights in weights {
            let weight = weights.load(simd, row);
            owner = weight.simd_gt(zero).select(cluster, owner);
            (own, cluster) = (own + weight, cluster + 1.0);
        }
        owners.store::<S>(row, owner);
        own_weights.store::<S>(row, own);
    }
    for (row, values) in (0..TILE_ROWS).zip(rows.iter()) {
        let sums = &mut out[owners[row] as u32 as usize * values.len()..][..values.len()];
        add_multiple(simd, sums, own_weights[row], values);
    }
}

/// Adds `factor` times `values` to `sums`.
#[inline(always)]
pub(crate) fn add_multiple<S: Simd>(simd: S, sums: &mut [f32], factor: f32, values: &[f32]) {
    let lanes = S::f32s::LEN;
    let (mut sums, mut values) = (sums.chunks_exact_mut(lanes), values.chunks_exact(lanes));
    for (sums, values) in (&mut sums).zip(&mut values) {
        let before = S::f32s::from_slice(simd, sums);
        S::f32s::from_slice(simd, values)
            .mul_add(factor, before)
            .store_slice(sums);
    }
    for (sum, value) in sums.into_remainder().iter_mut().zip(values.remainder()) {
        *sum += factor * value;
    }
}

/// Lanes run along the columns while those fill whole vectors, and across the rows for the rest,
/// which are all that `transposed` need hold. It can fetch the rows that follow meanwhile.
#[simd]
pub(crate) fn add_weighted_rows<S: Simd>(
    simd: S,
    weights: &[Stripe],
    rows: Block<'_>,
    transposed: &[Stripe],
    fetch_next: bool,
    out: &mut [f32],
) {
    let ahead = &mut fetch_next.then(|| Prefetcher::by_lines(rows.values()));
    // Sums and weights together fit in the registers, of which AVX-512 has 32 and others 16.
    let mut column = 0;
    while column < rows.columns() {
        let left = rows.columns() - column;
        column += match left / S::f32s::LEN {
            4.. if S::f32s::LEN == 16 && weights.len() >= 24 => {
                along_columns::<S, 6, 4>(simd, weights, rows, column, ahead, out)
            }
            4.. => along_columns::<S, 3, 4>(simd, weights, rows, column, ahead, out),
            2.. => along_columns::<S, 4, 2>(simd, weights, rows, column, ahead, out),
            1 => along_columns::<S, 7, 1>(simd, weights, rows, column, ahead, out),
            _ if left >= 4 => across_rows::<S, 2, 4>(simd, weights, rows, transposed, column, out),
            _ if left >= 2 => across_rows::<S, 4, 2>(simd, weights, rows, transposed, column, out),
            _ => across_rows::<S, 8, 1>(simd, weights, rows, transposed, column, out),
        };
    }
}

/// `N` stripes; a short last group repeats its last one, and the extra results are dropped.
#[inline(always)]
fn padded<const N: usize>(group: &[Stripe]) -> [&Stripe; N] {
    let mut stripes = [&group[0]; N];
    for (index, slot) in stripes.iter_mut().enumerate() {
        *slot = &group[index.min(group.len() - 1)];
    }
    stripes
}

/// Handles `VECTORS` vectors of columns from `first`, and returns how many columns that is.
#[simd]
fn along_columns<S: Simd, const OUTPUTS: usize, const VECTORS: usize>(
    simd: S,
    weights: &[Stripe],
    rows: Block<'_>,
    first: usize,
    ahead: &mut Option<Prefetcher>,
    out: &mut [f32],
) -> usize {
    let (groups, mut done) = (weights.len().div_ceil(OUTPUTS), 0);
    let values_per_group = (VECTORS * S::f32s::LEN * TILE_ROWS).div_ceil(groups.max(1));
    for groups_left in (1..=groups).rev() {
        if let Some(ahead) = ahead {
            ahead.fetch(values_per_group);
        }
        // The last two groups are made even, since a very short one would wait on its own sums.
        let left = weights.len() - done;
        let group = &weights[done..][..if groups_left == 2 {
            left.div_ceil(2)
        } else {
            left.min(OUTPUTS)
        }];
        let out = &mut out[done * rows.columns()..];
        done += group.len();
        match group.len() {
            ..=2 => in_registers::<S, 2, VECTORS>(simd, group, rows, first, out),
            ..=4 if OUTPUTS > 4 => in_registers::<S, 4, VECTORS>(simd, group, rows, first, out),
            _ => in_registers::<S, OUTPUTS, VECTORS>(simd, group, rows, first, out),
        }
    }
    VECTORS * S::f32s::LEN
}

#[inline(always)]
fn in_registers<S: Simd, const OUTPUTS: usize, const VECTORS: usize>(
    simd: S,
    group: &[Stripe],
    rows: Block<'_>,
    first: usize,
    out: &mut [f32],
) {
    let (lanes, stripes) = (S::f32s::LEN, padded::<OUTPUTS>(group));
    let mut sums = [[S::f32s::splat(simd, 0.0); VECTORS]; OUTPUTS];
    for (row, values) in (0..TILE_ROWS).zip(rows.iter()) {
        let values = &values[first..][..VECTORS * lanes];
        for vector in 0..VECTORS {
            let values = S::f32s::from_slice(simd, &values[vector * lanes..][..lanes]);
            for (sums, stripe) in sums.iter_mut().zip(stripes) {
                sums[vector] = values.mul_add(stripe[row], sums[vector]);
            }
        }
    }
    for (output, sums) in sums.iter().enumerate() {
        if output < group.len() {
            let out = &mut out[output * rows.columns() + first..][..VECTORS * lanes];
            for (&sum, out) in sums.iter().zip(out.chunks_exact_mut(lanes)) {
                (sum + S::f32s::from_slice(simd, out)).store_slice(out);
            }
        }
    }
}

/// Handles `COLUMNS` columns from `first` as dot products of stripes, and returns `COLUMNS`.
#[simd]
fn across_rows<S: Simd, const OUTPUTS: usize, const COLUMNS: usize>(
    simd: S,
    weights: &[Stripe],
    rows: Block<'_>,
    transposed: &[Stripe],
    first: usize,
    out: &mut [f32],
) -> usize {
    let (lanes, columns) = (S::f32s::LEN, rows.columns());
    let vectors = rows.rows().div_ceil(lanes).min(TILE_ROWS / lanes);
    let transposed = &transposed[first + transposed.len() - columns..][..COLUMNS];
    for (group, out) in weights
        .chunks(OUTPUTS)
        .zip(out.chunks_mut(OUTPUTS * columns))
    {
        let stripes = padded::<OUTPUTS>(group);
        let mut sums = [S::f32s::splat(simd, 0.0); 8];
        for vector in 0..vectors {
            for (index, sum) in sums.iter_mut().enumerate() {
                let weights = stripes[index / COLUMNS].load(simd, vector * lanes);
                *sum =
                    weights.mul_add(transposed[index % COLUMNS].load(simd, vector * lanes), *sum);
            }
        }
        let [a, b, c, d, e, f, g, h] = sums;
        let totals = [
            sum_each(simd, [a, b, c, d]).to_array(),
            sum_each(simd, [e, f, g, h]).to_array(),
        ];
        for (output, totals) in totals.as_flattened().chunks_exact(COLUMNS).enumerate() {
            if output < group.len() {
                let out = &mut out[output * columns + first..][..COLUMNS];
                out.iter_mut()
                    .zip(totals)
                    .for_each(|(out, total)| *out += total);
            }
        }
    }
    COLUMNS
}
