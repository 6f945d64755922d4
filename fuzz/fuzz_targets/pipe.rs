//! Any bytes as new rows that come down a pipe a few at a time.
#![no_main]

use std::sync::LazyLock;

use icc_table::{Column, Pipe, Quote, ReadOptions, Result, Schema, Table, Unreadable};

/// A number with a word, a date and a category.
static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let columns = vec![
        Column::text("x", ["1.5", "T", "T", "2.5", "3"]),
        Column::text("day", ["2024-01-31"; 5]),
        Column::text("town", ["a", "b", "a", "b", "a"]),
    ];
    Schema::of(&Table::new(columns).unwrap().interpret(&[]).unwrap())
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Err(error) = read(bytes) {
        assert!(!error.to_string().contains(char::is_control));
    }
});

/// The length picks the options, and how the bytes are cut.
fn read(bytes: &[u8]) -> Result<()> {
    let choice = bytes.len();
    let options = ReadOptions {
        header: [None, None, None, Some(true), Some(false)][choice % 5],
        skip_rows: choice.is_multiple_of(11).then_some(1),
        quote: [Quote::None, Quote::Double][(choice % 7).min(1)],
        ..ReadOptions::default()
    };
    let arrivals: Vec<_> = match choice % 3 {
        0 => bytes.chunks(1 + choice / 8).map(Vec::from).collect(),
        _ => bytes.split_inclusive(|&byte| byte == b'\n').map(Vec::from).collect(),
    };
    let mut pipe = Pipe::of_messages("the pipe", arrivals);
    let (mut reader, located) = pipe.reader(&SCHEMA, &options)?;
    let mut faults = Unreadable::default();
    loop {
        let mut batches = reader.batches(&located.features);
        while let Some(batch) = batches.next_with_faults() {
            let (table, unreadable) = faults.add(batch?);
            assert!(unreadable.iter().all(|&row| row < table.rows()));
            assert_eq!(Table::new(table.columns().to_vec()).unwrap().rows(), table.rows());
        }
        for warning in faults.new_warnings() {
            assert!(!warning.message().to_string().contains(char::is_control));
        }
        // No row is read twice.
        assert!(faults.rows() <= 1 + bytes.iter().filter(|byte| b"\r\n".contains(byte)).count() || !pipe.is_open());
        if !pipe.advance(&mut reader)? {
            return faults.refuse_if_prevailing();
        }
    }
}
