//! The clusterers, one file each.

mod agglomerative;
mod divisive;
mod dpc;
pub(crate) mod fcm;
mod fgnc;
mod fkcn;
mod gg;
mod gk;
mod jwfcm;
mod kmeans;
mod mfcm;
mod nc;
mod pcm;
mod shapes;

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use crate::{Method, Result, fit::Fit, problem::Problem};

/// One fit for each count of clusters, in order.
pub(crate) fn fit_each(problem: &Problem<'_>, counts: &[usize]) -> Result<Vec<Fit>> {
    match problem.settings.method {
        Method::Fcm => separately(problem, counts, |count| fcm::fit(problem, count)),
        Method::KMeans => separately(problem, counts, |count| kmeans::fit(problem, count)),
        Method::Fkcn => separately(problem, counts, |count| fkcn::fit(problem, count)),
        Method::Pcm => separately(problem, counts, |count| pcm::fit(problem, count, false)),
        Method::Gnc => separately(problem, counts, |count| pcm::fit(problem, count, true)),
        Method::Nc => separately(problem, counts, |count| nc::fit(problem, count)),
        Method::Fgnc => separately(problem, counts, |count| fgnc::fit(problem, count)),
        Method::Gk => gk::fit_each(problem, counts),
        Method::Gg => gg::fit_each(problem, counts),
        Method::MFcm => mfcm::fit_each(problem, counts),
        Method::JwFcm => jwfcm::fit_each(problem, counts),
        Method::Dpc => dpc::fit_each(problem, counts),
        Method::Agglomerative(linkage) => agglomerative::fit_each(problem, counts, linkage),
        Method::Divisive => divisive::fit_each(problem, counts),
    }
}

/// Fits each count by itself, and reports progress.
fn separately(
    problem: &Problem<'_>,
    counts: &[usize],
    fit: impl Fn(usize) -> Result<Fit> + Sync,
) -> Result<Vec<Fit>> {
    let (monitor, total) = (&problem.settings.monitor, counts.len() as u64);
    monitor.report("clustering", 0, total)?;
    let done = AtomicU64::new(0);
    let fit = |&clusters: &usize| {
        let fit = fit(clusters)?;
        monitor.report(
            "clustering",
            done.fetch_add(1, Ordering::Relaxed) + 1,
            total,
        )?;
        Ok(fit)
    };
    // Passes over many rows fill the threads by themselves, and a file is best read by one scan.
    if problem.is_sampled() || problem.source.in_memory().is_none() {
        counts.iter().map(fit).collect()
    } else {
        counts.par_iter().map(fit).collect()
    }
}
