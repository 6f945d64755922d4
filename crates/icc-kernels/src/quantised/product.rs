//! The one register-blocked product of words.

use fearless_simd::prelude::*;

#[cfg(target_arch = "x86_64")]
use super::seven_bits;
use crate::{Stripe, TILE_ROWS, prefetch::Prefetcher};

/// The rows of the left factor that are multiplied at once.
pub(crate) const GROUP: usize = 6;

/// Hands `take` the number `i` of a row, a first lane, and the vector that starts there of
/// `Σ_k left[i·stride + k] · right[k][lane] − excesses[i]`.
///
/// The product of two words is the dot product of their integers. Bytes on the right are unsigned.
#[inline(always)]
pub(crate) fn multiply<S: Simd, const BYTES: bool>(
    simd: S,
    left: &[f32],
    stride: usize,
    right: &[Stripe],
    excesses: &[i32; GROUP],
    ahead: &mut Prefetcher,
    take: impl FnMut(usize, usize, S::f32s),
) {
    let mut rows = [&left[..right.len()]; GROUP];
    for (index, row) in rows.iter_mut().enumerate() {
        *row = &left[index * stride..][..right.len()];
    }
    #[cfg(target_arch = "x86_64")]
    if let (true, 8, Some(avx2)) = (BYTES, S::f32s::LEN, simd.level().as_avx2()) {
        return seven_bits::multiply(simd, avx2, rows, right, excesses, ahead, take);
    }
    // AVX-512 has 32 registers, and the others 16.
    if S::f32s::LEN == 16 {
        in_registers::<S, BYTES, 4>(simd, rows, right, excesses, ahead, take);
    } else {
        in_registers::<S, BYTES, 2>(simd, rows, right, excesses, ahead, take);
    }
}

#[inline(always)]
fn in_registers<S: Simd, const BYTES: bool, const VECTORS: usize>(
    simd: S,
    rows: [&[f32]; GROUP],
    right: &[Stripe],
    excesses: &[i32; GROUP],
    ahead: &mut Prefetcher,
    mut take: impl FnMut(usize, usize, S::f32s),
) {
    let (lanes, depth, zero) = (S::f32s::LEN, right.len(), S::i32s::splat(simd, 0));
    let mut prefetcher = *ahead;
    for slab in 0..TILE_ROWS / (VECTORS * lanes) {
        let first = slab * VECTORS * lanes;
        let mut sums = [[zero; VECTORS]; GROUP];
        for (sums, excess) in sums.iter_mut().zip(excesses) {
            *sums = [S::i32s::splat(simd, excess.wrapping_neg()); VECTORS];
        }
        prefetcher = *ahead;
        for (step, stripe) in (0..depth).zip(right) {
            prefetcher.step();
            let mut words = [zero; VECTORS];
            for (vector, words) in words.iter_mut().enumerate() {
                *words = stripe.load(simd, first + vector * lanes).bitcast();
            }
            for (sums, row) in sums.iter_mut().zip(&rows) {
                let word = S::i32s::splat(simd, row[step].to_bits() as i32);
                for vector in 0..VECTORS {
                    sums[vector] = add_dot::<S, BYTES>(simd, sums[vector], words[vector], word);
                }
            }
        }
        // Written out, since a loop that is not unrolled would send the sums through the stack.
        macro_rules! take_rows {
            ($($index:literal)*) => {$(
                for vector in 0..VECTORS {
                    take($index, first + vector * lanes, S::f32s::float_from(sums[$index][vector]));
                }
            )*};
        }
        take_rows!(0 1 2 3 4 5);
    }
    *ahead = prefetcher;
}

/// Adds to each lane of `sums` the dot product of the words there.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
fn add_dot<S: Simd, const BYTES: bool>(
    simd: S,
    sums: S::i32s,
    right: S::i32s,
    left: S::i32s,
) -> S::i32s {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = simd.level().as_avx512() {
        let sums =
            vnni::add_dot::<BYTES>(avx512, sums.as_slice(), right.as_slice(), left.as_slice());
        return S::i32s::from_slice(simd, sums.as_slice());
    }
    assert!(!BYTES, "only AVX-512 multiplies whole bytes");
    sums + (right.bitcast::<S::i16s>()).pairwise_dot_product(left.bitcast::<S::i16s>())
}

#[cfg(target_arch = "x86_64")]
mod vnni {
    use std::arch::x86_64::{_mm512_dpbusd_epi32, _mm512_dpwssd_epi32};

    use fearless_simd::{Avx512, i32x16, prelude::*};

    fearless_simd::kernel!(
        #[inline(always)]
        pub(super) fn add_dot<const BYTES: bool>(
            simd: Avx512,
            sums: &[i32],
            right: &[i32],
            left: &[i32],
        ) -> i32x16<Avx512> {
            let sums = i32x16::from_slice(simd, sums).into();
            let right = i32x16::from_slice(simd, right).into();
            let left = i32x16::from_slice(simd, left).into();
            if BYTES {
                _mm512_dpbusd_epi32(sums, right, left).simd_into(simd)
            } else {
                _mm512_dpwssd_epi32(sums, right, left).simd_into(simd)
            }
        }
    );
}
