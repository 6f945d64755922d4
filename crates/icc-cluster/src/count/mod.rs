//! How many clusters are really there, and how sure that is.

mod certainty;
mod noise;
mod reference;
mod separation;
mod stability;
mod valley;

use fcm_core::{Clustering, Method, Settings, distinct_points};
use icc_encoding::{Code, Encoding};
use icc_kernels::{Block, Monitor, Points};
use rayon::prelude::*;

pub use self::certainty::{Certainty, Criterion};
use self::separation::{CLEAR, FAINT, Separation, ValleyTest};
pub(super) use self::{separation::squared_distances, stability::stabilities};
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
    /// One entry per fit.
    pub separations: Vec<Option<Separation>>,
    /// Valleys divide the rows into at least this many groups.
    pub groups: usize,
    /// Whether the rows have no valley, and are no lumpier than one cloud.
    pub is_one_cloud: bool,
}

impl Evidence {
    pub fn gather(
        fits: &[Clustering],
        rows: Block<'_>,
        encoding: &Encoding,
        monitor: &Monitor,
    ) -> Result<Self> {
        let indicators = indicators(encoding);
        let test = ValleyTest::new(rows, &indicators);
        let separations = separations(&test, fits, monitor)?;
        let mut groups = most_groups(fits, &separations).max(probe(&test, &PROBE_COUNTS, monitor)?);
        if groups == 1
            && let Some((_, quiet)) = without_noise(rows, encoding, monitor)?
        {
            let test = ValleyTest::new(quiet.block().weighted(rows.weights()), &indicators);
            groups = probe(&test, &PROBE_COUNTS, monitor)?;
        }
        let is_one_cloud = groups == 1
            && separations
                .iter()
                .flatten()
                .all(|it| it.weakest < SUGGESTIVE)
            && rows.rows() >= LEAST_ROWS_TO_DENY
            && !reference::is_lumpy(rows, &indicators, monitor)?;
        Ok(Self {
            separations,
            groups,
            is_one_cloud,
        })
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
                false => most_separated(fits, &self.separations).min(last),
            };
            first_within(SILHOUETTE_MARGIN, from(least).collect())
        })
    }

    /// Whether no fit has a cluster for every group and all of its valleys.
    pub fn misses_groups(&self, fits: &[Clustering]) -> bool {
        let finds = |at: usize| fits[at].clusters() >= self.groups && self.reaches(at, FAINT);
        self.groups > 1 && !(0..fits.len()).any(finds)
    }

    fn reaches(&self, fit: usize, bar: f64) -> bool {
        self.separations[fit].is_some_and(|separation| separation.weakest >= bar)
    }
}

/// Whether all the valleys of `fit` are clear.
pub(super) fn is_clear(fit: &Clustering, rows: Block<'_>, encoding: &Encoding) -> bool {
    separation(fit, rows, encoding).is_some_and(|it| it.weakest >= CLEAR)
}

pub(super) fn separation(
    fit: &Clustering,
    rows: Block<'_>,
    encoding: &Encoding,
) -> Option<Separation> {
    ValleyTest::new(rows, &indicators(encoding)).separation(fit)
}

/// The columns of noise, if `fit` separates more clusters without them than with them.
pub(super) fn harmful_columns(
    rows: Block<'_>,
    encoding: &Encoding,
    monitor: &Monitor,
    fit: impl Fn(Block<'_>) -> Result<Vec<Clustering>>,
) -> Result<Vec<usize>> {
    let Some((columns, quiet)) = without_noise(rows, encoding, monitor)? else {
        return Ok(Vec::new());
    };
    let separated = |rows: Block<'_>| -> Result<usize> {
        let (fits, test) = (fit(rows)?, ValleyTest::new(rows, &indicators(encoding)));
        Ok(most_separated(&fits, &separations(&test, &fits, monitor)?))
    };
    let without = separated(quiet.block().weighted(rows.weights()))?;
    let helps = without > 1 && without > separated(rows)?;
    Ok(if helps { columns } else { Vec::new() })
}

/// The columns of noise, if there are any, and the rows with those muted.
fn without_noise(
    rows: Block<'_>,
    encoding: &Encoding,
    monitor: &Monitor,
) -> Result<Option<(Vec<usize>, Points)>> {
    let columns = noise::noise_columns(rows, encoding, monitor)?;
    if columns.is_empty() {
        return Ok(None);
    }
    let mut quiet = Points::new(rows.values().to_vec(), rows.columns());
    encoding.mute_points(&columns, &mut quiet);
    Ok(Some((columns, quiet)))
}

/// Whether each coordinate stands for a category.
fn indicators(encoding: &Encoding) -> Vec<bool> {
    let of_column = |code: &Code| vec![matches!(code, Code::Category(_)); code.width()];
    encoding.codes().iter().flat_map(of_column).collect()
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
fn most_separated(fits: &[Clustering], separations: &[Option<Separation>]) -> usize {
    let clear = |(fit, separation): (&Clustering, &Option<Separation>)| {
        ((*separation)?.weakest >= CLEAR).then_some(fit.clusters())
    };
    let counts = fits.iter().zip(separations).filter_map(clear);
    counts.max().unwrap_or(1)
}

/// The most groups that valleys leave in any clear fit, or in two fits of any kind. One alone may
/// have missed a bridge.
fn most_groups(fits: &[Clustering], separations: &[Option<Separation>]) -> usize {
    let mut groups = Vec::from_iter(separations.iter().flatten().map(|it| it.groups));
    groups.sort_unstable();
    let confirmed = groups.into_iter().nth_back(1).unwrap_or(1);
    confirmed.max(most_separated(fits, separations))
}

/// The most groups that quick k-means fits find at `counts`.
fn probe(test: &ValleyTest<'_>, counts: &[usize], monitor: &Monitor) -> Result<usize> {
    let most = (test.rows.rows() / PROBE_ROWS).clamp(2, counts[counts.len() - 1]);
    let most = distinct_points(&test.rows, most)?;
    let counts = &counts[..counts.partition_point(|&count| count <= most)];
    let settings = Settings::new(Method::KMeans).restarts(1).max_iterations(30);
    let fits = match (settings.monitor(monitor.muted())).fit_each(&test.rows, counts) {
        // Extreme weights may leave a column or a sample no spread that can be measured.
        Err(fcm_core::Error::OutOfRange) => Vec::new(),
        fits => fits?,
    };
    Ok(most_groups(&fits, &separations(test, &fits, monitor)?))
}
