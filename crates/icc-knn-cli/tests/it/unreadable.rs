//! One fault costs one row of `classify`, and its remedies are ones that the command takes.

use crate::support::{Folder, Run};

/// A folder with `model` and `clusters`, and rows of which those that `is_bad` picks have a word.
fn with_rows(rows: usize, is_bad: impl Fn(usize) -> bool) -> Folder {
    let folder = Folder::new();
    folder.ok("train iris.csv -o model --max-prototypes 6");
    folder.ok("cluster iris.csv --ignore 5 --clusters 3 --save clusters");
    let write = |name: &str, bad: &str| {
        let line = |row: usize| {
            let width = if is_bad(row) { bad } else { "3.1" };
            format!(
                "{row},5.{},{width},{}.5,1.{}\n",
                row % 9,
                1 + row % 6,
                row % 7
            )
        };
        let header = "id,sepal_length,sepal_width,petal_length,petal_width\n".to_owned();
        folder.write(name, header + &String::from_iter((0..rows).map(line)));
    };
    write("new.csv", "wide");
    write("clean.csv", "3.1");
    folder
}

#[test]
fn an_unreadable_row_keeps_its_place_and_the_others_their_answers() {
    let folder = with_rows(6000, |row| [0, 4321].contains(&row));
    for options in ["model", "clusters", "model --explain --similar iris.csv"] {
        let run = |file: &str, more: &str| {
            let (model, options) = options.split_once(' ').unwrap_or((options, ""));
            folder.ok(&format!("classify {model} {file} {options} {more}"))
        };
        let (found, clean) = (run("new.csv", ""), run("clean.csv", ""));
        found.says(&[
            "warning: 2 rows are unreadable",
            "line 2, column \"sepal_width\"",
            "6,000 rows",
        ]);
        let pairs = found.stdout.lines().zip(clean.stdout.lines());
        let changed = Vec::from_iter(
            pairs
                .filter(|(one, other)| one != other)
                .map(|it| it.0.trim_end_matches(',')),
        );
        assert_eq!(changed, ["0,,,unreadable", "4321,,,unreadable"]);
        assert_eq!(found.column("flag").len(), 6000);

        let lines = run("new.csv", "--json --quiet")
            .says(&["unreadable"])
            .json_lines();
        let (bad, good) = (
            lines[4321].as_object().unwrap(),
            lines[4322].as_object().unwrap(),
        );
        assert!(bad.keys().eq(good.keys()) && good["id"] == "4322");
        assert!(bad["id"] == "4321" && bad["flag"] == "unreadable" && bad["prediction"].is_null());
    }
    folder
        .fails("classify model new.csv --strict -o out.csv")
        .says(&["line 2,", "wide"]);
    assert!(!folder.path("out.csv").exists());
}

#[test]
fn a_column_that_is_mostly_unreadable_fails_wherever_its_faults_lie() {
    for is_bad in [|row| row < 3100, |row| row >= 2900] {
        let folder = with_rows(6000, is_bad);
        folder
            .fails("classify model new.csv -o out.csv")
            .says(&["sepal_width", "wide"]);
        assert!(!folder.path("out.csv").exists());
    }
    with_rows(6000, |row| row < 2900)
        .ok("classify model new.csv")
        .says(&["2900 rows are unreadable"]);
    assert_eq!(
        with_rows(1, |_| true)
            .fails("classify model new.csv")
            .column("flag")
            .len(),
        0
    );
}

#[test]
fn a_bad_first_row_is_not_taken_for_the_header() {
    let folder = with_rows(0, |_| false);
    for header in ["", "sepal_length,sepal_width,petal_length,petal_width\n"] {
        folder.write(
            "new.csv",
            format!("{header}1,x,2,3\n5,3,1.4,0.2\n5,3,1.4,0.2\n"),
        );
        assert_eq!(
            folder.ok("classify model new.csv").column("flag"),
            ["unreadable", "", ""]
        );
    }
}

#[test]
fn each_command_offers_only_the_options_that_it_accepts() {
    let folder = with_rows(1, |_| true);
    folder.write(
        "bad.csv",
        folder.read("iris.csv").replacen("3.5", "oops", 1),
    );
    let offers =
        |run: Run| ["--missing", "--categorical", "--ignore"].map(|it| run.stderr.contains(it));
    for line in [
        "train bad.csv -o other",
        "evaluate bad.csv",
        "cluster bad.csv",
    ] {
        assert_eq!(offers(folder.fails(line)), [true; 3], "{line}");
    }
    for line in [
        "classify model new.csv",
        "classify clusters bad.csv --strict",
        "evaluate bad.csv --model model",
    ] {
        assert_eq!(offers(folder.fails(line)), [true, false, false], "{line}");
        folder.ok(&format!(
            "{} --missing oops,wide",
            line.replace(" --strict", "")
        ));
    }
    assert_eq!(
        offers(folder.ok("classify model bad.csv")),
        [true, false, false]
    );
    folder.write(
        "said.tsv",
        "x\tsaid\tclass\n1\tno\ta\n2\t\"he said\tb\n3\tno\ta\n4\tno\tb\n",
    );
    folder
        .fails("train said.tsv -o other")
        .says(&["line 3", "--quote none"]);
    folder.ok("train said.tsv -o other --quote none");
}

#[test]
fn a_key_that_is_always_absent_is_a_blank_with_a_warning() {
    let folder = with_rows(0, |_| false);
    folder.write(
        "new.jsonl",
        "{\"sepal_length\":5,\"petal_length\":1.4,\"petal_width\":0.2}\n".repeat(2),
    );
    let run = folder.ok("classify model new.jsonl --quiet");
    run.says(&["warning: no row has a key for \"sepal_width\""]);
    assert_eq!(run.column("prediction"), ["setosa"; 2]);
}

#[test]
fn a_model_remembers_the_words_among_its_numbers() {
    let line = |row: usize| match row % 10 {
        0 => format!("T,{},wet\n", row % 7),
        _ => format!("{row}.5,{},{}\n", row % 7, ["wet", "dry"][row / 50]),
    };
    let folder = Folder::new();
    folder.write(
        "rain.csv",
        format!("rain,wind,class\n{}", String::from_iter((0..100).map(line))),
    );
    folder
        .ok("train rain.csv -o model")
        .says(&["read \"T\" in \"rain\" as no number"]);
    let run = folder
        .write("new.csv", "rain,wind\nT,3\n,3\n")
        .ok("classify model new.csv --json");
    let [word, blank] = [0, 1].map(|row| run.json_lines()[row].clone());
    assert!(word["membership_wet"].as_f64() > Some(0.9) && word["flag"] == "");
    assert!(blank["flag"].as_str().unwrap().contains("incomplete"));
}
