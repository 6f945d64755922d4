//! The rows that trials are judged on, and the estimate that their answers give.

use fknn::{by_class, log_loss, winner};
use icc_kernels::{Points, random_stream};

use super::Examples;
use crate::folds::{Split, Splitter};

const HELD_OUT_STREAM: u64 = u64::from_be_bytes(*b"held out");
/// Folds are tried until about this many rows have been held out.
const WANTED_ROWS: usize = 1200;
/// A fold is a fifth of the rows. A long table can spare less, as this many rows are plenty,
const PLENTY_OF_ROWS: usize = 2000;
/// if this many of them are not of the commonest class.
const PLENTY_OF_OTHERS: usize = 400;
const FOLDS: (usize, usize) = (5, 20);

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
            Points::new(values.concat(), examples.class_count),
        );
        let (mut hits, mut loss, mut total) = (0.0, 0.0, 0.0);
        for (&row, memberships) in rows.iter().zip(memberships.iter()) {
            let (class, weight) = (
                examples.labels[row] as usize,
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
}

/// The splits of the trials. Each keeps a row of every class, and holds out at least one row.
pub(super) fn splits(examples: &Examples<'_>, originals: Vec<usize>, seed: u64) -> Vec<Split> {
    let rows = examples.labels.len();
    let splitter = Splitter::new(examples.labels, originals, examples.groups);
    let classes = by_class(examples.labels, examples.class_count);
    let others = rows - classes.iter().map(Vec::len).max().unwrap_or_default();
    let folds = (rows / PLENTY_OF_ROWS)
        .min(others / PLENTY_OF_OTHERS)
        .clamp(FOLDS.0, FOLDS.1);
    let fold_of_row = splitter.assign(folds, &mut random_stream(seed, HELD_OUT_STREAM));
    let split = |fold: usize| {
        let mut is_known = vec![false; examples.class_count];
        for (&own, &class) in fold_of_row.iter().zip(examples.labels) {
            is_known[class as usize] |= own != fold;
        }
        let is_spared =
            |&row: &usize| fold_of_row[row] == fold && is_known[examples.labels[row] as usize];
        let (test, train) = (0..rows).partition(is_spared);
        Split { train, test }
    };
    let splits = (0..folds).map(split).filter(|split| !split.test.is_empty());
    splits.take((WANTED_ROWS * folds).div_ceil(rows)).collect()
}
