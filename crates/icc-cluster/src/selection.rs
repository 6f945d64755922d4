//! Choosing among the counts of a sweep.

use fcm_core::{Clustering, Method, Settings, automatic_m, distinct_points};
use icc_kernels::{Sample, Source, random_stream};
use icc_table::Text;

use crate::{
    ClusterError, Clusterer, Criterion, Data, Result, SAMPLE_ROWS, Sweep,
    count::{Evidence, TestRows},
    rows::EncodedRows,
};

/// Keeps the sample's random numbers apart from those of the restarts.
const SAMPLE_STREAM: u64 = u64::MAX - 1;
/// The starts after which counts are compared, where they are screened.
const SCREENING_STARTS: usize = 2;
/// From this many columns, a sweep spares itself what it need not repeat at each count.
pub(crate) const WIDE: usize = 128;

/// A clusterer's sweep over every count that the rows allow.
pub(crate) struct Selection<'a> {
    pub clusterer: Clusterer,
    pub sweep: Sweep<'a>,
    /// The position of the fit that was started at the groups' means, if one was.
    started_at_groups: Option<usize>,
}

impl<'a> Selection<'a> {
    pub fn new(clusterer: Clusterer, rows: &'a dyn Source) -> Result<Self> {
        let sample = draw_sample(rows, SAMPLE_ROWS, clusterer.seed)?;
        let counts = possible_counts(&clusterer, rows, &sample)?;
        let settings = first_settings(&clusterer);
        let keeps = rows.columns() >= WIDE && counts.len() > 1 && !clusterer.exact;
        let sweep = Sweep {
            distances: keeps.then(Default::default),
            exact: clusterer.exact,
            skips_noise: true,
            ..Sweep::fit(&settings, rows, &counts, sample, &clusterer.monitor)?
        };
        Ok(Self {
            clusterer,
            sweep,
            started_at_groups: None,
        })
    }

    /// The same for the encoded `rows` of `data`.
    pub fn of_data(
        clusterer: Clusterer,
        data: &'a Data<'_>,
        rows: &'a EncodedRows,
    ) -> Result<Self> {
        let mut selection = Self::new(clusterer, &rows.points)?;
        selection.sweep.observed = rows.observed();
        selection.sweep.truth = data.truth.as_ref().map(Text::codes);
        Ok(selection)
    }

    /// What the sample of `rows` says of the fits, which are first mended if they miss separate groups.
    pub fn evidence(&mut self, rows: &EncodedRows) -> Result<Evidence> {
        let tested = TestRows::new(rows, &self.sweep.sample, self.clusterer.seed)?;
        let monitor = &self.clusterer.monitor;
        monitor.report("checking clusters", 0, 1)?;
        let mut evidence = Evidence::gather(&self.sweep.fits, tested, monitor)?;
        if !self.mends_fits() {
            return Ok(evidence);
        }
        let quiet = self.clusterer.settings.clone().monitor(monitor.muted());
        let mended = evidence.mended(&self.sweep.fits, &quiet, !self.clusterer.has_m)?;
        let Some((at, found)) = mended else {
            return Ok(evidence);
        };
        let sweep = &mut self.sweep;
        if found.m() != sweep.fits[at].m() {
            // Indices compare only at one m.
            self.clusterer = self.clusterer.clone().m(found.m());
            let counts = Vec::from_iter(sweep.fits.iter().map(Clustering::clusters));
            sweep.fits = first_settings(&self.clusterer).fit_each(sweep.rows, &counts)?;
            return self.evidence(rows);
        }
        let settings = self.clusterer.settings.clone().m(found.m());
        let settings = settings.start(found.centres().clone());
        sweep.fits[at] = settings.fit(sweep.rows, found.clusters())?;
        sweep.fits[at].sort_clusters();
        evidence.retest(at, &sweep.fits[at]);
        self.started_at_groups = Some(at);
        Ok(evidence)
    }

    /// Whether a fit may be started again where the valleys put its centres.
    pub fn mends_fits(&self) -> bool {
        let chooses = self.clusterer.criterion == Criterion::Auto && self.sweep.fits.len() > 1;
        chooses && self.clusterer.method.has_centres()
    }

    /// The position of the winner, and what `score` gives each fit. A screened count wins only
    /// after it has been fitted from all starts.
    pub fn select(
        &mut self,
        mut evidence: Option<&mut Evidence>,
        mut score: impl FnMut(&Sweep<'_>, usize) -> Result<Option<f64>>,
    ) -> Result<(usize, Vec<Option<f64>>)> {
        let scores = (0..self.sweep.fits.len()).map(|at| score(&self.sweep, at));
        let mut scores: Vec<_> = scores.collect::<Result<_>>()?;
        let mut is_screened = vec![self.clusterer.screens_counts; scores.len()];
        if let Some(at) = self.started_at_groups {
            is_screened[at] = false;
        }
        loop {
            let (chosen, sweep) = (self.choose(&scores, evidence.as_deref())?, &mut self.sweep);
            // The count that valleys point to must not lose by a poor start.
            let groups = evidence.as_ref().map(|it| it.groups);
            let expected = sweep
                .fits
                .iter()
                .position(|fit| Some(fit.clusters()) == groups);
            let Some(at) = expected
                .into_iter()
                .chain([chosen])
                .find(|&at| is_screened[at])
            else {
                return Ok((chosen, scores));
            };
            sweep.fits[at] = self
                .clusterer
                .settings
                .fit(sweep.rows, sweep.fits[at].clusters())?;
            (scores[at], is_screened[at]) = (score(sweep, at)?, false);
            if let Some(evidence) = &mut evidence {
                evidence.retest(at, &sweep.fits[at]);
            }
        }
    }

    /// The position of the winner, for which [`Criterion::Auto`] needs `evidence`. A single fit
    /// wins whatever its faults.
    fn choose(&self, scores: &[Option<f64>], evidence: Option<&Evidence>) -> Result<usize> {
        let fits = &self.sweep.fits;
        let best = match (self.clusterer.criterion, evidence) {
            (Criterion::Auto, Some(evidence)) => {
                evidence.choose(fits, &self.sweep.eligible(scores))
            }
            (criterion, _) => self.sweep.best(criterion.index(), scores),
        };
        if let Some(chosen) = best.or((fits.len() == 1).then_some(0)) {
            return Ok(chosen);
        }
        let last = &fits[fits.len() - 1];
        let is_void = |fit: &Clustering| fit.collapsed() || fit.clusters() == 1;
        if let Some(m) = last.m().filter(|_| fits.iter().all(is_void)) {
            let working_m = working_m(&self.clusterer, self.sweep.rows, &self.sweep.sample, last)?;
            return Err(ClusterError::Collapsed { m, working_m });
        }
        Err(ClusterError::Undefined {
            index: self.clusterer.criterion.index(),
            from: fits[0].clusters(),
            to: last.clusters(),
        })
    }
}

/// A smaller fuzzifier with which this count, tried on the `sample` of `rows`, does not collapse.
pub(crate) fn working_m(
    clusterer: &Clusterer,
    rows: &dyn Source,
    sample: &Sample,
    collapsed: &Clustering,
) -> Result<Option<f64>> {
    const ATTEMPTS: usize = 4;
    let (sample, failed) = (sample.block(), collapsed.m().unwrap_or(2.0));
    let clusters = distinct_points(&sample, collapsed.clusters())?;
    let mut excess = (automatic_m(rows)? - 1.0).min((failed - 1.0) / 2.0);
    let settings = (clusterer.settings.clone()).monitor(clusterer.monitor.muted());
    for _ in 0..ATTEMPTS {
        // Two significant digits, rounded down, are easy to type.
        let digits = 10_f64.powf(1.0 - excess.log10().floor());
        let m = (digits + (excess * digits).floor()) / digits;
        if m > 1.0 && !settings.clone().m(m).fit(&sample, clusters)?.collapsed() {
            return Ok(Some(m));
        }
        excess /= 2.0;
    }
    Ok(None)
}

fn first_settings(clusterer: &Clusterer) -> Settings {
    match clusterer.screens_counts {
        true => clusterer.settings.clone().restarts(SCREENING_STARTS),
        false => clusterer.settings.clone(),
    }
}

fn possible_counts(
    clusterer: &Clusterer,
    source: &dyn Source,
    sample: &Sample,
) -> Result<Vec<usize>> {
    let (&from, &to) = (clusterer.counts.start(), clusterer.counts.end());
    // M-FCM needs a row that is not a centre, to estimate a covariance.
    let spare = usize::from(clusterer.method == Method::MFcm);
    // As clusters shrink to single rows, most indices come to look perfect.
    let weight = sample.weights.iter().flatten().sum::<f32>() as usize;
    let rows = match sample.rows.len() {
        SAMPLE_ROWS => source.rows(),
        rows => rows,
    };
    let to = to.min(rows.max(weight) / 2);
    let last = distinct_points(source, to + spare)?.saturating_sub(spare);
    Ok((from..=last.max(from)).collect())
}

/// The rows on which pairwise indices are taken.
pub(crate) fn draw_sample(source: &dyn Source, rows: usize, seed: u64) -> Result<Sample> {
    Ok(Sample::draw(
        source,
        rows,
        &mut random_stream(seed, SAMPLE_STREAM),
    )?)
}
