//! One Parquet file: the columns that it declares, and some of their rows as arrays.

use std::{ops::Range, path::PathBuf, sync::Arc};

use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{DataType, Field, FieldRef};
use parquet::arrow::{
    ProjectionMask,
    arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder},
};
use rayon::prelude::*;

use super::{
    damaged,
    input::SharedInput,
    types::{note, readable},
};
use crate::{
    Result,
    arrow::{
        leaf::{Leaf, leaves},
        pandas::{self, PandasNotes},
    },
    error::Fault,
    input::Input,
    limits,
};

/// Readers that share the columns of a batch. Each takes time for every column of the file.
const DECODERS: usize = 16;

pub(super) enum Source {
    Open(SharedInput),
    /// A folder may have more parts than a process can keep open.
    Closed(PathBuf),
}

pub(super) struct Part {
    pub name: String,
    source: Source,
    metadata: ArrowReaderMetadata,
    pub columns: Vec<PartColumn>,
    pub notes: PandasNotes,
}

pub(super) struct PartColumn {
    pub name: String,
    /// The type of its arrays, or the dictionary of them that the file declares.
    pub field: FieldRef,
    pub provenance: Provenance,
}

/// Where a column's cells come from.
pub(super) enum Provenance {
    /// The [path](Leaf::path) to a field of the file.
    Stored(Vec<usize>),
    /// What a folder's name gives to every row.
    Constant(String),
    /// pandas' index of evenly spaced integers.
    Range { start: i64, step: i64 },
}

impl Part {
    /// With a `path`, the file is opened again for each batch.
    pub fn open(input: Input, path: Option<PathBuf>) -> Result<Self> {
        let (name, len, input) = (input.name.clone(), input.len, SharedInput::new(input));
        let in_file = |error| damaged(error).in_place(name.clone());
        let declared = ArrowReaderMetadata::load(&input, ArrowReaderOptions::new());
        let declared = declared.map_err(in_file)?;
        let metadata = readable(&declared).map_err(in_file)?;
        let column = |(declared, decoded): (Leaf, Leaf)| PartColumn {
            name: decoded.name,
            field: match declared.field.data_type() {
                DataType::Dictionary(..) => declared.field,
                _ => decoded.field,
            },
            provenance: Provenance::Stored(decoded.path),
        };
        let [declared, decoded] = [&declared, &metadata].map(|it| leaves(it.schema().fields()));
        let columns = Vec::from_iter(declared.into_iter().zip(decoded).map(column));
        let (mut cells, mut unpacked) = (0u64, 0u64);
        for group in metadata.metadata().row_groups() {
            let rows = group.num_rows().cast_unsigned();
            cells = cells.saturating_add(rows.saturating_mul(columns.len().max(1) as u64));
            unpacked = unpacked.saturating_add(group.total_byte_size().unsigned_abs());
        }
        limits::check_expansion(&name, len, unpacked.max(cells), "save it as CSV")?;
        let notes = PandasNotes::new(note(&metadata, pandas::KEY));
        let source = path.map_or(Source::Open(input), Source::Closed);
        Ok(Self {
            name,
            source,
            metadata,
            columns,
            notes,
        })
    }

    pub fn has_column(&self, name: &str) -> bool {
        self.columns.iter().any(|column| column.name == name)
    }

    /// Adds a column that the file does not store, unless it stores one of that name.
    pub fn add_column(&mut self, name: String, data_type: DataType, provenance: Provenance) {
        if !self.has_column(&name) {
            let field = Arc::new(Field::new(&name, data_type, true));
            self.columns.push(PartColumn {
                name,
                field,
                provenance,
            });
        }
    }

    pub fn group_rows(&self) -> impl Iterator<Item = usize> {
        self.metadata
            .metadata()
            .row_groups()
            .iter()
            .map(|group| group.num_rows() as usize)
    }

    /// Some rows of a row group, for each of the rising `fields`.
    pub fn decode(
        &self,
        group: usize,
        rows: Range<usize>,
        fields: &[usize],
    ) -> Result<Vec<ArrayRef>> {
        let input = match &self.source {
            Source::Open(input) => input.clone(),
            Source::Closed(path) => SharedInput::new(Input::open(path)?),
        };
        let decode = |fields: &[usize]| -> Result<RecordBatch, Fault> {
            let mask =
                ProjectionMask::roots(self.metadata.parquet_schema(), fields.iter().copied());
            let reader = ParquetRecordBatchReaderBuilder::new_with_metadata(
                input.clone(),
                self.metadata.clone(),
            )
            .with_row_groups(vec![group])
            .with_projection(mask)
            .with_offset(rows.start)
            .with_limit(rows.len())
            .with_batch_size(rows.len());
            let batch = reader
                .build()
                .map_err(damaged)?
                .next()
                .transpose()
                .map_err(damaged)?;
            let is_whole = |batch: &RecordBatch| {
                (batch.num_rows(), batch.num_columns()) == (rows.len(), fields.len())
            };
            batch
                .filter(is_whole)
                .ok_or_else(|| damaged("a column ends early"))
        };
        let shares = fields.par_chunks(fields.len().div_ceil(DECODERS).max(1));
        let mut arrays = Vec::new();
        for batch in shares.map(decode).collect::<Vec<_>>() {
            let batch = batch.map_err(|fault| fault.in_place(self.name.clone()))?;
            arrays.extend_from_slice(batch.columns());
        }
        Ok(arrays)
    }
}
