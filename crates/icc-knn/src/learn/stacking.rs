//! The weights with which the evidence of several fits best predicts held-out rows (Breiman 1996).

use fknn::{Amounts, Truth};
use icc_kernels::Points;
use nalgebra::{DMatrix, DVector};

use crate::warning::RARE_CLASS_ROWS;

/// Before any row is seen, the weights are equal and add up to one, give or take this much each.
const PRIOR_DEVIATION: f64 = 0.3;
/// On few rows a vote is seldom as good as points alone, and a lucky one is soon found. The votes'
/// weights and that deviation therefore start at half their size for this many rows.
const ROWS_FOR_HALF: f64 = 120.0;
/// Among classes, all weights start as if this many more rows had shown no evidence at all.
const EMPTY_ROWS: f64 = 10.0;
const MOST_STEPS: usize = 12;
/// A step that would save less than this much log-likelihood is not taken.
const TOLERANCE: f64 = 0.02;

/// Weighted rows of known classes or amounts.
pub(super) struct Stack<'a> {
    pub truth: Truth<'a>,
    pub weights: &'a [f32],
    pub log_priors: &'a [f32],
}

/// A weight of at least zero for each fit.
pub(super) struct Stacked {
    pub weights: Vec<f32>,
    /// The sum of the rows' weighted log-loss, and the prior's penalty.
    pub loss: f64,
}

impl Stack<'_> {
    /// `evidence` has rows × classes for each fit. The last is that of points alone.
    pub fn fit(&self, evidence: &[&Points]) -> Stacked {
        if let Truth::Classes(labels) = self.truth {
            let mut sizes = vec![0; self.log_priors.len()];
            labels.iter().for_each(|&class| sizes[class as usize] += 1);
            // Points would overlook a class that is too rare to be judged.
            if sizes.iter().any(|&rows| rows < RARE_CLASS_ROWS) {
                return self.fit_with(evidence, 1.0);
            }
        }
        let trust = 1.0 / (1.0 + (ROWS_FOR_HALF / self.weights.len() as f64).powi(2));
        let wary = self.fit_with(evidence, trust);
        // Even a few rows may show that a vote is far better, if they overcome the odds against that.
        let bold = (trust < 0.5).then(|| self.fit_with(evidence, 1.0));
        let bold = bold.map(|it| Stacked {
            loss: it.loss - trust.ln(),
            ..it
        });
        bold.filter(|it| it.loss < wary.loss).unwrap_or(wary)
    }

    /// Newton's method, under a prior that has so much `trust` in the votes, from 0 to 1.
    fn fit_with(&self, evidence: &[&Points], trust: f64) -> Stacked {
        let (fits, rows) = (evidence.len(), self.weights.len() as f64);
        let empty_rows = if let Truth::Classes(_) = self.truth {
            EMPTY_ROWS
        } else {
            0.0
        };
        let share =
            |fit: usize, _| trust / fits as f64 + f64::from(fit + 1 == fits) * (1.0 - trust);
        let start = DVector::from_fn(fits, share) * (rows / (rows + empty_rows));
        let narrow = |weights: &DVector<f64>| Vec::from_iter(weights.iter().map(|&it| it as f32));
        let precision = (trust * PRIOR_DEVIATION).powi(-2);
        let judge = |weights: DVector<f64>| {
            let answers = self.memberships(evidence, &narrow(&weights));
            let penalty = 0.5 * precision * (&weights - &start).norm_squared();
            (self.loss(&answers) + penalty, answers, weights)
        };
        let (mut loss, mut answers, mut weights) = judge(start.clone());
        for _ in 0..MOST_STEPS {
            let (mut gradient, mut hessian) = match self.truth {
                Truth::Classes(labels) => self.derivatives(labels, evidence, &answers),
                Truth::Amounts(amounts) => self.amount_derivatives(amounts, evidence, &answers),
            };
            gradient += (&weights - &start) * precision;
            for fit in 0..evidence.len() {
                if weights[fit] == 0.0 && gradient[fit] > 0.0 {
                    gradient[fit] = 0.0;
                    hessian.row_mut(fit).fill(0.0);
                    hessian.column_mut(fit).fill(0.0);
                }
                hessian[(fit, fit)] += precision;
            }
            let step = hessian.cholesky().map(|it| it.solve(&gradient));
            let Some(step) = step.filter(|it| it.dot(&gradient) > 2.0 * TOLERANCE) else {
                break;
            };
            let tries = (0..6)
                .map(|at| judge((&weights - &step / f64::from(1 << at)).map(|it| it.max(0.0))));
            match tries.into_iter().find(|it| it.0 < loss) {
                Some(better) => (loss, answers, weights) = better,
                None => break,
            }
        }
        Stacked {
            weights: narrow(&weights),
            loss,
        }
    }

    /// The answers under some `weights`.
    pub fn memberships(&self, evidence: &[&Points], weights: &[f32]) -> Points {
        let mut all = Points::zeros(self.weights.len(), self.log_priors.len());
        for (own, weight) in evidence.iter().zip(weights) {
            (all.values_mut().iter_mut().zip(own.values()))
                .for_each(|(all, own)| *all += weight * own);
        }
        self.truth.answers(all, self.log_priors)
    }

    fn loss(&self, answers: &Points) -> f64 {
        let rows = answers
            .iter()
            .zip(self.weights)
            .enumerate()
            .filter(|(_, (_, weight))| **weight > 0.0);
        rows.map(|(row, (own, &weight))| f64::from(weight) * self.truth.loss(row, own))
            .sum()
    }

    fn amount_derivatives(
        &self,
        amounts: Amounts<'_>,
        evidence: &[&Points],
        answers: &Points,
    ) -> (DVector<f64>, DMatrix<f64>) {
        let fits = evidence.len();
        let (mut gradient, mut hessian) = (DVector::zeros(fits), DMatrix::zeros(fits, fits));
        for (row, (&weight, &answer)) in self.weights.iter().zip(answers.values()).enumerate() {
            let (weight, own) = (f64::from(weight / amounts.dispersion), |fit: usize| {
                f64::from(evidence[fit].values()[row])
            });
            for a in 0..fits {
                gradient[a] += weight * f64::from(answer - amounts.values[row]) * own(a);
                for b in 0..=a {
                    hessian[(a, b)] +=
                        weight * f64::from(amounts.link.variance(answer)) * own(a) * own(b);
                }
            }
        }
        (gradient, hessian)
    }

    fn derivatives(
        &self,
        labels: &[u32],
        evidence: &[&Points],
        answers: &Points,
    ) -> (DVector<f64>, DMatrix<f64>) {
        let fits = evidence.len();
        let (mut gradient, mut hessian) = (DVector::zeros(fits), DMatrix::zeros(fits, fits));
        let (mut means, mut likely) = (vec![0.0; fits], Vec::new());
        for (row, &weight) in self.weights.iter().enumerate().filter(|it| *it.1 > 0.0) {
            let (weight, truth) = (f64::from(weight), labels[row] as usize);
            // Measured from the true class, the evidence for most others then counts for nothing.
            likely.clear();
            likely.extend(
                answers
                    .row(row)
                    .iter()
                    .enumerate()
                    .filter(|it| *it.1 > 1e-5 && it.0 != truth),
            );
            let gap = |fit: usize, class: usize| {
                f64::from(evidence[fit].row(row)[class] - evidence[fit].row(row)[truth])
            };
            for a in 0..fits {
                let weighted = || {
                    likely
                        .iter()
                        .map(|&(class, &it)| (class, f64::from(it) * gap(a, class)))
                };
                means[a] = weighted().map(|it| it.1).sum();
                gradient[a] += weight * means[a];
                for b in 0..=a {
                    let products: f64 = weighted().map(|(class, own)| own * gap(b, class)).sum();
                    hessian[(a, b)] += weight * (products - means[a] * means[b]);
                }
            }
        }
        (gradient, hessian)
    }
}
