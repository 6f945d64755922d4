//! Generalised noise clustering (after Wu, Wu and Jia 2013): a membership is FCM's times PCM's
//! typicality, with PCM's scales.

use super::{Algorithm, Fit, pcm, separately};
use crate::{Result, problem::Problem};

pub(super) struct Gnc;

impl Algorithm for Gnc {
    fn fit_each(&self, problem: &Problem<'_>, counts: &[usize]) -> Result<Vec<Fit>> {
        separately(problem, counts, |problem, clusters| {
            pcm::fit(problem, clusters, true)
        })
    }
}
