//! Run-time choice of instruction set, and the vector functions that `fearless_simd` lacks.

use std::{
    f32::consts::{LN_2, LOG2_E},
    sync::LazyLock,
};

pub use fearless_simd;
use fearless_simd::{Level, f32x4, prelude::*};

use crate::{Stripe, TILE_ROWS};

/// Squared distances at or below this count as zero. Points are scaled to about unit size.
pub const LEAST_DISTANCE: f32 = 1e-36;

/// Squared distances that overflowed are brought back to this.
pub const FARTHEST: f32 = 1e37;

/// Adding this rounds to a whole number and leaves it in the low bits.
pub(crate) const ROUNDER: f32 = 12_582_912.0;

/// The `f32` lanes of the widest vectors there are.
pub(crate) const MOST_LANES: usize = 16;

/// Runs an expression with the best instruction set of this processor bound to a name.
#[macro_export]
macro_rules! with_simd {
    ($simd:pat => $body:expr) => {
        $crate::simd::fearless_simd::dispatch!($crate::simd::level(), $simd => $body)
    };
}

/// The instruction set in use: the best there is, unless `ICC_KNN_SIMD` names a lesser one.
#[inline]
pub fn level() -> Level {
    chosen().1
}

/// The name of the instruction set in use.
pub fn level_name() -> &'static str {
    chosen().0
}

/// The instruction sets that this processor has, best first.
pub fn levels() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let levels = [
        ("avx512", best.as_avx512().map(Level::Avx512)),
        ("avx2", best.as_avx2().map(Level::Avx2)),
        ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
        ("portable", Some(Level::baseline())),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let levels = [(
        if cfg!(target_arch = "aarch64") {
            "neon"
        } else {
            "portable"
        },
        Some(best),
    )];
    levels
        .into_iter()
        .filter_map(|(name, level)| Some((name, level?)))
        .collect()
}

#[inline]
fn chosen() -> (&'static str, Level) {
    static CHOSEN: LazyLock<(&str, Level)> = LazyLock::new(|| {
        let (levels, wanted) = (levels(), std::env::var("ICC_KNN_SIMD").unwrap_or_default());
        *levels
            .iter()
            .find(|(name, _)| *name == wanted)
            .unwrap_or(&levels[0])
    });
    *CHOSEN
}

/// The base-2 logarithm of positive, normal numbers, to a relative error of 8e-6.
#[inline(always)]
pub fn log2<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    log2_each(simd, [x])[0]
}

/// [`log2`] of several vectors step by step, so that their long chains of operations overlap.
#[inline(always)]
pub(crate) fn log2_each<S: Simd, const N: usize>(simd: S, mut x: [S::f32s; N]) -> [S::f32s; N] {
    // A minimax fit of log2(1 + f) / f. Splitting at √½ keeps results near log2(1) accurate.
    const SERIES: [f32; 6] = [
        -0.206_190_72,
        0.318_199_7,
        -0.366_491_7,
        0.479_811_88,
        -0.721_206_37,
        1.442_701_6,
    ];
    let mut fractions = x;
    for index in 0..N {
        let bits: S::i32s = x[index].bitcast();
        let exponent = (bits - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
        fractions[index] = (bits - (exponent << 23)).bitcast::<S::f32s>() - 1.0;
        x[index] = S::f32s::float_from(exponent);
    }
    let series = polynomial(simd, SERIES, fractions);
    for index in 0..N {
        x[index] = series[index].mul_add(fractions[index], x[index]);
    }
    x
}

/// Two to a power below 127, to a relative error of 3e-6. Results stop falling at 2⁻¹²⁵.
#[inline(always)]
pub fn exp2<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    exp2_each(simd, [x.max(-125.0)])[0]
}

/// [`exp2`] of powers above `least`, which is at least −125, and zero for the rest.
#[inline(always)]
pub fn exp2_above<S: Simd>(simd: S, x: S::f32s, least: f32) -> S::f32s {
    only_where::<S>(x.simd_gt(least), exp2_each(simd, [x])[0])
}

/// [`exp2`] of several vectors step by step, for powers from −125.
#[inline(always)]
pub(crate) fn exp2_each<S: Simd, const N: usize>(simd: S, x: [S::f32s; N]) -> [S::f32s; N] {
    // A minimax fit of 2^f on [−½, ½], exact at zero.
    const SERIES: [f32; 5] = [0.009_582_853, 0.055_906_422, 0.240_240_99, 0.693_124_2, 1.0];
    exp2_by(simd, SERIES, x)
}

#[inline(always)]
fn exp2_by<S: Simd, const TERMS: usize, const N: usize>(
    simd: S,
    series: [f32; TERMS],
    mut x: [S::f32s; N],
) -> [S::f32s; N] {
    let mut shifted = x;
    for index in 0..N {
        shifted[index] += ROUNDER;
        x[index] -= shifted[index] - ROUNDER;
    }
    let mut powers = polynomial(simd, series, x);
    for index in 0..N {
        let exponent = shifted[index].bitcast::<S::i32s>() << 23;
        powers[index] = (powers[index].bitcast::<S::i32s>() + exponent).bitcast();
    }
    powers
}

/// Replaces positive, normal numbers by their natural logarithms, as precise as [`log2`].
pub fn ln_all(values: &mut [f32]) {
    crate::with_simd!(simd => map_all(simd, values, #[inline(always)] |x| log2(simd, x) * LN_2));
}

/// Raises e to each of these powers, nearly as precisely as `f32` allows. The bounds are those of [`exp2`].
pub fn exp_all(values: &mut [f32]) {
    // A least-squares fit of 2^f on [−½, ½], exact at zero.
    const SERIES: [f32; 7] = [
        0.000_153_707_59,
        0.001_339_989_6,
        0.009_618_374,
        0.055_503_29,
        0.240_226_48,
        LN_2,
        1.0,
    ];
    crate::with_simd!(simd => map_all(simd, values, #[inline(always)] |x| exp2_by(simd, SERIES, [(x * LOG2_E).max(-125.0)])[0]));
}

#[inline(always)]
fn map_all<S: Simd>(simd: S, values: &mut [f32], map: impl Fn(S::f32s) -> S::f32s) {
    let mut vectors = values.chunks_exact_mut(S::f32s::LEN);
    for vector in &mut vectors {
        map(S::f32s::from_slice(simd, vector)).store_slice(vector);
    }
    let (rest, mut last) = (vectors.into_remainder(), [1.0; MOST_LANES]);
    last[..rest.len()].copy_from_slice(rest);
    let last = map(S::f32s::from_slice(simd, &last[..S::f32s::LEN]));
    rest.copy_from_slice(&last.as_slice()[..rest.len()]);
}

#[inline(always)]
fn polynomial<S: Simd, const TERMS: usize, const N: usize>(
    simd: S,
    series: [f32; TERMS],
    x: [S::f32s; N],
) -> [S::f32s; N] {
    let mut sums = [S::f32s::splat(simd, series[0]); N];
    for &coefficient in &series[1..] {
        for index in 0..N {
            sums[index] = sums[index].mul_add(x[index], coefficient);
        }
    }
    sums
}

/// `values` where `kept`, and zero elsewhere, in fewer instructions than `select`.
#[inline(always)]
pub fn only_where<S: Simd>(kept: S::mask32s, values: S::f32s) -> S::f32s {
    (values.bitcast::<S::i32s>() & kept.to_vector()).bitcast()
}

/// For each row, the least value in any of the stripes.
#[inline(always)]
pub fn minima<S: Simd>(simd: S, stripes: &[Stripe]) -> Stripe {
    let mut least = Stripe([f32::INFINITY; TILE_ROWS]);
    for stripe in stripes {
        for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
            least.store::<S>(row, least.load(simd, row).min(stripe.load(simd, row)));
        }
    }
    least
}

/// The sums of four vectors, sharing the shuffles.
#[inline(always)]
pub(crate) fn sum_each<S: Simd>(simd: S, vectors: [S::f32s; 4]) -> f32x4<S> {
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
