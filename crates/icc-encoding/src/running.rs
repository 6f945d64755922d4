//! Fitting an encoding to a file that is read a batch at a time.

use icc_kernels::Thinning;
use icc_table::{Column, Table};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Code, Encoding, Scaling,
    statistics::{ColumnValues, Moments},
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
    numbers: Vec<usize>,
    seen: usize,
    thinning: Thinning,
    totals: ColumnTotals,
}

/// The weight, mean, deviation and range of each column of numbers, over any number of tables.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ColumnTotals(Vec<Option<Moments>>);

impl ColumnTotals {
    /// Measures one table.
    ///
    /// # Panics
    /// If there are fewer `weights` than rows.
    pub fn of(table: &Table, weights: Option<&[f32]>) -> Self {
        let measure = |column: &Column| {
            Some(ColumnValues::whole(column.values.as_numbers()?, weights)?.moments())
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
            if let (Code::Number(code), Some(moments)) = (code, total) {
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
        let (drawn, numbers): (Vec<usize>, Vec<usize>) = numbered
            .filter(|&(_, number)| self.thinning.contains(number))
            .unzip();
        self.seen += rows.len();
        self.sample.append(&batch.select(&drawn));
        self.weights.extend(drawn.into_iter().map(weight));
        self.numbers.extend(numbers);
        while self.sample.rows() > SAMPLE_ROWS.max(SAMPLE_CELLS / batch.columns().len().max(1)) {
            self.thinning.halve();
            let kept: Vec<usize> = (0..self.numbers.len())
                .filter(|&row| self.thinning.contains(self.numbers[row]))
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
}

/// The moments of two groups of rows together. Kurtosis is not carried.
fn pool(a: Moments, b: Moments) -> Moments {
    let weight = a.weight + b.weight;
    let (a_root, b_root) = ((a.weight / weight).sqrt(), (b.weight / weight).sqrt());
    let within = (a.deviation * a_root).hypot(b.deviation * b_root);
    Moments {
        weight,
        min: a.min.min(b.min),
        max: a.max.max(b.max),
        mean: a.mean + (b.mean - a.mean) * (b.weight / weight),
        deviation: within.hypot((b.mean - a.mean) * a_root * b_root),
        excess_kurtosis: 0.0,
    }
}
