//! The default choice of the count, and how sure it claims to be.

use icc_kernels::{Random, random_stream, standard_normal};
use rand::RngExt;
use serde_json::{Value, json};

use crate::{
    points::{blobs, csv},
    support::Folder,
};

fn rows(count: usize, seed: u64, row: impl Fn(usize, &mut Random) -> Vec<f64>) -> Vec<Vec<f64>> {
    let mut random = random_stream(seed, 0);
    (0..count).map(|at| row(at, &mut random)).collect()
}

fn normal(columns: usize, random: &mut Random) -> Vec<f64> {
    (0..columns).map(|_| standard_normal(random)).collect()
}

fn cluster(rows: Vec<Vec<f64>>, options: &str) -> Value {
    let folder = Folder::new();
    folder.write("a.csv", csv(rows));
    folder.ok(&format!("cluster a.csv --json {options}")).json()
}

#[track_caller]
fn assert_clear(found: &Value, clusters: usize) {
    assert_eq!(
        [&found["clusters"], &found["certainty"], &found["findings"]],
        [&json!(clusters), &json!("clear"), &json!([])]
    );
}

#[test]
fn one_cloud_of_any_shape_is_no_evidence() {
    let shapes: [fn(f64, f64) -> f64; 5] = [
        |own, _| own,
        |own, common| own + 2.0 * common,
        |own, common| (0.6 * own + 0.4 * common).exp(),
        |own, common| (3.0 + own + 0.5 * common).round().clamp(1.0, 5.0),
        |own, _| f64::from(own > 0.3),
    ];
    for (seed, shape) in (0..).zip(shapes) {
        for columns in [2, 7] {
            let row = |_, random: &mut Random| {
                let common = standard_normal(random);
                Vec::from_iter(
                    normal(columns, random)
                        .iter()
                        .map(|&own| shape(own, common)),
                )
            };
            let found = cluster(rows(500, seed, row), "--restarts 2");
            assert_eq!(
                (&found["findings"][0]["kind"], &found["clusters"]),
                (&json!("no_evidence"), &json!(2)),
                "shape {seed}, {columns} columns"
            );
        }
    }
    let round = rows(200, 0, |_, random| normal(3, random));
    assert_eq!(cluster(round, "--clusters 1..4")["clusters"], 1);
}

#[test]
fn noise_in_many_columns_is_no_evidence_but_clusters_there_are_found() {
    let row = |gap: f64| {
        move |at: usize, random: &mut Random| {
            Vec::from_iter(
                normal(600, random)
                    .iter()
                    .map(|it| it + gap * (at % 2) as f64),
            )
        }
    };
    for seed in 0..3 {
        let found = cluster(rows(150, seed, row(0.0)), "--clusters 2..3");
        assert_eq!(found["certainty"], "no_evidence");
    }
    assert_clear(&cluster(rows(150, 0, row(0.4)), "--clusters 2..3"), 2);
}

#[test]
fn opposite_corners_of_a_square_need_no_valley_of_their_own() {
    let row = |at: usize, random: &mut Random| {
        let noise = normal(2, random);
        vec![
            noise[0] + 9.0 * (at % 2) as f64,
            noise[1] + 9.0 * (at / 2 % 2) as f64,
        ]
    };
    for seed in 0..6 {
        assert_clear(&cluster(rows(200, seed, row), "--clusters 2..6"), 4);
    }
}

#[test]
fn close_pairs_are_not_merged_as_the_silhouette_merges_them() {
    let row = |at: usize, random: &mut Random| {
        let (noise, far) = (normal(2, random), 40.0 * (at % 2) as f64);
        vec![far + 6.0 * (at / 2 % 2) as f64 + noise[0], far + noise[1]]
    };
    assert_clear(&cluster(rows(400, 1, row), ""), 4);
    assert_eq!(
        cluster(rows(400, 1, row), "--index silhouette")["clusters"],
        2
    );
}

#[test]
fn columns_of_noise_are_set_aside_only_if_they_hide_clusters() {
    let noisy = |clusters| {
        let signal = blobs(clusters, 100, 2);
        rows(signal.len(), 3, |at, random| {
            [signal[at].clone(), normal(4, random)].concat()
        })
    };
    let folder = Folder::new();
    folder.write("a.csv", csv(noisy(8)));
    let found = folder.ok("cluster a.csv --json --save m -o out.csv").json();
    assert_clear(&found, 8);
    assert_eq!(found["noise_features"], json!(["x3", "x4", "x5", "x6"]));
    assert_eq!(found["profiles"][0]["columns"].as_array().unwrap().len(), 6);
    let labels = |options: &str| {
        folder
            .ok(&format!("cluster a.csv -o - {options}"))
            .column("cluster")
    };
    assert_eq!(labels(""), labels("--features x1,x2 --clusters 8"));
    assert_eq!(
        labels(""),
        folder.ok("classify m a.csv").column("prediction")
    );
    assert!(cluster(noisy(8), "--scale standard")["noise_features"].is_null());

    let row = |at: usize, random: &mut Random| {
        let mut row = normal(5, random);
        row[..4]
            .iter_mut()
            .for_each(|it| *it += 9.0 * (at % 2) as f64);
        row
    };
    let found = cluster(rows(300, 4, row), "");
    assert_clear(&found, 2);
    assert!(found["noise_features"].is_null());
}

#[test]
fn small_clusters_beside_a_large_one_are_found() {
    let row = |at: usize, random: &mut Random| {
        let mut row = normal(20, random);
        // One large cluster, far from three small ones.
        let home = if at % 16 < 3 { at % 16 + 1 } else { 0 };
        for (column, value) in row.iter_mut().enumerate() {
            *value += 3.0 * f64::from(home > 0) + 4.0 * f64::from(column % 4 == home);
        }
        row
    };
    let found = cluster(rows(640, 5, row), "");
    assert_clear(&found, 4);
    let mut sizes: Vec<f64> = serde_json::from_value(found["sizes"].clone()).unwrap();
    sizes.sort_by(f64::total_cmp);
    assert_eq!(sizes, [40.0, 40.0, 40.0, 520.0]);
}

#[test]
fn clusters_of_twenty_rows_are_found_beside_one_of_fifteen_hundred() {
    for (seed, columns, method) in [
        (0, 2, "fcm"),
        (1, 3, "fcm"),
        (2, 9, "fcm"),
        (3, 6, "kmeans"),
    ] {
        let row = |at: usize, random: &mut Random| {
            let side = [-1.0, 1.0].get(at % 77).unwrap_or(&0.0);
            let step = side * 10.0 / (columns as f64).sqrt();
            Vec::from_iter(normal(columns, random).iter().map(|it| it + step))
        };
        let found = cluster(rows(1540, seed, row), &format!("--method {method}"));
        assert_clear(&found, 3);
        assert_eq!(found["sizes"], json!([20.0, 1500.0, 20.0]));
    }
}

#[test]
fn outliers_and_heavy_tails_are_no_clusters() {
    let outliers = |at: usize, random: &mut Random| {
        let shift = if at < 4 { 15.0 } else { 0.0 };
        Vec::from_iter(normal(3, random).iter().map(|it| it + shift))
    };
    assert_eq!(cluster(rows(800, 0, outliers), "")["separate_groups"], 1);
    let beside_blobs = |at: usize, random: &mut Random| {
        let home = 12.0 * (at % 3) as f64;
        Vec::from_iter(
            outliers(at, random)
                .iter()
                .map(|it| it - home * f64::from(at >= 4)),
        )
    };
    assert_clear(&cluster(rows(900, 2, beside_blobs), ""), 3);
    let cauchy = |_, random: &mut Random| {
        let cells = normal(4, random);
        vec![cells[0] / cells[1], cells[2] / cells[3]]
    };
    assert_eq!(
        cluster(rows(800, 1, cauchy), "")["certainty"],
        "no_evidence"
    );
}

#[test]
fn tiers_of_amounts_are_found_in_logarithms() {
    for (seed, spread, tiers) in [
        (0, 0.5, [0, 1, 2, 0, 1, 2]),
        (1, 1.5, [0, 0, 0, 0, 1, 2]),
        (2, 0.3, [0, 1, 2, 2, 2, 2]),
    ] {
        let amount =
            |tier: i32, noise: f64| 20.0 * (spread * (6.0 * f64::from(tier) + noise)).exp();
        let row = |at: usize, random: &mut Random| {
            let noise = normal(2, random);
            vec![amount(tiers[at % 6], noise[0]), noise[1]]
        };
        let folder = Folder::new();
        folder.write("a.csv", csv(rows(900, seed, row)));
        let found = folder.ok("cluster a.csv --json --save m -o out.csv").json();
        assert_clear(&found, 3);
        assert_eq!(found["log_features"], json!(["x1"]));
        for tier in 0..3 {
            let centre = found["centers"][tier as usize][0].as_f64().unwrap();
            assert!((centre / amount(tier, 0.0)).ln().abs() < 0.3 * spread);
        }
        assert_eq!(
            folder.ok("cluster a.csv -o -").column("cluster"),
            folder.ok("classify m a.csv").column("prediction")
        );
        assert!(cluster(rows(900, seed, row), "--scale standard")["log_features"].is_null());
    }
}

#[test]
fn one_cloud_of_amounts_is_no_evidence_even_if_rounded_or_often_zero() {
    let shapes: [fn(usize, f64) -> f64; 3] = [
        |_, noise| (2.0 * noise).exp(),
        |_, noise| (1.0 + noise).exp().round(),
        |at, noise| noise.exp() * f64::from(at % 4 > 0),
    ];
    for (seed, shape) in (0..).zip(shapes) {
        let row = |at, random: &mut Random| {
            let noise = normal(2, random);
            vec![shape(at, noise[0]), shape(1, noise[1])]
        };
        let found = cluster(rows(900, seed, row), "--restarts 2");
        assert_eq!(found["certainty"], "no_evidence", "shape {seed}");
        assert!(found["log_features"].is_null());
    }
}

#[test]
fn stability_singles_out_the_halves_of_a_split_blob() {
    let row = |at: usize, random: &mut Random| {
        Vec::from_iter(
            normal(6, random)
                .iter()
                .map(|it| it + 12.0 * f64::from(at.is_multiple_of(4))),
        )
    };
    let whole = cluster(rows(400, 6, row), "--clusters 2 --method kmeans");
    assert_eq!(whole["stability"], 1.0);
    let split = cluster(rows(400, 6, row), "--clusters 3 --method kmeans");
    let each: Vec<f64> = serde_json::from_value(split["stabilities"].clone()).unwrap();
    assert!(
        each[0] < 0.75 && each[1] < 0.75 && each[2] == 1.0,
        "{each:?}"
    );
    assert_eq!(split["certainty"], "unclear");
}

#[test]
fn measured_tables_keep_their_counts_at_any_seed() {
    let folder = Folder::new();
    for seed in 0..4 {
        for (name, clusters) in [("wine", 3), ("iris", 2)] {
            let found = folder
                .ok(&format!("cluster {name}.csv --json --seed {seed}"))
                .json();
            assert_eq!(
                (&found["clusters"], &found["findings"]),
                (&json!(clusters), &json!([]))
            );
        }
    }
}

#[test]
fn skewed_accounts_get_one_answer_at_any_seed() {
    let row = |_, random: &mut Random| {
        let wealth = standard_normal(random);
        let mut row = Vec::from_iter(normal(4, random).iter().map(|it| (it + 0.6 * wealth).exp()));
        row[0] *= f64::from(random.random_bool(0.2));
        row.push(12.0 * f64::from(random.random_range(1..6)));
        row
    };
    let answers = [0, 1, 2, 3].map(|seed| cluster(rows(1500, 7, row), &format!("--seed {seed}")));
    for found in &answers {
        assert_eq!(found["clusters"], answers[0]["clusters"]);
        let kind = found["findings"][0]["kind"].as_str();
        assert!(matches!(kind, Some("no_evidence" | "no_clear_count")));
    }
}

#[test]
fn gustafson_kessel_finds_round_blobs_in_many_columns_and_counts_long_ones() {
    let round = |at: usize, random: &mut Random| {
        let mut row = normal(12, random);
        row.iter_mut()
            .skip(at % 4)
            .step_by(4)
            .for_each(|it| *it += 15.0);
        row.push((at % 4) as f64);
        row
    };
    let found = cluster(rows(400, 8, round), "--method gk --clusters 4 --truth x13");
    assert_eq!(found["indices"]["ari"], 1.0);
    let long = |at: usize, random: &mut Random| {
        let (noise, across) = (normal(2, random), 3.0 * (at % 3) as f64);
        let (along, across) = (6.0 * noise[0], across + 0.25 * noise[1]);
        vec![along + across, along - across]
    };
    assert_clear(
        &cluster(rows(600, 9, long), "--method gk --clusters 2..6"),
        3,
    );
}

#[test]
fn two_blocs_of_votes_are_found_despite_a_mostly_blank_row() {
    let mut random = random_stream(10, 0);
    let mut text = Vec::from_iter((1..=16).map(|vote| format!("vote{vote}"))).join(",");
    for row in 0..100 {
        let vote = |vote: usize| match (row % 2 == vote % 2) == random.random_bool(0.85) {
            _ if row == 7 && vote > 1 => "",
            true => "y",
            false => "n",
        };
        text += &format!("\n{}", Vec::from_iter((0..16).map(vote)).join(","));
    }
    let found = Folder::new()
        .write("a.csv", text)
        .ok("cluster a.csv --json")
        .json();
    assert_clear(&found, 2);
}

#[test]
fn a_sweep_stays_well_below_the_number_of_rows() {
    let values = [0.0, 1.0, 2.0, 5.0, 6.0, 7.0, 30.0, 31.0, 32.0].map(|it| vec![it]);
    let found = cluster(values.to_vec(), "--index xie_beni");
    assert_eq!(found["sweep"].as_array().unwrap().len(), 3);
    assert!(found["clusters"].as_u64().unwrap() <= 3);
}
