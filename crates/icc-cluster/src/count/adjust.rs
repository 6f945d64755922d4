//! Changes to the distance that are made only if they show more clusters.

use fcm_core::{Clustering, Method, Settings};
use icc_encoding::{Code, Encoding, NumberCode};
use icc_kernels::{Block, Monitor, Points};
use icc_table::{Column, Table};
use rayon::prelude::*;

use super::{
    PROBE_COUNTS, Separation, TestRows, most_groups, most_separated, noise::without_noise, probe,
    separations,
};
use crate::Result;

/// Wider tables keep their plain numbers, as the comparison would take long.
const MOST_COLUMNS: usize = 512;
/// The counts at which logarithms are tried.
const COUNTS: [usize; 7] = [2, 3, 4, 5, 6, 8, 11];
/// A column is cut into this many ranges, to see whether its spread grows with its size.
const RANGES: usize = 3;
/// The log-likelihood per row by which logarithms must then fit better.
const LEAST_GAIN: f64 = 0.05;

/// The columns of noise, if `fit` separates more clusters without them than with them.
pub(crate) fn harmful_columns(
    rows: &TestRows,
    monitor: &Monitor,
    fit: impl Fn(Block<'_>) -> Result<Vec<Clustering>>,
) -> Result<Vec<usize>> {
    let Some((columns, quiet)) = without_noise(rows, monitor)? else {
        return Ok(Vec::new());
    };
    let separated = |rows: &TestRows| -> Result<usize> {
        let fits = fit(rows.completed())?;
        Ok(most_separated(&separations(
            &rows.valley_test(),
            &fits,
            monitor,
        )?))
    };
    let without = separated(&quiet)?;
    let helps = without > 1 && without > separated(rows)?;
    Ok(if helps { columns } else { Vec::new() })
}

/// The encoding that takes the logarithms of skewed amounts, if those show more clusters in a
/// `sample` of rows, whose weights are positive.
pub(crate) fn helpful_logarithms(
    plain: &Encoding,
    sample: &Table,
    weights: Option<&[f32]>,
    monitor: &Monitor,
) -> Result<Option<Encoding>> {
    if plain.codes().len() > MOST_COLUMNS {
        return Ok(None);
    }
    let amount = |(code, column): (&Code, &Column)| match (code, column.values.as_numbers()) {
        (Code::Number(code), Some(values)) => skewed_amount(code, values, weights),
        _ => None,
    };
    let columns = plain.codes().par_iter().zip(sample.columns());
    let amounts: Vec<_> = columns.map(amount).collect();
    let (mut logs, mut kept) = (plain.clone(), Vec::from_iter(0..sample.rows()));
    for (at, code) in amounts.into_iter().enumerate() {
        if let Some((code, values)) = code.zip(sample.columns()[at].values.as_numbers()) {
            logs.set_code(at, code);
            // Logarithms set zeros apart from any amounts, which is no reason to take them.
            kept.retain(|&row| values[row] > 0.0 || values[row].is_nan());
        }
    }
    if logs == *plain || kept.is_empty() {
        return Ok(None);
    }
    let sample = sample.select(&kept);
    let weights = weights.map(|all| Vec::from_iter(kept.iter().map(|&row| all[row])));
    let probe = |encoding, counts: &[usize]| {
        let rows = TestRows::encode(encoding, &sample, weights.clone())?;
        let rows = without_noise(&rows, monitor)?.map_or(rows, |(_, quiet)| quiet);
        probe(&rows.valley_test(), counts, monitor)
    };
    let in_logs = probe(&logs, &COUNTS)?;
    let (groups, clear) = (most_groups(&in_logs), most_separated(&in_logs));
    let is_finest = |it: &&Separation| it.clusters == clear;
    let Some(finest) = in_logs.iter().flatten().find(is_finest) else {
        return Ok(None);
    };
    // Quick fits differ by chance, so the plain numbers get more of them and half the bar.
    let more = PROBE_COUNTS
        .into_iter()
        .filter(|count| !COUNTS.contains(count));
    let as_read = probe(plain, &Vec::from_iter(COUNTS.into_iter().chain(more)))?;
    let is_seen = |it: &Separation| it.clusters >= groups && it.weakest >= finest.weakest / 2.0;
    let helps = !as_read.iter().flatten().any(is_seen)
        && (groups > most_groups(&as_read) || clear >= most_groups(&as_read));
    Ok(helps.then_some(logs))
}

/// The code of a column's logarithms, if a few normal ranges of one width describe those better
/// than they do its plain values (Box and Cox 1964).
fn skewed_amount(code: &NumberCode, values: &[f64], weights: Option<&[f32]>) -> Option<NumberCode> {
    let logs = code.in_logarithms(values, weights)?;
    let rows = Vec::from_iter((0..values.len()).filter(|&row| values[row] > 0.0));
    let weight = |&row: &usize| weights.map_or(1.0, |all| all[row]);
    let weights = Vec::from_iter(rows.iter().map(weight));
    let total: f64 = weights.iter().map(|&it| f64::from(it)).sum();
    let shares = || weights.iter().map(|&it| f64::from(it) / total);
    let plain = Vec::from_iter(rows.iter().map(|&row| values[row] / code.median));
    let logarithms = Vec::from_iter(plain.iter().map(|value| value.ln()));
    // The negative log-likelihood per row, less a constant.
    let loss = |values: &[f64]| {
        let points = Points::new(values.iter().map(|&it| it as f32).collect(), 1);
        let points = points.block().weighted(Some(&weights));
        let settings = Settings::new(Method::KMeans).restarts(1);
        let fit = settings.fit(&points, RANGES).ok()?;
        let mut sizes = [0.0; RANGES];
        for (range, share) in fit.labels(points).into_iter().zip(shares()) {
            sizes[range?] += share;
        }
        let entropy: f64 = sizes.iter().map(|size| -size * size.ln()).sum();
        Some(fit.objective().ln() / 2.0 + entropy)
    };
    let jacobian: f64 = logarithms.iter().zip(shares()).map(|(a, b)| a * b).sum();
    // Values that are too far apart for `f32` have no plain fit.
    let gain = loss(&plain).unwrap_or(f64::MAX) - loss(&logarithms)? - jacobian;
    (gain.is_finite() && gain > LEAST_GAIN).then_some(logs)
}
