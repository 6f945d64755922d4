//! The types that a file's columns are decoded as.

use std::{cell::LazyCell, sync::Arc};

use arrow_ipc::convert::try_schema_from_ipc_buffer;
use arrow_schema::{DataType, Field, FieldRef, Schema, TimeUnit};
use base64::prelude::{BASE64_STANDARD, Engine};
use parquet::{
    arrow::{
        ARROW_SCHEMA_META_KEY,
        arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions},
    },
    basic::Type,
    errors::ParquetError,
};

/// What the writer noted under a key.
pub(super) fn note<'a>(file: &'a ArrowReaderMetadata, key: &str) -> Option<&'a String> {
    let pairs = file.metadata().file_metadata().key_value_metadata()?;
    pairs.iter().find(|pair| pair.key == key)?.value.as_ref()
}

/// The zone of a time stamp as its writer noted it.
fn noted_zone(noted: &Schema, field: &Field) -> Option<Arc<str>> {
    match noted.field_with_name(field.name()).ok()?.data_type() {
        DataType::Timestamp(_, zone) => zone.clone(),
        _ => None,
    }
}

/// The file with the types that its columns are decoded as.
pub(super) fn readable(
    declared: &ArrowReaderMetadata,
) -> Result<ArrowReaderMetadata, ParquetError> {
    let stored = declared.parquet_schema().root_schema().get_fields();
    let mut fields = Vec::from_iter(declared.schema().fields().iter().map(without_dictionaries));
    let noted = LazyCell::new(|| {
        let bytes = BASE64_STANDARD.decode(note(declared, ARROW_SCHEMA_META_KEY)?);
        try_schema_from_ipc_buffer(&bytes.ok()?).ok()
    });
    for (field, stored) in fields.iter_mut().zip(stored) {
        let DataType::Timestamp(unit, zone) = field.data_type() else {
            continue;
        };
        // Spark's old timestamps are taken in microseconds, as nanoseconds cannot hold the year 9999.
        let is_old = stored.is_primitive() && stored.get_physical_type() == Type::INT96;
        let unit = match unit {
            TimeUnit::Nanosecond if is_old => TimeUnit::Microsecond,
            &other => other,
        };
        // The decoder forgets the zone if the writer changed the unit, as it must for seconds.
        let named = |zone: &Arc<str>| {
            let noted = noted.as_ref().and_then(|noted| noted_zone(noted, field));
            noted.unwrap_or_else(|| zone.clone())
        };
        *field = retyped(field, DataType::Timestamp(unit, zone.as_ref().map(named)));
    }
    if fields[..] == declared.schema().fields()[..] {
        return Ok(declared.clone());
    }
    let options = ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(fields)));
    ArrowReaderMetadata::try_new(declared.metadata().clone(), options)
}

/// The decoder panics on dictionaries of some types, and fails if their keys are too short.
fn without_dictionaries(field: &FieldRef) -> FieldRef {
    let plain = match field.data_type() {
        DataType::Dictionary(_, values) => values.as_ref().clone(),
        DataType::Struct(inner) => {
            DataType::Struct(inner.iter().map(without_dictionaries).collect())
        }
        DataType::List(item) => DataType::List(without_dictionaries(item)),
        DataType::LargeList(item) => DataType::LargeList(without_dictionaries(item)),
        DataType::FixedSizeList(item, length) => {
            DataType::FixedSizeList(without_dictionaries(item), *length)
        }
        DataType::Map(entry, is_sorted) => DataType::Map(without_dictionaries(entry), *is_sorted),
        _ => return field.clone(),
    };
    retyped(field, plain)
}

pub(super) fn retyped(field: &Field, data_type: DataType) -> FieldRef {
    Arc::new(field.clone().with_data_type(data_type))
}
