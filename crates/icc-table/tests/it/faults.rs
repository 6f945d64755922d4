//! What is at fault in a file, and what only looks so.

use icc_table::{Column, Error, Quote, Unreadable};

use crate::*;

#[test]
fn one_error_has_the_first_fault_of_every_column() {
    let cell = |row: usize, bad: usize| match row == bad {
        true => format!("{row}x"),
        false => format!("{}.5", row % 50),
    };
    let line = |row| {
        format!(
            "{},{},{},{}",
            cell(row, 19_990),
            cell(row, 3),
            cell(row, 9000),
            row % 2
        )
    };
    let message = refusal(generated("a,b,c,class", 20_000, line));
    assert_mentions(
        &message,
        &[
            "3 faults",
            "line 19992, column \"a\"",
            "line 5, column \"b\"",
            "line 9002, column \"c\"",
        ],
    );
    let column = |name: &str| Column::text(name, ["1.5", "2.5", "3.5", name]);
    let in_memory = Table::new(vec![column("one"), column("two")]).unwrap();
    assert!(matches!(in_memory.interpret(&[]), Err(Error::Several(errors)) if errors.len() == 2));
}

#[test]
fn a_word_in_the_first_row_does_not_make_it_the_header() {
    let text = "a,b,c,d\n1,oops,2,3\n5,3,1,0\n6,2,1,1\n4,3,2,0\n";
    assert_eq!(open(text).column_names(), ["a", "b", "c", "d"]);
}

#[test]
fn a_row_without_a_label_is_never_at_fault() {
    for (label, rows) in [
        ("class", 30),
        ("kind", 30),
        ("class", 20_000),
        ("kind", 20_000),
    ] {
        let line = |row: usize| format!("{}.5,{}.25,{}", row % 7, row % 11, ["a", "b"][row % 2]);
        let text = generated(&format!("x,y,{label}"), rows, line) + ",made by someone,\n";
        let table = training_table(&open(text)).unwrap();
        assert_eq!(shown(&table.slice(rows..rows + 1)), "_ _ _");
    }
    let short = generated("x,y,z,class", 30, |row| {
        format!("{row}.5,{},{},{}", row % 3, row % 5, row % 2)
    });
    let reader = open(format!("{short},made by someone,\n"));
    assert_eq!(training_table(&reader).unwrap().rows(), 30);
    assert_mentions(&reader.notes().join(" "), &["skipped the last row"]);
    assert_mentions(&refusal(format!("{short}3.5,1\n")), &["line 32", "2 cells"]);
}

#[test]
fn every_text_format_can_go_on_past_an_unreadable_row() {
    let sparse =
        String::from_iter((0..3).map(|row| format!("1 1:{} 9000:1\n", ["1", "x", "3"][row])));
    for (text, name) in [
        (&b"x,y\n1,1\nx,2\n3,3\n"[..], "x"),
        (b"x,y\n1,1\n\xff,2\n3,3\n", "x"),
        (b"x,y\n1,1\nx,2,9,9\n3,3\n", "x"),
        (b"y,x\n1,1\n2\n3,3\n", "x"),
        (b"{\"x\":1}\n{\"x\":[2]}\n{\"x\":3}\n", "x"),
        (
            b"@attribute x real\n@attribute y real\n@data\n1,1\nx,2\n3,3\n",
            "x",
        ),
        (sparse.as_bytes(), "feature_1"),
    ] {
        let reader = Reader::open(file(text), &ReadOptions::default().keeping_sparse()).unwrap();
        let fields = [reader.field(name, Kind::Number).unwrap()];
        let batch = reader.batches(&fields).next_with_faults().unwrap().unwrap();
        let (table, unreadable) = Unreadable::default().add(batch);
        assert_eq!(
            (&*shown(&table.select(&[0, 2])), unreadable),
            ("1 / 3", vec![1])
        );
        assert!(reader.read(&fields).is_err());
    }
}

#[test]
fn quotes_can_be_ordinary_text() {
    let said = |row: usize| if row % 9_000 == 7 { "\"he said" } else { "no" };
    let plain = ReadOptions {
        quote: Quote::None,
        ..ReadOptions::default()
    };
    for (top, separator) in [
        ("x\tsaid\tclass", "\t"),
        (
            "@attribute x real\n@attribute said string\n@attribute class {0,1}\n@data",
            ",",
        ),
    ] {
        let text = generated(top, 20_000, |row| {
            [&format!("{row}.5"), said(row), ["0", "1"][row % 2]].join(separator)
        });
        assert_mentions(
            &refusal(&text),
            &["never closed", "quotes read as ordinary text"],
        );
        let table = training_table(&Reader::open(file(&text), &plain).unwrap()).unwrap();
        assert_eq!(
            (table.rows(), &*shown(&table.slice(9007..9008))),
            (20_000, "9007.5 \"he said 1")
        );
    }
}

#[test]
fn bytes_that_are_not_in_the_named_encoding_are_an_error() {
    let mut bytes = generated("x,name", 40_000, |row| format!("{row},Meier\r")).into_bytes();
    bytes.extend(b"1,M\xfcller\r\n2,M\xf6ller\r\n");
    let open_as = |encoding: &str| {
        let encoding = Some(encoding.to_owned());
        Reader::open(
            file(&bytes),
            &ReadOptions {
                encoding,
                ..ReadOptions::default()
            },
        )
    };
    assert_mentions(
        &open_as("euc-kr").unwrap_err().to_string(),
        &["line 40002", "after \"1,M\"", "EUC-KR"],
    );
    let names = column(&open_as("windows-1252").unwrap(), "name", Kind::Label).unwrap();
    assert_eq!(shown(&names.slice(40_000..40_002)), "Müller / Möller");
}

#[test]
fn lines_of_json_arrays_are_refused_by_name() {
    for text in [
        "[1.5, 2, \"a\"]\n[2.5, 3, \"b\"]\n",
        " [\"x\",\"class\"]\r\n[1,2]\r\n",
        "[-1,null]",
    ] {
        assert_mentions(&refusal(text), &["JSON arrays", "one object to a line"]);
    }
    assert_eq!(
        open("[mm],[kg]\n1,2\n3,4\n").column_names(),
        ["[mm]", "[kg]"]
    );
}

#[test]
fn a_ragged_row_is_listed_with_the_faults_in_cells() {
    let text = generated("a,b,class", 300, |row| match row {
        2 => "1.5,2.5,0,9".into(),
        200 => "oops,2.5,1".into(),
        _ => format!("{}.5,{}.25,{}", row % 7, row % 11, row % 2),
    });
    assert_mentions(
        &refusal(text),
        &["2 faults", "line 4:", "4 cells", "line 202, column \"a\""],
    );
}

#[test]
fn two_stray_quotes_do_not_swallow_the_rows_between_them() {
    let with = |odd: &[(usize, &str)]| {
        generated("x\tsaid\tclass", 100, |row| {
            let said = odd.iter().find(|it| it.0 == row).map_or("no", |it| it.1);
            format!("{row}.5\t{said}\t{}", row % 2)
        })
    };
    for last in [8, 50] {
        assert_mentions(
            &refusal(with(&[(7, "\"he said"), (last, "6 ft 2\"")])),
            &["line 9", "quotes read as ordinary text"],
        );
    }
    let quoted = with(&[(7, "\"two\nlines\""), (9, "\"a\n\tb\n\tc\n\"")]);
    assert_eq!(training_table(&open(quoted)).unwrap().rows(), 100);
}
