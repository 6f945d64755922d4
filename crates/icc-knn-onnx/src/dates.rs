//! The cells of the parts of a date, as [`DatePart::cell`] gives them.

use icc_knn::encoding::DatePart;

use crate::{
    categories::{BLANK, FIRST_CATEGORY, NEW},
    graph::Value,
    numbers::is_nan,
    proto::DataType::{Float, Int64},
};

/// The number of a part that is one. That of a blank is zero.
pub fn number(part: DatePart, days: Value<'_>) -> Value<'_> {
    let constant = |value: f64| days.graph.scalar(value);
    let cycles = days / constant(part.period());
    let cell = constant(DatePart::SCALE) * (cycles - floor(cycles) - constant(0.5));
    is_nan(days).select(constant(0.0), cell).cast(Float)
}

/// The row in a table of categories of a part that has so many.
pub fn category_rows(part: DatePart, count: usize, days: Value<'_>) -> Value<'_> {
    let constant = |value: f64| days.graph.scalar(value);
    let place = match part {
        DatePart::Day { first, .. } => floor(days) - constant(first),
        _ => {
            let day = floor(days) + constant(DatePart::FIRST_WEEKDAY);
            day - constant(7.0) * floor(day / constant(7.0))
        }
    };
    let is_known = place.op("Equal", &[place.clip(0.0, count as f64 - 1.0)]);
    let rows = is_known.select(
        place + constant(FIRST_CATEGORY as f64),
        constant(NEW as f64),
    );
    is_nan(days)
        .select(constant(BLANK as f64), rows)
        .cast(Int64)
        .squeezed()
}

/// onnxruntime 1.12 has `Floor` only in single precision.
fn floor(value: Value<'_>) -> Value<'_> {
    let nearest = value.op("Round", &[]);
    nearest
        .op("Greater", &[value])
        .select(nearest - value.graph.scalar(1.0), nearest)
}
