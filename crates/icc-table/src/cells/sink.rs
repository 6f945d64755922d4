//! Collects cells into columns of the kinds that were asked for.

use super::{
    CellProblem, Clues, Markers, Notation, Spelling, format_date, format_number, is_formula_error,
    is_missing_number, notation::Amount, parse_clock, parse_date, parse_declared_date,
    parse_number, proven_decimal, read_text, trim, truth,
};
use crate::{Column, Field, Kind, Table, Text, Values, error::Fault, limits, origin::Origin};

/// One column in the making.
pub(crate) struct Sink<'a> {
    pub field: &'a Field,
    pub clues: Option<&'a Clues>,
    spelling: &'a Spelling,
    markers: Markers<'a>,
    numbers: Vec<f64>,
    text: Text,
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
        }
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
            Err(_) => Err(self.fault(&String::from_utf8_lossy(cell), CellProblem::NotUtf8)),
        }
    }

    /// What a cell of a text file would add to a column of numbers.
    pub fn read_number(&mut self, cell: &[u8]) -> Result<f64, Fault> {
        self.push_bytes(cell)?;
        Ok(self.numbers.pop().expect("the field is numeric"))
    }

    pub fn push_text(&mut self, cell: &str) -> Result<(), Fault> {
        if cell.len() > limits::CELL_BYTES {
            return Err(self.fault(cell, CellProblem::TooLong));
        }
        if self.field.kind.is_numeric() {
            self.numbers.push(self.parse(trim(cell))?);
            return Ok(());
        }
        let value = read_text(self.field.kind, cell, &self.markers);
        match value.as_deref() {
            Some(cell) if is_formula_error(cell) && self.field.kind != Kind::Verbatim => {
                return Err(self.fault(cell, CellProblem::of_formula(cell)));
            }
            value => self.text.push(value),
        }
        Ok(())
    }

    /// Adds a cell that its file stores as a number. NaN is missing.
    #[inline]
    pub fn push_number(&mut self, number: f64) -> Result<(), Fault> {
        if number.is_finite() && self.field.kind == Kind::Number {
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
            return self.push_text("");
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

    /// The number or date in a trimmed cell, or NaN if it is missing.
    fn parse(&self, cell: &str) -> Result<f64, Fault> {
        if self.markers.mark(cell) {
            return Ok(f64::NAN);
        }
        let value = match self.field.kind {
            Kind::Date => self.date(cell),
            _ => self.number(cell)?.map(|number| self.markers.blank(number)),
        };
        let value = value.or_else(|| is_missing_number(cell).then_some(f64::NAN));
        let is_declared = self.clues.is_some_and(|clues| clues.date_format.is_some());
        let problem = || match is_declared && self.field.kind == Kind::Date {
            true => CellProblem::NotAsDeclared,
            false => CellProblem::of(cell, self.field, self.spelling.decimal),
        };
        value.ok_or_else(|| self.fault(cell, problem()))
    }

    fn date(&self, cell: &str) -> Option<f64> {
        let declared = self.clues.and_then(|clues| clues.date_format.as_ref());
        let first_year = match self.field.notation {
            Notation::YearsFrom(first) => Some(first),
            _ => None,
        };
        match declared {
            Some(format) => parse_declared_date(cell, format, first_year),
            None => parse_date(cell, self.spelling.date_order, first_year),
        }
    }

    fn number(&self, cell: &str) -> Result<Option<f64>, Fault> {
        let parse = |digits| parse_number(digits, self.spelling.decimal);
        let written = match &self.field.notation {
            Notation::Unit(unit) => Amount::split(cell)
                .filter(|amount| amount.unit == unit)
                .and_then(|amount| Some(amount.value(parse(amount.digits)?))),
            Notation::Clock => parse_clock(cell),
            Notation::Truth => truth(cell).map(f64::from),
            Notation::Plain | Notation::YearsFrom(_) => {
                return parse(cell)
                    .map(|number| self.check_thousands(cell).map(|()| number))
                    .transpose();
            }
        };
        // Zero needs no unit.
        Ok(written.or_else(|| parse(cell).filter(|&number| number == 0.0)))
    }

    fn check_thousands(&self, cell: &str) -> Result<(), Fault> {
        let decimals = self.clues.and_then(|clues| clues.decimals.as_ref());
        match decimals.zip(self.spelling.decimal) {
            Some(((other, place), decimal))
                if cell.contains(decimal.other().mark()) && proven_decimal(cell).is_none() =>
            {
                let (other, place) = (other.as_str().into(), place.as_str().into());
                Err(self.fault(
                    cell,
                    CellProblem::DoubtfulThousands {
                        decimal,
                        other,
                        place,
                    },
                ))
            }
            _ => Ok(()),
        }
    }

    #[cold]
    fn fault(&self, cell: &str, problem: CellProblem) -> Fault {
        Fault::cell(&self.field.name, cell, problem)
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

/// The sinks of a file that is read row by row.
pub(crate) struct Sinks<'a> {
    /// In the order of the file's columns, of which one may feed several.
    pub by_column: Vec<Sink<'a>>,
    /// The place of each sink among the fields that were asked for.
    requested_at: Vec<usize>,
    rows: usize,
    origin: Origin,
}

impl<'a> Sinks<'a> {
    pub fn new(fields: &'a [Field], spelling: &'a Spelling, capacity: usize) -> Self {
        let mut requested_at: Vec<usize> = (0..fields.len()).collect();
        requested_at.sort_by_key(|&at| fields[at].index);
        let sink = |&at: &usize| Sink::new(&fields[at], spelling, capacity);
        Self {
            by_column: requested_at.iter().map(sink).collect(),
            requested_at,
            rows: 0,
            origin: Origin::default(),
        }
    }

    /// Counts a row whose cells were all pushed.
    #[inline]
    pub fn end_row(&mut self, line: u64) {
        self.origin.mark(self.rows, line);
        self.rows += 1;
    }

    pub fn finish(self) -> Table {
        let mut sinks: Vec<_> = self.requested_at.into_iter().zip(self.by_column).collect();
        sinks.sort_by_key(|&(at, _)| at);
        let columns = sinks.into_iter().map(|(_, sink)| sink.finish());
        Table::from_checked(columns.collect(), self.rows, self.origin)
    }
}
