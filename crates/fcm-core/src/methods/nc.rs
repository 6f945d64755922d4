//! Noise clustering (Davé 1991): FCM with one more cluster, at squared distance δ² from every row.

use icc_kernels::{Points, Rule};

use super::{Clusterer, Fit, fcm, separately};
use crate::{Result, task::Task};

pub(super) struct Nc;

impl Clusterer for Nc {
    fn fit_each(&self, task: &Task<'_>, counts: &[usize]) -> Result<Vec<Fit>> {
        separately(task, counts, |task, clusters| {
            let start = fcm::run(task, clusters)?.centres;
            let given = task.settings.noise_distance.map(|delta| delta * delta);
            let distance = task.scale(given.unwrap_or_else(|| mean_distance(task, &start)));
            let rule = Rule::Noise {
                m: task.m,
                distance,
            };
            fcm::continue_with(task, task.source, start, rule)
        })
    }
}

/// The mean squared distance between a row and a centre: σ², plus that of the centres from the mean.
fn mean_distance(task: &Task<'_>, centres: &Points) -> f64 {
    let coordinates = centres.values().iter().zip(task.spread.mean.iter().cycle());
    let squares = coordinates.map(|(&value, mean)| (f64::from(value) - mean).powi(2));
    task.spread.variance() + squares.sum::<f64>() / centres.rows() as f64
}
