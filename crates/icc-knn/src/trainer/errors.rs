//! How far off a model of an amount was on the rows that training held out.

use icc_kernels::weighted_mean;
use icc_validation::{AmountScores, Estimate};
use serde::{Deserialize, Serialize};

use crate::{USUAL_LEVEL, dataset::Examples, learn::Learnt};

/// An estimate of how a model of an amount will do on new rows. Wild amounts play no part in it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HeldOutErrors {
    /// The figures. The same rows set the 90% intervals, so their coverage is no test of those.
    #[serde(flatten)]
    pub scores: AmountScores,
    /// The root mean square error of always answering the mean of all rows.
    pub rmse_of_mean: f64,
    /// The number of rows judged.
    pub rows: usize,
    /// The number of cross-validation folds, or 1 for a single split.
    pub folds: usize,
    /// Whether the rows had weights.
    pub weighted: bool,
}

impl HeldOutErrors {
    pub(super) fn of(learnt: &Learnt, examples: &Examples<'_>) -> Option<Self> {
        let (held_out, scale) = learnt
            .held_out
            .as_ref()
            .zip(learnt.predictor.scale.as_ref())?;
        let (amounts, ratios) = (examples.target.amounts?, scale.ratios(USUAL_LEVEL).ok()?);
        let is_tame = |row: &usize| learnt.wild.binary_search(row).is_err();
        let answers = held_out.memberships.values().iter().zip(&held_out.spreads);
        let estimate = |(&row, (&scaled, &spread)): (&usize, (&f32, &f32))| Estimate {
            row,
            weight: examples.weight(row).into(),
            actual: amounts[row],
            amount: scale.amount(scaled, spread, ratios),
        };
        let estimates = Vec::from_iter(
            held_out
                .rows
                .iter()
                .zip(answers)
                .filter(|it| is_tame(it.0))
                .map(estimate),
        );
        let mean = weighted_mean(
            (0..amounts.len())
                .filter(is_tame)
                .map(|row| (amounts[row], examples.weight(row).into())),
        )?;
        Some(Self {
            scores: AmountScores::of(&estimates)?,
            rmse_of_mean: weighted_mean(
                estimates
                    .iter()
                    .map(|it| ((it.actual - mean).powi(2), it.weight)),
            )?
            .sqrt(),
            rows: estimates.len(),
            folds: held_out.folds,
            weighted: examples.weights.is_some(),
        })
    }
}
