//! The clusterers, one file each.

mod agglomerative;
mod divisive;
mod dpc;
pub(crate) mod fcm;
mod fgnc;
mod fkcn;
mod gg;
mod gk;
mod gnc;
mod jwfcm;
mod kmeans;
mod mfcm;
mod nc;
mod pcm;
mod shapes;

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use crate::{Method, Result, fit::Fit, problem::Problem};

pub(crate) trait Algorithm {
    /// One fit for each count of clusters, in order.
    fn fit_each(&self, problem: &Problem<'_>, counts: &[usize]) -> Result<Vec<Fit>>;
}

pub(crate) fn algorithm(method: Method) -> Box<dyn Algorithm> {
    match method {
        Method::Fcm => Box::new(fcm::Fcm),
        Method::KMeans => Box::new(kmeans::KMeans),
        Method::Fkcn => Box::new(fkcn::Fkcn),
        Method::Gk => Box::new(gk::Gk),
        Method::Gg => Box::new(gg::Gg),
        Method::Pcm => Box::new(pcm::Pcm),
        Method::Nc => Box::new(nc::Nc),
        Method::Gnc => Box::new(gnc::Gnc),
        Method::Fgnc => Box::new(fgnc::Fgnc),
        Method::MFcm => Box::new(mfcm::MFcm),
        Method::JwFcm => Box::new(jwfcm::JwFcm),
        Method::Dpc => Box::new(dpc::Dpc),
        Method::Agglomerative(linkage) => Box::new(agglomerative::Agglomerative(linkage)),
        Method::Divisive => Box::new(divisive::Divisive),
    }
}

/// Fits each count by itself, and reports progress.
fn separately(
    problem: &Problem<'_>,
    counts: &[usize],
    fit: impl Fn(&Problem<'_>, usize) -> Result<Fit> + Sync,
) -> Result<Vec<Fit>> {
    let (monitor, total) = (&problem.settings.monitor, counts.len() as u64);
    monitor.report("clustering", 0, total)?;
    let done = AtomicU64::new(0);
    let fit = |&clusters: &usize| {
        let fit = fit(problem, clusters)?;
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
