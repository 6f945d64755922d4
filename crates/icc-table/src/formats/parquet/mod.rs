//! Parquet files, and folders of them, with the types that Arrow and pandas declare.

mod cells;
mod folder;
mod input;
mod part;

use std::{
    fmt::Display,
    path::{Path, PathBuf},
};

use arrow_array::{ArrayRef, cast::AsArray};
use arrow_schema::DataType;
use foldhash::{HashMap, HashSet};

pub(super) use self::folder::parts;
use self::part::{Cells, Part, PartColumn};
use super::{BatchSource, Header, Hints, Opened, Position, batch_rows, columnar};
use crate::{
    Error, Field, Kind, Result, Table, ValueType,
    cells::{Clues, Sink, Spelling, end_cells},
    error::{Fault, quoted},
    input::{Input, display_name},
};

/// Each batch decodes whole pages, so it should not be much shorter than one.
const PAGE_ROWS: usize = 20_000;
const MOST_BATCH_CELLS: usize = 1 << 24;

const END_ROWS: u64 = 200;

/// Parts whose columns are in one order.
struct ParquetRows {
    parts: Vec<Part>,
    groups: Vec<RowGroup>,
    /// By column, for those of text.
    clues: HashMap<usize, Clues>,
}

struct RowGroup {
    part: usize,
    /// Its number in its part.
    number: usize,
    /// The rows of the table before its part, before itself, and up to its end.
    part_start: usize,
    start: usize,
    end: usize,
}

pub(super) fn open(input: Input, hints: &Hints) -> Result<Opened> {
    let part = Part::open(input, None)?;
    join(part.name.clone(), vec![part], hints)
}

/// `files` are the [`parts`] at `paths`.
pub(super) fn open_parts(paths: &[&Path], files: Vec<PathBuf>, hints: &Hints) -> Result<Opened> {
    let open = |path: PathBuf| {
        let partitions = folder::partitions(&path, paths);
        let mut part = Part::open(Input::open(&path)?, Some(path))?;
        for (name, cell) in partitions {
            if part.columns.iter().all(|column| column.name != name) {
                let (data_type, cells) = (DataType::Null, Cells::Constant(cell));
                part.columns.push(PartColumn {
                    name,
                    data_type,
                    cells,
                });
            }
        }
        Ok(part)
    };
    let name = match paths {
        [path] => display_name(path),
        _ => "the input".to_owned(),
    };
    join(
        name,
        files.into_iter().map(open).collect::<Result<_>>()?,
        hints,
    )
}

fn join(name: String, mut parts: Vec<Part>, hints: &Hints) -> Result<Opened> {
    let (first, others) = parts.split_first_mut().expect("at least one part");
    others.iter_mut().try_for_each(|part| align(part, first))?;
    let (mut groups, mut rows) = (Vec::new(), 0);
    for (part, file) in parts.iter().enumerate() {
        let part_start = rows;
        for (number, count) in file.group_rows().enumerate() {
            let (start, end) = (rows, rows + count);
            groups.push(RowGroup {
                part,
                number,
                part_start,
                start,
                end,
            });
            rows = end;
        }
    }
    let header = header(&name, &parts)?;
    let mut notes = vec![match parts.len() {
        1 => "Parquet".to_owned(),
        count => format!("Parquet, in {count} parts"),
    }];
    let mut file = ParquetRows {
        parts,
        groups,
        clues: HashMap::default(),
    };
    let spelling = file.study_text(&header, hints, &mut notes);
    Ok(Opened {
        name,
        header,
        spelling,
        notes,
        estimated_rows: rows,
        rows: Box::new(file),
    })
}

impl ParquetRows {
    /// Works out from the first and last rows how plain strings spell numbers and dates.
    fn study_text(&mut self, header: &Header, hints: &Hints, notes: &mut Vec<String>) -> Spelling {
        let is_text = |&column: &usize| {
            header.kinds[column].is_none() && header.label_type(column) == Some(ValueType::Text)
        };
        let columns = (0..header.names.len()).filter(is_text);
        let fields = Vec::from_iter(columns.map(|column| header.field(column, Kind::Verbatim)));
        let (mut spelling, mut ends) = (hints.spelling(), Vec::new());
        let rows = if fields.is_empty() { 0 } else { self.extent() };
        for offset in [0, rows.saturating_sub(END_ROWS)]
            .into_iter()
            .filter(|&offset| offset < rows)
        {
            let mut position = Position {
                offset,
                ..Position::default()
            };
            // A fault is reported if the rows are read.
            ends.extend(
                self.read(&mut position, &fields, &spelling)
                    .into_iter()
                    .flatten(),
            );
        }
        let columns = ends.iter().flat_map(Table::columns);
        let remembered = hints.trained_on.map(|schema| &schema.spelling);
        let assumed = spelling.complete(&end_cells(columns), None, remembered);
        notes.extend(assumed.iter().map(|note| note.worded(hints.options.terms)));
        if let (Some(first), None) = (ends.first(), hints.options.decimal) {
            for (place, field) in fields.iter().enumerate() {
                self.clues.insert(
                    field.index,
                    Clues::of_column(first, place, spelling.decimal),
                );
            }
        }
        spelling
    }
}

/// Puts the columns of `part` in the order of those of `first`.
fn align(part: &mut Part, first: &Part) -> Result<()> {
    let names = |part: &Part| Vec::from_iter(part.columns.iter().map(|column| column.name.clone()));
    let wanted = names(first);
    let places: HashMap<&String, usize> = wanted.iter().zip(0..).collect();
    if names(part) != wanted {
        part.columns
            .sort_by_key(|column| places.get(&column.name).map_or(usize::MAX, |&place| place));
    }
    let found = names(part);
    let Some(at) = (0..found.len().max(wanted.len())).find(|&at| found.get(at) != wanted.get(at))
    else {
        return Ok(());
    };
    let column = quoted(wanted.get(at).unwrap_or_else(|| &found[at]));
    let problem = format!(
        "this part and {} differ in column {column}; keep only the parts of one table together",
        first.name
    );
    Err(Error::content(&part.name, problem))
}

fn header(file: &str, parts: &[Part]) -> Result<Header> {
    let notes = parts[0].pandas_notes();
    let listed = |key: &str| notes[key].as_array().into_iter().flatten();
    let index: HashSet<&str> = listed("index_columns")
        .filter_map(|name| name.as_str())
        .collect();
    // Not every writer adds Arrow's own description.
    let categorical: HashSet<&str> = listed("columns")
        .filter(|column| column["pandas_type"] == "categorical")
        .filter_map(|column| column["field_name"].as_str())
        .collect();
    let names = Vec::from_iter(parts[0].columns.iter().map(|column| column.name.clone()));
    // A part in which a column is blank throughout may not know its type.
    let data_type = |column: usize| {
        let mut types = parts.iter().map(|part| &part.columns[column].data_type);
        types.find(|found| !found.is_null())
    };
    let kind = |column: usize| match categorical.contains(&*names[column]) {
        true => Some(Kind::Nominal),
        false => cells::kind(data_type(column)?),
    };
    let is_index = |&column: &usize| {
        index.contains(&*names[column]) || names[column].starts_with("__index_level_")
    };
    let columns = 0..names.len();
    Ok(Header {
        kinds: columns.clone().map(kind).collect(),
        label_types: columns
            .clone()
            .map(|column| cells::label_type(data_type(column)?))
            .collect(),
        index: columns.filter(is_index).collect(),
        ..Header::new(file, names.clone(), None)?
    })
}

fn damaged(cause: impl Display) -> Fault {
    Fault::new(format!(
        "this Parquet file cannot be read ({cause}); save it again, with Snappy or zstd"
    ))
}

impl BatchSource for ParquetRows {
    fn extent(&self) -> u64 {
        self.groups.last().map_or(0, |group| group.end as u64)
    }

    fn read(
        &self,
        position: &mut Position,
        fields: &[Field],
        spelling: &Spelling,
    ) -> Result<Vec<Table>> {
        let start = position.offset as usize;
        let group = &self.groups[self.groups.partition_point(|group| group.end <= start)];
        let part = &self.parts[group.part];
        let width = part.columns.len().max(1);
        let count = batch_rows(width).max(PAGE_ROWS.min(MOST_BATCH_CELLS / width));
        let end = group.end.min(start + position.batch_size(count));
        position.offset = end as u64;

        let stored = |field: &Field| match part.columns[field.index].cells {
            Cells::Stored(root, _) => Some(root),
            Cells::Constant(_) => None,
        };
        let mut roots = Vec::from_iter(fields.iter().filter_map(stored));
        roots.sort_unstable();
        roots.dedup();
        let arrays = part.decode(group.number, start - group.start..end - group.start, &roots)?;
        let prefix = format!("{}, row", part.name).into();
        let rows = start - group.part_start..end - group.part_start;
        let batch = columnar::fill_columns(&prefix, rows, fields, spelling, |sink| {
            sink.clues = self.clues.get(&sink.field.index);
            match &part.columns[sink.field.index].cells {
                Cells::Constant(cell) => (start..end).try_for_each(|_| sink.push_text(cell)),
                Cells::Stored(root, path) => push_member(
                    &arrays[roots.partition_point(|other| other < root)],
                    path,
                    sink,
                ),
            }
        });
        Ok(vec![batch?])
    }
}

/// Pushes the column that `path` leads to through any structs.
fn push_member(mut array: &ArrayRef, path: &[usize], sink: &mut Sink) -> Result<(), Fault> {
    let mut parents = Vec::new();
    for &place in path {
        parents.push(array);
        let member = array
            .as_struct_opt()
            .and_then(|members| members.columns().get(place));
        array = member.ok_or_else(|| damaged("a struct lacks a field"))?;
    }
    cells::push(array, &parents, sink)
}
