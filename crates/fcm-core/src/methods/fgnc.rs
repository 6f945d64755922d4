//! Fast generalised noise clustering (after Wu, Wu and Jia 2013): GNC with `η = σ²/(m²·c)`, which
//! needs no FCM run first.

use icc_kernels::Rule;

use super::{Clusterer, Fit, fcm, separately};
use crate::{Result, search::best_start, task::Task};

pub(super) struct Fgnc;

impl Clusterer for Fgnc {
    fn fit_each(&self, task: &Task<'_>, counts: &[usize]) -> Result<Vec<Fit>> {
        separately(task, counts, |task, clusters| {
            let scale = task.scale(task.spread.variance() / (task.m * task.m * clusters as f64));
            let rule = Rule::Typical {
                m: task.m,
                scales: vec![scale; clusters],
                shared: true,
            };
            best_start(
                task,
                clusters,
                |source, start| fcm::continue_with(task, source, start, rule.clone()),
                |fit| fcm::objective(task, fit),
            )
        })
    }
}
