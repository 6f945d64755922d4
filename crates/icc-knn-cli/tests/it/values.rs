//! A value means the same to the command and to the library, however it is spelt.

use icc_knn::{Column, Error, Saved, Table};

use crate::support::Folder;

/// Forty rows, of which the odd ones have a large `x`.
fn table(header: &str, cells: impl Fn(usize) -> String) -> String {
    let line = |row: usize| format!("{},{}\n", row % 2 * 10 + row % 5, cells(row));
    format!("x,{header}\n{}", String::from_iter((0..40).map(line)))
}

#[test]
fn markers_are_missing_in_the_library_too() {
    let folder = Folder::new();
    folder.write(
        "known.csv",
        table("y,class", |row| format!("{},{}", row % 7, row % 2)),
    );
    folder.ok("train known.csv -o classifier --missing=-999");
    folder.ok("cluster known.csv --clusters 2 --save clustering --missing=-999");
    for name in ["classifier", "clustering"] {
        let model = Saved::load(folder.path(name)).unwrap();
        let blank = model.predict_rows(&[f64::NAN, 3.0]).unwrap();
        let marked = Table::new(vec![
            Column::numbers("y", [3.0]),
            Column::numbers("x", [-999.0]),
        ]);
        for answers in [
            model.predict(&marked.unwrap()),
            model.predict_rows(&[-999.0f32, 3.0]),
        ] {
            assert_eq!(
                answers.unwrap().memberships(),
                blank.memberships(),
                "{name}"
            );
        }
    }
}

#[test]
fn labels_in_another_spelling_are_judged_as_the_same_classes() {
    for (trained, judged) in [
        (["<=50K", ">50K"], ["<=50K.", ">50K."]),
        (["False", "True"], ["FALSE", "true"]),
        (["False", "True"], ["0", "1"]),
        (["-1", "+1"], ["-1.0", "1"]),
    ] {
        let folder = Folder::new();
        folder.write(
            "known.csv",
            table("class", |row| trained[row % 2].to_owned()),
        );
        folder.write("test.csv", table("class", |row| judged[row % 2].to_owned()));
        folder.ok("train known.csv -o model --preset paper");
        let result = folder.ok("evaluate test.csv --model model --json").json();
        assert_eq!(result["accuracy"], 1.0);
        assert_eq!(result["classes"], serde_json::json!(trained));
        assert!(result["notes"].to_string().contains("took the label"));
    }
}

#[test]
fn strict_fails_on_a_blank_or_a_new_category_and_names_it() {
    let folder = Folder::new();
    let cells = |row: usize| {
        format!(
            "{},{},{}",
            ["red", "blue", "red"][row % 3],
            ["X", ""][row / 20],
            row % 2
        )
    };
    folder.write("known.csv", table("colour,tick,class", cells));
    folder.ok("train known.csv -o model --preset paper");
    let strictly = |rows: &str| folder.write("new.csv", format!("x,colour,tick\n1,RED,\n{rows}\n"));
    let line = "classify model new.csv --strict -o out.csv";
    strictly("2,green,X")
        .fails(line)
        .says(&["line 3", "\"colour\"", "\"green\""]);
    strictly("NA,red,X")
        .fails(line)
        .says(&["line 3", "\"x\"", "missing"]);
    assert!(!folder.path("out.csv").exists());
    strictly("2,blue,X").ok(line);
}

#[test]
fn the_command_names_its_options_and_the_library_does_not() {
    let folder = Folder::new();
    folder.write(
        "known.csv",
        table("class", |row| ["a", "NA"][row % 2].to_owned()),
    );
    folder
        .ok("train known.csv -o model --preset paper")
        .says(&["list it in --missing"]);
    folder
        .write("new.csv", "x\nlots\n")
        .fails("classify model new.csv")
        .says(&["--missing"]);
    folder
        .write("new.csv", b"caf\xe9,x\n1,2\n")
        .fails("classify model new.csv")
        .says(&["--encoding"]);
    folder.ok("classify model new.csv --encoding latin1");

    let data = icc_knn::Dataset::open(folder.path("known.csv"), &Default::default()).unwrap();
    let warnings = data.summary().warnings.worded();
    assert!(warnings.concat().contains("mark it as missing"));
    let words = Table::new(vec![Column::text("x", ["lots"])]).unwrap();
    let error = Saved::load(folder.path("model"))
        .unwrap()
        .predict(&words)
        .unwrap_err();
    assert!(!error.to_string().contains("--"));
    assert!(matches!(error, Error::Table(icc_table::Error::Cell { .. })));
}
