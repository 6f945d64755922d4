//! Numbers that are written as amounts, per cents, times or truth values.

use serde::{Deserialize, Serialize};

use super::{could_be_number, is_missing_number, parse_clock, trim, truth};
use crate::error::quoted;

const CURRENCY_CODES: [&str; 12] = [
    "USD", "EUR", "GBP", "JPY", "CNY", "CHF", "CAD", "AUD", "INR", "SEK", "NOK", "DKK",
];
const LONGEST_UNIT: usize = 8;
/// The cells that show how a model's column is written in new rows.
const TELLING_CELLS: usize = 32;

/// How the text of a column of numbers or dates is written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Notation {
    /// Bare numbers, or dates whose two-digit years run from 1970.
    #[default]
    Plain,
    /// Numbers beside this currency sign or unit. Per cents are divided by 100.
    Unit(String),
    /// Times of day or durations, such as `08:15:00`, which count in days.
    Clock,
    /// `true` and `false` for 1 and 0.
    Truth,
    /// Dates whose two-digit years stand for the hundred years from this one.
    YearsFrom(u32),
    /// Times of day in this many digits, such as `0815` or `081500`, which count in days.
    ClockDigits(u32),
}

impl Notation {
    /// How one trimmed cell writes a number, if it does.
    pub(crate) fn of(cell: &str) -> Option<Self> {
        if could_be_number(cell) {
            Some(Self::Plain)
        } else if parse_clock(cell).is_some() {
            Some(Self::Clock)
        } else if truth(cell).is_some() {
            Some(Self::Truth)
        } else {
            let amount = Amount::split(cell).filter(|amount| could_be_number(amount.digits))?;
            Some(Self::Unit(amount.unit.to_owned()))
        }
    }

    /// What to tell a user of a column of numbers that is read so.
    pub(crate) fn note(&self, column: &str) -> Option<String> {
        let meaning = match self {
            Self::Unit(unit) if unit == "%" => "per cents, so 50% is 0.5".to_owned(),
            Self::Unit(unit) => format!("numbers in {}", quoted(unit)),
            Self::Clock => "times, counted in days".to_owned(),
            Self::ClockDigits(_) => "times of day without colons, counted in days".to_owned(),
            Self::Truth => "1 for true and 0 for false".to_owned(),
            Self::Plain | Self::YearsFrom(_) => return None,
        };
        Some(format!("read {} as {meaning}", quoted(column)))
    }

    /// How to read new `cells` for a column of numbers that was trained on in this notation.
    ///
    /// Typed formats store bare numbers where text shows a currency, a per cent or a time, so those
    /// stand for each other. A unit of measurement must be the one of training, or absent.
    pub(crate) fn for_new(&self, cells: &[String]) -> Self {
        let cells = cells.iter().map(|cell| trim(cell));
        let telling = cells.filter(|cell| *cell != "0" && !is_missing_number(cell));
        let mut found = Vec::from_iter(telling.take(TELLING_CELLS).filter_map(Self::of));
        found.sort_unstable();
        let commonest = found.chunk_by(Self::eq).rev().max_by_key(|same| same.len());
        match (self, commonest.map(|same| &same[0])) {
            (Self::ClockDigits(_), _) => self.clone(),
            (_, Some(Self::Plain)) => Self::Plain,
            (Self::Plain, Some(Self::Unit(unit))) if !is_sign(unit) => Self::Plain,
            (Self::Plain, Some(found)) => found.clone(),
            _ => self.clone(),
        }
    }
}

/// Whether a unit is a currency or per cent.
pub(crate) fn is_sign(unit: &str) -> bool {
    unit == "%" || unit.ends_with(is_currency_sign) || CURRENCY_CODES.contains(&unit)
}

fn is_currency_sign(letter: char) -> bool {
    matches!(letter, '$' | '¢'..='¥' | '฿' | '\u{20a0}'..='\u{20c0}' | '￥')
}

/// A cell such as `$12,290`, `-€5`, `($5.00)`, `12.5%` or `39.1 mm`, in its parts.
pub(crate) struct Amount<'a> {
    /// Not yet known to be a number.
    pub digits: &'a str,
    pub unit: &'a str,
    /// Whether a minus or an accountant's brackets stand outside the digits.
    is_negated: bool,
}

impl<'a> Amount<'a> {
    pub fn split(cell: &'a str) -> Option<Self> {
        let bracketed = cell
            .strip_prefix('(')
            .and_then(|rest| rest.strip_suffix(')'));
        let cell = bracketed.unwrap_or(cell);
        let (is_negated, cell) = match cell.strip_prefix(['-', '−']) {
            Some(_) if bracketed.is_some() => return None,
            Some(rest) => (true, rest),
            None => (bracketed.is_some(), cell),
        };
        let start =
            cell.find(|letter: char| letter.is_ascii_digit() || "-−+.,".contains(letter))?;
        let end = cell.rfind(|letter: char| letter.is_ascii_digit())? + 1;
        let (before, after) = (&cell[..start], cell[end..].trim_start());
        let unit = match (before.trim_end(), after) {
            // `USD500` is as likely a code.
            (sign, "") if is_sign(sign) && !before.ends_with(char::is_alphabetic) => sign,
            ("", unit) if is_sign(unit) || is_unit(unit) => unit,
            _ => return None,
        };
        let digits = cell.get(start..end)?;
        (unit.chars().count() <= LONGEST_UNIT).then_some(Self {
            digits,
            unit,
            is_negated,
        })
    }

    /// Its value, given that of its digits.
    pub fn value(&self, digits: f64) -> f64 {
        let value = if self.unit == "%" {
            digits / 100.0
        } else {
            digits
        };
        if self.is_negated { -value } else { value }
    }
}

fn is_unit(text: &str) -> bool {
    let starts = |letter: char| letter.is_alphabetic() || "°‰".contains(letter);
    text.starts_with(starts)
        && text
            .chars()
            .all(|letter| starts(letter) || "/²³.·".contains(letter))
}
