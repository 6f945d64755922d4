//! From a category's text to its row in a table.

use std::collections::BTreeSet;

use icc_knn::{Column, Model, Table, encoding::CategoryCode};
use icc_table::{Schema, Vocabulary};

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
    let (schema, names) = (model.schema(), code.categories.iter().chain(&code.rare));
    let field = &schema.features[column];
    let mut spellings = BTreeSet::from_iter(schema.spelling.missing_texts().flat_map(variants));
    spellings.extend(["true", "false", "0", "1"].into_iter().flat_map(variants));
    spellings.extend(names.clone().flat_map(|name| variants(name)));

    let alone = Schema {
        spelling: schema.spelling.clone(),
        ..Schema::of_kinds([(field.name.as_str(), field.kind)].into_iter())
    };
    let cells = Table::new(vec![Column::text(&field.name, &spellings)])?;
    let cells = alone.conform(&cells)?;
    let cells = cells.columns()[0].values.as_text().expect("categories");
    let (known, last) = (Vocabulary::new(names), table.len() / width - 1);
    let row = |cell: Option<&str>| match cell {
        Some(name) => (known.category(name)).map_or(NEW, |at| last.min(FIRST_CATEGORY + at)),
        None => BLANK,
    };
    // The blank is always listed, since an encoder needs at least one key.
    let listed = spellings.into_iter().zip(cells.iter().map(row));
    let (keys, rows): (Vec<_>, Vec<_>) =
        (listed.filter(|(key, row)| *row != NEW || key.is_empty())).unzip();

    let encoder = vec![
        strings("keys_strings", keys),
        ints("values_int64s", rows),
        int("default_int64", NEW as i64),
    ];
    let rows = input.with("LabelEncoder", encoder).squeezed();
    Ok(input.graph.matrix(table, width).rows_at(rows))
}

/// A name in each usual letter case, and a whole number as a column of numbers prints it.
fn variants(name: &str) -> Vec<String> {
    let mut variants = vec![name.to_owned()];
    if let Ok(whole) = name.parse::<i64>() {
        variants.extend([format!("{name}.0"), whole.to_string(), format!("{whole}.0")]);
    } else if !name.starts_with('#') {
        // In capitals, `#ref!` would be a spreadsheet's error.
        let (first, rest) = name.split_at(name.chars().next().map_or(0, char::len_utf8));
        let capitalised = first.to_uppercase() + &rest.to_lowercase();
        variants.extend([name.to_lowercase(), name.to_uppercase(), capitalised]);
    }
    variants
}
