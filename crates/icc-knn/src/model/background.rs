//! Made-up rows that are spread like training's, over which effects and contributions are means.

use icc_kernels::{Block, CellBlock, Cells, Points, Sample, order_by, weighted_mean, winner};

use super::Predictor;

const RAKING_ROUNDS: usize = 32;

/// Rows of cells, with weights that add up to one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Background {
    pub cells: Cells,
    pub weights: Vec<f32>,
}

impl Background {
    pub const MOST_ROWS: usize = 256;

    pub fn block(&self) -> CellBlock<'_> {
        self.cells.block().weighted(Some(&self.weights))
    }

    /// Whether it fits the predictor, so that no call can panic.
    pub fn is_valid(&self, predictor: &Predictor) -> bool {
        let (encoding, cells) = (&predictor.encoding, self.cells.block());
        let holds = |(place, cell): (usize, f32)| encoding.holds(place, cell);
        (cells.rows(), cells.dense_columns()) == (self.weights.len(), predictor.dense_cells())
            && cells.sparse_columns() == encoding.cell_count() - cells.dense_columns()
            && (0..cells.rows()).all(|row| cells.row(row).all(holds))
            && (self.weights.iter()).all(|weight| (0.0..=1.0).contains(weight))
            && (self.weights.iter().sum::<f32>() - 1.0).abs() < 1e-3
    }

    /// About `count` of the rows, or two for each class if that is more, spread evenly over their
    /// memberships. Their mean memberships are those of the `wanted` ones, or else of all rows.
    pub fn thinned(&self, predictor: &Predictor, count: usize, wanted: Option<Block<'_>>) -> Self {
        let answers = predictor.votes(self.cells.block()).memberships;
        let all = answers.block().weighted(Some(&self.weights));
        let own = mean(all);
        let is_amount = predictor.scale.is_some();
        let count = count.max(2 * own.len()).min(Self::MOST_ROWS);
        // Half of the draws are shared equally among the classes, so that a rare one has some.
        let favour = |row: usize| {
            let parts = answers.row(row).iter().zip(&own);
            let rarity: f64 = parts.map(|(&it, own)| f64::from(it) / own).sum();
            1.0 + if is_amount {
                0.0
            } else {
                rarity / own.len() as f64
            }
        };
        let mut order = order_by(answers.rows(), |row| {
            answers.row(row)[winner(answers.row(row))].into()
        });
        order.sort_by_key(|&row| winner(answers.row(row)));
        let mass = |&row: &usize| f64::from(self.weights[row]) * favour(row);
        let drawn = Sample::by_weight(order.iter().map(mass), count);
        let drawn = drawn.chunk_by(usize::eq);
        let (rows, weights): (Vec<_>, _) = (drawn.map(|it| (order[it[0]], it.len())))
            .map(|(row, times)| (row, (times as f64 / favour(row)) as f32))
            .unzip();
        let answers = answers.select(&rows);
        Self {
            weights: match is_amount {
                true => tilted(weights, &answers, wanted.unwrap_or(all).means()[0]),
                false => raked(weights, &answers, &wanted.map_or(own, mean)),
            },
            cells: self.cells.select(&rows),
        }
    }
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

/// The same for the mean of some `amounts`, by exponential tilting. No weight changes more than a few times over.
fn tilted(mut weights: Vec<f32>, amounts: &Points, wanted: f64) -> Vec<f32> {
    const ROUNDS: usize = 4;
    for _ in 0..ROUNDS {
        let mean = amounts.block().weighted(Some(&weights)).means()[0];
        let gaps = Vec::from_iter(amounts.values().iter().map(|&it| f64::from(it) - mean));
        let variance = weighted_mean(
            gaps.iter()
                .zip(&weights)
                .map(|(gap, &it)| (gap * gap, it.into())),
        );
        let slope = (wanted - mean) / variance.unwrap_or(0.0).max(1e-20);
        (weights.iter_mut().zip(gaps))
            .for_each(|(it, gap)| *it *= (slope * gap).clamp(-0.4, 0.4).exp() as f32);
        let total: f32 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
    }
    weights
}
