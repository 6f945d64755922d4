//! AVX2's product of bytes. It sums in 16 bits, which hold the products of two words of seven-bit integers.

use std::arch::x86_64::{
    _mm256_add_epi16, _mm256_madd_epi16, _mm256_maddubs_epi16, _mm256_set1_epi16,
};

use fearless_simd::{Avx2, i32x8, prelude::*};

use super::GROUP;
use crate::{Stripe, TILE_ROWS, prefetch::Prefetcher};

/// Two words of each factor are in registers at once, which leaves room for the sums of half a group.
const ROWS: usize = GROUP / 2;
const VECTORS: usize = 2;

/// [`multiply`](super::multiply) for an even number of words.
#[inline(always)]
pub(super) fn multiply<S: Simd>(
    simd: S,
    avx2: Avx2,
    rows: [&[f32]; GROUP],
    right: &[Stripe],
    excesses: &[i32; GROUP],
    ahead: &mut Prefetcher,
    mut take: impl FnMut(usize, usize, S::f32s),
) {
    let (lanes, right) = (S::f32s::LEN, right.as_chunks::<2>().0);
    for first in (0..TILE_ROWS / (VECTORS * lanes)).map(|slab| slab * VECTORS * lanes) {
        for half in [0, ROWS] {
            let mut sums = [[i32x8::splat(avx2, 0); VECTORS]; ROWS];
            let mut left: [&[[f32; 2]]; ROWS] = [&[]; ROWS];
            for row in 0..ROWS {
                sums[row] = [i32x8::splat(avx2, excesses[half + row].wrapping_neg()); VECTORS];
                left[row] = &rows[half + row].as_chunks().0[..right.len()];
            }
            for (step, stripes) in (0..right.len()).zip(right) {
                if first == 0 {
                    ahead.step();
                }
                for (sums, left) in sums.iter_mut().zip(left) {
                    for (vector, sum) in sums.iter_mut().enumerate() {
                        let at = first + vector * lanes;
                        let right = [&stripes[0][at..][..lanes], &stripes[1][at..][..lanes]];
                        *sum = add_dots(avx2, *sum, right, left[step]);
                    }
                }
            }
            for (row, sums) in sums.iter().enumerate() {
                for (vector, sums) in sums.iter().enumerate() {
                    let sums = S::i32s::from_slice(simd, sums.as_slice());
                    take(
                        half + row,
                        first + vector * lanes,
                        S::f32s::float_from(sums),
                    );
                }
            }
        }
    }
}

fearless_simd::kernel!(
    #[inline(always)]
    fn add_dots(simd: Avx2, sums: i32x8<Avx2>, right: [&[f32]; 2], left: [f32; 2]) -> i32x8<Avx2> {
        let mut pairs = [_mm256_set1_epi16(0); 2];
        for at in 0..2 {
            let right: i32x8<Avx2> = fearless_simd::f32x8::from_slice(simd, right[at]).bitcast();
            let left = i32x8::splat(simd, left[at].to_bits() as i32);
            pairs[at] = _mm256_maddubs_epi16(right.into(), left.into());
        }
        let fours = _mm256_add_epi16(pairs[0], pairs[1]);
        let eights: i32x8<Avx2> = _mm256_madd_epi16(fours, _mm256_set1_epi16(1)).simd_into(simd);
        sums + eights
    }
);
