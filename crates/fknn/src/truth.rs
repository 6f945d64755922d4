//! What rows are known to be, a class or an amount, and the loss of an answer to them.

use icc_kernels::{Points, log_loss, simd::exp_all};
use serde::{Deserialize, Serialize};

/// From a score to an amount, which is scaled to about one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    /// Whether the amount is `exp(score)`, so that points multiply. Otherwise it is the score.
    pub multiplies: bool,
    /// The least amount that is answered.
    pub least: f32,
    /// The greatest.
    pub most: f32,
}

impl Link {
    /// Scores below this would give subnormal amounts.
    pub const LEAST_LOGARITHM: f32 = -30.0;

    /// The least and the greatest score that counts.
    pub fn score_bounds(self) -> [f32; 2] {
        match self.multiplies {
            true => [Self::LEAST_LOGARITHM, self.most.ln()],
            false => [self.least, self.most],
        }
    }

    /// Turns scores into amounts.
    pub fn apply(self, scores: &mut [f32]) {
        let [low, high] = self.score_bounds();
        (scores.iter_mut()).for_each(|it| *it = it.max(low).min(high));
        if self.multiplies {
            exp_all(scores);
        }
    }

    /// The slope of an amount by its score. The loss takes the errors' variance to follow it.
    pub fn variance(self, amount: f32) -> f32 {
        if self.multiplies { amount } else { 1.0 }
    }

    pub(crate) fn is_valid(self) -> bool {
        let fits = self.least.abs() < 1e18 && (self.least..1e18).contains(&self.most);
        fits && (!self.multiplies || self.most > 1e-9)
    }
}

/// Scaled amounts, and how far off an answer is expected to be.
#[derive(Clone, Copy)]
pub struct Amounts<'a> {
    /// One for each row.
    pub values: &'a [f32],
    /// How they are answered.
    pub link: Link,
    /// The mean squared error, over the link's [variance](Link::variance).
    pub dispersion: f32,
}

/// What each row is.
#[derive(Clone, Copy)]
pub enum Truth<'a> {
    /// The place of its class.
    Classes(&'a [u32]),
    /// Its amount.
    Amounts(Amounts<'a>),
}

impl Truth<'_> {
    /// The log-loss of a row's memberships or, of its amount, half the scaled deviance: Gauss's if
    /// points add, and Poisson's if they multiply. Either is least for the mean.
    pub fn loss(&self, row: usize, answer: &[f32]) -> f64 {
        let amounts = match self {
            Self::Classes(classes) => return log_loss(answer[classes[row] as usize]),
            Self::Amounts(amounts) => amounts,
        };
        let (truth, answer) = (f64::from(amounts.values[row]), f64::from(answer[0]));
        let deviance = match amounts.link.multiplies {
            true => truth * (truth.max(1e-30) / answer).ln() + answer - truth,
            false => 0.5 * (answer - truth).powi(2),
        };
        deviance / f64::from(amounts.dispersion)
    }

    /// The answers that some `evidence` gives: memberships, or amounts in one column.
    pub fn answers(&self, mut evidence: Points, log_priors: &[f32]) -> Points {
        match self {
            Self::Classes(_) => posterior(evidence, log_priors),
            Self::Amounts(amounts) => {
                amounts.link.apply(evidence.values_mut());
                evidence
            }
        }
    }

    /// A row's class or amount.
    pub fn number(&self, row: usize) -> f32 {
        match self {
            Self::Classes(classes) => classes[row] as f32,
            Self::Amounts(amounts) => amounts.values[row],
        }
    }
}

/// Memberships in proportion to `exp(log_prior + evidence)`.
pub fn posterior(mut evidence: Points, log_priors: &[f32]) -> Points {
    let values = evidence.values_mut();
    for row in values.chunks_exact_mut(log_priors.len()) {
        (row.iter_mut().zip(log_priors)).for_each(|(own, prior)| *own += prior);
        let largest = row.iter().copied().fold(f32::MIN, f32::max);
        // The bound keeps products of memberships out of the slow subnormal range.
        row.iter_mut()
            .for_each(|own| *own = (*own - largest).max(-40.0));
    }
    exp_all(values);
    for row in values.chunks_exact_mut(log_priors.len()) {
        let total: f32 = row.iter().sum();
        row.iter_mut().for_each(|own| *own /= total);
    }
    evidence
}
