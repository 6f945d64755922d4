//! Fitting an encoding to a file that is read a batch at a time.

use icc_table::{Column, Table};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Code, Encoding, Scaling,
    statistics::{Moments, Sample},
};
use crate::Result;

/// The sample is halved whenever it has more cells than this, and more rows than the next.
const SAMPLE_CELLS: usize = 1 << 19;
const SAMPLE_ROWS: usize = 512;

/// Means, deviations and ranges are exact. Medians, tails and categories come from a sample.
#[derive(Default)]
pub struct RunningFit {
    sample: Table,
    weights: Vec<f32>,
    /// The number of each sampled row among those of positive weight.
    numbers: Vec<u64>,
    seen: u64,
    halvings: u32,
    totals: ColumnTotals,
}

/// The weight, mean, deviation and range of each column of numbers, over any number of tables.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ColumnTotals(Vec<Option<(f64, Moments)>>);

impl ColumnTotals {
    /// Measures one table.
    ///
    /// # Panics
    /// If there are fewer `weights` than rows.
    pub fn of(table: &Table, weights: Option<&[f32]>) -> Self {
        let measure = |column: &Column| {
            let sample = Sample::whole(column.values.as_numbers()?, weights)?;
            Some((sample.weight(), sample.moments()))
        };
        Self(table.columns().par_iter().map(measure).collect())
    }

    /// Adds the totals of other rows with the same columns.
    pub fn merge(&mut self, other: Self) {
        self.0.resize(self.0.len().max(other.0.len()), None);
        for (total, part) in self.0.iter_mut().zip(other.0) {
            *total = part.into_iter().chain(total.take()).reduce(pool);
        }
    }

    /// Replaces what `encoding` estimated on a sample of these rows.
    pub fn correct(&self, encoding: &mut Encoding) {
        for (code, total) in encoding.codes.iter_mut().zip(&self.0) {
            if let (Code::Number(code), Some((_, moments))) = (code, total) {
                code.correct(moments, encoding.scaling);
            }
        }
    }
}

impl RunningFit {
    /// `weights` has one entry per row of the batch.
    pub fn add(&mut self, batch: &Table, weights: Option<&[f32]>) {
        let weight = |row: usize| weights.map_or(1.0, |weights| weights[row]);
        let rows: Vec<usize> = (0..batch.rows()).filter(|&row| weight(row) > 0.0).collect();
        self.totals.merge(ColumnTotals::of(batch, weights));
        let numbered = rows.iter().copied().zip(self.seen..);
        let (drawn, numbers): (Vec<usize>, Vec<u64>) =
            numbered.filter(|&(_, number)| self.draws(number)).unzip();
        self.seen += rows.len() as u64;
        self.sample.append(&batch.select(&drawn));
        self.weights.extend(drawn.into_iter().map(weight));
        self.numbers.extend(numbers);
        while self.sample.rows() > SAMPLE_ROWS.max(SAMPLE_CELLS / batch.columns().len().max(1)) {
            self.halvings += 1;
            let kept: Vec<usize> = (0..self.numbers.len())
                .filter(|&row| self.draws(self.numbers[row]))
                .collect();
            self.sample = self.sample.select(&kept);
            self.weights = kept.iter().map(|&row| self.weights[row]).collect();
            self.numbers = kept.iter().map(|&row| self.numbers[row]).collect();
        }
    }

    /// The encoding of all the rows that were added.
    pub fn finish(self, scaling: Scaling) -> Result<Encoding> {
        let mut encoding = Encoding::of(&self.sample, Some(&self.weights), scaling)?;
        self.totals.correct(&mut encoding);
        Ok(encoding)
    }

    /// Spreads the draws by the golden ratio, so that no period in the file's order biases them.
    fn draws(&self, number: u64) -> bool {
        number.wrapping_mul(0x9e37_79b9_7f4a_7c15).leading_zeros() >= self.halvings
    }
}

/// The moments of two groups of rows together. Kurtosis is not carried.
fn pool((a_weight, a): (f64, Moments), (b_weight, b): (f64, Moments)) -> (f64, Moments) {
    let weight = a_weight + b_weight;
    let (a_root, b_root) = ((a_weight / weight).sqrt(), (b_weight / weight).sqrt());
    let within = (a.deviation * a_root).hypot(b.deviation * b_root);
    let moments = Moments {
        min: a.min.min(b.min),
        max: a.max.max(b.max),
        mean: a.mean + (b.mean - a.mean) * (b_weight / weight),
        deviation: within.hypot((b.mean - a.mean) * a_root * b_root),
        excess_kurtosis: 0.0,
    };
    (weight, moments)
}
