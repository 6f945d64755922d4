//! The first and last rows of delimited text, split into cells.

use std::ops::Range;

use foldhash::HashMap;

use super::cursor::{Cursor, Dialect};
use crate::{formats::lines::first_line_len, limits};

/// A sample has this many rows if the file does, and more while they hold few cells.
const FEWEST_ROWS: usize = 40;
const MOST_ROWS: usize = 400;
const MOST_CELLS: usize = 4000;

#[derive(Clone)]
pub(in crate::formats) struct Record {
    pub cells: Vec<String>,
    /// Its place in the sampled text.
    pub bytes: Range<usize>,
    pub line: u64,
    pub next_line: u64,
}

impl Record {
    /// The number of cells up to the last one that is not blank.
    pub fn used_width(&self) -> usize {
        let last = self.cells.iter().rposition(|cell| !cell.is_empty());
        last.map_or(0, |last| last + 1)
    }

    /// The cells as a header, without the `#` that `numpy.savetxt` puts before them.
    pub fn names(&self, is_spaced: bool) -> Vec<String> {
        let mut names = self.cells.clone();
        let unmarked = self.cells[0].strip_prefix("# ");
        if is_spaced && names[0] == "#" {
            names.remove(0);
        } else if let Some(name) = unmarked.filter(|name| !name.contains(' ')) {
            names[0] = name.to_owned();
        }
        names
    }

    pub fn is_comment(&self) -> bool {
        let first = self.cells[0].as_str();
        first.starts_with("# ")
            || first.starts_with("```")
            || (first == "#" && self.cells.len() == 1)
    }
}

/// Splits the first rows. Unless the text is `whole`, its last row may be cut and is dropped.
pub(super) fn split(text: &[u8], whole: bool, dialect: Dialect) -> Vec<Record> {
    let mut cursor = Cursor::new(text, dialect);
    let (mut records, mut rows, mut all_cells) = (Vec::new(), 0, 0);
    while (rows < FEWEST_ROWS || all_cells < MOST_CELLS)
        && records.len() < MOST_ROWS
        && cursor.start_row()
    {
        let (start, line) = (cursor.at, cursor.line);
        let Ok(cells) = cursor.cells() else { break };
        let is_too_wide = cells.len() > limits::COLUMNS;
        let record = Record {
            cells,
            bytes: start..cursor.at,
            line,
            next_line: cursor.line,
        };
        rows += usize::from(!record.is_comment());
        all_cells += record.cells.len();
        if whole || is_too_wide || !cursor.rest().is_empty() {
            records.push(record);
        }
        if is_too_wide {
            break;
        }
    }
    records
}

/// Splits about the last [`FEWEST_ROWS`] rows, which show what a sorted file's first rows do not.
pub(super) fn last_rows(tail: &[u8], dialect: Dialect, row_bytes: usize) -> Vec<Record> {
    let near_end = &tail[tail.len().saturating_sub(FEWEST_ROWS * row_bytes)..];
    split(&near_end[first_line_len(near_end)..], true, dialect)
}

/// The commonest number of cells, and how many rows have it. Later rows win ties.
pub(super) fn usual_width(records: &[Record]) -> (usize, usize) {
    let mut counts: HashMap<usize, usize> = HashMap::default();
    let mut usual = (0, 0);
    for record in records.iter().filter(|record| !record.is_comment()) {
        let count = counts.entry(record.cells.len()).or_default();
        *count += 1;
        if *count >= usual.1 {
            usual = (record.cells.len(), *count);
        }
    }
    usual
}
