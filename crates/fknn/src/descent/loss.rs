//! The gradient of the vote's loss for one tile of places. Its twin is in `plain.rs`.

use std::{
    f32::consts::{LN_2, LOG2_E},
    ops::Range,
};

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use icc_kernels::{
    Points, Stripe, TILE_ROWS, Tile,
    simd::{exp2_above, log2},
    with_simd,
};

use super::settings::TILES;
use crate::Link;

/// Added to a squared distance, which keeps its logarithm and its derivative finite.
pub(super) const DISTANCE_FLOOR: f32 = 1e-4;
/// The loss is the mean over the rows of a step.
pub(super) const ROW_WEIGHT: f32 = 1.0 / (TILES * TILE_ROWS) as f32;

/// The prototypes that a tile of rows sees, class after class.
pub(super) struct Voters {
    pub places: Points,
    pub points_scale: f32,
    pub per_class: Vec<usize>,
    pub log_weights: Vec<f32>,
    /// Unused among classes.
    pub values: Vec<f32>,
    pub exponent: f32,
}

/// What the error of an amount costs.
#[derive(Clone, Copy)]
pub(super) struct AmountLoss {
    pub link: Link,
    pub dispersion: f32,
    pub largest_error: f32,
}

impl Voters {
    /// Each class, and the places of its voters.
    #[inline(always)]
    fn classes(&self) -> impl Iterator<Item = (f32, Range<usize>)> {
        let mut end = 0;
        self.per_class
            .iter()
            .enumerate()
            .map(move |(class, count)| {
                end += count;
                (class as f32, end - count..end)
            })
    }
}

/// Scratch space and results.
pub(super) struct Loss {
    amounts: Option<AmountLoss>,
    places: Tile,
    /// Per voter: products with the places, then squared distances, then strengths over those, and
    /// at last minus twice the derivatives by the squared distances.
    terms: Tile,
    strengths: Tile,
    /// Per class that has any: its points to base 2, then the sum of its strengths, and at last
    /// the gradient of its coordinate.
    points: Vec<Stripe>,
    pub place_gradient: Points,
    /// The same as a tile.
    pub place_gradient_tile: Tile,
    pub prototype_gradient: Points,
    pub log_weight_gradient: Vec<f32>,
    pub value_gradient: Vec<f32>,
    pub log_exponent_gradient: f32,
}

impl Loss {
    /// The coordinates after the first `space` hold points.
    pub fn new(
        voters: usize,
        dimensions: usize,
        space: usize,
        amounts: Option<AmountLoss>,
    ) -> Self {
        Self {
            amounts,
            places: Tile::new(dimensions),
            terms: Tile::new(voters),
            strengths: Tile::new(voters),
            points: vec![Stripe::ZERO; dimensions - space],
            place_gradient: Points::zeros(TILE_ROWS, dimensions),
            place_gradient_tile: Tile::new(dimensions),
            prototype_gradient: Points::zeros(voters, dimensions),
            log_weight_gradient: vec![0.0; voters],
            value_gradient: vec![0.0; voters],
            log_exponent_gradient: 0.0,
        }
    }

    /// `label_noise` is, per class, what is added to the membership of its own rows.
    pub fn compute(
        &mut self,
        places: &mut Points,
        truths: &Stripe,
        label_noise: &[f32],
        voters: &Voters,
    ) {
        self.places.load(places.block());
        let space = places.columns() - self.points.len();
        for (points, own) in self.points.iter_mut().zip(&mut self.places[space..]) {
            *points = Stripe(own.map(|it| it * voters.points_scale * LOG2_E));
            *own = Stripe::ZERO;
        }
        if !self.points.is_empty() {
            (0..TILE_ROWS).for_each(|row| places.row_mut(row)[space..].fill(0.0));
        }
        self.places.map_into(voters.places.block(), &mut self.terms);
        let columns = voters.places.transposed();
        let row_totals = with_simd!(simd => {
            let strongest = log_strengths(simd, self, voters, &columns);
            match self.amounts {
                Some(amounts) => {
                    let factors = forward_amounts(simd, self, voters, &strongest, truths, amounts);
                    backward::<_, true>(simd, self, voters, truths, &factors)
                }
                None => {
                    let label_noise = truths.map(|class| label_noise[class as usize]);
                    let factors = forward(simd, self, voters, &strongest, truths, &label_noise);
                    backward::<_, false>(simd, self, voters, truths, &factors)
                }
            }
        });

        // A term g between place z and prototype v adds g·(v − z) for z and g·(z − v) for v.
        (self.terms).map_into(columns.block(), &mut self.place_gradient_tile);
        with_simd!(_ => for (gradient, values) in self.place_gradient_tile.iter_mut().zip(self.places.iter()) {
            (0..TILE_ROWS).for_each(|row| gradient[row] -= row_totals[row] * values[row]);
        });
        self.place_gradient_tile[space..].copy_from_slice(&self.points);
        (self.place_gradient_tile).unload(self.place_gradient.values_mut());
        let prototype_gradient = self.prototype_gradient.values_mut();
        (self.terms).add_weighted_rows(places.block(), &self.places, prototype_gradient);
    }
}

/// Turns products into squared distances, sets the base-2 logarithms of the strengths, and returns
/// the largest on each row. `columns` are those of the voters' points.
#[simd]
fn log_strengths<S: Simd>(simd: S, loss: &mut Loss, voters: &Voters, columns: &Points) -> Stripe {
    let mut norms = Stripe([DISTANCE_FLOOR; TILE_ROWS]);
    for stripe in loss.places.iter() {
        (0..TILE_ROWS).for_each(|row| norms[row] += stripe[row] * stripe[row]);
    }
    let mut voter_norms = vec![0.0; columns.columns()];
    for column in columns.iter() {
        (voter_norms.iter_mut().zip(column)).for_each(|(norm, value)| *norm += value * value);
    }

    let mut strongest = Stripe([f32::MIN; TILE_ROWS]);
    for (class, places) in voters.classes() {
        let points = loss
            .points
            .get(class as usize)
            .filter(|_| loss.amounts.is_none());
        let points = *points.unwrap_or(&Stripe::ZERO);
        for voter in places {
            let (distances, strengths) = (&mut loss.terms[voter], &mut loss.strengths[voter]);
            let (norm, log_weight) = (voter_norms[voter], voters.log_weights[voter] * LOG2_E);
            for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
                let distance =
                    (distances.load(simd, row)).mul_add(-2.0, norms.load(simd, row) + norm);
                let distance = distance.max(DISTANCE_FLOOR);
                let start = points.load(simd, row) + log_weight;
                let strength = log2(simd, distance).mul_add(-voters.exponent, start);
                strongest.store::<S>(row, strongest.load(simd, row).max(strength));
                strengths.store::<S>(row, strength);
                distances.store::<S>(row, distance);
            }
        }
    }
    strongest
}

/// Takes the vote, and sets the gradient of the exponent. The derivative by a log-strength is the
/// strength times one of the two factors that this returns: the true class's, and the others'.
#[simd]
fn forward<S: Simd>(
    simd: S,
    loss: &mut Loss,
    voters: &Voters,
    strongest: &Stripe,
    truths: &Stripe,
    label_noise: &[f32; TILE_ROWS],
) -> [Stripe; 2] {
    // Sums of strengths, and of strengths times their log-distance term: of all, and the true class.
    let [mut all, mut own, mut all_terms, mut own_terms] = [Stripe::ZERO; 4];
    for (class, places) in voters.classes() {
        let [mut sums, mut terms] = [Stripe::ZERO; 2];
        let stripes =
            (loss.terms[places.clone()].iter_mut()).zip(&mut loss.strengths[places.clone()]);
        for ((distances, strengths), log_weight) in stripes.zip(&voters.log_weights[places]) {
            for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
                let relative = strengths.load(simd, row) - strongest.load(simd, row);
                let (strength, term) = (
                    exp2_above(simd, relative, -40.0),
                    relative - log_weight * LOG2_E,
                );
                sums.store::<S>(row, sums.load(simd, row) + strength);
                terms.store::<S>(row, strength.mul_add(term, terms.load(simd, row)));
                strengths.store::<S>(row, strength);
                distances.store::<S>(row, strength / distances.load(simd, row));
            }
        }
        if let Some(points) = loss.points.get_mut(class as usize) {
            (0..TILE_ROWS).for_each(|row| terms[row] -= points[row] * sums[row]);
            *points = sums;
        }
        for row in 0..TILE_ROWS {
            all[row] += sums[row];
            all_terms[row] += terms[row];
            own[row] += if truths[row] == class { sums[row] } else { 0.0 };
            own_terms[row] += if truths[row] == class {
                terms[row]
            } else {
                0.0
            };
        }
    }

    let [mut own_factors, mut rival_factors, mut by_exponent] = [Stripe::ZERO; 3];
    for row in 0..TILE_ROWS {
        let membership = own[row] / all[row];
        let scale = ROW_WEIGHT / (all[row] * (membership + label_noise[row]));
        own_factors[row] = scale * (membership - 1.0);
        rival_factors[row] = scale * membership;
        by_exponent[row] = scale * (membership * all_terms[row] - own_terms[row]);
    }
    loss.log_exponent_gradient = LN_2 * by_exponent.sum(simd);
    [own_factors, rival_factors]
}

/// The same for amounts, where it also sets the gradient of the points. The derivative by a log-strength
/// is the strength times the first result, times the gap between the voter's value and the second.
#[simd]
fn forward_amounts<S: Simd>(
    simd: S,
    loss: &mut Loss,
    voters: &Voters,
    strongest: &Stripe,
    truths: &Stripe,
    amounts: AmountLoss,
) -> [Stripe; 2] {
    // Sums of strengths, and of strengths times their log-distance term: plain, and by value.
    let [mut all, mut votes, mut terms, mut valued_terms] = [Stripe::ZERO; 4];
    let stripes = loss.terms.iter_mut().zip(loss.strengths.iter_mut());
    for ((distances, strengths), (log_weight, &value)) in
        stripes.zip(voters.log_weights.iter().zip(&voters.values))
    {
        for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
            let relative = strengths.load(simd, row) - strongest.load(simd, row);
            let strength = exp2_above(simd, relative, -40.0);
            let term = strength * (relative - log_weight * LOG2_E);
            all.store::<S>(row, all.load(simd, row) + strength);
            votes.store::<S>(row, strength.mul_add(value, votes.load(simd, row)));
            terms.store::<S>(row, terms.load(simd, row) + term);
            valued_terms.store::<S>(row, term.mul_add(value, valued_terms.load(simd, row)));
            strengths.store::<S>(row, strength);
            distances.store::<S>(row, strength / distances.load(simd, row));
        }
    }

    let [mut answers, mut slopes, mut by_exponent] = [Stripe::ZERO; 3];
    for row in 0..TILE_ROWS {
        votes[row] /= all[row];
        answers[row] = votes[row] + LN_2 * loss.points[0][row];
    }
    amounts.link.apply(&mut *answers);
    loss.points.fill(Stripe::ZERO);
    for row in 0..TILE_ROWS {
        let largest = amounts.largest_error
            * (amounts.dispersion * amounts.link.variance(answers[row].max(1.0))).sqrt();
        let error = (answers[row] - truths[row]).max(-largest).min(largest);
        let by_score = ROW_WEIGHT * error / amounts.dispersion;
        loss.points[0][row] = voters.points_scale * by_score;
        slopes[row] = by_score / all[row];
        by_exponent[row] = slopes[row] * (valued_terms[row] - votes[row] * terms[row]);
    }
    loss.log_exponent_gradient = LN_2 * by_exponent.sum(simd);
    [slopes, votes]
}

/// Finishes the terms, sets the gradient of the weights, starts that of the prototypes, and returns
/// each row's sum of terms.
#[simd]
fn backward<S: Simd, const AMOUNTS: bool>(
    simd: S,
    loss: &mut Loss,
    voters: &Voters,
    truths: &Stripe,
    found: &[Stripe; 2],
) -> Stripe {
    let (lanes, zero) = (S::f32s::LEN, S::f32s::splat(simd, 0.0));
    let ([own_factors, rival_factors], [slopes, votes]) = (found, found);
    let [mut row_totals, mut factors, mut term_factors] = [Stripe::ZERO; 3];
    for (class, places) in voters.classes() {
        for row in 0..TILE_ROWS {
            factors[row] = if AMOUNTS {
                slopes[row]
            } else if truths[row] == class {
                own_factors[row]
            } else {
                rival_factors[row]
            };
            term_factors[row] = 2.0 * voters.exponent * factors[row];
        }
        if let Some(sums) = loss.points.get_mut(class as usize).filter(|_| !AMOUNTS) {
            (0..TILE_ROWS).for_each(|row| sums[row] *= voters.points_scale * factors[row]);
        }
        for voter in places {
            let (terms, strengths) = (&mut loss.terms[voter], &loss.strengths[voter]);
            let (mut by_weight, mut by_value, mut total) = (zero, zero, zero);
            let value = S::f32s::splat(simd, voters.values[voter]);
            for row in (0..TILE_ROWS).step_by(lanes) {
                let mut term = terms.load(simd, row) * term_factors.load(simd, row);
                let (strength, mut factor) = (strengths.load(simd, row), factors.load(simd, row));
                if AMOUNTS {
                    by_value = strength.mul_add(factor, by_value);
                    let gap = value - votes.load(simd, row);
                    (term, factor) = (term * gap, factor * gap);
                }
                by_weight = strength.mul_add(factor, by_weight);
                total += term;
                row_totals.store::<S>(row, row_totals.load(simd, row) + term);
                terms.store::<S>(row, term);
            }
            loss.log_weight_gradient[voter] = by_weight.reduce_sum();
            if AMOUNTS {
                loss.value_gradient[voter] = by_value.reduce_sum();
            }
            let total = -total.reduce_sum();
            let gradient = loss
                .prototype_gradient
                .row_mut(voter)
                .chunks_exact_mut(lanes);
            for (gradient, part) in gradient.zip(voters.places.row(voter).chunks_exact(lanes)) {
                (S::f32s::from_slice(simd, part) * total).store_slice(gradient);
            }
        }
    }
    row_totals
}
