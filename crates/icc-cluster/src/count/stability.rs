//! How well each cluster comes back when the rows are resampled (Hennig 2007).

use fcm_core::{Clustering, Error, Settings};
use icc_kernels::{Block, random_stream};
use rand::RngExt;
use rayon::prelude::*;

use crate::Result;

const RESAMPLES: u64 = 10;
/// Only the labels of a refit are read, and those settle long before its centres do.
const TOLERANCE: f64 = 1e-3;
/// Keeps these random numbers apart from those of the restarts.
const FIRST_STREAM: u64 = 1 << 62;

/// For each cluster, the mean over bootstrap fits of its Jaccard overlap with the most similar
/// cluster of that fit. `None` if it has none of `rows`, or no resample can be fitted.
pub(crate) fn stabilities(
    fit: &Clustering,
    settings: &Settings,
    rows: Block<'_>,
    seed: u64,
) -> Result<Vec<Option<f64>>> {
    let (clusters, labels) = (fit.clusters(), fit.labels(rows));
    let settings = settings.clone().tolerance(TOLERANCE);
    let refit = |resample: u64| -> Result<Option<Vec<f64>>> {
        let mut random = random_stream(seed, FIRST_STREAM + resample);
        let mut weights = vec![0.0; rows.rows()];
        for _ in 0..rows.rows() {
            let row = random.random_range(0..rows.rows());
            weights[row] += rows.weight(row);
        }
        let drawn = Vec::from_iter((0..rows.rows()).filter(|&row| weights[row] > 0.0));
        weights.retain(|&weight| weight > 0.0);
        let points = rows.select(&drawn);
        let drawn = points.block().weighted(Some(&weights));
        match settings.fit(&drawn, clusters) {
            Ok(again) => Ok(Some(overlaps(rows, &labels, &again.labels(rows), clusters))),
            Err(Error::Interrupted(cause)) => Err(cause.into()),
            // A resample may lack what the method needs, such as enough distinct rows.
            Err(_) => Ok(None),
        }
    };
    let refits = (0..RESAMPLES).into_par_iter().map(refit);
    let refits: Vec<_> = refits.collect::<Result<_>>()?;
    let mean = |cluster: usize| {
        let overlaps = || refits.iter().flatten().map(|overlaps| overlaps[cluster]);
        let mean = overlaps().sum::<f64>() / overlaps().count() as f64;
        (mean.is_finite() && labels.contains(&Some(cluster))).then_some(mean)
    };
    Ok((0..clusters).map(mean).collect())
}

/// Each cluster's largest Jaccard index with any cluster of `others`.
pub(super) fn overlaps(
    rows: Block<'_>,
    labels: &[Option<usize>],
    others: &[Option<usize>],
    clusters: usize,
) -> Vec<f64> {
    let mut shared = std::collections::BTreeMap::new();
    let mut sizes = [vec![0.0; clusters], vec![0.0; clusters]];
    for (row, (&own, &other)) in labels.iter().zip(others).enumerate() {
        let weight = f64::from(rows.weight(row));
        for (sizes, label) in sizes.iter_mut().zip([own, other]) {
            label.into_iter().for_each(|label| sizes[label] += weight);
        }
        if let Some(pair) = own.zip(other) {
            *shared.entry(pair).or_insert(0.0) += weight;
        }
    }
    let mut best = vec![0.0_f64; clusters];
    for ((own, other), both) in shared {
        best[own] = best[own].max(both / (sizes[0][own] + sizes[1][other] - both));
    }
    best
}
