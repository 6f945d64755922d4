//! Squared distances with lanes along the rows as they lie. For long rows and few centres, transposing
//! the rows into a tile would cost more than the arithmetic.

use fearless_simd::{f32x4, prelude::*};
use fearless_simd_macros::simd;

use crate::{Block, Tile, prefetch::Prefetcher, simd::sum_each};

/// Rows of this many columns fill enough vectors to be worked on as they lie.
pub const LONG_ROW: usize = 96;
const MOST_CENTRES: usize = 11;

/// Whether this way is the quicker one for these centres.
pub(crate) fn suit(centres: Block<'_>) -> bool {
    centres.columns() >= LONG_ROW && centres.rows() <= MOST_CENTRES
}

/// Sets `out[centre][row]` to the squared distance.
#[simd]
pub(crate) fn distances<S: Simd>(simd: S, rows: Block<'_>, centres: Block<'_>, out: &mut Tile) {
    out.set_rows(rows.rows());
    let steps = out.len().div_ceil(2) * (rows.columns() / S::f32s::LEN);
    for (first, rows) in (0..).step_by(4).zip(rows.chunks(4)) {
        let ahead = &mut Prefetcher::after(rows.values(), steps);
        for (out, centres) in out.chunks_mut(2).zip(centres.chunks(2)) {
            let found: &[_] = match centres.rows() {
                1 => &of_four_rows::<S, 1>(simd, rows, centres, ahead),
                _ => &of_four_rows::<S, 2>(simd, rows, centres, ahead),
            };
            for (stripe, distances) in out.iter_mut().zip(found) {
                distances.store_slice(&mut stripe[first..][..4]);
            }
        }
    }
}

/// To one or two centres. A shorter group of rows repeats its last one.
#[inline(always)]
fn of_four_rows<S: Simd, const CENTRES: usize>(
    simd: S,
    rows: Block<'_>,
    centres: Block<'_>,
    ahead: &mut Prefetcher,
) -> [f32x4<S>; CENTRES] {
    let (lanes, columns) = (S::f32s::LEN, rows.columns());
    let row = |index: usize| rows.row(index.min(rows.rows() - 1));
    let centre = |index: usize| &centres.row(index.min(CENTRES - 1))[..columns];
    let mut sums = [[S::f32s::splat(simd, 0.0); 4]; CENTRES];
    // Zipped, because indexing would check six bounds a step.
    let vectors = |values| <[f32]>::chunks_exact(values, lanes);
    let pair = |first, second| vectors(first).zip(vectors(second));
    let four = pair(row(0), row(1)).zip(pair(row(2), row(3)));
    for (((a, b), (c, d)), (u, v)) in four.zip(pair(centre(0), centre(1))) {
        ahead.step();
        for (index, values) in [a, b, c, d].into_iter().enumerate() {
            let values = S::f32s::from_slice(simd, values);
            for (sums, centre) in sums.iter_mut().zip([u, v]) {
                let difference = S::f32s::from_slice(simd, centre) - values;
                sums[index] = difference.mul_add(difference, sums[index]);
            }
        }
    }
    if columns % lanes != 0 {
        // The last vector overlaps the one before.
        let unseen = S::f32s::from_fn(simd, |lane| f32::from(lane + columns % lanes >= lanes));
        for (number, sums) in sums.iter_mut().enumerate() {
            let centre = S::f32s::from_slice(simd, &centre(number)[columns - lanes..]);
            for (index, sum) in sums.iter_mut().enumerate() {
                let values = S::f32s::from_slice(simd, &row(index)[columns - lanes..]);
                let difference = (centre - values) * unseen;
                *sum = difference.mul_add(difference, *sum);
            }
        }
    }
    let mut distances = [f32x4::splat(simd, 0.0); CENTRES];
    for (distances, sums) in distances.iter_mut().zip(sums) {
        *distances = sum_each(simd, sums);
    }
    distances
}
