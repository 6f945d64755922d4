//! The parameters that refinement moves.

use icc_kernels::Points;

use crate::Classifier;

/// Everything that refinement moves, or the slope of the loss along each of them.
#[derive(Clone)]
pub(super) struct Weights {
    pub prototypes: Points,
    pub map: Points,
    pub log_weights: Vec<f32>,
    /// `ln(1/(m−1))`.
    pub log_exponent: f32,
}

impl Weights {
    pub fn of(classifier: &Classifier) -> Self {
        let columns = classifier.prototypes().columns();
        let identity = || {
            let mut map = Points::zeros(columns, columns);
            (0..columns).for_each(|column| map.row_mut(column)[column] = 1.0);
            map
        };
        Self {
            prototypes: classifier.prototypes().clone(),
            map: classifier.map().cloned().unwrap_or_else(identity),
            log_weights: classifier.log_weights().to_vec(),
            log_exponent: -(classifier.m() - 1.0).ln() as f32,
        }
    }

    pub fn groups(&mut self) -> [&mut [f32]; 4] {
        [
            self.prototypes.values_mut(),
            self.map.values_mut(),
            &mut self.log_weights,
            std::slice::from_mut(&mut self.log_exponent),
        ]
    }
}
