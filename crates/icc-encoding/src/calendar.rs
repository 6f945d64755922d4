//! Where a date falls in its day, its week and its year.

use icc_kernels::ABSENT;
use serde::{Deserialize, Serialize};

/// Dates cover a cycle if they span this share of it, as the first days of twelve months do.
const COVERED: f64 = 0.9;
/// Each day is a category of its own if the days have this many rows on average.
const ROWS_PER_DAY: f64 = 5.0;

/// A cell that is derived from a date.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DatePart {
    /// A number that rises from midnight to midnight.
    TimeOfDay,
    /// A category, from Monday.
    Weekday,
    /// A number that rises from one New Year to the next.
    TimeOfYear,
    /// The day itself as a category, for what lasts no longer, such as a storm. Other days add nothing.
    Day {
        /// The first, in days since 1970.
        first: f64,
        /// Their number.
        count: usize,
    },
}

impl DatePart {
    /// The cycles, from the shortest.
    pub const CYCLES: [Self; 3] = [Self::TimeOfDay, Self::Weekday, Self::TimeOfYear];
    /// What the share of its cycle is multiplied by, to give a number of unit variance.
    pub const SCALE: f64 = 3.464_101_615_137_754;
    /// The first day of 1970 was this many after a Monday.
    pub const FIRST_WEEKDAY: f64 = 3.0;

    /// The parts that some `days` since 1970 cover and differ in.
    pub(super) fn covered(days: &[f64]) -> Vec<Self> {
        let days = || days.iter().copied().filter(|it| !it.is_nan());
        let (first, last) = (
            days().fold(f64::MAX, f64::min),
            days().fold(f64::MIN, f64::max),
        );
        let is_covered = |part: &Self| {
            // Seven days in a row span only six.
            let span = last - first + f64::from(*part == Self::Weekday);
            let differs = |day: f64| (part.cell(day) - part.cell(first)).abs() > 1e-4;
            span >= COVERED * part.period() && days().any(differs)
        };
        let mut parts = Vec::from_iter(Self::CYCLES.into_iter().filter(is_covered));
        let (first, count) = (first.floor(), last.floor() - first.floor() + 1.0);
        if parts.iter().any(|it| it.period() > 1.0) && count * ROWS_PER_DAY <= days().count() as f64
        {
            parts.push(Self::Day {
                first,
                count: count as usize,
            });
        }
        parts
    }

    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::TimeOfDay => "time_of_day",
            Self::Weekday => "weekday",
            Self::TimeOfYear => "time_of_year",
            Self::Day { .. } => "day",
        }
    }

    /// The days after which it repeats, or zero if it never does.
    pub fn period(self) -> f64 {
        match self {
            Self::TimeOfDay => 1.0,
            Self::Weekday => 7.0,
            Self::TimeOfYear => 365.2425,
            Self::Day { .. } => 0.0,
        }
    }

    /// The number of its categories, unless it is a number.
    pub fn categories(self) -> Option<usize> {
        match self {
            Self::TimeOfDay | Self::TimeOfYear => None,
            Self::Weekday => Some(7),
            Self::Day { count, .. } => Some(count),
        }
    }

    /// The days since the start of its cycle that a `cell` of a number stands for.
    pub fn days_into_cycle(self, cell: f32) -> f64 {
        (f64::from(cell) / Self::SCALE + 0.5) * self.period()
    }

    /// Its cell for so many `days` since 1970.
    pub fn cell(self, days: f64) -> f32 {
        match self {
            _ if days.is_nan() => f32::NAN,
            Self::TimeOfDay | Self::TimeOfYear => {
                let cycles = days / self.period();
                (Self::SCALE * (cycles - cycles.floor() - 0.5)) as f32
            }
            Self::Weekday => (days.floor() + Self::FIRST_WEEKDAY).rem_euclid(7.0) as f32,
            Self::Day { first, count } => match days.floor() - first {
                day if (0.0..count as f64).contains(&day) => day as f32,
                _ => ABSENT,
            },
        }
    }

    pub(super) fn is_valid(self) -> bool {
        !matches!(self, Self::Day { first, count } if first.fract() != 0.0 || !(1..1 << 24).contains(&count))
    }
}
