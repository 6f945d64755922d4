//! How a category may be written, for the exported forms of a model, which cannot tidy text.

use std::collections::BTreeSet;

use icc_table::{Column, Schema, Table, Vocabulary};

use super::Model;
use crate::{Result, encoding::Code};

impl Model {
    /// The usual spellings of the categories of one `feature`, each with the place that the model finds for it, and those
    /// of a blank, with `None`. The empty text is always among them, and a number has only blanks.
    #[doc(hidden)]
    pub fn spellings(&self, feature: usize) -> Result<Vec<(String, Option<usize>)>> {
        let (schema, field) = (self.schema(), &self.schema().features[feature]);
        let mut spellings = BTreeSet::from_iter(
            schema
                .spelling
                .missing_texts()
                .chain([""])
                .flat_map(variants),
        );
        let Code::Category(code) = &self.encoding().codes()[feature] else {
            return Ok(spellings.into_iter().map(|it| (it, None)).collect());
        };
        let names = code.categories.iter().chain(&code.rare);
        spellings.extend(["true", "false", "0", "1"].into_iter().flat_map(variants));
        spellings.extend(names.clone().flat_map(|name| variants(name)));
        let alone = Schema {
            spelling: schema.spelling.clone(),
            ..Schema::of_kinds([(field.name.as_str(), field.kind)].into_iter())
        };
        let cells = Table::new(vec![Column::text(&field.name, &spellings)])?;
        let (cells, known) = (alone.conform(&cells)?, Vocabulary::new(names));
        let cells = cells.columns()[0]
            .values
            .as_text()
            .into_iter()
            .flat_map(|it| it.iter());
        let place = |(spelling, cell): (String, Option<&str>)| match cell
            .map(|name| known.category(name))
        {
            Some(None) if !spelling.is_empty() => None,
            found => Some((spelling, found.flatten())),
        };
        Ok(spellings.into_iter().zip(cells).filter_map(place).collect())
    }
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
