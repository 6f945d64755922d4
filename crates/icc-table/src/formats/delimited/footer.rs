//! Finds where the rows end: above any padding, code fence or row of totals.

use super::{
    cursor::{Cursor, Dialect},
    sample::Record,
};
use crate::{error::quoted, formats::pieces::lines, names::fold};

/// The length of `tail` without its footer, and a note if a row with values was dropped.
/// `tail` is the end of the body, and `head` holds its first rows.
pub(super) fn trim(tail: &[u8], dialect: Dialect, head: &[Record]) -> (usize, Option<String>) {
    let lines: Vec<&[u8]> = lines(tail).collect();
    let first_cell = |line: &[u8]| {
        let mut cursor = Cursor::new(line, dialect);
        let cells = match cursor.start_row() {
            true => cursor.cells().ok()?,
            false => Vec::new(),
        };
        Some(
            cells
                .into_iter()
                .find(|cell| !cell.is_empty())
                .unwrap_or_default(),
        )
    };
    let is_empty = |line: &[u8]| first_cell(line).is_some_and(|cell| matches!(&*cell, "" | "```"));
    let last_filled = |lines: &[&[u8]]| lines.iter().rposition(|line| !is_empty(line));
    let length = |count: usize| lines[..count].iter().map(|line| line.len()).sum();

    let mut kept = last_filled(&lines).map_or(0, |last| last + 1);
    if let Some(word) = kept.checked_sub(1).and_then(|last| first_cell(lines[last])) {
        let is_total = matches!(
            &*fold(word.trim_end_matches(':')),
            "total" | "totals" | "grandtotal" | "sum"
        );
        let above = last_filled(&lines[..kept - 1]);
        let in_head = head
            .iter()
            .filter(|record| record.cells.contains(&word))
            .count();
        let is_alone =
            |above: &usize| in_head <= 1 && first_cell(lines[*above]).as_ref() != Some(&word);
        if let Some(above) = above.filter(|above| is_total && is_alone(above)) {
            let note = format!("skipped the last row, which starts with {}", quoted(&word));
            return (length(above + 1), Some(note));
        }
    }
    // One row of bare separators is a row without values. Several are a spreadsheet's padding.
    let is_bare = |&line: &usize| {
        lines[line].contains(&dialect.separator) || lines[line].starts_with(b"\"\"")
    };
    if let [only] = (kept..lines.len()).filter(is_bare).collect::<Vec<_>>()[..] {
        kept = only + 1;
    }
    (length(kept), None)
}
