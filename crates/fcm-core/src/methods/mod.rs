//! The clusterers, one file each.

mod fcm;
mod kmeans;

use std::sync::atomic::{AtomicU64, Ordering};

use icc_kernels::Rule;
use rayon::prelude::*;

use crate::{Method, Result, alternate::Run, assigner::Assigner, task::Task};

/// What a clusterer finds.
pub(crate) struct Fit {
    pub(crate) run: Run,
    pub(crate) assigner: Assigner,
}

impl Fit {
    fn euclidean(run: Run, rule: Rule) -> Self {
        let assigner = Assigner::Euclidean(rule);
        Self { run, assigner }
    }
}

pub(crate) trait Clusterer {
    /// One fit for each count of clusters, in order.
    fn fit_each(&self, task: &Task<'_>, counts: &[usize]) -> Result<Vec<Fit>>;
}

pub(crate) fn clusterer(method: Method) -> Box<dyn Clusterer> {
    match method {
        Method::Fcm => Box::new(fcm::Fcm),
        Method::KMeans => Box::new(kmeans::KMeans),
    }
}

/// Fits each count by itself, and reports progress.
fn separately(
    task: &Task<'_>,
    counts: &[usize],
    fit: impl Fn(&Task<'_>, usize) -> Result<Fit> + Sync,
) -> Result<Vec<Fit>> {
    let (monitor, total) = (&task.settings.monitor, counts.len() as u64);
    monitor.report("clustering", 0, total)?;
    let done = AtomicU64::new(0);
    let fit = |&clusters: &usize| {
        let fit = fit(task, clusters)?;
        monitor.report(
            "clustering",
            done.fetch_add(1, Ordering::Relaxed) + 1,
            total,
        )?;
        Ok(fit)
    };
    // Passes over many rows fill the threads by themselves, and a file is best read by one scan.
    if task.is_sampled() || task.source.in_memory().is_none() {
        counts.iter().map(fit).collect()
    } else {
        counts.par_iter().map(fit).collect()
    }
}
