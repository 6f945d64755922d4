//! Columns that cannot take part in any cluster structure.
//!
//! Such a column has one peak and is unrelated to every other. Standardising gives it as much say
//! as a column that spans all the clusters, and a few of them hide the clusters altogether.

use std::ops::Range;

use icc_encoding::Code;
use icc_kernels::{Block, Monitor, Points};
use rayon::prelude::*;

use super::{TestRows, most_groups, probe, separation::ValleyTest, valley::deviance};
use crate::Result;

/// Every pair of columns is compared.
const MOST_COLUMNS: usize = 512;
/// A column is cut into at most this many bins, and fewer if the cells of a pair would be sparse.
const BINS: usize = 6;
/// The bin of a blank, which is left out of the test.
const BLANK: u8 = u8::MAX;
const ROWS_PER_CELL: usize = 10;
/// The chance that a column of noise seems related to some other.
const FALSE_ALARM: f64 = 0.002;

/// The positions of those columns, and the rows with them muted. There is nothing if all columns
/// or none are such.
pub(super) fn without_noise(
    tested: &TestRows,
    monitor: &Monitor,
) -> Result<Option<(Vec<usize>, TestRows)>> {
    let (rows, encoding) = (tested.observed(), &tested.encoding);
    let columns: Vec<_> = encoding.codes().iter().zip(encoding.ranges()).collect();
    let bins = (rows.rows() / ROWS_PER_CELL).isqrt().min(BINS);
    if bins < 2 || !(2..=MOST_COLUMNS).contains(&columns.len()) {
        return Ok(None);
    }
    let bin = |(code, range): &(&Code, Range<usize>)| match code {
        Code::Number(_) => quantile_bins(&coordinate(rows, range.start), bins),
        Code::Category(_) => category_bins(rows, range, bins),
    };
    let binned: Vec<Vec<u8>> = columns.par_iter().map(bin).collect();
    // A bound on the normal tail, shared among a column's partners.
    let bar = (2.0 * (0.1 * columns.len() as f64 / FALSE_ALARM).ln()).sqrt();
    let is_noise = |at: usize| -> Result<bool> {
        monitor.check()?;
        let mut others = (0..columns.len()).filter(|&other| other != at);
        if others.any(|other| dependence(&binned[at], &binned[other]) > bar) {
            return Ok(false);
        }
        let (code @ Code::Number(_), range) = &columns[at] else {
            return Ok(true);
        };
        let filled = (0..rows.rows()).filter(|&row| binned[at][row] != BLANK);
        let cell = |row: usize| (rows.row(row)[range.start], rows.weight(row));
        let (values, weights): (Vec<f32>, Vec<f32>) = filled.map(cell).unzip();
        // Without scaling, a column may be too small to cluster as it is.
        let size = (values.iter()).fold(f32::MIN_POSITIVE, |size, it| size.max(it.abs()));
        let alone = Points::new(values.iter().map(|it| it / size).collect(), 1);
        let alone = alone.block().weighted(rows.weights().map(|_| &*weights));
        let test = ValleyTest::new(alone, None, &[code]).one_of(columns.len());
        Ok(most_groups(&probe(&test, &[2, 3, 4, 6], monitor)?) == 1)
    };
    let verdicts = (0..columns.len()).into_par_iter().map(is_noise);
    let verdicts: Vec<bool> = verdicts.collect::<Result<_>>()?;
    let noise = Vec::from_iter((0..columns.len()).filter(|&at| verdicts[at]));
    if noise.is_empty() || noise.len() == columns.len() {
        return Ok(None);
    }
    let quiet = tested.muted(&noise)?;
    Ok(Some((noise, quiet)))
}

fn coordinate(rows: Block<'_>, at: usize) -> Vec<f32> {
    rows.iter().map(|row| row[at]).collect()
}

/// Equal values share the bin of their middle rank.
fn quantile_bins(values: &[f32], bins: usize) -> Vec<u8> {
    let mut order = Vec::from_iter((0..values.len()).filter(|&row| !values[row].is_nan()));
    order.sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]));
    let (mut binned, mut below) = (vec![BLANK; values.len()], 0);
    for equal in order.chunk_by(|&a, &b| values[a] == values[b]) {
        let bin = (below + equal.len() / 2) * bins / order.len();
        equal.iter().for_each(|&row| binned[row] = bin as u8);
        below += equal.len();
    }
    binned
}

/// The commonest categories have a bin each, and the rest share the last.
fn category_bins(rows: Block<'_>, indicators: &Range<usize>, bins: usize) -> Vec<u8> {
    let bin = |row: &[f32]| {
        let held = row[indicators.clone()].iter().position(|&it| it > 0.0);
        match row[indicators.start].is_nan() {
            true => BLANK,
            false => held.unwrap_or(bins).min(bins - 1) as u8,
        }
    };
    rows.iter().map(bin).collect()
}

/// The G-test of independence as a z-score, by Wilson and Hilferty's cube root.
fn dependence(first: &[u8], second: &[u8]) -> f64 {
    let mut table = nalgebra::SMatrix::<f64, BINS, BINS>::zeros();
    for (&a, &b) in first.iter().zip(second) {
        if a != BLANK && b != BLANK {
            table[(a.into(), b.into())] += 1.0;
        }
    }
    let (down, across) = (table.column_sum(), table.row_sum());
    let expected = down * across / table.sum();
    let statistic = table.zip_map(&expected, deviance).sum().max(0.0);
    let free = |totals: &[f64]| totals.iter().filter(|&&rows| rows > 0.0).count().max(1) - 1;
    let freedom = (free(down.as_slice()) * free(across.as_slice())).max(1) as f64;
    let variance = 2.0 / (9.0 * freedom);
    ((statistic / freedom).cbrt() - 1.0 + variance) / variance.sqrt()
}
