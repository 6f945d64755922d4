//! One Parquet file: the columns that it declares, and some of their rows as arrays.

use std::{ops::Range, path::PathBuf, sync::Arc};

use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{DataType, Fields, Schema, TimeUnit};
use parquet::{
    arrow::{
        ProjectionMask,
        arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder},
    },
    basic::Type,
    errors::ParquetError,
};
use rayon::prelude::*;

use super::{damaged, input::SharedInput};
use crate::{Result, error::Fault, input::Input, limits};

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
}

pub(super) struct PartColumn {
    pub name: String,
    pub data_type: DataType,
    pub cells: Cells,
}

pub(super) enum Cells {
    /// A field of the file, and then of each struct on the way to the column.
    Stored(usize, Vec<usize>),
    /// What a folder's name gives to every row.
    Constant(String),
}

impl Part {
    /// With a `path`, the file is opened again for each batch.
    pub fn open(input: Input, path: Option<PathBuf>) -> Result<Self> {
        let (name, len, input) = (input.name.clone(), input.len, SharedInput::new(input));
        let metadata = load(&input).map_err(|error| damaged(error).in_place(name.clone()))?;
        let mut columns = Vec::new();
        flatten(metadata.schema().fields(), "", &[], &mut columns);
        let (mut cells, mut unpacked) = (0u64, 0u64);
        for group in metadata.metadata().row_groups() {
            let rows = group.num_rows().cast_unsigned();
            cells = cells.saturating_add(rows.saturating_mul(columns.len().max(1) as u64));
            unpacked = unpacked.saturating_add(group.total_byte_size().unsigned_abs());
        }
        limits::check_expansion(&name, len, unpacked.max(cells), "save it as CSV")?;
        let source = path.map_or(Source::Open(input), Source::Closed);
        Ok(Self {
            name,
            source,
            metadata,
            columns,
        })
    }

    pub fn group_rows(&self) -> impl Iterator<Item = usize> {
        self.metadata
            .metadata()
            .row_groups()
            .iter()
            .map(|group| group.num_rows() as usize)
    }

    /// What pandas has noted of the frame that it wrote, or null.
    pub fn pandas_notes(&self) -> serde_json::Value {
        let pairs = self
            .metadata
            .metadata()
            .file_metadata()
            .key_value_metadata();
        let notes = pairs
            .into_iter()
            .flatten()
            .find(|pair| pair.key == "pandas");
        let notes = notes.and_then(|pair| serde_json::from_str(pair.value.as_ref()?).ok());
        notes.unwrap_or_default()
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

/// Spark's old timestamps are taken in microseconds, as nanoseconds cannot hold the year 9999.
fn load(input: &SharedInput) -> Result<ArrowReaderMetadata, ParquetError> {
    let metadata = ArrowReaderMetadata::load(input, ArrowReaderOptions::new())?;
    let stored = metadata.parquet_schema().root_schema().get_fields();
    let mut fields = metadata.schema().fields().to_vec();
    for (field, stored) in fields.iter_mut().zip(stored) {
        if let DataType::Timestamp(TimeUnit::Nanosecond, zone) = field.data_type()
            && stored.is_primitive()
            && stored.get_physical_type() == Type::INT96
        {
            let coarser = DataType::Timestamp(TimeUnit::Microsecond, zone.clone());
            *field = Arc::new(field.as_ref().clone().with_data_type(coarser));
        }
    }
    if fields[..] == metadata.schema().fields()[..] {
        return Ok(metadata);
    }
    let options = ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(fields)));
    ArrowReaderMetadata::try_new(metadata.metadata().clone(), options)
}

/// The fields of a struct are columns, named as in `address.city`.
fn flatten(fields: &Fields, prefix: &str, above: &[usize], columns: &mut Vec<PartColumn>) {
    for (place, field) in fields.iter().enumerate() {
        let (name, path) = (
            format!("{prefix}{}", field.name()),
            [above, &[place]].concat(),
        );
        match field.data_type() {
            DataType::Struct(inner) => flatten(inner, &format!("{name}."), &path, columns),
            other => columns.push(PartColumn {
                name,
                data_type: other.clone(),
                cells: Cells::Stored(path[0], path[1..].to_vec()),
            }),
        }
    }
}
