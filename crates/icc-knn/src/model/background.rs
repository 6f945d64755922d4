//! Made-up rows that are spread like training's, over which effects and contributions are means.

use fknn::{by_class, winner};
use icc_kernels::{Block, Points, Random, random_stream};
use rand::{RngExt, seq::SliceRandom};

use super::{Model, Predictor};
use crate::learn::Examples;

/// The rows are made from a sample of about this many,
const SAMPLE_ROWS: usize = 2048;
/// and a model keeps about this many of their cells,
const KEPT_CELLS: usize = 1 << 13;
/// in a number of rows within these bounds.
const KEPT_ROWS: (usize, usize) = (32, 256);
/// A made-up row mixes the cells of at least this many real ones, so that it gives none away.
const FEWEST_MIXED: usize = 8;
/// A split of the tree is the best on this many columns.
const COLUMNS_TRIED: usize = 6;
const RAKING_ROUNDS: usize = 32;

/// Rows of cells, with weights that add up to one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Background {
    pub cells: Points,
    pub weights: Vec<f32>,
}

impl Background {
    /// Shuffles each column among rows of one class that are alike, which keeps the columns as
    /// dependent or independent as they were. The weights give the result the mean memberships of
    /// the real rows. `None` if no class has enough rows.
    pub fn of(predictor: &Predictor, examples: &Examples<'_>, cells: &Points) -> Option<Self> {
        let random = &mut random_stream(0, 0);
        let members = by_class(examples.labels, examples.class_count);
        let sample = examples.sample(&members, SAMPLE_ROWS, random);
        let real = cells.select(&sample.rows);
        let places = predictor.places(real.block());
        let labels = Vec::from_iter(sample.rows.iter().map(|&row| examples.labels[row]));

        let mut open = by_class(&labels, examples.class_count);
        open.retain(|rows| rows.len() >= FEWEST_MIXED);
        let (mut mixed, mut weights) = (Points::zeros(0, cells.columns()), Vec::new());
        while let Some(mut rows) = open.pop() {
            if let Some(halves) = split(&rows, &real, &places, random) {
                open.extend(halves);
                continue;
            }
            rows.shuffle(random);
            let mut shifts = Vec::from_iter(0..rows.len().max(cells.columns()));
            shifts.shuffle(random);
            let weight = rows.iter().map(|&row| sample.weights[row]).sum::<f32>();
            for first in 0..rows.len() {
                let cell = |at: usize| real.row(rows[(first + shifts[at]) % rows.len()])[at];
                mixed.push(&Vec::from_iter((0..cells.columns()).map(cell)));
                weights.push(weight / rows.len() as f32);
            }
        }
        let all = Self {
            cells: mixed,
            weights,
        };
        let wanted = predictor.classifier.memberships(places.block());
        let wanted = mean(wanted.block().weighted(Some(&sample.weights)));
        let count = (KEPT_CELLS / cells.columns()).clamp(KEPT_ROWS.0, KEPT_ROWS.1);
        (all.cells.rows() > 0).then(|| all.thinned(predictor, count, Some(wanted)))
    }

    pub fn block(&self) -> Block<'_> {
        self.cells.block().weighted(Some(&self.weights))
    }

    /// Whether it fits the predictor, so that no call can panic.
    pub fn is_valid(&self, predictor: &Predictor) -> bool {
        let codes = predictor.encoding.codes();
        let holds = |row: &[f32]| codes.iter().zip(row).all(|(code, &cell)| code.holds(cell));
        (self.cells.rows(), self.cells.columns()) == (self.weights.len(), codes.len())
            && self.cells.iter().all(holds)
            && (self.weights.iter()).all(|weight| (0.0..=1.0).contains(weight))
            && (self.weights.iter().sum::<f32>() - 1.0).abs() < 1e-3
    }

    /// About `count` of the rows, or two for each class if that is more, spread evenly over their
    /// memberships. Their mean memberships are the `wanted` ones, or else those of all rows.
    fn thinned(&self, predictor: &Predictor, count: usize, wanted: Option<Vec<f64>>) -> Self {
        let answers = predictor.votes(self.cells.block()).memberships;
        let own = mean(answers.block().weighted(Some(&self.weights)));
        let count = count.max(2 * own.len()).min(KEPT_ROWS.1);
        // Half of the draws are shared equally among the classes, so that a rare one has some.
        let favour = |row: usize| {
            let parts = answers.row(row).iter().zip(&own);
            let rarity: f64 = parts.map(|(&it, own)| f64::from(it) / own).sum();
            1.0 + rarity / own.len() as f64
        };
        let mut order = Vec::from_iter(0..answers.rows());
        order.sort_by_cached_key(|&row| {
            let class = winner(answers.row(row));
            (class, answers.row(row)[class].to_bits())
        });
        let mass = |&row: &usize| f64::from(self.weights[row]) * favour(row);
        let drawn = evenly_drawn(order.iter().map(mass), count);
        let drawn = drawn.chunk_by(usize::eq);
        let (rows, weights): (Vec<_>, _) = (drawn.map(|it| (order[it[0]], it.len())))
            .map(|(row, times)| (row, (times as f64 / favour(row)) as f32))
            .unzip();
        Self {
            weights: raked(weights, &answers.select(&rows), &wanted.unwrap_or(own)),
            cells: self.cells.select(&rows),
        }
    }
}

/// Cuts `rows` near the median of one column, chosen to set the halves' `places` farthest apart.
fn split(
    rows: &[usize],
    cells: &Points,
    places: &Points,
    random: &mut Random,
) -> Option<[Vec<usize>; 2]> {
    let cuts = FEWEST_MIXED..=rows.len().saturating_sub(FEWEST_MIXED);
    let on = |column: usize| {
        let mut order = Vec::from_iter(rows.iter().map(|&row| (cells.row(row)[column], row)));
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let differs = |&at: &usize| order[at - 1].0.to_bits() != order[at].0.to_bits();
        let cut = (cuts.clone().filter(differs)).min_by_key(|at| at.abs_diff(rows.len() / 2))?;
        let mut gap = vec![0.0; places.columns()];
        for (at, &(_, row)) in order.iter().enumerate() {
            let factor = f32::from(at < cut) - cut as f32 / rows.len() as f32;
            (gap.iter_mut().zip(places.row(row))).for_each(|(sum, it)| *sum += factor * it);
        }
        let scatter = gap.iter().map(|it| it * it).sum::<f32>() / (cut * (rows.len() - cut)) as f32;
        let half = |part: &[(f32, usize)]| part.iter().map(|it| it.1).collect();
        Some((scatter, [half(&order[..cut]), half(&order[cut..])]))
    };
    // A column that is nearly constant among these rows cannot cut them.
    let columns = (0..4 * COLUMNS_TRIED).map(|_| random.random_range(..cells.columns()));
    let splits = columns.take_while(|_| !cuts.is_empty()).filter_map(on);
    let best = splits
        .take(COLUMNS_TRIED)
        .max_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|(_, halves)| halves)
}

/// Systematic sampling: `count` places, rising, each about as often as its weight says.
pub(super) fn evenly_drawn(weights: impl Iterator<Item = f64>, count: usize) -> Vec<usize> {
    let sums = Vec::from_iter(weights.scan(0.0, |sum, weight| {
        *sum += weight;
        Some(*sum)
    }));
    let step = sums[sums.len() - 1] / count as f64;
    let drawn = |at: usize| sums.partition_point(|&sum| sum < (at as f64 + 0.5) * step);
    (0..count).map(drawn).collect()
}

/// The weighted mean memberships, none of which is zero.
fn mean(memberships: Block<'_>) -> Vec<f64> {
    memberships.means().iter().map(|it| it.max(1e-12)).collect()
}

/// Raking: scales the weights, to a sum of one, until the mean `memberships` are the `wanted` ones.
fn raked(mut weights: Vec<f32>, memberships: &Points, wanted: &[f64]) -> Vec<f32> {
    for _ in 0..RAKING_ROUNDS {
        let found = mean(memberships.block().weighted(Some(&weights)));
        let factors = Vec::from_iter(wanted.iter().zip(found).map(|(a, b)| (a / b).ln() as f32));
        for (weight, row) in weights.iter_mut().zip(memberships.iter()) {
            *weight *= (row.iter().zip(&factors).map(|(a, b)| a * b).sum::<f32>()).exp();
        }
        let total: f32 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
    }
    weights
}

impl Model {
    /// About `count` background rows.
    pub(super) fn background(&self, count: usize) -> Background {
        let all = self.parts.background.clone().unwrap_or_else(|| {
            // A sparse model's rows are long, so it makes no more than are wanted.
            let rows = if self.is_sparse() { count } else { KEPT_ROWS.1 };
            Background {
                cells: self.rows_like_prototypes(rows),
                weights: vec![1.0 / rows as f32; rows],
            }
        });
        match all.cells.rows() <= count {
            true => all,
            false => all.thinned(&self.parts.predictor, count, None),
        }
    }

    /// For a model that kept no background. Each column holds its own quantiles, in the order that
    /// the drawn prototypes have in it, so that related columns move together.
    fn rows_like_prototypes(&self, count: usize) -> Points {
        let mut rows = self.typical_cells(&self.draw(count));
        let columns = self.parts.description.iter().flat_map(|it| &it.columns);
        let (mut order, random) = (Vec::from_iter(0..count), &mut random_stream(0, 0));
        for (at, (column, code)) in columns.zip(self.encoding().codes()).enumerate() {
            order.shuffle(random);
            order.sort_by(|&a, &b| rows.row(a)[at].total_cmp(&rows.row(b)[at]));
            // The middles of equal parts would never meet a rare word.
            let offset = if self.is_sparse() {
                random.random()
            } else {
                0.5
            };
            for (rank, &row) in order.iter().enumerate() {
                let share = (rank as f32 + offset) / count as f32;
                rows.row_mut(row)[at] = code.cell_of(column.distribution.quantile(share, code));
            }
        }
        rows
    }
}
