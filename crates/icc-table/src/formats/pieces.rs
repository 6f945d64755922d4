//! Cuts the body of a text file into pieces of whole rows, and parses them in parallel.

use std::{ops::Range, sync::Arc};

use memchr::{memchr, memchr2};
use rayon::prelude::*;

use super::{
    Position,
    lines::{bom_len, closing_quote, is_padding},
};
use crate::{Batch, Message, Remedy, Result, error::Fault, input::Input, limits};

const BATCH_BYTES: usize = 4 << 20;
const PIECES_PER_BATCH: usize = 32;
/// Smaller pieces are not worth handing to another thread.
const SMALLEST_PIECE: usize = 16 << 10;

/// What a piece held and its number of line ends, or a fault and its line counted from 1.
pub(crate) type Parsed<T> = Result<(T, u64), (Fault, u64)>;

/// The rows of a text file, below any header.
pub(crate) struct Body {
    pub input: Input,
    /// What goes before a line number in messages.
    pub prefix: Arc<str>,
    pub bytes: Range<u64>,
    pub first_line: u64,
    /// The separator after which a quote opens a cell, if cells may hold line ends.
    pub quoted_after: Option<u8>,
    /// The bytes in a batch of the usual number of rows.
    pub batch_bytes: usize,
}

impl Body {
    /// A file that has no header, and a row on each line.
    pub fn whole(input: Input) -> Result<Self> {
        Ok(Self {
            bytes: bom_len(&input.read_at(0, 3)?) as u64..input.len,
            prefix: format!("{}, line", input.name).into(),
            input,
            first_line: 1,
            quoted_after: None,
            batch_bytes: usize::MAX,
        })
    }

    pub fn len(&self) -> u64 {
        self.bytes.end.saturating_sub(self.bytes.start)
    }

    /// Parses the batch at `position` into pieces that know their lines.
    pub fn read_tables(
        &self,
        position: &mut Position,
        parse: impl Fn(&[u8]) -> Parsed<Batch> + Sync,
    ) -> Result<Vec<Batch>> {
        let settle = |(mut piece, first_line): (Batch, u64)| {
            piece.table.origin_mut().settle(&self.prefix, first_line);
            piece
        };
        let pieces = self.read(position, parse)?;
        Ok(pieces.into_iter().map(settle).collect())
    }

    /// Parses the batch at `position`, and gives each piece's result with its first line.
    pub fn read<T: Send>(
        &self,
        position: &mut Position,
        parse: impl Fn(&[u8]) -> Parsed<T> + Sync,
    ) -> Result<Vec<(T, u64)>> {
        let (bytes, pieces) = self.cut_batch(position)?;
        position.offset += pieces.last().map_or(0, |piece| piece.end) as u64;
        let parse = |piece: Range<usize>| parse(&bytes[piece]);
        let parsed: Vec<_> = pieces.into_par_iter().map(parse).collect();
        let number = |parsed: Parsed<T>| {
            let first_line = self.first_line + position.lines;
            let locate =
                |(fault, line): (Fault, u64)| fault.at(&self.prefix, first_line + line - 1);
            let (result, lines) = parsed.map_err(locate)?;
            position.lines += lines;
            Ok((result, first_line))
        };
        parsed.into_iter().map(number).collect()
    }

    /// The length of the whole rows that `bytes` begin with.
    pub fn whole_rows(&self, bytes: &[u8]) -> usize {
        let mut start = 0;
        for stride in [SMALLEST_PIECE, 0] {
            while let Some(end) = self.row_end(bytes, start, start + stride) {
                start = end;
            }
        }
        start
    }

    fn cut_batch(&self, position: &Position) -> Result<(Vec<u8>, Vec<Range<usize>>)> {
        let left = self.len() - position.offset;
        let mut size = position.batch_size(self.batch_bytes.min(BATCH_BYTES));
        let piece_bytes = (size / PIECES_PER_BATCH).max(SMALLEST_PIECE).min(size);
        // The slack lets the last piece finish its row.
        size += piece_bytes / 2;
        loop {
            let count = left.min(size as u64) as usize;
            let bytes = (self.input).read_at(self.bytes.start + position.offset, count)?;
            let (mut pieces, mut start) = (Vec::new(), 0);
            while let Some(end) = self.row_end(&bytes, start, start + piece_bytes) {
                pieces.push(start..end);
                start = end;
            }
            if count as u64 == left {
                pieces.push(start..count);
            }
            if !pieces.is_empty() {
                return Ok((bytes, pieces));
            }
            if size > limits::ROW_BYTES + piece_bytes {
                // The rows above the endless one go first, so that its line is known.
                while let Some(end) = self.row_end(&bytes, start, start) {
                    start = end;
                }
                if start > 0 {
                    pieces.push(0..start);
                    return Ok((bytes, pieces));
                }
                return Err(row_too_long().at(&self.prefix, self.first_line + position.lines));
            }
            size = (size * 4).min(limits::ROW_BYTES + piece_bytes + 1);
        }
    }

    /// The first end of a row from `target` on. A row starts at `start`.
    fn row_end(&self, bytes: &[u8], start: usize, target: usize) -> Option<usize> {
        let next_line_end = |from: usize| Some(from + memchr2(b'\n', b'\r', bytes.get(from..)?)?);
        let mut end = next_line_end(target)?;
        if let Some(separator) = self.quoted_after {
            let mut at = start;
            while let Some(offset) = memchr(b'"', &bytes[at..end]) {
                at += offset + 1;
                if opens_cell(&bytes[start..at - 1], separator) {
                    at += closing_quote(&bytes[at..])? + 1;
                    if at > end {
                        end = next_line_end(at)?;
                    }
                }
            }
        }
        match (bytes[end], bytes.get(end + 1)) {
            (b'\r', None) => None,
            (b'\r', Some(b'\n')) => Some(end + 2),
            _ => Some(end + 1),
        }
    }
}

pub(super) fn row_too_long() -> Fault {
    let limit = limits::ROW_BYTES >> 20;
    Fault::new(Message::new(
        format!("the row is longer than the limit of {limit} MiB"),
        &[
            Remedy::Edit("look for a quote that is never closed"),
            Remedy::NoQuotes,
        ],
    ))
}

/// Whether a quote after `before` is the first thing in its cell.
fn opens_cell(before: &[u8], separator: u8) -> bool {
    let mut before = before.iter().rev().copied();
    let previous = match separator {
        b' ' => before.next().filter(|&byte| byte != b'\t'),
        _ => before.find(|&byte| !is_padding(byte, separator)),
    };
    previous.is_none_or(|byte| byte == separator || byte == b'\n' || byte == b'\r')
}
