//! Dates and times as people spell them.

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveTime};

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
    "%B %d, %Y",
    "%B %d %Y",
];
const DAY_FIRST: &[&str] = &["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y"];
const MONTH_FIRST: &[&str] = &["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"];
const TIMES: &[&str] = &["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

/// Days since 1970 in UTC. While the order is unknown, a date must mean the same under both.
pub(crate) fn parse_date(cell: &str, order: Option<DateOrder>) -> Option<f64> {
    if !(6..=48).contains(&cell.len()) {
        return None;
    }
    parse_as(cell, UNAMBIGUOUS).or_else(|| match order {
        Some(DateOrder::DayFirst) => parse_as(cell, DAY_FIRST),
        Some(DateOrder::MonthFirst) => parse_as(cell, MONTH_FIRST),
        None => match (parse_as(cell, DAY_FIRST), parse_as(cell, MONTH_FIRST)) {
            (Some(one), Some(other)) => (one == other).then_some(one),
            (one, other) => one.or(other),
        },
    })
}

/// Whether a cell is a date under either order.
pub(crate) fn could_be_date(cell: &str) -> bool {
    parse_date(cell, Some(DateOrder::DayFirst)).is_some() || proven_order(cell).is_some()
}

/// The order that a cell proves: 31/01/2024 does, but 01/02/2024 could be either.
pub(crate) fn proven_order(cell: &str) -> Option<DateOrder> {
    if !matches!(
        cell.as_bytes(),
        [_, b'/' | b'-', ..] | [_, _, b'/' | b'-', ..]
    ) {
        return None;
    }
    match (parse_as(cell, DAY_FIRST), parse_as(cell, MONTH_FIRST)) {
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

fn parse_as(cell: &str, formats: &[&str]) -> Option<f64> {
    formats.iter().find_map(|format| {
        let (date, rest) = NaiveDate::parse_and_remainder(cell, format).ok()?;
        // `%Y` takes any number of digits, and would read 1/2/24 as antiquity.
        if !(1000..=9999).contains(&chrono::Datelike::year(&date)) {
            return None;
        }
        let (time, offset) = parse_time(rest)?;
        let moment = date.and_time(time).and_utc().timestamp_millis();
        Some((moment - i64::from(offset) * 1000) as f64 / (SECONDS_PER_DAY * 1e3))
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
