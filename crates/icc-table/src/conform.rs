//! Brings any table to a model's schema: its names, kinds, spellings and markers.

use std::borrow::Cow;

use crate::{
    Column, Error, Field, Kind, Notation, Result, Schema, Table, Values,
    cells::{Clues, Markers, Sink, Spelling, is_formula_error, read_text},
    error::Fault,
    formats::memory,
};

impl Schema {
    /// Exactly the features, in order, as they would be read from a file of the same cells.
    ///
    /// A table that is so already is borrowed, after a look at each name and each distinct text.
    ///
    /// # Errors
    /// If a feature is absent, or a cell cannot be read as its kind, as [declared](Table::declaring)
    /// numbers cannot be as dates.
    pub fn conform<'t>(&self, table: &'t Table) -> Result<Cow<'t, Table>> {
        let (columns, markers) = (table.columns(), Markers::new(&self.spelling));
        let pairs = || self.features.iter().zip(columns);
        let is_in_order = columns.len() == self.features.len()
            && pairs().all(|(field, column)| field.name == column.name);
        let is_read = |(field, column)| suits(field, table, column, &markers);
        if is_in_order && self.features.iter().zip(0..).all(is_read) {
            return Ok(Cow::Borrowed(table));
        }
        let mut fields = match is_in_order {
            true => self.features.clone(),
            false => self.locate(memory::NAME, &memory::header(table))?.features,
        };
        for (place, field) in fields.iter_mut().enumerate() {
            field.index = if is_in_order { place } else { field.index };
            if let (Kind::Number, Values::Text(text)) = (field.kind, &columns[field.index].values) {
                field.notation = field.notation.for_new(text.levels());
            }
        }
        let numeric = fields.iter().filter(|field| field.kind.is_numeric());
        let numeric = numeric.map(|field| &columns[field.index]);
        let spelling = Spelling::of_columns(numeric, Some(&self.spelling));
        read_fields(table, &fields, &spelling).map(Cow::Owned)
    }

    /// A copy of some numbers with NaN for each of the user's markers, if there is any among them.
    pub fn without_markers<T: Copy + Into<f64>>(&self, values: &[T]) -> Option<Vec<f64>> {
        let markers = Markers::new(&self.spelling);
        let numbers = || values.iter().map(|&value| value.into());
        (markers.has_numbers() && numbers().any(|number| markers.mark_number(number)))
            .then(|| numbers().map(|number| markers.blank(number)).collect())
    }
}

/// Whether reading a column as `field` would leave it as it is.
fn suits(field: &Field, table: &Table, column: usize, markers: &Markers) -> bool {
    let declared = table.declared(column).filter(|kind| kind.is_numeric());
    match (&table.columns()[column].values, field.kind) {
        _ if declared.is_some_and(|kind| kind != field.kind) => false,
        (Values::Numbers(numbers), _) if matches!(field.notation, Notation::ClockDigits(_)) => {
            !numbers.iter().any(|&days| days >= 1.0)
        }
        (Values::Numbers(numbers), Kind::Number) => {
            !(markers.has_numbers() && numbers.iter().any(|&number| markers.mark_number(number)))
        }
        (Values::Sparse(_), Kind::Number) => !markers.has_numbers(),
        (Values::Numbers(_) | Values::Sparse(_), kind) => kind == Kind::Date,
        (Values::Text(text), kind) => {
            let stays = |level: &String| {
                read_text(kind, level, markers).is_some_and(|read| read == **level)
                    && !is_formula_error(level)
            };
            !kind.is_numeric()
                && text.levels().iter().all(stays)
                && (kind != Kind::Tick || text.iter().all(|cell| cell.is_some()))
        }
    }
}

/// The columns of `table` that `fields` point to, read as their kinds.
pub(crate) fn read_fields(table: &Table, fields: &[Field], spelling: &Spelling) -> Result<Table> {
    let markers = Markers::new(spelling);
    let column = |field: &Field| {
        let values = match &table.columns()[field.index].values {
            values if suits(field, table, field.index, &markers) => values.clone(),
            Values::Sparse(numbers) if field.kind == Kind::Number && !markers.mark_number(0.0) => {
                Values::Sparse(numbers.map(|number| markers.blank(number)))
            }
            _ => read_column(table, field, spelling)?,
        };
        let name = field.name.clone();
        Ok(Column { name, values })
    };
    let mut errors = Vec::new();
    let columns = fields
        .iter()
        .filter_map(|field| column(field).map_err(|it| errors.push(it)).ok());
    let columns = columns.collect();
    Error::of_all(errors).map(|()| table.with_columns(columns))
}

fn read_column(table: &Table, field: &Field, spelling: &Spelling) -> Result<Values> {
    let locate = |fault: Fault, row: usize| -> Error { fault.in_place(table.place(row)) };
    let mut sink = Sink::new(field, spelling, 0);
    let text = match &table.columns()[field.index].values {
        Values::Text(text) => text,
        values => {
            let are_dates = table.declared(field.index) == Some(Kind::Date);
            for (row, &number) in values.to_numbers().unwrap_or_default().iter().enumerate() {
                let pushed = match are_dates && !number.is_nan() {
                    true => sink.push_date(number),
                    false => sink.push_number(number),
                };
                pushed.map_err(|fault| locate(fault, row))?;
            }
            return Ok(sink.finish().values);
        }
    };
    // Each distinct cell is read once, and a blank last.
    let levels = text.levels();
    let clues = match field.kind {
        Kind::Number => Clues::of_column(table, field.index, spelling.decimal),
        _ => Clues::default(),
    };
    sink.clues = Some(&clues);
    for (level, cell) in levels.iter().map(String::as_str).chain([""]).enumerate() {
        sink.push_text(cell)
            .map_err(|fault| locate(fault, text.first_row(level)))?;
    }
    let places = text
        .codes()
        .iter()
        .map(|&code| levels.len().min(code as usize));
    Ok(sink.finish().values.select(&Vec::from_iter(places)))
}
