//! What each column of a sparse embedding does to the vote, in time that follows the stored cells.

use icc_kernels::{Block, Points, Random};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::{Additive, Classifier, Shapley, SparseBlock, log_loss, sparse};

/// The orders of a row's cells that its Shapley values are the mean of, each with its reverse.
const ORDERS: usize = 16;

/// A vote on the sum of each column's number times its line.
#[derive(Clone, Copy)]
pub struct Lines<'a> {
    /// Columns × dimensions.
    pub lines: &'a Points,
    /// The vote.
    pub classifier: &'a Classifier,
}

impl Additive for Lines<'_> {
    fn width(&self) -> usize {
        self.lines.columns()
    }

    fn is_used(&self, _: usize) -> bool {
        true
    }

    fn add(&self, column: usize, cell: f32, factor: f32, sum: &mut [f32]) {
        if cell.is_finite() && cell != 0.0 {
            let pairs = sum.iter_mut().zip(self.lines.row(column));
            pairs.for_each(|(sum, part)| *sum += factor * cell * part);
        }
    }

    fn memberships(&self, sums: Block<'_>) -> Points {
        self.classifier.memberships(sums)
    }
}

impl Lines<'_> {
    /// The memberships of a row of zeros.
    pub fn base(&self) -> Points {
        self.memberships(Points::zeros(1, self.width()).block())
    }

    /// The cells × classes [Shapley values](Shapley) of a row with these `cells` and `memberships`,
    /// against a row of zeros. Its other columns therefore have none.
    pub fn shapley_values(&self, cells: &[(u32, f32)], memberships: &[f32]) -> Vec<f64> {
        if cells.is_empty() {
            return Vec::new();
        }
        let (columns, cells): (Vec<_>, Vec<_>) =
            cells.iter().map(|it| (it.0 as usize, it.1)).unzip();
        let lines = &self.lines.select(&columns);
        let (own, zeros) = (Lines { lines, ..*self }, Points::zeros(ORDERS, cells.len()));
        Shapley::new(&own, zeros.block(), self.base().select(&[0; ORDERS]))
            .values(&cells, memberships)
    }

    /// As [`Varied::loss_rises`](crate::Varied::loss_rises). A shuffle changes only the rows that
    /// hold a cell of the column, and those that get one.
    pub fn loss_rises(
        &self,
        cells: SparseBlock<'_>,
        classes: &[u32],
        shuffles: usize,
        random: &mut Random,
    ) -> Vec<[f64; 2]> {
        let places = sparse::places(self.lines, crate::CellBlock::Sparse(cells));
        let loss = |row: usize, memberships: &[f32]| log_loss(memberships[classes[row] as usize]);
        let before = self.memberships(places.block());
        let (columns, mut order) = (cells.transposed(), Vec::from_iter(0..cells.rows()));
        let shuffled = |_| {
            order.shuffle(random);
            order.clone()
        };
        let receivers = Vec::from_iter((0..shuffles).map(shuffled));
        let rise = |column: usize| {
            let (mut changed, mut sums) = (Vec::new(), Points::zeros(0, self.width()));
            for receivers in &receivers {
                let mut moves = Vec::new();
                for &(row, cell) in columns.block().row(column) {
                    moves.extend([
                        (row as usize, cell, -1.0),
                        (receivers[row as usize], cell, 1.0),
                    ]);
                }
                moves.sort_by_key(|&(row, _, _)| row);
                for own in moves.chunk_by(|a, b| a.0 == b.0) {
                    sums.push(places.row(own[0].0));
                    for &(_, cell, factor) in own {
                        self.add(column, cell, factor, sums.row_mut(changed.len()));
                    }
                    changed.push(own[0].0);
                }
            }
            let after = self.memberships(sums.block());
            let rise = |(row, after): (usize, &[f32])| {
                let rise = loss(row, after) - loss(row, before.row(row));
                (row, f64::from(cells.weight(row)) * rise)
            };
            let mut rises = Vec::from_iter(changed.into_iter().zip(after.iter()).map(rise));
            rises.sort_by_key(|&(row, _)| row);
            let (mut sum, mut squares) = (0.0, 0.0);
            for own in rises.chunk_by(|a, b| a.0 == b.0) {
                let rise: f64 = own.iter().map(|it| it.1).sum();
                (sum, squares) = (sum + rise, squares + rise * rise);
            }
            [sum, squares - sum * sum / cells.rows() as f64]
        };
        (0..cells.columns()).into_par_iter().map(rise).collect()
    }
}
