//! Parses the rows of delimited text straight into columns.

use super::{
    cursor::{Cursor, Dialect, Flavour},
    footer,
    sample::Record,
};
use crate::{
    Batch, Decimal, Field, Message, Quote,
    Remedy::{self, Delimiter, Edit, NoQuotes},
    Result,
    cells::{Clues, Sinks, Spelling},
    error::Fault,
    formats::{
        BatchSource, Position,
        lines::first_line_len,
        pieces::{Body, Parsed},
    },
};

pub(in crate::formats) struct DelimitedRows {
    pub body: Body,
    pub dialect: Dialect,
    pub width: usize,
    pub row_bytes: usize,
    /// One for each column.
    pub clues: Vec<Clues>,
    /// What a footer is told apart from.
    pub first_rows: Vec<Record>,
}

/// What to do with one column's cell.
#[derive(Clone, Copy)]
enum Step {
    /// Try it as a plain number for this sink.
    Number(usize),
    /// Give it to the sinks from the first to before the second, of which there may be none.
    Cell(usize, usize),
}

impl BatchSource for DelimitedRows {
    fn extent(&self) -> u64 {
        self.body.len()
    }

    fn read(
        &self,
        position: &mut Position,
        fields: &[Field],
        spelling: &Spelling,
    ) -> Result<Vec<Batch>> {
        let steps = self.plan(&Sinks::new(fields, spelling, 0), spelling);
        self.body.read_tables(position, |piece| {
            let expected_rows = piece.len() / self.row_bytes.max(self.width);
            let mut sinks = Sinks::new(fields, spelling, expected_rows + expected_rows / 8 + 1);
            for sink in &mut sinks.by_column {
                sink.clues = self.clues.get(sink.field.index);
            }
            self.parse(piece, &steps, sinks)
        })
    }

    fn open_ended_body(&mut self) -> Option<&mut Body> {
        (self.dialect.flavour == Flavour::Csv).then_some(&mut self.body)
    }

    fn above_footer(&self, rows: &[u8]) -> (usize, Option<String>) {
        const FOOTER_BYTES: usize = 64 << 10;
        let start =
            (rows.len().checked_sub(FOOTER_BYTES)).map_or(0, |at| at + first_line_len(&rows[at..]));
        let (length, note) = footer::trim(&rows[start..], self.dialect, &self.first_rows, true);
        (start + length, note)
    }
}

impl DelimitedRows {
    fn plan(&self, sinks: &Sinks, spelling: &Spelling) -> Vec<Step> {
        let sinks = &sinks.by_column;
        let has_points = spelling.decimal != Some(Decimal::Comma);
        let mut end = 0;
        let step = |column| {
            let start = end;
            end += (sinks[start..]
                .iter()
                .take_while(|sink| sink.field.index == column))
            .count();
            match &sinks[start..end] {
                [only] if has_points && only.takes_plain_numbers() => Step::Number(start),
                _ => Step::Cell(start, end),
            }
        };
        (0..self.width).map(step).collect()
    }

    fn parse(&self, piece: &[u8], steps: &[Step], mut sinks: Sinks) -> Parsed<Batch> {
        let mut cursor = Cursor::new(piece, self.dialect);
        while cursor.start_row() {
            let (line, row) = (cursor.line, cursor.rest());
            if (row[0] == b'#' || row[0] == self.dialect.separator) && self.is_aside(row) {
                cursor.cells().map_err(|fault| (fault, line))?;
                continue;
            }
            if parse_row(&mut cursor, steps, &mut sinks).map_err(|fault| (fault, line))? {
                sinks.end_row(line);
                continue;
            }
            // Short rows are filled with blanks, which a few bytes must not turn into gigabytes.
            match sinks.rows() * self.width > 16 * piece.len().max(1 << 16) {
                true => return Err((self.explain(row), line)),
                false => sinks.break_row(line, self.explain(row)),
            }
        }
        Ok((sinks.finish(), cursor.line - 1))
    }

    /// Whether a row is a comment, or a few stray separators, and not a row of the table.
    fn is_aside(&self, row: &[u8]) -> bool {
        let is_text = |byte: &u8| byte.is_ascii_graphic() && *byte != self.dialect.separator;
        if row[0] != b'#' && row.get(1).is_some_and(is_text) {
            return false;
        }
        Cursor::new(row, self.dialect).cells().is_ok_and(|cells| {
            let is_comment = row.starts_with(b"# ") || (row[0] == b'#' && cells.len() == 1);
            match is_comment {
                true => cells.len() != self.width,
                false => cells.len() < self.width && cells.iter().all(String::is_empty),
            }
        })
    }

    /// What to say of a row with the wrong number of cells.
    #[cold]
    fn explain(&self, row: &[u8]) -> Fault {
        let mut cursor = Cursor::new(row, self.dialect);
        let cells = cursor.cells().unwrap_or_default();
        let has_quote = self.dialect.quote == Quote::Double && row[..cursor.at].contains(&b'"');
        let is_weight = |cell: &String| cell.starts_with('{') && cell.ends_with('}');
        if self.dialect.flavour == Flavour::Arff && cells.last().is_some_and(is_weight) {
            return Fault::new(
                "ARFF's weights in braces are not read; save them as an attribute of their own",
            );
        }
        const COMPLETE: Remedy = Edit("complete the row or remove it");
        let remedies: &[_] = match self.dialect.flavour {
            Flavour::Sheet => &[Edit("move whatever is beside the table to another sheet")],
            _ if cells.len() < self.width && has_quote => &[COMPLETE, NoQuotes],
            _ if cells.len() < self.width => &[COMPLETE],
            Flavour::Csv => &[
                Edit("put quotes around a cell that holds the separator"),
                Delimiter,
            ],
            _ => &[Edit("put quotes around a cell that holds the separator")],
        };
        let (count, width) = (cells.len(), self.width);
        let noun = if count == 1 { "cell" } else { "cells" };
        let problem = format!("the row has {count} {noun}, but the table has {width} columns");
        Fault::new(Message::new(problem, remedies))
    }
}

/// Returns whether the row had the right number of cells. Blank ones at its end do not count.
#[inline]
fn parse_row(cursor: &mut Cursor, steps: &[Step], sinks: &mut Sinks) -> Result<bool, Fault> {
    for &step in steps {
        if cursor.row_ended {
            return Ok(false);
        }
        let (first, end) = match step {
            Step::Number(sink) => match cursor.number() {
                Some(number) => {
                    sinks.by_column[sink].push_plain(number);
                    continue;
                }
                None => (sink, sink + 1),
            },
            Step::Cell(first, end) => (first, end),
        };
        let cell = cursor.cell()?;
        for sink in &mut sinks.by_column[first..end] {
            sink.push_bytes(&cell)?;
        }
    }
    let mut fits = true;
    while !cursor.row_ended {
        fits &= cursor.cell()?.trim_ascii().is_empty();
    }
    Ok(fits)
}
