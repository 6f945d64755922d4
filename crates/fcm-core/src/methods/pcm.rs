//! Possibilistic c-means (Krishnapuram and Keller 1993): `u = 1 / (1 + (d/η)^(1/(m−1)))`.

use icc_kernels::{Pass, Points, Rule};

use super::{Clusterer, Fit, fcm, separately};
use crate::{Result, task::Task};

pub(super) struct Pcm;

impl Clusterer for Pcm {
    fn fit_each(&self, task: &Task<'_>, counts: &[usize]) -> Result<Vec<Fit>> {
        separately(task, counts, |task, clusters| fit(task, clusters, false))
    }
}

/// Runs FCM, takes each cluster's scale from it, and goes on by typicality, `shared` or not.
pub(super) fn fit(task: &Task<'_>, clusters: usize, shared: bool) -> Result<Fit> {
    let start = fcm::run(task, clusters)?.centres;
    let (m, scales) = (task.m, scales(task, &start)?);
    fcm::continue_with(
        task,
        task.source,
        start,
        Rule::Typical { m, scales, shared },
    )
}

/// `η = Σ u^m · d / Σ u^m` for each cluster, by FCM's memberships.
fn scales(task: &Task<'_>, centres: &Points) -> Result<Vec<f32>> {
    let rule = Rule::Fuzzy { m: task.m };
    let mass = fcm::sums(task.source, centres, &rule)?.mass;
    let distortions = Pass::new(centres, rule).distortions(task.source)?;
    let clusters = distortions.chunks(centres.columns()).zip(mass);
    Ok(clusters
        .map(|(distortions, mass)| task.scale(distortions.iter().sum::<f64>() / mass))
        .collect())
}
