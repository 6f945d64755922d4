//! The amounts of a target, scaled for one link.

use fknn::{Amounts, Link, Truth};
use icc_kernels::weighted_mean;

use crate::{AmountScale, dataset::Examples};

/// Where the deviation is a smaller share of the mean than this, points that multiply all but add.
const LEAST_VARIATION: f64 = 0.1;
/// An amount of all rows is wild if it lies this many times as far from the mean as any of the sample does.
const WILD_BEYOND_SAMPLE: f64 = 10.0;

/// If points add, the amounts have a mean of zero and a deviation of one. If they multiply, a mean of one.
#[derive(Clone)]
pub(super) struct Scaled {
    /// Of all examples.
    pub values: Vec<f32>,
    /// Of the judged rows of all folds.
    pub judged: Vec<f32>,
    pub link: Link,
    /// At first that of the mean, and then that of points alone.
    pub dispersion: f32,
    /// About the deviation of the scores that would give these amounts.
    pub deviation: f32,
    /// It has no quantiles yet.
    pub scale: AmountScale,
    /// In the user's units, the range outside which a further amount is a mistake.
    pub tame: [f64; 2],
}

impl Scaled {
    /// For points that add and, if they could, for points that multiply. Classes have none.
    pub fn candidates(examples: &Examples<'_>, judged: &[usize]) -> Vec<Self> {
        let Some(amounts) = examples.target.amounts else {
            return Vec::new();
        };
        let mean_of = |figure: &dyn Fn(f64) -> f64| {
            let weighted = amounts
                .iter()
                .enumerate()
                .map(|(row, &it)| (figure(it), examples.weight(row).into()));
            weighted_mean(weighted).unwrap_or(0.0)
        };
        let mean = mean_of(&|it| it);
        // The rows of a fold may all have the same amount.
        let deviation = Some(mean_of(&|it| (it - mean).powi(2)).sqrt())
            .filter(|it| it.is_normal())
            .unwrap_or(1.0);
        let [min, max] = [f64::min, f64::max].map(|end| amounts.iter().copied().fold(mean, end));
        let is_never_negative = min >= 0.0;
        let scaled = |multiplies: bool| {
            let (offset, unit) = if multiplies {
                (0.0, mean)
            } else {
                (mean, deviation)
            };
            let scaled = |amount: f64| ((amount - offset) / unit) as f32;
            let (values, variance) = (
                Vec::from_iter(amounts.iter().copied().map(scaled)),
                (deviation / unit).powi(2) as f32,
            );
            // The sum of many extreme points may lie past all known amounts, but not by more than their range.
            let least = if is_never_negative {
                (2.0 * min - max).max(0.0)
            } else {
                2.0 * min - max
            };
            Self {
                judged: judged.iter().map(|&row| values[row]).collect(),
                values,
                link: Link {
                    multiplies,
                    least: scaled(least),
                    most: scaled(2.0 * max - min),
                },
                dispersion: variance,
                deviation: if multiplies {
                    variance.ln_1p().sqrt()
                } else {
                    1.0
                },
                scale: AmountScale {
                    offset,
                    unit,
                    is_never_negative,
                    shares: Vec::new(),
                    quantiles: Vec::new(),
                },
                tame: [min, max].map(|end| mean + WILD_BEYOND_SAMPLE * (end - mean)),
            }
        };
        let can_multiply = is_never_negative && min < max && deviation > LEAST_VARIATION * mean;
        [scaled(false)]
            .into_iter()
            .chain(can_multiply.then(|| scaled(true)))
            .collect()
    }

    /// Some scaled `values` as a loss takes them.
    pub fn truth<'a>(&self, values: &'a [f32]) -> Truth<'a> {
        Truth::Amounts(Amounts {
            values,
            link: self.link,
            dispersion: self.dispersion,
        })
    }
}
