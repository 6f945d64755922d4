//! The prior on the words of each text, which held-out rows choose in the fit of points alone. The marginal
//! likelihood would take words for independent, and so undervalue them.

use fknn::Regression;
use icc_kernels::Monitor;

use super::{fit::Task, trial::PointsTrial};
use crate::Result;

/// The prior variances of a column's points that may be tried, and the place of the first.
const VARIANCES: ([f32; 8], usize) = ([0.0, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0], 3);
/// A wider prior must save this share of the loss.
const LEAST_GAIN: f64 = 0.001;

impl Task<'_> {
    /// For each text, the place of the variance that is tried first.
    pub(super) fn first_word_priors(&self) -> Vec<usize> {
        let texts = self
            .encoding
            .codes()
            .iter()
            .filter(|it| it.word_cells() > 0);
        texts.map(|_| VARIANCES.1).collect()
    }

    pub(super) fn with_word_priors(&self, fit: Regression, places: &[usize]) -> Regression {
        // The log-odds of a class have a deviation of about two.
        let unit = self.scaled.map_or(1.0, |it| (it.deviation / 2.0).powi(2));
        fit.with_sparse_variances(&Vec::from_iter(
            places.iter().map(|&at| unit * VARIANCES.0[at]),
        ))
    }

    /// Narrows each column's prior in turn while that does no harm, or else widens it while that pays.
    pub(super) fn choose_word_priors(
        &self,
        mut best: PointsTrial,
        monitor: &Monitor,
    ) -> Result<PointsTrial> {
        let mut places = self.first_word_priors();
        let texts = places.len();
        let mut least = self.loss_of(&[&best.evidence]);
        for text in 0..texts {
            let (narrower, wider) = (
                (0..places[text]).rev().collect(),
                (places[text] + 1..VARIANCES.0.len()).collect(),
            );
            let ways: [(Vec<usize>, f64); 2] =
                [(narrower, 1.0 + LEAST_GAIN), (wider, 1.0 - LEAST_GAIN)];
            for (way, allowance) in ways {
                for place in way {
                    let mut tried = places.clone();
                    tried[text] = place;
                    let trial = self.points_trial(|fold, data| {
                        Ok(self
                            .with_word_priors(best.fits[fold].clone(), &tried)
                            .refit(data, monitor)?)
                    })?;
                    let loss = self.loss_of(&[&trial.evidence]);
                    if loss > allowance * least {
                        break;
                    }
                    (best, least, places) = (trial, loss, tried);
                }
                if places[text] != VARIANCES.1 {
                    break;
                }
            }
        }
        Ok(best)
    }
}
