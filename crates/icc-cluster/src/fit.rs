//! The ways to run a [`Clusterer`], and the checks and encoding that they share.

use icc::{Kind, LEFT_OUT, MAX_GROUPS};
use icc_encoding::{ColumnTotals, Scaling};
use icc_kernels::{Points, Rule, Setting, Source};

use crate::{
    Analysis, ClusterError, ClusterModel, Clusterer, Criterion, Data, Finding, Method, Result,
    SAMPLE_ROWS, Sweep, analysis,
    count::{self, TestRows},
    data::Features,
    donors::Donors,
    finding::{collapse_finding, findings_of_fit},
    remote::{Encoder, Remote},
    rows::{EncodedRows, LabelSink, Plan, number},
    scaling_for,
    selection::WIDE,
    selection::{Selection, draw_sample},
};

/// Logarithms are tried on this many rows.
const LOGARITHM_ROWS: usize = 2000;

impl Clusterer {
    /// The best clustering, and nothing that is not needed to find it.
    ///
    /// # Errors
    /// If a setting is out of range, there are fewer distinct rows than the least count, or no count
    /// of several can win, because all collapse or the index is undefined.
    pub fn fit(&self, data: &Data<'_>) -> Result<ClusterModel> {
        let (clusterer, rows) = self.prepare(data, None)?;
        clusterer.fit_best(data, &rows, &mut |_| {})
    }

    /// The same with each row's cluster, which is [`LEFT_OUT`] for noise and for a row with no
    /// values. It saves a pass over assigning the rows afterwards.
    pub fn fit_labelled(&self, data: &Data<'_>) -> Result<(ClusterModel, Vec<u32>)> {
        let (clusterer, rows) = self.prepare(data, None)?;
        let mut labels = Vec::with_capacity(rows.points.rows());

        let model = clusterer.fit_best(data, &rows, &mut |piece| {
            labels.extend(piece.iter().map(number))
        })?;
        for &row in &rows.blank_rows {
            labels[row] = LEFT_OUT;
        }
        Ok((model, labels))
    }

    /// The cautions that a `model` fitted to `data` shows without any index. Only a collapse reads
    /// the rows again, to find an m that works.
    pub fn findings(&self, model: &ClusterModel, data: &Data<'_>) -> Result<Vec<Finding>> {
        let mut findings = Vec::new();
        let fit = &model.clustering;
        if fit.collapsed() {
            let (clusterer, rows) = self.prepare(data, None)?;
            let sample = draw_sample(&rows.points, SAMPLE_ROWS, self.seed)?;
            let fits = std::slice::from_ref(fit);
            findings.extend(collapse_finding(&clusterer, &rows.points, &sample, fits)?);
        }
        findings.extend(findings_of_fit(fit));
        Ok(findings)
    }

    /// The clustering of [`fit`](Self::fit), with every index at every count and what a user should know of it.
    pub fn analyse(&self, data: &Data<'_>) -> Result<Analysis> {
        let (clusterer, rows) = self.prepare(data, None)?;
        analysis::analyse(clusterer, data, &rows).map_err(|error| rows.in_user_terms(error))
    }

    /// Fits one count of FCM to `rows`. `totals` measure them, and `sample`, which is in memory,
    /// gives the starts, the cells that fill blanks and the automatic m.
    ///
    /// # Errors
    /// As for [`fit`](Self::fit), for another method or several counts, or if `rows` fail.
    pub fn fit_remote(
        &self,
        sample: &Data<'_>,
        totals: &ColumnTotals,
        rows: &dyn Remote,
    ) -> Result<ClusterModel> {
        let counts = self.counts.clone().count();
        Setting::Argument("the number of counts to try").require(counts == 1, counts, 1)?;
        let (clusterer, sampled) = self.prepare(sample, Some(totals))?;
        let observed = sampled.observed().unwrap_or(&sampled.points);
        let points = rows.encode(&Encoder {
            donors: Donors::draw(observed, &sampled.encoding, &[])?,
            encoding: sampled.encoding.clone(),
        })?;
        let pass = |centres: &Points, rule: &Rule| points.sums(centres, rule);
        let clustering =
            (clusterer.settings).fit_remote(&sampled.points, *self.counts.start(), &pass)?;
        Ok(ClusterModel {
            schema: sample.schema.clone(),
            encoding: sampled.encoding,
            sizes: pass(clustering.centres(), &Rule::Crisp)?.mass,
            noise: 0.0,
            fills_blanks: false,
            clustering,
        })
    }

    fn fit_best(
        self,
        data: &Data<'_>,
        rows: &EncodedRows,
        see_labels: LabelSink<'_>,
    ) -> Result<ClusterModel> {
        let criterion = self.criterion;
        let selection = Selection::of_data(self, data, rows);
        let mut selection = selection.map_err(|error| rows.in_user_terms(error))?;
        let mut chosen = 0;
        if selection.sweep.fits.len() > 1 {
            let score = |sweep: &Sweep<'_>, at| sweep.score(at, criterion.index());
            let is_auto = criterion == Criterion::Auto;
            let mut evidence = is_auto.then(|| selection.evidence(rows)).transpose()?;
            (chosen, _) = selection.select(evidence.as_mut(), score)?;
        }
        rows.model(data, selection.sweep.fits.swap_remove(chosen), see_labels)
    }

    /// Encodes the rows, and the settings that are given in their units. `data` may be a sample of
    /// rows that have these `totals`.
    fn prepare(
        &self,
        data: &Data<'_>,
        totals: Option<&ColumnTotals>,
    ) -> Result<(Self, EncodedRows)> {
        self.check(data)?;
        let scaling = scaling_for(self.method, self.scaling, Scaling::Standard);
        let encode =
            |plan| EncodedRows::encode(data, data.weights.clone(), plan, &[], &self.monitor);
        let mut rows = encode(Plan::Fit(scaling))?;
        let better = match totals {
            Some(totals) => {
                totals.correct(&mut rows.encoding);
                Some(rows.encoding.clone())
            }
            None if self.adjusts_distance() && scaling == Scaling::Standard => {
                let (sample, weights) = rows.sample_table(data, LOGARITHM_ROWS)?;
                count::helpful_logarithms(
                    &rows.encoding,
                    &sample,
                    weights.as_deref(),
                    &self.monitor,
                )?
            }
            None => None,
        };
        if let Some(encoding) = better {
            drop(rows);
            rows = encode(Plan::Apply(encoding))?;
        }
        let start = self
            .start
            .as_ref()
            .map(|centers| rows.encoding.encode_rows(centers));
        let start = start.transpose()?.map(|encoded| encoded.points);
        let distance = self
            .noise_distance
            .map(|distance| distance / rows.encoding.unit());
        let settings = self.settings.clone().start(start).noise_distance(distance);
        let mut clusterer = Self {
            settings,
            ..self.clone()
        };
        rows.mute(clusterer.harmful_columns(&rows)?, &self.monitor)?;
        clusterer.screens_counts = self.is_worth_screening(&rows);
        Ok((clusterer, rows))
    }

    /// Ten starts at every count are slow in a wide table, and indicators make one many times as wide.
    fn is_worth_screening(&self, rows: &EncodedRows) -> bool {
        const MANY_INDICATORS: usize = 32;
        let indicators = rows.encoding.width() - rows.encoding.codes().len();
        self.chooses_freely()
            && matches!(self.method, Method::Fcm | Method::KMeans)
            && !self.has_restarts
            && self.null_sets == 0
            && (indicators >= MANY_INDICATORS || rows.encoding.width() >= WIDE)
            && rows.points.rows() > SAMPLE_ROWS
    }

    fn chooses_freely(&self) -> bool {
        self.criterion == Criterion::Auto && self.counts.start() < self.counts.end()
    }

    /// Whether both the count and the scaling are left to us.
    fn adjusts_distance(&self) -> bool {
        self.chooses_freely() && self.scaling.is_none()
    }

    /// The columns of noise that hide clusters.
    fn harmful_columns(&self, rows: &EncodedRows) -> Result<Vec<usize>> {
        let learns_metric = matches!(
            self.method,
            Method::Gk | Method::Gg | Method::MFcm | Method::JwFcm
        );
        if learns_metric || !self.adjusts_distance() {
            return Ok(Vec::new());
        }
        let sample = draw_sample(&rows.points, SAMPLE_ROWS, self.seed)?;
        let tested = TestRows::new(rows, &sample, self.seed)?;
        let quiet = self.clone().monitor(self.monitor.muted());
        count::harmful_columns(&tested, &self.monitor, |rows| {
            // A sample may have too few distinct rows for even the least count.
            let least = *self.counts.start();
            if fcm_core::distinct_points(&rows, least)? < least {
                return Ok(Vec::new());
            }
            Ok(Selection::new(quiet.clone(), &rows)?.sweep.fits)
        })
    }

    fn check(&self, data: &Data<'_>) -> Result<()> {
        let (&from, &to, index, method) = (
            self.counts.start(),
            self.counts.end(),
            self.criterion.index(),
            self.method,
        );
        Setting::Clusters.require(
            1 <= from && from <= to && to <= MAX_GROUPS,
            if from == to {
                from.to_string()
            } else {
                format!("{from}..{to}")
            },
            format_args!("from 1 to {MAX_GROUPS}, the smaller first"),
        )?;
        // The clusterer checks it too, but would quote it in encoded units.
        if let Some(distance) = self.noise_distance {
            Setting::NoiseDistance.require(distance > 0.0, distance, "above 0")?;
        }
        let chooses = from < to;
        let fault = if index.kind() == Kind::External && data.truth.is_none() {
            ClusterError::NeedsTruth(index)
        } else if index.is_diagnostic() && chooses {
            ClusterError::Diagnostic(index)
        } else if index.needs_memberships() && !method.is_fuzzy() && chooses {
            ClusterError::NeedsMemberships { index, method }
        } else if self.null_sets > 0 && index.kind() == Kind::External {
            ClusterError::NullTest("of a clustering needs an internal index, such as icc")
        } else if self.null_sets > 0 && matches!(data.features, Features::File(_)) {
            ClusterError::NullTest(
                "needs the rows in memory, and this file is too large; run it on a sample",
            )
        } else {
            return Ok(());
        };
        Err(fault)
    }
}
