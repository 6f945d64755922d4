//! Fast generalised noise clustering (after Wu, Wu and Jia 2013): GNC with `η = σ²/(m²·c)`, which
//! needs no FCM run first.

use icc_kernels::Rule;

use super::{Fit, fcm};
use crate::{Result, problem::Problem, search::best_start};

pub(super) fn fit(problem: &Problem<'_>, clusters: usize) -> Result<Fit> {
    let scale =
        problem.scale(problem.spread.variance() / (problem.m * problem.m * clusters as f64));
    let rule = Rule::Typical {
        m: problem.m,
        scales: vec![scale; clusters],
        shared: true,
    };
    best_start(
        problem,
        clusters,
        |source, start| fcm::continue_with(problem, source, start, rule.clone()),
        |fit| fcm::objective(problem, fit),
    )
}
