//! Files as people have them, read through the public API.

mod cells;
mod conforming;
mod declared;
mod dialects;
mod faults;
mod formats;
#[cfg(feature = "images")]
mod images;
mod json_lines;
mod large;
mod limits;
mod matching;
mod notations;
mod order;
mod output;
mod roles;

use std::path::{Path, PathBuf};

use icc_table::{Field, Kind, ReadOptions, Reader, Result, RoleOptions, Roles, Table, Values};
use tempfile::NamedTempFile;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../fixtures")
        .join(name)
}

fn file(bytes: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(file.path(), bytes).unwrap();
    file
}

fn open(bytes: impl AsRef<[u8]>) -> Reader {
    Reader::open(file(bytes), &ReadOptions::default()).unwrap()
}

fn roles(bytes: impl AsRef<[u8]>) -> Roles {
    open(bytes).roles(&RoleOptions::default()).unwrap()
}

/// The features and then the label, as `train` would read them.
fn training_table(reader: &Reader) -> Result<Table> {
    let mut schema = reader.roles(&RoleOptions::default())?.schema;
    schema.features.extend(schema.label);
    reader.read(&schema.features)
}

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    let reader = Reader::open(file(bytes), &ReadOptions::default());
    reader
        .and_then(|reader| training_table(&reader))
        .unwrap_err()
        .to_string()
}

fn column(reader: &Reader, name: &str, kind: Kind) -> Result<Table> {
    reader.read(&[reader.field(name, kind)?])
}

/// Cells joined by spaces and rows by " / ", with `_` for a missing cell.
fn shown(table: &Table) -> String {
    let cell = |values: &Values, row: usize| match values {
        Values::Sparse(numbers) => numbers.get(row).to_string(),
        _ if values.is_missing(row) => "_".to_owned(),
        Values::Numbers(numbers) if numbers[row].is_nan() => "word".to_owned(),
        Values::Numbers(numbers) => numbers[row].to_string(),
        Values::Text(text) => text.get(row).unwrap().to_owned(),
    };
    let row = |row| {
        let cells = table
            .columns()
            .iter()
            .map(|column| cell(&column.values, row));
        cells.collect::<Vec<_>>().join(" ")
    };
    (0..table.rows()).map(row).collect::<Vec<_>>().join(" / ")
}

fn names(fields: &[Field]) -> Vec<&str> {
    fields.iter().map(|field| field.name.as_str()).collect()
}

fn strings(items: &[&str]) -> Vec<String> {
    items.iter().map(|&item| item.to_owned()).collect()
}

/// A header, and one line for each row number.
fn generated(header: &str, rows: usize, line: impl Fn(usize) -> String) -> String {
    (0..rows).fold(format!("{header}\n"), |text, row| text + &line(row) + "\n")
}

#[track_caller]
fn assert_mentions(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in {message:?}");
    }
}
