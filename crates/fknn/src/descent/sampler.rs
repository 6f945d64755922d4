//! The order in which rows are drawn.

use icc_kernels::{Random, TILE_ROWS};
use rand::{RngExt, seq::SliceRandom};

use super::Labelled;
use crate::Truth;

/// The least share of the draws that a class gets, unless there are very many classes.
const LEAST_CLASS_SHARE: f64 = 0.03;

/// Draws rows in proportion to their weight, except that a rare class is drawn more often: the
/// regularisers would otherwise outweigh it. The prototypes' weights take that back afterwards. Amounts are
/// all of one class.
pub(super) struct Sampler<'a> {
    data: Labelled<'a>,
    /// Per class, how often a row of weight one is drawn in an epoch.
    frequencies: Vec<f64>,
    /// Per class, its share of the draws.
    pub shares: Vec<f32>,
    waiting: Vec<usize>,
}

impl<'a> Sampler<'a> {
    pub fn new(data: Labelled<'a>, class_count: usize) -> Self {
        let class_count = match data.truth {
            Truth::Classes(_) => class_count,
            Truth::Amounts(_) => 1,
        };
        let mut totals = vec![0.0; class_count];
        for &row in data.rows {
            totals[class_of(data, row)] += f64::from(data.cells.weight(row));
        }
        let least = LEAST_CLASS_SHARE.min(0.3 / class_count as f64) * totals.iter().sum::<f64>();
        let all: f64 = totals.iter().map(|total| total.max(least)).sum();
        let shares = || totals.iter().map(|total| total.max(least) / all);
        let draws = data.rows.len() as f64;
        let frequency = |(share, total): (f64, &f64)| share * draws / total.max(f64::MIN_POSITIVE);
        Self {
            data,
            frequencies: shares().zip(&totals).map(frequency).collect(),
            shares: shares().map(|share| share as f32).collect(),
            waiting: Vec::new(),
        }
    }

    /// The logarithm of how much more often a class is drawn than its weight says, up to a term
    /// that all classes share.
    pub fn log_excess(&self, class: u32) -> f32 {
        self.frequencies
            .get(class as usize)
            .unwrap_or(&self.frequencies[0])
            .ln() as f32
    }

    pub fn take(&mut self, random: &mut Random) -> [usize; TILE_ROWS] {
        std::array::from_fn(|_| {
            loop {
                match self.waiting.pop() {
                    Some(row) => break row,
                    None => self.deal_epoch(random),
                }
            }
        })
    }

    /// Each row as often as its frequency says, give or take one, shuffled.
    fn deal_epoch(&mut self, random: &mut Random) {
        // In fixed point, whose running total has a shorter latency.
        let mut owed = u64::from(random.random::<u32>());
        for &row in self.data.rows {
            let frequency = self.frequencies[class_of(self.data, row)];
            owed += (frequency * f64::from(self.data.cells.weight(row)) * 2f64.powi(32)) as u64;
            (0..owed >> 32).for_each(|_| self.waiting.push(row));
            owed &= u64::from(u32::MAX);
        }
        self.waiting.shuffle(random);
    }
}

#[inline]
fn class_of(data: Labelled<'_>, row: usize) -> usize {
    match data.truth {
        Truth::Classes(classes) => classes[row] as usize,
        Truth::Amounts(_) => 0,
    }
}
