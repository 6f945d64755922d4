//! What a user should know before trusting a clustering.

use std::{collections::BTreeSet, ops::RangeInclusive};

use fcm_core::{Clustering, Method};
use icc_kernels::{Sample, Source};
use serde::Serialize;

use crate::{
    Certainty, Clusterer, Criterion, Result, Summary,
    selection::{Selection, working_m},
};

/// A caution about a clustering. It prints as a sentence.
#[derive(Clone, Debug, PartialEq, Serialize, thiserror::Error)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Finding {
    /// The rows are like one cloud, with no valley between any of its parts.
    #[error(
        "there is no evidence of clusters: the rows are like one cloud, so any division of them is \
         only a convenience"
    )]
    NoEvidence,
    /// The rows may have structure, but it singles out none of the counts that were tried.
    #[error("no count of clusters stands out; choose the one whose profiles are of most use")]
    NoClearCount,
    /// At some counts, every row belongs equally to every cluster.
    #[error(
        "with {} clusters the fit collapsed at m = {m}: all centres coincide; {}",
        joined(counts.iter().copied()), fuzzifier_advice(*working_m)
    )]
    Collapsed {
        /// Those counts. They are passed over, unless there is no other.
        counts: Vec<usize>,
        /// The fuzzifier that caused it.
        m: f64,
        /// A fuzzifier that was tried and does not.
        working_m: Option<f64>,
    },
    /// The best count is the first or last of those tried.
    #[error("the best count, {clusters}, is at the {} counts", match upper {
        true => "upper edge of the range; try larger",
        false => "lower edge of the range; try smaller",
    })]
    EdgeOfRange {
        /// That count.
        clusters: usize,
        /// Whether it is the last.
        upper: bool,
    },
    /// Valleys divide the rows into more groups than the last count tried.
    #[error(
        "the rows fall into at least {groups} separate groups, and the range ends at {clusters}; \
         try larger counts, such as {clusters}..{}", 2 * groups
    )]
    MoreLikely {
        /// The last count.
        clusters: usize,
        /// The groups that were found.
        groups: usize,
    },
    /// The sweep stopped early, for want of rows or of distinct ones.
    #[error(
        "the sweep stopped at {clusters} clusters, as there are too few distinct rows for more"
    )]
    FewDistinctRows {
        /// The last count tried.
        clusters: usize,
    },
    /// Most rows were marked as noise, so the indices describe the few others.
    #[error(
        "{:.0}% of the rows are marked as noise, and the indices describe only the rest",
        100.0 * share
    )]
    MostlyNoise {
        /// Their share of all rows.
        share: f64,
    },
    /// Some clusters have come to be one.
    #[error(
        "clusters {} share centres; try fewer clusters, a smaller m or another method",
        joined(BTreeSet::from_iter(pairs.iter().flat_map(|&(a, b)| [a + 1, b + 1])))
    )]
    Coincident {
        /// The pairs with one centre.
        pairs: Vec<(usize, usize)>,
    },
    /// The chosen fit reached its iteration limit.
    #[error("the fit stopped at its limit of {iterations} iterations, before it converged")]
    NotConverged {
        /// That limit.
        iterations: usize,
    },
    /// Some clusters are no row's largest membership.
    #[error(
        "no row has its largest membership in cluster {}; try fewer clusters",
        joined(clusters.iter().map(|cluster| cluster + 1))
    )]
    EmptyClusters {
        /// Those clusters.
        clusters: Vec<usize>,
    },
}

/// The findings on a sweep, the gravest first.
pub(crate) fn findings(selection: &Selection<'_>, summary: &Summary) -> Result<Vec<Finding>> {
    let (clusterer, sweep) = (&selection.clusterer, &selection.sweep);
    let fits = &sweep.fits;
    let mut findings = Vec::new();
    let (clusters, range) = (summary.clusters, &clusterer.counts);
    let last = fits[fits.len() - 1].clusters();
    let is_sweep = fits.len() > 1;
    match summary.certainty {
        Certainty::NoEvidence => findings.push(Finding::NoEvidence),
        Certainty::Unclear
            if is_sweep && summary.index == Criterion::Auto && summary.separate_groups <= last =>
        {
            findings.push(Finding::NoClearCount);
        }
        _ => {}
    }
    findings.extend(collapse_finding(
        clusterer,
        sweep.rows,
        &sweep.sample,
        fits,
    )?);
    if last < *range.end() {
        findings.push(Finding::FewDistinctRows { clusters: last });
    }
    // Without structure, a wider range would only find another meaningless best.
    if is_sweep
        && !matches!(
            findings.first(),
            Some(Finding::NoEvidence | Finding::NoClearCount)
        )
    {
        findings.extend(range_finding(range, last, summary));
    }
    let share = summary.noise / (summary.noise + summary.sizes.iter().sum::<f64>());
    if share > 0.5 {
        findings.push(Finding::MostlyNoise { share });
    }
    findings.extend(findings_of_fit(&fits[clusters - fits[0].clusters()]));
    let empty: Vec<usize> = (0..clusters)
        .filter(|&cluster| summary.sizes[cluster] == 0.0)
        .collect();
    if !empty.is_empty() && !summary.collapsed {
        findings.push(Finding::EmptyClusters { clusters: empty });
    }
    Ok(findings)
}

/// Names those `fits` that collapsed, if any did. An m that works is sought on the `sample`.
pub(crate) fn collapse_finding(
    clusterer: &Clusterer,
    rows: &dyn Source,
    sample: &Sample,
    fits: &[Clustering],
) -> Result<Option<Finding>> {
    let collapsed = Vec::from_iter(fits.iter().filter(|fit| fit.collapsed()));
    let Some((fit, m)) = collapsed.last().and_then(|fit| Some((fit, fit.m()?))) else {
        return Ok(None);
    };
    Ok(Some(Finding::Collapsed {
        counts: collapsed.iter().map(|fit| fit.clusters()).collect(),
        m,
        working_m: working_m(clusterer, rows, sample, fit)?,
    }))
}

/// The findings that need no rows.
pub(crate) fn findings_of_fit(fit: &Clustering) -> impl Iterator<Item = Finding> {
    let (pairs, iterations) = (fit.coincident_centres(), fit.iterations());
    let coincident =
        (!pairs.is_empty() && !fit.collapsed()).then_some(Finding::Coincident { pairs });
    // FKCN is meant to run to the end of its schedule.
    let cut_short = !fit.converged() && fit.method() != Method::Fkcn;
    coincident
        .into_iter()
        .chain(cut_short.then_some(Finding::NotConverged { iterations }))
}

/// A sign that the best count lies outside `range`.
fn range_finding(range: &RangeInclusive<usize>, last: usize, summary: &Summary) -> Option<Finding> {
    let (clusters, groups) = (summary.clusters, summary.separate_groups);
    if groups > last {
        return Some(Finding::MoreLikely {
            clusters: last,
            groups,
        });
    }
    // Whether one cluster would do better than two is what `NoEvidence` tells.
    let upper = clusters == *range.end();
    let is_edge = upper || (clusters == *range.start() && clusters > 2);
    is_edge.then_some(Finding::EdgeOfRange { clusters, upper })
}

pub(crate) fn fuzzifier_advice(working_m: Option<f64>) -> String {
    match working_m {
        Some(m) => format!("m = {m} works"),
        None => "no smaller m that was tried works, so try another method".to_owned(),
    }
}

fn joined(numbers: impl IntoIterator<Item = usize>) -> String {
    numbers
        .into_iter()
        .map(|number| number.to_string())
        .collect::<Vec<_>>()
        .join(", ")
}
