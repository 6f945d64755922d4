//! Fitting one count of clusters, or sweeping over many.

use icc_knn::{
    Method, Result, Saved, Warnings,
    cluster::{ClusterModel, Clusterer, Criterion, Data, Finding},
    remote::ColumnTotals,
};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1};
use pyo3::{exceptions::PyTypeError, prelude::*};

use crate::{
    convert::{json, optional_values},
    features::{Coded, Features},
    model::Model,
    remote::{Callback, unpack},
    settings::Settings,
    threads::Threads,
    wording::TERMS,
};

/// Features, and perhaps weights and known classes.
#[derive(FromPyObject)]
pub struct Unlabelled<'py>(
    Features<'py>,
    Option<PyReadonlyArray1<'py, f32>>,
    Option<Coded<'py>>,
);

impl Unlabelled<'_> {
    /// The rest of the conversion, which needs no interpreter lock.
    pub fn data<'a>(&'a self) -> PyResult<impl FnOnce() -> Result<Data<'a>> + Send> {
        let Self(features, weights, truth) = self;
        let (features, weights) = (features.rows()?, optional_values(weights)?);
        let truth = truth.as_ref().map(Coded::text).transpose()?;
        Ok(move || {
            let mut data = match features.plain_matrix() {
                Some((values, columns)) => Data::from_matrix(values, columns)?,
                None => Data::from_table(features.without_text()?),
            };
            if let Some(truth) = truth {
                data = data.truth(truth);
            }
            match weights {
                Some(weights) => Ok(data.weights(weights.to_vec())?),
                None => Ok(data),
            }
        })
    }
}

/// A model, and what its user should know of it.
type Fitted = (Model, Vec<String>);

fn clusterer(settings: &Settings<'_>) -> PyResult<Clusterer> {
    let method = match settings.named("linkage")? {
        Some(linkage) => Method::Agglomerative(linkage),
        None => settings.named("method")?.unwrap_or_default(),
    };
    Ok(Clusterer::new(method)
        .clusters(settings.counts("n_clusters")?.unwrap_or(0..=0))
        .index(settings.named("index")?.unwrap_or(Criterion::Auto))
        .scaling(settings.named("scale")?)
        .m(settings.get("m")?)
        .max_iterations(settings.get("max_iter")?)
        .tolerance(settings.get("tol")?)
        .restarts(settings.get("n_init")?)
        .start(settings.get("init")?)
        .noise_distance(settings.get("noise_distance")?)
        .column_weights(settings.get("feature_weights")?)
        .weight_search(settings.named("weight_search")?.unwrap_or_default())
        .shift_to_positive(settings.or_default("shift")?)
        .exact(settings.or_default("exact")?)
        .null_test(settings.or_default("null_sets")?)
        .seed(settings.or_default("random_state")?))
}

/// The fit and each row's cluster.
#[pyfunction]
pub fn cluster<'py>(
    py: Python<'py>,
    data: Unlabelled<'_>,
    settings: Settings<'_>,
) -> PyResult<(Fitted, Bound<'py, PyArray1<i64>>)> {
    let (data, clusterer) = (data.data()?, clusterer(&settings)?);
    let runs_all = settings.get("tol")? == Some(0.0);
    let (fitted, labels) = settings.threads()?.run(py, |monitor| {
        let (data, clusterer) = (data()?, clusterer.monitor(monitor));
        let (model, labels) = clusterer.fit_labelled(&data)?;
        Ok((fitted(model, &clusterer, &data, runs_all)?, labels))
    })?;
    // `LEFT_OUT` becomes −1.
    let labels = labels.into_iter().map(|it| i64::from(it.cast_signed()));
    Ok((fitted, PyArray1::from_iter(py, labels)))
}

#[pyfunction]
pub fn cluster_remote(
    py: Python<'_>,
    sample: Unlabelled<'_>,
    totals: Vec<Vec<u8>>,
    rows: Py<PyAny>,
    settings: Settings<'_>,
) -> PyResult<Fitted> {
    let (sample, clusterer) = (sample.data()?, clusterer(&settings)?);
    let runs_all = settings.get("tol")? == Some(0.0);
    let mut merged = ColumnTotals::default();
    for part in totals {
        merged.merge(unpack(&part)?);
    }
    settings.threads()?.run(py, |monitor| {
        let (sample, clusterer) = (sample()?, clusterer.monitor(monitor));
        let model = clusterer.fit_remote(&sample, &merged, &Callback(rows))?;
        fitted(model, &clusterer, &sample, runs_all)
    })
}

/// The best model and the findings, then the page and the summary.
#[pyfunction]
pub fn sweep(
    py: Python<'_>,
    data: Unlabelled<'_>,
    settings: Settings<'_>,
) -> PyResult<(Fitted, (String, String))> {
    let (data, clusterer) = (data.data()?, clusterer(&settings)?);
    settings.threads()?.run(py, |monitor| {
        let data = data()?;
        let analysis = clusterer.monitor(monitor).analyse(&data)?;
        let page = icc_knn_report::clustering(&analysis, "the table");
        let findings = warnings(&data, analysis.summary.findings.clone());
        let model = Model::new(Saved::Clustering(analysis.model));
        Ok(((model, findings), (page, json(&analysis.summary))))
    })
}

/// Each row's distance from each centre.
#[pyfunction]
pub fn centre_distances<'py>(
    py: Python<'py>,
    model: &Model,
    features: Features<'py>,
    n_jobs: Option<isize>,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let Saved::Clustering(clusters) = &model.saved else {
        return Err(PyTypeError::new_err("this needs a clustering"));
    };
    let rows = features.rows()?;
    let distances =
        Threads::new(n_jobs)?.run(py, |_| Ok(clusters.distances(&model.table_of(rows)?)?))?;
    let shape = [
        distances.len() / clusters.sizes().len(),
        clusters.sizes().len(),
    ];
    distances.into_pyarray(py).reshape(shape)
}

/// With a tolerance of zero, which `runs_all` iterations, the limit is no surprise.
fn fitted(
    model: ClusterModel,
    clusterer: &Clusterer,
    data: &Data<'_>,
    runs_all: bool,
) -> Result<Fitted> {
    let mut findings = clusterer.findings(&model, data)?;
    findings.retain(|finding| !(runs_all && matches!(finding, Finding::NotConverged { .. })));
    Ok((
        Model::new(Saved::Clustering(model)),
        warnings(data, findings),
    ))
}

fn warnings(data: &Data<'_>, findings: Vec<Finding>) -> Vec<String> {
    let mut warnings = Warnings::new(TERMS);
    warnings.extend(data.warnings().iter().cloned());
    warnings.extend(findings);
    warnings.worded()
}
