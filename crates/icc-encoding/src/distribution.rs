//! How the values of one column are spread.

use icc_kernels::{Interpolation, sorted_quantile};

use crate::{Code, NumberCode};

/// A median may be rounded by this part of its class's range, which halves its size in a file.
const ROUNDING: f64 = 1e-5;

/// The spread of a column in training.
#[derive(Clone, Debug, PartialEq)]
pub struct Distribution {
    /// Rising: quantiles, all values if they are few, or the places of the common categories.
    pub values: Vec<f64>,
    /// For each, the share of the filled cells that are no greater.
    pub at_most: Vec<f32>,
    /// Whether a column of numbers had no other values.
    pub is_complete: bool,
    /// The share of all cells that are blank.
    pub blank: f32,
}

impl Distribution {
    /// Whether one that was read from outside is safe to use.
    pub fn is_valid(&self) -> bool {
        let mut shares = self.at_most.iter().chain([&self.blank]);
        self.values.len() == self.at_most.len()
            && self.values.is_sorted()
            && self.at_most.is_sorted()
            && shares.all(|share| (0.0..=1.0).contains(share))
    }

    /// Whether the column's least and greatest number were its only ones.
    pub fn is_two_valued(&self, code: &NumberCode) -> bool {
        self.is_complete && self.values == [code.min, code.max]
    }

    /// Whether medians would hide how groups differ: the column has two values, or is mostly at
    /// its least.
    pub fn needs_shares(&self, code: &NumberCode) -> bool {
        self.is_two_valued(code)
            || (self.values.first() == Some(&code.min) && self.at_most[0] >= 0.5)
    }

    /// The value with this `share` of all cells before it. Blanks come last.
    pub fn quantile(&self, share: f32, code: &Code) -> Option<f64> {
        let share = Some(share / (1.0 - self.blank)).filter(|&share| share < 1.0)?;
        let at = self.at_most.partition_point(|&own| own < share);
        match (self.values.get(at), code) {
            (None, Code::Category(code)) if !code.rare.is_empty() => {
                let common = self.at_most.last()?;
                let rare = (share - common) / (1.0 - common) * code.rare.len() as f32;
                Some((code.categories.len() + rare as usize).min(code.count() - 1) as f64)
            }
            (value, _) => value.or(self.values.last()).copied(),
        }
    }
}

/// The distinct values of some cells, rising, each with its weight.
pub struct ValueCounts {
    values: Vec<(f64, f64)>,
    blank: f64,
}

impl ValueCounts {
    /// NaN is a blank.
    pub fn of(cells: impl ExactSizeIterator<Item = (f64, f32)>) -> Self {
        let (mut values, mut blank) = (Vec::with_capacity(cells.len()), 0.0);
        for (value, weight) in cells {
            match value.is_nan() {
                true => blank += f64::from(weight),
                false => values.push((value, f64::from(weight))),
            }
        }
        values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        Self::of_sorted(values, blank)
    }

    /// The counts of all the `parts` together.
    pub fn merged(parts: &[Self]) -> Self {
        let mut values = Vec::from_iter(parts.iter().flat_map(|part| &part.values).copied());
        values.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self::of_sorted(values, parts.iter().map(|part| part.blank).sum())
    }

    fn of_sorted(mut values: Vec<(f64, f64)>, blank: f64) -> Self {
        values.dedup_by(|next, kept| {
            kept.1 += if next.0 == kept.0 { next.1 } else { 0.0 };
            next.0 == kept.0
        });
        Self { values, blank }
    }

    /// The same with as many zeros as make all cells weigh `total`.
    pub fn with_zeros(mut self, total: f64) -> Self {
        let zeros = total - self.filled() - self.blank;
        if zeros > 1e-9 * total {
            let at = self.values.partition_point(|&(value, _)| value < 0.0);
            self.values.insert(at, (0.0, zeros));
        }
        self
    }

    /// The distribution of a column that mostly has one `usual` number, such as zero: that, and so
    /// many quantiles of the others.
    pub fn distribution_beside(&self, usual: f64, parts: usize) -> Distribution {
        let others = self.values.iter().filter(|&&(value, _)| value != usual);
        let part = others.map(|(_, weight)| weight).sum::<f64>() / parts as f64;
        let (mut weights, mut passed) = (self.values.iter().map(|it| it.1), 0.5);
        let is_complete = self.values.len() <= parts + 1;
        self.keeping(is_complete, |&(value, _)| {
            let (before, weight) = (passed as usize, weights.next().unwrap_or_default());
            passed += if value == usual { 0.0 } else { weight / part };
            value == usual || is_complete || before < passed as usize
        })
    }

    fn filled(&self) -> f64 {
        self.values.iter().map(|(_, weight)| weight).sum()
    }

    /// Each value with the share of the filled cells that are no greater.
    fn cumulative(&self) -> impl Iterator<Item = (f64, f64)> {
        let filled = self.filled();
        self.values.iter().scan(0.0, move |sum, (value, weight)| {
            *sum += weight;
            Some((*value, *sum / filled))
        })
    }

    /// The median, in the digits of an `f32` if that keeps it within the range of its `class`.
    pub fn median(&self, class: &Self) -> Option<f64> {
        let median = sorted_quantile(&self.values, 0.5, Interpolation::Midpoint)?;
        let (low, high) = (class.values.first()?.0, class.values.last()?.0);
        let short = widened(median as f32);
        let is_near = (short - median).abs() <= ROUNDING * (high - low);
        Some(if is_near && (low..=high).contains(&short) {
            short
        } else {
            median
        })
    }

    /// The commonest value, and its percentage of the filled cells.
    pub fn commonest(&self) -> (Option<f64>, u8) {
        let found = self.values.iter().min_by(|a, b| b.1.total_cmp(&a.1));
        let percent = found.map_or(0.0, |(_, weight)| 100.0 * weight / self.filled());
        (found.map(|it| it.0), percent.round() as u8)
    }

    /// The percentage of the filled cells that are greater than `value`.
    pub fn percent_above(&self, value: f64) -> u8 {
        let above = self.values.iter().filter(|it| it.0 > value);
        (100.0 * above.map(|it| it.1).sum::<f64>() / self.filled()).round() as u8
    }

    /// Numbers are cut into so many equal `parts`, and the middle of each is kept. A number that most
    /// cells have takes only one part.
    pub fn distribution(&self, code: &Code, parts: usize) -> Distribution {
        let half = self.filled() / 2.0;
        if let (Code::Number(_), Some(usual)) = (code, self.values.iter().find(|it| it.1 > half)) {
            return self.distribution_beside(usual.0, parts - 1);
        }
        let (mut passed, is_complete) = (0, self.values.len() <= parts);
        let is_kept = |&(value, share): &(f64, f64)| match code {
            Code::Category(code) => value < code.categories.len() as f64,
            Code::Number(_) => {
                let before = std::mem::replace(&mut passed, (share * parts as f64 + 0.5) as usize);
                before < passed || is_complete
            }
        };
        self.keeping(is_complete, is_kept)
    }

    fn keeping(&self, is_complete: bool, is_kept: impl FnMut(&(f64, f64)) -> bool) -> Distribution {
        let kept = self.cumulative().filter(is_kept);
        let (values, at_most) = kept.map(|(value, share)| (value, share as f32)).unzip();
        Distribution {
            values,
            at_most,
            is_complete,
            blank: (self.blank / (self.blank + self.filled())) as f32,
        }
    }
}

/// The number that an `f32` prints as: 5.1, and not 5.099999904632568.
pub fn widened(single: f32) -> f64 {
    match single.fract() {
        0.0 => single.into(),
        _ => single.to_string().parse().unwrap_or(f64::NAN),
    }
}
