//! Fitting each count, scoring the fits and choosing one.

use std::borrow::Cow;

use fcm_core::{Clustering, Method, automatic_m, distinct_points};
use icc::{Index, Kind, Partition};
use icc_encoding::Encoding;
use icc_kernels::{Block, Points, Sample, Source, map_in_order, random_stream};
use icc_table::Text;

use crate::{
    ClusterError, Clusterer, Criterion, Result, SAMPLE_ROWS,
    count::{Evidence, is_clear},
    rows::{PIECE_ROWS, number},
};

/// Keeps the sample's random numbers apart from those of the restarts.
const SAMPLE_STREAM: u64 = u64::MAX - 1;

/// One clusterer on one set of rows.
pub(crate) struct Sweep<'a> {
    pub clusterer: &'a Clusterer,
    source: &'a dyn Source,
    truth: Option<&'a Text>,
    /// At most [`SAMPLE_ROWS`] rows.
    pub sample: Sample,
}

impl<'a> Sweep<'a> {
    pub fn new(
        clusterer: &'a Clusterer,
        source: &'a dyn Source,
        truth: Option<&'a Text>,
    ) -> Result<Self> {
        let sample = draw_sample(source, SAMPLE_ROWS, clusterer.seed)?;
        Ok(Self {
            clusterer,
            source,
            truth,
            sample,
        })
    }

    /// One fit for each count that the rows allow, in ascending order.
    pub fn fit(&self) -> Result<Vec<Clustering>> {
        let (&from, &to) = (self.clusterer.counts.start(), self.clusterer.counts.end());
        // M-FCM needs a row that is not a centre, to estimate a covariance.
        let spare = usize::from(self.clusterer.method == Method::MFcm);
        // As clusters shrink to single rows, most indices come to look perfect.
        let weight = self.sample.weights.iter().flatten().sum::<f32>() as usize;
        let rows = match self.sample.rows.len() {
            SAMPLE_ROWS => self.source.rows(),
            rows => rows,
        };
        let to = to.min(rows.max(weight) / 2);
        let last = distinct_points(self.source, to + spare)?.saturating_sub(spare);
        let counts: Vec<usize> = (from..=last.max(from)).collect();
        Ok(self.clusterer.settings.fit_each(self.source, &counts)?)
    }

    /// Every row's cluster under a method without centres. Each costs a search among the training
    /// rows, which the passes of the indices should not repeat.
    pub fn costly_labels(&self, fit: &Clustering) -> Result<Option<Vec<u32>>> {
        if fit.method().has_centres() {
            return Ok(None);
        }
        let mut labels = Vec::with_capacity(self.source.rows());
        let label = |_, piece: Block<'_>| fit.labels(piece);
        map_in_order(self.source, PIECE_ROWS, label, |piece| {
            labels.extend(piece.iter().map(number))
        })?;
        // Labels cannot tell of an empty last cluster.
        Ok(labels
            .contains(&(fit.clusters() as u32 - 1))
            .then_some(labels))
    }

    /// Shows `score` the partition that a fit makes of the rows, whose `labels` may be known.
    pub fn with_partition<T>(
        &self,
        fit: &Clustering,
        labels: Option<&[u32]>,
        score: impl FnOnce(&Partition<'_>) -> Result<T>,
    ) -> Result<T> {
        let memberships = |rows: Block<'_>| memberships_without_noise(fit, rows);
        let mut partition = match (labels, fit.m()) {
            (Some(labels), _) => Partition::crisp(self.source, labels)?,
            (_, Some(m)) if fit.method() == Method::Fcm => {
                Partition::around(self.source, fit.centres(), m)
            }
            (_, m) => Partition::computed(self.source, fit.clusters(), &memberships)
                .fuzzifier(m.unwrap_or(2.0)),
        };
        partition = if self.clusterer.exact {
            partition.monitor(&self.clusterer.monitor)
        } else {
            partition
                .monitor(&self.clusterer.monitor.muted())
                .pairs_within(&self.sample)
        };
        if let Some(truth) = self.truth {
            partition = partition.truth(truth.codes())?;
        }
        score(&partition)
    }

    /// The indices that are worth reporting, other than the pairwise ones.
    pub fn streamed_indices(&self) -> Vec<Index> {
        let applies = |index: &Index| match index.kind() {
            Kind::Linear => true,
            Kind::Pairwise => false,
            Kind::External => self.truth.is_some(),
        };
        Index::ALL.into_iter().filter(applies).collect()
    }

    /// Each fit's value of the index that chooses.
    pub fn selecting_scores(&self, fits: &[Clustering]) -> Result<Vec<Option<f64>>> {
        let score = |fit| {
            self.with_partition(fit, None, |partition| {
                Ok(partition.score(self.clusterer.criterion.index())?)
            })
        };
        fits.iter().map(score).collect()
    }

    /// The position of the best fit that has not collapsed, leaving out `except`.
    pub fn best(
        &self,
        fits: &[Clustering],
        scores: &[Option<f64>],
        except: Option<usize>,
    ) -> Option<usize> {
        let eligible =
            |at: usize| scores[at].filter(|_| !fits[at].collapsed() && Some(at) != except);
        let direction = self.clusterer.criterion.index().direction();
        direction.best((0..fits.len()).map(eligible))
    }

    /// What the sample says of the fits.
    pub fn evidence(&self, fits: &[Clustering], encoding: &Encoding) -> Result<Evidence> {
        Evidence::gather(fits, self.sample.block(), encoding, &self.clusterer.monitor)
    }

    /// The same clusterer with a much smaller fuzzifier, if that finds separate groups which these
    /// fits miss. Large clusters draw fuzzy centres away from small ones.
    pub fn crisper(
        &self,
        fits: &[Clustering],
        evidence: &Evidence,
        encoding: &Encoding,
    ) -> Result<Option<Clusterer>> {
        const CRISPER: f64 = 5.0;
        let (clusterer, rows) = (self.clusterer, self.sample.block());
        let is_ours = clusterer.criterion == Criterion::Auto && fits.len() > 1 && !clusterer.has_m;
        let is_tried = fits.iter().any(|fit| fit.clusters() == evidence.groups);
        let is_needed = is_ours && is_tried && evidence.misses_groups(fits);
        let Some(m) = fits[0].m().filter(|_| is_needed) else {
            return Ok(None);
        };
        let crisper = clusterer.clone().m(1.0 + (m - 1.0) / CRISPER);
        let quiet = (crisper.settings.clone()).monitor(clusterer.monitor.muted());
        let fit = quiet.fit(&rows, evidence.groups)?;
        Ok(is_clear(&fit, rows, encoding).then_some(crisper))
    }

    /// The position of the winner, for which [`Criterion::Auto`] needs `evidence`. A single fit
    /// wins whatever its faults.
    pub fn choose(
        &self,
        fits: &[Clustering],
        scores: &[Option<f64>],
        evidence: Option<&Evidence>,
    ) -> Result<usize> {
        let best = match (self.clusterer.criterion, evidence) {
            (Criterion::Auto, Some(evidence)) => {
                let eligible = |at: usize| scores[at].filter(|_| !fits[at].collapsed());
                evidence.choose(fits, &Vec::from_iter((0..fits.len()).map(eligible)))
            }
            _ => self.best(fits, scores, None),
        };
        if let Some(chosen) = best.or((fits.len() == 1).then_some(0)) {
            return Ok(chosen);
        }
        let last = &fits[fits.len() - 1];
        let fault = match last.m() {
            Some(m)
                if fits
                    .iter()
                    .all(|fit| fit.collapsed() || fit.clusters() == 1) =>
            {
                ClusterError::Collapsed {
                    m,
                    working_m: self.working_m(last)?,
                }
            }
            _ => ClusterError::Undefined {
                index: self.clusterer.criterion.index(),
                from: fits[0].clusters(),
                to: last.clusters(),
            },
        };
        Err(fault)
    }

    /// A smaller fuzzifier with which this count, tried on the sample, does not collapse.
    pub fn working_m(&self, collapsed: &Clustering) -> Result<Option<f64>> {
        const ATTEMPTS: usize = 4;
        let (rows, failed) = (self.sample.block(), collapsed.m().unwrap_or(2.0));
        let clusters = distinct_points(&rows, collapsed.clusters())?;
        let mut excess = (automatic_m(self.source)? - 1.0).min((failed - 1.0) / 2.0);
        let settings = self
            .clusterer
            .settings
            .clone()
            .monitor(self.clusterer.monitor.muted());
        for _ in 0..ATTEMPTS {
            // Two significant digits, rounded down, are easy to type.
            let digits = 10_f64.powf(1.0 - excess.log10().floor());
            let m = (digits + (excess * digits).floor()) / digits;
            if m > 1.0 && !settings.clone().m(m).fit(&rows, clusters)?.collapsed() {
                return Ok(Some(m));
            }
            excess /= 2.0;
        }
        Ok(None)
    }

    /// The rows on which Hopkins is taken.
    pub fn hopkins_rows(&self) -> Result<Cow<'_, Sample>> {
        Ok(match self.clusterer.exact {
            true => Cow::Owned(draw_sample(self.source, usize::MAX, 0)?),
            false => Cow::Borrowed(&self.sample),
        })
    }
}

/// The rows on which pairwise indices are taken.
pub(crate) fn draw_sample(source: &dyn Source, rows: usize, seed: u64) -> Result<Sample> {
    Ok(Sample::draw(
        source,
        rows,
        &mut random_stream(seed, SAMPLE_STREAM),
    )?)
}

/// Noise rows get no membership at all, which leaves them out of the indices.
fn memberships_without_noise(fit: &Clustering, rows: Block<'_>) -> Points {
    let mut memberships = fit.memberships(rows);
    if !fit.method().marks_noise() {
        return memberships;
    }
    for shares in memberships.values_mut().chunks_exact_mut(fit.clusters()) {
        if fit.label(shares).is_none() {
            shares.fill(0.0);
        }
    }
    memberships
}
