//! Sparse rows of words, beside logistic regression.

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use crate::bench::{
    Bench,
    table::{count, figure, heading, percent, row, time},
};

const ROWS: usize = 100_000;
const WORDS: usize = 50_000;
/// The number of classes, and what a cell holds.
const TASKS: [(usize, &str); 3] = [(2, "counts"), (20, "counts"), (20, "tf-idf")];

#[derive(Deserialize)]
struct Figures {
    accuracy: f64,
    /// Seconds of processor time.
    training: f64,
    predicting: f64,
    megabytes: f64,
}

pub fn run(bench: &Bench) -> Result<()> {
    let [rows, words] = [ROWS, WORDS].map(|it| bench.inputs.rows(it));
    heading(
        &format!("{} sparse rows of {} words", count(rows), count(words)),
        "Generated texts of about 100 distinct words, given as a SciPy matrix, and scored on 20,000 \
         others. Times add up all threads. Memory is the peak of the whole Python process.",
        "Rows | Learner | Accuracy | Points behind | Training | Predicting | Memory",
    );
    for (classes, weighting) in TASKS {
        let arguments = |learner: &str| json!([learner, rows, words, classes, weighting]);
        let ours: Figures = (bench.programs).package("words.measure", arguments("icc-knn"))?;
        let peer: Option<Figures> =
            (bench.programs).peer("words.measure", arguments("logistic"))?;
        let behind = (peer.as_ref()).map(|peer| peer.accuracy - ours.accuracy);
        row!(
            format!("{weighting}, {classes} classes"),
            "icc-knn",
            percent(ours.accuracy, ..),
            percent(behind, ..=1.0),
            time(ours.training),
            time(ours.predicting),
            figure(ours.megabytes, " MB", ..=1000.0)
        );
        if let Some(peer) = peer {
            row!(
                "",
                "logistic regression",
                percent(peer.accuracy, ..),
                "",
                time(peer.training),
                time(peer.predicting),
                figure(peer.megabytes, " MB", ..)
            );
        }
    }
    Ok(())
}
