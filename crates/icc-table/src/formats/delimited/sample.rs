//! The first rows of delimited text, and the separator that explains them best.

use std::ops::Range;

use foldhash::HashMap;

use super::cursor::{Cursor, Dialect, Flavour};
use crate::{cells::could_be_number, formats::pieces::lines, limits};

/// A sample has this many rows if the file does, and more while they hold few cells.
const FEWEST_ROWS: usize = 40;
const MOST_ROWS: usize = 400;
const MOST_CELLS: usize = 4000;

pub(super) struct Record {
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
    let cut = lines(near_end).next().map_or(0, <[u8]>::len);
    split(&near_end[cut..], true, dialect)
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

/// How well one separator splits the first rows.
struct Trial {
    separator: u8,
    records: Vec<Record>,
    width: usize,
    /// The share of rows that have the usual width.
    agreement: f64,
}

impl Trial {
    fn new(text: &[u8], whole: bool, separator: u8) -> Self {
        let flavour = Flavour::Csv;
        let mut records = split(text, whole, Dialect { separator, flavour });
        records.retain(|record| !record.is_comment() && record.used_width() > 0);
        let (width, agreeing) = usual_width(&records);
        Self {
            separator,
            width,
            agreement: agreeing as f64 / records.len().max(1) as f64,
            records,
        }
    }

    /// Whether `separator` occurs in most rows' cells other than as part of a number.
    fn leaves_unsplit(&self, separator: u8) -> bool {
        let is_unsplit = |cell: &String| cell.contains(separator as char) && !could_be_number(cell);
        let unsplit = self.records.iter();
        let unsplit = unsplit.filter(|record| record.cells.iter().any(is_unsplit));
        unsplit.count() * 2 > self.records.len()
    }

    /// Whether this reading should replace `other`, whose separator is the likelier one.
    fn beats(&self, other: &Self) -> bool {
        let agrees_more = self.agreement > other.agreement;
        match (self.separator, other.separator) {
            // Tabs that were added to line up columns.
            (b' ', b'\t') => agrees_more && self.width <= other.width && other.has_wider_rows(),
            // Decimal commas between spaces.
            (b' ', b',') => self.agreement >= other.agreement && !self.leaves_unsplit(b','),
            (b' ', _) => false,
            // Decimal commas split rows evenly too, but leave the true separator inside cells.
            _ => agrees_more && (other.leaves_unsplit(self.separator) || other.agreement < 0.5),
        }
    }

    fn has_wider_rows(&self) -> bool {
        let is_padded = |record: &Record| {
            let filled = record.cells.iter().filter(|cell| !cell.is_empty()).count();
            record.cells.len() > filled && record.used_width() > self.width
        };
        self.records.iter().any(is_padded)
    }
}

/// The separator of `text`. A file with one column gets a comma.
pub(super) fn guess_separator(text: &[u8], whole: bool) -> u8 {
    let present = b"\t;|, "
        .iter()
        .filter(|&&byte| text.contains(&byte) || (byte == b' ' && text.contains(&b'\t')));
    let trials = present.map(|&separator| Trial::new(text, whole, separator));
    let splitting = trials.filter(|trial| trial.width > 1);
    let best = splitting.reduce(|best, next| if next.beats(&best) { next } else { best });
    best.map_or(b',', |best| best.separator)
}

pub(super) fn describe_separator(separator: u8) -> String {
    match separator {
        b',' => "commas".to_owned(),
        b';' => "semicolons".to_owned(),
        b'\t' => "tabs".to_owned(),
        b' ' => "spaces".to_owned(),
        other => format!("\"{}\"", other.escape_ascii()),
    }
}
