//! The values of several indices for one partition.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Index;

/// Values by index, `None` where undefined. Serialises as a map from index names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Scores(BTreeMap<Index, Option<f64>>);

impl Scores {
    /// The value of an index, if it was computed and is defined.
    pub fn get(&self, index: Index) -> Option<f64> {
        self.0.get(&index).copied().flatten()
    }

    /// The computed indices, in the order of [`Index::ALL`].
    pub fn iter(&self) -> impl Iterator<Item = (Index, Option<f64>)> + '_ {
        self.0.iter().map(|(&index, &value)| (index, value))
    }

    /// The scores that the same points, of `columns` columns, would get if multiplied by `unit`.
    pub fn rescaled(&self, unit: f64, columns: usize) -> Self {
        let rescale = |(index, value): (Index, Option<f64>)| {
            (
                index,
                value.map(|value| value * unit.powi(index.length_power(columns))),
            )
        };
        self.iter().map(rescale).collect()
    }
}

impl Extend<(Index, Option<f64>)> for Scores {
    fn extend<I: IntoIterator<Item = (Index, Option<f64>)>>(&mut self, scores: I) {
        for (index, value) in scores {
            // Adding zero turns −0 into 0.
            self.0.insert(
                index,
                value
                    .filter(|value| value.is_finite())
                    .map(|value| value + 0.0),
            );
        }
    }
}

impl FromIterator<(Index, Option<f64>)> for Scores {
    fn from_iter<I: IntoIterator<Item = (Index, Option<f64>)>>(values: I) -> Self {
        let mut scores = Self::default();
        scores.extend(values);
        scores
    }
}
