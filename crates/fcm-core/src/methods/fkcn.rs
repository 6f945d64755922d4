//! The fuzzy Kohonen clustering network (Tsao, Bezdek and Pal 1994): FCM's update while the
//! fuzzifier falls from m towards 1, `m_t = m − t·(m − 1)/T`.

use icc_kernels::Rule;

use super::{Clusterer, Fit, fcm, separately};
use crate::{
    Result,
    alternate::{Limits, alternate},
    search::best_start,
    task::Task,
};

const DEFAULT_STEPS: usize = 100;

pub(super) struct Fkcn;

impl Clusterer for Fkcn {
    fn fit_each(&self, task: &Task<'_>, counts: &[usize]) -> Result<Vec<Fit>> {
        separately(task, counts, fit)
    }
}

fn fit(task: &Task<'_>, clusters: usize) -> Result<Fit> {
    let limits = Limits {
        max_iterations: task.settings.max_iterations.unwrap_or(DEFAULT_STEPS),
        ..task.limits()
    };
    let rule = |step: usize| Rule::Fuzzy {
        m: task.m - step as f64 * (task.m - 1.0) / limits.max_iterations as f64,
    };
    best_start(
        task,
        clusters,
        |source, start| {
            let pass = |centres: &_, step| fcm::sums(source, centres, &rule(step));
            let run = alternate(start, limits, pass)?;
            let last_rule = rule(run.iterations - 1);
            Ok(Fit::euclidean(run, last_rule))
        },
        |fit| fcm::objective(task, fit),
    )
}
