//! Finds where the rows end: above any padding, code fence or row of totals.

use super::{
    cursor::{Cursor, Dialect},
    sample::Record,
};
use crate::{error::quoted, formats::lines::lines, names::fold};

/// The length of `tail` without its footer, and a note if a row with values was dropped.
/// `tail` is the end of the body, and `head` holds its first rows.
pub(super) fn trim(tail: &[u8], dialect: Dialect, head: &[Record]) -> (usize, Option<String>) {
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
        && is_total(word)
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

fn is_total(word: &str) -> bool {
    let word = fold(word.trim_end_matches(':'));
    matches!(&*word, "total" | "totals" | "grandtotal" | "sum")
}
