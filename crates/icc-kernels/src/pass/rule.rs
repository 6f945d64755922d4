//! From squared distances to memberships.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use serde::{Deserialize, Serialize};

use super::{
    fuzzy,
    typicality::{noise, typical},
};
use crate::{
    Stripe, TILE_ROWS,
    simd::{minima, only_where},
    with_simd,
};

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

/// What remains to be done to a tile's shares to make them weights. Left to whoever reads them
/// next, it saves a sweep over the tile.
pub(super) struct Normaliser {
    /// Multiplies each row's shares.
    pub factors: Stripe,
    /// Whether the products are then squared.
    pub squared: bool,
}

impl Normaliser {
    pub(super) const NONE: Self = Self {
        factors: Stripe::ONE,
        squared: false,
    };

    /// The weights of the vector of `shares` that starts at `row`.
    #[inline(always)]
    pub(super) fn of<S: Simd>(
        &self,
        simd: S,
        shares: &Stripe,
        row: usize,
        squared: bool,
    ) -> S::f32s {
        let scaled = shares.load(simd, row) * self.factors.load(simd, row);
        if squared { scaled * scaled } else { scaled }
    }
}

impl Rule {
    /// Turns each centre's stripe of squared distances into row weights in that cluster, and
    /// returns the rows' part of the objective.
    pub(crate) fn apply(&self, stripes: &mut [Stripe], weights: &Stripe, by: Weighting) -> f32 {
        with_simd!(simd => apply(simd, self, stripes, weights, by))
    }

    /// The same, short of a last step that it writes to `normaliser`, which starts as none.
    #[inline(always)]
    pub(super) fn share<S: Simd>(
        &self,
        simd: S,
        stripes: &mut [Stripe],
        weights: &Stripe,
        by: Weighting,
        normaliser: &mut Normaliser,
    ) -> f32 {
        match *self {
            Self::Crisp => crisp(simd, stripes, weights),
            Self::Fuzzy { m } => fuzzy::share(simd, stripes, weights, m, by, normaliser),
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
fn apply<S: Simd>(
    simd: S,
    rule: &Rule,
    stripes: &mut [Stripe],
    weights: &Stripe,
    by: Weighting,
) -> f32 {
    let mut normaliser = Normaliser::NONE;
    let objective = rule.share(simd, stripes, weights, by, &mut normaliser);
    for stripe in stripes {
        for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
            stripe.store::<S>(row, normaliser.of(simd, stripe, row, normaliser.squared));
        }
    }
    objective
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
            stripe.store::<S>(row, only_where::<S>(here, weight));
            unplaced.store::<S>(row, only_where::<S>(!here, weight));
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
