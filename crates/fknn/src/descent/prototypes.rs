//! The prototypes' side of a descent: their parameters, dropout and updates.

use icc_kernels::{Points, with_simd};

use super::{
    Hyperparameters,
    adam::{Adam, Step},
    batch::Batch,
    sampler::Sampler,
};
use crate::{Classifier, Error, by_class, vote::exponent};

/// Dropout leaves a class at least this many prototypes, if it has them.
const FEWEST_VISIBLE: usize = 4;
/// The rate of the logarithm of the vote's exponent.
const EXPONENT_RATE: f32 = 0.014;

pub(super) struct Prototypes {
    pub points: Points,
    pub classes: Vec<u32>,
    /// For the classes as often as they are drawn.
    pub log_weights: Vec<f32>,
    /// The logarithm of `1 / (m − 1)`.
    pub log_exponent: f32,
    /// Per class, its prototypes and how many of them one tile of rows sees.
    pub members: Vec<(Vec<usize>, usize)>,
    /// Per class, the chance that the loss allows for a row to get that label at random.
    pub label_noise: Vec<f32>,
}

impl Prototypes {
    pub fn new(start: &Classifier, sampler: &Sampler<'_>, settings: &Hyperparameters) -> Self {
        let with_visible = |own: Vec<usize>| {
            let visible = ((1.0 - settings.dropout) * own.len() as f32).round() as usize;
            let visible = visible.max(FEWEST_VISIBLE).min(own.len());
            (own, visible)
        };
        let members = by_class(start.classes(), start.class_count()).into_iter();
        let weights = start.log_weights().iter().zip(start.classes());
        Self {
            points: start.prototypes().clone(),
            classes: start.classes().to_vec(),
            log_weights: (weights.map(|(own, &class)| own + sampler.log_excess(class))).collect(),
            log_exponent: exponent(start.m()).ln(),
            members: members.map(with_visible).collect(),
            label_noise: (sampler.shares.iter().map(|it| it * settings.label_noise)).collect(),
        }
    }

    /// The number of prototypes that one tile of rows sees.
    pub fn visible(&self) -> usize {
        self.members.iter().map(|(_, visible)| visible).sum()
    }

    pub fn into_classifier(self, sampler: &Sampler<'_>) -> Result<Classifier, Error> {
        let weights = self.log_weights.iter().zip(&self.classes);
        let log_weights = weights.map(|(own, &class)| own - sampler.log_excess(class));
        let log_weights = log_weights.collect();
        Classifier::new(self.points, self.classes, self.members.len())?
            .with_log_weights(log_weights)?
            .with_vote(usize::MAX, 1.0 + f64::from(-self.log_exponent).exp())
    }
}

pub(super) struct PrototypeOptimiser {
    points: (Adam, Points),
    log_weights: (Adam, Vec<f32>),
    log_exponent: Adam,
}

impl PrototypeOptimiser {
    pub fn new(prototypes: &Prototypes) -> Self {
        let (count, dimensions) = (prototypes.points.rows(), prototypes.points.columns());
        Self {
            points: (
                Adam::new(count * dimensions),
                Points::zeros(count, dimensions),
            ),
            log_weights: (Adam::new(count), vec![0.0; count]),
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
            let values = prototypes.points.values_mut();
            points.step(0..values.len(), values, point_gradient.values(), by);
            let (values, by) = (&mut prototypes.log_weights, step.update(settings.weight_rate, 1.0));
            weights.step(0..values.len(), values, weight_gradient, by);
        });
        let derivative = batches.iter().map(|it| it.loss.log_exponent_gradient).sum();
        let change = (self.log_exponent).change(derivative, step.update(EXPONENT_RATE, 1.0));
        // Above m = 2 the vote is so flat that many far prototypes outvote a few near ones.
        prototypes.log_exponent = (prototypes.log_exponent + change)
            .min(settings.most_exponent.ln())
            .max(0.0);
    }
}
