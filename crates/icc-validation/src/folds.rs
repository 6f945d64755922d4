//! Stratified folds, for training and for evaluation. A group stays in one fold, and so do copies
//! of a row.

use std::{cmp::Reverse, collections::HashMap};

use icc_kernels::Random;
use icc_table::{SparseNumbers, Table, Values};
use rand::seq::SliceRandom;
use rayon::prelude::*;

/// Equal rows are copies if they are this many times as frequent as chance would make them.
const BEYOND_CHANCE: f64 = 10.0;
/// How common a value is comes from this many rows.
const FREQUENCY_ROWS: usize = 8192;

/// Rows to learn from, and rows to judge by.
pub struct Split {
    /// In rising order.
    pub train: Vec<usize>,
    /// In rising order.
    pub test: Vec<usize>,
}

impl Split {
    /// Tests on one fold, and trains on the others.
    pub fn of(fold_of_row: &[usize], fold: usize) -> Self {
        let (test, train) = (0..fold_of_row.len()).partition(|&row| fold_of_row[row] == fold);
        Self { train, test }
    }
}

/// Assigns rows to stratified folds.
pub struct Splitter<'a> {
    labels: &'a [u32],
    leaders: Vec<usize>,
}

impl<'a> Splitter<'a> {
    /// `originals` are the table's [`originals`].
    pub fn new(labels: &'a [u32], originals: Vec<usize>, groups: Option<&[u32]>) -> Self {
        let mut leaders = originals;
        let mut first_of_group = HashMap::new();
        for (row, group) in groups.unwrap_or_default().iter().enumerate() {
            let first = *first_of_group.entry(group).or_insert(row);
            let [a, b] = [first, row].map(|row| root(&mut leaders, row));
            leaders[a.max(b)] = a.min(b);
        }
        for row in 0..leaders.len() {
            leaders[row] = leaders[leaders[row]];
        }
        Self { labels, leaders }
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
        let class = |row: usize| self.labels[row] as usize;
        let classes = self
            .labels
            .iter()
            .max()
            .map_or(0, |&last| last as usize + 1);
        let (mut class_rows, mut sizes) = (vec![0.0; classes], vec![0u32; self.labels.len()]);
        // Each row points to the next of its set.
        let mut next = vec![None; self.labels.len()];
        for (row, &leader) in self.leaders.iter().enumerate() {
            class_rows[class(row)] += 1.0;
            sizes[leader] += 1;
            if row != leader {
                next[row] = next[leader].replace(row as u32);
            }
        }
        let mut firsts = Vec::from_iter(self.firsts());
        firsts.shuffle(random);
        firsts.sort_by_cached_key(|&first| Reverse(sizes[first]));

        let mut held = vec![(vec![0.0f64; classes], 0); folds];
        let mut fold_of_row = vec![0; self.labels.len()];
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
                held[fold].0[class(row)] += f64::powi(class_rows[class(row)], -2);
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

/// Per row, the first row that it is a copy of, or else itself.
///
/// Rows that are equal by chance, as in a table of a few categories, are not copies: new rows will
/// equal them too, so holding them out together would understate a model.
pub fn originals(features: &Table) -> Vec<usize> {
    let rows = features.rows();
    if let Some(columns) = features.as_sparse() {
        return sparse_originals(&columns, rows);
    }
    let columns = || features.columns().iter().map(|column| &column.values);
    let mut hashes: Vec<(u64, usize)> = (0..rows).map(|row| (0, row)).collect();
    hashes.par_chunks_mut(4096).for_each(|piece| {
        for values in columns() {
            for (hash, row) in &mut *piece {
                *hash = mixed(*hash, bits(values, *row));
            }
        }
    });
    hashes.par_sort_unstable();

    let sample = (0..rows).step_by(rows.div_ceil(FREQUENCY_ROWS).max(1));
    let mut frequencies = vec![None; features.columns().len()];
    let mut originals = Vec::from_iter(0..rows);
    for equal in (hashes.chunk_by(|a, b| a.0 == b.0)).filter(|equal| equal.len() > 1) {
        let (first, mut by_chance) = (equal[0].1, rows as f64);
        let is_beyond_chance = columns().zip(&mut frequencies).any(|(values, counts)| {
            let counts = counts.get_or_insert_with(|| {
                let mut counts = HashMap::<u64, f64>::new();
                (sample.clone())
                    .for_each(|row| *counts.entry(bits(values, row)).or_default() += 1.0);
                counts
            });
            by_chance *= counts.get(&bits(values, first)).unwrap_or(&1.0) / sample.len() as f64;
            by_chance * BEYOND_CHANCE < equal.len() as f64
        });
        if is_beyond_chance {
            equal.iter().for_each(|&(_, row)| originals[row] = first);
        }
    }
    originals
}

/// The same for sparse columns, where chance decides only which cells are zero.
fn sparse_originals(columns: &[&SparseNumbers], rows: usize) -> Vec<usize> {
    let mut hashes: Vec<(u64, usize)> = (0..rows).map(|row| (0, row)).collect();
    let (mut log_odds, mut log_all_zero) = (vec![0.0; rows], 0.0);
    for (numbers, column) in columns.iter().zip(0..) {
        let share = numbers.stored() as f64 / (rows + 1) as f64;
        let (if_stored, if_zero) = (share.ln(), (1.0 - share).ln());
        log_all_zero += if_zero;
        for (row, number) in numbers.iter() {
            hashes[row].0 = mixed(mixed(hashes[row].0, column), number_bits(number));
            log_odds[row] += if_stored - if_zero;
        }
    }
    hashes.par_sort_unstable();
    let mut originals = Vec::from_iter(0..rows);
    for equal in hashes.chunk_by(|a, b| a.0 == b.0) {
        let first = equal[0].1;
        let by_chance = rows as f64 * (log_all_zero + log_odds[first]).exp();
        if by_chance * BEYOND_CHANCE < equal.len() as f64 {
            equal.iter().for_each(|&(_, row)| originals[row] = first);
        }
    }
    originals
}

fn mixed(hash: u64, bits: u64) -> u64 {
    let mixed = u128::from(hash ^ bits) * 0x9e37_79b9_7f4a_7c15;
    (mixed as u64 ^ (mixed >> 64) as u64).wrapping_add(1)
}

fn number_bits(number: f64) -> u64 {
    match number.is_nan() {
        true => u64::MAX,
        false => (number + 0.0).to_bits(),
    }
}

fn bits(values: &Values, row: usize) -> u64 {
    match values {
        Values::Numbers(numbers) => number_bits(numbers[row]),
        Values::Sparse(numbers) => number_bits(numbers.get(row)),
        Values::Text(text) => text.codes()[row].into(),
    }
}

#[cfg(test)]
mod tests {
    use icc_kernels::random_stream;
    use icc_table::Column;

    use super::*;

    fn table(cell: fn(usize, usize) -> usize) -> Table {
        let values = |column| Vec::from_iter((0..600).map(|row| cell(row, column) as f64));
        let column = |column| Column::numbers(format!("x{column}"), values(column));
        Table::new((0..2).map(column).collect()).unwrap()
    }

    #[test]
    fn rows_that_are_equal_by_chance_are_not_copies() {
        let thrice = table(|row, column| row % 200 * (column + 1));
        assert!(
            originals(&thrice)
                .into_iter()
                .eq((0..600).map(|row| row % 200))
        );
        let few_values = table(|row, column| row % (2 + column));
        assert!(originals(&few_values).into_iter().eq(0..600));
    }

    #[test]
    fn groups_and_copies_stay_together_and_classes_are_spread() {
        let labels: Vec<u32> = (0..600).map(|row| u32::from(row % 10 == 0)).collect();
        let copies = (0..600).map(|row| row % 300).collect();
        let groups: Vec<u32> = (0..600).map(|row| row / 2).collect();
        let splitter = Splitter::new(&labels, copies, Some(&groups));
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
