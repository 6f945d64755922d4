//! Fashion-MNIST.

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use crate::bench::{
    Bench,
    programs::debian,
    table::{count, heading, percent, row, speedup, time},
};

const FOLDER: &str = "/usr/share/datasets/fashion-mnist";

pub fn run(bench: &Bench) -> Result<()> {
    let (inputs, programs) = (&bench.inputs, &bench.programs);
    if !debian("dataset-fashion-mnist", || Path::new(FOLDER).exists()) {
        return Ok(());
    }
    let (function, rows) = ("classifiers.fashion", inputs.rows(60_000));
    let (ours, accuracy): (f64, f64) =
        programs.package(function, json!([FOLDER, rows, "icc-knn"]))?;
    let forest: Option<(f64, f64)> = programs.peer(function, json!([FOLDER, rows, "forest"]))?;
    let (forest, forest_accuracy) = forest.unzip();
    heading(
        "Fashion-MNIST",
        &format!(
            "Through Python, on the raw pixels of {} training images and the official test set.",
            count(rows)
        ),
        "Classifier | Accuracy | Training | Against the forest",
    );
    row!(
        "icc-knn",
        percent(accuracy, 89.7..),
        time(ours),
        speedup(ours, &[forest], ..)
    );
    row!("forest", percent(forest_accuracy, ..), time(forest), "");
    Ok(())
}
