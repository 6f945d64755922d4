//! Text with one row to a line and a separator between cells.

mod cursor;
mod ends;
mod footer;
mod header;
mod layout;
mod rows;
mod sample;
mod separator;
mod short_decimal;

pub(super) use cursor::{Cursor, Dialect, Flavour};
use ends::Head;
use layout::Layout;
pub(super) use rows::DelimitedRows;
use sample::Record;

use super::{Header, Hints, Opened, batch_rows, pieces::Body};
use crate::{
    Decimal, Error, Quote, Result,
    cells::Clues,
    error::{not_utf8, quoted},
    input::Input,
    limits,
};

pub(super) fn open(input: Input, flavour: Flavour, hints: &Hints) -> Result<Opened> {
    let head = Head::read(&input, hints.options.skip_rows.unwrap_or(0))?;
    let (separator, quote) = match (flavour, hints.options.quote) {
        (Flavour::Sheet, _) => (b',', Quote::Double),
        (_, quote) => {
            let guess = || separator::guess(head.text(), head.is_whole, quote);
            let stated = hints.options.delimiter.or(head.separator);
            (stated.unwrap_or_else(guess), quote)
        }
    };
    let dialect = Dialect {
        separator,
        flavour,
        quote,
    };
    let name = input.name.clone();
    let prefix = format!("{name}, {}", dialect.unit());
    let records = sample::split(head.text(), head.is_whole, dialect);
    for record in &records {
        limits::check_columns(&name, record.cells.len())?;
    }
    let layout = layout::find(&records, separator == b' ', hints);
    if layout.names.is_empty() {
        return Err(head.explain_absence(dialect, &name, &prefix));
    }
    if let Some(header) = layout.header.map(|header| &records[header])
        && str::from_utf8(&head.text()[header.bytes.clone()]).is_err()
    {
        let place = format!("{prefix} {}", head.skipped_lines + header.line);
        return Err(Error::content(place, not_utf8("the header")));
    }

    let (above, data) = records.split_at(layout.first_row);
    let after = |last: &Record| (last.bytes.end, last.next_line);
    let (start, first_line) = above.last().map_or((0, 1), after);
    let start = (head.skipped_bytes + start) as u64;
    let sampled_bytes: usize = data.iter().map(|record| record.bytes.len()).sum();
    let mean_row_bytes = sampled_bytes.max(1) as f64 / data.len().max(1) as f64;
    let row_bytes = mean_row_bytes.ceil() as usize;
    let (tail_start, tail) = ends::read_tail(&input, start..input.len, row_bytes)?;
    let (tail_length, footer_note) = footer::trim(&tail, dialect, data, hints.trained_on.is_some());

    let last_rows = sample::last_rows(&tail[..tail_length], dialect, row_bytes);
    let cells = data.iter().chain(&last_rows).flat_map(|row| &row.cells);
    let cells: Vec<&str> = cells.map(String::as_str).collect();
    let mut spelling = hints.spelling();
    let remembered = hints.trained_on.map(|schema| &schema.spelling);
    let spelling_notes = spelling.complete(&cells, Some(separator), remembered);
    let guessed_decimal = spelling.decimal.filter(|_| hints.options.decimal.is_none());
    let clues_of = |column: usize| {
        let rows = data.iter().chain(&last_rows);
        let cells = rows.map(|row| row.cells.get(column).map_or("", String::as_str));
        Clues::of(cells, guessed_decimal, |at| match data.get(at) {
            Some(row) => format!("{} {}", dialect.unit(), head.skipped_lines + row.line),
            None => "the last rows".to_owned(),
        })
    };
    let clues = (0..layout.names.len()).map(clues_of).collect();

    let mut notes = vec![describe(dialect, &layout, spelling.decimal)];
    notes.extend(describe_skipped(&head, &records, &layout, dialect));
    notes.extend(footer_note);
    notes.extend(
        spelling_notes
            .iter()
            .map(|note| note.worded(hints.options.terms)),
    );

    let width = layout.names.len();
    let body = Body {
        input,
        prefix: prefix.into(),
        bytes: start..tail_start + tail_length as u64,
        first_line: head.skipped_lines + first_line,
        quoted_after: (quote == Quote::Double).then_some(separator),
        batch_bytes: row_bytes.saturating_mul(batch_rows(width)),
    };
    Ok(Opened {
        header: Header {
            index: Vec::from_iter(layout.row_names.then_some(0)),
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
            clues,
            first_rows: data.to_vec(),
        }),
    })
}

fn describe(dialect: Dialect, layout: &Layout, decimal: Option<Decimal>) -> String {
    let what = match dialect.flavour {
        Flavour::Sheet => "a worksheet".to_owned(),
        _ => format!(
            "text separated by {}",
            separator::describe(dialect.separator)
        ),
    };
    let with = layout.header.map_or("without", |_| "with");
    match decimal {
        Some(Decimal::Comma) => format!("{what}, {with} a header, in decimal commas"),
        _ => format!("{what}, {with} a header"),
    }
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
