//! Formats CSV in parallel.

use std::io::{self, Write};

use rayon::prelude::*;

use crate::cells::format_number;

const PIECE_BYTES: usize = 64 << 10;
const PIECES_PER_WAVE: usize = 32;

/// Writes `rows` lines, whose cells `format` gives for each row number. A header is one such line.
pub fn write_csv(
    output: &mut dyn Write,
    rows: usize,
    format: impl Fn(usize, &mut CsvLine) + Sync,
) -> io::Result<()> {
    let format_rows = |rows: std::ops::Range<usize>, capacity: usize| {
        let mut line = CsvLine {
            bytes: Vec::with_capacity(capacity),
        };
        for row in rows {
            let start = line.bytes.len();
            format(row, &mut line);
            line.end(start);
        }
        line.bytes
    };
    // The first rows show how many make a piece.
    let mut done = rows.min(16);
    let first = format_rows(0..done, 0);
    output.write_all(&first)?;
    let piece_rows = (PIECE_BYTES * done / first.len().max(1)).max(1);
    while done < rows {
        let end = rows.min(done + piece_rows * PIECES_PER_WAVE);
        let starts = (done..end).into_par_iter().step_by(piece_rows);
        let piece = |start| format_rows(start..end.min(start + piece_rows), PIECE_BYTES * 5 / 4);
        let pieces: Vec<_> = starts.map(piece).collect();
        pieces
            .iter()
            .try_for_each(|piece| output.write_all(piece))?;
        done = end;
    }
    Ok(())
}

/// The line that [`write_csv`] is building. Each call adds one cell.
#[derive(Debug)]
pub struct CsvLine {
    /// Every cell is followed by a comma, and the last comma becomes the line end.
    bytes: Vec<u8>,
}

impl CsvLine {
    /// Adds text. What a spreadsheet would run as a formula gets a leading apostrophe.
    #[inline]
    pub fn text(&mut self, text: &str) {
        let is_special = |byte: u8| matches!(byte, b',' | b'"' | b'\n' | b'\r');
        // Some spreadsheets split lines at semicolons or tabs, and would find a formula after one.
        let needs_quotes = text
            .bytes()
            .any(|byte| is_special(byte) || byte == b';' || byte == b'\t')
            && (text.bytes().any(is_special) || text.split([';', '\t']).skip(1).any(is_formula));
        if needs_quotes {
            self.bytes.push(b'"');
        }
        if is_formula(text) {
            self.bytes.push(b'\'');
        }
        if needs_quotes {
            self.bytes.extend(text.replace('"', "\"\"").bytes());
            self.bytes.push(b'"');
        } else {
            self.bytes.extend_from_slice(text.as_bytes());
        }
        self.bytes.push(b',');
    }

    /// Adds a value from 0 to 1 with six decimals, or an empty cell for NaN.
    #[inline]
    pub fn fraction(&mut self, fraction: f32) {
        if fraction.is_nan() {
            return self.bytes.push(b',');
        }
        let millionths = (f64::from(fraction.clamp(0.0, 1.0)) * 1e6 + 0.5) as usize;
        let [a, b, c] = TRIPLES[millionths / 1000 % 1000];
        let [d, e, f] = TRIPLES[millionths % 1000];
        let whole = b'0' + u8::from(millionths == 1_000_000);
        self.bytes
            .extend_from_slice(&[whole, b'.', a, b, c, d, e, f, b',']);
    }

    /// Adds a count or a position.
    #[inline]
    pub fn integer(&mut self, integer: usize) {
        self.number(integer as f64);
    }

    /// Adds a finite number in full, or an empty cell for NaN.
    #[inline]
    pub fn number(&mut self, number: f64) {
        if !number.is_nan() {
            let mut buffer = zmij::Buffer::new();
            self.bytes
                .extend_from_slice(format_number(number, &mut buffer).as_bytes());
        }
        self.bytes.push(b',');
    }

    fn end(&mut self, start: usize) {
        // A lone empty cell is quoted, or readers would skip its line.
        if self.bytes.len() <= start + 1 {
            self.bytes.truncate(start);
            self.bytes.extend_from_slice(b"\"\",");
        }
        self.bytes.pop();
        self.bytes.push(b'\n');
    }
}

/// The digits of 000 to 999.
static TRIPLES: [[u8; 3]; 1000] = {
    let mut triples = [[0; 3]; 1000];
    let mut n = 0;
    while n < 1000 {
        triples[n] = [
            b'0' + (n / 100) as u8,
            b'0' + (n / 10 % 10) as u8,
            b'0' + (n % 10) as u8,
        ];
        n += 1;
    }
    triples
};

/// A signed number, or a sign alone, is not evaluated and stays as written.
fn is_formula(text: &str) -> bool {
    let is_number = || {
        text.bytes().all(|byte| b"0123456789+-.,eE".contains(&byte))
            && crate::cells::could_be_number(text)
    };
    match text.trim_start().as_bytes() {
        [b'=' | b'@', _, ..] => true,
        [b'+' | b'-', _, ..] => !is_number(),
        _ => false,
    }
}
