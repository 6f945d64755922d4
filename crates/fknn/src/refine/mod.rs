//! Moves prototypes, a linear map, prototype weights and the fuzzifier to lower the log-loss of
//! the fuzzy vote.

mod adam;
mod gradient;

use icc_kernels::{Block, Interrupted, Monitor, Points, Random, TILE_ROWS, standard_normal};
use rand::{RngExt, seq::SliceRandom};

use self::{
    adam::Adam,
    gradient::{Batch, Gradient, Weights},
};
use crate::{Classifier, classifier::Parameters};

const NOISE_POOL: usize = 1 << 13;

/// Settings for stochastic gradient descent on a classifier.
#[derive(Clone, Debug, PartialEq)]
pub struct Refinement {
    /// The number of updates.
    pub steps: usize,
    /// The rows behind each update, in tiles of 64.
    pub tiles: usize,
    /// The chance that a prototype is hidden from a row.
    pub dropout: f32,
    /// The standard deviation of the noise added to each value of each row.
    pub noise: f32,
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
        let columns = rows.columns();
        let mut weights = Weights::of(start);
        let mut gradient = Gradient::new(&weights, self.tiles);
        let rates = [
            0.03,
            0.01 * (10.0 / columns as f32).sqrt().min(1.0),
            0.02,
            0.02,
        ];
        let mut optimisers = weights.groups().map(|group| Adam::new(group.len()));
        let noise: Vec<f32> = (0..NOISE_POOL + columns)
            .map(|_| self.noise * standard_normal(random) as f32)
            .collect();
        let mut order: Vec<usize> = (0..rows.rows()).collect();
        let mut next = order.len();
        let mut batch = Batch {
            rows: Points::zeros(self.tiles * TILE_ROWS, columns),
            classes: vec![0; self.tiles * TILE_ROWS],
            weights: vec![0.0; self.tiles * TILE_ROWS],
            dropout: self.dropout,
            seed: 0,
        };
        for step in 0..self.steps {
            if step % 16 == 0 {
                monitor.report("refining", step as u64, self.steps as u64)?;
            }
            for place in 0..batch.classes.len() {
                if next == order.len() {
                    order.shuffle(random);
                    next = 0;
                }
                let (row, noise) = (order[next], &noise[random.random_range(..NOISE_POOL)..]);
                next += 1;
                for (slot, (value, noise)) in batch
                    .rows
                    .row_mut(place)
                    .iter_mut()
                    .zip(rows.row(row).iter().zip(noise))
                {
                    *slot = value + noise;
                }
                (batch.classes[place], batch.weights[place]) = (classes[row], rows.weight(row));
            }
            batch.seed = random.random();
            let slopes = gradient.at(&weights, start.classes(), &batch);
            let decay = 0.5 + 0.5 * (std::f32::consts::PI * step as f32 / self.steps as f32).cos();
            for (((optimiser, values), slopes), rate) in optimisers
                .iter_mut()
                .zip(weights.groups())
                .zip(slopes.groups())
                .zip(rates)
            {
                optimiser.step(values, slopes, rate * decay);
            }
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
