//! The fuzzy Kohonen clustering network (Tsao, Bezdek and Pal 1994): FCM's update while the
//! fuzzifier falls from m towards 1, `m_t = m − t·(m − 1)/T`.

use icc_kernels::Rule;

use super::{Fit, fcm};
use crate::{
    Result,
    alternate::{Limits, alternate},
    problem::Problem,
    search::best_start,
};

const DEFAULT_STEPS: usize = 100;

pub(super) fn fit(problem: &Problem<'_>, clusters: usize) -> Result<Fit> {
    let limits = Limits {
        max_iterations: problem.settings.max_iterations.unwrap_or(DEFAULT_STEPS),
        ..problem.limits()
    };
    let rule = |step: usize| Rule::Fuzzy {
        m: problem.m - step as f64 * (problem.m - 1.0) / limits.max_iterations as f64,
    };
    best_start(
        problem,
        clusters,
        |source, start| {
            let pass = |centres: &_, step| fcm::sums(source, centres, &rule(step));
            let run = alternate(start, limits, pass)?;
            let last_rule = rule(run.iterations - 1);
            Ok(Fit::euclidean(run, last_rule))
        },
        |fit| fcm::objective(problem, fit),
    )
}
