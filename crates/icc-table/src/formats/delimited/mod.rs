//! Text with one row to a line and a separator between cells.

mod cursor;
mod ends;
mod footer;
mod judge;
mod layout;
mod rows;
mod sample;
mod short_decimal;
mod spelling;

pub(super) use cursor::{Cursor, Dialect, Flavour};
use ends::Head;
use layout::Layout;
pub(super) use rows::DelimitedRows;
use sample::Record;

use super::{Header, Hints, Opened, batch_rows, pieces::Body};
use crate::{Decimal, Error, Result, error::quoted, input::Input, limits};

pub(super) fn open(input: Input, hints: &Hints) -> Result<Opened> {
    let head = Head::read(&input, hints.options.skip_rows.unwrap_or(0))?;
    let guess = || sample::guess_separator(head.text(), head.is_whole);
    let stated = hints.options.delimiter.or(head.separator);
    let (separator, flavour) = (stated.unwrap_or_else(guess), Flavour::Csv);
    let what = format!(
        "text separated by {}",
        sample::describe_separator(separator)
    );
    open_from(input, &head, Dialect { separator, flavour }, &what, hints)
}

/// Opens a worksheet that was written out as CSV.
#[cfg(feature = "xlsx")]
pub(super) fn open_sheet(input: Input, hints: &Hints) -> Result<Opened> {
    let head = Head::read(&input, hints.options.skip_rows.unwrap_or(0))?;
    let (separator, flavour) = (b',', Flavour::Sheet);
    open_from(
        input,
        &head,
        Dialect { separator, flavour },
        "a worksheet",
        hints,
    )
}

fn open_from(
    input: Input,
    head: &Head,
    dialect: Dialect,
    what: &str,
    hints: &Hints,
) -> Result<Opened> {
    let name = input.name.clone();
    let prefix = format!("{name}, {}", dialect.unit());
    let records = sample::split(head.text(), head.is_whole, dialect);
    for record in &records {
        limits::check_columns(&name, record.cells.len())?;
    }
    let layout = layout::find(&records, dialect.separator == b' ', hints);
    if layout.names.is_empty() {
        return Err(head.explain_absence(dialect, &name, &prefix));
    }
    if let Some(header) = layout.header.map(|header| &records[header])
        && str::from_utf8(&head.text()[header.bytes.clone()]).is_err()
    {
        let place = format!("{prefix} {}", head.skipped_lines + header.line);
        let problem = "the header is not UTF-8 text; save the file as UTF-8";
        return Err(Error::content(place, problem));
    }

    let (above, data) = records.split_at(layout.first_row);
    let after = |last: &Record| (last.bytes.end, last.next_line);
    let (start, first_line) = above.last().map_or((0, 1), after);
    let start = (head.skipped_bytes + start) as u64;
    let sampled_bytes: usize = data.iter().map(|record| record.bytes.len()).sum();
    let mean_row_bytes = sampled_bytes.max(1) as f64 / data.len().max(1) as f64;
    let row_bytes = mean_row_bytes.ceil() as usize;
    let (tail_start, tail) = ends::read_tail(&input, start..input.len, row_bytes)?;
    let (tail_length, footer_note) = footer::trim(&tail, dialect, data);

    let last_rows = sample::last_rows(&tail[..tail_length], dialect, row_bytes);
    let cells = data.iter().chain(&last_rows).flat_map(|row| &row.cells);
    let cells: Vec<&str> = cells.map(String::as_str).collect();
    let (spelling, date_note) = spelling::guess(&cells, dialect.separator, hints);

    let with = if layout.header.is_some() {
        "with"
    } else {
        "without"
    };
    let mut notes = vec![match spelling.decimal {
        Some(Decimal::Comma) => format!("{what}, {with} a header, in decimal commas"),
        _ => format!("{what}, {with} a header"),
    }];
    let skip_note = describe_skipped(head, &records, &layout, dialect);
    notes.extend([skip_note, footer_note, date_note].into_iter().flatten());

    let width = layout.names.len();
    let body = Body {
        input,
        prefix: prefix.into(),
        bytes: start..tail_start + tail_length as u64,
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
        estimated_rows: (body.len() as f64 / mean_row_bytes).round() as usize,
        rows: Box::new(DelimitedRows {
            body,
            dialect,
            width,
            row_bytes,
        }),
    })
}

fn describe_skipped(
    head: &Head,
    records: &[Record],
    layout: &Layout,
    dialect: Dialect,
) -> Option<String> {
    let above = (0..layout.first_row).filter(|&row| Some(row) != layout.header);
    let mut skipped = above
        .map(|row| &records[row])
        .filter(|row| row.used_width() > 0);
    let first = skipped.next()?;
    let text = String::from_utf8_lossy(&head.text()[first.bytes.clone()]);
    let text = quoted(
        text.trim_end()
            .trim_matches([dialect.separator as char, '"']),
    );
    let (unit, line) = (dialect.unit(), head.skipped_lines + first.line);
    Some(match skipped.count() {
        0 => format!("skipped {unit} {line} ({text}) above the data"),
        more => format!("skipped {unit} {line} ({text}) and {more} more above the data"),
    })
}
