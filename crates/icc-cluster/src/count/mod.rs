//! How many clusters are really there, and how sure that is.

mod adjust;
mod certainty;
mod mend;
mod noise;
mod reference;
mod rows;
mod separation;
mod stability;
mod valley;

use fcm_core::{Clustering, Method, Settings, distinct_points};
use icc_kernels::Monitor;
use rayon::prelude::*;

pub use self::certainty::{Certainty, Criterion};
use self::separation::{CLEAR, FAINT, Separation, ValleyTest};
pub(super) use self::{
    adjust::{harmful_columns, helpful_logarithms},
    certainty::STABLE,
    mend::crisper,
    rows::TestRows,
    separation::squared_distances,
    stability::stabilities,
};
use crate::Result;

/// Whatever counts were asked for, k-means looks for valleys at these,
const PROBE_COUNTS: [usize; 11] = [2, 3, 4, 6, 8, 11, 15, 20, 27, 36, 48];
/// as far as they leave a cluster this many rows on average.
const PROBE_ROWS: usize = 15;
/// Fewer rows cannot show that there are no clusters.
const LEAST_ROWS_TO_DENY: usize = 20;
/// A fit whose valleys all reach this z-score, between faint and clear, is evidence of structure.
const SUGGESTIVE: f64 = 2.25;
/// Without valleys, a larger count must beat a smaller one's silhouette by this much.
const SILHOUETTE_MARGIN: f64 = 0.02;

/// What the rows say of the fits of a sweep.
pub(super) struct Evidence {
    /// The rows that are tested.
    pub rows: TestRows,
    /// One entry per fit.
    pub separations: Vec<Option<Separation>>,
    /// Valleys divide the rows into at least this many groups.
    pub groups: usize,
    /// A fit that shows that many, if they are several.
    grouping: Option<Separation>,
    /// Whether the rows have no valley, and are no lumpier than one cloud.
    pub is_one_cloud: bool,
}

impl Evidence {
    pub fn gather(fits: &[Clustering], rows: TestRows, monitor: &Monitor) -> Result<Self> {
        let test = rows.valley_test();
        let separations = separations(&test, fits, monitor)?;
        let mut probed = probe(&test, &PROBE_COUNTS, monitor)?;
        let own = most_groups(&separations);
        if own.max(most_groups(&probed)) == 1
            && let Some((_, quiet)) = noise::without_noise(&rows, monitor)?
        {
            probed = probe(&quiet.valley_test(), &PROBE_COUNTS, monitor)?;
        }
        let groups = own.max(most_groups(&probed));
        let mut all = probed.iter().chain(&separations).flatten();
        let grouping = all.find(|it| groups > 1 && it.groups == groups).cloned();
        let is_one_cloud = groups == 1
            && (separations.iter().flatten()).all(|it| it.weakest < SUGGESTIVE)
            && test.rows.rows() >= LEAST_ROWS_TO_DENY
            && !reference::is_lumpy(rows.observed(), &rows.codes(), monitor)?;
        Ok(Self {
            rows,
            separations,
            groups,
            grouping,
            is_one_cloud,
        })
    }

    /// Takes note that `fit` has replaced the one at a position.
    pub fn retest(&mut self, at: usize, fit: &Clustering) {
        self.separations[at] = self.rows.valley_test().separation(fit);
    }

    /// Whether all the valleys of the fit at a position are clear.
    pub fn is_clear(&self, fit: usize) -> bool {
        self.reaches(fit, CLEAR)
    }

    /// The position of the best fit, given the `silhouettes` of those that may win.
    ///
    /// The silhouette tends to merge close clusters, so it chooses only among the fits that show
    /// all of their valleys and have a cluster for every group. If there is none, it chooses among
    /// those that are at least as fine as the last clear one.
    pub fn choose(&self, fits: &[Clustering], silhouettes: &[Option<f64>]) -> Option<usize> {
        let scored = || (0..fits.len()).filter_map(|at| Some((at, silhouettes[at]?)));
        if self.is_one_cloud {
            let fewest = scored().next().map(|(at, _)| at);
            return (fits[0].clusters() == 1).then_some(0).or(fewest);
        }
        let from = |least: usize| scored().filter(move |&(at, _)| fits[at].clusters() >= least);
        let first_within = |margin: f64, counts: Vec<(usize, f64)>| {
            let best = counts.iter().map(|&(_, score)| score).reduce(f64::max)?;
            let found = counts.iter().find(|&&(_, score)| score >= best - margin);
            found.map(|&(at, _)| at)
        };
        let separated = from(self.groups).filter(|&(at, _)| self.reaches(at, FAINT));
        first_within(0.0, separated.collect()).or_else(|| {
            let last = fits[scored().next_back()?.0].clusters();
            let least = match self.groups > last {
                true => last,
                false => most_separated(&self.separations).min(last),
            };
            first_within(SILHOUETTE_MARGIN, from(least).collect())
        })
    }

    fn reaches(&self, fit: usize, bar: f64) -> bool {
        self.separations[fit]
            .as_ref()
            .is_some_and(|separation| separation.weakest >= bar)
    }
}

fn separations(
    test: &ValleyTest<'_>,
    fits: &[Clustering],
    monitor: &Monitor,
) -> Result<Vec<Option<Separation>>> {
    let measure = |fit| {
        monitor.check()?;
        Ok(test.separation(fit))
    };
    fits.par_iter().map(measure).collect()
}

/// The largest count at which every valley is clear, or 1.
fn most_separated(separations: &[Option<Separation>]) -> usize {
    let clear = separations
        .iter()
        .flatten()
        .filter(|it| it.weakest >= CLEAR);
    clear.map(|it| it.clusters).max().unwrap_or(1)
}

/// The most groups that valleys leave in any clear fit, or in two fits of any kind. One alone may
/// have missed a bridge.
fn most_groups(separations: &[Option<Separation>]) -> usize {
    let mut groups = Vec::from_iter(separations.iter().flatten().map(|it| it.groups));
    groups.sort_unstable();
    let confirmed = groups.into_iter().nth_back(1).unwrap_or(1);
    confirmed.max(most_separated(separations))
}

/// How well quick k-means fits at `counts` are separated.
fn probe(
    test: &ValleyTest<'_>,
    counts: &[usize],
    monitor: &Monitor,
) -> Result<Vec<Option<Separation>>> {
    let most = (test.rows.rows() / PROBE_ROWS).clamp(2, counts[counts.len() - 1]);
    let most = distinct_points(&test.rows, most)?;
    let counts = &counts[..counts.partition_point(|&count| count <= most)];
    let settings = Settings::new(Method::KMeans).restarts(1).max_iterations(30);
    let fits = match (settings.monitor(monitor.muted())).fit_each(&test.rows, counts) {
        // Extreme weights may leave a column or a sample no spread that can be measured.
        Err(fcm_core::Error::OutOfRange) => Vec::new(),
        fits => fits?,
    };
    separations(test, &fits, monitor)
}
