//! What learning gives back.

use std::sync::Arc;

use fknn::{GridScore, LossIncrease};
use icc_kernels::Cells;
use serde::{Deserialize, Serialize};

use super::{HeldOut, IndexCurve};
use crate::model::{Decision, FoldModel, Predictor};

/// A classifier, and how it came about.
pub(crate) struct Learnt {
    pub predictor: Predictor,
    pub decision: Option<Decision>,
    /// Per class.
    pub curves: Vec<IndexCurve>,
    /// On held-out rows, or on the training rows for the paper preset.
    pub grid: Vec<GridScore>,
    pub held_out: Option<HeldOut>,
    pub all_rows: Option<AllRows>,
    /// The same kind of classifier fitted to part of the examples, for each split.
    pub fold_models: Vec<FoldModel>,
    /// What shuffling each column does to those, if there are any and the run wants importance.
    pub increases: Option<Vec<LossIncrease>>,
    /// Of all examples.
    pub cells: Arc<Cells>,
}

/// Whether the rows beyond a sample helped, by the log-loss on the sample's held-out rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct AllRows {
    /// The log-loss of the sample's model.
    pub sample_log_loss: f64,
    /// The log-loss after it went on to learn from all other rows.
    pub log_loss: f64,
    /// Whether that model was kept.
    pub helped: bool,
}
