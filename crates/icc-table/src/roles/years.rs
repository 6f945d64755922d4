//! Decides which hundred years a column's two-digit years stand for.

use std::ops::RangeInclusive;

use crate::cells::Year;

/// A run of two-digit years ends no later than this.
const LAST_YEAR: u32 = 2049;

/// The years that a column's dates have shown.
#[derive(Default)]
pub(super) struct Years {
    /// One bit for each of 00 to 99.
    two_digits: u128,
    full: Option<(i32, i32)>,
}

impl Years {
    pub fn add(&mut self, year: Year) {
        match year {
            Year::TwoDigits(digits) => self.two_digits |= 1 << digits,
            Year::Full(year) => {
                let (first, last) = self.full.unwrap_or((year, year));
                self.full = Some((first.min(year), last.max(year)));
            }
        }
    }

    /// The shortest run of years that has every two-digit year seen.
    pub fn run(&self) -> Option<RangeInclusive<u32>> {
        let is_seen = |year: &u32| self.two_digits >> (year % 100) & 1 == 1;
        let ending_in = |last: u32| Some((last - 99..=last).find(is_seen)?..=last);
        let runs = (LAST_YEAR - 99..=LAST_YEAR)
            .filter(is_seen)
            .filter_map(ending_in);
        runs.min_by_key(|run| run.end() - run.start())
    }

    /// The first of the hundred years that have the column's own in their middle.
    pub fn first_of_century(&self) -> Option<u32> {
        let full = self.full.map(|(first, last)| {
            let [first, last] = [first, last].map(|year| year.clamp(1100, 9900).unsigned_abs());
            first..=last
        });
        let run = self
            .run()
            .or(full.filter(|run| run.end() - run.start() < 100))?;
        Some(run.start() - (99 - (run.end() - run.start())) / 2)
    }
}
