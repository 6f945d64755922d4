//! JSON Lines: one flat object to a line, whose keys name the columns.

use std::{borrow::Cow, fmt};

use foldhash::HashMap;
use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};
use serde_json::value::RawValue;

use super::{
    BatchSource, Header, Hints, Opened, Position, batch_rows,
    lines::{bom_len, lines},
    pieces::{Body, Parsed},
};
use crate::{
    Field, Kind, Message, Remedy, Result, Schema, Table,
    cells::{Sink, Sinks, Spelling, trim},
    error::{Fault, not_utf8, quoted},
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
    /// By their folded names, the model's columns that the first rows of a pipe left out.
    awaited: HashMap<String, usize>,
}

/// What a first pass over some rows finds.
#[derive(Default)]
struct KeyScan {
    rows: usize,
    /// In order of appearance, each with whether it has held anything but numbers.
    keys: Vec<(String, bool)>,
    columns: HashMap<String, usize>,
    strings: Vec<String>,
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

pub(super) fn open(input: Input, hints: &Hints) -> Result<Opened> {
    let name = input.name.clone();
    let mut body = Body {
        bytes: bom_len(&input.read_at(0, 3)?) as u64..input.len,
        input,
        prefix: format!("{name}, line").into(),
        first_line: 1,
        quoted_after: None,
        batch_bytes: usize::MAX,
    };
    let (mut all, mut last_strings) = (KeyScan::default(), Vec::new());
    let mut position = Position::default();
    while position.offset < body.len() {
        for (piece, _) in body.read(&mut position, scan_keys)? {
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
    let dense_bytes = all.rows as u64 * all.keys.len() as u64 * 8;
    limits::check_expansion(&name, body.len(), dense_bytes, "keep fewer keys")?;

    let (mut spelling, mut notes) = (hints.spelling(), vec!["JSON Lines".to_owned()]);
    let strings = Vec::from_iter(all.strings.iter().chain(&last_strings).map(|it| trim(it)));
    let assumed = spelling.complete(&strings, None, hints.trained_on.map(|it| &it.spelling));
    notes.extend(assumed.iter().map(|note| note.worded(hints.options.terms)));

    let kind = |(name, has_text): (String, bool)| (name, (!has_text).then_some(Kind::Number));
    let (mut names, mut kinds): (Vec<_>, Vec<_>) = all.keys.into_iter().map(kind).unzip();
    let model = hints.trained_on.filter(|_| hints.is_pipe);
    let awaited = model.map_or(Vec::new(), |schema| left_out(schema, &names));
    let places = awaited.iter().map(|name| fold(name)).zip(names.len()..);
    let (places, mut columns) = (places.collect(), all.columns);
    columns.extend(awaited.iter().cloned().zip(names.len()..));
    names.extend(awaited);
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
            columns,
            awaited: places,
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
    let lines = for_each_object(piece, |_, entries| {
        found.rows += 1;
        for (Text(key), value) in entries {
            let first = value.get().as_bytes()[0];
            found.add(key, !matches!(first, b'n' | b'-' | b'0'..=b'9'));
            if first == b'"' && found.strings.len() < SAMPLE_CELLS {
                found.strings.push(unquoted(value)?.into_owned());
            }
        }
        Ok(())
    })?;
    Ok((found, lines))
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
    ) -> Result<Vec<Table>> {
        self.body.read_tables(position, |piece| {
            let (mut sinks, mut cells) = (Sinks::new(fields, spelling, 0), vec![None; self.width]);
            let lines = for_each_object(piece, |line, entries| {
                for (Text(key), value) in entries {
                    let column = self.columns.get(&**key);
                    if let Some(&column) = column.or_else(|| self.awaited.get(&fold(key)))
                        && cells[column].replace(*value).is_some()
                    {
                        let key = quoted(key);
                        return Err(Fault::new(format!("the key {key} comes twice; keep one")));
                    }
                }
                for sink in &mut sinks.by_column {
                    push(sink, cells[sink.field.index].unwrap_or(RawValue::NULL))?;
                }
                cells.fill(None);
                sinks.end_row(line);
                Ok(())
            })?;
            Ok((sinks.finish(), lines))
        })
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
        b'[' | b'{' if sink.field.kind != Kind::Verbatim => {
            let column = quoted(&sink.field.name);
            Err(Fault::new(Message::new(
                format!("column {column} holds a list or an object"),
                &[Remedy::Edit("give each of its values a key of its own")],
            )))
        }
        b'-' | b'0'..=b'9' => sink.push_digits(text),
        _ => sink.push_text(text),
    }
}

/// A string, borrowed unless it has escapes.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// Values stay as they are written, so that a long identifier keeps every digit.
type Entry<'a> = (Text<'a>, &'a RawValue);

fn unquoted(value: &RawValue) -> Result<Cow<'_, str>, Fault> {
    let Text(text) = serde_json::from_str(value.get()).map_err(malformed)?;
    Ok(text)
}

/// Calls `visit` with the line number and entries of each row, and counts the lines.
fn for_each_object<'a>(
    piece: &'a [u8],
    mut visit: impl FnMut(u64, &[Entry<'a>]) -> Result<(), Fault>,
) -> Result<u64, (Fault, u64)> {
    let (mut number, mut entries) = (0, Vec::new());
    for line in lines(piece).map(<[u8]>::trim_ascii_end) {
        number += 1;
        if !line.is_empty() {
            let visited = parse(line, &mut entries).and_then(|()| visit(number, &entries));
            visited.map_err(|fault| (fault, number))?;
        }
    }
    Ok(number)
}

fn parse<'a>(line: &'a [u8], entries: &mut Vec<Entry<'a>>) -> Result<(), Fault> {
    let line = str::from_utf8(line).map_err(|_| Fault::new(not_utf8("the line")))?;
    let mut json = serde_json::Deserializer::from_str(line);
    entries.clear();
    let parsed = json.deserialize_map(Entries(entries));
    parsed.and_then(|()| json.end()).map_err(malformed)
}

fn malformed(error: serde_json::Error) -> Fault {
    let cause = error.to_string().replace("at line 1 column", "at byte");
    Fault::new(Message::new(
        format!(
            "this is not a JSON object ({})",
            crate::terminal_safe(&cause)
        ),
        &[Remedy::Edit(
            "write each row as one object on one line, with null for a missing cell",
        )],
    ))
}

/// Collects an object's entries in their order.
struct Entries<'v, 'a>(&'v mut Vec<Entry<'a>>);

impl<'a> Visitor<'a> for Entries<'_, 'a> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<(), A::Error> {
        while let Some(entry) = object.next_entry()? {
            self.0.push(entry);
        }
        Ok(())
    }
}
