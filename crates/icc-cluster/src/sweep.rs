//! Fitting one method at several counts, and scoring the fits.

use fcm_core::{Clustering, Method, Settings};
use icc::{Contingency, Index, KeptDistances, Kind, Partition};
use icc_kernels::{Block, Monitor, Points, Sample, Source, map_in_order};
use rayon::prelude::*;

use crate::{
    Result,
    rows::{PIECE_ROWS, number},
};

/// One method's fits to the same points, at several counts. Cluster analysis chooses among them, and
/// so does the classifier for the prototypes of each class.
pub struct Sweep<'a> {
    /// One for each count.
    pub fits: Vec<Clustering>,
    pub(crate) rows: &'a dyn Source,
    /// The same with NaN for the blanks, if `rows` had any filled.
    pub(crate) observed: Option<&'a dyn Source>,
    pub(crate) sample: Sample,
    /// Among the rows of that sample, if they are worth keeping.
    pub(crate) distances: Option<KeptDistances>,
    /// Whether pairwise indices take all rows, and not the sample.
    pub(crate) exact: bool,
    pub(crate) truth: Option<&'a [u32]>,
    /// Whether the indices leave out the rows that a method marks as noise.
    pub(crate) skips_noise: bool,
    pub(crate) monitor: Monitor,
}

impl<'a> Sweep<'a> {
    /// Fits each of the `counts`. Pairwise indices will be taken on the `sample` of the rows.
    pub fn fit(
        settings: &Settings,
        rows: &'a dyn Source,
        counts: &[usize],
        sample: Sample,
        monitor: &Monitor,
    ) -> Result<Self> {
        Ok(Self {
            fits: settings.fit_each(rows, counts)?,
            rows,
            observed: None,
            distances: None,
            sample,
            exact: false,
            truth: None,
            skips_noise: false,
            monitor: monitor.clone(),
        })
    }

    /// Each fit's value of an index, where it is defined.
    pub fn scores(&self, index: Index) -> Result<Vec<Option<f64>>> {
        let (all, score) = (0..self.fits.len(), |at| self.score(at, index));
        // Passes over a file take turns.
        match self.rows.in_memory() {
            Some(_) => all.into_par_iter().map(score).collect(),
            None => all.map(score).collect(),
        }
    }

    pub(crate) fn score(&self, at: usize, index: Index) -> Result<Option<f64>> {
        let fit = &self.fits[at];
        match index.kind() {
            Kind::External => Ok(self.contingency(fit)?.and_then(|table| table.score(index))),
            _ => self.with_partition(fit, None, |it| Ok(it.score(index)?)),
        }
    }

    /// The known classes, if there are any, against the clusters that the rows are assigned to.
    pub(crate) fn contingency(&self, fit: &Clustering) -> Result<Option<Contingency>> {
        let Some(truth) = self.truth else {
            return Ok(None);
        };
        let memberships = |rows: Block<'_>| match self.observed {
            Some(_) => self.counted(fit, fit.partial_memberships(rows)),
            None => self.counted(fit, fit.memberships(rows)),
        };
        let rows = self.observed.unwrap_or(self.rows);
        let partition = Partition::computed(rows, fit.clusters(), &memberships);
        Ok(partition.truth(truth)?.contingency()?)
    }

    /// The `scores` without those of collapsed fits, which cannot win.
    pub fn eligible(&self, scores: &[Option<f64>]) -> Vec<Option<f64>> {
        let fits = self.fits.iter().zip(scores);
        fits.map(|(fit, score)| score.filter(|_| !fit.collapsed()))
            .collect()
    }

    /// The position of the eligible fit with the best of these `scores` of an index.
    pub fn best(&self, index: Index, scores: &[Option<f64>]) -> Option<usize> {
        index.direction().best(self.eligible(scores))
    }

    /// Every row's cluster under a method without centres. Each costs a search among the training
    /// rows, which the passes of the indices should not repeat.
    pub(crate) fn costly_labels(&self, fit: &Clustering) -> Result<Option<Vec<u32>>> {
        if fit.method().has_centres() {
            return Ok(None);
        }
        let mut labels = Vec::with_capacity(self.rows.rows());
        let label = |_, piece: Block<'_>| fit.labels(piece);
        map_in_order(self.rows, PIECE_ROWS, label, |piece| {
            labels.extend(piece.iter().map(number))
        })?;
        // Labels cannot tell of an empty last cluster.
        Ok(labels
            .contains(&(fit.clusters() as u32 - 1))
            .then_some(labels))
    }

    /// Shows `score` the partition that a fit makes of the rows, whose `labels` may be known.
    pub(crate) fn with_partition<T>(
        &self,
        fit: &Clustering,
        labels: Option<&[u32]>,
        score: impl FnOnce(&Partition<'_>) -> Result<T>,
    ) -> Result<T> {
        let memberships = |rows: Block<'_>| self.counted(fit, fit.memberships(rows));
        let mut partition = match (labels, fit.m()) {
            (Some(labels), _) => Partition::crisp(self.rows, labels)?,
            (_, Some(m)) if fit.method() == Method::Fcm => {
                Partition::around(self.rows, fit.centres(), m)
            }
            (_, m) => Partition::computed(self.rows, fit.clusters(), &memberships)
                .fuzzifier(m.unwrap_or(2.0)),
        };
        partition = if self.exact {
            partition.monitor(&self.monitor)
        } else {
            partition
                .monitor(&self.monitor.muted())
                .pairs_within(&self.sample)
        };
        if let Some(distances) = &self.distances {
            partition = partition.sharing(distances);
        }
        score(&partition)
    }

    /// Noise rows that are skipped get no membership at all, which leaves them out of the indices.
    fn counted(&self, fit: &Clustering, mut memberships: Points) -> Points {
        if self.skips_noise && fit.method().marks_noise() {
            for shares in memberships.values_mut().chunks_exact_mut(fit.clusters()) {
                if fit.label(shares).is_none() {
                    shares.fill(0.0);
                }
            }
        }
        memberships
    }
}
