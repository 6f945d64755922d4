//! Noise clustering (Davé 1991): FCM with one more cluster, at squared distance δ² from every row.

use icc_kernels::{Points, Rule};

use super::{Fit, fcm};
use crate::{Result, problem::Problem};

pub(super) fn fit(problem: &Problem<'_>, clusters: usize) -> Result<Fit> {
    let start = fcm::run(problem, clusters)?.centres;
    let given = problem.settings.noise_distance.map(|delta| delta * delta);
    let distance = problem.scale(given.unwrap_or_else(|| mean_distance(problem, &start)));
    let rule = Rule::Noise {
        m: problem.m,
        distance,
    };
    fcm::continue_with(problem, problem.source, start, rule)
}

/// The mean squared distance between a row and a centre: σ², plus that of the centres from the mean.
fn mean_distance(problem: &Problem<'_>, centres: &Points) -> f64 {
    let coordinates = centres
        .values()
        .iter()
        .zip(problem.spread.mean.iter().cycle());
    let squares = coordinates.map(|(&value, mean)| (f64::from(value) - mean).powi(2));
    problem.spread.variance() + squares.sum::<f64>() / centres.rows() as f64
}
