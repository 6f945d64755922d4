//! Choosing among the counts of a sweep.

use fcm_core::{Clustering, Method, Settings, automatic_m, distinct_points};
use icc_encoding::Encoding;
use icc_kernels::{Sample, Source, random_stream};
use icc_table::Text;

use crate::{
    ClusterError, Clusterer, Criterion, Result, SAMPLE_ROWS, Sweep,
    count::{Evidence, is_clear, separation},
};

/// Keeps the sample's random numbers apart from those of the restarts.
const SAMPLE_STREAM: u64 = u64::MAX - 1;
/// The starts after which counts are compared, where they are screened.
const SCREENING_STARTS: usize = 2;

/// A clusterer's sweep over every count that the rows allow.
pub(crate) struct Selection<'a> {
    pub clusterer: Clusterer,
    pub sweep: Sweep<'a>,
}

impl<'a> Selection<'a> {
    pub fn new(
        clusterer: Clusterer,
        rows: &'a dyn Source,
        truth: Option<&'a Text>,
    ) -> Result<Self> {
        let sample = draw_sample(rows, SAMPLE_ROWS, clusterer.seed)?;
        let counts = possible_counts(&clusterer, rows, &sample)?;
        let sweep = Sweep {
            exact: clusterer.exact,
            truth: truth.map(Text::codes),
            skips_noise: true,
            ..Sweep::fit(
                &first_settings(&clusterer),
                rows,
                &counts,
                sample,
                &clusterer.monitor,
            )?
        };
        Ok(Self { clusterer, sweep })
    }

    /// What the sample says of the fits. They are first made again if m blurs groups together.
    pub fn evidence(&mut self, encoding: &Encoding) -> Result<Evidence> {
        let (sweep, monitor) = (&self.sweep, &self.clusterer.monitor);
        monitor.report("checking clusters", 0, 1)?;
        let evidence = Evidence::gather(&sweep.fits, sweep.sample.block(), encoding, monitor)?;
        let Some(crisper) = self.crisper(&evidence, encoding)? else {
            return Ok(evidence);
        };
        let counts = Vec::from_iter(sweep.fits.iter().map(Clustering::clusters));
        self.sweep.fits = first_settings(&crisper).fit_each(sweep.rows, &counts)?;
        self.clusterer = crisper;
        self.evidence(encoding)
    }

    /// The same clusterer with a much smaller fuzzifier, if that finds separate groups which these
    /// fits miss. Large clusters draw fuzzy centres away from small ones.
    fn crisper(&self, evidence: &Evidence, encoding: &Encoding) -> Result<Option<Clusterer>> {
        const CRISPER: f64 = 5.0;
        let (clusterer, fits) = (&self.clusterer, &self.sweep.fits);
        let rows = self.sweep.sample.block();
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

    /// The position of the winner, and what `score` gives each fit. A screened count wins only
    /// after it has been fitted from all starts.
    pub fn select(
        &mut self,
        mut evidence: Option<&mut Evidence>,
        encoding: &Encoding,
        mut score: impl FnMut(&Sweep<'_>, usize) -> Result<Option<f64>>,
    ) -> Result<(usize, Vec<Option<f64>>)> {
        let scores = (0..self.sweep.fits.len()).map(|at| score(&self.sweep, at));
        let mut scores: Vec<_> = scores.collect::<Result<_>>()?;
        let mut is_screened = vec![self.clusterer.screens_counts; scores.len()];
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
                evidence.separations[at] =
                    separation(&sweep.fits[at], sweep.sample.block(), encoding);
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
        let fault = match last.m() {
            Some(m)
                if fits
                    .iter()
                    .all(|fit| fit.collapsed() || fit.clusters() == 1) =>
            {
                ClusterError::Collapsed {
                    m,
                    working_m: working_m(
                        &self.clusterer,
                        self.sweep.rows,
                        &self.sweep.sample,
                        last,
                    )?,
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
