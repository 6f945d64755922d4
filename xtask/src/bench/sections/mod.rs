//! One file for each section of the results.

mod all_rows;
mod boosters;
mod classify;
mod clusterers;
mod embeddings;
mod fashion;
mod fcm;
mod fits;
mod growth;
mod indices;
mod large;
mod prediction;
mod quality;
mod reading;
mod scorecard;
mod sparse;
mod sweep;
mod threads;
mod training;

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::Bench;

/// Targets for training and prediction apply to tables of more rows than this.
const LARGE_TABLE: usize = 3000;
/// As `xtask/bench/classifiers.py` names them.
const PEER_CLASSIFIERS: [&str; 4] = ["k-NN", "SVC", "forest", "boosting"];

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Section {
    /// One iteration of fuzzy c-means, on every instruction set and on odd shapes
    Fcm,
    /// Whole fits through Rust, the command line and Python
    Fits,
    /// The other clusterers
    Clusterers,
    /// k-means and fuzzy c-means with hundreds of columns and clusters
    Embeddings,
    /// Every validity index
    Indices,
    /// The default sweep over cluster counts, to convergence
    Sweep,
    /// Reading CSV
    Reading,
    /// Classifying from CSV to CSV
    Classify,
    /// Training and clustering on files larger than the memory they take
    Large,
    /// Learning from all rows on Dask, beside a sample and one memory
    AllRows,
    /// Sparse rows of words, beside logistic regression
    Sparse,
    /// Time and memory from n to 10n rows
    Growth,
    /// One thread against all
    Threads,
    /// Training time and model size on tables
    Training,
    /// Batch and one-row prediction through Python
    Prediction,
    /// Fashion-MNIST
    Fashion,
    /// Accuracy, calibration and the unfamiliar flag on tables
    Quality,
    /// Quality and speed beside CatBoost, XGBoost and LightGBM on mixed tables
    Boosters,
    /// The same for amounts, with the coverage of their intervals
    Amounts,
    /// The scorecard beside explainable boosting, on mixed tables of two classes
    Scorecard,
}

impl Section {
    pub(super) fn run(self, bench: &Bench) -> Result<()> {
        match self {
            Self::Fcm => fcm::run(bench),
            Self::Fits => fits::run(bench),
            Self::Clusterers => clusterers::run(bench),
            Self::Embeddings => embeddings::run(bench),
            Self::Indices => indices::run(bench),
            Self::Sweep => sweep::run(bench),
            Self::Reading => reading::run(bench),
            Self::Classify => classify::run(bench),
            Self::Large => large::run(bench),
            Self::AllRows => all_rows::run(bench),
            Self::Sparse => sparse::run(bench),
            Self::Growth => growth::run(bench),
            Self::Threads => threads::run(bench),
            Self::Training => training::run(bench),
            Self::Prediction => prediction::run(bench),
            Self::Fashion => fashion::run(bench),
            Self::Boosters => boosters::run(bench, &boosters::CLASSES),
            Self::Amounts => boosters::run(bench, &boosters::AMOUNTS),
            Self::Scorecard => scorecard::run(bench),
            Self::Quality => quality::run(bench),
        }
    }
}

/// What a function of `xtask/bench/classifiers.py` gives for us, and for each peer.
fn for_classifiers(bench: &Bench, function: &str, table: &Path) -> Result<(f64, Vec<Option<f64>>)> {
    let function = format!("classifiers.{function}");
    let ours = bench
        .programs
        .package(&function, json!([table, "icc-knn"]))?;
    let peers = PEER_CLASSIFIERS.map(|peer| bench.programs.peer(&function, json!([table, peer])));
    Ok((ours, peers.into_iter().collect::<Result<_>>()?))
}
