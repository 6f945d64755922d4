//! Validity indices as `cluster` and `score` show them.

use std::fmt::Display;

use icc_knn::cluster::{Agreement, Kind, Scores};
use icc_knn_words::clustering::sampled_indices;

use super::{Grid, list, number};

const MOST_CLASSES: usize = 15;

/// A dash stands for an undefined index.
pub fn value(value: Option<f64>) -> String {
    value.map_or_else(|| "-".to_owned(), number)
}

/// The external indices; empty without known classes.
pub fn agreement_line(scores: &Scores) -> String {
    let external = scores
        .iter()
        .filter(|(index, _)| index.kind() == Kind::External);
    list(external.map(|(index, score)| format!("{index} {}", value(score))))
}

/// Says that some indices were sampled; empty if none were.
pub fn sample_line(sampled_rows: Option<usize>) -> String {
    sampled_rows.map_or_else(String::new, |rows| {
        sampled_indices(rows) + "; --exact takes all"
    })
}

/// Known classes down the side, and clusters along the top.
pub fn agreement_grid(truth: &Agreement, clusters: impl IntoIterator<Item: Display>) -> Grid {
    let has_noise = truth.noise.iter().any(|&rows| rows > 0.0);
    let mut grid = Grid::new(["class \\ cluster"]).most_rows(MOST_CLASSES);
    grid.extend(clusters).extend(has_noise.then_some("noise"));
    for ((class, counts), noise) in truth.classes.iter().zip(&truth.counts).zip(&truth.noise) {
        let counts = counts.iter().chain(has_noise.then_some(noise));
        grid.row([class]).extend(counts.map(|&rows| number(rows)));
    }
    grid
}
