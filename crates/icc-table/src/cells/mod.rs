//! From the text of a cell to its value.

mod date;
mod number;
mod sink;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

pub(crate) use date::{could_be_date, format_date, parse_date, proven_order};
pub(crate) use number::{
    could_be_number, format_number, is_quantity, parse_number, proven_decimal,
};
pub(crate) use sink::{Sink, Sinks};

use crate::{DateOrder, Decimal};

/// How one file spells its values.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spelling {
    /// The decimal mark, if it is known.
    pub decimal: Option<Decimal>,
    /// The order of day and month, if it is known.
    pub date_order: Option<DateOrder>,
    /// The user's own missing markers.
    pub missing: Vec<String>,
}

/// Whether a cell is missing in any feature column.
fn is_missing_marker(cell: &str) -> bool {
    matches!(
        cell,
        "" | "?" | "NA" | "N/A" | "n/a" | "#N/A" | "<NA>" | "NaN" | "nan" | "NULL" | "null" | "\\N"
    )
}

/// Whether a cell is missing among numbers or dates, where words such as `None` are no category.
pub(crate) fn is_missing_number(cell: &str) -> bool {
    let words = [
        "na", "n/a", "n.a.", "nan", "-nan", "nat", "null", "none", ".",
    ];
    is_missing_marker(cell) || words.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// A cell without surrounding spaces, or the NULs that fixed-width exports leave.
pub(crate) fn trim(cell: &str) -> &str {
    cell.trim_matches(|letter: char| letter.is_whitespace() || letter == '\0')
}

/// The category in a trimmed cell, with one spelling for what programs write in several ways.
pub(crate) fn category(cell: &str) -> Option<Cow<'_, str>> {
    let truth = ["true", "false"]
        .into_iter()
        .find(|truth| cell.eq_ignore_ascii_case(truth));
    let whole = cell
        .strip_suffix(".0")
        .filter(|whole| whole.parse::<i64>().is_ok());
    (!is_missing_marker(cell)).then(|| composed(truth.or(whole).unwrap_or(cell)))
}

/// The same text whether its accents were stored with their letters or apart.
fn composed(cell: &str) -> Cow<'_, str> {
    match cell.is_ascii() {
        true => Cow::Borrowed(cell),
        false => Cow::Owned(cell.nfc().collect()),
    }
}
