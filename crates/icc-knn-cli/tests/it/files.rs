//! Each kind of file, through `train` and `classify`.

use std::{fs, path::Path};

use crate::support::Folder;

/// Iris with each row rewritten from its number and its five cells.
fn iris_as(folder: &Folder, line: impl Fn(usize, &[&str]) -> String) -> String {
    let iris = folder.read("iris.csv");
    let rows = iris.lines().skip(1).enumerate();
    rows.map(|(row, text)| line(row, &text.split(',').collect::<Vec<_>>()) + "\n")
        .collect()
}

fn copy_fixture(folder: &Folder, from: &str, to: &str) {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/formats");
    fs::create_dir_all(folder.path(to).parent().unwrap()).unwrap();
    fs::copy(fixtures.join(from), folder.path(to)).unwrap();
}

#[test]
fn every_text_format_gives_the_same_answers() {
    let folder = Folder::new();
    let joined = |gap: &str| iris_as(&folder, |_, cells| cells.join(gap));
    let attributes: String = (1..=4)
        .map(|at| format!("@attribute a{at} real\n"))
        .collect();
    let declared =
        format!("@relation iris\n{attributes}@attribute kind {{setosa, versicolor, virginica}}\n");
    let numbered = iris_as(&folder, |row, cells| {
        format!("{},{}", row + 1, cells.join(","))
    });
    let aligned = iris_as(&folder, |row, cells| {
        format!("{:<12}{}", format!("IRIS_{row}"), cells.join("  "))
    });
    let ragged = iris_as(&folder, |row, cells| {
        cells.join(if row % 9 == 7 { "\t\t" } else { "\t" })
    });
    let class_first = iris_as(&folder, |row, cells| {
        format!("{},{}", row / 50, cells[..4].join(","))
    });
    let sparse = iris_as(&folder, |row, cells| {
        format!(
            "{} 1:{} 2:{} 3:{} 4:{}",
            row / 50,
            cells[0],
            cells[1],
            cells[2],
            cells[3]
        )
    });
    let files = [
        ("plain", folder.read("iris.csv")),
        ("no header", joined(",")),
        (
            "identifier, trailing comma",
            format!("Id,a,b,c,d,Species,\n{numbered}"),
        ),
        (
            "decimal commas",
            format!("a;b;c;d;kind\n{}", joined(";").replace('.', ",")),
        ),
        ("aligned", aligned),
        ("ragged tabs", ragged),
        ("class first", class_first),
        ("ARFF", format!("% Iris\n{declared}@data\n{}", joined(","))),
        (
            "KEEL",
            format!(
                "{declared}@inputs a1, a2, a3, a4\n@outputs kind\n@data\n{}",
                joined(", ")
            ),
        ),
        ("LIBSVM", sparse),
    ];
    let mut expected = None;
    for (kind, text) in files {
        let summary = folder
            .write("data", text)
            .ok("train data -o model --json")
            .json();
        assert_eq!(summary["rows"], 150, "{kind}");
        assert_eq!(summary["features"].as_array().unwrap().len(), 4, "{kind}");
        let confidences = folder.ok("classify model data").column("confidence");
        assert_eq!(
            *expected.get_or_insert(confidences.clone()),
            confidences,
            "{kind}"
        );
    }
}

#[test]
fn a_column_that_gives_the_label_away_is_named() {
    let folder = Folder::new();
    let rows = iris_as(&folder, |row, cells| {
        format!("{},{},{}", cells[0], ["no", "yes"][row / 75], row / 75)
    });
    folder.write("data.csv", format!("x,alive,survived\n{rows}"));
    folder
        .fails("train data.csv -o model")
        .says(&["--label", "\"alive\", \"survived\""]);
    let run = folder.ok("train data.csv -o model --label survived");
    run.says(&["\"alive\" alone gives the label"]);
    folder
        .fails("train data.csv -o model --label x")
        .says(&["continuous"]);
}

#[test]
fn reading_flags_reach_the_reader_and_markers_are_remembered() {
    let folder = Folder::new();
    let known = "9 9 9\nday:x:class\n01/02/2024:1,5:a\n02/02/2024:-999:a\n01/03/2024:8,5:b\n02/03/2024:9:b\n";
    folder
        .write("known", known)
        .write("new", "day,x\n03/02/2024,-999\n");
    let train = "train known -o model --skip-rows 1 --delimiter : --header yes --missing -999";
    folder.fails(train).says(&["line 3", "--dates"]);
    folder.ok(&format!("{train} --dates day-first --decimal comma"));
    let run = folder.ok("classify model new");
    assert_eq!(run.says(&["day first"]).column("prediction"), ["a"]);
    assert!(run.column("flag")[0].contains("incomplete"));
}

#[test]
fn workbooks_and_parquet_files_train_and_classify() {
    let folder = Folder::new();
    copy_fixture(&folder, "plots.xlsx", "plots.xlsx");
    copy_fixture(&folder, "plots.parquet", "plots.parquet");
    folder
        .ok("train plots.xlsx -o model --sheet Plots")
        .says(&["Plot survey"]);
    assert_eq!(
        folder.ok("classify model plots.xlsx").column("prediction"),
        ["a\nb", "007", "007"]
    );
    let run = folder.ok("classify model plots.parquet");
    assert_eq!(run.column("id")[2], "1152921504606846979");
}

#[test]
fn folders_of_scans_train_and_single_scans_classify() {
    let folder = Folder::new();
    for name in ["fax.tif", "transparent.png"] {
        copy_fixture(
            &folder,
            &format!("bars/{name}"),
            &format!("scans/bar/{name}"),
        );
    }
    copy_fixture(&folder, "ring.tif", "scans/ring/ring.tif");
    copy_fixture(&folder, "bars/light-on-dark.png", "new.png");
    for front_end in ["pixels", "octagon"] {
        folder.ok(&format!("train scans -o model --front-end {front_end}"));
        let run = folder.ok("classify model new.png scans/ring");
        assert_eq!(run.column("prediction"), ["bar", "ring"]);
        assert_eq!(run.column("file")[0], "new.png");
    }
    folder
        .fails("train scans/bar -o model")
        .says(&["subfolder"]);
    folder
        .fails("classify model scans -o scans/ring/ring.tif")
        .says(&["is an input"]);
}
