//! How rows are held out: at random, forward in time, or as the caller says.

use icc_kernels::order_by;

/// Rows to learn from, and rows to judge by.
#[derive(Clone, Debug, PartialEq)]
pub struct Split {
    /// In rising order.
    pub train: Vec<usize>,
    /// In rising order.
    pub test: Vec<usize>,
}

impl Split {
    /// Tests on one fold, and trains on the others.
    pub fn of(fold_of_row: &[usize], fold: usize) -> Self {
        let (test, train) = (0..fold_of_row.len()).partition(|&row| fold_of_row[row] == fold);
        Self { train, test }
    }

    /// The same among some rising `rows`, each now known by its place there, unless a side is left empty.
    pub fn among(&self, rows: &[usize]) -> Option<Self> {
        let kept = |own: &[usize]| {
            Vec::from_iter(own.iter().filter_map(|row| rows.binary_search(row).ok()))
        };
        let (train, test) = (kept(&self.train), kept(&self.test));
        (!train.is_empty() && !test.is_empty()).then_some(Self { train, test })
    }
}

/// What decides the splits, for tuning and for evaluation alike.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Scheme {
    /// Stratified folds.
    #[default]
    Random,
    /// Each row's time. A held-out row is later than all that are learnt from. A row whose time is NaN
    /// is on neither side.
    Forward(Vec<f64>),
    /// The caller's splits.
    Given(Vec<Split>),
}

impl Scheme {
    /// The scheme by which a model is tuned on the training rows of one of this one's splits.
    pub fn within(&self, outer: &Split) -> Self {
        let rows = &outer.train;
        match self {
            Self::Random => Self::Random,
            Self::Forward(times) => Self::Forward(rows.iter().map(|&row| times[row]).collect()),
            Self::Given(splits) => {
                match Vec::from_iter(splits.iter().filter_map(|it| it.among(rows))) {
                    inner if !inner.is_empty() => Self::Given(inner),
                    // As in the first split of a series, whose rows are in order of time.
                    _ if rows.last() < outer.test.first() => {
                        Self::Forward(rows.iter().map(|&row| row as f64).collect())
                    }
                    _ => Self::Random,
                }
            }
        }
    }
}

/// Cuts the rows into at most so many periods of about equal size, from the earliest. Rows of one time
/// stay together, and those of a period are in rising order.
pub fn periods(times: &[f64], count: usize) -> Vec<Vec<usize>> {
    let mut order = order_by(times.len(), |row| times[row]);
    order.retain(|&row| !times[row].is_nan());
    let (mut periods, mut passed) = (vec![Vec::new(); count], 0);
    for rows in order.chunk_by(|&a, &b| times[a] == times[b]) {
        // The earliest rows open the first period, and the latest close the last, however many they are.
        let middle = match passed + rows.len() {
            _ if passed == 0 => 0,
            end if end == order.len() => end - 1,
            end => (passed + end) / 2,
        };
        periods[middle * count / order.len()].extend(rows);
        passed += rows.len();
    }
    periods.retain(|rows| !rows.is_empty());
    periods.iter_mut().for_each(|rows| rows.sort_unstable());
    periods
}
