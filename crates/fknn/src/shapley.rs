//! Shapley values of the memberships, by sampling orders of the columns (Štrumbelj and Kononenko).

use std::{borrow::Cow, ops::Range};

use icc_kernels::{Block, CellBlock, Points, random_stream};
use rand::seq::SliceRandom;

use crate::Additive;

/// Sums wait for their vote until there are this many.
const BATCH_ROWS: usize = 256;

/// Shares the gap between a row's memberships and the mean of some background rows' out among the
/// columns.
///
/// Each background row becomes the row one column at a time, in a random order and in its reverse,
/// and a column is credited with what its step changed. The steps add up to the whole gap, however
/// few orders are tried. All rows get the same orders, so a row's values are the same in any batch.
pub struct Shapley<'a> {
    model: &'a dyn Additive,
    background: CellBlock<'a>,
    sums: Points,
    memberships: Points,
    /// Per background row, the dense columns in use.
    orders: Vec<Vec<usize>>,
}

impl<'a> Shapley<'a> {
    /// `background` holds weighted rows, at least one, and `memberships` their answers. It is zero in
    /// every sparse column but those that are [derived](Additive::derived). It gives up such cells in the
    /// step of the column that they are derived from, so that a row's zeros need no value.
    pub fn new(model: &'a dyn Additive, background: CellBlock<'a>, memberships: Points) -> Self {
        let used = (0..background.dense_columns()).filter(|&it| model.is_used(it));
        Self {
            model,
            sums: model.sums(background),
            orders: orders(used.collect(), background.rows()),
            background,
            memberships,
        }
    }

    /// The same background for another `model`.
    pub fn of<'b>(&self, model: &'b dyn Additive) -> Shapley<'b>
    where
        'a: 'b,
    {
        Shapley::new(model, self.background, self.memberships.clone())
    }

    /// The background's mean membership in each class.
    pub fn base(&self) -> Vec<f64> {
        let weights = self.background.weights();
        self.memberships.block().weighted(weights).means()
    }

    /// The cells × classes values of a row with these `memberships`. Its `cells` are as
    /// [`CellBlock::row`] gives them.
    pub fn values(&self, cells: &[(usize, f32)], memberships: &[f32]) -> Vec<f64> {
        let (background, sparse) = (
            self.background,
            self.background.dense_columns()..cells.len(),
        );
        let mut all = Cow::Borrowed(&self.orders);
        if !sparse.is_empty() {
            let used = self.orders[0].iter().copied().chain(sparse);
            all = Cow::Owned(orders(used.collect(), background.rows()));
        }
        let differing = |(row, order): (usize, &Vec<usize>)| {
            let differs = |&at: &usize| {
                cells[at].1.to_bits() != self.other(row, at).to_bits()
                    || !self.sparse_of(at).is_empty()
            };
            order.iter().copied().filter(differs).collect()
        };
        let walks: Vec<Vec<usize>> = all.iter().enumerate().map(differing).collect();
        let answers = self.answers_between(cells, &walks);
        let (classes, mut answers) = (memberships.len(), answers.chunks(memberships.len()));
        let mut values = vec![0.0; cells.len() * classes];
        let weight = |row: usize| f64::from(background.weight(row));
        let total: f64 = (0..background.rows()).map(weight).sum();
        for (row, (walk, start)) in walks.iter().zip(self.memberships.iter()).enumerate() {
            let (per_walk, mut before) = (0.5 * weight(row) / total, [start, memberships]);
            for (step, &at) in (1..).zip(walk) {
                let after = match step == walk.len() {
                    true => [memberships, start],
                    false => [(); 2].map(|()| answers.next().expect("two for each step")),
                };
                for (class, value) in values[at * classes..][..classes].iter_mut().enumerate() {
                    let gap =
                        |[out, back]: [&[f32]; 2]| f64::from(out[class]) - f64::from(back[class]);
                    *value += per_walk * (gap(after) - gap(before));
                }
                before = after;
            }
        }
        values
    }

    /// What a background row has in place of a row's cell `at`.
    fn other(&self, row: usize, at: usize) -> f32 {
        *self.background.dense_row(row).get(at).unwrap_or(&0.0)
    }

    /// The sparse columns that are derived from a row's cell `at`.
    fn sparse_of(&self, at: usize) -> Range<usize> {
        let dense = self.background.dense_columns();
        let derived = if at < dense {
            self.model.derived(at)
        } else {
            0..0
        };
        derived.start.max(dense)..derived.end
    }

    /// After each step but the last of each walk, the memberships of the background row with the
    /// columns so far taken from `cells`, and then those of `cells` with these columns given up.
    fn answers_between(&self, cells: &[(usize, f32)], walks: &[Vec<usize>]) -> Vec<f32> {
        let (model, width) = (self.model, self.model.width());
        let mut own = vec![0.0; width];
        (cells.iter()).for_each(|&(column, cell)| model.add(column, cell, 1.0, &mut own));
        let (mut answers, mut waiting) = (Vec::new(), Vec::new());
        let mut vote = |waiting: &mut Vec<f32>| {
            answers.extend(model.memberships(Block::new(waiting, width)).values());
            waiting.clear();
        };
        for (row, walk) in walks.iter().enumerate() {
            let mut change = vec![0.0; width];
            for &at in &walk[..walk.len().saturating_sub(1)] {
                let (column, cell) = cells[at];
                model.replace(column, [self.other(row, at), cell], &mut change);
                model.add_cells(
                    self.sparse_of(at),
                    (self.background, row),
                    -1.0,
                    &mut change,
                );
                waiting.extend(self.sums.row(row).iter().zip(&change).map(|(a, b)| a + b));
                waiting.extend(own.iter().zip(&change).map(|(a, b)| a - b));
                if waiting.len() == BATCH_ROWS * width {
                    vote(&mut waiting);
                }
            }
        }
        vote(&mut waiting);
        answers
    }
}

/// So many shuffles of `order`, which are the same each time.
fn orders(mut order: Vec<usize>, count: usize) -> Vec<Vec<usize>> {
    let random = &mut random_stream(0, 0);
    let shuffled = |_| {
        order.shuffle(random);
        order.clone()
    };
    (0..count).map(shuffled).collect()
}
