//! What training tried and chose, and how well the result should do.

use icc::Index;
use icc_kernels::{log_loss, weighted_mean};
use icc_validation::accuracy_interval;
use serde::{Deserialize, Serialize};

use super::errors::HeldOutErrors;
use crate::{
    AllRows, BlendSummary, BlendView, Dataset, Model, Preset, Result, Scaling, ThresholdView,
    Warning,
    dataset::{DataSummary, Examples},
    folds::{Scheme, Splitter},
    learn::{Learnt, Settings},
    model::Decision,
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
    /// The number of prototypes in the leading vote.
    pub prototypes: usize,
    /// The number of them that vote.
    pub k: usize,
    /// The vote's fuzzifier.
    pub m: f64,
    /// What stands beside that vote, if anything does.
    pub blend: Option<BlendSummary>,
    /// Whether gradient descent moved the prototypes.
    pub refined: bool,
    /// The score on rows that the prototypes were not fitted to, if any could be spared.
    pub held_out: Option<HeldOutScore>,
    /// The same for an amount, which has none of the figures of classes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub errors: Option<HeldOutErrors>,
    /// What came of going on from a sample to all rows, if that was tried.
    pub all_rows: Option<AllRows>,
    /// The threshold, if a class has one. The held-out figures are those of its predictions.
    pub threshold: Option<ThresholdView>,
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
    /// Its 95% interval.
    pub accuracy_interval: [f64; 2],
    /// The accuracy of always naming the commonest class.
    pub majority: f64,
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
    /// The share that was right among the held-out rows that were given this class.
    pub held_out_precision: Option<f64>,
    /// The chance that one of its held-out rows has more membership in it than another row.
    pub held_out_auc: Option<f64>,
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

/// The class predicted for each held-out row.
fn predictions(learnt: &Learnt) -> Vec<u32> {
    let answers = learnt.held_out.iter().flat_map(|it| it.memberships.iter());
    Vec::from_iter(answers.map(|it| Decision::class_of(learnt.decision, it) as u32))
}

impl HeldOutScore {
    pub(super) fn of(learnt: &Learnt, examples: &Examples<'_>) -> Option<Self> {
        let held_out = learnt
            .held_out
            .as_ref()
            .filter(|_| examples.target.amounts.is_none())?;
        let rows = &held_out.rows;
        let of_rows = |all: &[u32]| Vec::from_iter(rows.iter().map(|&row| all[row]));
        let (labels, groups) = (
            of_rows(examples.target.labels),
            examples.groups.map(of_rows),
        );
        let features = examples.features.select(rows);
        let splitter = Splitter::new(&features, &labels, groups.as_deref());
        let (mut sizes, mut hits) = (vec![0.0; examples.class_count()], Vec::new());
        for ((&row, &label), predicted) in rows.iter().zip(&labels).zip(predictions(learnt)) {
            let weight = f64::from(examples.weight(row));
            sizes[label as usize] += weight;
            hits.push((label == predicted, weight));
        }
        let losses = held_out
            .memberships
            .iter()
            .zip(&labels)
            .map(|(own, &label)| log_loss(own[label as usize]));
        let (accuracy, accuracy_interval) = accuracy_interval(&hits, splitter.leaders());
        Some(Self {
            accuracy,
            accuracy_interval,
            majority: sizes.iter().copied().fold(0.0, f64::max) / sizes.iter().sum::<f64>(),
            log_loss: weighted_mean(losses.zip(hits.iter().map(|it| it.1)))?,
            rows: rows.len(),
            folds: held_out.folds,
            weighted: examples.weights.is_some(),
        })
    }
}

impl TrainingSummary {
    pub(super) fn new(
        data: &Dataset,
        settings: &Settings,
        model: &Model,
        learnt: Learnt,
        (score, errors): (Option<HeldOutScore>, Option<HeldOutErrors>),
    ) -> Result<Self> {
        let predictions = predictions(&learnt);
        let Learnt {
            mut curves,
            mut grid,
            mut held_out,
            decision,
            all_rows,
            wild,
            ..
        } = learnt;
        if data.amounts().is_some() {
            (curves, grid, held_out) = Default::default();
        }
        let classifier = model.classifier();
        let rows = held_out.as_ref().map_or(&[][..], |it| &it.rows);
        let [recalls, precisions] = recalls_and_precisions(data, rows, &predictions);
        let auc = |class: usize| {
            let facts = |row: usize| (data.labels()[row], data.weight(row));
            held_out.as_ref()?.ranking(class, &facts)?.auc()
        };
        let never_right = never_right(data, model, &recalls)?;
        let mut summary = data.summary().clone();
        if !never_right.is_empty() {
            summary
                .warnings
                .extend([Warning::NeverRight(never_right.clone())]);
        }
        summary.warnings.extend(data.warning_of_wild(&wild));
        if data.scheme == Scheme::Random && (score.is_some() || errors.is_some()) {
            summary.warnings.extend(Warning::of_dates(
                &data.schema.features,
                &model.importance(),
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
                held_out_precision: precisions[class],
                held_out_auc: auc(class),
            });
        let grid = grid
            .iter()
            .filter(|score| score.rows > 0.0)
            .map(|score| GridCell {
                k: score.k.min(classifier.classes().len()),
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
            blend: BlendView::of(model).map(|it| it.summary()),
            refined: settings.preset == Preset::Default,
            held_out: score,
            errors,
            all_rows,
            threshold: decision.map(|it| it.view(data.classes(), settings.recall())),
            never_right,
            grid: grid.collect(),
        })
    }
}

/// Per class, the share of right `predictions` among its `rows`, and among those that name it.
fn recalls_and_precisions(
    data: &Dataset,
    rows: &[usize],
    predictions: &[u32],
) -> [Vec<Option<f64>>; 2] {
    let mut totals = vec![[0.0; 3]; data.classes().len()];
    for (&row, &predicted) in rows.iter().zip(predictions) {
        let (label, weight) = (data.labels()[row], data.weight(row));
        totals[label as usize][0] += weight;
        totals[predicted as usize][1] += weight;
        totals[label as usize][2] += weight * f64::from(label == predicted);
    }
    [0, 1].map(|among| {
        (totals
            .iter()
            .map(|it| (it[among] > 0.0).then(|| it[2] / it[among])))
        .collect()
    })
}

/// Goes by held-out rows. A class that had none is judged by whether the model even knows its own.
fn never_right(data: &Dataset, model: &Model, held_out: &[Option<f64>]) -> Result<Vec<String>> {
    let wanted = |recall: &Option<f64>| if recall.is_none() { ROWS_CHECKED } else { 0 };
    let mut wanted: Vec<usize> = held_out.iter().map(wanted).collect();
    let mut rows = Vec::new();
    for (row, &class) in data.labels().iter().enumerate() {
        if let Some(fewer) = wanted.get(class as usize).and_then(|it| it.checked_sub(1)) {
            wanted[class as usize] = fewer;
            rows.push(row);
        }
    }
    let predictions = model.predict(&data.features().select(&rows))?;
    let predictions: Vec<u32> = predictions
        .iter()
        .map(|answer| answer.index as u32)
        .collect();
    let [own, _] = recalls_and_precisions(data, &rows, &predictions);
    let classes = data.classes().iter().zip(held_out).zip(own);
    let never = classes.filter(|&((_, held_out), own)| held_out.or(own) == Some(0.0));
    Ok(never.map(|((class, _), _)| class.clone()).collect())
}
