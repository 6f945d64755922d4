//! `icc_knn._core`: converts arguments, calls the library and converts results.
//!
//! The estimators that users see are in `python/icc_knn`, and `_core.pyi` there describes this
//! module.

mod arrow;
mod classify;
mod cluster;
mod convert;
mod facts;
mod features;
mod frame;
mod matrix;
mod metrics;
mod model;
mod partitions;
mod predict;
mod remote;
mod settings;
mod sparse;
mod threads;
mod wording;

use pyo3::prelude::*;

#[pymodule]
mod _core {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        arrow::{ArrowColumn, arrow_columns},
        classify::{evaluate, evaluate_model, keep_all_rows, train, training_report},
        cluster::{centre_distances, cluster, cluster_remote, sweep},
        metrics::{agreement, higher_is_better, hopkins, index_name, rate},
        model::Model,
        partitions::{descend, new_categories, records},
        remote::{column_totals, encode, partial_sums},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn words(text: &str) -> Vec<String> {
        let mut words = Vec::new();
        icc_table::for_each_word(text, |word| words.push(word.to_owned()));
        words
    }

    #[pyfunction]
    fn run_command(py: Python<'_>, args: Vec<OsString>) -> u8 {
        py.detach(|| icc_knn_cli::run(args))
    }
}
