//! Gradient descent on the loss of the vote, over the curves, the prototypes, their weights
//! and the fuzzifier. `plain.rs` writes that loss and its gradient down.

mod adam;
mod batch;
mod curves;
mod loss;
mod parameters;
#[cfg(test)]
mod plain;
mod prototype_optimiser;
mod prototypes;
mod sampler;
mod settings;
mod sparse;

use std::{f32::consts::PI, ops::Range};

use icc_kernels::{ABSENT, Monitor, Random, TILE_ROWS, standard_normal, with_simd};
use rand::RngExt;
use rayon::prelude::*;

use self::{
    adam::Step,
    batch::Batch,
    curves::{CurveOptimiser, add_gradients},
    loss::AmountLoss,
    prototype_optimiser::PrototypeOptimiser,
    prototypes::Prototypes,
    sampler::Sampler,
    settings::{NOISE_POOL, TILES},
    sparse::SparseOptimiser,
};
pub use self::{
    parameters::Parameters,
    settings::{Hyperparameters, Labelled},
};
use crate::{Classifier, Embedding, Error, Monotone, Truth};

/// A task of fewer multiplications is done sooner than another thread could take it.
const WORTH_A_THREAD: usize = 1 << 18;
const CURVES_PER_TASK: usize = 8;

/// A run of stochastic gradient descent.
#[derive(Clone, Copy)]
pub struct Descent<'a> {
    /// The rows.
    pub data: Labelled<'a>,
    /// The rates and regularisers.
    pub hyperparameters: Hyperparameters,
    /// A factor on the rate of each sparse column's line.
    pub column_rates: &'a [f32],
    /// The columns that must keep a direction.
    pub directions: &'a [Monotone],
    /// The number of updates, of 128 rows each.
    pub steps: usize,
    /// Hears of progress, and may cancel.
    pub monitor: &'a Monitor,
}

impl Descent<'_> {
    /// Takes a `part` of the steps, given as shares of all. Every prototype of the result votes.
    ///
    /// The embedding may have one coordinate more than the prototypes for each class. Those then learn
    /// its [points](Hyperparameters::points_scale). An amount must have one, and values for the prototypes.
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
        let mut prototypes = Prototypes::new(start, embedding.dimensions(), &sampler, settings);
        let mut prototype_optimiser = PrototypeOptimiser::new(&prototypes);
        let mut optimisers = Vec::from_iter(embedding.curves.iter().map(CurveOptimiser::new));
        let mut sparse = SparseOptimiser::new(self.column_rates, prototypes.space);
        let amounts = match self.data.truth {
            Truth::Classes(_) => None,
            Truth::Amounts(amounts) => Some(AmountLoss {
                link: amounts.link,
                dispersion: amounts.dispersion,
                largest_error: settings.largest_error,
            }),
        };
        let mut batches =
            [(); TILES].map(|()| Batch::new(&embedding, &prototypes, amounts, random));
        let draw = |_| settings.noise * standard_normal(random) as f32;
        let noise: Vec<f32> = (0..NOISE_POOL + TILE_ROWS).map(draw).collect();
        let per_row = embedding.dimensions() * (prototypes.visible() + embedding.curves.len());
        let in_parallel = 3 * per_row * TILE_ROWS > WORTH_A_THREAD;
        let per_task = if in_parallel { 1 } else { usize::MAX };

        let points = prototypes.space
            ..embedding
                .dimensions()
                .min(prototypes.space + start.outputs());
        let step_at = |share: f32| (share * self.steps as f32) as usize;
        for (taken, number) in (step_at(part.start)..step_at(part.end)).enumerate() {
            if taken % 16 == 0 {
                (self.monitor).report("learning", number as u64, self.steps as u64)?;
            }
            let schedule = 0.5 + 0.5 * (PI * number as f32 / self.steps as f32).cos();
            let step = Step::new(taken, schedule, self.steps);
            for batch in &mut batches {
                batch.fill(self.data, sampler.take(random));
                drop_cells(batch.dense.values_mut(), settings.cell_dropout, random);
                sparse.prepare(batch);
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
                            optimiser.step(curve, settings, &step);
                        }
                    });
            };
            let mut move_prototypes =
                || prototype_optimiser.step(&mut prototypes, &batches, settings, &step);
            match in_parallel {
                true => rayon::join(move_curves, move_prototypes),
                false => (move_curves(), move_prototypes()),
            };
            embedding.constrain(self.directions, points.clone(), Monotone::project);
            sparse.step(&mut embedding.sparse_lines, &mut batches, settings, &step);
        }

        let columns = embedding.dense_columns();
        let (mut curves, lines) = embedding.into_parts();
        (optimisers.iter_mut().zip(&mut curves)).for_each(|(it, curve)| it.finish(curve));
        let embedding = Embedding::with_sparse(curves, columns, sparse.finish(lines)).ok();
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
