//! Small inputs on which classifiers go wrong, each with its right answer.

use crate::support::{Folder, Run};

/// With two prototypes asked of classes of at most two points, the rows are the prototypes.
const PLAIN_KNN: &str = "--preset paper --clusters 2 -m 2";

/// `/` ends a line.
fn classify(known: &str, options: &str, new: &str) -> Run {
    let folder = train(known, options).0;
    folder.write("new.csv", new.replace('/', "\n"));
    folder.ok("classify model new.csv")
}

fn train(known: &str, options: &str) -> (Folder, Run) {
    let folder = Folder::new();
    folder.write("known.csv", known.replace('/', "\n"));
    let run = folder.ok(&format!("train known.csv -o model {options}"));
    (folder, run)
}

fn numbers(column: Vec<String>) -> Vec<f64> {
    column.iter().map(|cell| cell.parse().unwrap()).collect()
}

#[test]
fn coincident_neighbours_share_the_vote() {
    let run = classify("x,class/1,a/1,b/2,a", &format!("{PLAIN_KNN} -k 3"), "x/1");
    assert_eq!(numbers(run.column("membership_a")), [0.5]);
    assert_eq!(numbers(run.column("membership_b")), [0.5]);
    assert_eq!(run.column("flag"), ["ambiguous"]);
}

#[test]
fn k_is_capped_at_the_number_of_prototypes() {
    let run = classify("x,class/0,a/1,a/10,b", &format!("{PLAIN_KNN} -k 5"), "x/9");
    assert_eq!(run.column("prediction"), ["b"]);
}

#[test]
fn the_names_of_classes_do_not_decide() {
    for other in ["a", "z"] {
        let run = classify(
            &format!("x,class/1,b/9,{other}"),
            &format!("{PLAIN_KNN} -k 2"),
            "x/2",
        );
        assert_eq!(run.column("prediction"), ["b"]);
    }
}

#[test]
fn a_large_offset_loses_no_digits_alone_or_in_a_batch() {
    for options in ["", "--preset paper"] {
        let known = "x,class/1700000000,a/1700000010,b/1700000020,c";
        let alone = classify(known, options, "x/1700000019");
        let batch = classify(known, options, "x/-5e12/1700000019/0");
        assert_eq!(alone.column("prediction"), ["c"]);
        assert_eq!(alone.stdout.lines().nth(1), batch.stdout.lines().nth(2));
    }
}

#[test]
fn a_column_in_small_units_still_counts() {
    let known = "x,y,class/0,1000,a/1,1100,b/0,3000,a/1,3100,b";
    assert_eq!(
        classify(known, "", "x,y/0,1090").column("prediction"),
        ["a"]
    );
}

#[test]
fn a_small_class_is_not_outvoted() {
    let many: String = (0..20).map(|x| format!("{x},a/")).collect();
    let run = classify(&format!("x,class/{many}30,b/31,b"), "", "x/30.5");
    assert_eq!(run.column("prediction"), ["b"]);
}

#[test]
fn a_class_of_one_row_is_learnt_and_noted() {
    let (folder, run) = train("x,class/0,a/1,a/2,a/10,b/11,b/12,b/20,c", "");
    run.says(&["fewer than 3 rows of class \"c\""]);
    let predictions = folder.ok("classify model known.csv").column("prediction");
    assert_eq!(predictions.concat(), "aaabbbc");
    folder.write("one.csv", "x,class\n0,a\n1,a\n5,a\n");
    folder
        .fails("train one.csv -o model")
        .says(&["one", "\"a\""]);
}

#[test]
fn one_wild_cell_leaves_its_column_usable() {
    let x = |row: usize| 0.9 + 0.1 * (row % 2) as f64 + (row * 37 % 101) as f64 / 1200.0;
    let rows: String = (0..300)
        .map(|row| format!("{},{},c{}/", x(row), row * 53 % 97, row % 2))
        .collect();
    let hits = |extra: &str| {
        let run = classify(
            &format!("x,y,class/{rows}{extra}"),
            "",
            &format!("x,y,class/{rows}"),
        );
        let predictions = run.column("prediction");
        (0..300)
            .filter(|&row| predictions[row] == format!("c{}", row % 2))
            .count()
    };
    let (clean, wild) = (hits(""), hits("1e12,5,c0"));
    assert!(
        clean >= 294 && wild + 6 >= clean,
        "{clean} and {wild} of 300"
    );
}

#[test]
fn constant_columns_are_left_out_and_named() {
    let (folder, run) = train("x,same,class/0,7,a/1,7,a/5,7,b/6,7,b", "--json");
    assert_eq!(run.json()["ignored"][0], "same");
    folder.write("flat.csv", "x,y,class\n1,7,a\n1,7,b\n1,7,a\n");
    folder.fails("train flat.csv -o model").says(&["constant"]);
}

#[test]
fn columns_are_found_by_name() {
    let known = "width,height,class/0,5,a/1,6,a/5,0,b/6,1,b";
    let plain = classify(known, "", "width,height/1,4/4,2");
    let turned = classify(known, "", "extra, Height ,WIDTH/9,4,1/8,2,4");
    assert_eq!(plain.column("prediction"), ["a", "b"]);
    assert_eq!(plain.stdout, turned.stdout);

    let folder = train(known, "").0;
    folder.write("new.csv", "width,heigth\n1,4\n");
    let run = folder.fails("classify model new.csv");
    assert_eq!(run.says(&["\"height\"", "\"heigth\""]).stdout, "");
}

#[test]
fn missing_cells_are_filled_counted_and_flagged() {
    let known = "x,y,class/0,0,a/1,NA,a/1,1,a/8,9,b/9,?,b/9,8,b/4,4,/,,b";
    let (folder, run) = train(known, "");
    run.says(&[
        "2 missing cells: y (2)",
        "1 row with a blank label",
        "1 row with no values",
    ]);
    folder.write("new.csv", "x,y\n0,\n9,NA\n0,?\nNA,NA\n9,9\n");
    let run = folder.ok("classify model new.csv");
    let predictions = run.column("prediction");
    assert_eq!(
        [0, 2, 3, 4].map(|row| predictions[row].as_str()),
        ["a", "a", "", "b"]
    );
    let incomplete = run
        .column("flag")
        .into_iter()
        .map(|flag| flag.contains("incomplete"));
    assert!(incomplete.eq([true, true, true, true, false]));
    assert_eq!(run.column("confidence")[3], "");
    run.says(&["4 incomplete", "y (4), x (1)", "1 row with no values"]);
}

#[test]
fn a_new_category_counts_as_missing() {
    let known = "x,colour,class/0,red,a/1,red,a/2,blue,a/8,blue,b/9,blue,b/7,red,b";
    let run = classify(known, "", "x,colour/1,green/1,/1,Red");
    let lines: Vec<_> = run.stdout.lines().collect();
    assert_eq!(lines[1], lines[2]);
    assert!(lines[1].contains("incomplete") && !lines[3].contains("incomplete"));
    run.says(&["New category colour (1)"]);
}

#[test]
fn labels_come_back_as_written() {
    let known = "x,class/0,NA/1,NA/10,None/11,None/20,007/21,007/30,-1/31,-1";
    let (folder, run) = train(known, "");
    run.says(&["--missing"]);
    let predictions = folder.ok("classify model known.csv").column("prediction");
    assert_eq!(predictions.join(" "), "NA NA None None 007 007 -1 -1");
}

#[test]
fn a_typo_deep_in_a_column_is_an_error_with_its_place() {
    let cell = |row: usize| {
        if row == 4000 {
            "\"12,5x\"".into()
        } else {
            format!("{}.5", row % 89)
        }
    };
    let rows: String = (1..5000)
        .map(|row| format!("{},{},c{}\n", cell(row), row % 7, row % 2))
        .collect();
    let folder = train("depth,y,class/0,0,c0/1,1,c0/8,3,c1/9,4,c1", "").0;
    let before = folder.bytes("model");
    folder
        .write("typo.csv", format!("depth,y,class\n{rows}"))
        .write("answers.csv", "old");
    for line in [
        "train typo.csv -o model",
        "classify model typo.csv --strict -o answers.csv",
    ] {
        folder
            .fails(line)
            .says(&["line 4001", "\"depth\"", "12,5x"]);
    }
    assert_eq!(
        (folder.bytes("model"), folder.read("answers.csv")),
        (before, "old".into())
    );
}

#[test]
fn users_text_stays_text() {
    let known = "x,note,class/0,=A1,=1+2/1,-3,=1+2/8,@x,<b>\u{1b}[2J/9,plain,<b>\u{1b}[2J";
    let (folder, trained) = train(known, "--ignore note");
    let run = folder.ok("classify model known.csv --keep note");
    assert_eq!(run.column("prediction")[0], "'=1+2");
    assert_eq!(run.column("note"), ["'=A1", "-3", "'@x", "plain"]);
    let (inspected, evaluated) = (folder.ok("inspect model"), folder.ok("evaluate known.csv"));
    for text in [
        trained.stderr,
        run.stderr,
        inspected.stdout,
        evaluated.stdout,
    ] {
        assert!(text.contains("<b>") && !text.contains('\u{1b}'), "{text}");
    }
    let rows = folder
        .ok("classify model known.csv --keep note --json")
        .json_lines();
    assert_eq!([&rows[0]["note"], &rows[0]["prediction"]], ["=A1", "=1+2"]);
    assert_eq!(rows[3]["prediction"], "<b>\u{1b}[2J");
}

#[test]
fn a_row_unlike_any_is_unfamiliar() {
    let folder = Folder::new();
    folder.ok("train iris.csv -o model");
    folder.write(
        "new.csv",
        "5.0,3.4,1.5,0.2\n5.0,3.4,1.5,1e300\n7.9,2.0,1.0,2.5\n",
    );
    let run = folder.ok("classify model new.csv");
    let unfamiliar = run
        .column("flag")
        .into_iter()
        .map(|flag| flag.contains("unfamiliar"));
    assert!(unfamiliar.eq([false, true, true]));
    assert!(
        numbers(run.column("confidence"))
            .iter()
            .all(|share| (0.3..=1.0).contains(share))
    );
    run.says(&["2 unfamiliar", "Far out petal_width (1)"]);
}
