//! Parquet files, and folders of them, with the types that Arrow and pandas declare.

mod columns;
mod folder;
mod input;
mod part;
mod types;

use std::{
    fmt::Display,
    path::{Path, PathBuf},
    sync::Arc,
};

use arrow_array::{ArrayRef, Int64Array, new_null_array};
use arrow_schema::{DataType, FieldRef};
use foldhash::HashMap;

pub(super) use self::folder::parts;
use self::part::{Part, Provenance};
use super::{BatchSource, Header, Hints, Opened, Position, batch_rows, columnar, name_of};
use crate::{
    Batch, Field, Kind, Result, Table, ValueType, Values,
    arrow::{
        cells, leaf,
        stored::{Stored, plain_type},
    },
    cells::{Clues, Spelling, end_cells},
    error::Fault,
    input::Input,
};

/// Each batch decodes whole pages, so it should not be much shorter than one.
const PAGE_ROWS: usize = 20_000;
const MOST_BATCH_CELLS: usize = 1 << 24;

const END_ROWS: u64 = 200;

/// Parts whose columns are in one order.
struct ParquetRows {
    parts: Vec<Part>,
    groups: Vec<RowGroup>,
    /// By column, the type that it has in all parts, if they agree on one.
    types: Vec<Option<FieldRef>>,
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
            part.add_column(name, DataType::Null, Provenance::Constant(cell));
        }
        Ok(part)
    };
    let parts = files.into_iter().map(open).collect::<Result<_>>()?;
    join(name_of(paths), parts, hints)
}

fn join(name: String, mut parts: Vec<Part>, hints: &Hints) -> Result<Opened> {
    let header = columns::header(&name, &mut parts)?;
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
    let mut notes = vec![match parts.len() {
        1 => "Parquet".to_owned(),
        count => format!("Parquet, in {count} parts"),
    }];
    let mut file = ParquetRows {
        types: columns::common_types(&parts),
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
                    .flatten()
                    .map(|batch| batch.table),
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
    ) -> Result<Vec<Batch>> {
        let start = position.offset as usize;
        let group = &self.groups[self.groups.partition_point(|group| group.end <= start)];
        let part = &self.parts[group.part];
        let width = part.columns.len().max(1);
        let count = batch_rows(width).max(PAGE_ROWS.min(MOST_BATCH_CELLS / width));
        let end = group.end.min(start + position.batch_size(count));
        position.offset = end as u64;

        let root = |field: &Field| match &part.columns[field.index].provenance {
            Provenance::Stored(path) => Some(path[0]),
            _ => None,
        };
        let mut roots = Vec::from_iter(fields.iter().filter_map(root));
        roots.sort_unstable();
        roots.dedup();
        let decoded = part.decode(group.number, start - group.start..end - group.start, &roots)?;
        let rows = start - group.part_start..end - group.part_start;
        let array = |column: usize| -> Result<ArrayRef, Fault> {
            match &part.columns[column].provenance {
                Provenance::Stored(path) => {
                    let root = &decoded[roots.partition_point(|&other| other < path[0])];
                    leaf::member(root, &path[1..])
                }
                Provenance::Range { start, step } => {
                    let label = |row: usize| start.wrapping_add(step.wrapping_mul(row as i64));
                    Ok(Arc::new(Int64Array::from_iter_values(
                        rows.clone().map(label),
                    )))
                }
                Provenance::Constant(_) => Ok(new_null_array(&DataType::Null, rows.len())),
            }
        };
        let prefix = format!("{}, row", part.name).into();
        let mut batch = columnar::fill_columns(&prefix, rows.clone(), fields, spelling, |sink| {
            sink.clues = self.clues.get(&sink.field.index);
            match &part.columns[sink.field.index].provenance {
                // A program named the folder, however people spelt the numbers in the cells.
                Provenance::Constant(cell) => rows.clone().try_for_each(|_| sink.push_digits(cell)),
                _ => cells::push(&array(sink.field.index)?, sink),
            }
        })?;
        for (field, values) in fields.iter().zip(batch.table.values_mut()) {
            if let (Kind::Verbatim, Values::Text(text), Some(common)) =
                (field.kind, values, &self.types[field.index])
            {
                let array = array(field.index).map_err(|it| it.in_place(part.name.clone()))?;
                let array = match array.data_type() {
                    DataType::Null => new_null_array(plain_type(common), array.len()),
                    _ => array,
                };
                text.stored = Some(Box::new(Stored::new(common.clone(), array)));
            }
        }
        Ok(vec![batch])
    }
}
