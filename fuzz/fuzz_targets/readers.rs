//! Any bytes as a training file and as new rows: text, .npy and, with `binary`, xlsx and Parquet.
#![no_main]

use std::sync::LazyLock;

use icc_table::{
    Kind, LabelChoice, Quote, ReadOptions, Reader, Result, RoleOptions, Table, Values, label_warnings,
};
use tempfile::NamedTempFile;

static FILE: LazyLock<NamedTempFile> = LazyLock::new(|| NamedTempFile::new().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    std::fs::write(FILE.path(), bytes).unwrap();
    if let Err(error) = read(bytes.len()) {
        assert!(!error.to_string().contains(char::is_control));
    }
});

/// `choice` picks the options, so that every input is also a valid file for the binary.
fn read(choice: usize) -> Result<()> {
    let options = ReadOptions {
        header: [None, None, None, Some(true), Some(false)][choice % 5],
        skip_rows: choice.is_multiple_of(7).then_some(1),
        missing: Vec::from_iter(choice.is_multiple_of(11).then(|| "-1".to_owned())),
        quote: [Quote::None, Quote::Double][(choice % 13).min(1)],
        encoding: choice.is_multiple_of(17).then(|| "euc-kr".to_owned()),
        keep_sparse: choice.is_multiple_of(2),
        ..ReadOptions::default()
    };
    let label = match choice % 3 {
        0 => LabelChoice::Guess,
        1 => LabelChoice::Named("1".to_owned()),
        _ => LabelChoice::None,
    };
    let reader = Reader::open(FILE.path(), &options)?;
    let rows = reader.read(&[reader.field("1", Kind::Verbatim)?])?.rows();
    let roles = reader.roles(&RoleOptions {
        label,
        ..RoleOptions::default()
    })?;
    let features = reader.read(&roles.schema.features)?;
    assert_whole(&features, rows);
    if let Some(label) = &roles.schema.label {
        let labels = reader.read(std::slice::from_ref(label))?;
        label_warnings(&features, &labels.columns()[0]);
    }
    let all = reader.fields(reader.column_names(), Kind::Verbatim)?;
    let text = reader.read(&all)?;
    if let Ok(conformed) = roles.schema.conform(&text) {
        assert_whole(&conformed, rows);
    }
    if let Ok(interpreted) = text.interpret(&[]) {
        assert_whole(&interpreted, rows);
    }
    let (reader, located) = Reader::open_for(&roles.schema, &[FILE.path()], &options)?;
    for batch in reader.batches(&located.features) {
        let batch = batch?;
        assert_whole(&batch, batch.rows());
    }
    Ok(())
}

fn assert_whole(table: &Table, rows: usize) {
    assert_eq!(table.rows(), rows);
    for column in table.columns() {
        assert_eq!(column.values.len(), rows);
        if let Values::Numbers(numbers) = &column.values {
            assert!(!numbers.iter().any(|number| number.is_infinite()));
        }
    }
}
