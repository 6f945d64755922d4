//! A classifier for tables that is small, fast and able to say why.
//!
//! ICC-KNN (Franco, Vidal and Cruz 2002) sums up each class in a few prototypes, found by fuzzy
//! c-means and counted by the ICC index, and classifies by a fuzzy k-NN vote among them.
//!
//! ```
//! use icc_knn::{DataOptions, Dataset, Model, Trainer};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("iris.model");
//! let iris = Dataset::open("../../fixtures/iris.csv", &DataOptions::default())?;
//! Trainer::new().train(&iris)?.model.save(&path)?;
//!
//! let model = Model::load(&path)?;
//! let answers = model.predict_rows(&[5.0, 3.4, 1.5, 0.2])?;
//! assert_eq!(answers.get(0).class, Some("setosa"));
//! assert!(answers.get(0).confidence > 0.9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use | Details in |
//! |---|---|---|
//! | Take rows from a file, a [`Table`], a slice or a matrix | [`Dataset`] | [`dataset`] |
//! | Train | [`Trainer`] | [`trainer`] |
//! | Classify, explain, inspect, save and load | [`Model`] | [`model`] |
//! | Measure accuracy | [`Evaluator`], [`Model::evaluate`] | [`evaluate`] |
//! | Cluster, and rate partitions | [`cluster::Clusterer`], [`cluster::Rater`] | [`cluster`] |
//!
//! Work runs on the current rayon pool, and the same seed gives the same bytes at any number of
//! threads. The features `xlsx`, `parquet` and `images` add those kinds of file.

pub mod cluster;
pub mod dataset;
pub mod encoding;
mod error;
pub mod evaluate;
mod learn;
pub mod model;
pub mod remote;
pub mod stream;
pub mod trainer;

pub use dataset::{DataOptions, Dataset};
pub use encoding::Scaling;
pub use error::{Error, Result};
pub use evaluate::{Evaluation, Evaluator};
pub use fcm_core::Method;
pub use icc::Index;
pub use icc_kernels::{Monitor, Points, Progress};
pub use icc_table::{self as table, Column, Table};
pub use learn::{Pca, Preset};
pub use model::{Model, Prediction, Predictions, Saved};
pub use trainer::{ClassWeight, Trained, Trainer};

#[doc(hidden)]
pub use {
    dataset::{DataSummary, Skipped},
    encoding::principal_axes,
    evaluate::{Baselines, CalibrationBin, ClassScore, Fold, Scores},
    model::{
        ClusterInspection, ColumnView, Evidence, Explanation, FORMAT_VERSION, FileFault, Flags,
        Inspection, Prototype, Vote,
    },
    trainer::{ClassTraining, GridCell, HeldOutScore, TrainingSummary},
};
