//! Stratified folds, which depend only on the seed, the labels and the groups.

use std::cmp::Reverse;

use icc_kernels::{Random, random_stream};
use rand::seq::SliceRandom;

use crate::Dataset;

/// Keeps the folds' random numbers apart from those of training.
const FOLD_STREAM: u64 = u64::from_be_bytes(*b"folds\0\0\0");

/// Rows to learn from, and rows to judge by.
pub(super) struct Split {
    pub train: Vec<usize>,
    pub test: Vec<usize>,
}

/// The number of rows or groups that can be dealt into folds.
pub(super) fn units(data: &Dataset) -> usize {
    let last_group = data.groups().and_then(|groups| groups.iter().max());
    last_group.map_or(data.rows(), |&last| last as usize + 1)
}

/// The fold of each row. There must be at least `folds` [`units`].
pub(super) fn deal(data: &Dataset, folds: usize, seed: u64, repeat: usize) -> Vec<usize> {
    let mut random = random_stream(seed, FOLD_STREAM + repeat as u64);
    match data.groups() {
        None => deal_rows(data.labels(), folds, &mut random),
        Some(groups) => deal_groups(data, groups, folds, &mut random),
    }
}

impl Split {
    pub fn of(fold_of_row: &[usize], fold: usize) -> Self {
        let (test, train) = (0..fold_of_row.len()).partition(|&row| fold_of_row[row] == fold);
        Self { train, test }
    }
}

fn deal_rows(labels: &[u32], folds: usize, random: &mut Random) -> Vec<usize> {
    let mut order: Vec<usize> = (0..labels.len()).collect();
    order.shuffle(random);
    order.sort_by_key(|&row| labels[row]);
    let mut fold_of_row = vec![0; labels.len()];
    for (turn, row) in order.into_iter().enumerate() {
        fold_of_row[row] = turn % folds;
    }
    fold_of_row
}

/// Largest first, each group joins the fold that so far has least of its classes.
fn deal_groups(data: &Dataset, groups: &[u32], folds: usize, random: &mut Random) -> Vec<usize> {
    let class = |row: usize| data.labels()[row] as usize;
    let mut members = vec![Vec::new(); units(data)];
    let mut class_rows = vec![0.0; data.classes().len()];
    for (row, &group) in groups.iter().enumerate() {
        members[group as usize].push(row);
        class_rows[class(row)] += 1.0;
    }
    members.shuffle(random);
    members.sort_by_key(|rows| Reverse(rows.len()));

    let mut held = vec![(vec![0.0; class_rows.len()], 0); folds];
    let mut fold_of_row = vec![0; groups.len()];
    for rows in members {
        let crowding = |(shares, size): &(Vec<f64>, usize)| {
            let own = rows
                .iter()
                .map(|&row| shares[class(row)] / class_rows[class(row)]);
            (own.sum::<f64>().to_bits(), *size)
        };
        let fold = (0..folds)
            .min_by_key(|&fold| crowding(&held[fold]))
            .expect("two folds");
        held[fold].1 += rows.len();
        for row in rows {
            held[fold].0[class(row)] += 1.0 / class_rows[class(row)];
            fold_of_row[row] = fold;
        }
    }
    fold_of_row
}
