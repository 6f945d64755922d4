//! A model for tables, of classes or of amounts, that is small, fast and able to say why.
//!
//! ICC-KNN (Franco, Vidal and Cruz 2002) sums up each class in a few prototypes, found by fuzzy
//! c-means and counted by the ICC index, and classifies by a fuzzy k-NN vote among them.
//!
//! ```
//! use icc_knn::{DataOptions, Dataset, Model, Trainer};
//!
//! let folder = tempfile::tempdir()?;
//! let (table, saved) = (folder.path().join("trees.csv"), folder.path().join("trees.model"));
//! let rows = "2,0.2,hazel\n3,0.3,hazel\n4,0.2,hazel\n21,3.1,oak\n25,4.0,oak\n19,2.7,oak\n";
//! std::fs::write(&table, format!("height,girth,class\n{rows}"))?;
//!
//! let trees = Dataset::open(&table, &DataOptions::default())?;
//! Trainer::new().train(&trees)?.model.save(&saved)?;
//!
//! let answers = Model::load(&saved)?.predict_rows(&[22.0, 3.5])?;
//! assert_eq!(answers.get(0).class, Some("oak"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use | Which gives |
//! |---|---|---|
//! | Take rows from a file, a [`Table`], a slice, an array, a matrix or a [`SparseMatrix`] | [`Dataset`], [`DataOptions`] | [`DataSummary`] |
//! | Train | [`Trainer`] | [`Model`], [`TrainingSummary`] |
//! | Classify | [`Model::predict`], [`Model::predict_rows`], [`Model::predict_array`], [`Model::predict_sparse`] | [`Predictions`] |
//! | Predict an amount | [`Dataset::with_amounts`], [`DataOptions::target`], [`Evaluator::evaluate_amounts`] | [`Amount`], [`AmountEvaluation`] |
//! | See why | [`Model::explain`], [`Model::inspect`] | [`Explanation`], [`Inspection`] |
//! | Make a model that passes review | [`Trainer::increasing`], [`Preset::Scorecard`], [`Model::explainer`], [`Evaluation::by`] | [`Scorecard`], [`Subgroups`] |
//! | Find similar cases, and watch for drift | [`Cases`], [`Drift`] | [`SimilarCase`] |
//! | Save and load | [`Model::save`], [`Model::load`], [`Saved::load`] | |
//! | Measure accuracy | [`Evaluator`], [`Model::evaluate`] | [`Evaluation`] |
//! | Cluster, and rate partitions | [`cluster::Clusterer`], [`cluster::Rater`] | [`cluster::Analysis`], [`cluster::Rating`] |
//! | Follow or cancel long work | [`Monitor`] | [`Progress`] |
//!
//! The other types here are settings of those, or parts of their results. The crates whose
//! types appear here come along, as [`table`], [`ndarray`] and [`nalgebra`].
//!
//! Work runs on the current rayon pool, and the same seed gives the same bytes at any number of
//! threads. The features `xlsx`, `parquet` and `images` add those kinds of file.

mod arrays;
mod dataset;
mod error;
mod evaluate;
mod inputs;
mod learn;
mod model;
mod partitions;
#[doc(hidden)]
pub mod remote;
mod trainer;
mod warning;

use icc_validation::folds;

pub use dataset::{
    AmountSummary, ClassWeight, DataOptions, DataSummary, Dataset, Skipped, TimeColumn,
};
pub use encoding::{Scaling, pca::Pca};
pub use error::{Error, Result};
pub use evaluate::{
    AmountBaseline, AmountEvaluation, AmountFold, AmountPeriod, Baselines, Evaluation, Evaluator,
    Fold, Period,
};
pub use fcm_core::Method;
pub use fknn::{
    Blend, Classifier, Curve, Embedding, Error as ClassifierError, GridScore, Link, Neighbour,
    Spread, Votes, WeightedVote,
};
pub use folds::Split;
pub use icc::{Index, UnknownIndex};
pub use icc_cluster as cluster;
pub use icc_encoding as encoding;
pub use icc_format::{FORMAT_VERSION, FileFault};
pub use icc_kernels::{BadSetting, Block, Interrupted, Monitor, Points, Progress, Setting};
pub use icc_table as table;
pub use icc_table::{Column, SparseMatrix, Table};
pub use icc_validation::{
    Amount, AmountScores, CalibrationBin, ClassScore, Estimate, Figure, Gap, Measure, Scores,
    Subgroup, Subgroups, Threshold,
};
pub use learn::AllRows;
#[doc(hidden)]
pub use learn::{DenseRecipe, Design};
pub use model::{
    AmountScale, AmountView, BlendSummary, BlendView, Cases, ClassView, ClusterInspection,
    ColumnPoints, ColumnView, Contribution, CurveView, Direction, Doubt, Drift, EffectPoint,
    Explainer, Explanation, Flags, ImportanceBasis, Inspection, Model, PartEffect, Prediction,
    Predictions, Preset, Prototype, Saved, Scorecard, SimilarCase, Surrogate, Term, ThresholdView,
    USUAL_LEVEL, Value, ValuePoints, Vote, VoteView, VoterView,
};
pub use nalgebra;
pub use ndarray;
pub use trainer::{
    ClassTraining, GridCell, HeldOutErrors, HeldOutScore, Trained, Trainer, TrainingSummary,
};
pub use warning::{Warning, Warnings};
