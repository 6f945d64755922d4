//! A clustering with everything that summaries and reports say of it.

use fcm_core::{Clustering, Settings};
use icc::{Index, Kind, NullTest, Scores, Silhouette, hopkins};
use icc_encoding::Scaling;
use icc_kernels::{Block, Monitor, Points, Source, weighted_mean};
use serde::Serialize;

use crate::{
    Assignments, Candidate, ClusterError, ClusterModel, Clusterer, Criterion, Data, Result,
    Summary, Sweep,
    count::{STABLE, crisper, stabilities},
    finding::findings,
    rows::{EncodedRows, Plan, number},
    segments::profiles,
    selection::{Selection, draw_sample},
};

/// The outcome of [`Clusterer::analyse`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Analysis {
    /// The chosen clustering, which assigns rows and can be saved. A hierarchy's merges are in it.
    pub model: ClusterModel,
    /// The figures.
    pub summary: Summary,
    /// Rows to draw.
    pub sample: SampledRows,
}

/// Up to [`SAMPLE_ROWS`](super::SAMPLE_ROWS) rows under the chosen clustering.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SampledRows {
    /// Where each row stands in the data, in ascending order.
    pub rows: Vec<usize>,
    /// The rows, [encoded](ClusterModel::encoding) as the model's centres are.
    pub points: Points,
    /// Their memberships and clusters.
    #[serde(flatten)]
    pub assignments: Assignments,
    /// The silhouette of these rows, or of all rows if the analysis is exact.
    pub silhouette: Option<Silhouette>,
}

pub(crate) fn analyse(
    clusterer: Clusterer,
    data: &Data<'_>,
    rows: &EncodedRows,
) -> Result<Analysis> {
    let mut selection = Selection::of_data(clusterer, data, rows)?;
    let mut evidence = selection.evidence(rows)?;
    let (index, counts) = (
        selection.clusterer.criterion.index(),
        selection.sweep.fits.len(),
    );
    let (mut scores, mut silhouettes) = (vec![Scores::default(); counts], vec![None; counts]);
    // Chosen before the return to the user's units, in which a score may overflow.
    let score = |sweep: &Sweep<'_>, at| {
        (scores[at], silhouettes[at]) = all_indices(sweep, at)?;
        Ok(scores[at].get(index))
    };
    let (chosen, mut selecting) = selection.select(Some(&mut evidence), score)?;
    let (clusterer, sweep, fits) = (
        &selection.clusterer,
        &selection.sweep,
        &selection.sweep.fits,
    );
    selecting[chosen] = None;
    let (fit, silhouette) = (&fits[chosen], silhouettes.swap_remove(chosen));
    let (mut labels, mut row_numbers) = (Vec::new(), 0..);
    let model = rows.model(data, fit.clone(), &mut |piece| {
        let numbered = piece.iter().zip(&mut row_numbers);
        let profiled = numbered.filter(|&(_, row)| data.profiled.contains(row));
        labels.extend(profiled.map(|(label, _)| number(label)));
    })?;
    let (profiles, profiled_rows) = profiles(data, rows, &labels, fit.clusters())?;
    clusterer.monitor.report("resampling", 0, 1)?;
    let quiet = (clusterer.settings.clone()).monitor(clusterer.monitor.muted());
    let resample =
        |settings: Settings| stabilities(fit, &settings, sweep.sample.block(), clusterer.seed);
    let mut stabilities = resample(quiet.clone().m(fit.m()))?;
    // Fresh starts may lose a small cluster, which the sweep would have mended from the valleys.
    let is_shaky = stabilities.iter().flatten().any(|&it| it < STABLE);
    if is_shaky && selection.mends_fits() && evidence.is_clear(chosen) {
        stabilities = resample(quiet.m(fit.m().map(crisper)).start(fit.centres().clone()))?;
    }
    let sized = stabilities.iter().zip(&model.sizes);
    let stability = weighted_mean(sized.filter_map(|(&it, &size)| Some((it?, size))));
    let candidate = |(at, fit): (usize, &Clustering)| Candidate {
        clusters: fit.clusters(),
        indices: scores[at].rescaled(rows.encoding.unit(), rows.encoding.width()),
        valley: evidence.separations[at]
            .as_ref()
            .map(|separation| separation.weakest),
        objective: model.objective_of(fit),
        iterations: fit.iterations(),
        converged: fit.converged(),
        collapsed: fit.collapsed(),
    };
    let candidates: Vec<_> = fits.iter().enumerate().map(candidate).collect();
    let sample = &sweep.sample;
    let contingency = sweep.contingency(fit)?;
    let all = clusterer
        .exact
        .then(|| draw_sample(&rows.points, usize::MAX, 0))
        .transpose()?;
    let mut summary = Summary {
        method: clusterer.method.to_string(),
        input: rows.input.clone(),
        clusters: fit.clusters(),
        runner_up: sweep.best(index, &selecting).map(|at| fits[at].clusters()),
        index: clusterer.criterion,
        certainty: evidence.certainty(chosen, fit.clusters(), stability),
        separate_groups: evidence.groups,
        stability,
        stabilities,
        profiles,
        profiled_rows,
        centers: model.centers(),
        sizes: model.sizes.clone(),
        noise: model.noise,
        m: fit.m(),
        iterations: fit.iterations(),
        converged: fit.converged(),
        collapsed: fit.collapsed(),
        objective: model.objective(),
        column_weights: fit.column_weights(),
        indices: candidates[chosen].indices.clone(),
        silhouettes: silhouette
            .as_ref()
            .map_or(vec![None; fit.clusters()], |all| all.per_cluster.clone()),
        hopkins: hopkins(
            all.as_ref().unwrap_or(sample).block(),
            clusterer.seed,
            &clusterer.monitor,
        )?,
        sampled_rows: Some(sample.rows.len())
            .filter(|&size| !clusterer.exact && size < rows.input.rows),
        sweep: candidates,
        truth: data.agreement(contingency.as_ref()),
        null_test: (clusterer.null_sets > 0)
            .then(|| null_test(&clusterer.clone().m(fit.m()), rows, sweep, &scores))
            .transpose()?,
        findings: Vec::new(),
    };
    summary.findings = findings(&selection, &summary)?;
    let memberships = fit.partial_memberships(evidence.rows.observed());
    let sample = SampledRows {
        assignments: Assignments::of(fit, memberships, |_| false),
        rows: selection.sweep.sample.rows,
        points: selection.sweep.sample.points,
        silhouette,
    };
    Ok(Analysis {
        model,
        summary,
        sample,
    })
}

/// Every index that applies to one fit, and its silhouettes.
fn all_indices(sweep: &Sweep<'_>, at: usize) -> Result<(Scores, Option<Silhouette>)> {
    (sweep.monitor).report("scoring", at as u64, sweep.fits.len() as u64)?;
    let fit = &sweep.fits[at];
    let labels = sweep.costly_labels(fit)?;
    sweep.with_partition(fit, labels.as_deref(), |partition| {
        let (silhouette, mut scores) = partition.silhouette()?;
        let linear = partition.scores(&Vec::from_iter(Kind::Linear.indices()))?;
        scores.extend(linear.iter());
        if let Some(table) = sweep.contingency(fit)? {
            scores.extend(table.scores().iter());
        }
        Ok((scores, silhouette))
    })
}

/// Repeats the scaling, the sweep and its choice on uniform points. `clusterer` must fix m: the
/// automatic one is lower on uniform points, and indices are not comparable across fuzzifiers.
fn null_test(
    clusterer: &Clusterer,
    rows: &EncodedRows,
    sweep: &Sweep<'_>,
    scores: &[Scores],
) -> Result<NullTest> {
    let index = match clusterer.criterion {
        Criterion::Auto => Index::Icc,
        Criterion::Index(index) => index,
    };
    let quiet = (clusterer.clone().index(index)).monitor(clusterer.monitor.muted());
    let best = |sweep: &Sweep<'_>, scores: Vec<Option<f64>>| {
        // Points on which every count collapses have no structure; they are not undefined.
        let any = || index.direction().best(scores.clone());
        scores[sweep.best(index, &scores).or_else(any)?]
    };
    let observed = best(sweep, scores.iter().map(|it| it.get(index)).collect());
    let observed = observed.ok_or(ClusterError::NullTest(
        "needs an index that is defined for the chosen count",
    ))?;
    let sets = clusterer.null_sets;
    let standardises = matches!(rows.encoding.scaling(), Scaling::Standard | Scaling::Robust);
    let mut done = 0..;
    let procedure = |uniform: Block<'_>| -> Result<Option<f64>> {
        clusterer
            .monitor
            .report("null test", done.next().unwrap_or(0), sets as u64)?;
        // Uniform points spread wider than the rows in the same box, which would inflate ICC.
        let rescaled = standardises
            .then(|| standardised(uniform, rows))
            .transpose()?;
        let source = rescaled
            .as_ref()
            .map_or(&uniform as &dyn Source, |rows| &rows.points);
        let sweep = Selection::new(quiet.clone(), source)?.sweep;
        Ok(best(&sweep, sweep.scores(index)?))
    };
    let test = NullTest::against_uniform(
        index,
        observed,
        &rows.points,
        sets,
        clusterer.seed,
        procedure,
    )?;
    Ok(test.rescaled(rows.encoding.unit(), rows.encoding.width()))
}

/// Standardises `points`, and mutes the coordinates that are muted in `like`.
fn standardised(points: Block<'_>, like: &EncodedRows) -> Result<EncodedRows> {
    let (data, monitor) = (
        Data::from_rows(points.values(), points.columns())?,
        Monitor::default(),
    );
    let weights = points.weights().map(<[f32]>::to_vec);
    let mut rows =
        EncodedRows::encode(&data, weights, Plan::Fit(Scaling::Standard), &[], &monitor)?;
    let ranges = like.encoding.ranges().enumerate();
    let muted = ranges.filter(|(column, _)| like.muted.contains(column));
    rows.mute(muted.flat_map(|(_, range)| range).collect(), &monitor)?;
    Ok(rows)
}
