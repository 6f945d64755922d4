//! Finds the header and the first row of data among a file's first rows.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::sample::{Record, usual_width};
use crate::{
    cells::{could_be_date, could_be_number, is_missing_number, parse_number},
    formats::Hints,
    names::{fold, is_label_name},
};

/// A table starts within this many rows of the top.
const MOST_TITLE_ROWS: usize = 60;
/// Rows that show what each column holds.
const MOST_WITNESSES: usize = 60;

/// Positions among the sampled records.
pub(super) struct Layout {
    pub header: Option<usize>,
    pub first_row: usize,
    /// One per column, blank where the file gives none.
    pub names: Vec<String>,
    /// Whether the first column holds row names, as R and pandas write them.
    pub row_names: bool,
}

/// What a column holds, going by rows that are surely below the header.
#[derive(Default)]
struct Contents<'a> {
    /// Cells that are numbers or dates.
    values: usize,
    fractions: usize,
    /// Other cells that are not missing, with the last row that holds each.
    words: HashMap<&'a str, usize>,
    word_cells: usize,
}

impl Contents<'_> {
    fn holds_values(&self) -> bool {
        self.values > self.word_cells
    }

    fn holds_categories(&self) -> bool {
        !self.holds_values() && self.words.len() * 2 <= self.word_cells && self.word_cells > 0
    }
}

fn is_value(cell: &str) -> bool {
    could_be_number(cell) || could_be_date(cell)
}

struct Judge<'a> {
    records: &'a [Record],
    usual_width: usize,
    columns: Vec<Contents<'a>>,
    /// The columns of the model that will read this file, if there is one.
    expected: Option<HashSet<String>>,
}

pub(super) fn find(records: &[Record], is_spaced: bool, hints: &Hints) -> Layout {
    let judge = Judge::new(records, hints);
    let first_of_table = || {
        let is_table = |record: &Record| !record.is_comment() && record.used_width() > 0;
        records.iter().position(is_table).unwrap_or(records.len())
    };
    let (header, first_row) = match hints.options.header {
        Some(true) if first_of_table() < records.len() => {
            (Some(first_of_table()), first_of_table() + 1)
        }
        Some(_) => (None, first_of_table()),
        None => match judge.header(is_spaced) {
            Some(header) => (
                Some(header),
                header + 1 + usize::from(judge.is_units(header + 1)),
            ),
            None => (None, judge.first_data().unwrap_or_else(first_of_table)),
        },
    };
    let mut names = header.map_or(Vec::new(), |header| names_in(&records[header], is_spaced));
    let data = &records[first_row..];
    let (data_width, _) = usual_width(data);
    let usual = data
        .iter()
        .filter(|record| record.cells.len() == data_width);
    let used_width = usual.map(Record::used_width).max().unwrap_or(0);
    if header.is_some() && used_width == names.len() + 1 && starts_with_row_names(data) {
        names.insert(0, String::new());
    }
    let named_width = names
        .iter()
        .rposition(|name| !name.is_empty())
        .map_or(0, |last| last + 1);
    let width = match header {
        Some(_) => named_width.max(used_width.min(names.len())),
        None => used_width,
    };
    names.resize(width, String::new());
    Layout {
        row_names: named_width > 0 && names[0].is_empty() && starts_with_row_names(data),
        header,
        first_row,
        names,
    }
}

/// The cells of a header, without the `#` that `numpy.savetxt` puts before them.
fn names_in(header: &Record, is_spaced: bool) -> Vec<String> {
    let mut names = header.cells.clone();
    if is_spaced && names[0] == "#" {
        names.remove(0);
    } else if let Some(name) = names[0]
        .strip_prefix("# ")
        .filter(|name| !name.contains(' '))
    {
        names[0] = name.to_owned();
    }
    names
}

fn starts_with_row_names(data: &[Record]) -> bool {
    let mut seen = HashSet::default();
    let is_name = |cell: &String| parse_number(cell, None).is_none() || cell.parse::<i64>().is_ok();
    let mut first_cells = data.iter().filter(|record| record.used_width() > 0);
    first_cells.all(|record| is_name(&record.cells[0]) && seen.insert(&record.cells[0]))
}

impl<'a> Judge<'a> {
    fn new(records: &'a [Record], hints: &Hints) -> Self {
        let (usual_width, _) = usual_width(records);
        let mut columns: Vec<Contents> = (0..usual_width).map(|_| Contents::default()).collect();
        let is_usual = |record: &Record| record.cells.len() == usual_width && !record.is_comment();
        let usual: Vec<_> = (records.iter().enumerate())
            .filter(|(_, record)| is_usual(record) && record.used_width() > 0)
            .collect();
        let lower_half = &usual[usual.len() / 2..];
        let step = lower_half.len().div_ceil(MOST_WITNESSES).max(1);
        for &(row, record) in lower_half.iter().step_by(step) {
            for (cell, contents) in record.cells.iter().zip(&mut columns) {
                if is_value(cell) {
                    contents.values += 1;
                    contents.fractions += usize::from(cell.contains(['.', ',']));
                } else if !is_missing_number(cell) {
                    contents.words.insert(cell, row);
                    contents.word_cells += 1;
                }
            }
        }
        let names = hints.trained_on.map(|schema| schema.names.iter());
        Self {
            records,
            usual_width,
            columns,
            expected: names.map(|names| names.map(|name| fold(name)).collect()),
        }
    }

    /// The cells of a row that are not missing, each with its column and what that holds.
    fn cells(&self, row: usize) -> impl Iterator<Item = (usize, &str, &Contents<'a>)> {
        // R's header is one cell short, and belongs over the last columns.
        let cells = &self.records[row].cells;
        let shift = usize::from(cells.len() + 1 == self.usual_width);
        let columns = self.columns.iter().enumerate().skip(shift);
        let cells = cells.iter().zip(columns);
        let cells = cells.map(|(cell, (column, contents))| (column, cell.as_str(), contents));
        cells.filter(|(_, cell, _)| !is_missing_number(cell))
    }

    fn recurs(&self, row: usize, column: usize, cell: &str) -> bool {
        let holds = |record: &Record| record.cells.get(column).is_some_and(|other| other == cell);
        self.records[row + 1..].iter().any(holds)
    }

    /// Above zero for a row that looks like the rows below it, and below zero for one of names.
    fn likeness_to_data(&self, row: usize) -> isize {
        let vote = |(column, cell, contents): (usize, &str, &Contents)| {
            if contents.holds_values() {
                return if is_value(cell) { 2 } else { -2 };
            }
            match self.recurs(row, column, cell) {
                true => 1,
                false => -isize::from(contents.holds_categories()),
            }
        };
        self.cells(row).map(vote).sum()
    }

    fn is_data(&self, row: usize) -> bool {
        !self.records[row].is_comment() && self.likeness_to_data(row) > 0
    }

    fn first_data(&self) -> Option<usize> {
        let is_whole = |row: usize| self.records[row].cells.len() > 1 || self.usual_width == 1;
        self.top_rows()
            .find(|&row| self.is_data(row) && is_whole(row))
    }

    fn top_rows(&self) -> std::ops::Range<usize> {
        0..self.records.len().min(MOST_TITLE_ROWS)
    }

    fn filled(&self, row: usize) -> usize {
        let cells = self.records[row].cells.iter();
        cells.filter(|cell| !is_missing_number(cell)).count()
    }

    /// Whether a row fills more than half of the columns in use, as no title does.
    fn is_full(&self, row: usize) -> bool {
        let in_use = self.columns.iter();
        let in_use = in_use.filter(|contents| contents.values + contents.word_cells > 0);
        self.filled(row) * 2 > in_use.count()
    }

    fn header(&self, is_spaced: bool) -> Option<usize> {
        let is_whole_data = |&row: &usize| self.is_data(row) && self.is_full(row);
        let first_data = self.top_rows().find(is_whole_data);
        let above = 0..first_data.unwrap_or(self.top_rows().end);
        if let Some(row) = above
            .clone()
            .chain(first_data)
            .find(|&row| self.is_expected(row))
        {
            return Some(row);
        }
        if first_data.is_some_and(|row| self.is_numbered_header(row)) {
            return first_data;
        }
        let fits = |row: usize| {
            let record = &self.records[row];
            let width = names_in(record, is_spaced).len();
            width + 1 >= self.usual_width && record.used_width().min(width) <= self.usual_width
        };
        let could_be = |&row: &usize| {
            let record = &self.records[row];
            let is_remark = record.is_comment() || (is_spaced && record.cells[0].starts_with('#'));
            let is_prose = is_remark && record.cells.iter().any(|cell| cell.contains(':'));
            // With no evidence either way, names that the model does not know are values.
            let most_likeness = if self.expected.is_some() { -1 } else { 0 };
            self.is_full(row)
                && self.likeness_to_data(row) <= most_likeness
                && !(is_prose || record.cells[0].starts_with("```"))
                && (fits(row) || !(is_spaced || is_remark))
        };
        let follows_gap = |row: usize| {
            let before = row.checked_sub(1).map(|before| &self.records[before]);
            let is_gap = |before: &Record| {
                before.next_line < self.records[row].line || before.used_width() == 0
            };
            first_data.is_some() && before.is_some_and(is_gap)
        };
        above.filter(could_be).max_by_key(|&row| {
            let is_plain = !self.records[row].is_comment();
            let filled = first_data.map(|_| self.filled(row));
            (fits(row), is_plain, filled, follows_gap(row), Reverse(row))
        })
    }

    /// Whether a row holds most of the names that the model knows, or little else.
    fn is_expected(&self, row: usize) -> bool {
        self.expected.as_ref().is_some_and(|expected| {
            let cells = self.records[row].cells.iter();
            let cells = cells.filter(|cell| parse_number(cell, None).is_none_or(|n| n >= 0.0));
            let known: HashSet<_> = cells.map(|cell| fold(cell)).collect();
            let known = known.intersection(expected).count();
            let are_words = self.cells(row).any(|(_, cell, _)| !is_value(cell));
            let needed = expected.len().min(self.records[row].used_width());
            known * 2 > needed
                && ((are_words && !self.is_data(row)) || known + 1 >= expected.len())
                && self.is_full(row)
        })
    }

    /// Whether a row of numbers names its columns: 0, 1, 2 from pandas, years or wavelengths.
    fn is_numbered_header(&self, row: usize) -> bool {
        let numbers = |row: usize| -> Vec<f64> {
            let cells = self
                .cells(row)
                .filter(|(.., contents)| contents.holds_values());
            cells
                .filter_map(|(_, cell, _)| parse_number(cell, None))
                .collect()
        };
        let is_ordered = |numbers: &[f64]| {
            numbers.is_sorted_by(|a, b| a < b)
                || (numbers.len() >= 8 && numbers.is_sorted_by(|a, b| a > b))
        };
        let words: Vec<_> = self
            .cells(row)
            .filter(|(_, cell, _)| !is_value(cell))
            .collect();
        let is_name = |&(column, cell, _): &(usize, &str, &Contents)| {
            !self.recurs(row, column, cell)
                && !cell.contains(|letter: char| letter.is_ascii_digit())
        };
        let names = numbers(row);
        if row + 1 == self.records.len() || !words.iter().all(is_name) {
            return false;
        }
        if words.iter().any(|(_, cell, _)| is_label_name(cell)) {
            return true;
        }
        if names.len() < 2 || !is_ordered(&names) {
            return false;
        }
        let stands_out = names.len() >= 3 && !is_ordered(&numbers(row + 1));
        let is_misplaced = |(.., contents): &(usize, &str, &Contents)| {
            contents.holds_values()
                || (contents.holds_categories() && stands_out && names.len() >= 4)
        };
        let counts_up = names[0] <= 1.0 && names.windows(2).all(|pair| pair[1] == pair[0] + 1.0);
        let is_whole = self
            .cells(row)
            .all(|(_, cell, _)| !cell.contains(['.', ',', '-']));
        let columns = self.columns.iter();
        let fractional = columns.filter(|contents| contents.fractions >= 4).count();
        words.iter().any(is_misplaced)
            || (is_whole && counts_up && (fractional >= 2 || (stands_out && names.len() >= 5)))
            || (is_whole && stands_out && fractional >= 8 && fractional + 1 >= names.len())
    }

    /// Whether the row below the header gives units: no digits first, and words only over numbers.
    fn is_units(&self, row: usize) -> bool {
        if row + 1 >= self.records.len() {
            return false;
        }
        let is_unit = |cell: &str| {
            !is_value(cell) && !cell.starts_with(|letter: char| letter.is_ascii_digit())
        };
        let cells: Vec<_> = self.cells(row).collect();
        let over_values = cells
            .iter()
            .filter(|(.., contents)| contents.holds_values());
        let over_values = over_values.count();
        let is_stranger = |&(column, cell, _): &(usize, &str, &Contents)| {
            is_unit(cell) && !self.recurs(row, column, cell)
        };
        let value_columns = self
            .columns
            .iter()
            .filter(|contents| contents.holds_values());
        over_values >= 2
            && over_values * 2 >= value_columns.count()
            && cells.iter().all(is_stranger)
    }
}
