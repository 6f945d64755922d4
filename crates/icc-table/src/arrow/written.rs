//! Typed cells as text that loses nothing, for columns that go from input to output.

use std::fmt::Write;

use arrow_array::{Array, ArrayRef, cast::AsArray};
use arrow_schema::DataType;
use chrono::{DateTime, NaiveTime, TimeDelta};

use super::cells;
use crate::{Field, Kind, Spelling, cells::Sink, error::Fault};

const NANOS_PER_SECOND: i64 = 1_000_000_000;

/// A moment in ISO's spelling. One that has a zone is given in UTC.
pub(super) fn moment(ticks: i64, per_second: i64, has_zone: bool) -> String {
    let nanos = ticks.rem_euclid(per_second) * (NANOS_PER_SECOND / per_second);
    match DateTime::from_timestamp(ticks.div_euclid(per_second), nanos as u32) {
        Some(moment) if has_zone => format!("{}+00:00", moment.naive_utc()),
        Some(moment) if moment.time() == NaiveTime::MIN => moment.date_naive().to_string(),
        Some(moment) => moment.naive_utc().to_string(),
        // Past the year 262,000, where databases put their "infinity".
        None => ticks.to_string(),
    }
}

/// A time of day or a duration, such as `06:00:00` or `-2 days 23:59:59.500`.
pub(super) fn clock(ticks: i64, per_second: i64) -> String {
    let seconds = ticks.div_euclid(per_second);
    let nanos = ticks.rem_euclid(per_second) * (NANOS_PER_SECOND / per_second);
    let of_day = TimeDelta::seconds(seconds.rem_euclid(86_400)) + TimeDelta::nanoseconds(nanos);
    match (seconds.div_euclid(86_400), NaiveTime::MIN + of_day) {
        (0, time) => time.to_string(),
        (days, time) => format!("{days} days {time}"),
    }
}

pub(super) fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().fold(String::new(), |mut digits, byte| {
        _ = write!(digits, "{byte:02x}");
        digits
    })
}

pub(super) fn uuid(bytes: &[u8]) -> String {
    let groups = [0..4, 4..6, 6..8, 8..10, 10..16];
    groups.map(|group| hexadecimal(&bytes[group])).join("-")
}

/// A list or a map in brackets, as in `[1, null]` and `[{key: "a", value: 1}]`.
pub(super) fn list(items: &dyn Array, column: &str) -> Result<String, Fault> {
    Ok(format!("[{}]", each_item(items, column)?.join(", ")))
}

pub(super) fn each_item(items: &dyn Array, column: &str) -> Result<Vec<String>, Fault> {
    if let DataType::Struct(fields) = items.data_type() {
        let each = |member: &ArrayRef| each_item(member, column);
        let members = items.as_struct().columns().iter().map(each);
        let members: Vec<_> = members.collect::<Result<_, _>>()?;
        let record = |row: usize| {
            let pairs = fields.iter().zip(&members);
            let pairs = pairs.map(|(field, cells)| format!("{}: {}", field.name(), cells[row]));
            match items.is_null(row) {
                true => "null".to_owned(),
                false => format!("{{{}}}", Vec::from_iter(pairs).join(", ")),
            }
        };
        return Ok((0..items.len()).map(record).collect());
    }
    let (field, spelling) = (Field::new(column, Kind::Verbatim, 0), Spelling::default());
    let mut sink = Sink::new(&field, &spelling, 0);
    cells::push(items, &mut sink)?;
    let values = sink.finish().values;
    let item = |cell: Option<&str>| match items.data_type().is_string() {
        true => serde_json::Value::from(cell).to_string(),
        false => cell.unwrap_or("null").to_owned(),
    };
    Ok(values.as_text().expect("text").iter().map(item).collect())
}
