//! How far off the predictions of an amount are, and whether their intervals hold.

use icc_kernels::{order_by, weighted_mean};
use serde::{Deserialize, Serialize};

use crate::scores::wilson;

/// The rows are also judged in at most this many bins, by the size of their prediction,
const BINS: usize = 10;
/// each of at least this many rows.
const BIN_ROWS: usize = 25;

/// A prediction, and the ends of its interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Amount {
    /// The mean amount of such rows.
    pub prediction: f64,
    /// At most the prediction.
    pub low: f64,
    /// At least the prediction.
    pub high: f64,
}

/// What was predicted for one held-out row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The row's place in its table.
    pub row: usize,
    /// Its weight, above zero.
    pub weight: f64,
    /// Its true amount.
    pub actual: f64,
    /// The answer.
    pub amount: Amount,
}

impl Estimate {
    /// The prediction less the true amount.
    pub fn error(&self) -> f64 {
        self.amount.prediction - self.actual
    }

    /// Whether the interval holds the true amount.
    pub fn is_covered(&self) -> bool {
        (self.amount.low..=self.amount.high).contains(&self.actual)
    }
}

/// The figures of merit of some [`Estimate`]s, in the amount's own units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AmountScores {
    /// The root of the mean squared error.
    pub rmse: f64,
    /// The mean absolute error.
    pub mae: f64,
    /// The share of the variance that is explained; `None` if all amounts are the same.
    pub r2: Option<f64>,
    /// The mean of the true amounts.
    pub mean_actual: f64,
    /// The mean of the predictions.
    pub mean_prediction: f64,
    /// The share of the true amounts that lie in their intervals.
    pub coverage: f64,
    /// The 95% interval of that share.
    pub coverage_interval: [f64; 2],
    /// The mean width of the intervals.
    pub width: f64,
}

impl AmountScores {
    /// `None` if there are no estimates. A row that has several counts once in the margin of error.
    pub fn of(estimates: &[Estimate]) -> Option<Self> {
        let mean = |figure: &dyn Fn(&Estimate) -> f64| {
            weighted_mean(estimates.iter().map(|it| (figure(it), it.weight)))
        };
        let (mean_actual, squares) = (mean(&|it| it.actual)?, mean(&|it| it.error().powi(2))?);
        let (variance, coverage) = (
            mean(&|it| (it.actual - mean_actual).powi(2))?,
            mean(&|it| it.is_covered().into())?,
        );
        let mut by_row = Vec::from_iter(estimates.iter().map(|it| (it.row, it.weight)));
        by_row.sort_unstable_by_key(|it| it.0);
        by_row.dedup_by_key(|it| it.0);
        let total: f64 = by_row.iter().map(|it| it.1).sum();
        let rows = by_row
            .iter()
            .map(|it| (it.1 / total).powi(2))
            .sum::<f64>()
            .recip();
        let varies = estimates.iter().any(|it| it.actual != estimates[0].actual);
        Some(Self {
            rmse: squares.sqrt(),
            mae: mean(&|it| it.error().abs())?,
            r2: (varies && variance > 0.0).then(|| 1.0 - squares / variance),
            mean_actual,
            mean_prediction: mean(&|it| it.amount.prediction)?,
            coverage,
            coverage_interval: wilson(coverage, rows),
            width: mean(&|it| it.amount.high - it.amount.low)?,
        })
    }

    /// The same for bins of about equally many estimates, from the smallest predictions to the largest.
    pub fn by_size(estimates: &[Estimate]) -> Vec<Self> {
        let order = order_by(estimates.len(), |at| estimates[at].amount.prediction);
        let sorted = Vec::from_iter(order.into_iter().map(|at| estimates[at]));
        let (rows, bins) = (sorted.len(), (sorted.len() / BIN_ROWS).clamp(1, BINS));
        (0..bins)
            .filter_map(|bin| Self::of(&sorted[rows * bin / bins..rows * (bin + 1) / bins]))
            .collect()
    }
}

/// scikit-learn's `root_mean_squared_error`, `mean_absolute_error` and `r2_score`, with `sample_weight`.
#[test]
fn the_figures_honour_weights() {
    let rows = [
        (3.0, 2.5, 1.0),
        (-0.5, 0.0, 2.0),
        (2.0, 2.0, 1.0),
        (7.0, 8.0, 4.0),
    ];
    let estimate = |(row, (actual, prediction, weight)): (usize, (f64, f64, f64))| Estimate {
        row,
        weight,
        actual,
        amount: Amount {
            prediction,
            low: prediction - 0.5,
            high: prediction + 0.25,
        },
    };
    let scores =
        AmountScores::of(&Vec::from_iter(rows.into_iter().enumerate().map(estimate))).unwrap();
    assert!(
        (scores.rmse - 0.770_551_75).abs() < 1e-8
            && (scores.r2.unwrap() - 0.941_717_79).abs() < 1e-8
    );
    assert_eq!(
        (scores.mae, scores.coverage, scores.width),
        (0.6875, 0.375, 0.75)
    );
}
