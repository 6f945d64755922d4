//! From Arrow's typed arrays to cells.

use arrow_array::{Array, ArrayRef, ArrowPrimitiveType, cast::AsArray, types::*};
use arrow_schema::{DataType, TimeUnit};

use crate::{
    Kind, Message, Remedy, ValueType,
    cells::Sink,
    error::{Fault, quoted},
};

/// The kind that a type declares. Text declares none.
pub(super) fn kind(data_type: &DataType) -> Option<Kind> {
    match data_type {
        DataType::Dictionary(..) => Some(Kind::Nominal),
        DataType::Date32 | DataType::Date64 | DataType::Timestamp(..) => Some(Kind::Date),
        other => (other.is_numeric() || other.is_temporal()).then_some(Kind::Number),
    }
}

pub(super) fn label_type(data_type: &DataType) -> Option<ValueType> {
    match data_type {
        DataType::Dictionary(_, values) => label_type(values),
        DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View => Some(ValueType::Text),
        other => other.is_floating().then_some(ValueType::Number),
    }
}

/// Pushes every row of `array`. A row is null too if it is in one of the structs that hold it.
pub(super) fn push(array: &dyn Array, parents: &[&ArrayRef], sink: &mut Sink) -> Result<(), Fault> {
    let is_null = |row: usize| parents.iter().any(|parent| parent.is_null(row));
    macro_rules! each {
        ($cells:expr, |$value:ident| $push:expr) => {{
            let cells = $cells;
            (0..cells.len()).try_for_each(|row| match cells.is_null(row) || is_null(row) {
                true => sink.push_text(""),
                false => {
                    let $value = cells.value(row);
                    $push
                }
            })
        }};
    }
    macro_rules! integers {
        ($type:ty) => {
            each!(array.as_primitive::<$type>(), |value| sink
                .push_integer(value.into()))
        };
    }
    macro_rules! decimals {
        ($type:ty, $scale:expr) => {{
            let text = |value| <$type>::format_decimal(value, <$type>::MAX_PRECISION, $scale);
            each!(array.as_primitive::<$type>(), |value| sink
                .push_digits(&text(value)))
        }};
    }
    let per_day = |unit: &TimeUnit| match unit {
        TimeUnit::Second => 86_400.0,
        TimeUnit::Millisecond => 86_400e3,
        TimeUnit::Microsecond => 86_400e6,
        TimeUnit::Nanosecond => 86_400e9,
    };
    match array.data_type() {
        DataType::Null => (0..array.len()).try_for_each(|_| sink.push_text("")),
        DataType::Boolean => each!(array.as_boolean(), |truth| match sink.field.kind {
            Kind::Number => sink.push_number(truth.into()),
            _ => sink.push_text(if truth { "true" } else { "false" }),
        }),
        DataType::Int8 => integers!(Int8Type),
        DataType::Int16 => integers!(Int16Type),
        DataType::Int32 => integers!(Int32Type),
        DataType::Int64 => integers!(Int64Type),
        DataType::UInt8 => integers!(UInt8Type),
        DataType::UInt16 => integers!(UInt16Type),
        DataType::UInt32 => integers!(UInt32Type),
        DataType::UInt64 => integers!(UInt64Type),
        DataType::Float16 => each!(array.as_primitive::<Float16Type>(), |value| sink
            .push_number(value.into())),
        DataType::Float32 => each!(array.as_primitive::<Float32Type>(), |value| sink
            .push_number(value.into())),
        DataType::Float64 => each!(array.as_primitive::<Float64Type>(), |value| sink
            .push_number(value)),
        &DataType::Decimal32(_, scale) => decimals!(Decimal32Type, scale),
        &DataType::Decimal64(_, scale) => decimals!(Decimal64Type, scale),
        &DataType::Decimal128(_, scale) => decimals!(Decimal128Type, scale),
        &DataType::Decimal256(_, scale) => decimals!(Decimal256Type, scale),
        DataType::Date32 => each!(array.as_primitive::<Date32Type>(), |days| sink
            .push_date(days.into())),
        DataType::Date64 => each!(array.as_primitive::<Date64Type>(), |ticks| sink
            .push_date(ticks as f64 / 86_400e3)),
        DataType::Timestamp(unit, _) => {
            each!(ticks::<Int64Type>(array)?, |ticks| sink
                .push_date(ticks as f64 / per_day(unit)))
        }
        DataType::Time32(unit) => {
            each!(ticks::<Int32Type>(array)?, |ticks| sink
                .push_number(f64::from(ticks) / per_day(unit)))
        }
        DataType::Time64(unit) | DataType::Duration(unit) => {
            each!(ticks::<Int64Type>(array)?, |ticks| sink
                .push_number(ticks as f64 / per_day(unit)))
        }
        DataType::Utf8 => each!(array.as_string::<i32>(), |text| sink.push_text(text)),
        DataType::LargeUtf8 => each!(array.as_string::<i64>(), |text| sink.push_text(text)),
        DataType::Utf8View => each!(array.as_string_view(), |text| sink.push_text(text)),
        DataType::Binary => each!(array.as_binary::<i32>(), |bytes| sink.push_bytes(bytes)),
        DataType::LargeBinary => each!(array.as_binary::<i64>(), |bytes| sink.push_bytes(bytes)),
        DataType::BinaryView => each!(array.as_binary_view(), |bytes| sink.push_bytes(bytes)),
        DataType::FixedSizeBinary(16) => each!(array.as_fixed_size_binary(), |bytes| sink
            .push_text(&uuid(bytes))),
        DataType::Dictionary(..) => {
            let coded = array.as_any_dictionary();
            let checked = Some(arrow_select::take::TakeOptions { check_bounds: true });
            let plain = arrow_select::take::take(coded.values(), coded.keys(), checked);
            push(&plain.map_err(super::damaged)?, parents, sink)
        }
        _ => {
            let name = quoted(&sink.field.name);
            let problem = format!(
                "column {name} holds lists, maps, intervals or raw bytes, which are not read"
            );
            let remedies = [
                Remedy::Edit("store its values as plain columns"),
                Remedy::Ignore,
            ];
            Err(Fault::new(Message::new(problem, &remedies)))
        }
    }
}

/// An array of times as the integers that it holds, whatever their unit.
fn ticks<T: ArrowPrimitiveType>(
    array: &dyn Array,
) -> Result<arrow_array::PrimitiveArray<T>, Fault> {
    let data = array
        .to_data()
        .into_builder()
        .data_type(T::DATA_TYPE)
        .build();
    Ok(data.map_err(super::damaged)?.into())
}

fn uuid(bytes: &[u8]) -> String {
    let dash = |index| {
        if matches!(index, 4 | 6 | 8 | 10) {
            "-"
        } else {
            ""
        }
    };
    let pairs = bytes.iter().enumerate();
    pairs
        .map(|(index, byte)| format!("{}{byte:02x}", dash(index)))
        .collect()
}
