//! Quality and speed beside the boosted forests, on tables with categories and blanks.

use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use crate::bench::{
    Bench,
    inputs::name,
    table::{cells, fastest, figure, geometric_mean, heading, mean, percent, quantile, row, time},
};

/// As `xtask/bench/boosters.py` names them. Ratios are against the first.
const BOOSTERS: [&str; 3] = ["CatBoost", "XGBoost", "LightGBM"];

/// What is predicted, and the targets for it.
pub struct Goal {
    has_amounts: bool,
    title: &'static str,
    figures: &'static str,
    /// The most loss over CatBoost's: in geometric mean, in the median and on any table.
    loss: [f64; 3],
    /// The least leads in training, in a batch and on one row: in geometric mean and on any table.
    leads: [[f64; 2]; 3],
}

pub const CLASSES: Goal = Goal {
    has_amounts: false,
    title: "mixed tables",
    figures: "Log-loss, in which a membership counts as at least 0.0001, and accuracy",
    loss: [0.95, 0.98, 1.1],
    leads: [[15.0, 4.0], [4.0, 1.0], [3.0, 1.0]],
};

pub const AMOUNTS: Goal = Goal {
    has_amounts: true,
    title: "amounts",
    figures: "Root mean square error, and the coverage of our 90% intervals",
    loss: [0.95, 0.98, 1.06],
    leads: [[5.0, 1.0], [3.0, 1.0], [3.0, 1.0]],
};

#[derive(Clone, Copy, Deserialize)]
pub struct Figures {
    pub loss: f64,
    /// The accuracy, or the coverage if there are intervals.
    hits: Option<f64>,
    pub training: f64,
    /// Seconds per row.
    batch: f64,
    one_row: f64,
}

/// Our figures on one table, and then each booster's.
type Results = Vec<Option<Figures>>;

pub fn tables(bench: &Bench, has_amounts: bool) -> Result<Vec<PathBuf>> {
    let write =
        |folder: &_| (bench.programs).package("r_tables.write", json!([folder, has_amounts]));
    bench.inputs.mixed_tables(has_amounts, write)
}

pub fn run(bench: &Bench, goal: &Goal) -> Result<()> {
    let (programs, tables) = (&bench.programs, tables(bench, goal.has_amounts)?);
    let names = format!("icc-knn | {}", BOOSTERS.join(" | "));
    heading(
        &format!("Quality on {}", goal.title),
        &format!(
            "{}, through Python with no option set, on five folds or on the first of them above \
             3,000 rows or 500 columns.",
            goal.figures
        ),
        &format!("Table | {names} | Loss over CatBoost's"),
    );
    let mut all: Vec<Results> = Vec::new();
    for path in &tables {
        let asked = |name: &str| json!([path, name, goal.has_amounts]);
        let mut results = vec![programs.package("boosters.measure", asked("icc-knn"))?];
        for booster in BOOSTERS {
            results.push(programs.peer("boosters.measure", asked(booster))?);
        }
        let cell = |it: &Option<Figures>| {
            let (loss, hits) = (it.map(|it| it.loss), it.and_then(|it| it.hits));
            format!("{}, {}", figure(loss, "", ..), percent(hits, ..))
        };
        row!(
            name(path),
            cells(&results, cell),
            figure(loss_ratio(&results, 0), "×", ..)
        );
        all.push(results);
    }
    let ratios = |at: usize| all.iter().map(move |results| loss_ratio(results, at));
    let overall = |at: usize| {
        let hits = mean(all.iter().map(|results| results[at]?.hits));
        format!(
            "{}, {}",
            figure(geometric_mean(ratios(at)), "×", ..),
            percent(hits, ..)
        )
    };
    let ours = figure(geometric_mean(ratios(0)), "×", ..=goal.loss[0]);
    row!("geometric mean", cells(0..=BOOSTERS.len(), overall), ours);
    for (title, share, most) in [("median", 0.5, goal.loss[1]), ("worst", 1.0, goal.loss[2])] {
        let each = cells(0..=BOOSTERS.len(), |at| {
            figure(quantile(ratios(at), share), "×", ..)
        });
        row!(
            title,
            each,
            figure(quantile(ratios(0), share), "×", ..=most)
        );
    }

    let speed =
        |work, note, seconds: fn(Figures) -> f64, rivals: usize, [all_of, each]: [f64; 2]| {
            let against = if rivals == 1 {
                BOOSTERS[0]
            } else {
                "the fastest"
            };
            let title = format!("{work} on {}", goal.title);
            heading(
                &title,
                note,
                &format!("Table | {names} | Against {against}"),
            );
            let times = Vec::from_iter(
                all.iter()
                    .map(|it| Vec::from_iter(it.iter().map(|it| it.map(seconds)))),
            );
            let lead = |times: &Vec<Option<f64>>| Some(fastest(&times[1..=rivals])? / times[0]?);
            for (path, times) in tables.iter().zip(&times) {
                row!(
                    name(path),
                    cells(times.clone(), time),
                    figure(lead(times), "×", ..)
                );
            }
            let means =
                (0..=BOOSTERS.len()).map(|at| geometric_mean(times.iter().map(|it| it[at])));
            let leads = || times.iter().map(lead);
            row!(
                "geometric mean",
                cells(means, time),
                figure(geometric_mean(leads()), "×", all_of..)
            );
            row!("median | | | |", figure(quantile(leads(), 0.5), "×", ..));
            row!("worst | | | |", figure(quantile(leads(), 0.0), "×", each..));
        };
    let [training, batch, one_row] = goal.leads;
    speed(
        "Training",
        "On four fifths of the rows.",
        |it| it.training,
        1,
        training,
    );
    speed(
        "Batch prediction",
        "Per row of a data frame of 20,000 rows.",
        |it| it.batch,
        3,
        batch,
    );
    speed("One row", "As a data frame.", |it| it.one_row, 3, one_row);
    Ok(())
}

fn loss_ratio(results: &Results, at: usize) -> Option<f64> {
    Some(results[at]?.loss / results[1]?.loss)
}
