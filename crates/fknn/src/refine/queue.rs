//! The order in which rows are drawn.

use icc_kernels::{Block, Random};
use rand::{RngExt, seq::SliceRandom};

/// The least share of the draws that a class gets, unless there are very many classes.
const LEAST_CLASS_SHARE: f64 = 0.003;

pub(super) struct Queue {
    frequencies: Vec<f64>,
    waiting: Vec<usize>,
}

impl Queue {
    pub fn new(rows: Block<'_>, classes: &[u32], class_count: usize, random: &mut Random) -> Self {
        let frequencies = frequencies(rows, classes, class_count);
        Self {
            waiting: epoch(&frequencies, random),
            frequencies,
        }
    }

    pub fn take(&mut self, count: usize, random: &mut Random) -> Vec<usize> {
        while self.waiting.len() < count {
            self.waiting.extend(epoch(&self.frequencies, random));
        }
        self.waiting.split_off(self.waiting.len() - count)
    }
}

/// How often each row is drawn in an epoch, on average once. That follows its weight, except that
/// a very rare class is drawn more often: the loss would otherwise gain by silencing it.
fn frequencies(rows: Block<'_>, classes: &[u32], class_count: usize) -> Vec<f64> {
    let weighted = || {
        classes
            .iter()
            .enumerate()
            .map(|(row, &class)| (class as usize, f64::from(rows.weight(row))))
    };
    let mut totals = vec![0.0; class_count];
    weighted().for_each(|(class, weight)| totals[class] += weight);
    let least = LEAST_CLASS_SHARE.min(0.1 / class_count as f64) * totals.iter().sum::<f64>();
    let mean = totals.iter().map(|total| total.max(least)).sum::<f64>() / classes.len() as f64;
    weighted()
        .map(|(class, weight)| weight * (least / totals[class]).max(1.0) / mean)
        .collect()
}

/// Each row as often as its frequency says, give or take one, shuffled.
fn epoch(frequencies: &[f64], random: &mut Random) -> Vec<usize> {
    let mut owed: f64 = random.random();
    let mut order = Vec::with_capacity(frequencies.len());
    for (row, frequency) in frequencies.iter().enumerate() {
        owed += frequency;
        order.extend(std::iter::repeat_n(row, owed as usize));
        owed -= f64::from(owed as u32);
    }
    order.shuffle(random);
    order
}
