//! JSON Lines: one flat object to a line, whose keys name the columns.

mod objects;

use std::{
    borrow::Cow,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use foldhash::HashMap;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use self::objects::{Entry, Text, for_each_object, unquoted};
use super::{
    BatchSource, Header, Hints, Opened, Position, batch_rows,
    lines::lines,
    pieces::{Body, Parsed},
};
use crate::{
    Batch, CellProblem, Field, Kind, Result, Schema,
    cells::{Sink, Sinks, Spelling, trim},
    error::{Fault, quoted},
    input::Input,
    limits,
    names::{fold, near_match},
};

/// The strings at each end of a file that show how it spells numbers and dates.
const SAMPLE_CELLS: usize = 2000;

struct Objects {
    body: Body,
    width: usize,
    columns: HashMap<String, usize>,
    /// By their folded names, the model's columns that no row had when the file was opened.
    awaited: HashMap<String, Awaited>,
}

struct Awaited {
    name: String,
    column: usize,
    /// Later rows of a pipe may bring it.
    has_come: AtomicBool,
}

/// What a first pass over some rows finds.
#[derive(Default)]
struct KeyScan {
    rows: usize,
    /// In order of appearance, each with whether it has held anything but numbers.
    keys: Vec<(String, bool)>,
    columns: HashMap<String, usize>,
    strings: Vec<String>,
    /// The first line that is no object, counted from 1.
    fault: Option<(Fault, u64)>,
}

impl KeyScan {
    fn add(&mut self, key: &str, has_text: bool) {
        let column = self.columns.get(key).copied().unwrap_or_else(|| {
            self.columns.insert(key.to_owned(), self.keys.len());
            self.keys.push((key.to_owned(), false));
            self.keys.len() - 1
        });
        self.keys[column].1 |= has_text;
    }
}

pub(super) fn recognises(start: &[u8]) -> bool {
    let inside = start.trim_ascii_start().strip_prefix(b"{");
    inside.is_some_and(|inside| matches!(inside.trim_ascii_start(), [] | [b'"' | b'}', ..]))
}

/// Whether the first line is one flat array.
pub(super) fn holds_arrays(start: &[u8]) -> bool {
    let first = lines(start.trim_ascii_start()).next().unwrap_or_default();
    let inside = first.strip_prefix(b"[").map(<[u8]>::trim_ascii_start);
    inside.is_some_and(|inside| !inside.starts_with(b"{") && !inside.starts_with(b"["))
        && serde_json::from_slice::<IgnoredAny>(first).is_ok()
}

pub(super) fn open(input: Input, hints: &Hints) -> Result<Opened> {
    let name = input.name.clone();
    let mut body = Body::whole(input)?;
    let (mut all, mut last_strings) = (KeyScan::default(), Vec::new());
    let mut position = Position::default();
    while position.offset < body.len() {
        for (piece, first_line) in body.read(&mut position, scan_keys)? {
            let fault = piece
                .fault
                .map(|(fault, line)| (fault, first_line + line - 1));
            all.fault = all.fault.or(fault);
            all.rows += piece.rows;
            (piece.keys.iter()).for_each(|(key, has_text)| all.add(key, *has_text));
            limits::check_columns(&name, all.keys.len())?;
            if all.strings.len() < SAMPLE_CELLS {
                all.strings.extend(piece.strings);
            } else if piece.rows > 0 {
                last_strings = piece.strings;
            }
        }
        position.batches += 1;
    }
    if let Some((fault, line)) = all
        .fault
        .filter(|_| hints.trained_on.is_none() || all.keys.is_empty())
    {
        return Err(fault.at(&body.prefix, line));
    }
    let dense_bytes = all.rows as u64 * all.keys.len() as u64 * 8;
    limits::check_expansion(&name, body.len(), dense_bytes, "keep fewer keys")?;

    let (mut spelling, mut notes) = (hints.spelling(), vec!["JSON Lines".to_owned()]);
    let strings = Vec::from_iter(all.strings.iter().chain(&last_strings).map(|it| trim(it)));
    let assumed = spelling.complete(&strings, None, hints.trained_on.map(|it| &it.spelling));
    notes.extend(assumed.iter().map(|note| note.worded(hints.options.terms)));

    let kind = |(name, has_text): (String, bool)| (name, (!has_text).then_some(Kind::Number));
    let (mut names, mut kinds): (Vec<_>, Vec<_>) = all.keys.into_iter().map(kind).unzip();
    let absent = (hints.trained_on).map_or(Vec::new(), |schema| left_out(schema, &names));
    let awaited = absent.iter().zip(names.len()..).map(|(name, column)| {
        let awaited = Awaited {
            name: name.clone(),
            column,
            has_come: AtomicBool::new(false),
        };
        (fold(name), awaited)
    });
    let awaited = awaited.collect();
    names.extend(absent);
    kinds.resize(names.len(), None);

    let (width, row_bytes) = (names.len(), (body.len() as usize / all.rows.max(1)).max(1));
    body.batch_bytes = row_bytes.saturating_mul(batch_rows(width));
    Ok(Opened {
        header: Header {
            kinds,
            ..Header::new(&name, names, None)?
        },
        name,
        spelling,
        notes,
        estimated_rows: all.rows,
        rows: Box::new(Objects {
            body,
            width,
            columns: all.columns,
            awaited,
        }),
    })
}

/// The features that `keys` lack, unless one seems misspelt or these are another table's rows.
fn left_out(schema: &Schema, keys: &[String]) -> Vec<String> {
    let folded = |names: &[String]| foldhash::HashSet::from_iter(names.iter().map(|it| fold(it)));
    let (given, trained) = (folded(keys), folded(&schema.names));
    let strangers = Vec::from_iter(keys.iter().filter(|key| !trained.contains(&fold(key))));
    let features = schema.features.iter().map(|field| &field.name);
    let mut absent = Vec::from_iter(
        features
            .filter(|name| !given.contains(&fold(name)))
            .cloned(),
    );
    if absent.len() == schema.features.len() {
        absent.clear();
    }
    absent.retain(|name| near_match(name, strangers.iter().copied()).is_none());
    absent
}

fn scan_keys(piece: &[u8]) -> Parsed<KeyScan> {
    let mut found = KeyScan::default();
    let lines = for_each_object(piece, |line, entries| {
        found.rows += 1;
        let entries = entries.unwrap_or_else(|fault| {
            found.fault.get_or_insert((fault, line));
            &[]
        });
        for (Text(key), value) in entries {
            let first = value.get().as_bytes()[0];
            found.add(key, !matches!(first, b'n' | b'-' | b'0'..=b'9'));
            if first == b'"' && found.strings.len() < SAMPLE_CELLS {
                found.strings.extend(unquoted(value).map(Cow::into_owned));
            }
        }
    });
    Ok((found, lines))
}

impl Objects {
    fn column(&self, key: &str) -> Option<usize> {
        self.columns.get(key).copied().or_else(|| {
            let awaited = self.awaited.get(&fold(key))?;
            awaited.has_come.store(true, Relaxed);
            Some(awaited.column)
        })
    }

    /// `cells` has room for a row.
    fn push_row<'a>(
        &self,
        entries: &[Entry<'a>],
        cells: &mut [Option<&'a RawValue>],
        sinks: &mut Sinks,
    ) -> Result<(), Fault> {
        cells.fill(None);
        for (Text(key), value) in entries {
            if let Some(column) = self.column(key)
                && cells[column].replace(*value).is_some()
            {
                let key = quoted(key);
                return Err(Fault::new(format!("the key {key} comes twice; keep one")));
            }
        }
        for sink in &mut sinks.by_column {
            push(sink, cells[sink.field.index].unwrap_or(RawValue::NULL))?;
        }
        Ok(())
    }
}

impl BatchSource for Objects {
    fn extent(&self) -> u64 {
        self.body.len()
    }

    fn read(
        &self,
        position: &mut Position,
        fields: &[Field],
        spelling: &Spelling,
    ) -> Result<Vec<Batch>> {
        self.body.read_tables(position, |piece| {
            let (mut sinks, mut cells) = (Sinks::new(fields, spelling, 0), vec![None; self.width]);
            let lines = for_each_object(piece, |line, entries| {
                match entries.and_then(|entries| self.push_row(entries, &mut cells, &mut sinks)) {
                    Ok(()) => sinks.end_row(line),
                    Err(fault) => sinks.break_row(line, fault),
                }
            });
            Ok((sinks.finish(), lines))
        })
    }

    fn absent_columns(&self) -> Vec<String> {
        let mut absent = Vec::from_iter(
            self.awaited
                .values()
                .filter(|it| !it.has_come.load(Relaxed)),
        );
        absent.sort_by_key(|awaited| awaited.column);
        absent.iter().map(|awaited| awaited.name.clone()).collect()
    }

    fn open_ended_body(&mut self) -> Option<&mut Body> {
        Some(&mut self.body)
    }
}

fn push(sink: &mut Sink, value: &RawValue) -> Result<(), Fault> {
    let text = value.get();
    match text.as_bytes()[0] {
        b'n' => sink.push_text(""),
        b'"' => sink.push_text(&unquoted(value)?),
        b'[' | b'{' if sink.field.kind != Kind::Verbatim => sink.refuse(text, CellProblem::Nested),
        b'-' | b'0'..=b'9' => sink.push_digits(text),
        _ => sink.push_text(text),
    }
}
