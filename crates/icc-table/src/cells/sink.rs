//! Collects cells into columns of the kinds that were asked for.

use icc_kernels::Word;

use super::{
    CellProblem, Clues, Markers, Notation, Spelling, category, date_in_digits, format_date,
    format_number, is_code, is_formula_error, is_missing_number, is_symbol, notation::Amount,
    parse_clock, parse_date, parse_declared_date, parse_number, proven_decimal, read_text,
    time_in_digits, trim, truth,
};
use crate::{Column, Field, Kind, Text, Values, batch::Stray, error::Fault, limits};

/// One column in the making.
pub(crate) struct Sink<'a> {
    pub field: &'a Field,
    pub clues: Option<&'a Clues>,
    pub spelling: &'a Spelling,
    markers: Markers<'a>,
    numbers: Vec<f64>,
    text: Text,
    /// Whether a number that is stored as one is its own value.
    takes_numbers: bool,
    /// Without this list, a cell that cannot be read is an error.
    pub strays: Option<Vec<Stray>>,
}

impl<'a> Sink<'a> {
    pub fn new(field: &'a Field, spelling: &'a Spelling, capacity: usize) -> Self {
        Self {
            field,
            clues: None,
            spelling,
            markers: Markers::new(spelling),
            numbers: Vec::with_capacity(if field.kind.is_numeric() { capacity } else { 0 }),
            text: Text::default(),
            takes_numbers: field.kind == Kind::Number
                && !matches!(field.notation, Notation::ClockDigits(_)),
            strays: None,
        }
    }

    /// The same, but it leaves a blank for a cell that cannot be read, and goes on.
    pub fn noting_strays(self) -> Self {
        let strays = Some(Vec::new());
        Self { strays, ..self }
    }

    pub fn rows(&self) -> usize {
        self.numbers.len() + self.text.len()
    }

    /// Whether [`push_plain`](Self::push_plain) may be used for a cell of text.
    pub fn takes_plain_numbers(&self) -> bool {
        (self.field.kind, &self.field.notation) == (Kind::Number, &Notation::Plain)
            && !self.markers.has_numbers()
    }

    /// Adds a finite number with no further checks.
    #[inline]
    pub fn push_plain(&mut self, number: f64) {
        self.numbers.push(number);
    }

    /// Adds a cell of a text file.
    pub fn push_bytes(&mut self, cell: &[u8]) -> Result<(), Fault> {
        match str::from_utf8(cell) {
            Ok(cell) => self.push_text(cell),
            Err(_) => self.refuse(&String::from_utf8_lossy(cell), CellProblem::NotUtf8),
        }
    }

    /// What a cell of a text file would add to a column of numbers.
    pub fn read_number(&mut self, cell: &[u8]) -> Result<f64, Fault> {
        self.push_bytes(cell)?;
        Ok(self.numbers.pop().expect("the field is numeric"))
    }

    pub fn push_text(&mut self, cell: &str) -> Result<(), Fault> {
        if cell.len() > limits::CELL_BYTES {
            return self.refuse(cell, CellProblem::TooLong);
        }
        if self.field.kind.is_numeric() {
            return self.push_numeric(trim(cell));
        }
        let value = read_text(self.field.kind, cell, &self.markers);
        match value.as_deref() {
            Some(cell) if is_formula_error(cell) && self.field.kind != Kind::Verbatim => {
                return self.refuse(cell, CellProblem::of_formula(cell));
            }
            value => self.text.push(value),
        }
        Ok(())
    }

    /// Adds a cell that its file stores as a number. NaN is missing.
    #[inline]
    pub fn push_number(&mut self, number: f64) -> Result<(), Fault> {
        if number.is_finite() && self.takes_numbers {
            self.push_plain(self.markers.blank(number));
            return Ok(());
        }
        self.push_other_number(number)
    }

    /// Adds a whole number, which as text keeps digits that an `f64` would lose.
    #[inline]
    pub fn push_integer(&mut self, number: i128) -> Result<(), Fault> {
        match i32::try_from(number) {
            Ok(small) => self.push_number(small.into()),
            Err(_) if self.field.kind == Kind::Number => self.push_number(number as f64),
            Err(_) => self.push_text(&number.to_string()),
        }
    }

    /// Adds a number that its file stores in decimal, which as text keeps every digit.
    pub fn push_digits(&mut self, digits: &str) -> Result<(), Fault> {
        match parse_number(digits, None).filter(|_| self.field.kind == Kind::Number) {
            Some(number) => self.push_number(number),
            None => self.push_text(digits),
        }
    }

    /// Adds a cell that its file stores as a date, given in days since 1970.
    #[cfg_attr(not(any(feature = "parquet", feature = "xlsx")), allow(dead_code))]
    pub fn push_date(&mut self, days: f64) -> Result<(), Fault> {
        if self.field.kind == Kind::Date {
            self.numbers.push(days);
            return Ok(());
        }
        self.push_text(&format_date(days).unwrap_or_default())
    }

    fn push_other_number(&mut self, number: f64) -> Result<(), Fault> {
        if number.is_nan() {
            let word = number
                .word()
                .and_then(|at| self.field.words.get(usize::from(at)));
            return self.push_text(word.map_or("", String::as_str));
        }
        let (mut double, mut single) = (zmij::Buffer::new(), zmij::Buffer::new());
        match format_number(number, &mut double) {
            // The digits that widening added to a 32-bit number were never written.
            long if long.len() > 15
                && number.fract() != 0.0
                && f64::from(number as f32) == number =>
            {
                self.push_text(format_number(number as f32, &mut single))
            }
            text => self.push_text(text),
        }
    }

    /// Adds a trimmed cell to a column of numbers or dates.
    fn push_numeric(&mut self, cell: &str) -> Result<(), Fault> {
        let value = match self.field.kind {
            _ if self.markers.mark(cell) => Ok(Some(f64::NAN)),
            Kind::Date => Ok(self.date(cell)),
            _ => self.number(cell),
        };
        let word = || self.field.words.iter().position(|it| *it == category(cell));
        let value = match value {
            Err(problem) => return self.refuse(cell, problem),
            Ok(Some(value)) => {
                if is_code(cell) && self.takes_numbers {
                    self.note(cell, None);
                }
                value
            }
            Ok(None) if is_missing_number(cell) => f64::NAN,
            Ok(None) if word().is_some() => word().map_or(f64::NAN, |at| f64::of_word(at as u8)),
            Ok(None) if is_symbol(cell) => {
                self.note(cell, None);
                f64::NAN
            }
            Ok(None) => return self.refuse(cell, self.problem(cell)),
        };
        self.numbers.push(value);
        Ok(())
    }

    fn problem(&self, cell: &str) -> CellProblem {
        let is_declared = self.clues.is_some_and(|clues| clues.date_format.is_some());
        match is_declared && self.field.kind == Kind::Date {
            true => CellProblem::NotAsDeclared,
            false => CellProblem::of(cell, self.field, self.spelling.decimal),
        }
    }

    fn date(&self, cell: &str) -> Option<f64> {
        let declared = self.clues.and_then(|clues| clues.date_format.as_ref());
        let first_year = match self.field.notation {
            Notation::YearsFrom(first) => Some(first),
            _ => None,
        };
        let moment = match declared {
            Some(format) => parse_declared_date(cell, format, first_year),
            None => parse_date(cell, self.spelling.date_order, first_year),
        };
        let in_digits = || {
            date_in_digits(parse_number(cell, self.spelling.decimal)?)
                .filter(|_| declared.is_none())
        };
        moment
            .map(|it| it.days(self.spelling.in_utc))
            .or_else(in_digits)
    }

    fn number(&self, cell: &str) -> Result<Option<f64>, CellProblem> {
        let parse = |digits| parse_number(digits, self.spelling.decimal);
        let written = match &self.field.notation {
            Notation::Unit(unit) => Amount::split(cell)
                .filter(|amount| amount.unit == unit)
                .and_then(|amount| Some(amount.value(parse(amount.digits)?))),
            Notation::Clock => parse_clock(cell),
            // A spreadsheet drops the leading zeros, and a typed file stores a share of a day.
            Notation::ClockDigits(digits) => match parse(cell) {
                Some(days @ 0.0..1.0) => Some(days),
                Some(number) => time_in_digits(number, *digits),
                None => parse_clock(cell),
            },
            Notation::Truth => truth(cell).map(f64::from),
            Notation::Plain | Notation::YearsFrom(_) => match parse(cell) {
                Some(number) => Some(self.check_thousands(cell).map(|()| number)?),
                None => return Ok(None),
            },
        };
        // Zero needs no unit.
        let number = written.or_else(|| parse(cell).filter(|&number| number == 0.0));
        Ok(number.map(|number| self.markers.blank(number)))
    }

    fn check_thousands(&self, cell: &str) -> Result<(), CellProblem> {
        let decimals = self.clues.and_then(|clues| clues.decimals.as_ref());
        match decimals.zip(self.spelling.decimal) {
            Some(((other, place), decimal))
                if cell.contains(decimal.other().mark()) && proven_decimal(cell).is_none() =>
            {
                let (other, place) = (other.as_str().into(), place.as_str().into());
                Err(CellProblem::DoubtfulThousands {
                    decimal,
                    other,
                    place,
                })
            }
            _ => Ok(()),
        }
    }

    /// Takes a cell that cannot be read.
    #[cold]
    pub fn refuse(&mut self, cell: &str, problem: CellProblem) -> Result<(), Fault> {
        if self.strays.is_none() {
            return Err(Fault::cell(&self.field.name, cell, problem));
        }
        self.note(cell, Some(problem));
        self.push_text("")
    }

    /// Lists the cell that is about to be added.
    fn note(&mut self, cell: &str, problem: Option<CellProblem>) {
        let row = self.rows();
        if let Some(strays) = &mut self.strays {
            let cell = cell.to_owned();
            strays.push(Stray { row, cell, problem });
        }
    }

    /// Fills the last row, whose cells may have stood in other columns and so prove nothing.
    pub(super) fn abandon_row(&mut self, row: usize) {
        if let Some(strays) = &mut self.strays {
            strays.pop_if(|stray| stray.row == row);
        }
        if self.rows() == row {
            self.push_text("").expect("a blank is always read");
        }
    }

    pub fn finish(self) -> Column {
        Column {
            name: self.field.name.clone(),
            values: match self.field.kind.is_numeric() {
                true => Values::Numbers(self.numbers),
                false => Values::Text(self.text),
            },
        }
    }
}
