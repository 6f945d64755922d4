//! Finds where the rows end: above any padding, code fence, row of totals or remark.

use super::{
    cursor::{Cursor, Dialect},
    header::is_value,
    sample::{Record, usual_width},
};
use crate::{cells::is_missing_number, error::quoted, formats::lines::lines, names::fold};

/// The length of `tail` without its footer, and a note if a row with values was dropped.
/// `tail` is the end of the body, and `head` holds its first rows. Rows that are `for_model`
/// each get an answer, so one is dropped only if its first word stands among numbers or dates.
pub(super) fn trim(
    tail: &[u8],
    dialect: Dialect,
    head: &[Record],
    for_model: bool,
) -> (usize, Option<String>) {
    let lines: Vec<&[u8]> = lines(tail).collect();
    let length = |count: usize| lines[..count].iter().map(|line| line.len()).sum();
    // The last line above `end` that holds something, with its first word.
    let last_filled = |end: usize| {
        let mut words = (0..end)
            .rev()
            .map(|line| (line, first_word(lines[line], dialect)));
        words.find(|(_, word)| !matches!(word.as_str(), "" | "```"))
    };
    let last = last_filled(lines.len());
    if let Some((line, word)) = &last
        && (is_total(word) || (!for_model && is_remark(lines[*line], dialect, head)))
        && (!for_model || is_among_values(lines[*line], dialect, head))
        && let Some((above, word_above)) = last_filled(*line)
        && word_above != *word
        && head.iter().filter(|row| row.cells.contains(word)).count() <= 1
    {
        let note = format!("skipped the last row, which starts with {}", quoted(word));
        return (length(above + 1), Some(note));
    }
    // One row of bare separators is a row without values. Several are a spreadsheet's padding.
    let filled = last.map_or(0, |(line, _)| line + 1);
    let is_bare = |line: &[u8]| line.contains(&dialect.separator) || line.starts_with(b"\"\"");
    let mut bare = (filled..lines.len()).filter(|&line| is_bare(lines[line]));
    match (bare.next(), bare.next()) {
        (Some(only), None) => (length(only + 1), None),
        _ => (length(filled), None),
    }
}

/// The first cell that is not blank. The end of a cell that spans lines counts as a quote.
fn first_word(line: &[u8], dialect: Dialect) -> String {
    let mut cursor = Cursor::new(line, dialect);
    let cells = match cursor.start_row() {
        true => cursor.cells().unwrap_or_else(|_| vec!["\"".to_owned()]),
        false => Vec::new(),
    };
    cells
        .into_iter()
        .find(|cell| !cell.is_empty())
        .unwrap_or_default()
}

/// Whether the first word of `line` is in a column of `head` that holds numbers or dates.
fn is_among_values(line: &[u8], dialect: Dialect, head: &[Record]) -> bool {
    let cells = Cursor::new(line, dialect).cells().unwrap_or_default();
    cells
        .iter()
        .position(|cell| !cell.is_empty())
        .is_some_and(|column| {
            let above = head.iter().filter_map(|row| row.cells.get(column));
            let above = above.filter(|&cell| *cell != cells[column] && !is_missing_number(cell));
            let vote = |cell: &String| if is_value(cell) { 1 } else { -1 };
            above.map(vote).sum::<i32>() > 0
        })
}

/// Whether a line is shorter than the rows of `head`, and holds some words in one cell.
fn is_remark(line: &[u8], dialect: Dialect, head: &[Record]) -> bool {
    let cells = Cursor::new(line, dialect).cells().unwrap_or_default();
    let filled = Vec::from_iter(cells.iter().filter(|cell| !cell.is_empty()));
    let is_prose = |cell: &str| {
        cell.contains(' ') && !cell.contains('"') && cell.starts_with(char::is_alphabetic)
    };
    cells.len() < usual_width(head).0 && matches!(filled[..], [only] if is_prose(only))
}

fn is_total(word: &str) -> bool {
    let word = fold(word.trim_end_matches(':'));
    matches!(&*word, "total" | "totals" | "grandtotal" | "sum")
}
