//! The update of the prototypes, their weights and values, and the fuzzifier.

use icc_kernels::{Points, with_simd};

use super::{
    Hyperparameters,
    adam::{Adam, Step},
    batch::Batch,
    prototypes::Prototypes,
};

/// The rate of the logarithm of the vote's exponent.
const EXPONENT_RATE: f32 = 0.014;

pub(super) struct PrototypeOptimiser {
    points: (Adam, Points),
    log_weights: (Adam, Vec<f32>),
    values: (Adam, Vec<f32>),
    log_exponent: Adam,
}

impl PrototypeOptimiser {
    pub fn new(prototypes: &Prototypes) -> Self {
        let (count, dimensions) = (prototypes.places.rows(), prototypes.places.columns());
        Self {
            points: (
                Adam::new(count * dimensions),
                Points::zeros(count, dimensions),
            ),
            log_weights: (Adam::new(count), vec![0.0; count]),
            values: (
                Adam::new(prototypes.values.len()),
                vec![0.0; prototypes.values.len()],
            ),
            log_exponent: Adam::new(1),
        }
    }

    pub fn step(
        &mut self,
        prototypes: &mut Prototypes,
        batches: &[Batch],
        settings: &Hyperparameters,
        step: &Step,
    ) {
        let ((points, point_gradient), (weights, weight_gradient)) =
            (&mut self.points, &mut self.log_weights);
        point_gradient.values_mut().fill(0.0);
        weight_gradient.fill(0.0);
        with_simd!(_ => {
            for batch in batches {
                let gradient = batch.loss.prototype_gradient.iter().zip(&batch.loss.log_weight_gradient);
                for (&prototype, (point, weight)) in batch.visible.iter().zip(gradient) {
                    let totals = point_gradient.row_mut(prototype).iter_mut();
                    totals.zip(point).for_each(|(total, derivative)| *total += derivative);
                    weight_gradient[prototype] += weight;
                }
            }
            let by = step.update(settings.prototype_rate, step.kept(settings.prototype_decay));
            let values = prototypes.places.values_mut();
            points.step(0..values.len(), values, point_gradient.values(), by);
            let (values, by) = (&mut prototypes.log_weights, step.update(settings.weight_rate, 1.0));
            weights.step(0..values.len(), values, weight_gradient, by);

            let (moments, gradient) = &mut self.values;
            if !gradient.is_empty() {
                gradient.fill(0.0);
                for batch in batches {
                    let own = batch.visible.iter().zip(&batch.loss.value_gradient);
                    own.for_each(|(&prototype, derivative)| gradient[prototype] += derivative);
                }
                let by = step.update(settings.value_rate, 1.0);
                moments.step(0..gradient.len(), &mut prototypes.values, gradient, by);
            }
        });
        let derivative = batches.iter().map(|it| it.loss.log_exponent_gradient).sum();
        let change = (self.log_exponent).change(derivative, step.update(EXPONENT_RATE, 1.0));
        // Above m = 2 the vote is so flat that many far prototypes outvote a few near ones.
        prototypes.log_exponent = (prototypes.log_exponent + change)
            .min(settings.most_exponent.ln())
            .max(0.0);
    }
}
