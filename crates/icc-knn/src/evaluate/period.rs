//! How the rows of one stretch of time were answered.

use icc_validation::{Answer, Scores};
use serde::Serialize;

use crate::{Dataset, folds::Scheme};

/// The figures of the rows of one stretch of time.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Period {
    /// The earliest time among them. A date is in days since 1970.
    pub from: f64,
    /// The latest.
    pub to: f64,
    /// Their number.
    pub rows: usize,
    /// The share of right answers.
    pub accuracy: f64,
    /// The share of the period's own commonest class.
    pub majority: f64,
    /// As in [`Scores`].
    pub log_loss: f64,
    /// Likewise.
    pub auc: Option<f64>,
}

impl Period {
    /// `None` unless the rows of `data` have times.
    pub(super) fn of<'a>(
        data: &Dataset,
        classes: &[String],
        answers: impl Iterator<Item = Answer<'a>> + Clone,
    ) -> Option<Self> {
        let Scheme::Forward(times) = &data.scheme else {
            return None;
        };
        let own = || answers.clone().map(|it| times[it.row]);
        let scores = Scores::of(classes, &Vec::from_iter(0..data.rows()), answers.clone());
        Some(Self {
            from: own().reduce(f64::min)?,
            to: own().reduce(f64::max)?,
            rows: own().count(),
            accuracy: scores.accuracy,
            majority: scores
                .per_class
                .iter()
                .map(|it| it.share)
                .fold(0.0, f64::max),
            log_loss: scores.log_loss,
            auc: scores.auc,
        })
    }
}
