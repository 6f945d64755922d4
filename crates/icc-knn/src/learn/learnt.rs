//! What learning gives back.

use std::sync::Arc;

use fknn::{GridScore, LossIncrease};
use icc_kernels::Cells;
use serde::{Deserialize, Serialize};

use super::{HeldOut, IndexCurve};
use crate::model::{Decision, FoldModel, Predictor};

/// A predictor, and how it came about.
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
    /// What shuffling each column does to those or, without any, to the predictor itself, if the run wants importance.
    pub increases: Option<Vec<LossIncrease>>,
    /// The examples whose amounts were too wild to learn from, in rising order.
    pub wild: Vec<usize>,
    /// Those of a scorecard's error bands.
    pub margins: Vec<Vec<f32>>,
    /// Of all examples.
    pub cells: Arc<Cells>,
}

/// Whether the rows beyond a sample helped, by the loss on the sample's held-out rows. For an
/// amount that is half the deviance, in units of the dispersion that points alone leave.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct AllRows {
    /// The log-loss of the sample's model.
    pub sample_log_loss: f64,
    /// The log-loss after it went on to learn from all other rows.
    pub log_loss: f64,
    /// Whether that model was kept.
    pub helped: bool,
}
