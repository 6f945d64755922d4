//! The estimate that the answers for held-out rows give.

use icc_kernels::{Points, log_loss, winner};
use icc_validation::{Ranking, Scored};

use crate::dataset::Examples;

/// Answers for rows that took no part in the model, or in the choices, that made them.
#[derive(Clone, Debug, PartialEq)]
pub struct HeldOut {
    /// The rows that were answered.
    pub rows: Vec<usize>,
    /// Their memberships.
    pub memberships: Points,
    /// The weighted share that was right.
    pub accuracy: f64,
    /// The weighted mean log-loss.
    pub log_loss: f64,
    /// The number of folds that were held out; 1 is a single split.
    pub folds: usize,
}

impl HeldOut {
    /// Joins parts, each of some rows and their memberships. `None` if there are no rows.
    pub(super) fn new(
        examples: &Examples<'_>,
        parts: Vec<(Vec<usize>, Points)>,
        folds: usize,
    ) -> Option<Self> {
        let (rows, values): (Vec<_>, Vec<_>) = (parts.into_iter())
            .map(|(rows, memberships)| (rows, memberships.into_values()))
            .unzip();
        let (rows, memberships) = (
            rows.concat(),
            Points::new(values.concat(), examples.class_count()),
        );
        let (mut hits, mut loss, mut total) = (0.0, 0.0, 0.0);
        for (&row, memberships) in rows.iter().zip(memberships.iter()) {
            let (class, weight) = (
                examples.target.labels[row] as usize,
                f64::from(examples.weight(row)),
            );
            hits += weight * f64::from(winner(memberships) == class);
            loss += weight * log_loss(memberships[class]);
            total += weight;
        }
        (total > 0.0).then(|| Self {
            rows,
            memberships,
            accuracy: hits / total,
            log_loss: loss / total,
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
