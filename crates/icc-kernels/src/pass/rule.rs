//! From squared distances to memberships.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use serde::{Deserialize, Serialize};

use super::typicality::{noise, typical};
use crate::{
    Stripe, TILE_ROWS,
    simd::{LEAST_DISTANCE, exp2, log2, minima},
    with_simd,
};

/// Smaller shares of a row count as zero, because subnormal numbers are very slow.
const LEAST_SHARE_LOG2: f32 = -80.0;

/// How a row is shared among the centres.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Rule {
    /// All to the nearest centre; the first of them in a tie.
    Crisp,
    /// Fuzzy c-means: `u ∝ d^(−1/(m−1))`. A row on one or more centres is shared by those alone.
    Fuzzy {
        /// The fuzzifier, above one.
        m: f64,
    },
    /// Noise clustering: fuzzy c-means with one more cluster, which is as far from every row.
    Noise {
        /// The fuzzifier, above one.
        m: f64,
        /// δ², the squared distance of the noise cluster.
        distance: f32,
    },
    /// Typicality: `u = 1 / (1 + (d/η)^(1/(m−1)))`, whatever the other centres.
    Typical {
        /// The fuzzifier, above one.
        m: f64,
        /// η for each cluster: the squared distance at which typicality is one half.
        scales: Vec<f32>,
        /// Multiplies it by the fuzzy c-means membership, as generalised noise clustering does.
        shared: bool,
    },
}

/// Which power of its membership gives a row's weight in a cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weighting {
    /// `u^m`, for moving the centres.
    Powered,
    /// `u`, for the scatter indices.
    Plain,
}

impl Rule {
    /// Turns each centre's stripe of squared distances into row weights in that cluster, and
    /// returns the rows' part of the objective.
    pub(crate) fn apply(&self, stripes: &mut [Stripe], weights: &Stripe, by: Weighting) -> f32 {
        match *self {
            Self::Crisp => with_simd!(simd => crisp(simd, stripes, weights)),
            Self::Fuzzy { m: 2.0 } if by == Weighting::Powered => {
                with_simd!(simd => inverse_square(simd, stripes, weights))
            }
            Self::Fuzzy { m } => with_simd!(simd => fuzzy(simd, stripes, weights, m, by)),
            Self::Noise { m, distance } => noise(stripes, weights, m, distance, by),
            Self::Typical {
                m,
                ref scales,
                shared,
            } => typical(stripes, weights, (m, scales), shared, by),
        }
    }
}

#[simd]
fn crisp<S: Simd>(simd: S, stripes: &mut [Stripe], weights: &Stripe) -> f32 {
    let zero = S::f32s::splat(simd, 0.0);
    let nearest = minima(simd, stripes);
    let mut unplaced = *weights;
    for stripe in stripes {
        for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
            let here = stripe.load(simd, row).simd_eq(nearest.load(simd, row));
            let weight = unplaced.load(simd, row);
            stripe.store::<S>(row, here.select(weight, zero));
            unplaced.store::<S>(row, here.select(zero, weight));
        }
    }
    let mut objective = zero;
    for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
        objective = nearest
            .load(simd, row)
            .mul_add(weights.load(simd, row), objective);
    }
    objective.reduce_sum()
}

/// `u²` at `m = 2`, the commonest case, where reciprocals cannot overflow and need no rescaling.
#[simd]
fn inverse_square<S: Simd>(simd: S, stripes: &mut [Stripe], weights: &Stripe) -> f32 {
    const FLOOR: f32 = 1e-30;
    let mut totals = Stripe::ZERO;
    for stripe in stripes.iter_mut() {
        for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
            let distance = stripe.load(simd, row).max(FLOOR);
            // One Newton step on the estimate costs less than a division.
            let estimate = distance.approximate_recip();
            let inverse = estimate * (-distance).mul_add(estimate, 2.0);
            totals.store::<S>(row, totals.load(simd, row) + inverse);
            stripe.store::<S>(row, inverse);
        }
    }
    let zero = S::f32s::splat(simd, 0.0);
    let mut objective = zero;
    for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
        let (scale, weight) = (totals.load(simd, row).recip(), weights.load(simd, row));
        objective += scale.simd_gt(2.0 * FLOOR).select(scale * weight, zero);
        totals.store::<S>(row, scale * weight.sqrt());
    }
    for stripe in stripes {
        for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
            let membership = stripe.load(simd, row) * totals.load(simd, row);
            stripe.store::<S>(row, membership * membership);
        }
    }
    objective.reduce_sum()
}

#[simd]
fn fuzzy<S: Simd>(simd: S, stripes: &mut [Stripe], weights: &Stripe, m: f64, by: Weighting) -> f32 {
    // The usual fuzzifiers need only squares and square roots.
    match m {
        2.0 => fuzzy_with::<S, 1>(simd, stripes, weights, m, by),
        1.5 => fuzzy_with::<S, 2>(simd, stripes, weights, m, by),
        1.25 => fuzzy_with::<S, 4>(simd, stripes, weights, m, by),
        _ => fuzzy_with::<S, 0>(simd, stripes, weights, m, by),
    }
}

/// With `r = nearest / d` in (0, 1] and `T = Σ r^e`, `u = r^e / T` and `u^m = r^(e+1) / T^m`:
/// one power per distance, and none that can overflow. `EXPONENT` is `e = 1/(m−1)`, or 0 for any.
#[inline(always)]
fn fuzzy_with<S: Simd, const EXPONENT: u32>(
    simd: S,
    stripes: &mut [Stripe],
    weights: &Stripe,
    m: f64,
    by: Weighting,
) -> f32 {
    let (zero, one) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 1.0));
    let exponent = (1.0 / (m - 1.0)) as f32;
    let least_ratio = exp2(
        simd,
        S::f32s::splat(simd, LEAST_SHARE_LOG2 / (exponent + 1.0)),
    );
    let mut nearest = minima(simd, stripes);
    nearest
        .iter_mut()
        .for_each(|distance| *distance = distance.max(LEAST_DISTANCE));

    let powered = S::mask32s::splat(simd, by == Weighting::Powered);
    let mut totals = Stripe::ZERO;
    for stripe in stripes.iter_mut() {
        // Short loops let the processor overlap the long chains of several vectors.
        let mut shares = Stripe::ZERO;
        for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
            let ratio = (nearest.load(simd, row) / stripe.load(simd, row)).min(one);
            stripe.store::<S>(row, ratio.simd_ge(least_ratio).select(ratio, zero));
        }
        if EXPONENT == 0 {
            for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
                shares.store::<S>(row, log2(simd, stripe.load(simd, row)) * exponent);
            }
        }
        for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
            let ratio = stripe.load(simd, row);
            let share = match EXPONENT {
                1 => ratio,
                2 => ratio * ratio,
                4 => (ratio * ratio) * (ratio * ratio),
                _ => ratio
                    .simd_gt(zero)
                    .select(exp2(simd, shares.load(simd, row)), zero),
            };
            totals.store::<S>(row, totals.load(simd, row) + share);
            stripe.store::<S>(row, share * powered.select(ratio, one));
        }
    }

    let mut objective = zero;
    let mut scales = Stripe::ZERO;
    for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
        let (inverse, weight) = (one / totals.load(simd, row), weights.load(simd, row));
        let inverse_to_m_less_one = match EXPONENT {
            1 => inverse,
            2 => inverse.sqrt(),
            4 => inverse.sqrt().sqrt(),
            _ => exp2(simd, log2(simd, inverse) * (m - 1.0) as f32),
        };
        let powered = weight * inverse_to_m_less_one;
        let distance = nearest.load(simd, row);
        objective += distance
            .simd_gt(LEAST_DISTANCE)
            .select(distance * powered, zero);
        scales.store::<S>(
            row,
            inverse
                * if by == Weighting::Powered {
                    powered
                } else {
                    weight
                },
        );
    }
    for stripe in stripes {
        for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
            stripe.store::<S>(row, stripe.load(simd, row) * scales.load(simd, row));
        }
    }
    objective.reduce_sum()
}
