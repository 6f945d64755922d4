//! The slopes of the vote's log-loss for one tile of rows, as far back as the mapped prototypes.

use std::f32::consts::{LN_2, LOG2_E};

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use icc_kernels::{
    Centres, Points, Random, Stripe, TILE_ROWS, Tile,
    simd::{exp2_above, log2, only_where},
    with_simd,
};
use rand::RngExt;

use super::weights::Weights;

/// Added to the true class's membership inside the logarithm, so that a hopeless row pulls little.
pub(super) const MEMBERSHIP_FLOOR: f32 = 0.01;
/// Keeps the logarithm of a squared distance, and its slope, finite.
pub(super) const DISTANCE_FLOOR: f32 = 1e-6;

/// A full tile of labelled rows.
pub(super) struct Batch {
    pub rows: Points,
    pub classes: [u32; TILE_ROWS],
    /// Draws the rows, and the prototypes hidden from them.
    pub random: Random,
    pub dropout: f32,
}

/// The mapped prototypes of one step, in the layouts that the products need.
pub(super) struct Mapped<'a> {
    pub centres: Centres<'a>,
    pub transposed: &'a Points,
    pub classes: &'a [u32],
}

/// Scratch space and results for one tile.
pub(super) struct TileGradient {
    rows: Tile,
    mapped: Tile,
    mapped_rows: Points,
    /// Per prototype: squared distances, then twice the slopes along them, negated.
    pulls: Tile,
    strengths: Tile,
    along_rows: Tile,
    /// Per prototype, the sum of its pulls.
    pull_totals: Vec<f32>,
    /// Slopes along the mapped prototypes, and along the map through the rows only.
    pub slopes: Weights,
}

impl TileGradient {
    pub fn new(weights: &Weights) -> Self {
        let (count, outputs) = (weights.prototypes.rows(), weights.map.rows());
        Self {
            rows: Tile::new(weights.map.columns()),
            mapped: Tile::new(outputs),
            mapped_rows: Points::zeros(TILE_ROWS, outputs),
            pulls: Tile::new(count),
            strengths: Tile::new(count),
            along_rows: Tile::new(outputs),
            pull_totals: vec![0.0; count],
            slopes: Weights {
                prototypes: Points::zeros(count, outputs),
                ..weights.clone()
            },
        }
    }

    pub fn compute(&mut self, weights: &Weights, prototypes: &Mapped<'_>, batch: &mut Batch) {
        self.rows.load(batch.rows.block());
        self.rows.map_into(weights.map.block(), &mut self.mapped);
        self.mapped
            .squared_distances(&prototypes.centres, &mut self.pulls);
        let row_totals = with_simd!(simd => pull(simd, self, weights, prototypes.classes, batch));
        let rows = batch.rows.block();

        // A pull g between row z and prototype y gives slopes g·(y − z) on z and g·(z − y) on y.
        self.pulls
            .map_into(prototypes.transposed.block(), &mut self.along_rows);
        for (slopes, values) in self.along_rows.iter_mut().zip(self.mapped.iter()) {
            (0..TILE_ROWS).for_each(|row| slopes[row] -= row_totals[row] * values[row]);
        }
        self.slopes.map.values_mut().fill(0.0);
        self.along_rows
            .add_weighted_rows(rows, &self.rows, self.slopes.map.values_mut());

        let along_prototypes = self.slopes.prototypes.values_mut();
        let points = prototypes.centres.points();
        for ((slopes, point), total) in along_prototypes
            .chunks_exact_mut(points.columns())
            .zip(points.iter())
            .zip(&self.pull_totals)
        {
            slopes
                .iter_mut()
                .zip(point)
                .for_each(|(slope, value)| *slope = -total * value);
        }
        self.mapped.unload(self.mapped_rows.values_mut());
        self.pulls
            .add_weighted_rows(self.mapped_rows.block(), &self.mapped, along_prototypes);
    }
}

/// Turns distances into pulls, sets the slopes of the weights and the exponent, and returns each
/// row's sum of pulls.
#[simd]
fn pull<S: Simd>(
    simd: S,
    tile: &mut TileGradient,
    weights: &Weights,
    classes: &[u32],
    batch: &mut Batch,
) -> Stripe {
    let lanes = S::f32s::LEN;
    let (zero, hidden) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, -1e30));
    let exponent = weights.log_exponent.exp();
    let truths = Stripe(batch.classes.map(|class| class as f32));

    // The product of a random odd number per row and one per prototype is a uniform draw per pair.
    let random = &mut batch.random;
    let row_draws = Stripe(std::array::from_fn(|_| {
        f32::from_bits(random.random::<u32>() | 1)
    }));
    let cut = (f64::from(i32::MIN) + f64::from(batch.dropout) * f64::from(u32::MAX)) as i32;
    let mut strongest = Stripe([-1e29; TILE_ROWS]);
    for ((distances, strengths), log_weight) in tile
        .pulls
        .iter_mut()
        .zip(tile.strengths.iter_mut())
        .zip(&weights.log_weights)
    {
        let draw = random.random::<i32>() | 1;
        for row in (0..TILE_ROWS).step_by(lanes) {
            let strength = log2(simd, distances.load(simd, row) + DISTANCE_FLOOR)
                .mul_add(-exponent, log_weight * LOG2_E);
            let draws = row_draws.load(simd, row).bitcast::<S::i32s>() * draw;
            let strength = draws.simd_lt(cut).select(hidden, strength);
            strongest.store::<S>(row, strongest.load(simd, row).max(strength));
            strengths.store::<S>(row, strength);
        }
    }

    // Sums of strengths, and of strengths times their log-distance term: of all, and the true class.
    let [mut all, mut own, mut all_terms, mut own_terms] = [Stripe::ZERO; 4];
    for ((strengths, &class), log_weight) in tile
        .strengths
        .iter_mut()
        .zip(classes)
        .zip(&weights.log_weights)
    {
        for row in (0..TILE_ROWS).step_by(lanes) {
            let relative = strengths.load(simd, row) - strongest.load(simd, row);
            let strength = exp2_above(simd, relative, -40.0);
            let term = strength * (relative - log_weight * LOG2_E);
            let is_own = truths.load(simd, row).simd_eq(class as f32);
            all.store::<S>(row, all.load(simd, row) + strength);
            own.store::<S>(row, own.load(simd, row) + only_where::<S>(is_own, strength));
            all_terms.store::<S>(row, all_terms.load(simd, row) + term);
            own_terms.store::<S>(
                row,
                own_terms.load(simd, row) + only_where::<S>(is_own, term),
            );
            strengths.store::<S>(row, strength);
        }
    }

    // The slope along a log-strength is the strength times one of these two factors.
    let [mut rival_factors, mut own_factors] = [Stripe::ZERO; 2];
    tile.slopes.log_exponent = 0.0;
    for row in 0..TILE_ROWS {
        let total = all[row].max(1.0);
        let membership = own[row] / total;
        let scale = 1.0 / (total * (membership + MEMBERSHIP_FLOOR));
        rival_factors[row] = scale * membership;
        own_factors[row] = scale * (membership - 1.0);
        tile.slopes.log_exponent += LN_2 * scale * (membership * all_terms[row] - own_terms[row]);
    }

    let mut row_totals = Stripe::ZERO;
    for (prototype, (pulls, strengths)) in
        tile.pulls.iter_mut().zip(tile.strengths.iter()).enumerate()
    {
        let (mut slopes, mut total) = (zero, zero);
        for row in (0..TILE_ROWS).step_by(lanes) {
            let is_own = truths.load(simd, row).simd_eq(classes[prototype] as f32);
            let slope = strengths.load(simd, row)
                * is_own.select(own_factors.load(simd, row), rival_factors.load(simd, row));
            let pull = slope * (2.0 * exponent) / (pulls.load(simd, row) + DISTANCE_FLOOR);
            slopes += slope;
            total += pull;
            row_totals.store::<S>(row, row_totals.load(simd, row) + pull);
            pulls.store::<S>(row, pull);
        }
        tile.slopes.log_weights[prototype] = slopes.reduce_sum();
        tile.pull_totals[prototype] = total.reduce_sum();
    }
    row_totals
}
