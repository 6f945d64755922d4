//! Each class against all the others.

use rayon::prelude::*;
use serde::Serialize;

use crate::{
    Answer,
    calibration::{Calibration, CalibrationBin, is_calibrated},
    ranking::{Ranking, Scored, Threshold},
    scores::{Share, wilson},
};

/// The table of thresholds serves those who can act on so many rows, and those who must find so
/// much of a class.
const SHARES: [f64; 4] = [0.01, 0.05, TOP_SHARE, 0.2];
const RECALLS: [f64; 5] = [0.25, 0.5, 0.8, 0.9, 0.95];
const TOP_SHARE: f64 = 0.1;
/// The memberships in a cache line, which one pass over the answers turns into columns.
const CLASSES_AT_ONCE: usize = 16;

/// How one class fared. A class with no rows has no figure but its precision.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassScore {
    /// Its name.
    pub class: String,
    /// The number of its rows that were judged.
    pub rows: usize,
    /// Their share of all rows that were judged, by weight.
    pub share: f64,
    /// The share of right answers among those that named it, if any did.
    pub precision: Option<f64>,
    /// The share of its rows that were answered correctly.
    pub recall: Option<f64>,
    /// The chance that one of its rows has more membership in it than a row of another class, a tie
    /// counting as half. It needs rows of both kinds.
    pub auc: Option<f64>,
    /// The mean, over its rows, of the precision with that row's membership as the threshold.
    pub average_precision: Option<f64>,
    /// The mean gap between membership in it and the share of rows that are of it, over the
    /// `calibration` bins.
    pub calibration_error: Option<f64>,
    /// Whether membership in it can be read as a chance: that error is at most 0.05, and at most a
    /// fifth of its `share` and of the rest. `None` if it is larger, but chance could explain it.
    pub is_calibrated: Option<bool>,
    /// All rows in ten equal bins of membership in it, leaving out the empty ones.
    pub calibration: Vec<CalibrationBin>,
    /// The thresholds that come nearest to selecting 1, 5, 10 and 20% of all rows, and the highest
    /// that select 25, 50, 80, 90 and 95% of its own, in falling order. None goes lower than it
    /// takes to select all of its own.
    pub thresholds: Vec<Threshold>,
    /// The one of them that comes nearest to selecting a tenth of the rows.
    #[serde(skip)]
    pub top_tenth: Option<Threshold>,
    /// Whether that tenth holds more of the class than chance explains: Wilson's 95% interval
    /// around its precision lies above `share`.
    #[serde(skip)]
    pub has_lift: bool,
    /// Up to some 400 points of the ROC curve, as false positive rate and recall.
    #[serde(skip)]
    pub roc: Vec<[f64; 2]>,
}

impl ClassScore {
    /// The figures that follow from the winning classes alone.
    pub(super) fn of_answers(
        classes: &[String],
        rows: &[usize],
        confusion: &[Vec<f64>],
    ) -> Vec<Self> {
        let mut named = vec![0.0; classes.len()];
        confusion
            .iter()
            .for_each(|row| icc_kernels::add_all(&mut named, row));
        let all: f64 = named.iter().sum();
        let score = |(class, name): (usize, &String)| {
            let (part, own) = (confusion[class][class], confusion[class].iter().sum());
            let of = |whole| Share { part, whole }.value();
            Self {
                class: name.clone(),
                rows: rows[class],
                share: own / all,
                precision: of(named[class]),
                recall: of(own),
                ..Self::default()
            }
        };
        classes.iter().enumerate().map(score).collect()
    }

    fn rank(&mut self, rows: impl Iterator<Item = Scored> + Clone, effective_rows: f64) {
        let Some(ranking) = Ranking::of(rows.clone()) else {
            return;
        };
        self.auc = ranking.auc();
        self.average_precision = Some(ranking.average_precision());
        self.roc = ranking.roc();

        self.thresholds = SHARES.map(|share| ranking.at_share(share)).to_vec();
        (self.thresholds).extend(RECALLS.map(|recall| ranking.at_recall(recall)));
        (self.thresholds).sort_by(|a, b| b.threshold.total_cmp(&a.threshold));
        self.thresholds.dedup();
        let top = ranking.at_share(TOP_SHARE);
        let [least_precision, _] = wilson(top.precision, top.share * effective_rows);
        (self.top_tenth, self.has_lift) = (Some(top), least_precision > self.share);

        let mut calibration = Calibration::default();
        rows.for_each(|row| calibration.add(row.score, row.is_positive, row.weight));
        self.calibration = calibration.bins();
        self.calibration_error = Some(self.calibration.iter().map(CalibrationBin::error).sum());
        self.is_calibrated = is_calibrated(&self.calibration, self.share, effective_rows);
    }
}

/// Adds the figures that follow from the memberships, pooled over all folds and repeats.
pub(super) fn rank_classes<'a>(
    scores: &mut [ClassScore],
    answers: impl Iterator<Item = Answer<'a>> + Clone,
    effective_rows: f64,
) {
    let rows = Vec::from_iter(answers.clone().map(|it| (it.truth, it.weight)));
    let mut columns = vec![Vec::new(); CLASSES_AT_ONCE];
    for (block, scores) in scores.chunks_mut(CLASSES_AT_ONCE).enumerate() {
        let first = block * CLASSES_AT_ONCE;
        columns.iter_mut().for_each(Vec::clear);
        for answer in answers.clone() {
            for (column, &membership) in columns.iter_mut().zip(&answer.memberships[first..]) {
                column.push(membership);
            }
        }
        let classes = scores.par_iter_mut().zip(&columns).enumerate();
        classes.for_each(|(at, (class_score, column))| {
            let scored = |(&score, &(class, weight)): (&f32, &(usize, f64))| Scored {
                score,
                is_positive: class == first + at,
                weight,
            };
            class_score.rank(column.iter().zip(&rows).map(scored), effective_rows);
        });
    }
}
