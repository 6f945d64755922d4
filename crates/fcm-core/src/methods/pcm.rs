//! Possibilistic c-means (Krishnapuram and Keller 1993): `u = 1 / (1 + (d/η)^(1/(m−1)))`.
//!
//! Generalised noise clustering (after Wu, Wu and Jia 2013) has the same scales. Its memberships are
//! `shared`: FCM's times this typicality.

use icc_kernels::{Pass, Points, Rule};

use super::{Fit, fcm};
use crate::{Result, problem::Problem};

/// Runs FCM, takes each cluster's scale from it, and goes on by typicality, `shared` or not.
pub(super) fn fit(problem: &Problem<'_>, clusters: usize, shared: bool) -> Result<Fit> {
    let start = fcm::run(problem, clusters)?.centres;
    let (m, scales) = (problem.m, scales(problem, &start)?);
    fcm::continue_with(
        problem,
        problem.source,
        start,
        Rule::Typical { m, scales, shared },
    )
}

/// `η = Σ u^m · d / Σ u^m` for each cluster, by FCM's memberships.
fn scales(problem: &Problem<'_>, centres: &Points) -> Result<Vec<f32>> {
    let rule = Rule::Fuzzy { m: problem.m };
    let mass = fcm::sums(problem.source, centres, &rule)?.mass;
    let distortions = Pass::new(centres, rule).distortions(problem.source)?;
    let clusters = distortions.chunks(centres.columns()).zip(mass);
    Ok(clusters
        .map(|(distortions, mass)| problem.scale(distortions.iter().sum::<f64>() / mass))
        .collect())
}
