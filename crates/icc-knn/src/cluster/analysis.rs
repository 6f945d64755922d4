//! A clustering with everything that summaries and reports say of it.

use fcm_core::Clustering;
use icc::{Index, NullTest, Scores, Silhouette, hopkins};
use icc_kernels::{Block, Monitor, Points, Source};
use serde::Serialize;

use super::{
    Agreement, Census, ClusterError, ClusterModel, Clusterer, Data, Finding, finding::findings,
    rows::Rows, sweep::Sweep,
};
use crate::{Result, Scaling, encoding::Cell};

/// The outcome of [`Clusterer::analyse`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Analysis {
    /// The chosen clustering, which assigns rows and can be saved. A hierarchy's merges are in it.
    pub model: ClusterModel,
    /// The figures.
    pub summary: Summary,
    /// Rows to draw.
    pub portrait: Portrait,
}

/// The figures of a clustering. Indices and objectives are those of the scaled columns, or in the
/// user's units without scaling.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// The method's name.
    pub method: String,
    /// What was clustered.
    #[serde(flatten)]
    pub census: Census,
    /// The chosen count.
    pub clusters: usize,
    /// The second-best count of a sweep.
    pub runner_up: Option<usize>,
    /// The index that chose.
    pub index: Index,
    /// Clusters × features, in the user's units.
    pub centers: Vec<Vec<Cell>>,
    /// The rows in each cluster, or their weight.
    pub sizes: Vec<f64>,
    /// The rows marked as noise, or their weight.
    pub noise: f64,
    /// The fuzzifier; crisp methods have none.
    pub m: Option<f64>,
    /// The iterations of the last stage, on all rows.
    pub iterations: usize,
    /// Whether it met its tolerance.
    pub converged: bool,
    /// Whether all centres coincide. Only a single count can be chosen in this state.
    pub collapsed: bool,
    /// The method's objective.
    pub objective: f64,
    /// JW-FCM's weight for each encoded column.
    pub column_weights: Option<Vec<f32>>,
    /// Every index of the chosen count.
    pub indices: Scores,
    /// The mean silhouette in each cluster.
    pub silhouettes: Vec<Option<f64>>,
    /// About 0.5 for uniform points, and near 1 for others.
    pub hopkins: Option<f64>,
    /// The size of the sample that pairwise indices and Hopkins were taken on, if not all rows.
    pub sampled_rows: Option<usize>,
    /// Every count that was tried, in ascending order.
    pub sweep: Vec<Candidate>,
    /// Known classes against clusters.
    pub truth: Option<Agreement>,
    /// The choosing index against uniform points, if that was asked for.
    pub null_test: Option<NullTest>,
    /// Cautions, the gravest first.
    pub findings: Vec<Finding>,
}

/// One count of a sweep.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Candidate {
    /// The count.
    pub clusters: usize,
    /// Every index.
    pub indices: Scores,
    /// The method's objective.
    pub objective: f64,
    /// The iterations of the last stage.
    pub iterations: usize,
    /// Whether it met its tolerance.
    pub converged: bool,
    /// Whether all centres coincide, in which case it cannot win.
    pub collapsed: bool,
}

/// Up to [`SAMPLE_ROWS`](super::SAMPLE_ROWS) rows under the chosen clustering.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Portrait {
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

pub(super) fn analyse(clusterer: &Clusterer, data: &Data<'_>, rows: &Rows) -> Result<Analysis> {
    let sweep = Sweep::new(clusterer, rows, data.truth.as_ref())?;
    let fits = sweep.fit()?;
    let (scores, mut silhouettes) = score_all(&sweep, &fits)?;
    // Chosen before the return to the user's units, in which a score may overflow.
    let selecting: Vec<_> = scores
        .iter()
        .map(|scores| scores.get(clusterer.index))
        .collect();
    let chosen = sweep.choose(&fits, &selecting)?;
    let (fit, silhouette) = (&fits[chosen], silhouettes.swap_remove(chosen));
    let model = rows.model(data, fit.clone(), &mut |_| {})?;
    let candidate = |(fit, scores): (&Clustering, &Scores)| Candidate {
        clusters: fit.clusters(),
        indices: scores.rescaled(rows.encoding.unit(), rows.columns()),
        objective: model.objective_of(fit),
        iterations: fit.iterations(),
        converged: fit.converged(),
        collapsed: fit.collapsed(),
    };
    let candidates: Vec<_> = fits.iter().zip(&scores).map(candidate).collect();
    let sample = &sweep.sample;
    let contingency = sweep.with_partition(fit, None, |partition| Ok(partition.contingency()?))?;
    let mut summary = Summary {
        method: clusterer.method.to_string(),
        census: rows.census.clone(),
        clusters: fit.clusters(),
        runner_up: sweep
            .best(&fits, &selecting, Some(chosen))
            .map(|at| fits[at].clusters()),
        index: clusterer.index,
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
            .filter(|&size| !clusterer.exact && size < rows.census.rows),
        sweep: candidates,
        truth: data.agreement(contingency.as_ref()),
        null_test: (clusterer.null_sets > 0)
            .then(|| null_test(&clusterer.clone().m(fit.m()), rows, selecting[chosen]))
            .transpose()?,
        findings: Vec::new(),
    };
    summary.findings = findings(&sweep, &fits, &summary)?;
    let memberships = fit.memberships(sample.points.block());
    let portrait = Portrait {
        labels: memberships.iter().map(|shares| fit.label(shares)).collect(),
        rows: sweep.sample.rows,
        points: sweep.sample.points,
        memberships,
        silhouette,
    };
    Ok(Analysis {
        model,
        summary,
        portrait,
    })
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
fn null_test(clusterer: &Clusterer, rows: &Rows, observed: Option<f64>) -> Result<NullTest> {
    let (index, sets) = (clusterer.index, clusterer.null_sets);
    let observed = observed.ok_or(ClusterError::NullTest(
        "needs an index that is defined for the chosen count",
    ))?;
    let quiet = clusterer.clone().monitor(clusterer.monitor.muted());
    let standardises = matches!(rows.encoding.scaling(), Scaling::Standard | Scaling::Robust);
    let mut done = 0..;
    let procedure = |uniform: Block<'_>| -> Result<Option<f64>> {
        clusterer
            .monitor
            .report("null test", done.next().unwrap_or(0), sets as u64)?;
        // Uniform points spread wider than the rows in the same box, which would inflate ICC.
        let rescaled = standardises.then(|| standardised(uniform)).transpose()?;
        let source = rescaled
            .as_ref()
            .map_or(&uniform as &dyn Source, |rows| rows);
        let sweep = Sweep::new(&quiet, source, None)?;
        let fits = sweep.fit()?;
        let scores = sweep.selecting_scores(&fits)?;
        // Points on which every count collapses have no structure; they are not undefined.
        let best = sweep
            .best(&fits, &scores, None)
            .or_else(|| index.direction().best(scores.clone()));
        Ok(best.and_then(|at| scores[at]))
    };
    let test = NullTest::against_uniform(index, observed, rows, sets, clusterer.seed, procedure)?;
    Ok(test.rescaled(rows.encoding.unit(), rows.columns()))
}

fn standardised(points: Block<'_>) -> Result<Rows> {
    let data = Data::from_rows(points.values(), points.columns())?;
    let weights = points.weights().map(<[f32]>::to_vec);
    Rows::encode(&data, weights, Scaling::Standard, &Monitor::default())
}
