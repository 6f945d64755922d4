//! The numeric inputs, scaled together so that a wide table needs no more nodes than a narrow one.

use icc_knn::{
    Model,
    encoding::{Code, NumberCode},
};
use icc_table::Kind;

use crate::{
    graph::{Graph, Value},
    proto::DataType::Float,
};

/// The number that is passed for the word at a place among a column's.
pub fn word_code(place: usize) -> f64 {
    (place + 1) as f64 * 1e306
}

/// A model's numeric columns, side by side.
pub struct Numbers<'g> {
    /// Each one's place among the features.
    pub columns: Vec<usize>,
    pub given: Value<'g>,
    /// Whether a cell is blank or a word.
    pub is_blank: Value<'g>,
    /// In single precision, as [`NumberCode::encode`] gives them: a blank is the median.
    pub scaled: Value<'g>,
}

impl<'g> Numbers<'g> {
    /// Takes the numbers among the `used` features, if there are any.
    pub fn of(graph: &'g Graph, model: &Model, inputs: &[Value], used: &[usize]) -> Option<Self> {
        let numeric = |&column: &usize| match &model.encoding().codes()[column] {
            Code::Number(code) => Some((column, code)),
            Code::Category(_) => None,
        };
        let (columns, codes): (Vec<_>, Vec<_>) = used.iter().filter_map(numeric).unzip();
        if columns.is_empty() {
            return None;
        }
        let given = graph.concat(&Vec::from_iter(columns.iter().map(|&at| inputs[at])));
        let mut is_blank = is_nan(given);
        for marker in model.schema().spelling.missing_numbers() {
            // A count of days is never a marker, and nothing equals NaN.
            let markers = (columns.iter()).map(|&at| match model.schema().features[at].kind {
                Kind::Number => marker,
                _ => f64::NAN,
            });
            is_blank = is_blank.op("Or", &[given.op("Equal", &[graph.vector(markers)])]);
        }
        let has_words = |at: &usize| !model.schema().features[*at].words.is_empty();
        if columns.iter().any(has_words) {
            let least = |at| {
                if has_words(at) {
                    word_code(0)
                } else {
                    f64::NAN
                }
            };
            let least = graph.vector(columns.iter().map(least));
            is_blank = is_blank.op("Or", &[given.op("GreaterOrEqual", &[least])]);
        }

        let each = |field: fn(&NumberCode) -> f64| graph.vector(codes.iter().map(|it| field(it)));
        let median = each(|code| code.median);
        let limit = NumberCode::LARGEST_VALUE;
        let mut values = is_blank.select(median, given).clip(-limit, limit);
        if codes.iter().any(|code| code.tail.is_some()) {
            let tail = each(|code| code.tail.unwrap_or(f64::NAN));
            let bent = asinh((values - median) / tail);
            values = is_nan(tail).select(values, bent);
        }
        let scaled = (values - each(|code| code.centre)) * each(|code| code.factor);
        let limit = NumberCode::LARGEST_ENCODED;
        Some(Self {
            columns,
            given,
            is_blank,
            scaled: scaled.clip(-limit, limit).cast(Float),
        })
    }
}

/// onnxruntime 1.12 has `IsNaN` only in single precision.
fn is_nan(value: Value) -> Value {
    value.cast(Float).op("IsNaN", &[])
}

/// onnxruntime has `Asinh` only in single precision. The clip keeps the square finite.
fn asinh(value: Value) -> Value {
    let size = value.op("Abs", &[]).clip(0.0, 1e150);
    let root = (size * size + value.graph.scalar(1.0)).op("Sqrt", &[]);
    value.op("Sign", &[]) * (size + root).op("Log", &[])
}
