//! `train`: its summary, its weights, its sample and its repeatability.

use icc_knn::{Column, DataOptions, Dataset, Table};
use serde_json::json;

use crate::support::Folder;

/// Two classes that overlap wholly on 0..10, `big` having nine rows in ten there.
fn overlap(weights: [f64; 2]) -> String {
    let row = |row: usize| {
        let class = usize::from(row % 10 == 3);
        let x = (row * 7919 % 1009) as f64 / 100.0;
        format!("{x},{},{}\n", weights[class], ["big", "small"][class])
    };
    format!("x,w,class\n{}", (0..1000).map(row).collect::<String>())
}

fn mean_membership(folder: &Folder, class: &str) -> f64 {
    let column = folder
        .ok("classify model data.csv")
        .column(&format!("membership_{class}"));
    column
        .iter()
        .map(|cell| cell.parse::<f64>().unwrap())
        .sum::<f64>()
        / column.len() as f64
}

#[test]
fn the_summary_says_what_was_decided() {
    let folder = Folder::new();
    folder
        .fails("train penguins.csv -o model")
        .says(&["--label", "\"species\"", "\"island\""]);
    let summary = folder
        .ok("train penguins.csv -o model --label species --ignore year --json")
        .json();
    assert_eq!(
        (&summary["rows"], &summary["label"]),
        (&json!(344), &json!("species"))
    );
    assert_eq!(summary["classes"], json!(["Adelie", "Chinstrap", "Gentoo"]));
    assert_eq!(summary["ignored"], json!(["year"]));
    assert_eq!(summary["features"].as_array().unwrap().len(), 6);
    assert!(summary["held_out"]["accuracy"].as_f64().unwrap() > 0.96);
    let model = folder.ok("inspect model --json").json();
    assert_eq!(
        summary["prototypes"],
        model["prototypes"].as_array().unwrap().len()
    );
    assert_eq!((&summary["k"], &summary["m"]), (&model["k"], &model["m"]));
    assert_eq!(folder.ok("train iris.csv -o model --quiet").stderr, "");
}

#[test]
fn each_stage_can_be_set() {
    let options =
        "--method kmeans --index silhouette --clusters 2..4 --scale standard --pca 5 -k 3 -m 1.5";
    let summary = Folder::new()
        .ok(&format!("train wine.csv -o model --json {options}"))
        .json();
    let chosen = ["method", "index", "scaling", "k", "m"].map(|key| summary[key].to_string());
    assert_eq!(
        chosen.join(" "),
        r#""kmeans" "silhouette" "standard" 3 1.5"#
    );
    assert!((6..=12).contains(&summary["prototypes"].as_u64().unwrap()));
    let summary = Folder::new()
        .ok("train wine.csv -o model --json --max-prototypes 5")
        .json();
    assert!((3..=5).contains(&summary["prototypes"].as_u64().unwrap()));
}

#[test]
fn the_held_out_estimate_finds_nothing_in_noise() {
    let hash = |at: u64| {
        at.wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .rotate_left(29)
            .wrapping_mul(0xbf58_476d_1ce4_e5b9)
            >> 54
    };
    let row = |row: u64| {
        let cells: String = (0..30)
            .map(|column| format!("{},", hash(row * 30 + column)))
            .collect();
        format!("{cells}c{}\n", row % 2)
    };
    let folder = Folder::new();
    folder.write("noise.csv", (0..200).map(row).collect::<String>());
    let summary = folder.ok("train noise.csv -o model --json").json();
    assert!(
        summary["held_out"]["accuracy"].as_f64().unwrap() < 0.62,
        "{}",
        summary["held_out"]
    );
}

#[test]
fn a_class_that_is_never_right_is_named_and_weights_rescue_it() {
    let folder = Folder::new();
    folder.write("data.csv", overlap([1.0, 9.0]));
    let run = folder.ok("train data.csv -o model --ignore w --max-prototypes 4 --json");
    assert_eq!(run.json()["never_right"], json!(["small"]));
    run.says(&["no row of \"small\"", "--recall"]);
    assert!(mean_membership(&folder, "small") < 0.25);
    let run = folder.ok("train data.csv -o model --ignore w --recall small=0.5 --json");
    assert_eq!(run.json()["never_right"], json!([]));
    for options in [
        "--weight w",
        "--ignore w --class-weight balanced",
        "--ignore w --class-weight small=9",
    ] {
        folder.ok(&format!(
            "train data.csv -o model --max-prototypes 4 {options}"
        ));
        let membership = mean_membership(&folder, "small");
        assert!(
            (0.35..0.65).contains(&membership),
            "{options}: {membership}"
        );
    }
    folder
        .exits(2, "train data.csv -o model --class-weight tiny=2")
        .says(&["\"tiny\"", "\"small\""]);
}

#[test]
fn weight_zero_is_deletion_and_bad_weights_are_refused() {
    let folder = Folder::new();
    let kept = "x,w,class\n0,1,a\n1,2,a\n2,1,a\n7,1,b\n8,3,b\n9,1,b\n";
    folder
        .write("kept.csv", kept)
        .write("all.csv", format!("{kept}1e9,0,a\n4,0,c\n"));
    folder.ok("train kept.csv -o kept --weight w");
    folder
        .ok("train all.csv -o all --weight w")
        .says(&["2 rows with weight 0"]);
    assert_eq!(folder.bytes("kept"), folder.bytes("all"));
    for (weight, shown) in [("-1", "-1"), ("", "missing")] {
        folder.write("bad.csv", format!("{kept}5,{weight},a\n"));
        folder
            .fails("train bad.csv -o model --weight w")
            .says(&["line 8", shown]);
    }
}

#[test]
fn a_sample_keeps_the_rare_class_and_the_priors() {
    let folder = Folder::new();
    folder.write(
        "data.csv",
        overlap([1.0, 1.0]) + "50,1,rare\n51,1,rare\n52,1,rare\n",
    );
    let run = folder.ok("train data.csv -o model --max-rows 203");
    run.says(&["Rows 1,003", "Sample 203 rows", "rare (3)", "All rows"]);
    assert!(mean_membership(&folder, "big") > 0.75);
    let answers = folder.ok("evaluate data.csv --max-rows 203 --no-baselines -o -");
    assert_eq!(answers.column("row")[200..], ["1001", "1002", "1003"]);
}

#[test]
fn many_categories_make_the_sample_shorter() {
    let wide = |name: usize| {
        Column::text(
            format!("c{name}"),
            (0..110_000).map(|row| format!("v{}", row % (64 + name))),
        )
    };
    let mut columns: Vec<_> = (0..5).map(wide).collect();
    columns.push(Column::text(
        "class",
        (0..110_000).map(|row| ["a", "b", "c"][row / 7 % 3]),
    ));
    let data = Dataset::from_table(Table::new(columns).unwrap(), &DataOptions::default()).unwrap();
    assert_eq!((data.summary().rows, data.rows()), (110_000, 99_999));
}

#[test]
fn the_seed_and_not_the_thread_count_decides_the_bytes() {
    let folder = Folder::new();
    let digits = folder.read("digits.csv");
    folder.write(
        "long.csv",
        digits.clone() + &digits.split_once('\n').unwrap().1.repeat(2),
    );
    let outputs = |options: &str| {
        folder.ok(&format!(
            "train long.csv -o model --max-prototypes 40 {options}"
        ));
        let answers = folder
            .ok(&format!("classify model long.csv --explain {options}"))
            .stdout;
        (
            folder.bytes("model"),
            answers,
            folder
                .ok(&format!("evaluate iris.csv --json {options}"))
                .stdout,
        )
    };
    let one = outputs("--threads 1");
    assert!(one == outputs("--threads 2"));
    assert!(one.0 != outputs("--seed 1").0);
}

#[test]
fn a_rare_class_far_from_noisy_ones_is_not_voted_away() {
    let folder = Folder::new();
    let rare = "50,1,rare\n51,1,rare\n52,1,rare\n";
    folder.write("data.csv", overlap([1.0, 1.0]) + rare);
    folder.ok("train data.csv -o model");
    let answers = folder.ok("classify model data.csv").column("prediction");
    assert_eq!(answers[1000..], ["rare"; 3]);
}

#[test]
fn the_estimate_for_labels_that_mean_nothing_is_chance() {
    let mut random = icc_kernels::random_stream(7, 0);
    let mut normal = || icc_kernels::standard_normal(&mut random);
    // One table is cross-validated, and the other spares a single part.
    for rows in [400, 2600] {
        let line = |row: usize| {
            let cells: String = (0..24).map(|_| format!("{:.3},", normal())).collect();
            format!("{cells}{}\n", ["a", "b"][row % 2])
        };
        let folder = Folder::new();
        folder.write("data.csv", (0..rows).map(line).collect::<String>());
        let summary = folder.ok("train data.csv -o model --json").json();
        let estimate = summary["held_out"]["accuracy"].as_f64().unwrap();
        assert!((0.41..0.59).contains(&estimate), "{estimate}");
    }
}
