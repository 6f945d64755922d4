//! A clustering with everything that summaries and reports say of it.

use fcm_core::Clustering;
use icc::{Index, NullTest, Scores, Silhouette, hopkins};
use icc_encoding::Scaling;
use icc_kernels::{Block, Monitor, Points, Source};
use serde::Serialize;

use crate::{
    Candidate, ClusterError, ClusterModel, Clusterer, Criterion, Data, Result, Summary,
    count::stabilities,
    finding::findings,
    rows::{EncodedRows, number},
    segments::profiles,
    sweep::Sweep,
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
    /// Rows × clusters.
    pub memberships: Points,
    /// Each row's cluster; `None` for noise.
    pub labels: Vec<Option<usize>>,
    /// The silhouette of these rows, or of all rows if the analysis is exact.
    pub silhouette: Option<Silhouette>,
}

pub(crate) fn analyse(
    clusterer: &Clusterer,
    data: &Data<'_>,
    rows: &EncodedRows,
) -> Result<Analysis> {
    let sweep = Sweep::new(clusterer, rows, data.truth.as_ref())?;
    let fits = sweep.fit()?;
    clusterer.monitor.report("checking clusters", 0, 1)?;
    let evidence = sweep.evidence(&fits, &rows.encoding)?;
    if let Some(crisper) = sweep.crisper(&fits, &evidence, &rows.encoding)? {
        return analyse(&crisper, data, rows);
    }
    let (scores, mut silhouettes) = score_all(&sweep, &fits)?;
    // Chosen before the return to the user's units, in which a score may overflow.
    let selecting: Vec<_> = scores
        .iter()
        .map(|scores| scores.get(clusterer.criterion.index()))
        .collect();
    let chosen = sweep.choose(&fits, &selecting, Some(&evidence))?;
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
    let stabilities = stabilities(fit, &quiet, sweep.sample.block(), clusterer.seed)?;
    let stability = weighted_mean(&stabilities, &model.sizes);
    let candidate = |(at, fit): (usize, &Clustering)| Candidate {
        clusters: fit.clusters(),
        indices: scores[at].rescaled(rows.encoding.unit(), rows.columns()),
        valley: evidence.separations[at].map(|separation| separation.weakest),
        objective: model.objective_of(fit),
        iterations: fit.iterations(),
        converged: fit.converged(),
        collapsed: fit.collapsed(),
    };
    let candidates: Vec<_> = fits.iter().enumerate().map(candidate).collect();
    let sample = &sweep.sample;
    let contingency = sweep.with_partition(fit, None, |partition| Ok(partition.contingency()?))?;
    let mut summary = Summary {
        method: clusterer.method.to_string(),
        input: rows.input.clone(),
        clusters: fit.clusters(),
        runner_up: sweep
            .best(&fits, &selecting, Some(chosen))
            .map(|at| fits[at].clusters()),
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
            sweep.hopkins_rows()?.block(),
            clusterer.seed,
            &clusterer.monitor,
        )?,
        sampled_rows: Some(sample.rows.len())
            .filter(|&size| !clusterer.exact && size < rows.input.rows),
        sweep: candidates,
        truth: data.agreement(contingency.as_ref()),
        null_test: (clusterer.null_sets > 0)
            .then(|| null_test(&clusterer.clone().m(fit.m()), rows, &fits, &scores))
            .transpose()?,
        findings: Vec::new(),
    };
    summary.findings = findings(&sweep, &fits, &summary)?;
    let memberships = fit.memberships(sample.points.block());
    let sample = SampledRows {
        labels: memberships.iter().map(|shares| fit.label(shares)).collect(),
        rows: sweep.sample.rows,
        points: sweep.sample.points,
        memberships,
        silhouette,
    };
    Ok(Analysis {
        model,
        summary,
        sample,
    })
}

/// The mean of those `values` that are defined.
fn weighted_mean(values: &[Option<f64>], weights: &[f64]) -> Option<f64> {
    let defined = || (values.iter().zip(weights)).filter_map(|(&value, &it)| Some((value?, it)));
    let total: f64 = defined().map(|(_, weight)| weight).sum();
    (total > 0.0).then(|| defined().map(|(value, it)| value * it).sum::<f64>() / total)
}

fn score_all(
    sweep: &Sweep<'_>,
    fits: &[Clustering],
) -> Result<(Vec<Scores>, Vec<Option<Silhouette>>)> {
    let streamed = sweep.streamed_indices();
    let score = |(done, fit): (usize, &Clustering)| {
        sweep
            .clusterer
            .monitor
            .report("scoring", done as u64, fits.len() as u64)?;
        let labels = sweep.costly_labels(fit)?;
        sweep.with_partition(fit, labels.as_deref(), |partition| {
            let (silhouette, mut scores) = partition.silhouette()?;
            scores.extend(partition.scores(&streamed)?.iter());
            Ok((scores, silhouette))
        })
    };
    fits.iter().enumerate().map(score).collect()
}

/// Repeats the scaling, the sweep and its choice on uniform points. `clusterer` must fix m: the
/// automatic one is lower on uniform points, and indices are not comparable across fuzzifiers.
fn null_test(
    clusterer: &Clusterer,
    rows: &EncodedRows,
    fits: &[Clustering],
    scores: &[Scores],
) -> Result<NullTest> {
    let index = match clusterer.criterion {
        Criterion::Auto => Index::Icc,
        Criterion::Index(index) => index,
    };
    let quiet = (clusterer.clone().index(index)).monitor(clusterer.monitor.muted());
    let best = |fits: &[Clustering], scores: Vec<Option<f64>>| {
        // Points on which every count collapses have no structure; they are not undefined.
        let sound = (0..fits.len()).map(|at| scores[at].filter(|_| !fits[at].collapsed()));
        let direction = index.direction();
        scores[(direction.best(sound)).or_else(|| direction.best(scores.clone()))?]
    };
    let observed = best(fits, scores.iter().map(|it| it.get(index)).collect());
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
            .map_or(&uniform as &dyn Source, |rows| rows);
        let sweep = Sweep::new(&quiet, source, None)?;
        let fits = sweep.fit()?;
        Ok(best(&fits, sweep.selecting_scores(&fits)?))
    };
    let test = NullTest::against_uniform(index, observed, rows, sets, clusterer.seed, procedure)?;
    Ok(test.rescaled(rows.encoding.unit(), rows.columns()))
}

/// Standardises `points`, and mutes the coordinates that are muted in `like`.
fn standardised(points: Block<'_>, like: &EncodedRows) -> Result<EncodedRows> {
    let (data, monitor) = (
        Data::from_rows(points.values(), points.columns())?,
        Monitor::default(),
    );
    let weights = points.weights().map(<[f32]>::to_vec);
    let mut rows = EncodedRows::encode(&data, weights, Scaling::Standard, &monitor)?;
    let ranges = like.encoding.ranges().enumerate();
    let muted = ranges.filter(|(column, _)| like.muted.contains(column));
    rows.mute(muted.flat_map(|(_, range)| range).collect(), &monitor)?;
    Ok(rows)
}
