//! Figures of merit from held-out answers.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use crate::{
    Answer,
    calibration::{Calibration, CalibrationBin},
    class_scores::{ClassScore, rank_classes},
};

/// The normal quantile of a 95% interval.
const Z: f64 = 1.959_963_984_540_054;

/// How well some answers agree with the true classes. Shares run from 0 to 1.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Scores {
    /// The share of right answers.
    pub accuracy: f64,
    /// Wilson's 95% interval around it. Repeats do not narrow it; weights, groups and copies widen it.
    pub accuracy_interval: [f64; 2],
    /// The mean recall of the classes that have rows.
    pub balanced_accuracy: f64,
    /// The mean of the classes' [AUC](ClassScore::auc), weighted by their shares. It needs rows of
    /// two classes.
    pub auc: Option<f64>,
    /// The mean of `−ln(membership of the true class)`, memberships counting as at least 1e-4.
    pub log_loss: f64,
    /// The mean gap between confidence and accuracy over the `calibration` bins.
    pub calibration_error: f64,
    /// The answers in ten equal bins of confidence, leaving out the empty ones.
    pub calibration: Vec<CalibrationBin>,
    /// One entry per class.
    pub per_class: Vec<ClassScore>,
    /// Rows by true class, then by predicted class, added up over the repeats.
    #[serde(serialize_with = "whole_where_possible")]
    pub confusion: Vec<Vec<f64>>,
}

/// A weighted share in the making.
#[derive(Clone, Copy, Debug, Default)]
pub struct Share {
    /// The weight of the rows that count.
    pub part: f64,
    /// The weight of all rows.
    pub whole: f64,
}

impl Share {
    /// Adds a row.
    pub fn add(&mut self, counts: bool, weight: f64) {
        self.part += if counts { weight } else { 0.0 };
        self.whole += weight;
    }

    /// Adds the rows of another share.
    pub fn merge(&mut self, other: Self) {
        self.part += other.part;
        self.whole += other.whole;
    }

    /// The share, if there are rows.
    pub fn value(self) -> Option<f64> {
        (self.whole > 0.0).then(|| self.part / self.whole)
    }
}

impl FromIterator<(bool, f64)> for Share {
    fn from_iter<I: IntoIterator<Item = (bool, f64)>>(rows: I) -> Self {
        let mut share = Self::default();
        (rows.into_iter()).for_each(|(counts, weight)| share.add(counts, weight));
        share
    }
}

impl Scores {
    /// Pools the `answers` of all folds and repeats. `leaders` are those of the
    /// [`Splitter`](crate::folds::Splitter).
    pub fn of<'a>(
        classes: &[String],
        leaders: &[usize],
        answers: impl Iterator<Item = Answer<'a>> + Clone,
    ) -> Self {
        let mut confusion = vec![vec![0.0; classes.len()]; classes.len()];
        let mut rows = vec![0; classes.len()];
        let mut calibration = Calibration::default();
        let mut by_row = vec![Share::default(); leaders.len()];
        let (mut hits, mut loss) = (Share::default(), 0.0);
        for answer in answers.clone() {
            let (row, class, weight) = (answer.row, answer.truth, answer.weight);
            let is_right = answer.is_right();
            confusion[class][answer.predicted] += weight;
            rows[class] += usize::from(by_row[row].whole == 0.0);
            hits.add(is_right, weight);
            by_row[row].add(is_right, weight);
            loss += weight * icc_kernels::log_loss(answer.memberships[class]);
            calibration.add(answer.memberships[answer.predicted], is_right, weight);
        }

        let effective_rows = effective_rows(&by_row, leaders, hits);
        let mut per_class = ClassScore::of_answers(classes, &rows, &confusion);
        rank_classes(&mut per_class, answers, effective_rows);
        let aucs = per_class.iter().filter_map(|it| Some((it.auc?, it.share)));
        let recalls = || per_class.iter().filter_map(|class| class.recall);
        let calibration = calibration.bins();
        let accuracy = hits.part / hits.whole;
        Self {
            accuracy,
            accuracy_interval: wilson(accuracy, effective_rows),
            balanced_accuracy: recalls().sum::<f64>() / recalls().count() as f64,
            auc: icc_kernels::weighted_mean(aucs),
            log_loss: loss / hits.whole,
            calibration_error: calibration.iter().map(CalibrationBin::error).sum(),
            calibration,
            per_class,
            confusion,
        }
    }
}

/// The number of independent, equal rows that would give as precise an accuracy: Kish's count for
/// the weights, and fewer if the rows with the same leader, a group or copies, tend to be right or
/// wrong together.
fn effective_rows(by_row: &[Share], leaders: &[usize], all: Share) -> f64 {
    let kish = by_row
        .iter()
        .map(|row| (row.whole / all.whole).powi(2))
        .sum::<f64>()
        .recip();
    if leaders.iter().copied().eq(0..leaders.len()) {
        return kish;
    }
    let mut by_group = BTreeMap::<usize, Share>::new();
    for (&group, &row) in leaders.iter().zip(by_row) {
        by_group.entry(group).or_default().merge(row);
    }
    let accuracy = all.part / all.whole;
    let residual = |group: &Share| ((group.part - accuracy * group.whole) / all.whole).powi(2);
    match by_group.values().map(residual).sum::<f64>() {
        // With no spread to go by, assume the worst.
        0.0 => kish.min(by_group.len() as f64),
        variance => kish.min(accuracy * (1.0 - accuracy) / variance).max(1.0),
    }
}

/// The share of some weighted rows that are right, and its 95% interval.
pub fn accuracy_interval(hits: &[(bool, f64)], leaders: &[usize]) -> (f64, [f64; 2]) {
    let all = Share::from_iter(hits.iter().copied());
    let by_row = Vec::from_iter(hits.iter().map(|&hit| Share::from_iter([hit])));
    let accuracy = all.part / all.whole;
    (
        accuracy,
        wilson(accuracy, effective_rows(&by_row, leaders, all)),
    )
}

pub(super) fn wilson(share: f64, rows: f64) -> [f64; 2] {
    let shrinkage = Z * Z / rows;
    let margin = (shrinkage * (share * (1.0 - share) + shrinkage / 4.0)).sqrt();
    [-margin, margin]
        .map(|side| ((share + shrinkage / 2.0 + side) / (1.0 + shrinkage)).clamp(0.0, 1.0))
}

/// Unweighted counts serialise as integers.
fn whole_where_possible<S: Serializer>(
    matrix: &[Vec<f64>],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    if !matrix
        .iter()
        .flatten()
        .all(|&count| count == count as u64 as f64)
    {
        return matrix.serialize(serializer);
    }
    let whole = |row: &Vec<f64>| row.iter().map(|&count| count as u64).collect::<Vec<_>>();
    serializer.collect_seq(matrix.iter().map(whole))
}

#[cfg(test)]
mod tests {
    /// SciPy: `binomtest(81, 263).proportion_ci(method="wilson")`.
    #[test]
    fn the_interval_is_wilsons() {
        let [low, high] = super::wilson(81.0 / 263.0, 263.0);
        assert!((low - 0.255_288_5).abs() < 1e-6 && (high - 0.366_209_6).abs() < 1e-6);
    }
}
