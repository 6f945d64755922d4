//! The estimate that the answers for held-out rows give.

use icc_kernels::Points;
use icc_validation::{Ranking, Scored};

/// Answers for rows that took no part in the model, or in the choices, that made them.
#[derive(Clone, Debug, PartialEq)]
pub struct HeldOut {
    /// The rows that were answered.
    pub rows: Vec<usize>,
    /// Their memberships, or their scaled amounts.
    pub memberships: Points,
    /// The spreads of those amounts.
    pub spreads: Vec<f32>,
    /// The number of folds that were held out; 1 is a single split.
    pub folds: usize,
}

impl HeldOut {
    /// Joins parts, each of some rows and their memberships. `None` if there are no rows.
    pub(super) fn new(parts: Vec<(Vec<usize>, Points)>, folds: usize) -> Option<Self> {
        let outputs = parts.first()?.1.columns();
        let (rows, values): (Vec<_>, Vec<_>) = (parts.into_iter())
            .map(|(rows, memberships)| (rows, memberships.into_values()))
            .unzip();
        let memberships = Points::new(values.concat(), outputs);
        (memberships.rows() > 0).then(|| Self {
            rows: rows.concat(),
            memberships,
            spreads: Vec::new(),
            folds,
        })
    }

    /// The rows by their membership in a class; `None` if none is of it. `label_and_weight` gives a
    /// row's own.
    pub(crate) fn ranking(
        &self,
        class: usize,
        label_and_weight: &dyn Fn(usize) -> (u32, f64),
    ) -> Option<Ranking> {
        let scored = |(&row, memberships): (&usize, &[f32])| {
            let (label, weight) = label_and_weight(row);
            Scored {
                score: memberships[class],
                is_positive: label as usize == class,
                weight,
            }
        };
        Ranking::of(self.rows.iter().zip(self.memberships.iter()).map(scored))
    }
}
