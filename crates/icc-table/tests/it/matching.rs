//! Finding a model's columns in new files.

use icc_table::{Column, Schema};

use crate::*;

const TRAINING: &str = "id,leaf_width,colour,class\n1,1.5,red,a\n2,2.5,7,b\n3,2,red,a\n";

/// The identifier, if any, and the features of `text`.
fn new_rows(schema: &Schema, text: &str) -> String {
    let read = || {
        let (reader, found) = Reader::open_for(schema, &[file(text)], &ReadOptions::default())?;
        reader.read(&[Vec::from_iter(found.identifier), found.features].concat())
    };
    read().map_or_else(|error| error.to_string(), |table| shown(&table))
}

#[test]
fn names_match_despite_order_case_and_extra_columns() {
    let schema = roles(TRAINING).schema;
    assert_eq!(
        new_rows(&schema, " COLOUR ;extra;Leaf Width\nred;x;4,5\n"),
        "4.5 red"
    );
    assert_eq!(
        new_rows(&schema, "colour,leaf_width,id\nred,4,007\n"),
        "007 4 red"
    );
    assert_eq!(
        new_rows(&schema, "colour,leaf_width,plot_id\nred,4,9\n"),
        "9 4 red"
    );
    let error = new_rows(&schema, "leaf_widht,colour\n1,red\n");
    assert_mentions(&error, &["missing column \"leaf_width\"", "\"leaf_widht\""]);
}

#[test]
fn a_similar_training_column_never_stands_in() {
    let schema = roles("x1,X1,class\n1,2,a\n3,4,b\n").schema;
    assert_mentions(&new_rows(&schema, "X1\n5\n"), &["missing column \"x1\""]);
}

#[test]
fn a_batch_is_read_by_the_models_kinds() {
    let schema = roles(TRAINING).schema;
    assert_eq!(
        new_rows(&schema, "leaf_width,colour\n,7\n,007\n"),
        "_ 7 / _ 007"
    );
    assert_eq!(new_rows(&schema, "leaf_width,colour\nNA,red\n"), "_ red");
    assert_eq!(new_rows(&schema, "leaf_width,colour\n"), "");
    assert_mentions(
        &new_rows(&schema, "leaf_width,colour\nwide,red\n"),
        &["line 2", "\"wide\""],
    );
}

#[test]
fn without_a_header_columns_match_by_position() {
    let schema = roles(TRAINING).schema;
    assert_eq!(new_rows(&schema, "4.5,red\n"), "4.5 red");
    assert_eq!(new_rows(&schema, "9,4.5,red\n"), "9 4.5 red");
    assert_eq!(new_rows(&schema, "9,4.5,red,a\n"), "9 4.5 red");
    assert_mentions(&new_rows(&schema, "4.5\n"), &["no header", "by position"]);
    let label_first = roles("1,0.5,0.1\n1,1.5,0.2\n2,2.5,0.3\n").schema;
    assert_eq!(new_rows(&label_first, "7,8\n"), "7 8");
    assert_eq!(new_rows(&label_first, "p,q\n7,8\n"), "7 8");
}

#[test]
fn the_model_settles_whether_a_lone_row_is_a_header() {
    let words = roles("colour,size,class\nred,big,a\nblue,small,b\nred,small,a\n").schema;
    assert_eq!(new_rows(&words, "red,big\n"), "red big");
    assert_eq!(new_rows(&words, "size,colour\nbig,red\n"), "red big");
    let numbered = roles("0,1,class\n0.5,1.5,a\n2.5,3.5,b\n").schema;
    assert_eq!(new_rows(&numbered, "0,1\n7,8\n"), "7 8");
    assert_eq!(new_rows(&numbered, "1,0\n7,8\n"), "1 0 / 7 8");
}

#[test]
fn the_model_remembers_markers_and_the_order_of_dates() {
    let options = ReadOptions {
        missing: strings(&["-999"]),
        ..ReadOptions::default()
    };
    let reader = Reader::open(
        file("x,day,class\n1,13/01/1970,a\n2,14/01/1970,b\n"),
        &options,
    );
    let schema = reader
        .unwrap()
        .roles(&RoleOptions::default())
        .unwrap()
        .schema;
    assert_eq!(new_rows(&schema, "x,day\n-999,01/02/1970\n"), "_ 31");
}

#[test]
fn tables_in_memory_match_in_the_same_way() {
    let columns = vec![
        Column::numbers("Colour", [7.0, f64::NAN]),
        Column::text("leaf width", ["1.5", ""]),
    ];
    let reader = Reader::from_table(Table::new(columns).unwrap());
    let found = reader.locate(&roles(TRAINING).schema).unwrap();
    assert_eq!(shown(&reader.read(&found.features).unwrap()), "1.5 7 / _ _");
    let matrix = Table::from_rows(&[1.0f32, 2.0, 3.0, 4.0], 2).unwrap();
    assert_eq!(new_rows(&Schema::of(&matrix), "p,q\n7,8\n"), "7 8");
    assert_eq!(new_rows(&Schema::of(&matrix), "p,q,class\n7,8,a\n"), "7 8");
    assert_mentions(
        &new_rows(&Schema::of(&matrix), "p,q,r\n7,8,9\n"),
        &["by position"],
    );
    let words = Table::new(vec![Column::text("x", ["True", " true", "2.0", "NA", ""])]).unwrap();
    assert_eq!(
        shown(&words.with_tidy_categories()),
        "true / true / 2 / _ / _"
    );
    assert!(Table::from_rows(&[1.0, f64::INFINITY], 2).is_err());
}

#[test]
fn a_table_finds_its_own_columns_whatever_their_names() {
    for names in [["a ", "a", "b"], ["a", "", "b"], ["a", "a", "b"]] {
        let columns = names.iter().zip([1.0, 2.0, 3.0]);
        let columns = columns.map(|(&name, value)| Column::numbers(name, [value]));
        let table = Table::new(columns.collect()).unwrap();
        let reader = Reader::from_table(table.clone());
        let found = reader.locate(&Schema::of(&table)).unwrap();
        assert_eq!(
            reader.read(&found.features).unwrap().columns(),
            table.columns()
        );
    }
}
