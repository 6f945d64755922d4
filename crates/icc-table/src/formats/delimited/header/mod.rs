//! Tells titles, headers and units from data, by how each row compares with those below it.

mod numbered;
mod units;

use std::{cmp::Reverse, ops::Range};

use foldhash::HashSet;
use icc_kernels::Sample;

use self::units::looks_like_unit;
use super::sample::{Record, usual_width};
use crate::{
    Schema,
    cells::{could_be_date, could_be_number, is_missing_number},
    names::fold,
};

/// A table starts within this many rows of the top.
const MOST_TITLE_ROWS: usize = 60;
/// Rows that show what each column holds.
const MOST_WITNESSES: usize = 40;

/// What a column holds, going by rows that are surely below the header.
#[derive(Default)]
struct Contents<'a> {
    /// Cells that are numbers or dates.
    values: usize,
    fractions: usize,
    /// Other cells that are not missing.
    words: usize,
    distinct_words: HashSet<&'a str>,
}

impl Contents<'_> {
    fn holds_values(&self) -> bool {
        self.values > self.words
    }

    fn holds_categories(&self) -> bool {
        !self.holds_values() && self.words > 0 && self.distinct_words.len() * 2 <= self.words
    }
}

/// A cell that is not missing.
struct Cell<'a> {
    text: &'a str,
    column: usize,
    contents: &'a Contents<'a>,
}

pub(super) fn is_value(cell: &str) -> bool {
    could_be_number(cell) || could_be_date(cell)
}

pub(super) struct HeaderDetector<'a> {
    records: &'a [Record],
    is_spaced: bool,
    usual_width: usize,
    columns: Vec<Contents<'a>>,
    /// The columns of the model that will read this file, if there is one.
    trained_on: Option<&'a Schema>,
}

impl<'a> HeaderDetector<'a> {
    pub fn new(records: &'a [Record], is_spaced: bool, trained_on: Option<&'a Schema>) -> Self {
        let (usual_width, _) = usual_width(records);
        let mut columns: Vec<Contents> = (0..usual_width).map(|_| Contents::default()).collect();
        let is_usual = |record: &&Record| {
            record.cells.len() == usual_width && !record.is_comment() && record.used_width() > 0
        };
        let usual: Vec<_> = records.iter().filter(is_usual).collect();
        let lower_half = &usual[usual.len() / 2..];
        for at in Sample::spaced(lower_half.len(), MOST_WITNESSES) {
            for (cell, contents) in lower_half[at].cells.iter().zip(&mut columns) {
                if is_value(cell) {
                    contents.values += 1;
                    contents.fractions += usize::from(cell.contains(['.', ',']));
                } else if !is_missing_number(cell) {
                    contents.words += 1;
                    contents.distinct_words.insert(cell);
                }
            }
        }
        Self {
            records,
            is_spaced,
            usual_width,
            columns,
            trained_on,
        }
    }

    /// The row that names the columns, if one does.
    pub fn header(&self) -> Option<usize> {
        let is_whole_data = |&row: &usize| self.is_data(row) && self.is_full(row);
        let first_data = self.top_rows().find(is_whole_data);
        let above = 0..first_data.unwrap_or(self.top_rows().end);
        // Whatever is wrong with the rows below, none of them is then the header.
        if let Some(row) = above.clone().find(|&row| self.names_features(row)) {
            return Some(row);
        }
        if first_data.is_some_and(|row| self.is_model_header(row) || self.is_numbered_header(row)) {
            return first_data;
        }
        let candidates = above.filter(|&row| self.could_be_header(row, first_data));
        candidates.max_by_key(|&row| {
            let is_plain = !self.records[row].is_comment();
            // With no data in sight, the rows below are as good as the first.
            let merit = first_data.map(|_| (self.cells(row).count(), self.follows_gap(row)));
            (self.fits(row), is_plain, merit, Reverse(row))
        })
    }

    /// Where the rows of a table without a header start.
    pub fn first_data(&self) -> Option<usize> {
        let is_whole = |row: usize| self.records[row].cells.len() > 1 || self.usual_width == 1;
        let could_be_data = |row: usize| {
            let record = &self.records[row];
            self.trained_on.is_some()
                && self.usual_width > 1
                && record.cells.len() == self.usual_width
                && !record.is_comment()
        };
        let first = self
            .top_rows()
            .find(|&row| (self.is_data(row) && is_whole(row)) || could_be_data(row))?;
        let has_title = (0..first).any(|row| self.cells(row).next().is_some() || !self.fits(row));
        Some(if has_title { first } else { 0 })
    }

    /// Whether a row gives units: words over most columns of numbers, and no category's value.
    /// Rows for a model each get an answer, so there the words must also look like units.
    pub fn is_units(&self, row: usize, markers: &[String]) -> bool {
        if row + 1 >= self.records.len() {
            return false;
        }
        let is_unit = |cell: Cell| {
            let is_numeral = cell
                .text
                .starts_with(|letter: char| letter.is_ascii_digit());
            let features = self.trained_on.iter().flat_map(|schema| &schema.features);
            let words = features.flat_map(|field| &field.words);
            let is_marker = markers
                .iter()
                .chain(words)
                .any(|marker| marker == cell.text);
            !(is_numeral || is_marker || is_value(cell.text) || self.recurs(row, &cell))
                && (self.trained_on.is_none()
                    || looks_like_unit(cell.text, cell.contents.holds_values()))
        };
        let over_values = self.cells(row).filter(|cell| cell.contents.holds_values());
        let value_columns = self.columns.iter().filter(|column| column.holds_values());
        over_values.count() >= value_columns.count().div_ceil(2).max(2)
            && self.cells(row).all(is_unit)
    }

    fn top_rows(&self) -> Range<usize> {
        0..self.records.len().min(MOST_TITLE_ROWS)
    }

    fn cells(&self, row: usize) -> impl Iterator<Item = Cell<'_>> {
        let cells = &self.records[row].cells;
        // R's header is one cell short, and belongs over the last columns.
        let shift = usize::from(cells.len() + 1 == self.usual_width);
        let columns = self.columns.iter().enumerate().skip(shift);
        let cells = cells.iter().zip(columns);
        let cells = cells.filter(|(text, _)| !is_missing_number(text));
        cells.map(|(text, (column, contents))| Cell {
            text,
            column,
            contents,
        })
    }

    fn recurs(&self, row: usize, cell: &Cell) -> bool {
        let holds = |record: &Record| {
            record
                .cells
                .get(cell.column)
                .is_some_and(|it| it == cell.text)
        };
        self.records[row + 1..].iter().any(holds)
    }

    /// Above zero for a row that looks like the rows below it, and below zero for one of names.
    fn likeness_to_data(&self, row: usize) -> isize {
        let vote = |cell: Cell| match cell.contents.holds_values() {
            true if is_value(cell.text) => 2,
            true => -2,
            false if self.recurs(row, &cell) => 1,
            false => -isize::from(cell.contents.holds_categories()),
        };
        self.cells(row).map(vote).sum()
    }

    fn is_data(&self, row: usize) -> bool {
        !self.records[row].is_comment() && self.likeness_to_data(row) > 0
    }

    /// Whether a row fills more than half of the columns in use, as no title does.
    fn is_full(&self, row: usize) -> bool {
        let in_use = self.columns.iter().filter(|it| it.values + it.words > 0);
        let filled = self.records[row]
            .cells
            .iter()
            .filter(|it| !is_missing_number(it));
        filled.count() * 2 > in_use.count()
    }

    fn fits(&self, row: usize) -> bool {
        let record = &self.records[row];
        let width = record.names(self.is_spaced).len();
        width + 1 >= self.usual_width && record.used_width().min(width) <= self.usual_width
    }

    fn follows_gap(&self, row: usize) -> bool {
        let before = self.records[..row].last();
        before.is_some_and(|it| it.next_line < self.records[row].line || it.used_width() == 0)
    }

    /// Names that do not fit the rows still count, so that the mismatch becomes an error.
    fn could_be_header(&self, row: usize, first_data: Option<usize>) -> bool {
        let record = &self.records[row];
        let first = &record.cells[0];
        let is_remark = record.is_comment() || (self.is_spaced && first.starts_with('#'));
        let is_prose = is_remark && record.cells.iter().any(|cell| cell.contains(':'));
        let heads_data = first_data == Some(row + 1) && record.cells.len() > 1;
        let has_shape = match self.is_spaced || is_remark {
            true => self.is_full(row) && self.fits(row),
            false => {
                self.is_full(row) || (heads_data && self.cells(row).count() == record.cells.len())
            }
        };
        let has_names = || match self.likeness_to_data(row) {
            1.. => false,
            ..=-1 if !self.is_unlike_names(row) => true,
            _ => self.may_suit_model(row),
        };
        has_shape && !is_prose && !first.starts_with("```") && has_names()
    }

    /// Names differ from each other, leave no gaps and are no numbers. Any other row may be one to
    /// answer.
    fn is_unlike_names(&self, row: usize) -> bool {
        let (record, mut seen) = (&self.records[row], HashSet::default());
        let mut inner = record.cells[..record.used_width()].iter().skip(1);
        inner.any(|cell| is_missing_number(cell))
            || !self
                .cells(row)
                .all(|cell| seen.insert(cell.text) && !is_value(cell.text))
    }

    /// Whether a row has the name of one of the model's columns, if there is a model.
    fn may_suit_model(&self, row: usize) -> bool {
        self.trained_on.is_none_or(|schema| {
            let names = self.folded(row);
            schema.names.iter().any(|name| names.contains(&fold(name)))
        })
    }

    fn folded(&self, row: usize) -> HashSet<String> {
        self.records[row]
            .cells
            .iter()
            .map(|cell| fold(cell))
            .collect()
    }

    /// Whether a row of the table's width names each of the model's features.
    fn names_features(&self, row: usize) -> bool {
        self.trained_on.is_some_and(|schema| {
            let names = self.folded(row);
            self.fits(row)
                && (schema.features.iter()).all(|field| names.contains(&fold(&field.name)))
        })
    }

    /// Whether a row that looks like data spells out the model's features, in order.
    fn is_model_header(&self, row: usize) -> bool {
        self.trained_on.is_some_and(|schema| {
            let mut cells = self.records[row].cells.iter();
            let mut features = schema.features.iter();
            features.all(|feature| cells.any(|cell| *cell == feature.name))
        })
    }
}
