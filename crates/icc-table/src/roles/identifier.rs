//! Tells columns that name rows from columns that measure them.

use super::census::{Census, FEW_VALUES};
use crate::{Kind, names::fold};

/// Below this many rows, distinct values prove nothing.
const FEW_ROWS: usize = 10;

/// Whether a column names its rows, as far as it has been read.
///
/// Numbers need a name that says so, or must count the rows in the first column, because
/// measurements are often all distinct too.
pub(super) fn is_identifier(name: &str, is_first: bool, census: &Census) -> bool {
    let is_mostly_distinct = census.distinct() * 2 > census.valued() || census.is_crowded();
    match census.kind() {
        Kind::Number if !census.holds_integers() => false,
        Kind::Number if says_identifier(name) => is_mostly_distinct || census.has_lost_digits(),
        Kind::Number if says_pandas_index(name) => true,
        Kind::Number if says_row_number(name) => {
            census.distinct() == census.valued() && (is_first || census.rises)
        }
        Kind::Number if census.valued() < FEW_ROWS => false,
        Kind::Number if census.rises && says_serial_number(name) => true,
        Kind::Number => is_first && census.counts_rows() && !says_variable(name),
        Kind::Date => census.holds_dates_in_digits() && says_identifier(name) && is_mostly_distinct,
        Kind::Category | Kind::Nominal if says_identifier(name) || fold(name) == "name" => {
            is_mostly_distinct
        }
        Kind::Category | Kind::Nominal => {
            census.filled >= FEW_ROWS && census.is_all_distinct() && !census.is_prose()
        }
        _ => false,
    }
}

/// Whether a column of numbers with this name could be [one](is_identifier).
pub(super) fn may_be_identifier(name: &str, is_first: bool) -> bool {
    let says = [
        says_identifier,
        says_pandas_index,
        says_row_number,
        says_serial_number,
    ];
    is_first || says.iter().any(|says| says(name))
}

/// Whether a column has words to learn from.
pub(super) fn is_text(name: &str, census: &Census) -> bool {
    census.kind() == Kind::Text || (census.holds_phrases() && !says_identifier(name))
}

/// Whether cells repeat too seldom to be learnt as categories.
pub(super) fn is_free_text(census: &Census) -> bool {
    let is_varied = census.distinct() > FEW_VALUES && census.distinct() * 2 > census.filled;
    census.kind().is_categorical()
        && (is_varied
            || census.is_crowded()
            || (census.filled >= FEW_ROWS && census.is_all_distinct()))
}

/// `id`, `patient_id`, `ID number` and `PassengerId` do; `acid` and `humid` do not.
pub(crate) fn says_identifier(name: &str) -> bool {
    let is_id = |word: &str| {
        ["id", "uid", "uuid", "identifier"]
            .iter()
            .any(|id| word.eq_ignore_ascii_case(id))
    };
    let stem = name.strip_suffix("Id").or_else(|| name.strip_suffix("ID"));
    name.split(|letter: char| !letter.is_alphanumeric())
        .any(is_id)
        || stem.is_some_and(|stem| stem.ends_with(char::is_lowercase))
        || matches!(
            &*fold(name),
            "rowid" | "userid" | "sampleid" | "patientid" | "customerid"
        )
}

/// `EmployeeNumber`, `invoice_no`, `Order #` and `serial` do; `number_of_rooms` and `casino` do not.
fn says_serial_number(name: &str) -> bool {
    let name = name.trim_end_matches('.');
    let before_last_word = match name.ends_with(char::is_lowercase) {
        true => name.trim_end_matches(char::is_lowercase),
        false => name.trim_end_matches(char::is_uppercase),
    };
    let start = (before_last_word.strip_suffix(char::is_uppercase)).unwrap_or(before_last_word);
    let words = [
        "no", "nr", "num", "nbr", "code", "key", "ref", "serial", "seq",
    ];
    let is_one = |word: &str| words.iter().any(|known| word.eq_ignore_ascii_case(known));
    is_one(&name[start.len()..])
        || is_one(&name[before_last_word.len()..])
        || name.ends_with('#')
        || fold(name).ends_with("number")
}

fn says_row_number(name: &str) -> bool {
    matches!(
        &*fold(name),
        "#" | "index" | "idx" | "row" | "rownames" | "rownumber"
    )
}

/// What pandas calls an index that it has written or read back. Joined frames repeat theirs.
fn says_pandas_index(name: &str) -> bool {
    matches!(&*fold(name), "unnamed:0" | "indexlevel0")
}

/// Whether a name is like `x`, `x1` or `V12`. R calls its row names `X`.
fn says_variable(name: &str) -> bool {
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '_');
    name != "X" && stem.chars().count() <= 1
}
