//! Lays out a file's first rows: what is above the table, its names, and where its data start.

use foldhash::HashSet;

use super::{
    header::HeaderDetector,
    sample::{Record, usual_width},
};
use crate::{cells::parse_number, formats::Hints};

/// Positions count the sampled records.
pub(super) struct Layout {
    pub header: Option<usize>,
    pub first_row: usize,
    /// One per column, blank where the file gives none.
    pub names: Vec<String>,
    /// Whether the first column holds row names, as R and pandas write them.
    pub row_names: bool,
}

pub(super) fn find(records: &[Record], is_spaced: bool, hints: &Hints) -> Layout {
    let is_table = |record: &Record| !record.is_comment() && record.used_width() > 0;
    let top = records.iter().position(is_table).unwrap_or(records.len());
    let detector = HeaderDetector::new(records, is_spaced, hints.trained_on);
    let (header, first_row) = match (hints.options.header, detector.header()) {
        // A header such as `# of rooms,price` looks like a comment.
        (Some(true), Some(row)) if row < top => (Some(row), row + 1),
        (Some(true), _) if top < records.len() => (Some(top), top + 1),
        (Some(_), _) => (None, top),
        (None, Some(row)) if detector.is_units(row + 1, &hints.spelling().missing) => {
            (Some(row), row + 2)
        }
        (None, Some(row)) => (Some(row), row + 1),
        (None, None) => (None, detector.first_data().unwrap_or(top)),
    };
    let mut names = header.map_or(Vec::new(), |row| records[row].names(is_spaced));
    let data = &records[first_row..];
    let (data_width, _) = usual_width(data);
    let usual = data.iter().filter(|row| row.cells.len() == data_width);
    let used_width = usual.map(Record::used_width).max().unwrap_or(0);
    if header.is_some() && used_width == names.len() + 1 && starts_with_row_names(data) {
        names.insert(0, String::new());
    }
    let last_named = names.iter().rposition(|name| !name.is_empty());
    let width = match last_named {
        Some(last) => used_width.clamp(last + 1, names.len()),
        // New rows may leave the model's last columns blank.
        None => (hints.trained_on.iter())
            .flat_map(|schema| schema.widths())
            .filter(|width| used_width > 0 && (used_width..=data_width).contains(width))
            .min()
            .unwrap_or(used_width),
    };
    names.resize(width, String::new());
    Layout {
        row_names: last_named.is_some()
            && names[0].is_empty()
            && (starts_with_row_names(data) || starts_with_row_numbers(data)),
        header,
        first_row,
        names,
    }
}

fn starts_with_row_names(data: &[Record]) -> bool {
    let mut seen = HashSet::default();
    let is_name = |cell: &String| parse_number(cell, None).is_none() || cell.parse::<i64>().is_ok();
    let mut rows = data.iter().filter(|record| record.used_width() > 0);
    rows.all(|record| is_name(&record.cells[0]) && seen.insert(&record.cells[0]))
}

/// The index of a frame that was joined from several repeats its numbers.
fn starts_with_row_numbers(data: &[Record]) -> bool {
    let mut rows = data.iter().filter(|record| record.used_width() > 0);
    rows.all(|record| record.cells[0].parse::<u64>().is_ok())
}
