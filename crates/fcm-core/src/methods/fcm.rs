//! Fuzzy c-means (Bezdek 1981): `u_ij = 1 / Σ_k (d_ij/d_kj)^(1/(m−1))`, centres weighted by `u^m`.

use icc_kernels::{Pass, Points, Rule, Source, Sums, Weighting};

use super::{Clusterer, Fit, separately};
use crate::{Result, alternate::Run, search::minimise, task::Task};

pub(super) struct Fcm;

impl Clusterer for Fcm {
    fn fit_each(&self, task: &Task<'_>, counts: &[usize]) -> Result<Vec<Fit>> {
        separately(task, counts, |task, clusters| {
            let rule = Rule::Fuzzy { m: task.m };
            Ok(Fit::euclidean(run(task, clusters)?, rule))
        })
    }
}

/// The best FCM run, from which several other methods start.
pub(super) fn run(task: &Task<'_>, clusters: usize) -> Result<Run> {
    let rule = Rule::Fuzzy { m: task.m };
    minimise(task, clusters, |source, centres| {
        sums(source, centres, &rule)
    })
}

/// One pass with Euclidean distances.
pub(super) fn sums(source: &dyn Source, centres: &Points, rule: &Rule) -> Result<Sums> {
    Ok(Pass::new(centres, rule.clone()).run(source, Weighting::Powered)?)
}
