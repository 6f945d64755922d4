//! The numeric inputs, scaled together so that a wide table needs no more nodes than a narrow one.

use icc_knn::{
    Model, Surrogate,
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
    lacks_value: Value<'g>,
    /// Whether a cell is blank or a word.
    pub is_blank: Value<'g>,
    /// In single precision, as [`NumberCode::encode`] gives them: a blank is the median.
    pub scaled: Value<'g>,
}

impl<'g> Numbers<'g> {
    /// A column that is `scaled` already, and is no feature.
    pub fn of_cells(scaled: Value<'g>, is_blank: Value<'g>) -> Self {
        Self {
            columns: Vec::new(),
            given: scaled,
            lacks_value: is_blank,
            is_blank,
            scaled,
        }
    }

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
        let lacks_value = is_blank;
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
        let values = is_blank
            .select(median, given)
            .op("Max", &[each(|code| code.bounds()[0])]);
        let mut values = values.op("Min", &[each(|code| code.bounds()[1])]);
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
            lacks_value,
            is_blank,
            scaled: scaled.clip(-limit, limit).cast(Float),
        })
    }

    /// Has surrogates stand in for blanks, and gives each row's doubt.
    pub fn resolve(&mut self, model: &Model) -> Value<'g> {
        let (graph, columns) = (self.scaled.graph, &self.columns);
        let doubt = |column: &usize| model.doubts().iter().find(|it| it.column == *column);
        let surrogates = Vec::from_iter(columns.iter().map(|it| doubt(it)?.surrogate));
        let each = |field: fn(Surrogate) -> f32| {
            graph.vector(surrogates.iter().map(|it| it.map_or(0.0, field)))
        };
        let if_blank = columns
            .iter()
            .map(|it| doubt(it).map_or(0.0, |it| it.if_blank));
        let mut doubts = self.lacks_value.cast(Float) * graph.vector(if_blank);
        if surrogates.iter().any(Option::is_some) {
            // A column without a surrogate is its own, which is blank whenever it would be needed.
            let place = |it: Surrogate| columns.partition_point(|&column| column < it.column);
            let places = || (surrogates.iter().enumerate()).map(|(own, it)| it.map_or(own, place));
            let has_value = self.is_blank.columns(places()).op("Not", &[]);
            let stands_in = self.lacks_value.op("And", &[has_value]);
            let estimates =
                self.scaled.columns(places()) * each(|it| it.slope) + each(|it| it.intercept);
            self.scaled = stands_in.select(estimates, self.scaled);
            self.is_blank = self.is_blank.op("Xor", &[stands_in]);
            doubts = stands_in.select(each(|it| it.doubt), doubts);
        }
        doubts.row_sums()
    }
}

/// onnxruntime 1.12 has `IsNaN` only in single precision.
pub fn is_nan(value: Value) -> Value {
    value.cast(Float).op("IsNaN", &[])
}

/// onnxruntime has `Asinh` only in single precision. The clip keeps the square finite.
fn asinh(value: Value) -> Value {
    let size = value.op("Abs", &[]).clip(0.0, 1e150);
    let root = (size * size + value.graph.scalar(1.0)).op("Sqrt", &[]);
    value.op("Sign", &[]) * (size + root).op("Log", &[])
}
