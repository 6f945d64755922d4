//! Quality and speed beside the boosted forests, on tables with categories and blanks.

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use crate::bench::{
    Bench,
    inputs::name,
    table::{cells, fastest, figure, geometric_mean, heading, mean, percent, row, time},
};

/// As `xtask/bench/boosters.py` names them. Ratios are against the first.
const BOOSTERS: [&str; 3] = ["CatBoost", "XGBoost", "LightGBM"];

#[derive(Clone, Copy, Deserialize)]
struct Figures {
    log_loss: f64,
    accuracy: f64,
    training: f64,
    /// Seconds per row.
    batch: f64,
    one_row: f64,
}

/// Our figures on one table, and then each booster's.
type Results = Vec<Option<Figures>>;

pub fn run(bench: &Bench) -> Result<()> {
    let programs = &bench.programs;
    let tables = (bench.inputs)
        .mixed_tables(|folder| programs.package("boosters.write_unseen", json!([folder])))?;
    let names = format!("icc-knn | {}", BOOSTERS.join(" | "));
    heading(
        "Mixed tables",
        "Log-loss and accuracy through Python, with no option set, on five stratified folds or on \
         the first of them above 3,000 rows. A membership counts as at least 0.0001.",
        &format!("Table | {names} | Log-loss over CatBoost's"),
    );
    let mut all: Vec<Results> = Vec::new();
    for path in &tables {
        let mut results = vec![programs.package("boosters.measure", json!([path, "icc-knn"]))?];
        for booster in BOOSTERS {
            results.push(programs.peer("boosters.measure", json!([path, booster]))?);
        }
        let cell = |it: &Option<Figures>| match it {
            Some(it) => format!("{:.3}, {}", it.log_loss, percent(it.accuracy, ..)),
            None => figure(None, "", ..),
        };
        let ratio = figure(loss_ratio(&results, 0), "×", ..=1.2);
        row!(name(path), cells(&results, cell), ratio);
        all.push(results);
    }
    let ratio = |at: usize| geometric_mean(all.iter().map(|results| loss_ratio(results, at)));
    let overall = |at: usize| {
        let accuracy = mean(all.iter().map(|results| Some(results[at]?.accuracy)));
        format!("{}, {}", figure(ratio(at), "×", ..), percent(accuracy, ..))
    };
    let ours = figure(ratio(0), "×", ..=0.98);
    row!("all", cells(0..=BOOSTERS.len(), overall), ours);

    let speed =
        |title, note, seconds: fn(Figures) -> f64, rivals: usize, [each, all_of]: [f64; 2]| {
            let against = if rivals == 1 {
                BOOSTERS[0]
            } else {
                "the fastest"
            };
            heading(title, note, &format!("Table | {names} | Against {against}"));
            let times = Vec::from_iter(
                all.iter()
                    .map(|it| Vec::from_iter(it.iter().map(|it| it.map(seconds)))),
            );
            let lead = |times: &Vec<Option<f64>>| Some(fastest(&times[1..=rivals])? / times[0]?);
            for (path, times) in tables.iter().zip(&times) {
                row!(
                    name(path),
                    cells(times.clone(), time),
                    figure(lead(times), "×", each..)
                );
            }
            let means =
                (0..=BOOSTERS.len()).map(|at| geometric_mean(times.iter().map(|it| it[at])));
            let lead = figure(geometric_mean(times.iter().map(lead)), "×", all_of..);
            row!("geometric mean", cells(means, time), lead);
        };
    speed(
        "Training on mixed tables",
        "On four fifths of the rows.",
        |it| it.training,
        1,
        [1.0, 20.0],
    );
    speed(
        "Batch prediction on mixed tables",
        "Per row of a data frame of 20,000 rows.",
        |it| it.batch,
        3,
        [1.0, 4.0],
    );
    speed(
        "One row of a mixed table",
        "As a data frame.",
        |it| it.one_row,
        3,
        [1.0, 2.0],
    );
    Ok(())
}

fn loss_ratio(results: &Results, at: usize) -> Option<f64> {
    Some(results[at]?.log_loss / results[1]?.log_loss)
}
