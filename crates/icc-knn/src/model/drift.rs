//! Whether the columns of new rows are spread as they were in training.

use icc_table::{Kind, Table, Text, Values};

use super::{Model, description::ColumnDescription};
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
/// The share of a category with fewer training rows says little, as luck may have made it known.
const FEWEST_IN_A_PART: f64 = 5.0;
/// About this many cells of each table are looked at, in at least [`FEWEST_ROWS`] rows.
const CELLS_SEEN: usize = 1 << 15;
const FEWEST_ROWS: usize = 64;

/// Watches tables go by, in fixed memory, for columns whose values have moved from training's.
///
/// It finds none for a model that has no record of its training rows.
#[derive(Clone, Debug)]
pub struct Drift<'a> {
    model: &'a Model,
    /// Per column, one for each way of counting training's rows: by weight, and perhaps once each.
    /// New rows may be of either kind, so a column has moved only if it differs from both.
    histograms: Vec<Vec<Histogram<'a>>>,
    rows_seen: usize,
}

/// New rows in the bins of a distribution of training.
#[derive(Clone, Debug)]
struct Histogram<'a> {
    training: &'a Distribution,
    /// The rows up to each of its values, then those past the last, new categories and blanks.
    counts: Vec<f64>,
}

impl<'a> Drift<'a> {
    /// Starts with no rows.
    pub fn new(model: &'a Model) -> Self {
        let histogram = |training: &'a Distribution| Histogram {
            training,
            counts: vec![0.0; training.values.len() + 3],
        };
        let of_column = |column: &'a ColumnDescription| {
            let both = [&column.distribution].into_iter().chain(&column.unweighted);
            both.map(histogram).collect()
        };
        let columns = model.parts.description.iter().flat_map(|it| &it.columns);
        Self {
            model,
            histograms: columns.map(of_column).collect(),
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
        for ((column, code), histograms) in columns.zip(&mut self.histograms) {
            (histograms.iter_mut()).for_each(|it| it.add(&column.values, code, &rows));
        }
        self.rows_seen += seen;
        Ok(())
    }

    /// The columns that have moved, the most important first.
    pub fn columns(&self) -> Vec<&'a str> {
        let Some(description) = &self.model.parts.description else {
            return Vec::new();
        };
        let histograms = self.histograms.iter().map(|own| &own[0]);
        let tests: usize = histograms.map(|it| 4 * it.counts.len()).sum();
        let test = Test {
            rows: [self.rows_seen as f64, description.rows as f64],
            log_odds: (tests as f64 / FALSE_ALARMS).ln(),
        };
        let has_moved = |&column: &usize| {
            let (code, rows) = (
                &self.model.encoding().codes()[column],
                self.model.parts.rows,
            );
            let differs =
                |histogram: &Histogram<'_>| match self.model.schema().features[column].kind {
                    // New rows are expected to have later dates.
                    Kind::Date => test.differs(histogram.filled(), [1.0; 2]),
                    _ => histogram.differs(code, rows, test),
                };
            self.histograms[column].iter().all(differs)
        };
        let mut moved = Vec::from_iter((0..self.histograms.len()).filter(has_moved));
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

impl Histogram<'_> {
    /// Counts all of a sparse column, and some `rows` of another in place of all.
    fn add(&mut self, values: &Values, code: &Code, rows: &[usize]) {
        let (ends, all) = (bin_ends(self.training), values.len());
        let (new, blank) = (ends.len() + 1, ends.len() + 2);
        let bin = |value: f64| match value.is_nan() {
            true => blank,
            false => ends.partition_point(|&end| end < value),
        };
        let count = |bin: usize| self.counts[bin] += all as f64 / rows.len() as f64;
        match (values, code) {
            (Values::Sparse(numbers), _) => {
                self.counts[bin(0.0)] += (all - numbers.stored()) as f64;
                (numbers.values().iter()).for_each(|&value| self.counts[bin(value)] += 1.0);
            }
            (Values::Numbers(numbers), _) => {
                rows.iter().map(|&row| bin(numbers[row])).for_each(count);
            }
            (Values::Text(text), Code::Category(code)) => {
                let places = code.places(text);
                let own = |&row: &usize| match text.codes()[row] {
                    Text::MISSING => blank,
                    level => places[level as usize].map_or(new, |place| bin(place as f64)),
                };
                rows.iter().map(own).for_each(count);
            }
            (Values::Text(_), Code::Number(_)) => {}
        }
    }

    /// The shares of the cells that are not blank.
    fn filled(&self) -> Shares {
        let blank = self.counts[self.counts.len() - 1] / self.counts.iter().sum::<f64>();
        [1.0 - blank, 1.0 - f64::from(self.training.blank)]
    }

    /// `training_rows` counts all rows whose categories the model knows.
    fn differs(&self, code: &Code, training_rows: usize, test: Test) -> bool {
        let (counts, all) = (&self.counts, self.counts.iter().sum::<f64>());
        let filled = self.filled();
        let mut up_to = vec![[0.0; 2]];
        for (count, &at_most) in counts.iter().zip(&self.training.at_most) {
            let before = up_to[up_to.len() - 1][0];
            up_to.push([before + count / all, f64::from(at_most) * filled[1]]);
        }
        if test.differs(filled, [1.0; 2]) {
            return true;
        }
        let Code::Category(code) = code else {
            // A column that is nearly all zeros shows a change only among the rest.
            return up_to[1..].iter().any(|&own| {
                test.differs(own, filled)
                    || test.differs(less(own, up_to[1]), less(filled, up_to[1]))
            });
        };
        let each = Vec::from_iter(up_to.windows(2).map(|pair| less(pair[1], pair[0])));
        let common = up_to[each.len()];
        // Categories that were seen once give the chance of a new one (Good 1953), and they are at
        // most all.
        let most_new = (code.count() as f64 / training_rows as f64).min(filled[1]);
        // The commonest categories owe part of their lead over the rare ones to luck.
        let last = each.iter().map(|it| it[1]).fold(1.0, f64::min);
        let least_common = match code.rare.is_empty() {
            true => common[1] - most_new,
            false => common[1] - last * each.len() as f64,
        };
        let is_outside = |found: f64, least: f64, most: f64| {
            let nearest = (found / filled[0] * filled[1]).max(least).min(most);
            test.differs([found, nearest], filled)
        };
        each.iter().any(|&own| test.differs(own, filled))
            || is_outside(counts[counts.len() - 2] / all, 0.0, most_new)
            || is_outside(common[0], least_common, common[1])
            || test.differ_together(each)
    }
}

/// A part of the new rows, and the same part of the training rows.
type Shares = [f64; 2];

fn less(a: Shares, b: Shares) -> Shares {
    [a[0] - b[0], a[1] - b[1]]
}

/// Whether a change is both large and significant.
#[derive(Clone, Copy)]
struct Test {
    /// The numbers of new rows and of training rows.
    rows: [f64; 2],
    /// The log of the odds against a false alarm from one test.
    log_odds: f64,
}

impl Test {
    /// The scale of the divergence that the draw of the rows alone gives a share `among` them.
    fn noise(self, among: Shares) -> f64 {
        (self.rows[0] * among[0]).recip() + (self.rows[1] * among[1]).recip()
    }

    fn differs(self, some: Shares, among: Shares) -> bool {
        among[0].min(among[1]) > 0.0
            && divergence(some[0] / among[0], some[1] / among[1])
                > LEAST_DIVERGENCE.max(self.log_odds * self.noise(among))
    }

    /// The G-test of the mix among some `parts`, for a change that is spread over many.
    fn differ_together(self, mut parts: Vec<Shares>) -> bool {
        parts.retain(|part| part[1] * self.rows[1] >= FEWEST_IN_A_PART);
        let among = [0, 1].map(|side| parts.iter().map(|part| part[side]).sum());
        let all = [0, 1].map(|side| self.rows[side] * among[side]);
        let term = |part: &Shares| -> f64 {
            let rows = [0, 1].map(|side| self.rows[side] * part[side]);
            let pooled = (rows[0] + rows[1]) / (all[0] + all[1]);
            (0..2)
                .map(|at| relative_entropy(rows[at], pooled * all[at]))
                .sum()
        };
        let count = parts.len() as f64;
        let excess = parts.iter().map(term).sum::<f64>() - count / 2.0;
        // The bound of Laurent and Massart (2000) on the tail of a chi-squared variable.
        excess > (count * self.log_odds).sqrt() + self.log_odds
            && excess * self.noise(among) > LEAST_DIVERGENCE
    }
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
    relative_entropy(found, expected) + relative_entropy(1.0 - found, 1.0 - expected)
}

fn relative_entropy(found: f64, expected: f64) -> f64 {
    match found > 0.0 {
        true => found * (found / expected).ln(),
        false => 0.0,
    }
}
