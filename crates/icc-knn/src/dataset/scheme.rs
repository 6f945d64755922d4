//! Holding rows out by their times, or as the caller says.

use icc_kernels::Setting;

use super::{Dataset, TimeColumn, memory::one_per_row};
use crate::{
    Error, Result, Warning,
    folds::{Scheme, Split},
};

impl Dataset {
    /// Holds out only rows that are later than those they are judged by, in tuning and in evaluation.
    /// `times` has a number for each row that was given. A row whose time is NaN is never judged.
    ///
    /// # Errors
    /// If it has another length, or no two rows differ in their time.
    pub fn with_times(mut self, column: TimeColumn, times: &[f64]) -> Result<Self> {
        one_per_row(
            "the number of times",
            times.len(),
            self.summary.rows_given(),
        )?;
        self.set_times(
            column,
            self.positions.iter().map(|&row| times[row]).collect(),
        )?;
        Ok(self)
    }

    /// `times` has one for each row held.
    pub(super) fn set_times(&mut self, column: TimeColumn, times: Vec<f64>) -> Result<()> {
        let known = Vec::from_iter(times.iter().filter(|it| !it.is_nan()));
        if known.windows(2).all(|pair| pair[0] == pair[1]) {
            return Err(Error::NoTimes(column.name));
        }
        let (blank, rows) = (times.len() - known.len(), times.len());
        (self.summary.warnings).extend((blank > 0).then_some(Warning::BlankTimes { blank, rows }));
        (self.summary.time, self.scheme) = (Some(column), Scheme::Forward(times));
        Ok(())
    }

    /// Tunes and evaluates on these splits of the rows that were given, counted from 0.
    ///
    /// # Errors
    /// If there is no such row, a row is on both sides of a split, or no split has usable rows on each.
    pub fn with_splits(mut self, splits: impl IntoIterator<Item = Split>) -> Result<Self> {
        let (rows, mut usable) = (self.summary.rows_given(), Vec::new());
        for mut split in splits {
            for side in [&mut split.train, &mut split.test] {
                side.sort_unstable();
                side.dedup();
                let last = side.last().copied().unwrap_or(0);
                Setting::Argument("a row of a split").require(
                    last < rows,
                    last,
                    format_args!("below {rows}"),
                )?;
            }
            let shared = split
                .test
                .iter()
                .filter(|row| split.train.binary_search(row).is_ok())
                .count();
            Setting::Argument("the number of rows on both sides of a split").require(
                shared == 0,
                shared,
                0,
            )?;
            usable.extend(split.among(&self.positions));
        }
        Setting::Argument("the number of splits with rows on both sides").require(
            !usable.is_empty(),
            0,
            "at least 1",
        )?;
        (self.summary.time, self.scheme) = (None, Scheme::Given(usable));
        Ok(self)
    }
}
