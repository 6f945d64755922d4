//! Text with one row to a line and a separator between cells.

mod cursor;
mod footer;
mod layout;
mod rows;
mod sample;

pub(super) use cursor::{Cursor, Dialect, Flavour};
pub(super) use rows::DelimitedRows;
use sample::Record;

use super::{
    Header, Hints, Opened, batch_rows,
    pieces::{Body, lines, row_too_long},
    without_bom,
};
use crate::{
    DateOrder, Decimal, Error, Result,
    cells::{Spelling, could_be_date, could_be_number, parse_date, proven_decimal, proven_order},
    error::quoted,
    input::Input,
    limits,
};

/// The bytes at each end of a file that guesses rest on, unless its rows are very long.
const SAMPLE_BYTES: usize = 128 << 10;
const SAMPLE_ROWS: usize = 1000;

pub(super) fn open(input: Input, hints: &Hints) -> Result<Opened> {
    let head = Head::read(&input, hints)?;
    let guess = || sample::guess_separator(head.text(), head.is_whole);
    let separator = hints
        .options
        .delimiter
        .or(head.separator)
        .unwrap_or_else(guess);
    let flavour = Flavour::Csv;
    let description = format!(
        "text separated by {}",
        sample::describe_separator(separator)
    );
    open_from(
        input,
        &head,
        Dialect { separator, flavour },
        description,
        hints,
    )
}

/// Opens a worksheet that was written out as CSV.
#[cfg(feature = "xlsx")]
pub(super) fn open_sheet(input: Input, description: String, hints: &Hints) -> Result<Opened> {
    let head = Head::read(&input, hints)?;
    let (separator, flavour) = (b',', Flavour::Sheet);
    open_from(
        input,
        &head,
        Dialect { separator, flavour },
        description,
        hints,
    )
}

/// The start of a file, below any lines that are to be skipped.
struct Head {
    bytes: Vec<u8>,
    skipped_bytes: usize,
    skipped_lines: u64,
    is_whole: bool,
    /// From a first line such as `sep=;`.
    separator: Option<u8>,
}

impl Head {
    fn read(input: &Input, hints: &Hints) -> Result<Self> {
        let mut skip = hints.options.skip_rows.unwrap_or(0);
        let mut bytes = input.read_at(0, SAMPLE_BYTES)?;
        let is_short = |bytes: &[u8]| lines(bytes).nth(skip.saturating_add(12)).is_none();
        while (bytes.len() as u64) < input.len && is_short(&bytes) {
            if bytes.len() > limits::ROW_BYTES {
                break;
            }
            bytes = input.read_at(0, bytes.len() * 4)?;
        }
        let text = without_bom(&bytes);
        let separator = match text {
            [
                b's',
                b'e',
                b'p',
                b'=',
                separator @ (b'\t' | b'!'..),
                b'\r' | b'\n',
                ..,
            ] => Some(*separator),
            _ => None,
        };
        skip = skip.max(usize::from(separator.is_some()));
        let skipped: usize = lines(text).take(skip).map(<[u8]>::len).sum();
        Ok(Self {
            skipped_bytes: bytes.len() - text.len() + skipped,
            skipped_lines: lines(text).take(skip).count() as u64,
            is_whole: bytes.len() as u64 == input.len,
            separator: separator.filter(|byte| byte.is_ascii() && *byte != b'"'),
            bytes,
        })
    }

    fn text(&self) -> &[u8] {
        &self.bytes[self.skipped_bytes..]
    }
}

fn open_from(
    input: Input,
    head: &Head,
    dialect: Dialect,
    mut description: String,
    hints: &Hints,
) -> Result<Opened> {
    let name = input.name.clone();
    let unit = if dialect.flavour == Flavour::Sheet {
        "row"
    } else {
        "line"
    };
    let prefix = format!("{name}, {unit}");
    let line_of = |record: &Record| head.skipped_lines + record.line;

    let records = sample::split(head.text(), head.is_whole, dialect, SAMPLE_ROWS);
    for record in &records {
        limits::check_columns(&name, record.cells.len())?;
    }
    let layout = layout::find(&records, dialect.separator == b' ', hints);
    if layout.names.is_empty() {
        return Err(no_table(head, dialect, &name, &prefix));
    }
    if let Some(header) = layout.header.map(|header| &records[header]) {
        if str::from_utf8(&head.text()[header.start..header.end]).is_err() {
            let place = format!("{prefix} {}", line_of(header));
            return Err(Error::content(
                place,
                "the header is not UTF-8 text; save the file as UTF-8",
            ));
        }
    }
    let (above, data) = records.split_at(layout.first_row);
    let (start, first_line) = above
        .last()
        .map_or((0, 1), |last| (last.end, last.next_line));
    let start = (head.skipped_bytes + start) as u64;
    let sampled_bytes: usize = data.iter().map(|record| record.end - record.start).sum();
    let row_bytes = (sampled_bytes / data.len().max(1)).max(1);

    let tail_start = start.max(
        input
            .len
            .saturating_sub(SAMPLE_BYTES.max(4 * row_bytes) as u64),
    );
    let tail = input.read_at(tail_start, usize::MAX)?;
    let cut_line = lines(&tail)
        .next()
        .filter(|_| tail_start > start)
        .map_or(0, <[u8]>::len);
    let tail = &tail[cut_line..];
    let (tail_length, footer_note) = footer::trim(tail, dialect, data);
    let last_rows = match head.is_whole && records.len() < SAMPLE_ROWS {
        true => Vec::new(),
        false => sample::split(tail, true, dialect, SAMPLE_ROWS),
    };

    description += match layout.header {
        Some(_) => ", with a header",
        None => ", without a header",
    };
    let mut notes = vec![description];
    let cells = data
        .iter()
        .chain(&last_rows)
        .flat_map(|record| &record.cells);
    let spelling = guess_spelling(cells, dialect.separator, hints, &mut notes);
    let skipped = above
        .iter()
        .enumerate()
        .filter(|&(row, _)| Some(row) != layout.header);
    let skipped: Vec<_> = skipped
        .filter(|(_, record)| record.used_width() > 0)
        .collect();
    if let [(_, first), more @ ..] = &skipped[..] {
        let text = String::from_utf8_lossy(&head.text()[first.start..first.end]);
        let text = quoted(text.trim_end().trim_end_matches(dialect.separator as char));
        let more = match more.len() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        notes.push(format!(
            "skipped {unit} {} ({text}){more} above the data",
            line_of(first)
        ));
    }
    notes.extend(footer_note);

    let width = layout.names.len();
    let body = Body {
        input,
        prefix: prefix.into(),
        bytes: start..tail_start + (cut_line + tail_length) as u64,
        first_line: head.skipped_lines + first_line,
        quoted_after: Some(dialect.separator),
        batch_bytes: row_bytes.saturating_mul(batch_rows(width)),
    };
    Ok(Opened {
        header: Header {
            identifier: layout.row_names.then_some(0),
            ..Header::new(&name, layout.names, None)?
        },
        name,
        spelling,
        notes,
        estimated_rows: (u128::from(body.len()) * data.len() as u128 / sampled_bytes.max(1) as u128)
            as usize,
        rows: Box::new(DelimitedRows {
            body,
            dialect,
            width,
            row_bytes,
        }),
    })
}

/// Why no table was found.
fn no_table(head: &Head, dialect: Dialect, name: &str, prefix: &str) -> Error {
    let mut cursor = Cursor::new(head.text(), dialect);
    while cursor.start_row() {
        let line = head.skipped_lines + cursor.line;
        match cursor.cells() {
            Err(fault) => return fault.at(prefix, line),
            Ok(_) if !head.is_whole && cursor.rest().is_empty() => {
                return row_too_long().at(prefix, line);
            }
            Ok(_) => {}
        }
    }
    Error::content(name, "the file is empty: it holds no header and no rows")
}

/// Takes the decimal mark and the order of dates from the user, else from cells that prove them,
/// else from the model's training file. What stays unknown makes doubtful cells errors.
fn guess_spelling<'a>(
    cells: impl Iterator<Item = &'a String> + Clone,
    separator: u8,
    hints: &Hints,
    notes: &mut Vec<String>,
) -> Spelling {
    let remembered = hints.trained_on.map(|schema| &schema.spelling);
    let mut spelling = hints.spelling();
    let marked = cells.clone().filter(|cell| cell.contains(['.', ',']));
    let has_commas = || {
        marked
            .clone()
            .any(|cell| cell.contains(',') && could_be_number(cell))
    };
    spelling.decimal = (spelling.decimal)
        .or_else(|| {
            majority(
                marked.clone().filter_map(|cell| proven_decimal(cell)),
                Decimal::Point,
            )
        })
        .or_else(|| (separator == b';' && has_commas()).then_some(Decimal::Comma))
        .or_else(|| {
            let remembered = remembered?.decimal;
            remembered.filter(|&decimal| (decimal, separator) != (Decimal::Comma, b','))
        });
    if spelling.decimal == Some(Decimal::Comma) {
        notes[0] += " and decimal commas";
    }
    let proofs = cells.clone().filter_map(|cell| proven_order(cell));
    spelling.date_order = (spelling.date_order).or_else(|| majority(proofs, DateOrder::DayFirst));
    if let (None, Some(order)) = (
        spelling.date_order,
        remembered.and_then(|old| old.date_order),
    ) {
        spelling.date_order = Some(order);
        let first = if order == DateOrder::DayFirst {
            "day"
        } else {
            "month"
        };
        if cells
            .clone()
            .any(|cell| could_be_date(cell) && parse_date(cell, None).is_none())
        {
            notes.push(format!("dates read with the {first} first, as in training"));
        }
    }
    spelling
}

/// The commoner of two values, of which `usual` wins a tie.
fn majority<T: PartialEq + Copy>(votes: impl Iterator<Item = T>, usual: T) -> Option<T> {
    let (agreeing, others): (Vec<T>, Vec<T>) = votes.partition(|&vote| vote == usual);
    let winners = if others.len() > agreeing.len() {
        others
    } else {
        agreeing
    };
    winners.first().copied()
}
