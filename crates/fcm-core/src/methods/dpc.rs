//! Density peaks (Rodriguez and Laio 2014): centres are dense rows far from any denser row, and
//! every other row follows its nearest denser one. Quadratic time, linear memory.

use std::ops::RangeInclusive;

use icc_kernels::{Block, Pairs, order_by, random_stream, squared_distance};
use rand::RngExt;

use super::Fit;
use crate::{Result, attributes::Attributes, partition::Partitioned, problem::Problem};

const MOST_ROWS: usize = 500_000;
/// One pair in this many is within the cutoff.
const PAIRS_PER_NEIGHBOUR: f64 = 50.0;
/// Random pairs from which the cutoff is first guessed.
const GUESS_PAIRS: usize = 1 << 16;

pub(super) fn fit_each(problem: &Problem<'_>, counts: &[usize]) -> Result<Vec<Fit>> {
    let partitioned = Partitioned::new(problem, MOST_ROWS)?;
    let (rows, monitor) = (partitioned.rows(), &problem.settings.monitor);
    let pairs = Pairs { rows, monitor };
    monitor.report("clustering", 0, 3)?;
    let squared_cutoff = squared_cutoff(pairs)?;
    monitor.report("clustering", 1, 3)?;
    let mut densities = pairs.densities(squared_cutoff)?;
    for (row, density) in densities.iter_mut().enumerate() {
        *density += repeats(rows, row);
    }
    monitor.report("clustering", 2, 3)?;

    let order = order_by(rows.rows(), |row| -densities[row]);
    let sorted = rows.select(&order);
    let parents = Pairs {
        rows: sorted.block(),
        monitor,
    }
    .nearest_earlier()?;
    // The distance breaks ties, so that a lone row comes before the copy of a centre.
    let prominence = |rank: usize| {
        let distance = f64::from(parents[rank].1).sqrt();
        (densities[order[rank]] * distance, distance)
    };
    let mut peaks: Vec<usize> = (1..rows.rows()).collect();
    peaks.sort_by(|&a, &b| {
        let (a, b) = (prominence(a), prominence(b));
        b.0.total_cmp(&a.0).then(b.1.total_cmp(&a.1))
    });
    monitor.report("clustering", 3, 3)?;

    let fit = |&clusters: &usize| {
        // The densest row has label 0, which no other peak has.
        let mut labels = vec![0; rows.rows()];
        for (label, &rank) in (1..).zip(&peaks[..clusters - 1]) {
            labels[order[rank]] = label;
        }
        for (&row, &(parent, _)) in order.iter().zip(&parents).skip(1) {
            if labels[row] == 0 {
                labels[row] = labels[order[parent]];
            }
        }
        let cutoff = f64::from(squared_cutoff).sqrt();
        partitioned.fit(&labels, clusters, Attributes::Cutoff(cutoff))
    };
    Ok(counts.iter().map(fit).collect())
}

/// The further copies of itself that a row's weight stands for.
fn repeats(rows: Block<'_>, row: usize) -> f64 {
    (f64::from(rows.weight(row)) - 1.0).max(0.0)
}

/// The squared distance that 2% of the pairs are within; if that is zero, the least above it.
fn squared_cutoff(pairs: Pairs<'_>) -> Result<f32> {
    let (mut total, mut between, mut within) = (0.0, 0.0, 0.0);
    for row in 0..pairs.rows.rows() {
        let weight = f64::from(pairs.rows.weight(row));
        between += weight * total;
        within += weight * repeats(pairs.rows, row) / 2.0;
        total += weight;
    }
    let rank = (between + within) / PAIRS_PER_NEIGHBOUR - within;
    let cutoff = match rank > 0.0 {
        true => select(pairs, 0.0, rank, guess(pairs.rows))?,
        false => 0.0,
    };
    if cutoff >= f32::MIN_POSITIVE {
        return Ok(cutoff);
    }
    let positive = f32::MIN_POSITIVE.to_bits()..=f32::MAX.to_bits();
    select(pairs, f32::MIN_POSITIVE, f64::MIN_POSITIVE, positive)
}

/// Bits between which the squared cutoff very probably lies. A miss costs only time.
fn guess(rows: Block<'_>) -> RangeInclusive<u32> {
    let mut random = random_stream(0, 0);
    let mut any_row = || rows.row(random.random_range(0..rows.rows()));
    let draws = GUESS_PAIRS.min(16 * rows.rows());
    let mut bits: Vec<u32> = (0..draws)
        .map(|_| squared_distance(any_row(), any_row()).to_bits())
        .collect();
    bits.sort_unstable();
    let rank = (draws as f64 / PAIRS_PER_NEIGHBOUR) as usize;
    let margin = 4 * rank.isqrt() + 4;
    bits[rank.saturating_sub(margin)]..=bits[rank + margin]
}

/// The least squared distance, from `floor` up, at which the pairs' weight reaches `rank`. Each
/// sweep narrows the `range` of its bits to one bin of a histogram.
fn select(pairs: Pairs<'_>, floor: f32, rank: f64, mut range: RangeInclusive<u32>) -> Result<f32> {
    let mut is_guess = true;
    loop {
        let histogram = pairs.histogram(floor, range.clone())?;
        let (mut reached, mut last_bin) = (histogram.below, None);
        for (bin, &weight) in (0..).zip(&histogram.bins) {
            if weight > 0.0 && (reached < rank || last_bin.is_none()) {
                (reached, last_bin) = (reached + weight, Some(bin));
            }
        }
        let missed = histogram.below >= rank || reached < rank;
        if std::mem::take(&mut is_guess) && missed {
            range = floor.to_bits()..=f32::MAX.to_bits();
            continue;
        }
        // No pair is apart, and any cutoff will do.
        let Some(bin) = last_bin else { return Ok(1.0) };
        let first = range.start() + (bin << histogram.shift);
        if histogram.shift == 0 {
            return Ok(f32::from_bits(first));
        }
        range = first..=(first + ((1 << histogram.shift) - 1)).min(*range.end());
    }
}
