//! Splits delimited text into cells.
//!
//! General CSV parsers do not offer what is needed here: runs of spaces as the separator, padding
//! before a quote, an error for an unclosed quote, and numbers parsed where they stand.

use std::borrow::Cow;

use memchr::{memchr_iter, memrchr2};

use super::short_decimal::short_decimal;
use crate::{
    Message, Quote, Remedy,
    cells::trim,
    error::Fault,
    formats::lines::{closing_quote, first_line_len, is_padding, lines},
    limits,
};

/// The rules by which a file's text is split.
#[derive(Clone, Copy, Debug)]
pub(in crate::formats) struct Dialect {
    /// A space stands for any run of spaces and tabs.
    pub separator: u8,
    pub flavour: Flavour,
    pub quote: Quote,
}

impl Dialect {
    /// What messages call the place of a row.
    pub fn unit(self) -> &'static str {
        match self.flavour {
            Flavour::Sheet => "row",
            _ => "line",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::formats) enum Flavour {
    Csv,
    /// CSV made from a worksheet, where a line end inside a cell starts no new row.
    Sheet,
    /// Either kind of quote, backslash escapes, `%` comments, and no line ends inside cells.
    Arff,
    /// The same, but only whole lines are comments.
    Keel,
}

pub(in crate::formats) struct Cursor<'a> {
    bytes: &'a [u8],
    pub at: usize,
    /// Counted from 1.
    pub line: u64,
    /// Whether the cell just read was the last of its row.
    pub row_ended: bool,
    dialect: Dialect,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8], dialect: Dialect) -> Self {
        Self {
            bytes,
            at: 0,
            line: 1,
            row_ended: false,
            dialect,
        }
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    /// Moves to the next line that holds something. Returns false at the end of the text.
    #[inline]
    pub fn start_row(&mut self) -> bool {
        loop {
            self.skip_padding();
            match self.rest() {
                [] | [0x1a] => return false,
                [b'\n' | b'\r', ..] => self.end_row(),
                [b'%', ..] if matches!(self.dialect.flavour, Flavour::Arff | Flavour::Keel) => {
                    self.skip_line()
                }
                _ => break,
            }
        }
        self.row_ended = false;
        true
    }

    fn skip_line(&mut self) {
        self.at += first_line_len(self.rest());
        self.line += 1;
    }

    /// Reads the next cell if it is a plain, finite number with no leading zero, which might make
    /// it a code, and some text follows. Otherwise stays where it is.
    #[inline]
    pub fn number(&mut self) -> Option<f64> {
        // One test for both bytes, since a branch on the first alone is mispredicted.
        let [first, second, ..] = *self.rest().first_chunk::<9>()?;
        if (0x3030..=0x3039).contains(&u16::from_be_bytes([first, second])) {
            return None;
        }
        if let Some((number, length)) = short_decimal(self.rest()) {
            return self.pass_cell(length).then_some(number);
        }
        let (number, length) = fast_float2::parse_partial::<f64, _>(self.rest()).ok()?;
        (number.is_finite() && self.pass_cell(length)).then_some(number)
    }

    /// Moves past the next cell, if it has this length.
    #[inline(always)]
    fn pass_cell(&mut self, length: usize) -> bool {
        let end = self.at + length;
        // Most cells are followed by a separator and the next cell.
        if let Some(&[separator, b'!'..=u8::MAX, ..]) = self.bytes.get(end..)
            && separator == self.dialect.separator
        {
            self.at = end + 1;
            return true;
        }
        let is_end = self.is_cell_end(end);
        if is_end {
            self.at = end;
            self.end_cell();
        }
        is_end
    }

    /// Reads the next cell, without its quotes but perhaps with spaces after it.
    #[inline]
    pub fn cell(&mut self) -> Result<Cow<'a, [u8]>, Fault> {
        let first = self
            .rest()
            .first()
            .filter(|_| self.dialect.quote == Quote::Double);
        let cell = match (first, self.dialect.flavour) {
            (Some(&quote @ (b'"' | b'\'')), Flavour::Arff | Flavour::Keel) => {
                self.escaped_cell(quote)?
            }
            (Some(b'"'), _) => self.quoted_cell()?,
            _ => Cow::Borrowed(self.take_to_cell_end()),
        };
        self.end_cell();
        Ok(cell)
    }

    /// Reads what is left of the row as trimmed text, stopping just past the limit on columns.
    pub fn cells(&mut self) -> Result<Vec<String>, Fault> {
        let mut cells = Vec::new();
        while !self.row_ended && cells.len() <= limits::COLUMNS + 1 {
            cells.push(trim(&String::from_utf8_lossy(&self.cell()?)).to_owned());
        }
        Ok(cells)
    }

    fn quoted_cell(&mut self) -> Result<Cow<'a, [u8]>, Fault> {
        let start = self.at;
        let inside = &self.rest()[1..];
        let inside = &inside[..closing_quote(inside).ok_or_else(unclosed_quote)?];
        self.at += inside.len() + 2;
        let trailing = self.take_to_cell_end();
        let is_special = |byte: &u8| matches!(byte, b'"' | b'\n' | b'\r');
        let is_plain = !inside.iter().any(is_special);
        let line_ends = match is_plain {
            true => 0,
            false => lines(&self.bytes[start..self.at]).count() as u64 - 1,
        };
        if !trailing.trim_ascii().is_empty() {
            // On one line this is text such as `"Big" Joe`. Across lines it has swallowed rows.
            return match line_ends {
                0 => Ok(Cow::Borrowed(&self.bytes[start..self.at])),
                _ => Err(unclosed_quote()),
            };
        }
        if is_plain {
            return Ok(Cow::Borrowed(inside));
        }
        if line_ends > 0 && self.has_swallowed_rows(start) {
            return Err(unclosed_quote());
        }
        if self.dialect.flavour != Flavour::Sheet {
            self.line += line_ends;
        }
        let mut second_of_pair = true;
        let unpaired = inside.iter().copied().filter(|&byte| {
            second_of_pair ^= byte == b'"';
            byte != b'"' || second_of_pair
        });
        Ok(Cow::Owned(unpaired.collect()))
    }

    /// Whether each line of the quoted cell from `start` to here has the tabs of a whole row, as
    /// when `"he said` is closed by a later `6 ft 2"`. Commas would do so in prose by chance.
    fn has_swallowed_rows(&self, start: usize) -> bool {
        if (self.dialect.separator, self.dialect.flavour) != (b'\t', Flavour::Csv) {
            return false;
        }
        let tabs = |text: &[u8]| memchr_iter(b'\t', text).count();
        let first = memrchr2(b'\n', b'\r', &self.bytes[..start]).map_or(0, |end| end + 1);
        let spanned = &self.bytes[first..self.at + first_line_len(self.rest())];
        let inside = tabs(&self.bytes[start..self.at]);
        let outside = tabs(spanned) - inside;
        let mut filled = lines(spanned).filter(|line| !line.trim_ascii().is_empty());
        inside > 1 && filled.all(|line| tabs(line) == outside)
    }

    fn escaped_cell(&mut self, quote: u8) -> Result<Cow<'a, [u8]>, Fault> {
        let mut cell = Vec::new();
        self.at += 1;
        loop {
            let (byte, length) = match *self.rest() {
                [] | [b'\n' | b'\r', ..] | [b'\\', b'\n' | b'\r', ..] => {
                    return Err(unclosed_quote());
                }
                [b'\\', b'n', ..] => (b'\n', 2),
                [b'\\', b't', ..] => (b'\t', 2),
                [b'\\', escaped, ..] => (escaped, 2),
                [byte, ..] if byte == quote => break,
                [byte, ..] => (byte, 1),
            };
            cell.push(byte);
            self.at += length;
        }
        self.at += 1;
        cell.extend(self.take_to_cell_end());
        Ok(Cow::Owned(cell))
    }

    #[inline]
    fn take_to_cell_end(&mut self) -> &'a [u8] {
        let start = self.at;
        let mut end = start;
        while !self.is_cell_end(end) {
            end += 1;
        }
        self.at = end;
        &self.bytes[start..end]
    }

    #[inline]
    fn is_cell_end(&self, at: usize) -> bool {
        let separator = self.dialect.separator;
        self.bytes.get(at).is_none_or(|&byte| {
            byte == separator
                || byte == b'\n'
                || byte == b'\r'
                || (byte, separator) == (b'\t', b' ')
                || self.is_comment(byte)
        })
    }

    #[inline]
    fn is_comment(&self, byte: u8) -> bool {
        byte == b'%' && self.dialect.flavour == Flavour::Arff
    }

    /// Moves from the end of a cell to the start of the next cell or row.
    #[inline]
    fn end_cell(&mut self) {
        let separator = self.dialect.separator;
        if separator != b' ' && self.bytes.get(self.at) == Some(&separator) {
            self.at += 1;
            return self.skip_padding();
        }
        self.skip_padding();
        if self
            .rest()
            .first()
            .is_some_and(|&byte| self.is_comment(byte))
        {
            self.skip_line();
            self.row_ended = true;
        } else if matches!(self.rest(), [] | [b'\n' | b'\r', ..]) {
            self.end_row();
        }
    }

    #[inline]
    fn end_row(&mut self) {
        self.at += match self.rest() {
            [] => 0,
            [b'\r', b'\n', ..] => 2,
            _ => 1,
        };
        self.line += 1;
        self.row_ended = true;
    }

    #[inline]
    fn skip_padding(&mut self) {
        let separator = self.dialect.separator;
        while (self.bytes.get(self.at)).is_some_and(|&byte| is_padding(byte, separator)) {
            self.at += 1;
        }
    }
}

#[cold]
fn unclosed_quote() -> Fault {
    Fault::new(Message::new(
        "a quote opens a cell and is never closed",
        &[Remedy::Edit("close it or remove it"), Remedy::NoQuotes],
    ))
}
