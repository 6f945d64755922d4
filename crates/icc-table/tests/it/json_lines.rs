//! JSON Lines.

use icc_table::Kind;

use crate::{assert_mentions, column, open, refusal, shown, training_table};

#[test]
fn keys_are_columns_in_any_order_and_an_absent_one_is_missing() {
    let text = "\u{feff}{\"x\": 1.5, \"town\": \"Li\\u00e8ge\", \"class\": true}\r\n\r\n\
        { \"class\": false, \"town\": null, \"x\": -2e1 }\r\n\
        {\"town\": \"Gent\", \"class\": true, \"late\": \"1,5\"}";
    let reader = open(text);
    assert_eq!(reader.column_names(), ["x", "town", "class", "late"]);
    let read = |name, kind| shown(&column(&reader, name, kind).unwrap());
    assert_eq!(read("x", Kind::Number), "1.5 / -20 / _");
    assert_eq!(read("town", Kind::Category), "Liège / _ / Gent");
    assert_eq!(read("class", Kind::Label), "true / false / true");
    assert_eq!(read("late", Kind::Number), "_ / _ / 1.5");
}

#[test]
fn a_long_file_reads_as_its_csv_does() {
    let (mut json, mut csv) = (String::new(), "x,day,class\n".to_owned());
    for row in 0..30_000 {
        let (x, day, class) = (f64::from(row * 7 % 1013) / 8.0, 1 + row % 28, row % 3);
        json += &format!("{{\"x\":{x},\"day\":\"{day}/03/2024\",\"class\":{class}}}\n");
        csv += &format!("{x},{day}/03/2024,{class}\n");
    }
    let table = |text| shown(&training_table(&open(text)).unwrap());
    assert!(table(json) == table(csv));
}

#[test]
fn an_identifier_keeps_every_digit() {
    let reader = open("{\"id\": 123456789012345678901234}\n");
    let ids = column(&reader, "id", Kind::Verbatim).unwrap();
    assert_eq!(shown(&ids), "123456789012345678901234");
}

#[test]
fn a_fault_names_its_line() {
    let after = |line: &str| refusal(format!("{{\"x\": 1, \"class\": \"a\"}}\n\n{line}\n"));
    assert_mentions(&after("{\"x\": NaN}"), &["line 3", "null"]);
    assert_mentions(&after("{\"x\": 2"), &["line 3", "not a JSON object"]);
    assert_mentions(&after("[2]"), &["line 3", "not a JSON object"]);
    assert_mentions(&after("{\"x\": 2, \"x\": 3}"), &["line 3", "twice"]);
    assert_mentions(
        &after("{\"x\": 1e999, \"class\": \"b\"}"),
        &["line 3", "\"x\""],
    );
    assert_mentions(&refusal("{\n  \"x\": 1\n}\n"), &["line 1", "one line"]);
    let nested = column(&open("{\"x\": [1]}"), "x", Kind::Category).unwrap_err();
    assert_mentions(&nested.to_string(), &["line 1", "a list or an object"]);
}
