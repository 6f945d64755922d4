//! The slopes of the vote's log-loss for one tile of places. Its twin is in `plain.rs`.

use std::f32::consts::{LN_2, LOG2_E};

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use icc_kernels::{
    Points, Stripe, TILE_ROWS, Tile,
    simd::{exp2_above, log2, only_where},
    with_simd,
};

use super::TILES;

/// Added to a squared distance, which keeps its logarithm and its slope finite.
pub(super) const DISTANCE_FLOOR: f32 = 1e-4;
/// The loss is the mean over the rows of a step.
pub(super) const ROW_WEIGHT: f32 = 1.0 / (TILES * TILE_ROWS) as f32;

/// The prototypes that a tile of rows sees.
pub(super) struct Voters {
    pub points: Points,
    pub classes: Vec<u32>,
    pub log_weights: Vec<f32>,
    pub exponent: f32,
}

/// Scratch space and results.
pub(super) struct Loss {
    places: Tile,
    /// Per voter: products with the places, then squared distances, then pulls. A pull is minus
    /// twice the slope along the squared distance.
    pulls: Tile,
    strengths: Tile,
    pub along_places: Points,
    /// The same as a tile.
    pub along_place_tile: Tile,
    pub along_prototypes: Points,
    pub along_log_weights: Vec<f32>,
    pub along_log_exponent: f32,
}

impl Loss {
    pub fn new(voters: usize, dimensions: usize) -> Self {
        Self {
            places: Tile::new(dimensions),
            pulls: Tile::new(voters),
            strengths: Tile::new(voters),
            along_places: Points::zeros(TILE_ROWS, dimensions),
            along_place_tile: Tile::new(dimensions),
            along_prototypes: Points::zeros(voters, dimensions),
            along_log_weights: vec![0.0; voters],
            along_log_exponent: 0.0,
        }
    }

    /// `label_noise` is, per row, what is added to the membership in its true class.
    pub fn compute(
        &mut self,
        places: &Points,
        classes: &[u32; TILE_ROWS],
        label_noise: &[f32; TILE_ROWS],
        voters: &Voters,
    ) {
        self.places.load(places.block());
        self.places.map_into(voters.points.block(), &mut self.pulls);
        let truths = Stripe(classes.map(|class| class as f32));
        let row_pulls = with_simd!(simd => pull(simd, self, &truths, label_noise, voters));

        // A pull g between place z and prototype v gives slopes g·(v − z) on z and g·(z − v) on v.
        (self.pulls).map_into(
            voters.points.transposed().block(),
            &mut self.along_place_tile,
        );
        with_simd!(_ => for (slopes, values) in self.along_place_tile.iter_mut().zip(self.places.iter()) {
            (0..TILE_ROWS).for_each(|row| slopes[row] -= row_pulls[row] * values[row]);
        });
        (self.along_place_tile).unload(self.along_places.values_mut());
        let along_prototypes = self.along_prototypes.values_mut();
        (self.pulls).add_weighted_rows(places.block(), &self.places, along_prototypes);
    }
}

/// Turns products into pulls, sets the slopes along the weights and the exponent, starts those
/// along the prototypes, and returns each row's sum of pulls.
#[simd]
fn pull<S: Simd>(
    simd: S,
    loss: &mut Loss,
    truths: &Stripe,
    label_noise: &[f32; TILE_ROWS],
    voters: &Voters,
) -> Stripe {
    let (lanes, zero, exponent) = (S::f32s::LEN, S::f32s::splat(simd, 0.0), voters.exponent);
    let mut norms = Stripe::ZERO;
    for stripe in loss.places.iter() {
        (0..TILE_ROWS).for_each(|row| norms[row] += stripe[row] * stripe[row]);
    }

    let mut strongest = Stripe([f32::MIN; TILE_ROWS]);
    let stripes = loss.pulls.iter_mut().zip(loss.strengths.iter_mut());
    for ((distances, strengths), (point, log_weight)) in
        stripes.zip(voters.points.iter().zip(&voters.log_weights))
    {
        let mut norm = zero;
        for part in point.chunks_exact(lanes) {
            let part = S::f32s::from_slice(simd, part);
            norm = part.mul_add(part, norm);
        }
        let norm = norm.reduce_sum();
        for row in (0..TILE_ROWS).step_by(lanes) {
            let distance = (distances.load(simd, row)).mul_add(-2.0, norms.load(simd, row) + norm);
            let distance = distance.max(zero) + DISTANCE_FLOOR;
            let strength = log2(simd, distance).mul_add(-exponent, log_weight * LOG2_E);
            strongest.store::<S>(row, strongest.load(simd, row).max(strength));
            strengths.store::<S>(row, strength);
            distances.store::<S>(row, distance);
        }
    }

    // Sums of strengths, and of strengths times their log-distance term: of all, and the true class.
    let [mut all, mut own, mut all_terms, mut own_terms] = [Stripe::ZERO; 4];
    let labels = voters.classes.iter().zip(&voters.log_weights);
    for (strengths, (&class, log_weight)) in loss.strengths.iter_mut().zip(labels) {
        for row in (0..TILE_ROWS).step_by(lanes) {
            let relative = strengths.load(simd, row) - strongest.load(simd, row);
            let strength = exp2_above(simd, relative, -40.0);
            let term = strength * (relative - log_weight * LOG2_E);
            let is_own = truths.load(simd, row).simd_eq(class as f32);
            all.store::<S>(row, all.load(simd, row) + strength);
            own.store::<S>(row, own.load(simd, row) + only_where::<S>(is_own, strength));
            all_terms.store::<S>(row, all_terms.load(simd, row) + term);
            let own_term = only_where::<S>(is_own, term);
            own_terms.store::<S>(row, own_terms.load(simd, row) + own_term);
            strengths.store::<S>(row, strength);
        }
    }

    // The slope along a log-strength is the strength times one of the two factors.
    let [mut rival_factors, mut own_factors, mut along_exponent] = [Stripe::ZERO; 3];
    for row in 0..TILE_ROWS {
        let membership = own[row] / all[row];
        let scale = ROW_WEIGHT / (all[row] * (membership + label_noise[row]));
        rival_factors[row] = scale * membership;
        own_factors[row] = scale * (membership - 1.0);
        along_exponent[row] = scale * (membership * all_terms[row] - own_terms[row]);
    }
    loss.along_log_exponent = LN_2 * along_exponent.sum(simd);

    let mut row_pulls = Stripe::ZERO;
    let stripes = loss.pulls.iter_mut().zip(loss.strengths.iter());
    for (voter, (pulls, strengths)) in stripes.enumerate() {
        let (mut slopes, mut total) = (zero, zero);
        for row in (0..TILE_ROWS).step_by(lanes) {
            let is_own = truths.load(simd, row).simd_eq(voters.classes[voter] as f32);
            let factor = is_own.select(own_factors.load(simd, row), rival_factors.load(simd, row));
            let slope = strengths.load(simd, row) * factor;
            let pull = slope * (2.0 * exponent) / pulls.load(simd, row);
            slopes += slope;
            total += pull;
            row_pulls.store::<S>(row, row_pulls.load(simd, row) + pull);
            pulls.store::<S>(row, pull);
        }
        loss.along_log_weights[voter] = slopes.reduce_sum();
        let total = -total.reduce_sum();
        let slopes = loss.along_prototypes.row_mut(voter).chunks_exact_mut(lanes);
        for (slopes, part) in slopes.zip(voters.points.row(voter).chunks_exact(lanes)) {
            (S::f32s::from_slice(simd, part) * total).store_slice(slopes);
        }
    }
    row_pulls
}
