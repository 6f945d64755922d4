//! Whole-number weights as repeated rows.
//!
//! Copies of a row share a fold, so most weighted rows already act as their repeats would. But equal
//! rows that chance explains, as in a table of counts, are spread over the folds.

use super::Dataset;
use crate::folds::{Scheme, Splitter};

/// A greater total weight is shared among about this many repeats.
const MOST_REPEATS: f64 = 65_536.0;

/// A dataset in which some rows of another are repeated, and share their weight.
pub(crate) struct Repeated {
    pub data: Dataset,
    /// Per row, the other's row.
    pub sources: Vec<usize>,
}

impl Dataset {
    /// `None` unless the weights are whole, and the repeats of some row would not share a fold.
    pub(crate) fn repeated(&self) -> Option<Repeated> {
        let are_own = self.groups.is_none()
            && self.scheme == Scheme::Random
            && self.summary.sampled_rows.is_none();
        let are_counts = |weights: &&[f64]| are_own && weights.iter().all(|it| it.fract() == 0.0);
        let weights = self.weights().filter(are_counts)?;
        let unit = (weights.iter().sum::<f64>() / MOST_REPEATS).ceil();
        let repeats = |row: usize| std::iter::repeat_n(row, (weights[row] / unit).ceil() as usize);
        let all = Some(Vec::from_iter((0..self.rows()).flat_map(repeats)))
            .filter(|it| it.len() > self.rows())?;

        let features = self.features.select(&all);
        let splitter = Splitter::new(&features, &[], None);
        let is_own =
            |&at: &usize| at == 0 || all[at] != all[at - 1] || splitter.originals()[at] == at;
        let sources = Vec::from_iter((0..all.len()).filter(is_own).map(|at| all[at]));
        let shared = |own: &[usize]| vec![weights[own[0]] / own.len() as f64; own.len()];
        (sources.len() > self.rows()).then(|| Repeated {
            data: Self {
                features: self.features.select(&sources),
                labels: sources.iter().map(|&row| self.labels[row]).collect(),
                amounts: self
                    .amounts()
                    .map(|all| sources.iter().map(|&row| all[row]).collect()),
                weights: Some(sources.chunk_by(usize::eq).flat_map(shared).collect()),
                positions: sources.iter().map(|&row| self.positions[row]).collect(),
                carried: Vec::new(),
                ..self.clone()
            },
            sources,
        })
    }
}
