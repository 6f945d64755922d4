//! Fuzzy c-means (Bezdek 1981): `u_ij = 1 / Σ_k (d_ij/d_kj)^(1/(m−1))`, centres weighted by `u^m`.

use icc_kernels::{Pass, Points, Rule, Source, Sums, Weighting};

use super::{Fit, kmeans};
use crate::{
    Result,
    alternate::{Run, alternate},
    problem::Problem,
    search::minimise,
};

pub(super) fn fit(problem: &Problem<'_>, clusters: usize) -> Result<Fit> {
    let rule = Rule::Fuzzy { m: problem.m };
    Ok(Fit::euclidean(run(problem, clusters)?, rule))
}

/// The best FCM run, from which several other methods start. A costly one starts from k-means, whose
/// passes are several times as fast.
pub(crate) fn run(problem: &Problem<'_>, clusters: usize) -> Result<Run> {
    let rule = Rule::Fuzzy { m: problem.m };
    let pass = |source: &dyn Source, centres: &Points, precision| {
        let pass = Pass::new(centres, rule.clone()).precision(precision);
        Ok(pass.run(source, Weighting::Powered)?)
    };
    minimise(
        problem,
        clusters,
        kmeans::best_start(problem, clusters)?,
        pass,
    )
}

/// One pass with Euclidean distances.
pub(super) fn sums(source: &dyn Source, centres: &Points, rule: &Rule) -> Result<Sums> {
    Ok(Pass::new(centres, rule.clone()).run(source, Weighting::Powered)?)
}

/// Iterates plainly from `start` under another membership rule.
pub(super) fn continue_with(
    problem: &Problem<'_>,
    source: &dyn Source,
    start: Points,
    rule: Rule,
) -> Result<Fit> {
    let run = alternate(start, problem.limits(), |centres, _| {
        sums(source, centres, &rule)
    })?;
    Ok(Fit::euclidean(run, rule))
}

/// FCM's objective on the sample at another method's centres, by which its restarts are ranked.
pub(super) fn objective(problem: &Problem<'_>, fit: &Fit) -> Result<f64> {
    let rule = Rule::Fuzzy { m: problem.m };
    Ok(sums(&problem.sample(), &fit.run.centres, &rule)?.objective)
}
