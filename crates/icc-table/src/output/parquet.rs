//! Rows of results as a Parquet file, written a row group at a time.

use std::{
    io::{self, Write},
    mem::take,
    sync::Arc,
};

use arrow_array::{
    ArrayRef, RecordBatch,
    builder::{Float32Builder, Float64Builder, Int64Builder, LargeStringBuilder},
};
use arrow_schema::{DataType, Field, FieldRef, Schema};
use parquet::{
    arrow::{ArrowWriter, add_encoded_arrow_schema_to_metadata, arrow_writer::ArrowWriterOptions},
    basic::Compression,
    file::properties::WriterProperties,
};

use super::CellType;
use crate::arrow::stored::{Stored, gather, plain_type};

/// A row group ends at about this size, which bounds the memory that writing takes.
const GROUP_BYTES: usize = 32 << 20;
const BATCH_ROWS: usize = 8192;

pub(super) struct ParquetWriter {
    names: Vec<String>,
    /// It starts with the first batch, which shows the types of the kept columns. Its buffer is
    /// emptied into the output after each batch.
    writer: Option<ArrowWriter<Vec<u8>>>,
    row: ParquetRow,
}

/// The columns of a batch, and the one that takes the next cell.
pub(super) struct ParquetRow {
    columns: Vec<Builder>,
    next: usize,
}

enum Builder {
    Text(LargeStringBuilder),
    Fraction(Float32Builder),
    Integer(Int64Builder),
    Number(Float64Builder),
    /// Cells of a Parquet input, each given by its chunk and its place there.
    Stored {
        field: FieldRef,
        chunks: Vec<ArrayRef>,
        positions: Vec<(usize, usize)>,
    },
}

impl ParquetWriter {
    pub fn new(columns: &[(String, CellType)]) -> Self {
        let builder = |(_, cell_type): &(String, CellType)| match cell_type {
            CellType::Text => Builder::Text(Default::default()),
            CellType::Fraction => Builder::Fraction(Default::default()),
            CellType::Integer => Builder::Integer(Default::default()),
            CellType::Number => Builder::Number(Default::default()),
        };
        Self {
            names: columns.iter().map(|(name, _)| name.clone()).collect(),
            writer: None,
            row: ParquetRow {
                columns: columns.iter().map(builder).collect(),
                next: 0,
            },
        }
    }

    pub fn write(
        &mut self,
        output: &mut dyn Write,
        rows: usize,
        format: impl Fn(usize, &mut ParquetRow),
    ) -> io::Result<()> {
        for first in (0..rows).step_by(BATCH_ROWS) {
            for row in first..rows.min(first + BATCH_ROWS) {
                self.row.next = 0;
                format(row, &mut self.row);
            }
            let arrays = self.row.columns.iter_mut().map(Builder::finish);
            let arrays = arrays.collect::<io::Result<_>>()?;
            let batch = RecordBatch::try_new(self.schema(Builder::written), arrays);
            let mut writer = self.take_writer()?;
            writer.write(&batch.map_err(io::Error::other)?)?;
            if writer.in_progress_size() > GROUP_BYTES {
                writer.flush()?;
            }
            output.write_all(&take(writer.inner_mut()))?;
            self.writer = Some(writer);
        }
        Ok(())
    }

    pub fn finish(mut self, output: &mut dyn Write) -> io::Result<()> {
        output.write_all(&self.take_writer()?.into_inner()?)
    }

    fn take_writer(&mut self) -> io::Result<ArrowWriter<Vec<u8>>> {
        if let Some(writer) = self.writer.take() {
            return Ok(writer);
        }
        let mut properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_coerce_types(true)
            .build();
        add_encoded_arrow_schema_to_metadata(&self.schema(Builder::declared), &mut properties);
        let options = ArrowWriterOptions::new()
            .with_properties(properties)
            .with_skip_arrow_metadata(true);
        let schema = self.schema(Builder::written);
        Ok(ArrowWriter::try_new_with_options(
            Vec::new(),
            schema,
            options,
        )?)
    }

    fn schema(&self, field: fn(&Builder) -> Field) -> Arc<Schema> {
        let columns = self.row.columns.iter().zip(&self.names);
        let fields =
            columns.map(|(column, name)| field(column).with_name(name).with_nullable(true));
        Arc::new(Schema::new(Vec::from_iter(fields)))
    }
}

impl Builder {
    /// The type that readers are told of.
    fn declared(&self) -> Field {
        match self {
            Self::Text(_) => Field::new("", DataType::Utf8, true),
            Self::Fraction(_) => Field::new("", DataType::Float32, true),
            Self::Integer(_) => Field::new("", DataType::Int64, true),
            Self::Number(_) => Field::new("", DataType::Float64, true),
            Self::Stored { field, .. } => field.as_ref().clone(),
        }
    }

    /// The type of the arrays, which Parquet stores in the same way.
    fn written(&self) -> Field {
        let declared = self.declared();
        let data_type = match self {
            Self::Text(_) => DataType::LargeUtf8,
            _ => plain_type(&declared).clone(),
        };
        declared.with_data_type(data_type)
    }

    fn finish(&mut self) -> io::Result<ArrayRef> {
        Ok(match self {
            Self::Text(cells) => Arc::new(cells.finish()),
            Self::Fraction(cells) => Arc::new(cells.finish()),
            Self::Integer(cells) => Arc::new(cells.finish()),
            Self::Number(cells) => Arc::new(cells.finish()),
            Self::Stored {
                chunks, positions, ..
            } => gather(&take(chunks), &take(positions)).map_err(io::Error::other)?,
        })
    }
}

impl ParquetRow {
    pub fn text(&mut self, text: &str) {
        match self.next_column() {
            Builder::Text(cells) => cells.append_option((!text.is_empty()).then_some(text)),
            // The typed cells were too large to select. The batch comes out short, and is refused.
            Builder::Stored { .. } => {}
            _ => panic!("the column does not hold text"),
        }
    }

    pub fn stored(&mut self, stored: &Stored, row: usize) {
        let (column, (chunk, place)) = (self.next_column(), stored.locate(row));
        let Builder::Stored {
            chunks, positions, ..
        } = column
        else {
            *column = Builder::Stored {
                field: stored.field.clone(),
                chunks: vec![chunk.clone()],
                positions: vec![(0, place)],
            };
            return;
        };
        if !chunks.last().is_some_and(|last| Arc::ptr_eq(last, chunk)) {
            chunks.push(chunk.clone());
        }
        positions.push((chunks.len() - 1, place));
    }

    pub fn fraction(&mut self, fraction: f32) {
        let Builder::Fraction(cells) = self.next_column() else {
            panic!("the column does not hold fractions");
        };
        cells.append_option((!fraction.is_nan()).then_some(fraction));
    }

    pub fn integer(&mut self, integer: usize) {
        let Builder::Integer(cells) = self.next_column() else {
            panic!("the column does not hold integers");
        };
        cells.append_value(integer as i64);
    }

    pub fn number(&mut self, number: f64) {
        let Builder::Number(cells) = self.next_column() else {
            panic!("the column does not hold numbers");
        };
        cells.append_option((!number.is_nan()).then_some(number));
    }

    fn next_column(&mut self) -> &mut Builder {
        self.next += 1;
        &mut self.columns[self.next - 1]
    }
}
