//! Splits lines of JSON into their keys and values.

use std::{borrow::Cow, fmt};

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};
use serde_json::value::RawValue;

use crate::{
    Message, Remedy,
    error::{Fault, not_utf8},
    formats::lines::lines,
};

/// A string, borrowed unless it has escapes.
#[derive(Deserialize)]
pub(super) struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

/// Values stay as they are written, so that a long identifier keeps every digit.
pub(super) type Entry<'a> = (Text<'a>, &'a RawValue);

pub(super) fn unquoted(value: &RawValue) -> Result<Cow<'_, str>, Fault> {
    let Text(text) = serde_json::from_str(value.get()).map_err(malformed)?;
    Ok(text)
}

/// Calls `visit` with the line number and entries of each row, and counts the lines.
pub(super) fn for_each_object<'a>(
    piece: &'a [u8],
    mut visit: impl FnMut(u64, Result<&[Entry<'a>], Fault>),
) -> u64 {
    let (mut number, mut entries) = (0, Vec::new());
    for line in lines(piece).map(<[u8]>::trim_ascii_end) {
        number += 1;
        if !line.is_empty() {
            visit(number, parse(line, &mut entries).map(|()| &entries[..]));
        }
    }
    number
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
