//! Rows of results as a Parquet file, written a row group at a time.

use std::{
    io::{self, Write},
    sync::Arc,
};

use arrow_array::{
    ArrayRef, RecordBatch,
    builder::{Float32Builder, Int64Builder, LargeStringBuilder},
};
use arrow_schema::{DataType, Field, Schema};
use parquet::{
    arrow::{ArrowWriter, arrow_writer::ArrowWriterOptions},
    basic::Compression,
    file::properties::WriterProperties,
};

use super::CellType;

/// A row group ends at about this size, which bounds the memory that writing takes.
const GROUP_BYTES: usize = 32 << 20;
const BATCH_ROWS: usize = 8192;

pub(super) struct ParquetWriter {
    /// Its buffer is emptied into the output after each batch.
    writer: ArrowWriter<Vec<u8>>,
    schema: Arc<Schema>,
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
}

impl ParquetWriter {
    pub fn new(columns: &[(String, CellType)]) -> io::Result<Self> {
        let column = |(name, cell_type): &(String, CellType)| {
            let (data_type, builder) = match cell_type {
                CellType::Text => (DataType::LargeUtf8, Builder::Text(Default::default())),
                CellType::Fraction => (DataType::Float32, Builder::Fraction(Default::default())),
                CellType::Integer => (DataType::Int64, Builder::Integer(Default::default())),
            };
            (Field::new(name, data_type, true), builder)
        };
        let (fields, columns): (Vec<_>, Vec<_>) = columns.iter().map(column).unzip();
        let schema = Arc::new(Schema::new(fields));
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
        let options = ArrowWriterOptions::new()
            .with_properties(properties.build())
            .with_skip_arrow_metadata(true);
        Ok(Self {
            writer: ArrowWriter::try_new_with_options(Vec::new(), schema.clone(), options)?,
            schema,
            row: ParquetRow { columns, next: 0 },
        })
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
            let arrays = self.row.columns.iter_mut().map(Builder::finish).collect();
            let batch = RecordBatch::try_new(self.schema.clone(), arrays);
            self.writer.write(&batch.map_err(io::Error::other)?)?;
            if self.writer.in_progress_size() > GROUP_BYTES {
                self.writer.flush()?;
            }
            output.write_all(&std::mem::take(self.writer.inner_mut()))?;
        }
        Ok(())
    }

    pub fn finish(self, output: &mut dyn Write) -> io::Result<()> {
        output.write_all(&self.writer.into_inner()?)
    }
}

impl Builder {
    fn finish(&mut self) -> ArrayRef {
        match self {
            Self::Text(cells) => Arc::new(cells.finish()),
            Self::Fraction(cells) => Arc::new(cells.finish()),
            Self::Integer(cells) => Arc::new(cells.finish()),
        }
    }
}

impl ParquetRow {
    pub fn text(&mut self, text: &str) {
        let Builder::Text(cells) = self.next_column() else {
            panic!("the column does not hold text");
        };
        cells.append_option((!text.is_empty()).then_some(text));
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

    fn next_column(&mut self) -> &mut Builder {
        self.next += 1;
        &mut self.columns[self.next - 1]
    }
}
