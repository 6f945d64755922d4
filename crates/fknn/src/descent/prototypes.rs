//! The prototypes' side of a descent: their parameters and their dropout.

use icc_kernels::{Points, by_class};

use super::{Hyperparameters, sampler::Sampler};
use crate::{Classifier, Error, coordinates, vote::exponent};

/// Dropout leaves a class at least this many prototypes, if it has them.
const FEWEST_VISIBLE: usize = 4;

pub(super) struct Prototypes {
    /// Their places, with zeros in the coordinates of a sum that hold points.
    pub places: Points,
    /// The number of coordinates before those.
    pub space: usize,
    pub points_scale: f32,
    pub classes: Vec<u32>,
    /// For the classes as often as they are drawn.
    pub log_weights: Vec<f32>,
    /// Empty unless they answer with an amount.
    pub values: Vec<f32>,
    /// The logarithm of `1 / (m − 1)`.
    pub log_exponent: f32,
    /// Per class, its prototypes and how many of them one tile of rows sees.
    pub members: Vec<(Vec<usize>, usize)>,
    /// Per class, the chance that the loss allows for a row to get that label at random.
    pub label_noise: Vec<f32>,
}

impl Prototypes {
    pub fn new(
        start: &Classifier,
        dimensions: usize,
        sampler: &Sampler<'_>,
        settings: &Hyperparameters,
    ) -> Self {
        let mut places = Points::zeros(start.classes().len(), dimensions);
        for (at, own) in start.prototypes().iter().enumerate() {
            places.row_mut(at)[..own.len()].copy_from_slice(own);
        }
        let with_visible = |own: Vec<usize>| {
            let visible = ((1.0 - settings.dropout) * own.len() as f32).round() as usize;
            let visible = visible.max(FEWEST_VISIBLE).min(own.len());
            (own, visible)
        };
        let members = by_class(start.classes(), start.class_count()).into_iter();
        let weights = start.log_weights().iter().zip(start.classes());
        Self {
            places,
            space: start.prototypes().columns(),
            points_scale: settings.points_scale,
            classes: start.classes().to_vec(),
            log_weights: (weights.map(|(own, &class)| own + sampler.log_excess(class))).collect(),
            values: start.values().to_vec(),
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
        let places = coordinates(self.places.block(), 0..self.space);
        Classifier::new(places, self.classes, self.members.len())?
            .with_log_weights(log_weights)?
            .with_values(self.values)?
            .with_vote(usize::MAX, 1.0 + f64::from(-self.log_exponent).exp())
    }
}
