//! `evaluate`: its figures, its folds and its warnings.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::support::{Folder, column};

fn figure(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// Forty subjects whose classes have nothing to do with their five near or exact copies of a row.
fn subjects(jitter: f64) -> String {
    let row = |row: usize| {
        let (subject, visit) = (row / 5, (row % 5) as f64 * jitter);
        let class = (subject * subject * 7 + subject / 3) % 11 % 2;
        let (x, y) = (subject * 17 % 41, subject * 29 % 43);
        format!(
            "s{subject},{},{},c{class}\n",
            x as f64 + visit,
            y as f64 - visit
        )
    };
    format!(
        "subject,x,y,class\n{}",
        (0..200).map(row).collect::<String>()
    )
}

#[test]
fn the_figures_follow_from_the_out_of_fold_answers() {
    let folder = Folder::new();
    let found = folder
        .ok("evaluate iris.csv --repeats 2 -o answers.csv --json")
        .json();
    let answers = folder.read("answers.csv");
    let (actual, predicted) = (column(&answers, "actual"), column(&answers, "prediction"));
    let classes = ["setosa", "versicolor", "virginica"];
    let count = |truth: &str, answer: &str| {
        (0..300)
            .filter(|&at| actual[at] == truth && predicted[at] == answer)
            .count()
    };
    let confusion = classes.map(|truth| classes.map(|answer| count(truth, answer)));
    assert_eq!(found["confusion"], json!(confusion));
    let hits = (0..3).map(|class| confusion[class][class]).sum::<usize>() as f64;
    assert!(hits > 275.0 && (figure(&found["accuracy"]) - hits / 300.0).abs() < 1e-12);
    let called_last = confusion.iter().map(|row| row[2]).sum::<usize>() as f64;
    let last = &found["per_class"][2];
    assert!((figure(&last["precision"]) - confusion[2][2] as f64 / called_last).abs() < 1e-12);
    assert_eq!(
        (figure(&last["recall"]), &last["rows"]),
        (confusion[2][2] as f64 / 100.0, &json!(50))
    );

    let memberships = classes.map(|class| column(&answers, &format!("membership_{class}")));
    let loss = |at: usize| {
        -memberships[at % 150 / 50][at]
            .parse::<f64>()
            .unwrap()
            .max(1e-4)
            .ln()
    };
    assert!(((0..300).map(loss).sum::<f64>() / 300.0 - figure(&found["log_loss"])).abs() < 1e-3);
    assert!((figure(&found["baselines"]["majority"]) - 1.0 / 3.0).abs() < 1e-12);
    for baseline in ["knn", "random_prototypes", "paper"] {
        assert!(figure(&found["baselines"][baseline]) > 0.85, "{baseline}");
    }
    assert!(found["fuzzy_hits"].is_null());
}

#[test]
fn folds_are_stratified_and_the_same_for_any_settings() {
    let folds = |options: &str| {
        Folder::new()
            .ok(&format!("evaluate iris.csv --no-baselines -o - {options}"))
            .column("fold")
    };
    let plain = folds("");
    assert_eq!(plain, folds("--preset paper --scale standard"));
    assert_ne!(plain, folds("--seed 1"));
    for class in plain.chunks(50) {
        assert_eq!(class.iter().filter(|fold| *fold == "2").count(), 10);
    }
    Folder::new()
        .exits(2, "evaluate iris.csv --folds 151")
        .says(&["151", "150"]);
}

#[test]
fn groups_stay_together_and_stop_a_leak() {
    let folder = Folder::new();
    folder.write("visits.csv", subjects(0.01));
    let leaky = folder
        .ok("evaluate visits.csv --ignore subject --json")
        .json();
    let honest = folder
        .ok("evaluate visits.csv --group subject --keep subject -o out.csv --json")
        .json();
    assert!(figure(&leaky["baselines"]["knn"]) > 0.95 && figure(&honest["baselines"]["knn"]) < 0.7);
    let answers = folder.read("out.csv");
    let pairs: HashSet<_> = column(&answers, "subject")
        .into_iter()
        .zip(column(&answers, "fold"))
        .collect();
    assert_eq!(pairs.len(), 40);
    let interval = &honest["accuracy_interval"];
    assert!(
        figure(&interval[1]) - figure(&interval[0]) > 0.25,
        "forty subjects, not 200 rows"
    );
}

#[test]
fn copies_of_a_row_share_a_fold() {
    let folder = Folder::new();
    folder.write("copies.csv", subjects(0.0));
    let found = folder
        .ok("evaluate copies.csv --ignore subject --json")
        .json();
    let trained = folder
        .ok("train copies.csv --ignore subject -o model --json")
        .json();
    for accuracy in [
        &found["accuracy"],
        &found["baselines"]["knn"],
        &trained["held_out"]["accuracy"],
    ] {
        assert!(figure(accuracy) < 0.7, "{accuracy}");
    }
    let interval = &found["accuracy_interval"];
    assert!(figure(&interval[1]) - figure(&interval[0]) > 0.25);
}

#[test]
fn training_holds_groups_out_together() {
    let folder = Folder::new();
    folder.write("visits.csv", subjects(0.01));
    let estimate = |options: &str| {
        let summary = folder
            .ok(&format!("train visits.csv -o model --json {options}"))
            .json();
        figure(&summary["held_out"]["accuracy"])
    };
    assert!(estimate("--ignore subject") > 0.85 && estimate("--group subject") < 0.7);
}

#[test]
fn a_class_missing_from_a_fold_counts_as_wrong() {
    let folder = Folder::new();
    folder.write("few.csv", "x,class\n0,a\n1,a\n2,a\n3,a\n20,b\n");
    let found = folder.ok("evaluate few.csv --json").json();
    assert_eq!(found["confusion"], json!([[4, 0], [1, 0]]));
    assert_eq!(found["balanced_accuracy"], 0.5);
    assert!(found["per_class"][1]["precision"].is_null());
}

#[test]
fn a_saved_model_is_judged_as_it_classifies() {
    let folder = Folder::new();
    folder.ok("train iris.csv -o model --preset paper");
    let header = "class,sepal_length,sepal_width,petal_length,petal_width,w";
    let rows = "setosa,5,3.4,1.5,0.2,2\nvirginica,5,3.4,1.5,0.2,1\nrose,7,3,6,2,1";
    folder.write("test.csv", format!("{header}\n{rows}\n"));
    let run = folder.ok("evaluate test.csv --model model --weight w --json");
    let found = run.says(&["does not know \"rose\""]).json();
    assert_eq!(
        (&found["accuracy"], &found["fuzzy_hits"]),
        (&json!(0.5), &json!(0.5))
    );
    assert_eq!(
        found["confusion"],
        json!([[2, 0, 0, 0], [0, 0, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0]])
    );
    folder.exits(2, "evaluate test.csv --model model --preset paper");
    folder.exits(2, "evaluate test.csv --model model --ignore w");
    folder
        .write("bare.csv", "5,3.4,1.5,0.2\n")
        .fails("evaluate bare.csv --model model")
        .says(&["--label"]);
}

/// Unscaled fuzzy c-means puts 134 of the 150 iris rows with their class.
#[test]
fn a_clusterer_can_be_judged_as_a_classifier() {
    let found = Folder::new()
        .ok("evaluate iris.csv --clusterer fcm --preset paper --no-baselines --json")
        .json();
    assert!(
        (0.86..0.93).contains(&figure(&found["accuracy"])),
        "{}",
        found["accuracy"]
    );
    assert!(figure(&found["fuzzy_hits"]) >= figure(&found["accuracy"]));
    assert_eq!(found["prototypes"], 3.0);
}
