//! The memberships of fuzzy c-means.
//!
//! With `r = nearest / d` in (0, 1], `e = 1/(m−1)` and `T = Σ r^e`, `u = r^e / T` and
//! `u^m = r^(e+1) / T^m`: one power per distance, and none that can overflow.

use std::hint::black_box;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{Weighting, rule::Normaliser};
use crate::{
    Stripe, TILE_ROWS,
    simd::{FARTHEST, LEAST_DISTANCE, exp2, exp2_each, log2, log2_each, minima, only_where},
};

/// Smaller shares of a row count as zero, because subnormal numbers are very slow.
const LEAST_SHARE_LOG2: i32 = -80;

/// Turns squared distances into shares and their `normaliser`, and returns the objective.
#[inline(always)]
pub(super) fn share<S: Simd>(
    simd: S,
    stripes: &mut [Stripe],
    weights: &Stripe,
    m: f64,
    by: Weighting,
    normaliser: &mut Normaliser,
) -> f32 {
    normaliser.squared = m == 2.0 && by == Weighting::Powered;
    let factors = &mut normaliser.factors;
    match by {
        _ if normaliser.squared => reciprocals(simd, stripes, weights, factors),
        Weighting::Powered => powers::<S, true>(simd, stripes, weights, m, factors),
        Weighting::Plain => powers::<S, false>(simd, stripes, weights, m, factors),
    }
}

/// For `u²` at `m = 2`, the commonest case, where `1 / d` cannot overflow and serves for `r`.
#[simd]
fn reciprocals<S: Simd>(
    simd: S,
    stripes: &mut [Stripe],
    weights: &Stripe,
    factors: &mut Stripe,
) -> f32 {
    const FLOOR: f32 = 1e-30;
    let mut totals = Stripe::ZERO;
    for stripe in stripes {
        for vector in 0..TILE_ROWS / S::f32s::LEN {
            let row = vector * S::f32s::LEN;
            let distance = stripe.load(simd, row) + FLOOR;
            // On wide vectors the divider alone would lag, so most take a Newton step instead.
            let inverse = if S::f32s::LEN < 8 || vector % 4 == 0 {
                distance.recip()
            } else {
                let estimate = distance.approximate_recip();
                estimate * (-distance).mul_add(estimate, 2.0)
            };
            totals.store::<S>(row, totals.load(simd, row) + inverse);
            stripe.store::<S>(row, inverse);
        }
    }
    let mut objective = S::f32s::splat(simd, 0.0);
    let mut unweighted = S::mask32s::splat(simd, true);
    for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
        let (scale, weight) = (totals.load(simd, row).recip(), weights.load(simd, row));
        objective += only_where::<S>(scale.simd_gt(2.0 * FLOOR), scale * weight);
        unweighted &= weight.simd_eq(1.0);
        factors.store::<S>(row, scale);
    }
    if !unweighted.all_true() {
        for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
            factors.store::<S>(
                row,
                factors.load(simd, row) * weights.load(simd, row).sqrt(),
            );
        }
    }
    objective.reduce_sum()
}

/// Leaves `r^(e+1)` in the stripes if `POWERED`, and otherwise `r^e`.
#[simd]
fn powers<S: Simd, const POWERED: bool>(
    simd: S,
    stripes: &mut [Stripe],
    weights: &Stripe,
    m: f64,
    factors: &mut Stripe,
) -> f32 {
    let nearest = minima(simd, stripes);
    // The usual fuzzifiers need only squares and square roots.
    let (inverses, roots) = match m {
        2.0 => whole_powers::<S, POWERED, 0>(simd, stripes, &nearest),
        1.5 => whole_powers::<S, POWERED, 1>(simd, stripes, &nearest),
        1.25 => whole_powers::<S, POWERED, 2>(simd, stripes, &nearest),
        1.125 => whole_powers::<S, POWERED, 3>(simd, stripes, &nearest),
        _ => any_powers::<S, POWERED>(simd, stripes, &nearest, m),
    };
    let mut objective = S::f32s::splat(simd, 0.0);
    for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
        let (distance, weight) = (nearest.load(simd, row), weights.load(simd, row));
        let powered = weight * roots.load(simd, row);
        objective += only_where::<S>(distance.simd_gt(LEAST_DISTANCE), distance * powered);
        factors.store::<S>(
            row,
            inverses.load(simd, row) * if POWERED { powered } else { weight },
        );
    }
    objective.reduce_sum()
}

/// For `e = 2^SQUARINGS`. Returns each row's `1 / T` and its power `m − 1`.
#[inline(always)]
fn whole_powers<S: Simd, const POWERED: bool, const SQUARINGS: u32>(
    simd: S,
    stripes: &mut [Stripe],
    nearest: &Stripe,
) -> (Stripe, Stripe) {
    let least_ratio = 2f32.powf(LEAST_SHARE_LOG2 as f32 / (1 + (1 << SQUARINGS)) as f32);
    let mut totals = Stripe::ZERO;
    for stripe in stripes {
        for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
            let nearest = nearest.load(simd, row).max(LEAST_DISTANCE);
            let ratio = (nearest / stripe.load(simd, row)).min(1.0);
            let ratio = only_where::<S>(ratio.simd_ge(least_ratio), ratio);
            let mut share = ratio;
            for _ in 0..SQUARINGS {
                share *= share;
            }
            totals.store::<S>(row, totals.load(simd, row) + share);
            stripe.store::<S>(row, if POWERED { share * ratio } else { share });
        }
    }
    let [mut inverses, mut roots] = [Stripe::ZERO; 2];
    for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
        let mut root = totals.load(simd, row).recip();
        inverses.store::<S>(row, root);
        for _ in 0..SQUARINGS {
            root = root.sqrt();
        }
        roots.store::<S>(row, root);
    }
    (inverses, roots)
}

/// The same for any `m`, from `1 / r`, which takes no division.
#[inline(always)]
fn any_powers<S: Simd, const POWERED: bool>(
    simd: S,
    stripes: &mut [Stripe],
    nearest: &Stripe,
    m: f64,
) -> (Stripe, Stripe) {
    let rows = || (0..TILE_ROWS).step_by(S::f32s::LEN);
    let [mut least, mut most, mut units, mut totals, mut powers] = [Stripe::ZERO; 5];
    for row in rows() {
        let nearest = nearest.load(simd, row).min(FARTHEST);
        let floored = nearest.max(LEAST_DISTANCE);
        least.store::<S>(row, nearest);
        most.store::<S>(row, (floored * 2f32.powi(-LEAST_SHARE_LOG2)).min(FARTHEST));
        units.store::<S>(row, floored.recip());
    }
    let (lanes, exponent) = (S::f32s::LEN, (m / (1.0 - m)) as f32);
    for stripe in stripes {
        for first in (0..TILE_ROWS).step_by(4 * lanes) {
            let mut inverse_ratios = [S::f32s::splat(simd, 0.0); 4];
            for (index, ratio) in inverse_ratios.iter_mut().enumerate() {
                let row = first + index * lanes;
                // In this form the nearest centre gets exactly one.
                let excess =
                    stripe.load(simd, row).min(most.load(simd, row)) - least.load(simd, row);
                *ratio = excess.mul_add(units.load(simd, row), 1.0);
            }
            let mut logarithms = log2_each(simd, inverse_ratios);
            for logarithm in &mut logarithms {
                *logarithm *= exponent;
            }
            let powers = exp2_each(simd, logarithms);
            for index in 0..4 {
                let row = first + index * lanes;
                let counts = logarithms[index].simd_gt(LEAST_SHARE_LOG2 as f32);
                let power = only_where::<S>(counts, powers[index]);
                let share = power * inverse_ratios[index];
                totals.store::<S>(row, totals.load(simd, row) + share);
                stripe.store::<S>(row, if POWERED { power } else { share });
            }
        }
    }
    let mut inverses = Stripe::ZERO;
    for row in rows() {
        inverses.store::<S>(row, totals.load(simd, row).recip());
        powers.store::<S>(row, log2(simd, totals.load(simd, row)) * (1.0 - m) as f32);
    }
    // The long chains of several vectors overlap only while the two loops are kept apart.
    black_box(&mut powers);
    for row in rows() {
        powers.store::<S>(row, exp2(simd, powers.load(simd, row)));
    }
    (inverses, powers)
}
