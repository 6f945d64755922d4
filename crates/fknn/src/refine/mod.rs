//! Moves prototypes, a linear map, prototype weights and the fuzzifier to lower the log-loss of
//! the fuzzy vote.

mod adam;
mod gradient;
mod jitter;
mod pull;
mod weights;

use std::ops::Range;

use icc_kernels::{Block, Interrupted, Monitor, Points, Random, TILE_ROWS, random_stream};
use rand::{RngExt, seq::SliceRandom};

pub use self::jitter::by_class;
use self::{adam::Adam, gradient::Gradient, jitter::Jitter, pull::Batch, weights::Weights};
use crate::{Classifier, classifier::Parameters};

// Adam's rates, for columns of about unit variance.
const PROTOTYPE_RATE: f32 = 0.012;
const MAP_RATE: f32 = 0.002;
const COLUMN_SCALE_RATE: f32 = 0.015;
const WEIGHT_RATE: f32 = 0.04;
const EXPONENT_RATE: f32 = 0.02;

/// The least share of the draws that a class gets, unless there are very many classes.
const LEAST_CLASS_SHARE: f64 = 0.003;

/// Settings for stochastic gradient descent on a classifier.
#[derive(Clone, Debug, PartialEq)]
pub struct Refinement {
    /// The number of updates.
    pub steps: usize,
    /// The rows behind each update, in tiles of 64.
    pub tiles: usize,
    /// The part of those steps to take now, as shares of all. Rates decay along a cosine from 0 to 1.
    pub part: Range<f32>,
    /// A factor on all learning rates.
    pub pace: f32,
    /// The chance that a prototype is hidden from a row.
    pub dropout: f32,
    /// Normal noise on each value, relative to the rows' deviation from their nearest prototype.
    pub noise: f32,
    /// How much of a classmate's offset from its own nearest prototype is added to each row.
    pub borrowed: f32,
    /// The share of each row's values that are replaced by those of a classmate.
    pub swapped: f32,
}

impl Refinement {
    /// Refines `start` on weighted `rows` with true `classes`. `k` is left as it is.
    pub fn run(
        &self,
        start: &Classifier,
        rows: Block<'_>,
        classes: &[u32],
        random: &mut Random,
        monitor: &Monitor,
    ) -> Result<Classifier, Interrupted> {
        self.resume(start, start, rows, classes, random, monitor)
    }

    /// Carries on from `start`, a refinement of `centres`. Noise is still measured from those,
    /// because refined prototypes need not lie among their rows.
    pub fn resume(
        &self,
        centres: &Classifier,
        start: &Classifier,
        rows: Block<'_>,
        classes: &[u32],
        random: &mut Random,
        monitor: &Monitor,
    ) -> Result<Classifier, Interrupted> {
        let jitter = Jitter::new(self, centres, rows, classes, random);
        let mut batches: Vec<_> = (0..self.tiles)
            .map(|_| Batch {
                rows: Points::zeros(TILE_ROWS, rows.columns()),
                classes: [0; TILE_ROWS],
                random: random_stream(random.random(), 0),
                dropout: self.dropout,
            })
            .collect();
        let mut weights = Weights::of(start);
        let mut gradient = Gradient::new(&weights, self.tiles);
        let mut descent = Descent::new(&mut weights);
        let frequencies = frequencies(rows, classes, start.class_count());
        let mut queue = Vec::new();
        let step_at = |share: f32| (share * self.steps as f32) as usize;
        for step in step_at(self.part.start)..step_at(self.part.end) {
            if step % 16 == 0 {
                monitor.report("refining", step as u64, self.steps as u64)?;
            }
            while queue.len() < self.tiles * TILE_ROWS {
                queue.extend(epoch(&frequencies, random));
            }
            let drawn = queue.split_off(queue.len() - self.tiles * TILE_ROWS);
            let slopes = gradient.at(&weights, start.classes(), &mut batches, |tile, batch| {
                for (place, &row) in drawn[tile * TILE_ROWS..][..TILE_ROWS].iter().enumerate() {
                    jitter.copy(row, &mut batch.random, batch.rows.row_mut(place));
                    batch.classes[place] = classes[row];
                }
            });
            let decay = 0.5 + 0.5 * (std::f32::consts::PI * step as f32 / self.steps as f32).cos();
            descent.step(&mut weights, slopes, self.pace * decay);
        }
        let Weights {
            prototypes,
            map,
            log_weights,
            log_exponent,
        } = weights;
        let m = 1.0 + f64::from(-log_exponent).exp();
        let refined = Parameters {
            prototypes,
            map: Some(map),
            log_weights,
            m,
            ..start.parameters.clone()
        };
        // A descent that diverged has nothing to offer.
        Ok(refined.try_into().unwrap_or_else(|_| start.clone()))
    }
}

/// How often each row is drawn in an epoch, on average once. That follows its weight, except that
/// a very rare class is drawn more often: the loss would otherwise gain by silencing it.
fn frequencies(rows: Block<'_>, classes: &[u32], class_count: usize) -> Vec<f64> {
    let weighted = || {
        classes
            .iter()
            .enumerate()
            .map(|(row, &class)| (class as usize, f64::from(rows.weight(row))))
    };
    let mut totals = vec![0.0; class_count];
    weighted().for_each(|(class, weight)| totals[class] += weight);
    let least = LEAST_CLASS_SHARE.min(0.1 / class_count as f64) * totals.iter().sum::<f64>();
    let mean = totals.iter().map(|total| total.max(least)).sum::<f64>() / classes.len() as f64;
    weighted()
        .map(|(class, weight)| weight * (least / totals[class]).max(1.0) / mean)
        .collect()
}

/// Each row as often as its frequency says, give or take one, shuffled.
fn epoch(frequencies: &[f64], random: &mut Random) -> Vec<usize> {
    let mut owed: f64 = random.random();
    let mut order = Vec::with_capacity(frequencies.len());
    for (row, frequency) in frequencies.iter().enumerate() {
        owed += frequency;
        order.extend(std::iter::repeat_n(row, owed as usize));
        owed -= f64::from(owed as u32);
    }
    order.shuffle(random);
    order
}

/// One optimiser for each group of weights, and one for the length of each column of the map,
/// which lets a column's relevance change faster than the map may turn.
struct Descent {
    groups: [Adam; 4],
    column_scales: Adam,
}

impl Descent {
    fn new(weights: &mut Weights) -> Self {
        Self {
            column_scales: Adam::new(weights.map.columns()),
            groups: weights.groups().map(|group| Adam::new(group.len())),
        }
    }

    fn step(&mut self, weights: &mut Weights, slopes: &mut Weights, pace: f32) {
        let columns = weights.map.columns();
        let (mut scales, mut scale_slopes) = (vec![1.0; columns], vec![0.0; columns]);
        for (values, slopes) in weights.map.iter().zip(slopes.map.iter()) {
            for (total, (value, slope)) in scale_slopes.iter_mut().zip(values.iter().zip(slopes)) {
                *total += value * slope;
            }
        }
        self.column_scales
            .step(&mut scales, &scale_slopes, pace * COLUMN_SCALE_RATE);
        let map_rate = MAP_RATE * (10.0 / columns as f32).sqrt().min(1.0);
        let rates = [PROTOTYPE_RATE, map_rate, WEIGHT_RATE, EXPONENT_RATE];
        let groups = weights.groups().into_iter().zip(slopes.groups());
        for ((optimiser, rate), (values, slopes)) in self.groups.iter_mut().zip(rates).zip(groups) {
            optimiser.step(values, slopes, pace * rate);
        }
        // Above m = 2 the vote is so flat that many far prototypes outvote a few near ones.
        weights.log_exponent = weights.log_exponent.max(0.0);
        for values in weights.map.values_mut().chunks_exact_mut(columns) {
            values
                .iter_mut()
                .zip(&scales)
                .for_each(|(value, scale)| *value *= scale);
        }
    }
}
