//! Tables in memory and new files against a schema, and the types of labels.

use std::borrow::Cow;

use icc_table::{Column, Kind, Schema, ValueType, Vocabulary};

use crate::*;

fn schema(text: &str, missing: &[&str]) -> Schema {
    let options = ReadOptions {
        missing: strings(missing),
        ..ReadOptions::default()
    };
    let reader = Reader::open(file(text), &options).unwrap();
    reader.roles(&RoleOptions::default()).unwrap().schema
}

fn new_rows(schema: &Schema, text: &str) -> Result<String> {
    let (reader, located) = Reader::open_for(schema, &[file(text)], &ReadOptions::default())?;
    Ok(shown(&reader.read(&located.features)?))
}

#[test]
fn a_table_that_conforms_is_not_copied() {
    let schema = schema("x,colour,class\n1,red,a\n2,blue,b\n", &["-999"]);
    let table = Table::new(vec![
        Column::numbers("x", [1.0, f64::NAN]),
        Column::text("colour", ["red", ""]),
    ]);
    assert!(matches!(
        schema.conform(&table.unwrap()),
        Ok(Cow::Borrowed(_))
    ));
}

#[test]
fn names_kinds_and_markers_are_those_of_a_file() {
    let schema = schema(
        "x,code,tick,class\n1,007,X,a\n2,010,,b\n",
        &["-999.9", "unknown"],
    );
    let table = Table::new(vec![
        Column::text("Tick", ["X ", "", "unknown"]),
        Column::text("extra", ["a", "b", "c"]),
        Column::numbers("code", [7.0, f64::from(1.02f32), -999.9]),
        Column::numbers("x", [-999.9, f64::from(-999.9f32), 3.0]),
    ]);
    let table = table.unwrap();
    let conformed = schema.conform(&table).unwrap();
    assert_eq!(shown(&conformed), "_ 7 X / _ 1.02 (blank) / 3 _ (blank)");
    assert!(matches!(schema.conform(&conformed), Ok(Cow::Borrowed(_))));
    let text = "Tick,code,x\nX ,7.0,-999.9\n,1.02,unknown\nunknown,-999.90,3\n";
    assert_eq!(new_rows(&schema, text).unwrap(), shown(&conformed));
    let blanked = schema.without_markers(&[1.0f32, -999.9]).unwrap();
    assert!(blanked[0] == 1.0 && blanked[1].is_nan());
}

#[test]
fn declared_numbers_and_dates_do_not_pass_for_each_other() {
    let dates = schema("x,class\n1970-01-02,a\n1970-01-03,b\n", &[]);
    let numbers = schema("x,class\n1,a\n2,b\n", &[]);
    let conform = |schema: &Schema, declared| {
        let table = Table::new(vec![Column::numbers("x", [0.0, f64::NAN, 5.0])]).unwrap();
        let later = table.declaring(vec![declared]).slice(1..3);
        schema.conform(&later).map(|table| shown(&table))
    };
    for (schema, own, other, complaint) in [
        (&dates, Kind::Date, Kind::Number, "dates are expected"),
        (&numbers, Kind::Number, Kind::Date, "\"1970-01-06\""),
    ] {
        assert_eq!(conform(schema, None).unwrap(), "_ / 5");
        assert_eq!(conform(schema, Some(own)).unwrap(), "_ / 5");
        let error = conform(schema, Some(other)).unwrap_err().to_string();
        assert_mentions(&error, &["row 3", "column \"x\"", complaint]);
    }
}

#[test]
fn what_a_spreadsheet_only_shows_may_come_and_go_but_a_unit_may_not_change() {
    for (trained, new, expected) in [
        ("$5", "7", Some("7")),
        ("5", "$7", Some("7")),
        ("0.5", "25%", Some("0.25")),
        ("0.5", "06:00", Some("0.25")),
        ("1", "TRUE", Some("1")),
        ("5.5 kg", "7", Some("7")),
        ("$5", "€7", None),
        ("5.5 kg", "7 lb", None),
        ("5", "7 lb", None),
    ] {
        let schema = schema(&format!("x,class\n{trained},a\n{trained},b\n0,a\n"), &[]);
        let from_file = new_rows(&schema, &format!("x,class\n{new},a\n")).ok();
        assert_eq!(from_file.as_deref(), expected, "{trained} then {new}");
        let table = Table::new(vec![Column::text("x", [new])]).unwrap();
        assert_eq!(
            schema.conform(&table).ok().map(|table| shown(&table)),
            from_file
        );
    }
}

#[test]
fn no_row_that_could_be_data_is_dropped_from_new_rows() {
    let shops = schema(
        "brand,x,y,class\nTotal,1,2,a\nShell,3,4,b\nEsso,5,6,a\nEsso,5,7,b\n",
        &[],
    );
    let total_last = "brand,x,y\nShell,1,2\nEsso,3,4\nTotal,4,6\n";
    assert_eq!(
        new_rows(&shops, total_last).unwrap(),
        "Shell 1 2 / Esso 3 4 / Total 4 6"
    );
    for header in ["brand,x,y\n", ""] {
        let pending = format!("{header}Shell,pending,pending\nEsso,3,4\nTotal,4,6\nEsso,1,1\n");
        assert_mentions(
            &new_rows(&shops, &pending).unwrap_err().to_string(),
            &["\"pending\""],
        );
    }
    assert_eq!(
        new_rows(&shops, "brand,x,y\n,mm,(kg)\nEsso,3,4\nEsso,1,1\n").unwrap(),
        "Esso 3 4 / Esso 1 1"
    );
    let numbers = schema("x,y,class\n1,2,a\n3,4,b\n", &["pending"]);
    assert_eq!(
        new_rows(&numbers, "x,y\npending,pending\n3,4\n1,2\nTotal,6\n").unwrap(),
        "_ _ / 3 4 / 1 2"
    );
}

#[test]
fn a_name_matches_the_only_one_of_its_value() {
    let known = strings(&[
        "1.020",
        "true",
        "02134",
        "0389",
        "389",
        "Red",
        "12345678901234567891",
    ]);
    let known = Vocabulary::new(&known);
    for (name, place) in [
        ("1.02", Some(0)),
        ("1", Some(1)),
        ("2134", Some(2)),
        ("0389", Some(3)),
        ("389", Some(4)),
        ("00389", None),
        ("RED", Some(5)),
        ("12345678901234567892", None),
    ] {
        assert_eq!(known.category(name), place, "{name}");
    }
}

#[test]
fn a_label_matches_the_one_class_that_differs_only_in_spelling() {
    let known = strings(&[
        "<=50K",
        ">50K",
        "Iris-setosa",
        "A",
        "1",
        "1-2",
        "oak",
        "OAK",
    ]);
    let known = Vocabulary::new(&known);
    for (name, place) in [
        ("<=50K.", Some(0)),
        ("iris setosa", Some(2)),
        ("A-", None),
        ("+1.0", Some(4)),
        ("TRUE", Some(4)),
        ("-1", None),
        ("12", None),
        ("Oak", None),
    ] {
        assert_eq!(known.class(name), place, "{name}");
    }
}

#[test]
fn labels_take_the_narrowest_type_that_keeps_them_apart() {
    for (names, expected) in [
        (["-1", "+1"], ValueType::Integer),
        (["9.5", "10"], ValueType::Number),
        (["false", "TRUE"], ValueType::Truth),
        (["007", "1"], ValueType::Text),
        (["1", "1.0"], ValueType::Text),
        (["1", "nan"], ValueType::Text),
    ] {
        assert_eq!(ValueType::of(&names), expected);
        assert!(expected.compare(names[0], names[1]).is_lt());
    }
}
