//! Whether the columns of new rows are spread as they were in training.

use icc_table::{Table, Text, Values};

use super::Model;
use crate::{
    Result, Warning,
    encoding::{Code, Distribution},
};

/// A share has moved if its Kullback-Leibler divergence from training's passes this, as it does
/// from 50% to 38%, or from 95% to 100%,
const LEAST_DIVERGENCE: f64 = 0.03;
/// and if Chernoff's bound on the chance of any such move in any column is below this.
const FALSE_ALARMS: f64 = 1e-3;
/// No share of training counts as nearer than this to none or all.
const LEAST_SHARE: f64 = 0.005;
/// About this many cells of each table are looked at, in at least [`FEWEST_ROWS`] rows.
const CELLS_SEEN: usize = 1 << 15;
const FEWEST_ROWS: usize = 64;

/// Watches tables go by, in fixed memory, for columns whose values have moved from training's.
///
/// It finds none for a model that has no record of its training rows.
#[derive(Clone, Debug)]
pub struct Drift<'a> {
    model: &'a Model,
    /// Per column, the rows up to each value of its distribution, those past the last, and blanks.
    counts: Vec<Vec<f64>>,
    rows_seen: usize,
}

impl<'a> Drift<'a> {
    /// Starts with no rows.
    pub fn new(model: &'a Model) -> Self {
        let bins = |spread: &Distribution| vec![0.0; spread.values.len() + 2];
        Self {
            model,
            counts: distributions(model).map(bins).collect(),
            rows_seen: 0,
        }
    }

    /// Takes in more rows.
    ///
    /// # Errors
    /// As for [`Model::predict`].
    pub fn add(&mut self, table: &Table) -> Result<()> {
        let (table, codes) = (
            self.model.schema().conform(table)?,
            self.model.encoding().codes(),
        );
        let all = table.rows();
        let seen = match table.as_sparse() {
            Some(_) => all,
            None => all.min(FEWEST_ROWS.max(CELLS_SEEN / codes.len())),
        };
        // The golden ratio spreads the rows, so that no period in their order can bias them.
        let mut rows = Vec::from_iter((0..seen).map(|at| match seen < all {
            true => ((at as f64 * 0.618_033_988_749_894_9).fract() * all as f64) as usize,
            false => at,
        }));
        // In order, the processor can fetch them ahead.
        rows.sort_unstable();
        let columns = table.columns().iter().zip(codes);
        let columns = columns.zip(distributions(self.model).zip(&mut self.counts));
        for ((column, code), (spread, counts)) in columns {
            let ends = bin_ends(spread);
            let bin = |value: f64| match value.is_nan() {
                true => ends.len() + 1,
                false => ends.partition_point(|&end| end < value),
            };
            let count = |value: f64| counts[bin(value)] += all as f64 / seen as f64;
            match (&column.values, code) {
                (Values::Sparse(numbers), _) => {
                    counts[bin(0.0)] += (all - numbers.stored()) as f64;
                    (numbers.values().iter()).for_each(|&value| counts[bin(value)] += 1.0);
                }
                (Values::Numbers(numbers), _) => {
                    rows.iter().map(|&row| numbers[row]).for_each(count)
                }
                (Values::Text(text), Code::Category(code)) => {
                    let places = code.places(text);
                    let place = |&row: &usize| match text.codes()[row] {
                        Text::MISSING => f64::NAN,
                        level => places[level as usize].map_or(f64::MAX, |place| place as f64),
                    };
                    rows.iter().map(place).for_each(count);
                }
                (Values::Text(_), Code::Number(_)) => {}
            }
        }
        self.rows_seen += seen;
        Ok(())
    }

    /// The columns that have moved, the most important first.
    pub fn columns(&self) -> Vec<&'a str> {
        let Some(description) = &self.model.parts.description else {
            return Vec::new();
        };
        let tests: usize = self.counts.iter().map(|bins| 4 * bins.len()).sum();
        let needed = (tests as f64 / FALSE_ALARMS).ln();
        let has_moved = |&column: &usize| {
            let (spread, counts) = (
                &description.columns[column].distribution,
                &self.counts[column],
            );
            let (all, blanks) = (counts.iter().sum::<f64>(), counts[counts.len() - 1]);
            // Each argument has a part of all new rows, and the same part of all training rows.
            let differs = |some: [f64; 2], among: [f64; 2]| {
                if among[0].min(among[1]) <= 0.0 {
                    return false;
                }
                let noise = (self.rows_seen as f64 * among[0]).recip()
                    + (description.rows as f64 * among[1]).recip();
                divergence(some[0] / among[0], some[1] / among[1])
                    > LEAST_DIVERGENCE.max(needed * noise)
            };
            let less = |a: [f64; 2], b: [f64; 2]| [a[0] - b[0], a[1] - b[1]];
            let filled = [1.0 - blanks / all, 1.0 - f64::from(spread.blank)];
            let mut up_to = vec![[0.0; 2]];
            for (count, &at_most) in counts.iter().zip(&spread.at_most) {
                up_to.push([
                    up_to[up_to.len() - 1][0] + count / all,
                    f64::from(at_most) * filled[1],
                ]);
            }
            let is_category = matches!(self.model.encoding().codes()[column], Code::Category(_));
            differs(filled, [1.0; 2])
                || up_to.windows(2).any(|pair| {
                    differs(pair[1], filled)
                        || match is_category {
                            true => differs(less(pair[1], pair[0]), filled),
                            // A column that is nearly all zeros shows a change only among the rest.
                            false => differs(less(pair[1], up_to[1]), less(filled, up_to[1])),
                        }
                })
        };
        let mut moved = Vec::from_iter((0..self.counts.len()).filter(has_moved));
        moved.sort_by(|&a, &b| description.importance[b].total_cmp(&description.importance[a]));
        (moved
            .into_iter()
            .map(|at| self.model.features()[at].as_str()))
        .collect()
    }

    /// A warning that names those columns, if there are any.
    pub fn warning(&self) -> Option<Warning> {
        let columns = Vec::from_iter(self.columns().into_iter().map(str::to_owned));
        (!columns.is_empty()).then_some(Warning::Drift(columns))
    }
}

fn distributions(model: &Model) -> impl Iterator<Item = &Distribution> {
    let columns = model.parts.description.iter().flat_map(|it| &it.columns);
    columns.map(|column| &column.distribution)
}

/// Where training had few values, a number counts as the nearest of them. Otherwise a bin ends a
/// little past its quantile, so that a number is still in it after rounding.
fn bin_ends(spread: &Distribution) -> Vec<f64> {
    let end = |(at, value): (usize, &f64)| match spread.values.get(at + 1) {
        Some(next) if spread.is_complete => value.midpoint(*next),
        next => value + (1e-6 * value.abs()).min(next.map_or(f64::MAX, |it| 1e-3 * (it - value))),
    };
    spread.values.iter().enumerate().map(end).collect()
}

/// The Kullback-Leibler divergence of one share from another.
fn divergence(found: f64, expected: f64) -> f64 {
    let expected = expected.clamp(LEAST_SHARE, 1.0 - LEAST_SHARE);
    let term = |own: f64, other: f64| {
        if own > 0.0 {
            own * (own / other).ln()
        } else {
            0.0
        }
    };
    term(found, expected) + term(1.0 - found, 1.0 - expected)
}
