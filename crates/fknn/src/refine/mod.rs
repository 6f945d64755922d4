//! Moves prototypes, a linear map, prototype weights and the fuzzifier to lower the log-loss of
//! the fuzzy vote.

mod adam;
mod descent;
mod gradient;
mod jitter;
mod pull;
mod queue;
mod weights;

use std::ops::Range;

use icc_kernels::{Block, Interrupted, Monitor, Points, Random, TILE_ROWS, random_stream};
use rand::RngExt;

use self::{
    descent::Descent,
    gradient::Gradient,
    jitter::{Jitter, noise_pool},
    pull::Batch,
    queue::Queue,
    weights::Weights,
};
use crate::{Classifier, classifier::Parameters};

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
        let noise = noise_pool(rows.columns(), random);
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
        let (mut queue, jitter) = rayon::join(
            || Queue::new(rows, classes, start.class_count(), random),
            || Jitter::new(self, centres, rows, classes, &noise),
        );
        let step_at = |share: f32| (share * self.steps as f32) as usize;
        for step in step_at(self.part.start)..step_at(self.part.end) {
            if step % 16 == 0 {
                monitor.report("refining", step as u64, self.steps as u64)?;
            }
            let drawn = queue.take(self.tiles * TILE_ROWS, random);
            let slopes = gradient.at(&weights, start.classes(), &mut batches, |tile, batch| {
                jitter.fill(&drawn.as_chunks().0[tile], batch);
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
