//! Decides which rows are held out, for tuning and for evaluation. Random folds are stratified.
//! A group stays in one of them, and so do copies of a row.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
};

use icc_kernels::Random;
use icc_table::Table;
use rand::seq::SliceRandom;

use crate::copies::{Chance, fingerprints, originals};
pub use crate::scheme::{Scheme, Split, periods};

/// Tuning goes on to further folds until it has held out about this many rows,
const WANTED_ROWS: usize = 1200;
/// this many that are not of the commonest class,
const WANTED_OTHERS: usize = 100;
/// and this many of a class whose threshold is to be found.
const WANTED_FOR_THRESHOLD: usize = 200;
/// A fold is a fifth of the rows. A long table can spare less, as this many rows are plenty,
const PLENTY_OF_ROWS: usize = 8000;
/// if this many of them are of those scarcer classes.
const PLENTY_OF_OTHERS: usize = 400;
const TUNING_FOLDS: (usize, usize) = (5, 20);

/// What the rows that tuning holds out must be enough for.
#[derive(Clone, Copy, Default)]
pub struct Tuning {
    /// The class whose threshold they set.
    pub threshold_class: Option<u32>,
    /// Whether each split costs passes over a longer table, which only a scarce class is worth.
    pub is_sample: bool,
}

/// Yields the splits of a [`Scheme`].
pub struct Splitter<'a> {
    features: &'a Table,
    strata: &'a [u32],
    originals: Vec<usize>,
    leaders: Vec<usize>,
    groups: Option<&'a [u32]>,
    scheme: &'a Scheme,
}

impl<'a> Splitter<'a> {
    /// Finds the rows that must stay together. Each row's stratum, such as its class, is spread evenly
    /// over the folds.
    pub fn new(features: &'a Table, strata: &'a [u32], groups: Option<&'a [u32]>) -> Self {
        let originals = originals(features);
        let mut leaders = originals.clone();
        let mut first_of_group = HashMap::new();
        for (row, group) in groups.unwrap_or_default().iter().enumerate() {
            let first = *first_of_group.entry(group).or_insert(row);
            let [a, b] = [first, row].map(|row| root(&mut leaders, row));
            leaders[a.max(b)] = a.min(b);
        }
        for row in 0..leaders.len() {
            leaders[row] = leaders[leaders[row]];
        }
        Self {
            features,
            strata,
            originals,
            leaders,
            groups,
            scheme: &Scheme::Random,
        }
    }

    /// The same for another scheme than the random one.
    pub fn by(self, scheme: &'a Scheme) -> Self {
        Self { scheme, ..self }
    }

    /// Tests on each of so many periods but the first, from the earliest, and trains on those before it.
    /// A row is not tested if its group has been learnt from.
    pub fn forward(&self, times: &[f64], count: usize) -> Vec<Split> {
        let (mut splits, mut train, mut known) = (Vec::new(), Vec::new(), HashSet::new());
        let group = |&row: &usize| self.groups.map(|groups| groups[row]);
        for period in periods(times, count) {
            let is_new = |row: &usize| group(row).is_none_or(|it| !known.contains(&it));
            let test = Vec::from_iter(period.iter().copied().filter(is_new));
            if !train.is_empty() && !test.is_empty() {
                splits.push(Split {
                    train: train.clone(),
                    test,
                });
            }
            known.extend(period.iter().filter_map(group));
            train.extend(period);
            train.sort();
        }
        splits
    }

    /// A fit needs a row of each class, so a class that is not yet known lends it one.
    fn with_every_class(
        &self,
        Split {
            mut train,
            mut test,
        }: Split,
    ) -> Split {
        let mut is_known = vec![false; self.class_sizes().len()];
        (train.iter()).for_each(|&row| is_known[self.strata[row] as usize] = true);
        let is_first =
            |&row: &usize| !std::mem::replace(&mut is_known[self.strata[row] as usize], true);
        let lent = Vec::from_iter(
            test.iter()
                .copied()
                .chain(0..self.strata.len())
                .filter(is_first),
        );
        test.retain(|row| !lent.contains(row));
        train.extend(lent);
        train.sort();
        Split { train, test }
    }

    /// Per row, the first row that it is a copy of, or else itself.
    pub fn originals(&self) -> &[usize] {
        &self.originals
    }

    /// If the table is a sample and these `rows` are held out, the other rows that have one of
    /// these [`fingerprints`] are copies of them.
    pub fn copies_elsewhere(&self, rows: &[usize]) -> Vec<u64> {
        let mut chance = Chance::new(self.features);
        let mut rows = rows.to_vec();
        // Copies share a fold, so one of them stands for their original.
        rows.retain(|&row| self.originals[row] != row || !chance.explains(row, 1));
        fingerprints(&self.features.select(&rows))
    }

    /// The splits on which a model is tuned. Each keeps a row of every class, and holds out at
    /// least one row.
    pub fn tuning_splits(&self, tuning: Tuning, random: &mut Random) -> Vec<Split> {
        let (rows, sizes) = (self.strata.len(), self.class_sizes());
        let others = rows - sizes.iter().max().unwrap_or(&0);
        let own = tuning.threshold_class.map(|class| sizes[class as usize]);
        let folds = (rows / PLENTY_OF_ROWS)
            .min(own.unwrap_or(others).min(others) / PLENTY_OF_OTHERS)
            .clamp(TUNING_FOLDS.0, TUNING_FOLDS.1);
        let needed = |wanted: usize, among: usize| (wanted * folds).div_ceil(among.max(1));
        let count = needed(if tuning.is_sample { 1 } else { WANTED_ROWS }, rows)
            .max(needed(WANTED_OTHERS, others))
            .max(own.map_or(1, |own| needed(WANTED_FOR_THRESHOLD, own)));

        let splits = match self.scheme {
            Scheme::Random => return self.random_splits(folds, count, random),
            Scheme::Given(splits) => splits.clone(),
            Scheme::Forward(times) => {
                // The latest come first. Those with little to learn from say little of the saved model.
                let mut latest = self.forward(times, folds).into_iter().rev();
                let (first, is_ample) = (latest.next(), |it: &Split| 2 * it.train.len() >= rows);
                first
                    .into_iter()
                    .chain(latest.filter(is_ample))
                    .take(count)
                    .collect()
            }
        };
        let splits = splits.into_iter().map(|it| self.with_every_class(it));
        splits.filter(|split| !split.test.is_empty()).collect()
    }

    /// The first `count` of so many `folds`.
    fn random_splits(&self, folds: usize, count: usize, random: &mut Random) -> Vec<Split> {
        let (rows, sizes) = (self.strata.len(), self.class_sizes());
        let fold_of_row = self.assign(folds, random);
        let split = |fold: usize| {
            let mut is_known = vec![false; sizes.len()];
            for (&own, &class) in fold_of_row.iter().zip(self.strata) {
                is_known[class as usize] |= own != fold;
            }
            let is_spared =
                |&row: &usize| fold_of_row[row] == fold && is_known[self.strata[row] as usize];
            let (test, train) = (0..rows).partition(is_spared);
            Split { train, test }
        };
        let splits = (0..folds).map(split).filter(|split| !split.test.is_empty());
        splits.take(count).collect()
    }

    fn class_sizes(&self) -> Vec<usize> {
        let classes = self.strata.iter().max().map_or(0, |&last| last + 1);
        let mut sizes = vec![0; classes as usize];
        (self.strata.iter()).for_each(|&class| sizes[class as usize] += 1);
        sizes
    }

    /// Per row, the first of the rows that must share its fold.
    pub fn leaders(&self) -> &[usize] {
        &self.leaders
    }

    /// The most folds that can be filled.
    pub fn units(&self) -> usize {
        self.firsts().count()
    }

    /// The fold of each row. Largest first, each set of rows that must stay together joins the fold
    /// that so far has least of its classes.
    pub fn assign(&self, folds: usize, random: &mut Random) -> Vec<usize> {
        let class = |row: usize| self.strata[row] as usize;
        let (class_rows, mut sizes) = (self.class_sizes(), vec![0u32; self.strata.len()]);
        // Each row points to the next of its set.
        let mut next = vec![None; self.strata.len()];
        for (row, &leader) in self.leaders.iter().enumerate() {
            sizes[leader] += 1;
            if row != leader {
                next[row] = next[leader].replace(row as u32);
            }
        }
        let mut firsts = Vec::from_iter(self.firsts());
        firsts.shuffle(random);
        firsts.sort_by_cached_key(|&first| Reverse(sizes[first]));

        let mut held = vec![(vec![0.0f64; class_rows.len()], 0); folds];
        let mut fold_of_row = vec![0; self.strata.len()];
        for first in firsts {
            let rows = || std::iter::successors(Some(first), |&row| Some(next[row]? as usize));
            let crowding = |(shares, size): &(Vec<f64>, u32)| {
                let own = rows().map(|row| shares[class(row)]);
                (own.sum::<f64>().to_bits(), *size)
            };
            let fold = (0..folds).min_by_key(|&fold| crowding(&held[fold]));
            let fold = fold.expect("there is a fold");
            held[fold].1 += sizes[first];
            for row in rows() {
                held[fold].0[class(row)] += (class_rows[class(row)] as f64).powi(-2);
                fold_of_row[row] = fold;
            }
        }
        fold_of_row
    }

    fn firsts(&self) -> impl Iterator<Item = usize> {
        (0..self.leaders.len()).filter(|&row| self.leaders[row] == row)
    }
}

fn root(leaders: &mut [usize], mut row: usize) -> usize {
    while leaders[row] != row {
        leaders[row] = leaders[leaders[row]];
        row = leaders[row];
    }
    row
}

#[cfg(test)]
mod tests {
    use icc_kernels::random_stream;

    use super::*;
    use crate::copies::tests::table;

    #[test]
    fn groups_and_copies_stay_together_and_classes_are_spread() {
        let labels: Vec<u32> = (0..600).map(|row| u32::from(row % 10 == 0)).collect();
        let twice = table(0..600, |row, column| row % 300 * (column + 1));
        let groups: Vec<u32> = (0..600).map(|row| row / 2).collect();
        let splitter = Splitter::new(&twice, &labels, Some(&groups));
        assert_eq!(splitter.units(), 150);
        let folds = splitter.assign(5, &mut random_stream(0, 0));
        assert!((0..600).all(|row| folds[row] == folds[row % 300] && folds[row] == folds[row ^ 1]));
        for fold in 0..5 {
            let test = Split::of(&folds, fold).test;
            let rare = test.iter().filter(|&&row| labels[row] == 1).count();
            assert_eq!((test.len(), rare), (120, 12));
        }
    }
}
