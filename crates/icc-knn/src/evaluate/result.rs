//! What an evaluation found.

use icc_validation::{Answer, Scores, Share, Subgroups};
use serde::Serialize;

use super::Period;
use crate::{ClassWeight, Dataset, Prediction, Predictions, ThresholdView, dataset::DataSummary};

/// How a classifier does on rows that it has not seen.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// What was read, and all warnings. A saved model's classes come first in `classes`.
    #[serde(flatten)]
    pub data: DataSummary,
    /// What was judged, such as "default preset" or "saved model".
    pub subject: String,
    /// The number of folds; 1 for a given split or a saved model.
    pub folds: usize,
    /// The number of times that the rows were dealt into folds.
    pub repeats: usize,
    /// The figures of merit.
    #[serde(flatten)]
    pub scores: Scores,
    /// The same for each period, from the earliest, if the rows have times.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub periods: Vec<Period>,
    /// The share of rows whose membership in their true class is above 1/k. Only the paper preset
    /// has it, and clusterers, for which the bar is one over the number of clusters.
    pub fuzzy_hits: Option<f64>,
    /// The mean number of prototypes.
    pub prototypes: f64,
    /// The accuracy of simpler classifiers on the same folds.
    pub baselines: Baselines,
    /// The share of tested rows with an exact copy among their training rows, where that is known.
    pub duplicates: Option<f64>,
    /// The threshold, if a class had one. Of those that the folds chose for a recall, the median.
    pub threshold: Option<ThresholdView>,
    /// The class weights of training, where they are known.
    pub class_weight: Option<ClassWeight>,
    /// The figures for each value of a column, if they were [asked for](Self::by).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<Subgroups>,
    /// Every answer, fold by fold.
    #[serde(skip)]
    pub out_of_fold: Vec<Fold>,
    /// Per row of the dataset, the place of its true class in `data.classes`.
    #[serde(skip)]
    pub truth: Vec<u32>,
}

/// The accuracy of each baseline that was run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Baselines {
    /// Always answering the largest training class.
    pub majority: Option<f64>,
    /// A distance-weighted 5-NN over all training rows, on standardised columns. Above 100,000
    /// rows it answers only an evenly spaced sample of each fold.
    pub knn: Option<f64>,
    /// As many prototypes per class, drawn at random from the training rows and not refined.
    pub random_prototypes: Option<f64>,
    /// The published algorithm.
    pub paper: Option<f64>,
    /// Points alone, with the same directions, weights and threshold.
    pub scorecard: Option<f64>,
    /// Its log-loss, which shows what the vote adds more clearly than accuracy does.
    pub scorecard_log_loss: Option<f64>,
}

impl Baselines {
    /// Each baseline that was run, with a name for people.
    pub fn named(&self) -> impl Iterator<Item = (&'static str, f64)> {
        let all = [
            ("majority class", self.majority),
            ("k-NN on all rows", self.knn),
            ("random prototypes", self.random_prototypes),
            ("paper preset", self.paper),
            ("scorecard", self.scorecard),
        ];
        all.into_iter()
            .filter_map(|(name, accuracy)| Some((name, accuracy?)))
    }
}

/// The answers for the rows of one fold.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fold {
    /// The repeat, from 0.
    pub repeat: usize,
    /// The fold, from 0.
    pub fold: usize,
    /// The rows of the dataset, in rising order.
    pub rows: Vec<usize>,
    /// Their weights here, if whole-number weights were dealt out as repeats of their rows.
    pub weights: Option<Vec<f64>>,
    /// Their answers.
    pub predictions: Predictions,
}

impl Fold {
    /// Each row of the dataset with its answer.
    pub fn answers(&self) -> impl Iterator<Item = (usize, Prediction<'_>)> {
        self.rows.iter().copied().zip(self.predictions.iter())
    }

    /// The same beside each row's class in `truth`.
    pub(super) fn judged<'a>(
        &'a self,
        data: &'a Dataset,
        truth: &'a [u32],
    ) -> impl Iterator<Item = Answer<'a>> + Clone {
        self.rows.iter().enumerate().map(|(at, &row)| {
            let answer = self.predictions.get(at);
            Answer {
                row,
                weight: data.weight(row),
                truth: truth[row] as usize,
                predicted: answer.index,
                memberships: answer.memberships,
            }
        })
    }

    pub(super) fn fuzzy_hits(&self, data: &Dataset, truth: &[u32], voters: usize) -> Share {
        let is_hit = |it: Answer<'_>| it.memberships[it.truth] > 1.0 / voters as f32;
        self.judged(data, truth)
            .map(|it| (is_hit(it), it.weight))
            .collect()
    }
}
