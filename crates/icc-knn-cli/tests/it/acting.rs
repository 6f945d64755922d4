//! Thresholds, similar cases and drift.

use crate::{
    describing::{loans, trained},
    support::column,
};

#[test]
fn a_threshold_decides_and_leaves_the_memberships_alone() {
    let folder = trained("");
    folder.ok("train loans.csv -o wary --threshold bad=0.2");
    let plain = folder.ok("classify model loans.csv");
    let wary = folder.ok("classify wary loans.csv");
    assert_eq!(
        wary.stdout,
        folder
            .ok("classify model loans.csv --threshold BAD=0.2")
            .stdout
    );
    assert_eq!(
        wary.column("membership_bad"),
        plain.column("membership_bad")
    );
    assert_ne!(wary.column("prediction"), plain.column("prediction"));
    let answers = folder.ok("classify wary loans.csv --json").json_lines();
    for answer in &answers {
        let class = ["good", "bad"][usize::from(answer["membership_bad"].as_f64() >= Some(0.2))];
        assert_eq!(answer["prediction"], class);
        assert_eq!(answer["confidence"], answer[format!("membership_{class}")]);
    }
    let judged = folder.ok("evaluate loans.csv --model wary --json").json();
    let named = [0, 1].map(|truth| judged["confusion"][truth][0].as_u64().unwrap() as usize);
    assert_eq!(
        named[0] + named[1],
        answers
            .iter()
            .filter(|it| it["prediction"] == "bad")
            .count()
    );

    folder
        .exits(2, "classify model loans.csv --threshold worse=0.2")
        .says(&["worse", "bad", "good"]);
    folder
        .exits(2, "train loans.csv -o other --threshold bad=20")
        .says(&["from 0 to 1"]);
    folder.exits(
        2,
        "train loans.csv -o other --threshold bad=0.2 --recall bad=0.8",
    );
}

#[test]
fn a_recall_holds_on_new_rows() {
    let folder = trained("--recall bad=0.8");
    folder.write("new.csv", loans(10_000, 2));
    for line in [
        "evaluate new.csv --model model",
        "evaluate loans.csv --recall bad=0.8 --folds 3 --no-baselines",
    ] {
        let recall = folder.ok(&format!("{line} --json")).json()["per_class"][0]["recall"].as_f64();
        assert!(
            (0.73..0.87).contains(&recall.unwrap()),
            "{line}: {recall:?}"
        );
    }
    folder.write("few.csv", "x,class\n1,a\n2,a\n3,a\n4,a\n9,b\n");
    folder
        .exits(2, "train few.csv -o few --recall b=0.8")
        .says(&["too few rows"]);
}

#[test]
fn similar_cases_are_the_nearest_in_the_learnt_space() {
    let folder = trained("");
    let (past, new) = (loans(200, 2), loans(20, 3));
    folder
        .write("past.csv", format!("{past}empty,,,,,bad\n"))
        .write("new.csv", &new);
    let model = icc_knn::Model::load(folder.path("model")).unwrap();
    let places = |file: &str| {
        let data = icc_knn::Dataset::open_for(&model, folder.path(file), &Default::default());
        model.transform(data.unwrap().features()).unwrap()
    };
    let (cases, labels) = (places("past.csv"), column(&past, "class"));
    let texts = folder
        .ok("classify model new.csv --similar past.csv")
        .column("similar");
    let answers = folder
        .ok("classify model new.csv --similar past.csv --json")
        .json_lines();
    for ((place, text), answer) in places("new.csv").iter().zip(texts).zip(answers) {
        let distance = |&at: &usize| icc_kernels::squared_distance(place, cases.row(at)).sqrt();
        let mut order = Vec::from_iter(0..200);
        order.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        let names = order[..3]
            .iter()
            .map(|&at| format!("L{at} ({})", labels[at]));
        assert_eq!(text, Vec::from_iter(names).join("; "));
        let nearest = &answer["similar"][0];
        assert_eq!(nearest["row"], order[0] + 1);
        assert!((nearest["distance"].as_f64().unwrap() as f32 - distance(&order[0])).abs() < 1e-4);
    }
    folder.write("bare.csv", "income,records,debt,branch\n,,,\n5,no,0,b1\n");
    assert_eq!(
        folder
            .ok("classify model new.csv --similar bare.csv")
            .column("similar")[0],
        "row 2"
    );
    folder.fails("classify model new.csv --similar past.csv -o past.csv");
}

#[test]
fn drift_names_the_columns_that_moved_and_no_others() {
    let folder = trained("--class-weight balanced");
    let warning = |rows: u64, at: usize, change: &dyn Fn(&str) -> String| {
        let changed = |(line, row): (usize, &str)| {
            let mut cells = Vec::from_iter(row.split(',').map(str::to_owned));
            if line > 0 {
                cells[at] = change(&cells[at]);
            }
            cells.join(",") + "\n"
        };
        folder.write(
            "new.csv",
            String::from_iter(loans(rows, rows).lines().enumerate().map(changed)),
        );
        let said = folder.ok("classify model new.csv").stderr;
        let (_, rest) = said.split_once("warning: drift in ")?;
        Some(rest.split_once(':')?.0.to_owned())
    };
    for rows in [1, 2, 5, 20, 100, 1000, 40_000] {
        assert_eq!(warning(rows, 1, &str::to_owned), None, "{rows}");
    }
    let smaller = |cell: &str| {
        cell.parse()
            .map_or(String::new(), |it: f64| (it / 1000.0).to_string())
    };
    assert_eq!(warning(30, 1, &smaller).unwrap(), "\"income\"");
    assert_eq!(warning(40_000, 1, &smaller).unwrap(), "\"income\"");
    assert_eq!(warning(2000, 3, &smaller).unwrap(), "\"debt\"");
    assert_eq!(warning(300, 1, &|_| String::new()).unwrap(), "\"income\"");
    assert_eq!(
        warning(300, 2, &|it| it.replace("no", "none")).unwrap(),
        "\"records\""
    );
    assert_eq!(
        warning(300, 4, &|it| it[..2].to_owned()).unwrap(),
        "\"branch\""
    );
    assert_eq!(warning(300, 2, &str::to_uppercase), None);
}
