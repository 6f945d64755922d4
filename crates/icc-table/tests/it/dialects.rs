//! One table, saved in many ways.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};

use crate::*;

const CLEAN: &str = "x,y,class\n1.5,-2,a\n1234.5,4,b\n3,6.25,a\n4,1,b\n";
const VALUES: &str = "1.5 -2 a / 1234.5 4 b / 3 6.25 a / 4 1 b";

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[track_caller]
fn assert_same(bytes: impl AsRef<[u8]>, names: &[&str]) -> Reader {
    let text = String::from_utf8_lossy(bytes.as_ref()).into_owned();
    let reader = open(bytes);
    assert_eq!(reader.column_names(), names, "{text:?}");
    assert_eq!(
        shown(&training_table(&reader).expect(&text)),
        VALUES,
        "{text:?}"
    );
    reader
}

fn spellings(table: &str) -> Vec<String> {
    let semicolons = table.replace(',', ";");
    vec![
        table.to_owned(),
        table.trim_end().to_owned(),
        format!("\u{feff}{table}"),
        format!("\n\n{table}\n \n,,\n,,\n"),
        format!("```csv\n{table}```\n"),
        format!("sep=;\n{semicolons}"),
        format!("# Exported: today\n# by hand\n{table}"),
        table.replace('\n', "\r\n"),
        table.replace('\n', "\r"),
        table.replace('\n', "\n\n"),
        table.replace('\n', ",\n"),
        table.replace("b\n", "b\n# a remark\n"),
        table.replace(',', " , "),
        table.replace(',', "\t"),
        table.replace(',', "|"),
        table.replace(',', "   ").replace('\n', " \n  "),
        table.replace(',', "\t").replace("\t4", "\t\t4"),
        table.replace(',', " ").replace('.', ","),
        format!(
            "\"{}\"",
            table
                .trim_end()
                .replace(',', "\", \"")
                .replace('\n', "\"\n\"")
        ),
        table.replace("1234.5", "\"1,234.5\"").replace('-', "−"),
        semicolons.replace('.', ","),
        semicolons.replace('.', ",").replace("1234", "1.234"),
        semicolons.replace('.', ",").replace("1234", "1\u{a0}234"),
    ]
}

#[test]
fn every_spelling_gives_the_same_table() {
    for text in spellings(CLEAN) {
        assert_same(text, &["x", "y", "class"]);
    }
}

#[test]
fn every_spelling_gives_the_same_table_without_a_header() {
    for text in spellings(CLEAN.split_once('\n').unwrap().1) {
        assert_same(text, &["column_1", "column_2", "column_3"]);
    }
}

#[test]
fn packed_and_utf16_text_is_read() {
    let (first, second) = CLEAN.as_bytes().split_at(20);
    assert_same([gzip(first), gzip(second)].concat(), &["x", "y", "class"]);
    let units = "\u{feff}".encode_utf16().chain(CLEAN.encode_utf16());
    let utf16: Vec<u8> = units.flat_map(u16::to_le_bytes).collect();
    assert_same(utf16, &["x", "y", "class"]);
}

#[test]
fn rows_around_the_table_are_skipped_and_noted() {
    for (text, note) in [
        (format!("Plot survey\n\n{CLEAN}"), "Plot survey"),
        (format!("Plot survey,,\n,,\n{CLEAN}"), "Plot survey"),
        (format!("Site,North\nPlots,4\n\n{CLEAN}"), "1 more"),
        (format!("Size,,Result\n{CLEAN}"), "Size"),
        (CLEAN.replace("class\n", "class\ncm,kg,\n"), "line 2"),
        (format!("{CLEAN}Total,9.25,\n"), "Total"),
    ] {
        let reader = assert_same(text, &["x", "y", "class"]);
        assert_mentions(&reader.notes()[1], &["skipped", note]);
    }
}

#[test]
fn headers_of_numbers_are_told_from_data() {
    let rows = CLEAN.split_once('\n').unwrap().1;
    assert_same(format!("0,1,class\n{rows}"), &["0", "1", "class"]);
    assert_same(format!("# {CLEAN}"), &["x", "y", "class"]);
    assert_same(
        format!("# {}", CLEAN.replace(',', " ")),
        &["x", "y", "class"],
    );
    let spectra = |row| format!("0.{row}9,0.{row}1,0.5,0.2,{}", ["a", "b"][row % 2]);
    assert_eq!(
        open(generated("400,410,420,430,kind", 12, spectra)).column_names()[0],
        "400"
    );
    let pairs = |row| format!("0.{row}9,0.{row}1");
    assert_eq!(open(generated("0,1", 12, pairs)).column_names(), ["0", "1"]);
    assert_eq!(open("1,2,3\n4,5,6\n7,8,9\n").column_names()[0], "column_1");
    assert_eq!(
        open("0,c\n1,a\n2,a\n3,a\n4,a\n").column_names()[0],
        "column_1"
    );
}

#[test]
fn tables_of_text_alone_keep_their_first_row() {
    let rows = "red,big,a\nblue,small,b\nred,small,a\nblue,big,b\n";
    assert_eq!(training_table(&open(rows)).unwrap().rows(), 4);
    let named = open(format!("colour,size,class\n{rows}"));
    assert_eq!(training_table(&named).unwrap().rows(), 4);
}

#[test]
fn row_names_become_the_identifier() {
    for header in ["x class", "\"\" x class"] {
        let schema = roles(format!("{header}\n\"7\" 1.5 a\n\"3\" 2.5 b\n\"9\" 2 a\n")).schema;
        assert_eq!(schema.identifier.unwrap().name, "column_1");
        assert_eq!(names(&schema.features), ["x"]);
    }
}

#[test]
fn quotes_hold_separators_quotes_and_line_ends() {
    let reader = open("x,note\n1,\"a, \"\"b\"\"\nc\"\n2,5\" nail\n\n3,\"Big\" Joe\n");
    let notes = column(&reader, "note", Kind::Verbatim).unwrap();
    assert_eq!(shown(&notes), "a, \"b\"\nc / 5\" nail / \"Big\" Joe");
    assert!(notes.place(1).ends_with("line 4") && notes.place(2).ends_with("line 6"));
}

#[test]
fn a_row_without_values_stays_a_row() {
    for (text, cells) in [
        ("x,y\n1,2\n,\n3,4\n", "1 / _ / 3"),
        ("x,y\n1,2\n3,4\n,\n", "1 / 3 / _"),
        ("?,?\n1,2\n3,4\n", "_ / 1 / 3"),
        ("x\n1\n\"\"\n3\n", "1 / _ / 3"),
    ] {
        assert_eq!(
            shown(&column(&open(text), "1", Kind::Number).unwrap()),
            cells
        );
    }
}

#[test]
fn broken_rows_are_errors_that_name_the_line() {
    for (text, parts) in [
        (CLEAN.replace("3,6.25,a", "3,a"), ["line 4", "2 cells"]),
        (CLEAN.replace("6.25", "6,25"), ["line 4", "4 cells"]),
        (CLEAN.replace("4,b", "4,\"b"), ["line 3", "never closed"]),
        (CLEAN.replace(",b", ",\"b"), ["line 3", "never closed"]),
        (CLEAN.replace("1.5", "1.5x"), ["line 2", "\"1.5x\""]),
        (
            "x,y\n1,5,2,5\n3,5,4,5\n6,5,7,5\n".into(),
            ["line 2", "4 cells"],
        ),
        (
            "1.5x,2,a\n3,4,b\n5,6,a\n7,8,b\n".into(),
            ["line 1", "\"1.5x\""],
        ),
        (String::new(), ["empty", "no rows"]),
        ("x,y,class\n".into(), ["no rows", "of data"]),
    ] {
        assert_mentions(&refusal(text), &parts);
    }
    assert_mentions(&refusal(b"x,class\n1,caf\xe9\n2,b\n"), &["line 2", "UTF-8"]);
    assert_mentions(&refusal(&gzip(CLEAN.as_bytes())[..30]), &["cut short"]);
}

#[test]
fn options_override_every_guess() {
    let options = ReadOptions {
        delimiter: Some(b':'),
        header: Some(true),
        skip_rows: Some(1),
        decimal: Some(icc_table::Decimal::Comma),
        ..ReadOptions::default()
    };
    let reader = Reader::open(file("5,6,7\n9:8\n1.234:2\n"), &options).unwrap();
    assert_eq!(shown(&column(&reader, "9", Kind::Number).unwrap()), "1234");
}

#[test]
fn a_stated_header_may_look_like_a_comment() {
    let options = ReadOptions {
        header: Some(true),
        ..ReadOptions::default()
    };
    for (text, first) in [
        (CLEAN.replace("x,", "# of rooms,"), "# of rooms"),
        (format!("# a, b, c\n{CLEAN}"), "x"),
    ] {
        let reader = Reader::open(file(text), &options).unwrap();
        assert_eq!(reader.column_names(), [first, "y", "class"]);
        assert_eq!(shown(&training_table(&reader).unwrap()), VALUES);
    }
}

#[test]
fn a_point_that_may_group_thousands_is_noted_between_semicolons() {
    let reader = open("x;class\n950;a\n1.234;b\n");
    assert_mentions(
        &reader.notes()[1],
        &["\"1.234\"", "the decimal mark is a comma"],
    );
    assert_eq!(open("x;class\n9.5;a\n1.234;b\n").notes().len(), 1);
}

#[test]
fn rows_that_a_spreadsheet_took_for_single_cells_are_refused_as_such() {
    let quoted = CLEAN.lines().map(|line| format!("\"{line}\"\r\n"));
    let message = refusal(quoted.collect::<String>());
    assert_mentions(&message, &["only one column", "quotes around whole rows"]);
}
