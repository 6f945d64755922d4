//! Membership rules that let a row belong to no cluster.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{Rule, Weighting};
use crate::{
    Stripe, TILE_ROWS,
    simd::{exp2, log2},
    with_simd,
};

/// Smaller weights count as zero, because subnormal numbers are very slow.
const LEAST_WEIGHT: f32 = 1e-24;

/// Fuzzy c-means with one more cluster, at the squared `distance` from every row.
pub(super) fn noise(
    stripes: &mut [Stripe],
    weights: &Stripe,
    m: f64,
    distance: f32,
    by: Weighting,
) -> f32 {
    let mut with_noise = [&*stripes, &[Stripe([distance; TILE_ROWS])]].concat();
    let objective = Rule::Fuzzy { m }.apply(&mut with_noise, weights, by);
    stripes.copy_from_slice(&with_noise[..stripes.len()]);
    objective
}

/// Typicalities, each times the row's fuzzy c-means membership if `shared`.
pub(super) fn typical(
    stripes: &mut [Stripe],
    weights: &Stripe,
    (m, scales): (f64, &[f32]),
    shared: bool,
    by: Weighting,
) -> f32 {
    let shares = shared.then(|| {
        let mut shares = stripes.to_vec();
        Rule::Fuzzy { m }.apply(&mut shares, &Stripe::ONE, Weighting::Plain);
        shares
    });
    let shares = shares.as_deref();
    with_simd!(simd => typicalities(simd, stripes, weights, (m, scales), shares, by))
}

#[simd]
fn typicalities<S: Simd>(
    simd: S,
    stripes: &mut [Stripe],
    weights: &Stripe,
    (m, scales): (f64, &[f32]),
    shares: Option<&[Stripe]>,
    by: Weighting,
) -> f32 {
    let (zero, one) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 1.0));
    let exponent = (1.0 / (m - 1.0)) as f32;
    let mut objective = zero;
    for (cluster, (stripe, scale)) in stripes.iter_mut().zip(scales).enumerate() {
        let shares = shares.map_or(&Stripe::ONE, |shares| &shares[cluster]);
        for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
            let distance = stripe.load(simd, row);
            let odds = power(simd, distance * scale.recip(), exponent);
            let membership = shares.load(simd, row) / (one + odds);
            let (weight, powered) = (weights.load(simd, row), power(simd, membership, m as f32));
            let powered = powered.simd_ge(LEAST_WEIGHT).select(powered, zero) * weight;
            objective = powered.mul_add(distance, objective);
            let kept = match by {
                Weighting::Powered => powered,
                Weighting::Plain => membership * weight,
            };
            stripe.store::<S>(row, kept);
        }
    }
    objective.reduce_sum()
}

/// A positive power of numbers that are not negative, held below 2¹⁰⁰.
#[inline(always)]
fn power<S: Simd>(simd: S, base: S::f32s, exponent: f32) -> S::f32s {
    match exponent {
        1.0 => base.min(1e30),
        2.0 => (base * base).min(1e30),
        _ => {
            let logarithm = log2(simd, base.max(f32::MIN_POSITIVE)) * exponent;
            let power = exp2(simd, logarithm.min(100.0));
            base.simd_gt(0.0).select(power, base)
        }
    }
}
