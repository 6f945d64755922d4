//! Rows of results, as CSV or as Parquet.

use std::io;

#[cfg(feature = "parquet")]
use super::parquet::{ParquetRow, ParquetWriter};
use super::{CsvLine, Output, write_csv};
use crate::Column;

/// What a column of results holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellType {
    /// See [`RowWriter::text`].
    Text,
    /// See [`RowWriter::fraction`].
    Fraction,
    /// See [`RowWriter::integer`].
    Integer,
    /// See [`RowWriter::number`].
    Number,
}

/// Writes Parquet to an output that [is named so](Output::is_parquet), and CSV to any other.
pub struct TableWriter<'a> {
    columns: &'a [(String, CellType)],
    has_header: bool,
    #[cfg(feature = "parquet")]
    parquet: Option<ParquetWriter>,
}

impl<'a> TableWriter<'a> {
    /// Writes nothing yet, so that input which is refused from its first rows leaves no header.
    pub fn new(output: &Output, columns: &'a [(String, CellType)]) -> io::Result<Self> {
        if cfg!(not(feature = "parquet")) && output.is_parquet() {
            let problem = "writing Parquet needs the cargo feature \"parquet\"";
            return Err(io::Error::other(problem));
        }
        Ok(Self {
            columns,
            has_header: false,
            #[cfg(feature = "parquet")]
            parquet: output.is_parquet().then(|| ParquetWriter::new(columns)),
        })
    }

    /// Writes `rows` rows. For each row number, `format` gives one cell of each column's type.
    pub fn write(
        &mut self,
        output: &mut Output,
        rows: usize,
        format: impl Fn(usize, &mut RowWriter) + Sync,
    ) -> io::Result<()> {
        #[cfg(feature = "parquet")]
        if let Some(parquet) = &mut self.parquet {
            return parquet.write(output, rows, |row, cells| {
                format(row, &mut RowWriter(Row::Parquet(cells)))
            });
        }
        if !std::mem::replace(&mut self.has_header, true) {
            write_csv(output, 1, |_, line| {
                self.columns.iter().for_each(|(name, _)| line.text(name))
            })?;
        }
        write_csv(output, rows, |row, line| {
            format(row, &mut RowWriter(Row::Csv(line)))
        })
    }

    /// Ends the table, which has its columns even if it has no rows.
    pub fn finish(mut self, output: &mut Output) -> io::Result<()> {
        #[cfg(feature = "parquet")]
        if let Some(parquet) = self.parquet.take() {
            return parquet.finish(output);
        }
        self.write(output, 0, |_, _| {})
    }
}

/// The row that a [`TableWriter`] is building. Each call adds one cell.
pub struct RowWriter<'a>(Row<'a>);

enum Row<'a> {
    Csv(&'a mut CsvLine),
    #[cfg(feature = "parquet")]
    Parquet(&'a mut ParquetRow),
}

impl RowWriter<'_> {
    /// Adds text, or a missing cell for the empty string.
    #[inline]
    pub fn text(&mut self, text: &str) {
        match &mut self.0 {
            Row::Csv(line) => line.text(text),
            #[cfg(feature = "parquet")]
            Row::Parquet(row) => row.text(text),
        }
    }

    /// Adds a cell of a column that was read [as written](crate::Kind::Verbatim). From
    /// Parquet to Parquet, it keeps its type.
    #[inline]
    pub fn kept(&mut self, column: &Column, row: usize) {
        let text = column.values.as_text();
        #[cfg(feature = "parquet")]
        if let Row::Parquet(cells) = &mut self.0
            && let Some(stored) = text.and_then(|text| text.stored.as_ref())
        {
            return cells.stored(stored, row);
        }
        self.text(text.and_then(|text| text.get(row)).unwrap_or_default());
    }

    /// Adds a value from 0 to 1, or a missing cell for NaN.
    #[inline]
    pub fn fraction(&mut self, fraction: f32) {
        match &mut self.0 {
            Row::Csv(line) => line.fraction(fraction),
            #[cfg(feature = "parquet")]
            Row::Parquet(row) => row.fraction(fraction),
        }
    }

    /// Adds a finite number in full, or a missing cell for NaN.
    #[inline]
    pub fn number(&mut self, number: f64) {
        match &mut self.0 {
            Row::Csv(line) => line.number(number),
            #[cfg(feature = "parquet")]
            Row::Parquet(row) => row.number(number),
        }
    }

    /// Adds a count or a position.
    #[inline]
    pub fn integer(&mut self, integer: usize) {
        match &mut self.0 {
            Row::Csv(line) => line.integer(integer),
            #[cfg(feature = "parquet")]
            Row::Parquet(row) => row.integer(integer),
        }
    }
}
