//! What training tried and chose, and how well the result should do.

use fknn::GridScore;
use icc::Index;
use icc_table::listed;
use serde::{Deserialize, Serialize};

use crate::{
    Dataset, Model, Preset, Result, Scaling,
    dataset::DataSummary,
    learn::{HeldOut, IndexCurve, Settings},
};

/// A class without held-out rows is checked on at most this many of its training rows.
const ROWS_CHECKED: usize = 200;

/// The record of one training run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TrainingSummary {
    /// What was read, and all warnings.
    #[serde(flatten)]
    pub data: DataSummary,
    /// The preset.
    pub preset: Preset,
    /// The name of the clusterer that found the prototypes.
    pub method: String,
    /// The index that picked their number.
    pub index: Index,
    /// How numbers were scaled.
    pub scaling: Scaling,
    /// The seed.
    pub seed: u64,
    /// The number of prototypes.
    pub prototypes: usize,
    /// The number of them that vote.
    pub k: usize,
    /// The vote's fuzzifier.
    pub m: f64,
    /// Whether gradient descent moved the prototypes.
    pub refined: bool,
    /// The score on rows that the prototypes were not fitted to, if any could be spared.
    pub held_out: Option<HeldOutScore>,
    /// One entry per class.
    pub per_class: Vec<ClassTraining>,
    /// The classes of which no held-out row was right; for a class with none, no row of its own.
    pub never_right: Vec<String>,
    /// Every pair of k and m that was tried.
    pub grid: Vec<GridCell>,
}

/// An estimate of how a model will do on new rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeldOutScore {
    /// The weighted share of right answers.
    pub accuracy: f64,
    /// The weighted mean of `−ln(membership of the true class)`.
    pub log_loss: f64,
    /// The number of rows judged.
    pub rows: usize,
    /// The number of cross-validation folds, or 1 for a single split.
    pub folds: usize,
    /// Whether the rows had weights: their own, their classes' or a sample's.
    pub weighted: bool,
}

/// How one class was learnt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClassTraining {
    /// Its name.
    pub class: String,
    /// Its number of rows.
    pub rows: usize,
    /// Its number of prototypes in the model.
    pub prototypes: usize,
    /// Each number of clusters tried, with the index's value where that is defined.
    pub curve: Vec<(usize, Option<f64>)>,
    /// The number that the index chose.
    pub chosen: usize,
    /// The share of its held-out rows that were classified correctly.
    pub held_out_recall: Option<f64>,
}

/// How one pair of k and m did: on held-out rows, or on the training rows in the paper preset.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GridCell {
    /// The number of neighbours.
    pub k: usize,
    /// The fuzzifier.
    pub m: f64,
    /// The weighted share of right answers.
    pub accuracy: f64,
    /// The weighted mean of `−ln(membership of the true class)`.
    pub log_loss: f64,
}

/// What learning found beside the model.
pub(super) struct Findings {
    pub curves: Vec<IndexCurve>,
    pub grid: Vec<GridScore>,
    pub held_out: Option<HeldOut>,
    pub weighted: bool,
}

impl TrainingSummary {
    pub(super) fn new(
        data: &Dataset,
        settings: &Settings,
        model: &Model,
        findings: Findings,
    ) -> Result<Self> {
        let Findings {
            curves,
            grid,
            held_out,
            weighted,
        } = findings;
        let classifier = model.classifier();
        let recalls = match &held_out {
            Some(held_out) => {
                let winners = held_out
                    .memberships
                    .iter()
                    .map(|row| fknn::winner(row) as u32);
                recalls(data, &held_out.rows, &Vec::from_iter(winners))
            }
            None => vec![None; data.classes().len()],
        };
        let never_right = never_right(data, model, &recalls)?;
        let mut summary = data.summary().clone();
        if !never_right.is_empty() {
            summary.warnings.push(format!(
                "no row of {} was classified correctly when checked; more such rows, or \
                 --class-weight balanced, may help",
                listed(&never_right)
            ));
        }
        let per_class = curves
            .into_iter()
            .enumerate()
            .map(|(class, curve)| ClassTraining {
                class: data.classes()[class].clone(),
                rows: summary.class_rows[class],
                prototypes: classifier
                    .classes()
                    .iter()
                    .filter(|&&own| own as usize == class)
                    .count(),
                curve: curve.scores,
                chosen: curve.chosen,
                held_out_recall: recalls[class],
            });
        let grid = grid
            .iter()
            .filter(|score| score.rows > 0.0)
            .map(|score| GridCell {
                k: score.k,
                m: score.m,
                accuracy: score.hits / score.rows,
                log_loss: score.loss / score.rows,
            });
        Ok(Self {
            per_class: per_class.collect(),
            data: summary,
            preset: settings.preset,
            method: settings.method.to_string(),
            index: settings.index,
            scaling: model.encoding().scaling(),
            seed: settings.seed,
            prototypes: classifier.classes().len(),
            k: classifier.k(),
            m: classifier.m(),
            refined: settings.preset == Preset::Default,
            held_out: held_out.map(|held_out| HeldOutScore {
                accuracy: held_out.accuracy,
                log_loss: held_out.log_loss,
                rows: held_out.rows.len(),
                folds: held_out.folds,
                weighted,
            }),
            never_right,
            grid: grid.collect(),
        })
    }
}

/// Per class, the share of its `rows` that got the right prediction.
fn recalls(data: &Dataset, rows: &[usize], predictions: &[u32]) -> Vec<Option<f64>> {
    let is_right = |&(&row, &predicted): &(&usize, &u32)| data.labels()[row] == predicted;
    let right: Vec<usize> = rows
        .iter()
        .zip(predictions)
        .filter(is_right)
        .map(|(&row, _)| row)
        .collect();
    let pairs = data
        .class_weights(&right)
        .into_iter()
        .zip(data.class_weights(rows));
    pairs
        .map(|(right, all)| (all > 0.0).then(|| right / all))
        .collect()
}

/// Goes by held-out rows. A class that had none is judged by whether the model even knows its own.
fn never_right(data: &Dataset, model: &Model, held_out: &[Option<f64>]) -> Result<Vec<String>> {
    let wanted = |recall: &Option<f64>| if recall.is_none() { ROWS_CHECKED } else { 0 };
    let mut wanted: Vec<usize> = held_out.iter().map(wanted).collect();
    let mut rows = Vec::new();
    for (row, &class) in data.labels().iter().enumerate() {
        if let Some(fewer) = wanted[class as usize].checked_sub(1) {
            wanted[class as usize] = fewer;
            rows.push(row);
        }
    }
    let predictions = model.predict(&data.features().select(&rows))?;
    let predictions: Vec<u32> = predictions
        .iter()
        .map(|answer| answer.index as u32)
        .collect();
    let classes = data
        .classes()
        .iter()
        .zip(held_out)
        .zip(recalls(data, &rows, &predictions));
    let never = classes.filter(|&((_, held_out), own)| held_out.or(own) == Some(0.0));
    Ok(never.map(|((class, _), _)| class.clone()).collect())
}
