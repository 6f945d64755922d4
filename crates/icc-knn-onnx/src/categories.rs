//! From a category's text to its row in a table.

use icc_knn::{Model, encoding::CategoryCode};

use crate::{
    Error,
    graph::{Value, int, ints, strings},
    proto::DataType::{Double, Int64},
    text,
};

/// The rows of a table for [`look_up`]: a new category's, a blank's, and then the categories'.
pub const NEW: usize = 0;
pub const BLANK: usize = 1;
pub const FIRST_CATEGORY: usize = 2;

/// For each cell of the feature at `column`, its row of `table`. A category past the table's end
/// takes the last row.
///
/// A graph cannot tidy text, so it lists each category's usual spellings, with the row that the
/// model itself finds for each.
pub fn look_up<'g>(
    model: &Model,
    column: usize,
    code: &CategoryCode,
    input: Value<'g>,
    table: &[f32],
    width: usize,
) -> Result<Value<'g>, Error> {
    if let Some(lexicon) = &code.lexicon {
        let rows = text::category_rows(code, lexicon, input)
            .cast(Double)
            .clip(0.0, (table.len() / width - 1) as f64)
            .cast(Int64);
        return Ok(input.graph.matrix(table, width).rows_at(rows.squeezed()));
    }
    let last = table.len() / width - 1;
    let row = |place: Option<usize>| place.map_or(BLANK, |at| last.min(FIRST_CATEGORY + at));
    let listed = model.spellings(column)?.into_iter();
    let (keys, rows): (Vec<_>, Vec<_>) = listed.map(|(key, place)| (key, row(place))).unzip();
    let encoder = vec![
        strings("keys_strings", keys),
        ints("values_int64s", rows),
        int("default_int64", NEW as i64),
    ];
    let rows = input.with("LabelEncoder", encoder).squeezed();
    Ok(input.graph.matrix(table, width).rows_at(rows))
}
