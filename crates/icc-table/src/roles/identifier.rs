//! Tells columns that name rows from columns that measure them.

use super::profile::{FEW_VALUES, Profile};
use crate::{Kind, names::fold};

/// Below this many rows, distinct values prove nothing.
const FEW_ROWS: usize = 10;

/// Whether a column names its rows, as far as it has been read.
///
/// Numbers need a name that says so, or must count the rows in the first column, because
/// measurements are often all distinct too.
pub(super) fn is_identifier(name: &str, is_first: bool, profile: &Profile) -> bool {
    let is_mostly_distinct = profile.distinct() * 2 > profile.filled;
    match profile.kind() {
        Kind::Number if !profile.is_only_integers() => false,
        Kind::Number if says_identifier(name) => is_mostly_distinct || profile.has_lost_digits(),
        Kind::Number if says_pandas_index(name) => true,
        Kind::Number if says_row_number(name) => {
            profile.distinct() == profile.filled && (is_first || profile.rises)
        }
        Kind::Number => {
            is_first && profile.filled >= FEW_ROWS && profile.counts_rows() && !says_variable(name)
        }
        Kind::Category | Kind::Nominal if says_identifier(name) || fold(name) == "name" => {
            is_mostly_distinct
        }
        Kind::Category | Kind::Nominal => {
            profile.filled >= FEW_ROWS && profile.is_all_distinct() && !profile.is_prose()
        }
        _ => false,
    }
}

/// Whether text repeats too seldom to learn from.
pub(super) fn is_free_text(profile: &Profile) -> bool {
    let is_varied = profile.distinct() > FEW_VALUES && profile.distinct() * 2 > profile.filled;
    profile.kind().is_categorical()
        && (is_varied || (profile.filled >= FEW_ROWS && profile.is_all_distinct()))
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
