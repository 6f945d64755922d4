//! From a scaled amount and its spread to a prediction and its interval, in the user's units.

use icc_kernels::Setting;
use icc_validation::Amount;
use serde::Serialize;

use crate::Result;

/// The share of the true amounts that an interval holds, unless another is asked for.
pub const USUAL_LEVEL: f64 = 0.9;

/// A prediction is `offset + unit · scaled amount`. An end of its interval lies a
/// [ratio](Self::ratios) times `unit · spread` from it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AmountScale {
    /// The amount whose scaled form is zero.
    pub offset: f64,
    /// What a scaled amount of one adds to that.
    pub unit: f64,
    /// If so, no prediction or end is below zero.
    pub is_never_negative: bool,
    /// Rising shares of the held-out rows, between 0 and 1.
    pub shares: Vec<f32>,
    /// At each of those, the quantile of `(actual − prediction) / (unit · spread)`.
    pub quantiles: Vec<f32>,
}

impl AmountScale {
    /// The quantiles at the two ends of an interval that holds this share of the true amounts, with the
    /// prediction between them.
    ///
    /// # Errors
    /// If the level is not between 0 and 1.
    pub fn ratios(&self, level: f64) -> Result<[f64; 2]> {
        Setting::Level.require(
            level > 0.0 && level < 1.0,
            level,
            "between 0 and 1, such as 0.9",
        )?;
        Ok([
            self.quantile(0.5 - level / 2.0).min(0.0),
            self.quantile(0.5 + level / 2.0).max(0.0),
        ])
    }

    /// Past the rows that were held out, the tails are taken to be exponential.
    fn quantile(&self, share: f64) -> f64 {
        let point = |at: usize| (f64::from(self.shares[at]), f64::from(self.quantiles[at]));
        let tail = |end: f64, its_share: f64, wanted: f64| {
            let middle = point(self.shares.len() / 2).1;
            end + (end - middle) * (its_share / wanted.max(1e-16)).ln()
                / (0.5 / its_share).ln().max(0.5)
        };
        match self.shares.partition_point(|&it| f64::from(it) <= share) {
            0 => tail(point(0).1, point(0).0, share),
            all if all == self.shares.len() => {
                tail(point(all - 1).1, 1.0 - point(all - 1).0, 1.0 - share)
            }
            above => {
                let (low, high) = (point(above - 1), point(above));
                low.1 + (high.1 - low.1) * (share - low.0) / (high.0 - low.0)
            }
        }
    }

    pub(crate) fn in_units(&self, scaled: impl Into<f64>) -> f64 {
        self.bounded(self.offset + self.unit * scaled.into())
    }

    fn bounded(&self, amount: f64) -> f64 {
        if self.is_never_negative && amount <= 0.0 {
            0.0
        } else {
            amount
        }
    }

    pub(crate) fn amount(&self, scaled: f32, spread: f32, ratios: [f64; 2]) -> Amount {
        let prediction = self.in_units(scaled);
        let [low, high] =
            ratios.map(|it| self.bounded(prediction + it * self.unit * f64::from(spread)));
        Amount {
            prediction,
            low,
            high,
        }
    }

    pub(super) fn is_valid(&self) -> bool {
        self.offset.abs() < 1e120
            && (f64::MIN_POSITIVE..1e120).contains(&self.unit)
            && !self.shares.is_empty()
            && self.shares.len() == self.quantiles.len()
            && self.shares.iter().all(|&it| it > 0.0 && it < 1.0)
            && self.shares.is_sorted_by(|a, b| a < b)
            && self.quantiles.iter().all(|it| it.is_finite())
    }
}
