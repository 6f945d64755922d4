//! Validating a model without knowing it: [`folds`] hold rows out, and [`Scores`] judge the
//! [`Answer`]s that those rows get, or [`AmountScores`] their [`Estimate`]s. Every figure honours the rows' weights.

mod amounts;
mod calibration;
mod class_scores;
mod copies;
mod duplicates;
pub mod folds;
mod ranking;
mod scheme;
mod scores;
mod sketch;
mod subgroups;

pub use amounts::{Amount, AmountScores, Estimate};
pub use calibration::CalibrationBin;
pub use class_scores::ClassScore;
pub use copies::fingerprints;
pub use duplicates::Duplicates;
pub use ranking::{Ranking, Scored, Threshold};
pub use scores::{Scores, Share, accuracy_interval};
pub use sketch::Sketch;
pub use subgroups::{Figure, Gap, Measure, Observation, Subgroup, Subgroups};

/// What a classifier said of one held-out row.
#[derive(Clone, Copy, Debug)]
pub struct Answer<'a> {
    /// The row's place in its table.
    pub row: usize,
    /// Its weight, above zero.
    pub weight: f64,
    /// Its true class.
    pub truth: usize,
    /// The class that it was given.
    pub predicted: usize,
    /// Its membership in each class.
    pub memberships: &'a [f32],
}

impl Answer<'_> {
    /// Whether the row was given its true class.
    pub fn is_right(&self) -> bool {
        self.predicted == self.truth
    }
}
