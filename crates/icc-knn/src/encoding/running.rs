//! Fitting an encoding to a file that is read a batch at a time.

use icc_table::Table;
use rayon::prelude::*;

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
pub(crate) struct RunningFit {
    sample: Table,
    weights: Vec<f32>,
    /// The number of each sampled row among those of positive weight.
    numbers: Vec<u64>,
    seen: u64,
    halvings: u32,
    /// Per column of numbers, the weight and moments so far.
    totals: Vec<Option<(f64, Moments)>>,
}

impl RunningFit {
    /// `weights` has one entry per row of the batch.
    pub fn add(&mut self, batch: &Table, weights: Option<&[f32]>) {
        let weight = |row: usize| weights.map_or(1.0, |weights| weights[row]);
        let rows: Vec<usize> = (0..batch.rows()).filter(|&row| weight(row) > 0.0).collect();
        self.totals.resize_with(batch.columns().len(), || None);
        self.totals
            .par_iter_mut()
            .zip(batch.columns())
            .for_each(|(total, column)| {
                let numbers = column.values.as_numbers();
                if let Some(part) =
                    numbers.and_then(|numbers| Sample::gather(numbers, &rows, weights))
                {
                    let part = (part.weight(), part.moments());
                    *total = Some(total.take().into_iter().fold(part, pool));
                }
            });
        let numbered = rows.iter().copied().zip(self.seen..);
        let (drawn, numbers): (Vec<usize>, Vec<u64>) =
            numbered.filter(|&(_, number)| self.draws(number)).unzip();
        self.seen += rows.len() as u64;
        self.sample.append(&batch.select(&drawn));
        self.weights.extend(drawn.into_iter().map(weight));
        self.numbers.extend(numbers);
        while self.sample.rows() > SAMPLE_ROWS.max(SAMPLE_CELLS / self.totals.len().max(1)) {
            self.halvings += 1;
            let kept: Vec<usize> = (0..self.numbers.len())
                .filter(|&row| self.draws(self.numbers[row]))
                .collect();
            self.sample = self.sample.select(&kept);
            self.weights = kept.iter().map(|&row| self.weights[row]).collect();
            self.numbers = kept.iter().map(|&row| self.numbers[row]).collect();
        }
    }

    pub fn finish(self, scaling: Scaling) -> Result<Encoding> {
        let rows: Vec<usize> = (0..self.sample.rows()).collect();
        let mut encoding = Encoding::fit(&self.sample, &rows, Some(&self.weights), scaling)?;
        for (code, total) in encoding.codes.iter_mut().zip(self.totals) {
            if let (Code::Number(code), Some((_, moments))) = (code, total) {
                code.correct(&moments, scaling);
            }
        }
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
