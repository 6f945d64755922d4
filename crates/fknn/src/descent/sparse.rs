//! The update of the sparse columns' lines, whose cost follows the cells that a step draws.
//!
//! It is plain gradient descent with decay, so it needs no moments for each column, and a column
//! moves only as far as its rows pull it. Its cells get neither noise nor dropout.

use icc_kernels::Points;

use super::{Hyperparameters, adam::Step, batch::Batch};
use crate::sparse::add_gradient;

/// The lines take on their scale before it grows small enough to overflow them.
const LEAST_SCALE: f32 = 1e-3;

pub(super) struct SparseOptimiser<'a> {
    column_rates: &'a [f32],
    /// The coordinates that are not points.
    space: usize,
    /// All decay so far. The true lines are the stored ones times this.
    scale: f32,
}

impl<'a> SparseOptimiser<'a> {
    pub fn new(column_rates: &'a [f32], space: usize) -> Self {
        Self {
            column_rates,
            space,
            scale: 1.0,
        }
    }

    /// Has a batch's cells carry the scale.
    pub fn prepare(&self, batch: &mut Batch) {
        (batch.sparse.cells_mut()).for_each(|(_, cell)| *cell *= self.scale);
    }

    pub fn step(
        &mut self,
        lines: &mut Points,
        batches: &mut [Batch],
        settings: &Hyperparameters,
        step: &Step,
    ) {
        let factor = -settings.sparse_rate * step.schedule / (self.scale * self.scale);
        for batch in batches.iter_mut().filter(|it| it.sparse.block().rows() > 0) {
            for (column, cell) in batch.sparse.cells_mut() {
                *cell *= self.column_rates[column];
            }
            let gradient = batch.loss.place_gradient.values_mut();
            for row in gradient
                .chunks_exact_mut(lines.columns())
                .filter(|row| self.space < row.len())
            {
                row[..self.space]
                    .iter_mut()
                    .for_each(|it| *it *= settings.sparse_space_rate);
            }
            add_gradient(lines, batch.sparse.block(), gradient, factor);
        }
        self.scale *= (1.0 - step.schedule * settings.sparse_decay).max(LEAST_SCALE);
        if self.scale < LEAST_SCALE {
            self.rescale(lines);
        }
    }

    pub fn finish(mut self, mut lines: Points) -> Points {
        self.rescale(&mut lines);
        lines
    }

    fn rescale(&mut self, lines: &mut Points) {
        let scale = std::mem::replace(&mut self.scale, 1.0);
        // Zero keeps a vanishing line out of the slow subnormal range.
        let scaled = |value: f32| {
            if value.abs() < 1e-20 {
                0.0
            } else {
                value * scale
            }
        };
        (lines.values_mut().iter_mut()).for_each(|value| *value = scaled(*value));
    }
}
