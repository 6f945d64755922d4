//! Formats other than delimited text.

use crate::*;

fn open_fixture(name: &str, options: &ReadOptions) -> Result<Reader> {
    Reader::open(fixture("formats").join(name), options)
}

#[test]
fn arff_declares_its_kinds_and_label() {
    let reader = open(
        "% it's a comment\r\n@RELATION plots\r\n@ATTRIBUTE 'leaf width' REAL\r\n\
         @attribute grade{1,2}\r\n@attribute kind {'tall oak', elm}\r\n@DATA\r\n\
         1.5,1,'tall oak'\r\n% another\r\n?,2,'it\\'s'\r\n2,1,?\r\n",
    );
    let table = training_table(&reader).unwrap();
    assert_eq!(reader.column_names(), ["leaf width", "grade", "kind"]);
    assert_eq!(shown(&table), "1.5 1 tall oak / _ 2 it's / 2 1 _");
    assert!(table.columns()[1].values.as_text().is_some() && table.place(1).ends_with("line 9"));
}

#[test]
fn keel_names_its_inputs_and_output() {
    let reader = open(
        "@relation plots\n@attribute kind {a, b}\n@attribute x real[0.0,9.0]\n\
         @attribute y integer [0, 9]\n@inputs x\n@outputs kind\n@data\na, 1.5, 3\nb, <null>, 4\na, 2, 5\n",
    );
    assert_eq!(
        shown(&training_table(&reader).unwrap()),
        "1.5 a / _ b / 2 a"
    );
}

#[test]
fn libsvm_fills_in_zeros_even_past_the_last_index() {
    let reader = open("# plots\n+1 1:0.5 3:2 \n-1 qid:4 2:1 # note\n+1\n");
    assert_eq!(
        shown(&training_table(&reader).unwrap()),
        "0.5 0 2 +1 / 0 1 0 -1 / 0 0 0 +1"
    );
    let schema = reader.roles(&RoleOptions::default()).unwrap().schema;
    let (new, found) =
        Reader::open_for(&schema, &[file("0 2:7\n")], &ReadOptions::default()).unwrap();
    assert_eq!(shown(&new.read(&found.features).unwrap()), "0 7 0");
    assert_eq!(
        shown(&training_table(&open("1 0:5\n2 1:6\n")).unwrap()),
        "5 0 1 / 0 6 2"
    );
    assert_mentions(&refusal("1 1:1\n2 3:1 2:1\n"), &["line 2", "\"2:1\""]);
}

#[test]
fn arrays_from_numpy_are_read_in_any_order_and_type() {
    for name in ["rows-f4.npy", "columns-i8-big-endian.npy"] {
        let reader = open_fixture(name, &ReadOptions::default()).unwrap();
        let mut fields = reader.fields(&["1-3"], Kind::Number).unwrap();
        fields[2].kind = Kind::Label;
        assert_eq!(shown(&reader.read(&fields).unwrap()), "1 -2 3 / 4 5 6");
    }
}

#[test]
fn other_files_are_refused_by_name() {
    assert_mentions(&refusal("[{\"x\": 1}]"), &["JSON"]);
    assert_mentions(&refusal([0u8, 1, 2, 3].repeat(50)), &["not UTF-8 text"]);
}

#[cfg(feature = "xlsx")]
#[test]
fn a_workbook_gives_its_table_wherever_it_sits() {
    let reader = open_fixture("plots.xlsx", &ReadOptions::default()).unwrap();
    let table = training_table(&reader).unwrap();
    assert_eq!(
        shown(&table),
        "1.5 1 true a\nb / 2.5 2.5 false 007 / _ 4 true 007"
    );
    assert!(table.place(2).ends_with("row 7"));
    assert_mentions(
        &reader.notes()[2],
        &["\"Plots\"", "name a sheet", "\"Mixed\""],
    );

    let sheet = |name: &str| ReadOptions {
        sheet: Some(name.to_owned()),
        missing: strings(&["#DIV/0!"]),
        ..ReadOptions::default()
    };
    let mixed = open_fixture("plots.xlsx", &sheet("3")).unwrap();
    assert_eq!(
        shown(&column(&mixed, "x", Kind::Number).unwrap()),
        "1.5 / 1.234 / 2.5 / _"
    );
    let error = open_fixture("plots.xlsx", &sheet("Plot")).unwrap_err();
    assert_mentions(&error.to_string(), &["did you mean \"Plots\""]);
    let bytes = std::fs::read(fixture("formats/plots.xlsx")).unwrap();
    assert_mentions(&refusal(&bytes[..bytes.len() / 2]), &["not a whole xlsx"]);
}

#[cfg(feature = "parquet")]
#[test]
fn parquet_keeps_its_types_across_row_groups_and_codecs() {
    let reader = open_fixture("plots.parquet", &ReadOptions::default()).unwrap();
    assert_mentions(
        &training_table(&reader).unwrap_err().to_string(),
        &["tags", "leave it out"],
    );
    let options = RoleOptions {
        ignore: strings(&["tags"]),
        ..RoleOptions::default()
    };
    let schema = reader.roles(&options).unwrap().schema;
    let fields = [
        Vec::from_iter(schema.identifier),
        schema.features,
        Vec::from_iter(schema.label),
    ];
    assert_eq!(
        shown(&reader.read(&fields.concat()).unwrap()),
        "1152921504606846977 1.5 -1.25 1 2.5 true a / 1152921504606846978 _ 300.5 _ 0 false 007 / \
         1152921504606846979 0.25 _ 4 _ true a"
    );
    assert_eq!(
        shown(&column(&reader, "seen", Kind::Verbatim).unwrap()),
        "1970-01-03 12:00:00 / 1970-01-01 / _"
    );
    let bytes = std::fs::read(fixture("formats/plots.parquet")).unwrap();
    assert_mentions(&refusal(&bytes[..bytes.len() / 2]), &["Parquet"]);
}
