//! What one cell of text looks like.

use crate::{
    Decimal, Notation,
    cells::{
        Year, is_formula_error, is_missing_number, is_quantity, is_symbol, parse_number, year_of,
    },
};

#[derive(Clone)]
pub(super) enum Look {
    Number(f64),
    /// A word that among numbers is missing.
    Gap,
    FormulaError,
    /// It has no letter or digit.
    Symbol,
    /// It has letters, and no digit.
    Name,
    /// Letters and then digits, such as `V10` or `E849.0`.
    Code,
    Date(Year),
    /// A number with something beside it, which may be a notation that is read.
    Quantity(Option<Notation>),
    Other,
}

impl Look {
    pub fn of(cell: &str, decimal: Option<Decimal>) -> Self {
        // A number under the wrong decimal mark still belongs among numbers, where it is an error.
        let marks = [decimal, Some(Decimal::Point), Some(Decimal::Comma)];
        if let Some(number) = marks.into_iter().find_map(|mark| parse_number(cell, mark)) {
            Self::Number(number)
        } else if is_missing_number(cell) {
            Self::Gap
        } else if is_formula_error(cell) {
            Self::FormulaError
        } else if is_symbol(cell) {
            Self::Symbol
        } else if !cell.contains(char::is_numeric) {
            Self::Name
        } else if let Some(year) = year_of(cell) {
            Self::Date(year)
        } else {
            match Notation::of(cell) {
                None if is_lettered_number(cell) => Self::Code,
                None if !is_quantity(cell) => Self::Other,
                notation => Self::Quantity(notation),
            }
        }
    }
}

fn is_lettered_number(cell: &str) -> bool {
    let number = cell.trim_start_matches(char::is_alphabetic);
    number.len() < cell.len() && number.bytes().all(|it| it.is_ascii_digit() || it == b'.')
}
