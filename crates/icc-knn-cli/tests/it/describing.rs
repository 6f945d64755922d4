//! What a model says of its columns, classes and prototypes is true of its rows and its answers.

use std::fmt::Write;

use serde_json::Value;

use crate::support::{Folder, column};

/// Loans of which about a sixth go `bad`, by `income` and `records` alone. Each `seed` draws others.
pub fn loans(rows: u64, seed: u64) -> String {
    let mut state = seed;
    let mut draw = || {
        state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        ((mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb) >> 11) as f64 / 2f64.powi(53)
    };
    let mut text = "id,income,records,debt,branch,class\n".to_owned();
    for row in 0..rows {
        let (level, has_records, is_blank) = (draw(), draw() < 0.2, draw() < 0.05);
        let risk = 0.5 * (1.0 - level).powi(4) + if has_records { 0.3 } else { 0.0 };
        let income = Some((20e3 * (2.0 * level).exp()).round().to_string()).filter(|_| !is_blank);
        let (income, records) = (
            income.unwrap_or_default(),
            ["no", "yes"][usize::from(has_records)],
        );
        let (debt, branch) = (
            (1e5 * (draw() - 0.95)).max(0.0).round(),
            (30.0 * draw()) as u8,
        );
        let class = if draw() < risk { "bad" } else { "good" };
        writeln!(text, "L{row},{income},{records},{debt},b{branch},{class}").unwrap();
    }
    text
}

/// A folder with `loans.csv`, and the `model` that was trained on it.
pub fn trained(options: &str) -> Folder {
    let folder = Folder::new();
    folder.write("loans.csv", loans(3000, 1));
    folder.ok(&format!("train loans.csv -o model {options}"));
    folder
}

fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn figure(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

#[test]
fn importance_and_effects_follow_the_answers() {
    for options in ["", "--preset paper"] {
        let folder = trained(options);
        let model = folder.ok("inspect model --json").json();
        let importance = |at: usize| figure(&model["columns"][at]["importance"]);
        if options.is_empty() {
            assert!(importance(0) > 0.2 && importance(1) > 0.2 && importance(3) < 0.02);
        }
        assert!(((0..4).map(importance).sum::<f64>() - 1.0).abs() < 1e-5);
        assert_eq!(model["importance_basis"], "held_out_rows");

        let rows = folder.read("loans.csv");
        for at in [0, 1] {
            let effect = items(&model["columns"][at]["effect"]);
            let shares = effect.iter().map(|point| figure(&point["share"]));
            assert!((shares.sum::<f64>() - 1.0).abs() < 1e-5);
            for point in [
                &effect[1],
                &effect[effect.len() / 2],
                &effect[effect.len() - 1],
            ] {
                let value = point["value"].to_string().replace("null", "");
                let set = |(line, row): (usize, &str)| {
                    let mut cells = Vec::from_iter(row.split(','));
                    cells[at + 1] = if line == 0 { cells[at + 1] } else { &value };
                    cells.join(",") + "\n"
                };
                folder.write(
                    "set.csv",
                    String::from_iter(rows.lines().enumerate().map(set)),
                );
                let scores = folder.ok("classify model set.csv").column("membership_bad");
                let mean = scores
                    .iter()
                    .map(|it| it.parse::<f64>().unwrap())
                    .sum::<f64>()
                    / 3000.0;
                let said = figure(&point["memberships"][0]);
                assert!(
                    (said - mean).abs() < 0.05,
                    "{options} {value}: {said} and {mean}"
                );
            }
        }
    }
}

#[test]
fn classes_and_prototypes_are_described_by_their_own_rows() {
    // With one voter named for each prototype, the answers show which rows each stands for.
    let folder = trained("--max-prototypes 8");
    let (model, rows) = (
        folder.ok("inspect model --json").json(),
        folder.read("loans.csv"),
    );
    let [incomes, records, debts, labels] =
        ["income", "records", "debt", "class"].map(|it| column(&rows, it));
    let answers = folder
        .ok("classify model loans.csv --explain --json")
        .json_lines();
    let check = |values: &Value, above_min: &Value, rows: &[usize]| {
        let owing = rows.iter().filter(|&&row| debts[row] != "0").count() as f64;
        assert!((figure(&above_min[2]) - owing / rows.len() as f64).abs() <= 0.0051);
        assert!(above_min[0].is_null() && above_min[1].is_null());
        let own = rows.iter().filter_map(|&row| incomes[row].parse().ok());
        let own: Vec<f64> = own.collect();
        assert_eq!(values[0].as_f64(), (!own.is_empty()).then(|| median(own)));
        let alike = rows
            .iter()
            .filter(|&&row| values[1]["category"] == records[row]);
        let share = alike.count() as f64 / rows.len() as f64;
        assert!(share >= 0.5 && (figure(&values[1]["share"]) - share).abs() <= 0.0051);
    };
    for class in items(&model["per_class"]) {
        let rows = Vec::from_iter((0..3000).filter(|&row| class["class"] == labels[row]));
        check(&class["profile"], &class["above_min"], &rows);
    }
    for prototype in items(&model["prototypes"]) {
        let votes = |row: usize| items(&answers[row]["prototypes"]).iter();
        let is_own = |row: &usize| prototype["class"] == labels[*row];
        let leads_its_class = |&row: &usize| {
            let first = votes(row).find(|vote| vote["class"] == prototype["class"]);
            first.unwrap()["id"] == prototype["id"]
        };
        let own = Vec::from_iter((0..3000).filter(is_own).filter(leads_its_class));
        assert!((figure(&prototype["share"]) - own.len() as f64 / 3000.0).abs() < 1e-6);
        if own.len() >= 5 {
            check(&prototype["values"], &prototype["above_min"], &own);
        }
        let leads =
            |row: &usize| answers[*row]["prediction"] == prototype["class"] && leads_its_class(row);
        let attracted = Vec::from_iter((0..3000).filter(leads));
        if !attracted.is_empty() {
            let purity =
                attracted.iter().copied().filter(is_own).count() as f64 / attracted.len() as f64;
            assert!((figure(&prototype["purity"]) - purity).abs() < 1e-6);
        }
    }
}

#[test]
fn a_prototype_of_one_row_does_not_give_it_away() {
    let folder = Folder::new();
    let row = |at: usize| format!("{},{}\n", at + at / 8 * 100, ["a", "b"][at / 8]);
    folder.write(
        "data.csv",
        format!("x,class\n{}7777,b\n", String::from_iter((0..16).map(row))),
    );
    folder.ok("train data.csv -o model --preset paper --clusters 2");
    let model = folder.ok("inspect model --json").json();
    let lone = items(&model["prototypes"])
        .iter()
        .find(|it| figure(&it["share"]) < 0.06);
    assert_eq!(lone.unwrap()["values"][0], 114.0);
}

#[test]
fn contributions_add_up_and_are_put_in_words() {
    for options in ["--recall bad=0.8", "--preset paper"] {
        let folder = trained(options);
        let new = format!(
            "{}X,21000,yes,0,b1,\nY,,,,,\nZ,,no,0,elsewhere,\n",
            loans(300, 2)
        );
        folder.write("new.csv", &new);
        let answers = folder
            .ok("classify model new.csv --explain --json")
            .json_lines();
        for answer in answers.iter().filter(|it| it["id"] != "Y") {
            let parts = items(&answer["columns"])
                .iter()
                .map(|it| figure(&it["contribution"]));
            let sum = figure(&answer["base"]) + parts.sum::<f64>();
            assert!(
                (sum - figure(&answer["confidence"])).abs() < 1e-6,
                "{answer}"
            );
            assert_eq!(items(&answer["columns"]).len(), 4);
            assert!(items(&answer["prototypes"]).len() <= 10);
        }
        assert!(answers[301]["base"].is_null() && items(&answers[301]["columns"]).is_empty());
        let value = |name: &str| {
            let found = items(&answers[302]["columns"])
                .iter()
                .find(|it| it["column"] == name);
            found.unwrap()["value"].clone()
        };
        assert!(value("income").is_null() && value("branch") == "elsewhere");

        folder.write(
            "one.csv",
            "id,income,records,debt,branch\nX,21000,yes,0,b1\n",
        );
        assert_eq!(
            folder.ok("classify model one.csv --explain --json").json(),
            answers[300]
        );
        if options.contains("recall") {
            let words = &folder
                .ok("classify model one.csv --explain")
                .column("columns")[0];
            assert!(
                words.contains("income is 21000, which points to bad (+0."),
                "{words}"
            );
            assert!(
                words.contains("records is yes, which points to bad (+0."),
                "{words}"
            );
        }
    }
}

#[test]
fn a_column_that_is_not_used_changes_no_answer() {
    let folder = Folder::new();
    // One class on both sides of the other needs curves, which only some columns get.
    let rows = folder.read("iris.csv").replace("setosa", "virginica");
    let noise = |(line, row): (usize, &str)| match line {
        0 => format!(
            "{}{row}\n",
            String::from_iter((0..200).map(|at| format!("n{at},")))
        ),
        _ => format!(
            "{}{row}\n",
            String::from_iter((0..200).map(|at| format!("{},", (line * (at + 7)).pow(2) % 251)))
        ),
    };
    let wide = String::from_iter(rows.lines().enumerate().map(noise));
    folder
        .write("wide.csv", &wide)
        .ok("train wide.csv -o model --label class");
    let model = folder.ok("inspect model --json").json();
    let used = Vec::from_iter(items(&model["columns"]).iter().map(|it| it["used"] == true));
    assert!(used[202] && used.contains(&false));
    let changed = |row: &str| {
        let cells = row.split(',').zip(used.iter().chain([&true]));
        Vec::from_iter(cells.map(|(cell, &used)| if used { cell } else { "99" })).join(",") + "\n"
    };
    let (header, rows) = wide.split_once('\n').unwrap();
    folder.write(
        "changed.csv",
        format!("{header}\n{}", String::from_iter(rows.lines().map(changed))),
    );
    let scores = |file: &str| {
        folder
            .ok(&format!("classify model {file}"))
            .column("membership_virginica")
    };
    assert_eq!(scores("wide.csv"), scores("changed.csv"));
}

#[test]
fn a_model_from_format_1_is_explained_by_its_prototypes() {
    let folder = Folder::new();
    for name in ["classifier", "paper", "pca"] {
        let path = format!(
            "{}/../../fixtures/format-1/{name}.model",
            env!("CARGO_MANIFEST_DIR")
        );
        folder.write("model", std::fs::read(path).unwrap());
        let model = folder.ok("inspect model --json").json();
        assert_eq!(model["importance_basis"], "prototypes");
        assert!(
            model["prototypes"][0]["purity"].is_null()
                && model["per_class"][0]["profile"].is_null()
        );
        assert!(
            folder
                .ok("inspect model")
                .stdout
                .contains("no record of its training rows")
        );
        let rows = std::fs::read(format!(
            "{}/../../fixtures/format-1/rows.csv",
            env!("CARGO_MANIFEST_DIR")
        ));
        folder.write("rows.csv", rows.unwrap());
        let answer = &folder
            .ok("classify model rows.csv --explain --json")
            .json_lines()[0];
        let parts = items(&answer["columns"])
            .iter()
            .map(|it| figure(&it["contribution"]));
        let sum = figure(&answer["base"]) + parts.sum::<f64>();
        assert!((sum - figure(&answer["confidence"])).abs() < 1e-6);
    }
}
