//! Lloyd's k-means: each row to its nearest centre, each centre to the mean of its rows.

mod exchange;
mod lloyd;

use icc_kernels::Rule;

pub(super) use self::exchange::best_start;
use super::{Algorithm, Fit, separately};
use crate::{
    Result,
    problem::Problem,
    search::{finish, minimise},
};

pub(super) struct KMeans;

impl Algorithm for KMeans {
    fn fit_each(&self, problem: &Problem<'_>, counts: &[usize]) -> Result<Vec<Fit>> {
        separately(problem, counts, fit)
    }
}

pub(super) fn fit(problem: &Problem<'_>, clusters: usize) -> Result<Fit> {
    let run = match best_start(problem, clusters)? {
        Some(start) => finish(problem, start, lloyd::sums)?,
        None => minimise(problem, clusters, lloyd::sums)?,
    };
    Ok(Fit::euclidean(run, Rule::Crisp))
}
