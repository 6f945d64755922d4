//! Generalised noise clustering (after Wu, Wu and Jia 2013): a membership is FCM's times PCM's
//! typicality, with PCM's scales.

use super::{Clusterer, Fit, pcm, separately};
use crate::{Result, task::Task};

pub(super) struct Gnc;

impl Clusterer for Gnc {
    fn fit_each(&self, task: &Task<'_>, counts: &[usize]) -> Result<Vec<Fit>> {
        separately(task, counts, |task, clusters| {
            pcm::fit(task, clusters, true)
        })
    }
}
