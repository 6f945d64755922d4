//! Lloyd's k-means: each row to its nearest centre, each centre to the mean of its rows.

mod exchange;
mod lloyd;

use icc_kernels::Rule;

pub(super) use self::exchange::best_start;
use super::Fit;
use crate::{Result, problem::Problem, search::minimise};

pub(super) fn fit(problem: &Problem<'_>, clusters: usize) -> Result<Fit> {
    let start = best_start(problem, clusters)?;
    let run = minimise(problem, clusters, start, lloyd::sums)?;
    Ok(Fit::euclidean(run, Rule::Crisp))
}
