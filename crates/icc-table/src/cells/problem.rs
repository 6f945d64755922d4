//! Why a cell cannot be read, and what to do about it.

use super::{could_be_date, could_be_number, is_formula_error, is_quantity, notation::Amount};
use crate::{
    Decimal, Field, Kind, Message, Notation,
    Remedy::{self, Categorical, Edit, Ignore, MarkMissing},
    error::quoted,
    limits,
};

/// Stands in a sheet for a formula that was saved without its result.
pub(crate) const UNCALCULATED: &str = "#UNCALCULATED!";

/// Why a cell cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CellProblem {
    /// Its bytes are not UTF-8.
    NotUtf8,
    /// It passes the limit on a cell's size.
    TooLong,
    /// It is a spreadsheet's error, such as `#REF!`.
    FormulaError,
    /// It is a formula that was saved without its result.
    Uncalculated,
    /// It is a date whose day and month could be swapped.
    DoubtfulDate,
    /// It is a number among dates.
    NumberAmongDates,
    /// It is no date.
    NotADate,
    /// It is no date in the format that its file declares.
    NotAsDeclared,
    /// It is no time of day, as the others are.
    NotATime,
    /// Its comma may mark decimals or thousands.
    DoubtfulComma,
    /// It does not have the others' decimal mark, which is given.
    OtherDecimalMark(Decimal),
    /// What would group its thousands may as well mark decimals.
    DoubtfulThousands {
        /// The mark that the column's decimals have.
        decimal: Decimal,
        /// A cell that has it.
        other: Box<str>,
        /// That cell's line or row.
        place: Box<str>,
    },
    /// It is infinite.
    NotFinite,
    /// Its digits are not ASCII.
    ForeignDigits,
    /// It lacks the column's sign or unit, which is given.
    OtherUnit(String),
    /// It has a sign or unit, and the column has none.
    StrayUnit,
    /// It is some other text among numbers.
    NotANumber,
    /// It is a JSON list or object.
    Nested,
}

impl CellProblem {
    /// Why `cell` gave no value in a column of numbers or dates.
    pub(super) fn of(cell: &str, field: &Field, decimal: Option<Decimal>) -> Self {
        let digits = match (&field.notation, Amount::split(cell)) {
            (Notation::Unit(unit), Some(amount)) if amount.unit == unit => Some(amount.digits),
            (Notation::Unit(_) | Notation::Clock | Notation::Truth, _) => None,
            _ => Some(cell),
        };
        match (field.kind, &field.notation) {
            _ if is_formula_error(cell) => Self::of_formula(cell),
            (Kind::Date, _) if could_be_date(cell) => Self::DoubtfulDate,
            (Kind::Date, _) if could_be_number(cell) => Self::NumberAmongDates,
            (Kind::Date, _) => Self::NotADate,
            (_, Notation::Clock | Notation::ClockDigits(_)) => Self::NotATime,
            _ if digits.is_some_and(could_be_number) => {
                decimal.map_or(Self::DoubtfulComma, Self::OtherDecimalMark)
            }
            (_, Notation::Unit(unit)) if is_quantity(cell) => Self::OtherUnit(unit.clone()),
            _ if cell.parse::<f64>().is_ok_and(|number| !number.is_finite()) => Self::NotFinite,
            _ if cell.contains(|letter: char| letter.is_numeric() && !letter.is_ascii()) => {
                Self::ForeignDigits
            }
            _ if is_quantity(cell) && !could_be_number(cell) => Self::StrayUnit,
            _ => Self::NotANumber,
        }
    }

    pub(super) fn of_formula(cell: &str) -> Self {
        match cell {
            UNCALCULATED => Self::Uncalculated,
            _ => Self::FormulaError,
        }
    }

    /// What to say of `cell`.
    pub(crate) fn message(&self, cell: &str) -> Message {
        const CORRECT: Remedy = Edit("correct it");
        const LEAVE_OUT: [Remedy; 2] = [Categorical, Ignore];
        let cell = quoted(cell);
        let say =
            |words: &str, remedies: &[Remedy]| Message::new(format!("{cell} {words}"), remedies);
        let other_mark = |mark: Decimal| Remedy::Decimal(Some(mark.other()));
        match self {
            Self::NotUtf8 => crate::error::not_utf8(&cell),
            Self::TooLong => {
                let limit = limits::CELL_BYTES >> 20;
                say(&format!("is longer than the limit of {limit} MiB"), &[])
            }
            Self::FormulaError => say(
                "is a spreadsheet's error",
                &[Edit("correct the formula"), MarkMissing],
            ),
            Self::Uncalculated => Message::new(
                "the cell holds a formula that was saved without its result",
                &[
                    Edit("open the workbook in a spreadsheet program and save it again"),
                    Ignore,
                ],
            ),
            Self::DoubtfulDate => say("may have the day or the month first", &[Remedy::DateOrder]),
            Self::NumberAmongDates => say(
                "is a number where dates are expected; if it is a spreadsheet's day number,",
                &[Edit("format the column as dates")],
            ),
            Self::NotADate => say(
                "is not a date",
                &[Edit("spell it like 2024-01-31"), MarkMissing],
            ),
            Self::NotAsDeclared => say(
                "is not a date in the format that the file declares",
                &[CORRECT, MarkMissing],
            ),
            Self::NotATime => say(
                "is not a time, as the others are",
                &[Edit("spell it like 08:15:00"), MarkMissing],
            ),
            Self::DoubtfulComma => say(
                "has a comma that may mark decimals or thousands",
                &[Remedy::Decimal(None)],
            ),
            Self::OtherDecimalMark(mark) => say(
                &format!("is not a number with a decimal {mark}, as the others are"),
                &[CORRECT, other_mark(*mark)],
            ),
            Self::DoubtfulThousands {
                decimal,
                other,
                place,
            } => say(
                &format!(
                    "has a {} that may mark decimals or thousands, and {} in {place} has a \
                     decimal {decimal}",
                    decimal.other(),
                    quoted(other)
                ),
                &[Edit("spell them alike"), Remedy::Decimal(Some(*decimal))],
            ),
            Self::NotFinite => say("is not a finite number", &[CORRECT, MarkMissing]),
            Self::ForeignDigits => say(
                "is not a number in the plain digits 0 to 9",
                &[Edit("type it again")],
            ),
            Self::OtherUnit(unit) => say(
                &format!("is not in {}, the sign or unit of its column", quoted(unit)),
                &[&[Edit("convert it")][..], &LEAVE_OUT].concat(),
            ),
            Self::StrayUnit => say(
                "is not a plain number",
                &[
                    &[Edit("remove the unit or sign beside the digits")][..],
                    &LEAVE_OUT,
                ]
                .concat(),
            ),
            Self::Nested => say(
                "is a list or an object",
                &[Edit("give each of its values a key of its own"), Ignore],
            ),
            Self::NotANumber => say(
                "is not a number",
                &[CORRECT, MarkMissing, Categorical, Ignore],
            ),
        }
    }
}
