//! From Arrow's typed arrays to cells.

use arrow_array::{
    Array, ArrowPrimitiveType, PrimitiveArray, cast::AsArray, timezone::Tz, types::*,
};
use arrow_schema::{DataType, TimeUnit};
use arrow_select::take::{TakeOptions, take};
use chrono::{DateTime, Offset};

use super::{damaged, written};
use crate::{
    Kind, Message, Remedy, ValueType,
    cells::{Sink, format_number},
    error::{Fault, quoted},
};

/// The kind that a type declares. Text declares none.
pub(super) fn kind(data_type: &DataType) -> Option<Kind> {
    match data_type {
        DataType::Dictionary(..) => Some(Kind::Nominal),
        DataType::Date32 | DataType::Date64 | DataType::Timestamp(..) => Some(Kind::Date),
        // A list has a spelling, so that it can be kept, but that must not pass for a category.
        other if other.is_nested() => Some(Kind::Number),
        other => (other.is_numeric() || other.is_temporal()).then_some(Kind::Number),
    }
}

pub(crate) fn label_type(data_type: &DataType) -> Option<ValueType> {
    match data_type {
        DataType::Dictionary(_, values) => label_type(values),
        other if other.is_string() => Some(ValueType::Text),
        other => other.is_floating().then_some(ValueType::Number),
    }
}

/// Pushes every row of `array`.
pub(crate) fn push(array: &dyn Array, sink: &mut Sink) -> Result<(), Fault> {
    let field = sink.field;
    let is_verbatim = field.kind == Kind::Verbatim;
    macro_rules! each {
        ($cells:expr, |$value:ident| $push:expr) => {{
            let cells = $cells;
            (0..cells.len()).try_for_each(|row| match cells.is_null(row) {
                true => sink.push_text(""),
                false => {
                    let $value = cells.value(row);
                    $push
                }
            })
        }};
    }
    macro_rules! widened {
        ($type:ty, $push:ident) => {
            each!(array.as_primitive::<$type>(), |it| sink.$push(it.into()))
        };
    }
    macro_rules! decimals {
        ($type:ty, $scale:expr) => {{
            let text = |value| <$type>::format_decimal(value, <$type>::MAX_PRECISION, $scale);
            each!(array.as_primitive::<$type>(), |value| sink
                .push_digits(&text(value)))
        }};
    }
    macro_rules! moments {
        ($per_second:expr, $zone:expr) => {{
            let is_local = field.kind == Kind::Date && !sink.spelling.in_utc;
            let zone = $zone.filter(|_| is_local).map(str::parse::<Tz>);
            let zone = zone.transpose().map_err(damaged)?;
            each!(ticks::<Int64Type>(array)?, |ticks| match is_verbatim {
                true => sink.push_text(&written::moment(ticks, $per_second, $zone.is_some())),
                false => sink.push_date(days(local(ticks, $per_second, zone), $per_second)),
            })
        }};
    }
    macro_rules! clocks {
        ($type:ty, $unit:expr) => {
            each!(ticks::<$type>(array)?, |ticks| match is_verbatim {
                true => sink.push_text(&written::clock(ticks.into(), per_second($unit))),
                false => sink.push_number(days(ticks.into(), per_second($unit))),
            })
        };
    }
    macro_rules! bytes {
        ($cells:expr) => {
            each!($cells, |bytes| match str::from_utf8(bytes) {
                Err(_) if is_verbatim => sink.push_text(&written::hexadecimal(bytes)),
                _ => sink.push_bytes(bytes),
            })
        };
    }
    macro_rules! lists {
        ($cells:expr) => {
            each!($cells, |items| sink
                .push_text(&written::list(&items, &field.name)?))
        };
    }
    match array.data_type() {
        DataType::Null => (0..array.len()).try_for_each(|_| sink.push_text("")),
        DataType::Boolean => each!(array.as_boolean(), |truth| match field.kind {
            Kind::Number => sink.push_number(truth.into()),
            _ => sink.push_text(if truth { "true" } else { "false" }),
        }),
        DataType::Int8 => widened!(Int8Type, push_integer),
        DataType::Int16 => widened!(Int16Type, push_integer),
        DataType::Int32 => widened!(Int32Type, push_integer),
        DataType::Int64 => widened!(Int64Type, push_integer),
        DataType::UInt8 => widened!(UInt8Type, push_integer),
        DataType::UInt16 => widened!(UInt16Type, push_integer),
        DataType::UInt32 => widened!(UInt32Type, push_integer),
        DataType::UInt64 => widened!(UInt64Type, push_integer),
        DataType::Float16 => widened!(Float16Type, push_number),
        DataType::Float32 => widened!(Float32Type, push_number),
        DataType::Float64 => each!(array.as_primitive::<Float64Type>(), |number| {
            match is_verbatim && number.is_finite() {
                true => sink.push_text(format_number(number, &mut zmij::Buffer::new())),
                false => sink.push_number(number),
            }
        }),
        &DataType::Decimal32(_, scale) => decimals!(Decimal32Type, scale),
        &DataType::Decimal64(_, scale) => decimals!(Decimal64Type, scale),
        &DataType::Decimal128(_, scale) => decimals!(Decimal128Type, scale),
        &DataType::Decimal256(_, scale) => decimals!(Decimal256Type, scale),
        DataType::Date32 => widened!(Date32Type, push_date),
        DataType::Date64 => moments!(1000, None::<&str>),
        DataType::Timestamp(unit, zone) => moments!(per_second(unit), zone.as_deref()),
        DataType::Time32(unit) => clocks!(Int32Type, unit),
        DataType::Time64(unit) | DataType::Duration(unit) => clocks!(Int64Type, unit),
        DataType::Utf8 => each!(array.as_string::<i32>(), |text| sink.push_text(text)),
        DataType::LargeUtf8 => each!(array.as_string::<i64>(), |text| sink.push_text(text)),
        DataType::Utf8View => each!(array.as_string_view(), |text| sink.push_text(text)),
        DataType::Binary => bytes!(array.as_binary::<i32>()),
        DataType::LargeBinary => bytes!(array.as_binary::<i64>()),
        DataType::BinaryView => bytes!(array.as_binary_view()),
        DataType::FixedSizeBinary(16) => each!(array.as_fixed_size_binary(), |bytes| sink
            .push_text(&written::uuid(bytes))),
        DataType::FixedSizeBinary(_) => bytes!(array.as_fixed_size_binary()),
        DataType::Dictionary(..) => {
            let (coded, checked) = (
                array.as_any_dictionary(),
                TakeOptions { check_bounds: true },
            );
            let plain = take(coded.values(), coded.keys(), Some(checked));
            let plain = plain.map_err(damaged)?;
            if field.kind.is_numeric() || !plain.data_type().is_nested() {
                return push(&plain, sink);
            }
            // Such as the intervals of `pandas.cut`, which are structs.
            let spellings = written::each_item(&plain, &field.name)?;
            (spellings.iter().zip(0..)).try_for_each(|(spelling, row)| {
                sink.push_text(if plain.is_null(row) { "" } else { spelling })
            })
        }
        DataType::List(_) if is_verbatim => lists!(array.as_list::<i32>()),
        DataType::LargeList(_) if is_verbatim => lists!(array.as_list::<i64>()),
        DataType::FixedSizeList(..) if is_verbatim => lists!(array.as_fixed_size_list()),
        DataType::Map(..) if is_verbatim => lists!(array.as_map()),
        other => {
            let cells = match other {
                DataType::Map(..) => "maps".to_owned(),
                _ if other.is_list() => "lists".to_owned(),
                _ => format!("cells of the type {}", quoted(&other.to_string())),
            };
            let problem = format!(
                "column {} holds {cells}, which are not read",
                quoted(&field.name)
            );
            let remedies = [
                Remedy::Edit("store its values as plain columns"),
                Remedy::Ignore,
            ];
            Err(Fault::new(Message::new(problem, &remedies)))
        }
    }
}

fn per_second(unit: &TimeUnit) -> i64 {
    match unit {
        TimeUnit::Second => 1,
        TimeUnit::Millisecond => 1_000,
        TimeUnit::Microsecond => 1_000_000,
        TimeUnit::Nanosecond => 1_000_000_000,
    }
}

/// The `ticks` since 1970 in UTC, as the clocks of a `zone` show them.
fn local(ticks: i64, per_second: i64, zone: Option<Tz>) -> i64 {
    let offset = |zone: Tz| {
        let moment = DateTime::from_timestamp(ticks.div_euclid(per_second), 0)?;
        Some(moment.with_timezone(&zone).offset().fix().local_minus_utc())
    };
    ticks.saturating_add(per_second * i64::from(zone.and_then(offset).unwrap_or(0)))
}

fn days(ticks: i64, per_second: i64) -> f64 {
    ticks as f64 / (86_400 * per_second) as f64
}

/// An array of times as the integers that it holds, whatever their unit.
fn ticks<T: ArrowPrimitiveType>(array: &dyn Array) -> Result<PrimitiveArray<T>, Fault> {
    let data = array.to_data().into_builder().data_type(T::DATA_TYPE);
    Ok(data.build().map_err(damaged)?.into())
}
