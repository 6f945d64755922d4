//! Starting a fit again where the valleys put its centres.
//!
//! The lowest objective may split a large cluster and merge small ones, and a large cluster draws
//! fuzzy centres away from small ones. A start at the groups' means mends the first, and a smaller
//! fuzzifier the second.

use fcm_core::{Clustering, Settings, step};
use icc_kernels::{Block, Points, Sums};

use super::{CLEAR, Evidence, FAINT, STABLE, Separation, stability::overlaps};
use crate::Result;

/// The fuzzifiers that are tried, each crisper than the last.
const FUZZIFIERS: usize = 3;

/// How well a fit shows the groups, from worst to best.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Match {
    None,
    /// Its valleys are clear, though its clusters are not the groups.
    OtherClusters,
    Faint,
    Clear,
}

/// The much smaller fuzzifier that is tried where `m` fails.
pub(crate) fn crisper(m: f64) -> f64 {
    1.0 + (m - 1.0) / 5.0
}

impl Evidence {
    /// A fit that shows the groups better than any of `fits`, and the position of its
    /// count. Its fuzzifier is theirs or, if it `may_lower_m`, a [`crisper`] one.
    pub fn mended(
        &self,
        fits: &[Clustering],
        settings: &Settings,
        may_lower_m: bool,
    ) -> Result<Option<(usize, Clustering)>> {
        let at = fits.iter().position(|fit| fit.clusters() == self.groups);
        let has_finer = |&at: &usize| (at + 1..fits.len()).any(|finer| self.reaches(finer, FAINT));
        let Some((at, groups)) = at.filter(|at| !has_finer(at)).zip(self.grouping.as_ref()) else {
            return Ok(None);
        };
        let points = self.rows.completed();
        let labels = Vec::from_iter(groups.group_of_row.iter().copied().map(Some));
        let judge = |fit: &Clustering, separation: Option<&Separation>| {
            let overlaps = overlaps(points, &labels, &fit.labels(points), self.groups);
            let is_same = overlaps.iter().all(|&overlap| overlap >= STABLE);
            match (separation.map_or(0.0, |it| it.weakest), is_same) {
                (CLEAR.., true) => Match::Clear,
                (FAINT.., true) => Match::Faint,
                (CLEAR.., false) => Match::OtherClusters,
                _ => Match::None,
            }
        };
        let (mut best, mut found) = (judge(&fits[at], self.separations[at].as_ref()), None);
        let lower = |m: &Option<f64>| m.filter(|_| may_lower_m).map(|m| Some(crisper(m)));
        for m in std::iter::successors(Some(fits[at].m()), lower).take(FUZZIFIERS) {
            if best == Match::Clear {
                break;
            }
            let settings = settings.clone().m(m).start(means(points, groups));
            let fit = settings.fit(&points, self.groups)?;
            let verdict = judge(&fit, self.rows.valley_test().separation(&fit).as_ref());
            if verdict > best {
                (best, found) = (verdict, Some((at, fit)));
            }
        }
        Ok(found)
    }
}

/// The mean of each group's rows.
fn means(rows: Block<'_>, grouping: &Separation) -> Points {
    let mut sums = Sums::zeros(grouping.groups, rows.columns());
    for (row, &group) in grouping.group_of_row.iter().enumerate() {
        sums.add_row(group, rows.row(row), rows.weight(row).into());
    }
    step(&Points::zeros(grouping.groups, rows.columns()), &sums).centres
}
