//! Validity indices as `cluster` and `score` show them.

use std::fmt::Display;

use icc_knn::cluster::{Agreement, Kind, NullTest, Scores};

use super::{Grid, count, list, number};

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

/// Says that `indices` were sampled; empty if they were not.
pub fn sample_line(indices: &str, sampled_rows: Option<usize>) -> String {
    sampled_rows.map_or_else(String::new, |rows| {
        let rows = count(rows, "row");
        format!("{indices} are of a sample of {rows}; --exact takes all")
    })
}

/// `null_set` says what the data were compared with.
pub fn null_line(test: &NullTest, null_set: &str) -> String {
    format!(
        "p = {}: {} is {}, against a mean of {} on {}",
        number(test.p_value),
        test.index,
        number(test.observed),
        value(test.null_mean()),
        count(test.null_scores.len(), null_set)
    )
}

/// Known classes down the side, and clusters along the top.
pub fn agreement_grid(truth: &Agreement, clusters: impl IntoIterator<Item: Display>) -> Grid {
    let has_noise = truth.noise.iter().any(|&rows| rows > 0.0);
    let clusters = clusters.into_iter().map(|cluster| cluster.to_string());
    let noise = has_noise.then(|| "noise".to_owned());
    let mut grid = Grid::new(
        ["class \\ cluster".to_owned()]
            .into_iter()
            .chain(clusters)
            .chain(noise),
    )
    .most_rows(MOST_CLASSES);
    for ((class, counts), noise) in truth.classes.iter().zip(&truth.counts).zip(&truth.noise) {
        let counts = counts.iter().chain(has_noise.then_some(noise));
        grid.row(
            [class.clone()]
                .into_iter()
                .chain(counts.map(|&rows| number(rows))),
        );
    }
    grid
}
