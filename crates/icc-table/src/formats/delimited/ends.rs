//! The two ends of a text file, on which every guess about it rests.

use std::ops::Range;

use super::cursor::{Cursor, Dialect};
use crate::{
    Error, Result,
    formats::{
        lines::{bom_len, first_line_len, lines},
        pieces::row_too_long,
    },
    input::Input,
    limits,
};

/// The bytes at each end, unless rows are very long.
const END_BYTES: usize = 128 << 10;
const FEWEST_LINES: usize = 12;

/// The start of a file, below any lines that are to be skipped.
pub(super) struct Head {
    bytes: Vec<u8>,
    pub skipped_bytes: usize,
    pub skipped_lines: u64,
    /// Whether it reaches the end of the file.
    pub is_whole: bool,
    /// From a first line such as `sep=;`.
    pub separator: Option<u8>,
}

impl Head {
    pub fn read(input: &Input, skip: usize) -> Result<Self> {
        let mut bytes = input.read_at(0, END_BYTES)?;
        let is_short = |bytes: &[u8]| {
            lines(bytes)
                .nth(skip.saturating_add(FEWEST_LINES))
                .is_none()
        };
        while (bytes.len() as u64) < input.len
            && bytes.len() <= limits::ROW_BYTES
            && is_short(&bytes)
        {
            bytes = input.read_at(0, bytes.len() * 4)?;
        }
        let text = &bytes[bom_len(&bytes)..];
        let separator = match text.strip_prefix(b"sep=") {
            Some(&[separator @ (b',' | b';' | b'\t' | b'|'), b'\r' | b'\n', ..]) => Some(separator),
            _ => None,
        };
        let skipped = || lines(text).take(skip.max(usize::from(separator.is_some())));
        Ok(Self {
            skipped_bytes: bom_len(&bytes) + skipped().map(<[u8]>::len).sum::<usize>(),
            skipped_lines: skipped().count() as u64,
            is_whole: bytes.len() as u64 == input.len,
            separator,
            bytes,
        })
    }

    pub fn text(&self) -> &[u8] {
        &self.bytes[self.skipped_bytes..]
    }

    /// Why no table was found here. `prefix` goes before a line number.
    pub fn explain_absence(&self, dialect: Dialect, file: &str, prefix: &str) -> Error {
        let mut cursor = Cursor::new(self.text(), dialect);
        while cursor.start_row() {
            let line = self.skipped_lines + cursor.line;
            match cursor.cells() {
                Err(fault) => return fault.at(prefix, line),
                Ok(_) if !self.is_whole && cursor.rest().is_empty() => {
                    return row_too_long().at(prefix, line);
                }
                Ok(_) => {}
            }
        }
        Error::content(file, "the file is empty: it holds no header and no rows")
    }
}

/// The last whole lines among `bytes`, with their offset in the file.
pub(super) fn read_tail(
    input: &Input,
    bytes: Range<u64>,
    row_bytes: usize,
) -> Result<(u64, Vec<u8>)> {
    let wanted = END_BYTES.max(4 * row_bytes);
    let start = bytes.start.max(bytes.end.saturating_sub(wanted as u64));
    let mut tail = input.read_at(start, wanted)?;
    let cut = if start > bytes.start {
        first_line_len(&tail)
    } else {
        0
    };
    tail.drain(..cut);
    Ok((start + cut as u64, tail))
}
