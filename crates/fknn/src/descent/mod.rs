//! Gradient descent on the log-loss of the vote, over the curves, the prototypes, their weights
//! and the fuzzifier. `plain.rs` writes that loss and its gradient down.

mod adam;
mod batch;
mod curves;
mod loss;
mod parameters;
#[cfg(test)]
mod plain;
mod prototypes;
mod sampler;
mod sparse;

use std::{f32::consts::PI, ops::Range};

use icc_kernels::{Monitor, Random, TILE_ROWS, standard_normal, with_simd};
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::parameters::Parameters;
use self::{
    adam::Step,
    batch::Batch,
    curves::{CurveOptimiser, add_gradients},
    prototypes::{PrototypeOptimiser, Prototypes},
    sampler::Sampler,
    sparse::SparseOptimiser,
};
use crate::{ABSENT, CellBlock, Classifier, Embedding, Error};

/// The tiles of rows behind each step.
const TILES: usize = 2;
/// A task of fewer multiplications is done sooner than another thread could take it.
const WORTH_A_THREAD: usize = 1 << 18;
const CURVES_PER_TASK: usize = 8;
/// Normal draws are read from a pool this long, at a random offset for each column of a tile.
const NOISE_POOL: usize = 1 << 10;

/// How a descent moves, and what holds it back from memorising its rows.
///
/// Rates are Adam's, at the first step; they fall to zero along a cosine. A decay is the natural
/// logarithm of the factor by which a vector would shrink over all steps at that first rate.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hyperparameters {
    /// The rate of the lines, in a table of up to ten columns. It falls with the root of more.
    pub line_rate: f32,
    /// The rate of a number's coarse knots, as a multiple of the lines'.
    pub coarse_rate: f32,
    /// The rate of a number's fine knots, likewise.
    pub fine_rate: f32,
    /// The rate of the vectors of categories, likewise.
    pub category_rate: f32,
    /// The rate of each column's gain, which scales its whole curve.
    pub gain_rate: f32,
    /// The rate of the prototypes.
    pub prototype_rate: f32,
    /// The rate of the logarithms of their weights.
    pub weight_rate: f32,
    /// The decay of the lines and the vectors of blanks.
    pub line_decay: f32,
    /// The decay of the coarse knots.
    pub coarse_decay: f32,
    /// The decay of what the fine knots add to those.
    pub fine_decay: f32,
    /// The decay of the categories' vectors.
    pub category_decay: f32,
    /// The decay of the prototypes.
    pub prototype_decay: f32,
    /// The loss that a column must save, for each unit of the logarithm of its gain, to keep it.
    pub gain_penalty: f32,
    /// The share of each class's prototypes that are hidden from a tile of rows.
    pub dropout: f32,
    /// The deviation of the normal noise on the numbers that the lines see.
    pub noise: f32,
    /// The share of cells that are left out, so that the others learn to answer without them.
    pub cell_dropout: f32,
    /// The most that the vote's exponent, `1 / (m − 1)`, may grow to. It is at least 1.
    pub most_exponent: f32,
    /// The share of labels that the loss takes to be drawn at random, so that a hopeless row counts
    /// for little.
    pub label_noise: f32,
}

/// Rows to learn from.
#[derive(Clone, Copy)]
pub struct Labelled<'a> {
    /// Weighted rows of cells, as an [`Embedding`] takes them.
    pub cells: CellBlock<'a>,
    /// The class of each.
    pub classes: &'a [u32],
    /// Those of the rows that may be used. Every class with a prototype has one.
    pub rows: &'a [usize],
}

/// A run of stochastic gradient descent.
#[derive(Clone, Copy)]
pub struct Descent<'a> {
    /// The rows.
    pub data: Labelled<'a>,
    /// The rates and regularisers.
    pub hyperparameters: Hyperparameters,
    /// For a sparse embedding, a factor on the rate of each column's line.
    pub column_rates: &'a [f32],
    /// The number of updates, of 128 rows each.
    pub steps: usize,
    /// Hears of progress, and may cancel.
    pub monitor: &'a Monitor,
}

impl Descent<'_> {
    /// Takes a `part` of the steps, given as shares of all. Every prototype of the result votes.
    ///
    /// # Errors
    /// If the descent diverges or is cancelled.
    pub fn run(
        &self,
        (mut embedding, start): (Embedding, &Classifier),
        part: Range<f32>,
        random: &mut Random,
    ) -> Result<(Embedding, Classifier), Error> {
        let settings = &self.hyperparameters;
        let mut sampler = Sampler::new(self.data, start.class_count());
        let mut prototypes = Prototypes::new(start, &sampler, settings);
        let mut prototype_optimiser = PrototypeOptimiser::new(&prototypes);
        let mut optimisers = Vec::from_iter(embedding.curves.iter().map(CurveOptimiser::new));
        let mut sparse = embedding
            .sparse_lines()
            .map(|_| SparseOptimiser::new(self.column_rates));
        let mut batches = [(); TILES].map(|()| Batch::new(&embedding, &prototypes, random));
        let draw = |_| settings.noise * standard_normal(random) as f32;
        let noise: Vec<f32> = (0..NOISE_POOL + TILE_ROWS).map(draw).collect();
        let per_row = embedding.dimensions() * (prototypes.visible() + embedding.curves.len());
        let in_parallel = 3 * per_row * TILE_ROWS > WORTH_A_THREAD;
        let per_task = if in_parallel { 1 } else { usize::MAX };
        let width = (10.0 / embedding.curves.len() as f32).sqrt().min(1.0);

        let step_at = |share: f32| (share * self.steps as f32) as usize;
        for (taken, number) in (step_at(part.start)..step_at(part.end)).enumerate() {
            if taken % 16 == 0 {
                (self.monitor).report("learning", number as u64, self.steps as u64)?;
            }
            let schedule = 0.5 + 0.5 * (PI * number as f32 / self.steps as f32).cos();
            let step = Step::new(taken, schedule, self.steps);
            for batch in &mut batches {
                batch.fill(self.data, sampler.take(random));
                drop_cells(batch.cells.values_mut(), settings.cell_dropout, random);
                (sparse.iter()).for_each(|it| it.prepare(batch));
            }
            for (optimiser, curve) in optimisers.iter_mut().zip(&mut embedding.curves) {
                optimiser.catch_up(curve, &batches, &step);
            }
            let compute = |batch: &mut Batch| batch.compute(&embedding, &prototypes, &noise);
            (batches.par_iter_mut().with_min_len(per_task)).for_each(compute);

            let curves = embedding.curves.par_chunks_mut(CURVES_PER_TASK);
            let tasks = optimisers
                .par_chunks_mut(CURVES_PER_TASK)
                .zip(curves)
                .enumerate();
            let move_curves = || {
                tasks
                    .with_min_len(per_task)
                    .for_each(|(task, (optimisers, curves))| {
                        let first = task * CURVES_PER_TASK;
                        with_simd!(simd => add_gradients(simd, optimisers, first, &batches));
                        for (optimiser, curve) in optimisers.iter_mut().zip(curves) {
                            optimiser.step(curve, settings, width, &step);
                        }
                    });
            };
            let mut move_prototypes =
                || prototype_optimiser.step(&mut prototypes, &batches, settings, &step);
            match in_parallel {
                true => rayon::join(move_curves, move_prototypes),
                false => (move_curves(), move_prototypes()),
            };
            match sparse.as_mut().zip(embedding.sparse_lines.as_mut()) {
                Some((optimiser, lines)) => optimiser.step(lines, &mut batches, settings, &step),
                None => embedding.collect_lines(),
            }
        }

        let (columns, lines) = (embedding.columns(), embedding.sparse_lines.take());
        let mut curves = embedding.into_curves();
        (optimisers.iter_mut().zip(&mut curves)).for_each(|(it, curve)| it.finish(curve));
        let embedding = match sparse.zip(lines) {
            Some((optimiser, lines)) => Embedding::sparse(optimiser.finish(lines)).ok(),
            None => Embedding::new(curves, columns).ok(),
        };
        (embedding.zip(prototypes.into_classifier(&sampler).ok())).ok_or(Error::Diverged)
    }
}

/// Makes about this `share` of the cells absent.
fn drop_cells(cells: &mut [f32], share: f32, random: &mut Random) {
    let count = share * cells.len() as f32 + random.random::<f32>();
    for _ in 0..count as usize {
        cells[random.random_range(..cells.len())] = ABSENT;
    }
}
