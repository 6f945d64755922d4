//! Dates and times as people spell them.

use chrono::{
    DateTime, Datelike, FixedOffset, NaiveDate, NaiveTime,
    format::{Parsed, StrftimeItems},
};

use super::time::{SECONDS_PER_DAY, time_in_digits};
use crate::DateOrder;

const UNAMBIGUOUS: &[&str] = &[
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d.%m.%Y",
    "%d %B %Y",
    "%d-%B-%Y",
    "%d-%B-%y",
    "%d %B %y",
    "%B %d, %Y",
    "%B %d %Y",
];
const DAY_FIRST: &[&str] = &["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y"];
const MONTH_FIRST: &[&str] = &["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"];
const COMPACT: &[&str] = &["%d%b%Y", "%d%b%y"];
const TIMES: &[&str] = &[
    "%I:%M:%S %p",
    "%I:%M %p",
    "%H:%M:%S%.f",
    "%H:%M",
    "%H%M%S%.f",
    "%H%M",
];

/// A date's year, as it is written.
#[derive(Clone, Copy)]
pub(crate) enum Year {
    Full(i32),
    TwoDigits(u32),
}

/// The days of the week.
pub const WEEKDAYS: [&str; 7] = [
    "Monday",
    "Tuesday",
    "Wednesday",
    "Thursday",
    "Friday",
    "Saturday",
    "Sunday",
];

/// A moment as it is written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Moment {
    /// Since 1970, by the local clock.
    milliseconds: i64,
    /// The seconds by which that clock is ahead of UTC.
    offset: i32,
}

impl Moment {
    /// Since 1970, by the local clock or else `in_utc`.
    pub fn days(self, in_utc: bool) -> f64 {
        let offset = i64::from(in_utc) * i64::from(self.offset) * 1000;
        (self.milliseconds - offset) as f64 / (SECONDS_PER_DAY * 1e3)
    }
}

/// While the order is unknown, a date must mean the same under both.
/// Two-digit years stand for the hundred years from `first_year`, or from 1970.
pub(crate) fn parse_date(
    cell: &str,
    order: Option<DateOrder>,
    first_year: Option<u32>,
) -> Option<Moment> {
    if !has_date_shape(cell) {
        return None;
    }
    let parse = |formats| Some(parse_as(cell, formats, first_year)?.0);
    let sure = parse_unambiguous(cell, first_year).map(|(moment, _)| moment);
    sure.or_else(|| match order {
        Some(DateOrder::DayFirst) => parse(DAY_FIRST),
        Some(DateOrder::MonthFirst) => parse(MONTH_FIRST),
        None => match (parse(DAY_FIRST), parse(MONTH_FIRST)) {
            (Some(one), Some(other)) => (one == other).then_some(one),
            (one, other) => one.or(other),
        },
    })
}

/// The same in a format that the file declares. What it leaves out is the start of 1970.
pub(crate) fn parse_declared_date(
    cell: &str,
    format: &str,
    first_year: Option<u32>,
) -> Option<Moment> {
    let mut parts = Parsed::new();
    chrono::format::parse(&mut parts, cell, StrftimeItems::new(format)).ok()?;
    // A part that is set already refuses the default.
    let first = i64::from(first_year.unwrap_or(1970));
    let in_century = |digits: i32| first + (i64::from(digits) - first).rem_euclid(100);
    _ = parts.set_year(parts.year_mod_100().map_or(1970, in_century));
    if parts.ordinal().is_none() {
        _ = (parts.set_month(1), parts.set_day(1));
    }
    _ = (
        parts.set_ampm(false),
        parts.set_hour12(12),
        parts.set_minute(0),
        parts.set_offset(0),
    );
    let moment = parts.to_datetime().ok()?;
    Some(Moment {
        milliseconds: moment.naive_local().and_utc().timestamp_millis(),
        offset: moment.offset().local_minus_utc(),
    })
}

/// The year of a cell that is a date under either order.
pub(crate) fn year_of(cell: &str) -> Option<Year> {
    let ordered = || {
        [DAY_FIRST, MONTH_FIRST]
            .into_iter()
            .find_map(|formats| parse_as(cell, formats, None))
    };
    has_date_shape(cell).then(|| Some(parse_unambiguous(cell, None).or_else(ordered)?.1))?
}

/// The days since 1970 of a number such as 20200608, or 202006081230 with its time of day.
pub(crate) fn date_in_digits(number: f64) -> Option<f64> {
    let whole = number as u64;
    let digits = whole.checked_ilog10()?.checked_sub(7)?;
    let (date, time) = (whole / 10u64.pow(digits), whole % 10u64.pow(digits));
    let time = match digits {
        0 => 0.0,
        _ => time_in_digits(time as f64, digits)?,
    };
    let (year, month, day) = (date / 10_000, date / 100 % 100, date % 100);
    let date = NaiveDate::from_ymd_opt(year as i32, month as u32, day as u32)?;
    let is_likely = whole as f64 == number && (1800..2200).contains(&year);
    is_likely.then(|| f64::from(date.to_epoch_days()) + time)
}

/// Whether a date or a duration is written without separators, as a code might be.
pub(crate) fn is_compact(cell: &str) -> bool {
    match cell.as_bytes() {
        [b'P', ..] | [b'-', b'P', ..] => true,
        [b'0'..=b'9', rest @ ..] => rest
            .get(..6)
            .is_some_and(|start| start.iter().all(u8::is_ascii_alphanumeric)),
        _ => false,
    }
}

/// Whether a cell is a date under either order.
pub(crate) fn could_be_date(cell: &str) -> bool {
    year_of(cell).is_some()
}

/// The order that a cell proves: 31/01/2024 does, but 01/02/2024 could be either.
pub(crate) fn proven_order(cell: &str) -> Option<DateOrder> {
    if !matches!(
        cell.as_bytes(),
        [_, b'/' | b'-', ..] | [_, _, b'/' | b'-', ..]
    ) {
        return None;
    }
    match (
        parse_as(cell, DAY_FIRST, None),
        parse_as(cell, MONTH_FIRST, None),
    ) {
        (Some(_), None) => Some(DateOrder::DayFirst),
        (None, Some(_)) => Some(DateOrder::MonthFirst),
        _ => None,
    }
}

/// The ISO spelling of days since 1970, to the millisecond.
pub(crate) fn format_date(days: f64) -> Option<String> {
    let moment = DateTime::from_timestamp_millis((days * SECONDS_PER_DAY * 1e3).round() as i64)?;
    Some(match moment.time() == NaiveTime::MIN {
        true => moment.date_naive().to_string(),
        false => moment.naive_utc().to_string(),
    })
}

/// Spares most other text an attempt at every format.
fn has_date_shape(cell: &str) -> bool {
    (6..=48).contains(&cell.len()) && (cell.contains(['-', '/', '.', ' ']) || is_compact(cell))
}

/// A date that means the same under both orders.
fn parse_unambiguous(cell: &str, first_year: Option<u32>) -> Option<(Moment, Year)> {
    // The ISO spellings are the commonest, and need no format to be parsed first.
    let iso = |month: usize, day: usize| {
        let part = |start, length| whole_number(cell.get(start..start + length)?);
        let date = NaiveDate::from_ymd_opt(part(0, 4)? as i32, part(month, 2)?, part(day, 2)?)?;
        Some((moment_of(date, &cell[day + 2..])?, Year::Full(date.year())))
    };
    match cell.as_bytes() {
        [b'1'..=b'9', _, _, _, b'-', _, _, b'-', _, b'0'..=b'9', ..] => iso(5, 8),
        [b'1'..=b'2', _, _, _, b'0'..=b'1', _, _, _, b'T' | b' ', ..] if is_compact(cell) => {
            iso(4, 6)
        }
        [_, _, b'0'..=b'9', ..] if is_compact(cell) => None,
        _ if is_compact(cell) => parse_as(cell, COMPACT, first_year),
        _ => parse_as(cell, UNAMBIGUOUS, first_year),
    }
}

fn whole_number(digits: &str) -> Option<u32> {
    let mut digits = digits.chars();
    digits.try_fold(0, |number, digit| Some(number * 10 + digit.to_digit(10)?))
}

fn parse_as(cell: &str, formats: &[&str], first_year: Option<u32>) -> Option<(Moment, Year)> {
    formats.iter().find_map(|format| {
        let (mut date, rest) = NaiveDate::parse_and_remainder(cell, format).ok()?;
        // `%Y` takes any number of digits, and would read 1/2/24 as antiquity.
        if !(1000..=9999).contains(&date.year()) {
            return None;
        }
        let mut year = Year::Full(date.year());
        if format.ends_with('y') {
            year = Year::TwoDigits(date.year().unsigned_abs() % 100);
            if let Some(first) = first_year.and_then(|first| i16::try_from(first).ok()) {
                let first = i32::from(first);
                date = date.with_year(first + (date.year() - first).rem_euclid(100))?;
            }
        }
        Some((moment_of(date, rest)?, year))
    })
}

/// A date with the text that follows it.
fn moment_of(date: NaiveDate, rest: &str) -> Option<Moment> {
    let (time, offset) = parse_time(rest)?;
    let milliseconds = date.and_time(time).and_utc().timestamp_millis();
    Some(Moment {
        milliseconds,
        offset,
    })
}

/// The time of day that follows a date, and its offset from UTC in seconds.
fn parse_time(text: &str) -> Option<(NaiveTime, i32)> {
    if text.is_empty() {
        return Some((NaiveTime::MIN, 0));
    }
    let text = text.strip_prefix(['T', ' ', ':'])?;
    if let [_, _, b':', _, _, b':', _, _] = text.as_bytes()
        && let Ok(time) = text.parse()
    {
        return Some((time, 0));
    }
    let parse = |format: &&str| NaiveTime::parse_and_remainder(text, format).ok();
    let (time, zone) = TIMES.iter().find_map(parse)?;
    let offset = match zone.trim_start() {
        "" | "Z" | "UTC" => return Some((time, 0)),
        hours if hours.len() == 3 => format!("{hours}:00").parse::<FixedOffset>(),
        zone => zone.parse(),
    };
    Some((time, offset.ok()?.local_minus_utc()))
}
