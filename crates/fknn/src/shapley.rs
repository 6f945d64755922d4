//! Shapley values of the memberships, by sampling orders of the columns (Štrumbelj and Kononenko).

use icc_kernels::{Block, Points, random_stream};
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
    background: Points,
    weights: Vec<f32>,
    sums: Points,
    memberships: Points,
    /// Per background row, the columns in use.
    orders: Vec<Vec<usize>>,
}

impl<'a> Shapley<'a> {
    /// `background` holds weighted rows of cells, at least one, and `memberships` their answers.
    pub fn new(model: &'a dyn Additive, background: Block<'_>, memberships: Points) -> Self {
        let mut order = Vec::from_iter((0..background.columns()).filter(|&it| model.is_used(it)));
        let random = &mut random_stream(0, 0);
        let shuffled = |_| {
            order.shuffle(random);
            order.clone()
        };
        Self {
            model,
            sums: model.sums(background),
            orders: (0..background.rows()).map(shuffled).collect(),
            weights: (0..background.rows())
                .map(|row| background.weight(row))
                .collect(),
            background: Points::new(background.values().to_vec(), background.columns()),
            memberships,
        }
    }

    /// The background's mean membership in each class.
    pub fn base(&self) -> Vec<f64> {
        self.memberships
            .block()
            .weighted(Some(&self.weights))
            .means()
    }

    /// The columns × classes values of a row with these `cells` and `memberships`.
    pub fn values(&self, cells: &[f32], memberships: &[f32]) -> Vec<f64> {
        let differing = |(order, other): (&Vec<usize>, &[f32])| {
            let differs = |&at: &usize| cells[at].to_bits() != other[at].to_bits();
            order.iter().copied().filter(differs).collect()
        };
        let walks = self.orders.iter().zip(self.background.iter());
        let walks: Vec<Vec<usize>> = walks.map(differing).collect();
        let answers = self.answers_between(cells, &walks);
        let (classes, mut answers) = (memberships.len(), answers.chunks(memberships.len()));
        let mut values = vec![0.0; cells.len() * classes];
        let total: f64 = self.weights.iter().copied().map(f64::from).sum();
        for (row, (walk, start)) in walks.iter().zip(self.memberships.iter()).enumerate() {
            let per_walk = 0.5 * f64::from(self.weights[row]) / total;
            let mut before = [start, memberships];
            for (step, &column) in (1..).zip(walk) {
                let after = match step == walk.len() {
                    true => [memberships, start],
                    false => [(); 2].map(|()| answers.next().expect("two for each step")),
                };
                for (class, value) in values[column * classes..][..classes].iter_mut().enumerate() {
                    let gap =
                        |[out, back]: [&[f32]; 2]| f64::from(out[class]) - f64::from(back[class]);
                    *value += per_walk * (gap(after) - gap(before));
                }
                before = after;
            }
        }
        values
    }

    /// After each step but the last of each walk, the memberships of the background row with the
    /// columns so far taken from `cells`, and then those of `cells` with these columns given up.
    fn answers_between(&self, cells: &[f32], walks: &[Vec<usize>]) -> Vec<f32> {
        let (model, width) = (self.model, self.model.width());
        let own = model.sums(Block::new(cells, cells.len())).into_values();
        let (mut answers, mut waiting) = (Vec::new(), Vec::new());
        let mut vote = |waiting: &mut Vec<f32>| {
            answers.extend(model.memberships(Block::new(waiting, width)).values());
            waiting.clear();
        };
        for (row, walk) in walks.iter().enumerate() {
            let (other, mut change) = (self.background.row(row), vec![0.0; width]);
            for &column in &walk[..walk.len().saturating_sub(1)] {
                model.replace(column, [other[column], cells[column]], &mut change);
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
