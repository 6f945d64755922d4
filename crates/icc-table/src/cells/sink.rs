//! Collects cells into columns of the kinds that were asked for.

use super::{
    Spelling, category, composed, could_be_date, could_be_number, format_date, format_number,
    is_missing_number, is_quantity, parse_date, parse_number, trim,
};
use crate::{
    Column, Decimal, Field, Kind, Table, Text, Values,
    error::{Fault, NOT_UTF8, quoted},
    limits,
    origin::Origin,
};

/// One column in the making.
pub(crate) struct Sink<'a> {
    pub field: &'a Field,
    spelling: &'a Spelling,
    /// The user's missing markers that are numbers, so that -999 also covers -999.0.
    missing_numbers: Vec<f64>,
    numbers: Vec<f64>,
    text: Text,
}

impl<'a> Sink<'a> {
    pub fn new(field: &'a Field, spelling: &'a Spelling, capacity: usize) -> Self {
        let markers = spelling.missing.iter();
        let is_numeric = matches!(field.kind, Kind::Number | Kind::Date);
        Self {
            field,
            spelling,
            missing_numbers: markers
                .filter_map(|text| parse_number(text, None))
                .collect(),
            numbers: Vec::with_capacity(if is_numeric { capacity } else { 0 }),
            text: Text::default(),
        }
    }

    /// Whether [`push_plain`](Self::push_plain) may be used.
    pub fn takes_plain_numbers(&self) -> bool {
        self.field.kind == Kind::Number && self.missing_numbers.is_empty()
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
            Err(_) => Err(self.fault(&String::from_utf8_lossy(cell), NOT_UTF8)),
        }
    }

    pub fn push_text(&mut self, cell: &str) -> Result<(), Fault> {
        if cell.len() > limits::CELL_BYTES {
            let limit = limits::CELL_BYTES >> 20;
            return Err(self.fault(cell, &format!("is longer than the limit of {limit} MiB")));
        }
        let cell = trim(cell);
        let is_marked = cell.is_empty() || self.is_marked(cell);
        match self.field.kind {
            Kind::Verbatim => self.text.push(Some(cell).filter(|cell| !cell.is_empty())),
            Kind::Number | Kind::Date if is_marked => self.numbers.push(f64::NAN),
            Kind::Number | Kind::Date => self.numbers.push(self.parse(cell)?),
            _ if is_marked => self.text.push(None),
            Kind::Category => self.text.push(category(cell).as_deref()),
            Kind::Label => self.text.push(Some(&composed(cell))),
        }
        Ok(())
    }

    /// Adds a cell that its file stores as a number. NaN is missing.
    #[inline]
    pub fn push_number(&mut self, number: f64) -> Result<(), Fault> {
        if number.is_finite() && self.takes_plain_numbers() {
            self.push_plain(number);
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

    /// Adds a cell that its file stores as a date, given in days since 1970.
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
        if self.field.kind == Kind::Number && number.is_finite() {
            let is_marked = self.missing_numbers.contains(&number);
            self.numbers.push(if is_marked { f64::NAN } else { number });
            return Ok(());
        }
        self.push_text(format_number(number, &mut zmij::Buffer::new()))
    }

    fn is_marked(&self, cell: &str) -> bool {
        let as_number = || parse_number(cell, self.spelling.decimal);
        self.spelling.missing.iter().any(|marker| marker == cell)
            || (!self.missing_numbers.is_empty()
                && as_number().is_some_and(|number| self.missing_numbers.contains(&number)))
    }

    fn parse(&self, cell: &str) -> Result<f64, Fault> {
        let value = match self.field.kind {
            Kind::Date => parse_date(cell, self.spelling.date_order),
            _ => parse_number(cell, self.spelling.decimal),
        };
        let value = value.or_else(|| is_missing_number(cell).then_some(f64::NAN));
        value.ok_or_else(|| self.fault(cell, self.diagnose(cell)))
    }

    fn diagnose(&self, cell: &str) -> &'static str {
        let is_date = self.field.kind == Kind::Date;
        if is_date && could_be_date(cell) {
            "may have the day or the month first; say which with --dates day-first or \
             --dates month-first"
        } else if is_date && could_be_number(cell) {
            "is a number where dates are expected; if it is a spreadsheet's day number, format \
             the column as dates"
        } else if is_date {
            "is not a date; spell it like 2024-01-31, or list it in --missing"
        } else if could_be_number(cell) {
            match self.spelling.decimal {
                None => {
                    "has a comma that may mark decimals or thousands; say which with \
                     --decimal comma or --decimal point"
                }
                Some(Decimal::Point) => {
                    "is not a number with a decimal point, as the others are; correct it, or \
                     pass --decimal comma"
                }
                Some(Decimal::Comma) => {
                    "is not a number with a decimal comma, as the others are; correct it, or \
                     pass --decimal point"
                }
            }
        } else if cell.parse::<f64>().is_ok() {
            "is not a finite number; correct it, or list it in --missing"
        } else if cell.starts_with('#') && cell.ends_with(['!', '?']) {
            "is a spreadsheet's error; correct the formula, or list it in --missing"
        } else if cell.contains(|letter: char| letter.is_numeric() && !letter.is_ascii()) {
            "is not a number in the plain digits 0 to 9; type it again"
        } else if is_quantity(cell) {
            "is not a plain number; remove the unit or sign beside the digits, or train with \
             the column in --categorical or --ignore"
        } else {
            "is not a number; correct it, list it in --missing, or train with the column in \
             --categorical or --ignore"
        }
    }

    #[cold]
    fn fault(&self, cell: &str, problem: &str) -> Fault {
        Fault {
            column: Some(self.field.name.clone()),
            problem: format!("{} {problem}", quoted(cell)),
        }
    }

    pub fn finish(self) -> Column {
        Column {
            name: self.field.name.clone(),
            values: match self.field.kind {
                Kind::Number | Kind::Date => Values::Numbers(self.numbers),
                _ => Values::Text(self.text),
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
