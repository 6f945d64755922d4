//! Dates and times as people spell them.

use chrono::{
    DateTime, Datelike, FixedOffset, NaiveDate, NaiveTime,
    format::{Parsed, StrftimeItems},
};

use crate::DateOrder;

const SECONDS_PER_DAY: f64 = 86_400.0;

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
const TIMES: &[&str] = &["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

/// A date's year, as it is written.
#[derive(Clone, Copy)]
pub(crate) enum Year {
    Full(i32),
    TwoDigits(u32),
}

/// Days since 1970 in UTC. While the order is unknown, a date must mean the same under both.
/// Two-digit years stand for the hundred years from `first_year`, or from 1970.
pub(crate) fn parse_date(
    cell: &str,
    order: Option<DateOrder>,
    first_year: Option<u32>,
) -> Option<f64> {
    if !has_date_shape(cell) {
        return None;
    }
    // The commonest spelling needs no format to be parsed first.
    if let [b'1'..=b'9', _, _, _, b'-', _, _, b'-', _, _] = cell.as_bytes()
        && let Ok(date) = cell.parse::<NaiveDate>()
    {
        return Some(date.and_time(NaiveTime::MIN).and_utc().timestamp() as f64 / SECONDS_PER_DAY);
    }
    let parse = |formats| Some(parse_as(cell, formats, first_year)?.0);
    parse(UNAMBIGUOUS).or_else(|| match order {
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
) -> Option<f64> {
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
    Some(parts.to_datetime().ok()?.timestamp_millis() as f64 / (SECONDS_PER_DAY * 1e3))
}

/// The year of a cell that is a date under either order.
pub(crate) fn year_of(cell: &str) -> Option<Year> {
    let mut formats = [UNAMBIGUOUS, DAY_FIRST, MONTH_FIRST].into_iter();
    let parse = |formats| parse_as(cell, formats, None);
    has_date_shape(cell).then(|| Some(formats.find_map(parse)?.1))?
}

/// The days in a time of day or a duration: `8:15`, `08:15:00.5 PM`, `36:00:00`, `2 days 00:01:21`.
pub(crate) fn parse_clock(cell: &str) -> Option<f64> {
    let (days, clock) = match cell.split_once(" day") {
        Some((days, rest)) => (
            days.parse::<i32>().ok()?,
            rest.trim_start_matches(['s', ',', ' ', '+']),
        ),
        None => (0, cell),
    };
    let (hours, rest) = clock.split_once(':')?;
    let (rest, half) = rest.split_at(rest.find([' ', 'a', 'p', 'A', 'P']).unwrap_or(rest.len()));
    let (minutes, seconds) = rest.split_once(':').unwrap_or((rest, "00"));
    let sixtieths = |text: &str| match text.as_bytes() {
        [b'0'..=b'5', b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9', b'.', ..] => {
            text.parse::<f64>().ok()
        }
        _ => None,
    };
    let hours = match (
        hours.parse::<u16>().ok()?,
        &*half.trim_start().to_ascii_lowercase(),
    ) {
        (hours, "") => hours,
        (hours @ 1..=12, "am") => hours % 12,
        (hours @ 1..=12, "pm") => hours % 12 + 12,
        _ => return None,
    };
    let seconds = (f64::from(hours) * 60.0 + sixtieths(minutes)?) * 60.0 + sixtieths(seconds)?;
    Some(f64::from(days) + seconds / SECONDS_PER_DAY).filter(|days| days.is_finite())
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
    (6..=48).contains(&cell.len()) && cell.contains(['-', '/', '.', ' '])
}

fn parse_as(cell: &str, formats: &[&str], first_year: Option<u32>) -> Option<(f64, Year)> {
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
        let (time, offset) = parse_time(rest)?;
        let moment = date.and_time(time).and_utc().timestamp_millis();
        Some((
            (moment - i64::from(offset) * 1000) as f64 / (SECONDS_PER_DAY * 1e3),
            year,
        ))
    })
}

/// The time of day that follows a date, and its offset from UTC in seconds.
fn parse_time(text: &str) -> Option<(NaiveTime, i32)> {
    if text.is_empty() {
        return Some((NaiveTime::MIN, 0));
    }
    let text = text.strip_prefix(['T', ' '])?;
    let parse = |format: &&str| NaiveTime::parse_and_remainder(text, format).ok();
    let (time, zone) = TIMES.iter().find_map(parse)?;
    let offset = match zone.trim_start() {
        "" | "Z" | "UTC" => return Some((time, 0)),
        hours if hours.len() == 3 => format!("{hours}:00").parse::<FixedOffset>(),
        zone => zone.parse(),
    };
    Some((time, offset.ok()?.local_minus_utc()))
}
