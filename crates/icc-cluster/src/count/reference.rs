//! Whether rows are lumpier than one cloud with the same columns and correlations.
//!
//! The reference is a Gaussian copula. Each column keeps its very values, so skew, bounds and
//! rounding are no evidence, and only the way in which they are combined is drawn afresh.

use fcm_core::{Method, Settings, distinct_points};
use icc_encoding::Code;
use icc_kernels::{
    Block, Monitor, Points, Random, Sample, order_by, random_stream, standard_normal,
};
use nalgebra::DMatrix;
use rayon::prelude::*;

use crate::Result;

const ROWS: usize = 1000;
const REFERENCES: u64 = 10;
/// The last count sees curves and thin shapes.
const COUNTS: [usize; 4] = [3, 5, 8, 30];
const ROWS_PER_CLUSTER: usize = 8;
const MOST_COLUMNS: usize = 256;
/// The gap in the logarithm of the k-means error must be this large,
const LEAST_GAP: f64 = 0.1;
/// and this many standard deviations of the references'.
const LEAST_DEVIATIONS: f64 = 5.0;

/// Looks only at the numbers that most rows have, in the rows that have them all. NaN marks a blank.
/// It takes no account of weights.
pub(super) fn is_lumpy(rows: Block<'_>, codes: &[&Code], monitor: &Monitor) -> Result<bool> {
    let blanks = |at: usize| rows.iter().filter(|row| row[at].is_nan()).count();
    let numeric = (0..rows.columns()).filter(|&at| matches!(codes[at], Code::Number(_)));
    let filled = numeric.filter(|&at| 2 * blanks(at) <= rows.rows());
    let numeric: Vec<usize> = filled.take(MOST_COLUMNS).collect();
    let is_complete = |&row: &usize| numeric.iter().all(|&at| !rows.row(row)[at].is_nan());
    let complete = Vec::from_iter((0..rows.rows()).filter(is_complete));
    if numeric.len() < 2 || complete.len() < ROWS_PER_CLUSTER * COUNTS[0] {
        return Ok(false);
    }
    let mut random = random_stream(0, REFERENCES);
    let drawn = Sample::choose(&complete, ROWS, &mut random);
    let cell = |row: usize, column: usize| f64::from(rows.row(drawn[row])[numeric[column]]);
    let observed = DMatrix::from_fn(drawn.len(), numeric.len(), cell);
    let mixing = normal_scores(&observed, &mut random).qr().unpack_r();
    let reference = |number| {
        let mut random = random_stream(0, number);
        let normal = |_, _| standard_normal(&mut random);
        let independent = DMatrix::from_fn(observed.nrows(), mixing.nrows(), normal);
        let correlated = independent.qr().q() * &mixing;
        log_errors(&ranked_like(&observed, &correlated), monitor)
    };
    let references = (0..REFERENCES).into_par_iter().map(reference);
    let references: Vec<Vec<f64>> = references.collect::<Result<_>>()?;
    let stands_out = |(at, own): (usize, &f64)| {
        let gaps = references.iter().filter_map(|it| Some(it.get(at)? - own));
        let gaps = nalgebra::DVector::from_vec(gaps.collect());
        gaps.len() == references.len()
            && gaps.mean() >= LEAST_GAP.max(LEAST_DEVIATIONS * gaps.variance().sqrt())
    };
    let own = log_errors(&observed, monitor)?;
    Ok(own.iter().enumerate().any(stands_out))
}

/// Normal values in the order of each column's own. Equal cells get equal scores.
fn normal_scores(cells: &DMatrix<f64>, random: &mut Random) -> DMatrix<f64> {
    let mut normal = Vec::from_iter((0..cells.nrows()).map(|_| standard_normal(random)));
    normal.sort_unstable_by(f64::total_cmp);
    let mut scores = cells.clone();
    for (mut scores, cells) in scores.column_iter_mut().zip(cells.column_iter()) {
        let mut normal = normal.iter();
        for equal in order_by(cells.len(), |row| cells[row]).chunk_by(|&a, &b| cells[a] == cells[b])
        {
            let score = normal.by_ref().take(equal.len()).sum::<f64>() / equal.len() as f64;
            equal.iter().for_each(|&row| scores[row] = score);
        }
        scores.add_scalar_mut(-scores.mean());
    }
    scores
}

/// The values of each column, rearranged to rise and fall with that column of `pattern`.
fn ranked_like(values: &DMatrix<f64>, pattern: &DMatrix<f64>) -> DMatrix<f64> {
    let mut ranked = values.clone();
    for (column, mut ranked) in ranked.column_iter_mut().enumerate() {
        let (values, pattern) = (values.column(column), pattern.column(column));
        let [from, to] = [values, pattern].map(|it| order_by(it.len(), |row| it[row]));
        for (from, to) in from.into_iter().zip(to) {
            ranked[to] = values[from];
        }
    }
    ranked
}

/// The logarithm of the k-means error at each count that is well below the distinct rows.
fn log_errors(cells: &DMatrix<f64>, monitor: &Monitor) -> Result<Vec<f64>> {
    let size = cells.amax().max(f64::MIN_POSITIVE);
    let values = Vec::from_iter(cells.transpose().iter().map(|it| (it / size) as f32));
    let points = Points::new(values, cells.ncols());
    let distinct = distinct_points(&points.block(), cells.nrows())?;
    let counts = Vec::from_iter(
        COUNTS
            .into_iter()
            .filter(|count| ROWS_PER_CLUSTER * count <= distinct),
    );
    let settings = Settings::new(Method::KMeans).restarts(2);
    let fits = (settings.monitor(monitor.muted())).fit_each(&points.block(), &counts)?;
    Ok(fits.iter().map(|fit| fit.objective().ln()).collect())
}
