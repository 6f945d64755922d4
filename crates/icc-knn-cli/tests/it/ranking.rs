//! `evaluate`: what it says of each class's memberships, in JSON, in the terminal and on the page.

use icc_knn::{Dataset, Evaluator, Preset, Trainer};
use serde_json::Value;

use crate::support::Folder;

/// Evenly spread over 0 to 1, and unrelated between different primes.
fn spread(row: usize, prime: u32) -> f64 {
    (row as f64 * f64::from(prime).sqrt()).fract()
}

/// A rare class whose chance is `chance(x)`.
fn customers(chance: fn(f64) -> f64) -> String {
    let row = |row: usize| {
        let (x, y) = (spread(row, 2), spread(row, 3));
        let bought = if spread(row, 7) < chance(x) {
            "yes"
        } else {
            "no"
        };
        format!("{x:.4},{y:.4},{bought}\n")
    };
    format!("x,y,bought\n{}", (0..1500).map(row).collect::<String>())
}

fn figure(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn words(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// What a page says, without its markup.
fn text_of(page: &str) -> String {
    let pieces = page.split('<').filter_map(|piece| piece.split_once('>'));
    words(&Vec::from_iter(pieces.map(|(_, text)| text)).join(" "))
}

#[test]
fn the_figures_of_many_weighted_classes_follow_from_their_definitions() {
    let (rows, classes) = (240, 20);
    let values = (0..rows).flat_map(|row| [(row % classes) as f64 + 4.0 * spread(row, 2)]);
    let table = icc_knn::Table::from_rows(&Vec::from_iter(values), 1).unwrap();
    let weights = Vec::from_iter((0..rows).map(|row| 0.25 + 3.0 * spread(row, 3)));
    let data = Dataset::new(table, (0..rows).map(|row| row % classes), Some(&weights)).unwrap();
    let trainer = Trainer::new().preset(Preset::Paper).clusters(2..=2);
    let evaluator = Evaluator::new(trainer).folds(2).repeats(2).baselines(false);
    let found = evaluator.evaluate(&data).unwrap();

    let mut overall = 0.0;
    for (class, score) in found.scores.per_class.iter().enumerate() {
        let answers = found.out_of_fold.iter().flat_map(|fold| fold.answers());
        let (own, others): (Vec<_>, Vec<_>) = answers
            .map(|(row, answer)| (answer.memberships[class], weights[row], row % classes))
            .partition(|row| row.2 == class);
        let sum = |rows: &[(f32, f64, usize)], counts: &dyn Fn(f32) -> bool| {
            let counted = rows.iter().filter(|row| counts(row.0));
            counted.map(|row| row.1).sum::<f64>()
        };
        let (positives, negatives) = (sum(&own, &|_| true), sum(&others, &|_| true));
        let (mut auc, mut average_precision) = (0.0, 0.0);
        for &(at, weight, _) in &own {
            let beaten = sum(&others, &|it| it < at) + sum(&others, &|it| it == at) / 2.0;
            let (hits, misses) = (sum(&own, &|it| it >= at), sum(&others, &|it| it >= at));
            auc += weight / positives * beaten / negatives;
            average_precision += weight / positives * hits / (hits + misses);
        }
        let mut gaps = [0.0; 10];
        for &(at, weight, truth) in own.iter().chain(&others) {
            let gap = f64::from(at) - f64::from(truth == class);
            gaps[((at * 10.0) as usize).min(9)] += weight * gap / (positives + negatives);
        }
        assert!((score.auc.unwrap() - auc).abs() < 1e-9);
        assert!((score.average_precision.unwrap() - average_precision).abs() < 1e-9);
        let error: f64 = gaps.map(f64::abs).iter().sum();
        assert!((score.calibration_error.unwrap() - error).abs() < 1e-9);
        overall += auc * positives / (positives + negatives);
    }
    assert!(overall > 0.7 && (found.scores.auc.unwrap() - overall).abs() < 1e-9);
}

#[test]
fn a_class_with_no_test_rows_has_null_figures() {
    let folder = Folder::new();
    folder.ok("train iris.csv -o model --preset paper");
    let header = "sepal_length,sepal_width,petal_length,petal_width,class";
    folder.write("test.csv", format!("{header}\n5,3.4,1.5,0.2,setosa\n"));
    let command = "evaluate test.csv --model model --report page.html";
    let found = folder.ok(&format!("{command} --json")).json();
    assert!(found["auc"].is_null() && found["per_class"][0]["auc"].is_null());
    assert_eq!(found["per_class"][0]["average_precision"], 1.0);
    for name in ["auc", "average_precision", "calibration_error"] {
        assert_eq!(found["per_class"][1].get(name), Some(&Value::Null));
    }
    assert!(!(folder.ok(command).stdout + &folder.read("page.html")).contains("NaN"));
}

#[test]
fn calibration_per_class_shows_what_class_weights_do() {
    let folder = Folder::new();
    folder.write("rows.csv", customers(|x| 0.3 * x * x));
    let command = "evaluate rows.csv --label bought --folds 2 --no-baselines";
    let error = |options: &str| {
        let found = folder.ok(&format!("{command} --json {options}")).json();
        figure(&found["per_class"][1]["calibration_error"])
    };
    assert!(error("") < 0.06 && error("--class-weight balanced --report page.html") > 0.2);
    assert!(
        folder
            .read("page.html")
            .contains("every class weighed the same")
    );
}

#[test]
fn a_rare_class_reads_as_useful_only_if_it_has_a_lift_and_the_page_has_the_terminals_figures() {
    let folder = Folder::new();
    let command = "evaluate rows.csv --label bought --folds 2 --no-baselines --report page.html";
    folder.write("rows.csv", customers(|_| 0.1)).ok(command);
    let page = text_of(&folder.read("page.html"));
    assert!(page.contains("no clear gain") && !page.contains("useful"));

    folder.write("rows.csv", customers(|x| 0.3 * x * x * x));
    let terminal = folder.ok(command).stdout;
    let page = text_of(&folder.read("page.html"));
    assert!(page.contains("better than always naming the commonest class"));
    assert!(page.contains("still useful for finding “yes”"));
    let (_, thresholds) = terminal.split_once("\nthreshold").unwrap();
    assert!(thresholds.lines().count() > 5 && page.contains(&words(thresholds)));
    let is_figure = |word: &&str| word.starts_with(|letter: char| letter.is_ascii_digit());
    let figures = terminal.split([' ', '\n', '(', ')', ',']).filter(is_figure);
    for figure in figures.map(|figure| figure.trim_end_matches('.')) {
        assert!(page.replace(',', "").contains(figure), "{figure}");
    }
}

#[test]
fn groups_weights_and_columns_left_out_are_named() {
    let folder = Folder::new();
    let roles = "--group sepal_width --weight sepal_length --ignore petal_width";
    let run = folder.ok(&format!(
        "evaluate iris.csv --no-baselines --report page.html {roles}"
    ));
    let named = [
        "Groups sepal_width",
        "Weights sepal_length",
        "Left out petal_width",
    ];
    run.says(&named);
    let page = text_of(&folder.read("page.html"));
    assert!(named.iter().all(|words| page.contains(words)));
}
