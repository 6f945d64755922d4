//! New rows may be copies of known ones, and then it pays to remember those. Copies share a fold,
//! so held-out rows cannot show that.

use icc_kernels::{Random, Sample};

use crate::{dataset::Examples, folds::Split};

/// The examples that repeat an earlier one.
pub(super) struct Copies {
    is_repeat: Vec<bool>,
    /// The chance that a new row is a copy: the share of the rows that have one (Good 1953).
    pub chance: f64,
}

impl Copies {
    /// None count if new rows come from new groups, or if the examples are a sample of rows that
    /// will all be learnt from.
    pub fn new(examples: &Examples<'_>, originals: &[usize], is_sample: bool) -> Self {
        let repeats = |row: usize| originals[row] != row && examples.groups.is_none() && !is_sample;
        let is_repeat: Vec<bool> = (0..originals.len()).map(repeats).collect();
        let mut has_copy = is_repeat.clone();
        (0..originals.len()).for_each(|row| has_copy[originals[row]] |= is_repeat[row]);
        let copied = has_copy.iter().filter(|&&it| it).count();
        Self {
            is_repeat,
            chance: copied as f64 / originals.len() as f64,
        }
    }

    /// The split without some repeats among its training rows, and those. Their originals stay in.
    pub fn set_aside(
        &self,
        examples: &Examples<'_>,
        split: &Split,
        random: &mut Random,
    ) -> (Split, Vec<usize>) {
        let mut is_known = vec![false; examples.class_count()];
        let mut repeats = split.train.clone();
        repeats.retain(|&row| {
            std::mem::replace(&mut is_known[examples.strata()[row] as usize], true)
                && self.is_repeat[row]
        });
        let count = (repeats.len() / 2).min(split.test.len() / 2);
        let repeats = Sample::choose(&repeats, count, random);
        let mut train = split.train.clone();
        train.retain(|row| repeats.binary_search(row).is_err());
        let test = split.test.clone();
        (Split { train, test }, repeats)
    }
}
