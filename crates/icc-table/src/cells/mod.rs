//! From the text of a cell to its value.

mod date;
mod markers;
mod notation;
mod number;
mod problem;
mod sink;
mod sinks;
mod spelling;
mod time;

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

pub use date::WEEKDAYS;
pub(crate) use date::{
    Year, could_be_date, date_in_digits, format_date, is_compact, parse_date, parse_declared_date,
    proven_order, year_of,
};
pub(crate) use markers::Markers;
pub use notation::Notation;
pub(crate) use notation::is_sign;
pub(crate) use number::{
    could_be_number, format_number, is_quantity, parse_number, proven_decimal,
};
pub use problem::CellProblem;
#[cfg(feature = "xlsx")]
pub(crate) use problem::UNCALCULATED;
pub(crate) use sink::Sink;
pub(crate) use sinks::Sinks;
pub use spelling::Spelling;
#[cfg(feature = "parquet")]
pub(crate) use spelling::end_cells;
pub(crate) use spelling::{Clues, digits};
pub(crate) use time::{DAYS_PER_YEAR, parse_clock, time_in_digits};

use crate::Kind;

/// The category of a tick box that is not ticked.
const UNTICKED: &str = "(blank)";

/// The cells that are missing in any feature column.
const MISSING_MARKERS: [&str; 12] = [
    "", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N",
];

#[inline]
pub(crate) fn is_missing_marker(cell: &str) -> bool {
    MISSING_MARKERS.contains(&cell)
}

/// Whether a cell is missing among numbers or dates, where words such as `None` are no category.
pub(crate) fn is_missing_number(cell: &str) -> bool {
    let words = [
        "na", "n/a", "n.a.", "nan", "-nan", "nat", "null", "none", ".",
    ];
    is_missing_marker(cell) || words.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// Whether a cell has no letter or digit, as `-` and `**` have not.
pub(crate) fn is_symbol(cell: &str) -> bool {
    !cell.contains(char::is_alphanumeric)
}

/// A cell without surrounding spaces, or the NULs that fixed-width exports leave.
#[inline]
pub(crate) fn trim(cell: &str) -> &str {
    match cell.as_bytes() {
        [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => cell,
        _ => cell.trim_matches(|letter: char| letter.is_whitespace() || letter == '\0'),
    }
}

/// Whether a cell is what a spreadsheet shows for a formula that failed. `#N/A` is missing instead.
#[inline]
pub(crate) fn is_formula_error(cell: &str) -> bool {
    cell.starts_with('#')
        && matches!(
            cell,
            "#REF!"
                | "#DIV/0!"
                | "#VALUE!"
                | "#NAME?"
                | "#NUM!"
                | "#NULL!"
                | "#SPILL!"
                | "#CALC!"
                | problem::UNCALCULATED
        )
}

/// Whether a cell is digits with a leading zero, as no number is written.
pub(crate) fn is_code(cell: &str) -> bool {
    cell.len() > 1 && cell.starts_with('0') && cell.bytes().all(|byte| byte.is_ascii_digit())
}

pub(crate) fn truth(cell: &str) -> Option<bool> {
    let is = |word: &str| cell.eq_ignore_ascii_case(word);
    (is("true") || is("false")).then(|| is("true"))
}

/// The value of a cell in a column of text, unless it is missing.
#[inline]
pub(crate) fn read_text<'a>(kind: Kind, cell: &'a str, markers: &Markers) -> Option<Cow<'a, str>> {
    let cell = trim(cell);
    let is_missing = match kind {
        Kind::Verbatim => cell.is_empty(),
        Kind::Label | Kind::Nominal => markers.mark(cell),
        _ => is_missing_marker(cell) || markers.mark(cell),
    };
    match kind {
        _ if is_missing => (kind == Kind::Tick).then_some(UNTICKED.into()),
        Kind::Verbatim => Some(cell.into()),
        Kind::Label => Some(composed(cell)),
        _ => Some(category(cell)),
    }
}

/// One spelling for what programs write in several ways.
fn category(cell: &str) -> Cow<'_, str> {
    let truth = truth(cell).map(|truth| if truth { "true" } else { "false" });
    let whole = cell
        .strip_suffix(".0")
        .filter(|whole| whole.parse::<i64>().is_ok());
    composed(truth.or(whole).unwrap_or(cell))
}

/// The same text whether its accents were stored with their letters or apart.
pub(crate) fn composed(cell: &str) -> Cow<'_, str> {
    match cell.is_ascii() {
        true => Cow::Borrowed(cell),
        false => Cow::Owned(cell.nfc().collect()),
    }
}
