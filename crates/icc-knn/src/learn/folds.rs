//! The rows on which fits are compared.
//!
//! New rows may be copies of known ones, and then it pays to remember those. Copies share a fold, so
//! held-out rows cannot show that. Some repeats of training rows are therefore set aside and judged
//! too, with the weight of the chance that a new row is a copy (Good 1953).

use std::ops::Range;

use icc_kernels::{Random, Sample};

use crate::{dataset::Examples, folds::Split};

/// Rows to learn from, and rows to be judged on.
pub(super) struct Fold {
    /// Its training rows lack the repeats that were set aside.
    pub split: Split,
    /// The held-out rows, and then those repeats.
    pub judged: Vec<usize>,
    /// Where those are among the judged rows of all folds.
    pub places: Range<usize>,
}

pub(super) struct Folds {
    pub all: Vec<Fold>,
    /// Of the judged rows of all folds.
    pub labels: Vec<u32>,
    /// Likewise. They add up to about the number of rows.
    pub weights: Vec<f32>,
}

impl Folds {
    /// Each row's original is the first that it is a copy of. None count if new rows come from new
    /// groups, or if the examples are a sample of rows that will all be learnt from.
    pub fn new(
        examples: &Examples<'_>,
        splits: Vec<Split>,
        originals: &[usize],
        is_sample: bool,
        random: &mut Random,
    ) -> Self {
        let is_repeat =
            |row: usize| originals[row] != row && examples.groups.is_none() && !is_sample;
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

        let (mut all, mut labels, mut weights) = (Vec::new(), Vec::new(), Vec::new());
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
            let (judged, start) = ([&test[..], &repeats].concat(), labels.len());
            labels.extend(examples.labels_of(&judged));
            all.push(Fold {
                split: Split { train, test },
                judged,
                places: start..labels.len(),
            });
        }
        Self {
            all,
            labels,
            weights,
        }
    }
}
