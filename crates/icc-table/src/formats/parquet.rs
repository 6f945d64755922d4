//! Parquet files, read column by column without Arrow.

use std::{
    io::{self, BufReader, Read},
    ops::Range,
    sync::Arc,
};

use bytes::Bytes;
use parquet::{
    basic::{ConvertedType, LogicalType, TimeUnit, Type},
    column::reader::{ColumnReader, ColumnReaderImpl},
    data_type::DataType,
    errors::ParquetError,
    file::reader::{ChunkReader, FileReader, Length, SerializedFileReader},
    schema::types::ColumnDescriptor,
};

use super::{Header, Hints, Opened, Position, Rows, batch_rows, columnar};
use crate::{
    Field, Kind, Result, Table,
    cells::{Sink, Spelling, format_number},
    error::Fault,
    input::Input,
    limits,
};

/// Each batch decodes whole pages, so it should not be much shorter than one.
const PAGE_ROWS: usize = 20_000;
const MOST_BATCH_CELLS: usize = 1 << 24;

struct ParquetRows {
    file: SerializedFileReader<SharedInput>,
    prefix: Arc<str>,
    /// The row at which each row group ends.
    group_ends: Vec<usize>,
}

/// What a column's stored values mean.
#[derive(Clone, Copy)]
enum Meaning {
    Number,
    Unsigned,
    /// Integers that are this many times the number.
    Scaled(f64),
    /// Integers that count this many to a day.
    Date(f64),
    Truth,
    Text,
    Uuid,
    Unreadable,
}

pub(super) fn open(input: Input, hints: &Hints) -> Result<Opened> {
    let (name, len) = (input.name.clone(), input.len);
    let file = SerializedFileReader::new(SharedInput::new(input));
    let file = file.map_err(|error| damaged(error).in_place(name.clone()))?;
    let columns = file.metadata().file_metadata().schema_descr().columns();
    let (mut rows, mut unpacked, mut group_ends) = (0usize, 0u64, Vec::new());
    for group in file.metadata().row_groups() {
        rows = rows.saturating_add(usize::try_from(group.num_rows()).unwrap_or(usize::MAX));
        unpacked = unpacked.saturating_add(group.total_byte_size().unsigned_abs());
        group_ends.push(rows);
    }
    let as_numbers = (rows as u64).saturating_mul(8 * columns.len().max(1) as u64);
    limits::check_expansion(&name, len, unpacked.max(as_numbers), "save it as CSV")?;

    let name_of = |column: &ColumnDescriptor| match column.max_rep_level() {
        0 => column.path().string(),
        _ => column.path().parts().first().cloned().unwrap_or_default(),
    };
    let names: Vec<_> = columns.iter().map(|column| name_of(column)).collect();
    let meanings = columns.iter().map(|column| meaning(column));
    let kinds = meanings.clone().map(|meaning| match meaning {
        Meaning::Number | Meaning::Unsigned | Meaning::Scaled(_) => Some(Kind::Number),
        Meaning::Date(_) => Some(Kind::Date),
        _ => None,
    });
    let header = Header {
        kinds: kinds.collect(),
        index: Vec::from_iter(names.iter().position(|name| name == "__index_level_0__")),
        ..Header::new(&name, names, None)?
    };
    Ok(Opened {
        header,
        spelling: hints.spelling(),
        notes: vec!["Parquet".to_owned()],
        estimated_rows: rows,
        rows: Box::new(ParquetRows {
            file,
            prefix: format!("{name}, row").into(),
            group_ends,
        }),
        name,
    })
}

fn damaged(error: ParquetError) -> Fault {
    Fault::new(format!(
        "this Parquet file cannot be read ({error}); save it again, with Snappy or zstd"
    ))
}

fn meaning(column: &ColumnDescriptor) -> Meaning {
    let per_day = |per_second: f64| Meaning::Date(86_400.0 * per_second);
    match (
        column.logical_type_ref(),
        column.converted_type(),
        column.physical_type(),
    ) {
        _ if column.max_rep_level() > 0 => Meaning::Unreadable,
        (Some(LogicalType::Timestamp(stamp)), ..) if stamp.unit == TimeUnit::NANOS => per_day(1e9),
        (Some(LogicalType::Timestamp(stamp)), ..) if stamp.unit == TimeUnit::MICROS => per_day(1e6),
        (_, ConvertedType::TIMESTAMP_MICROS, _) => per_day(1e6),
        (Some(LogicalType::Timestamp(_)), ..) | (_, ConvertedType::TIMESTAMP_MILLIS, _) => {
            per_day(1e3)
        }
        (.., Type::INT96) => per_day(1e3),
        (_, ConvertedType::DATE, _) => Meaning::Date(1.0),
        (_, ConvertedType::DECIMAL, _) => Meaning::Scaled(10f64.powi(column.type_scale())),
        (_, ConvertedType::UINT_32 | ConvertedType::UINT_64, _) => Meaning::Unsigned,
        (Some(LogicalType::Uuid), ..) => Meaning::Uuid,
        (.., Type::BOOLEAN) => Meaning::Truth,
        (.., Type::BYTE_ARRAY) => Meaning::Text,
        (.., Type::FIXED_LEN_BYTE_ARRAY) => Meaning::Unreadable,
        _ => Meaning::Number,
    }
}

impl Rows for ParquetRows {
    fn extent(&self) -> u64 {
        self.group_ends.last().map_or(0, |&end| end as u64)
    }

    fn read(
        &self,
        position: &mut Position,
        fields: &[Field],
        spelling: &Spelling,
    ) -> Result<Vec<Table>> {
        let schema = self.file.metadata().file_metadata().schema_descr();
        let width = schema.num_columns().max(1);
        let start = position.offset as usize;
        let group = self.group_ends.partition_point(|&end| end <= start);
        let group_start = group
            .checked_sub(1)
            .map_or(0, |before| self.group_ends[before]);
        let count = batch_rows(width).max(PAGE_ROWS.min(MOST_BATCH_CELLS / width));
        let end = self.group_ends[group].min(start + position.batch_size(count));
        position.offset = end as u64;
        let batch = columnar::fill_columns(&self.prefix, start..end, fields, spelling, |sink| {
            let column = schema.column(sink.field.index);
            let group = self.file.get_row_group(group).map_err(damaged)?;
            let reader = group.get_column_reader(sink.field.index).map_err(damaged)?;
            let slice = Slice {
                rows: start - group_start..end - group_start,
                present_level: column.max_def_level(),
            };
            slice.fill(reader, meaning(&column), sink)
        });
        Ok(vec![batch?])
    }
}

/// Some rows of one column in one row group.
struct Slice {
    rows: Range<usize>,
    /// The definition level of a cell that is not null.
    present_level: i16,
}

impl Slice {
    fn fill(&self, reader: ColumnReader, meaning: Meaning, sink: &mut Sink) -> Result<(), Fault> {
        let push_integer = |sink: &mut Sink, signed: i128, unsigned: u64| match meaning {
            Meaning::Unsigned => sink.push_integer(unsigned.into()),
            Meaning::Scaled(scale) => sink.push_number(signed as f64 / scale),
            Meaning::Date(per_day) => sink.push_date(signed as f64 / per_day),
            _ => sink.push_integer(signed),
        };
        let push_bytes = |sink: &mut Sink, bytes: &[u8]| match meaning {
            Meaning::Scaled(scale) => sink.push_number(twos_complement(bytes) / scale),
            Meaning::Uuid => sink.push_text(&format_uuid(bytes)),
            _ => sink.push_bytes(bytes),
        };
        if matches!(meaning, Meaning::Unreadable) {
            let name = crate::quoted(&sink.field.name);
            let problem = format!(
                "column {name} holds lists, raw bytes or 16-bit floats, which are not read"
            );
            return Err(Fault::new(crate::Message::new(
                problem,
                &[crate::Remedy::Ignore],
            )));
        }
        match reader {
            ColumnReader::BoolColumnReader(reader) => {
                self.each(reader, sink, |sink, &truth| match sink.field.kind {
                    Kind::Number => sink.push_number(truth.into()),
                    _ => sink.push_text(if truth { "true" } else { "false" }),
                })
            }
            ColumnReader::Int32ColumnReader(reader) => self.each(reader, sink, |sink, &value| {
                push_integer(sink, value.into(), value.cast_unsigned().into())
            }),
            ColumnReader::Int64ColumnReader(reader) => self.each(reader, sink, |sink, &value| {
                push_integer(sink, value.into(), value.cast_unsigned())
            }),
            ColumnReader::Int96ColumnReader(reader) => self.each(reader, sink, |sink, value| {
                push_integer(sink, value.to_millis().into(), 0)
            }),
            ColumnReader::FloatColumnReader(reader) => self.each(reader, sink, |sink, &value| {
                match sink.field.kind == Kind::Number || !value.is_finite() {
                    true => sink.push_number(value.into()),
                    false => sink.push_text(format_number(value, &mut zmij::Buffer::new())),
                }
            }),
            ColumnReader::DoubleColumnReader(reader) => {
                self.each(reader, sink, |sink, &value| sink.push_number(value))
            }
            ColumnReader::ByteArrayColumnReader(reader) => {
                self.each(reader, sink, |sink, value| push_bytes(sink, value.data()))
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                self.each(reader, sink, |sink, value| push_bytes(sink, value.data()))
            }
        }
    }

    fn each<T: DataType>(
        &self,
        mut reader: ColumnReaderImpl<T>,
        sink: &mut Sink,
        push: impl Fn(&mut Sink, &T::T) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let (mut levels, mut values) = (Vec::new(), Vec::new());
        reader.skip_records(self.rows.start).map_err(damaged)?;
        let read = reader.read_records(self.rows.len(), Some(&mut levels), None, &mut values);
        let (records, ..) = read.map_err(damaged)?;
        let cut_short = || damaged(ParquetError::EOF("a column ends early".to_owned()));
        if records != self.rows.len() {
            return Err(cut_short());
        }
        levels.resize(records, self.present_level);
        let mut values = values.iter();
        levels
            .into_iter()
            .try_for_each(|level| match level == self.present_level {
                true => push(sink, values.next().ok_or_else(cut_short)?),
                false => sink.push_text(""),
            })
    }
}

fn twos_complement(big_endian: &[u8]) -> f64 {
    let is_negative = big_endian.first().is_some_and(|&byte| byte >= 0x80);
    let magnitude = |flip: u8| {
        let digits = big_endian.iter().map(|&byte| f64::from(byte ^ flip));
        digits.fold(0.0, |sum, digit| sum * 256.0 + digit)
    };
    if is_negative {
        -magnitude(0xff) - 1.0
    } else {
        magnitude(0)
    }
}

fn format_uuid(bytes: &[u8]) -> String {
    let dash = |index| {
        if matches!(index, 4 | 6 | 8 | 10) {
            "-"
        } else {
            ""
        }
    };
    let pairs = bytes.iter().enumerate();
    pairs
        .map(|(index, byte)| format!("{}{byte:02x}", dash(index)))
        .collect()
}

/// The crate's own reader for a `File` shares one offset, which threads would fight over.
struct SharedInput {
    input: Arc<Input>,
    offset: u64,
}

impl SharedInput {
    fn new(input: Input) -> Self {
        let input = Arc::new(input);
        Self { input, offset: 0 }
    }
}

impl Read for SharedInput {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = (self.input.read_at(self.offset, buffer.len())).map_err(io::Error::other)?;
        self.offset += bytes.len() as u64;
        bytes.as_slice().read(buffer)
    }
}

impl Length for SharedInput {
    fn len(&self) -> u64 {
        self.input.len
    }
}

impl ChunkReader for SharedInput {
    type T = BufReader<Self>;

    fn get_read(&self, offset: u64) -> Result<Self::T, ParquetError> {
        let input = self.input.clone();
        Ok(BufReader::new(Self { input, offset }))
    }

    fn get_bytes(&self, offset: u64, length: usize) -> Result<Bytes, ParquetError> {
        let bytes = self
            .input
            .read_at(offset, length)
            .map_err(io::Error::other)?;
        match bytes.len() == length {
            true => Ok(bytes.into()),
            false => Err(ParquetError::EOF("the file is cut short".to_owned())),
        }
    }
}
