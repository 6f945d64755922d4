//! One step downhill.

use super::{adam::Adam, weights::Weights};

// Adam's rates, for columns of about unit variance.
const PROTOTYPE_RATE: f32 = 0.012;
const MAP_RATE: f32 = 0.002;
const COLUMN_SCALE_RATE: f32 = 0.015;
const WEIGHT_RATE: f32 = 0.04;
const EXPONENT_RATE: f32 = 0.02;

/// One optimiser for each group of weights, and one for the length of each column of the map,
/// which lets a column's relevance change faster than the map may turn.
pub(super) struct Descent {
    groups: [Adam; 4],
    column_scales: Adam,
}

impl Descent {
    pub fn new(weights: &mut Weights) -> Self {
        Self {
            column_scales: Adam::new(weights.map.columns()),
            groups: weights.groups().map(|group| Adam::new(group.len())),
        }
    }

    pub fn step(&mut self, weights: &mut Weights, slopes: &mut Weights, pace: f32) {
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
