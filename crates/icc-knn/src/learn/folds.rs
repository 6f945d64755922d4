//! The rows on which fits are compared.
//!
//! New rows may be copies of known ones, and then it pays to remember those. Copies share a fold, so
//! held-out rows cannot show that. Some repeats of training rows are therefore set aside and judged
//! too, with the weight of the chance that a new row is a copy (Good 1953).

use std::ops::Range;

use icc_kernels::{Cells, Random, Sample};

use super::columns::{Columns, by_kind};
use crate::{
    dataset::Examples,
    folds::{Scheme, Split},
};

/// Rows to learn from, and rows to be judged on.
pub(super) struct Fold {
    /// Its training rows lack the repeats that were set aside.
    pub split: Split,
    /// The cells of the held-out rows, and then of those repeats.
    pub judged: Cells,
    /// Where those are among the judged rows of all folds.
    pub places: Range<usize>,
}

pub(super) struct Folds {
    pub all: Vec<Fold>,
    /// The judged rows of all folds.
    pub rows: Vec<usize>,
    /// Of those.
    pub labels: Vec<u32>,
    /// Likewise. They add up to about the number of rows.
    pub weights: Vec<f32>,
}

impl Folds {
    /// Each row's original is the first that it is a copy of. None count if new rows come from new
    /// groups or times, or if the examples are a sample of rows that will all be learnt from.
    pub fn new(
        examples: &Examples<'_>,
        columns: &Columns,
        splits: Vec<Split>,
        originals: &[usize],
        is_sample: bool,
        random: &mut Random,
    ) -> Self {
        let is_random = *examples.scheme == Scheme::Random;
        let copies_count = is_random && examples.groups.is_none() && !is_sample;
        let is_repeat = |row: usize| copies_count && originals[row] != row;
        let mut has_copy = vec![false; originals.len()];
        for row in (0..originals.len()).filter(|&row| is_repeat(row)) {
            (has_copy[row], has_copy[originals[row]]) = (true, true);
        }
        // A class in which most rows have copies was more likely multiplied, by a join or by oversampling.
        let by_chance = |rows: &Vec<usize>| {
            let copied = rows.iter().filter(|&&row| has_copy[row]).count();
            copied.min(rows.len() - copied)
        };
        let members = examples.members(&examples.all_rows());
        let chance = members.iter().map(by_chance).sum::<usize>() as f32 / originals.len() as f32;

        let (mut all, mut rows, mut weights) = (Vec::new(), Vec::new(), Vec::new());
        for Split { mut train, test } in splits {
            let (mut is_known, mut repeats) = (vec![false; examples.class_count()], train.clone());
            repeats.retain(|&row| {
                std::mem::replace(&mut is_known[examples.strata()[row] as usize], true)
                    && is_repeat(row)
            });
            let repeats = Sample::choose(
                &repeats,
                usize::from(chance > 0.0) * repeats.len().min(test.len()) / 2,
                random,
            );
            train.retain(|row| repeats.binary_search(row).is_err());
            let chance = if repeats.is_empty() { 0.0 } else { chance };
            let per_repeat = chance * test.len() as f32 / repeats.len() as f32;
            weights.extend(
                test.iter()
                    .map(|&row| (1.0 - chance) * examples.weight(row)),
            );
            weights.extend(repeats.iter().map(|&row| per_repeat * examples.weight(row)));
            let (judged, start) = ([&test[..], &repeats].concat(), rows.len());
            rows.extend(&judged);
            let mut judged = columns.cells.select(&judged);
            if !is_random {
                judged = within_range(judged, columns, &train, examples.fields.len());
            }
            all.push(Fold {
                split: Split { train, test },
                judged,
                places: start..rows.len(),
            });
        }
        Self {
            all,
            labels: examples.labels_of(&rows),
            rows,
            weights,
        }
    }
}

/// Brings the numbers in the first so many `own` columns of some `cells` within the range of the rows
/// of `train`, as the saved model will do for later rows.
fn within_range(cells: Cells, columns: &Columns, train: &[usize], own: usize) -> Cells {
    let (all, (numbers, _)) = (columns.cells.block(), by_kind(&columns.kinds));
    let Some(dense) = cells.block().dense() else {
        return cells;
    };
    let mut dense = dense.select(&Vec::from_iter(0..dense.rows()));
    for column in numbers.into_iter().filter(|&column| column < own) {
        let known = || train.iter().map(|&row| all.dense_row(row)[column]);
        let (low, high) = (
            known().fold(f32::NAN, f32::min),
            known().fold(f32::NAN, f32::max),
        );
        for row in 0..dense.rows() {
            let cell = &mut dense.row_mut(row)[column];
            if cell.is_finite() {
                *cell = cell.max(low).min(high);
            }
        }
    }
    cells.with_dense(dense)
}
