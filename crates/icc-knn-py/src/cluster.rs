//! Fitting one count of clusters, or sweeping over many.

use icc_knn::{
    Index, Method, Result, Saved,
    cluster::{ClusterModel, Clusterer, Data, Finding},
    remote::ColumnTotals,
};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::{
    convert::{json, optional_values},
    features::{Coded, Features},
    model::Model,
    remote::{Callback, unpack},
    settings::Settings,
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
    pub fn data(&self) -> PyResult<impl FnOnce() -> Result<Data<'static>> + Send> {
        let (features, weights) = (self.0.for_fitting()?, optional_values(&self.1)?);
        let truth = self.2.as_ref().map(Coded::text).transpose()?;
        Ok(move || {
            let (table, dates) = features.table()?;
            let mut data = Data::from_table(table).dates(&dates);
            if let Some(truth) = truth {
                data = data.truth(truth);
            }
            match weights {
                Some(weights) => data.weights(weights.to_vec()),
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
        .index(settings.named("index")?.unwrap_or(Index::Icc))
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
        .seed(settings.or_default("seed")?))
}

#[pyfunction]
pub fn cluster(py: Python<'_>, data: Unlabelled<'_>, settings: Settings<'_>) -> PyResult<Fitted> {
    let (data, clusterer) = (data.data()?, clusterer(&settings)?);
    let runs_all = settings.get("tol")? == Some(0.0);
    settings.threads()?.run(py, |monitor| {
        let (data, clusterer) = (data()?, clusterer.monitor(monitor));
        fitted(clusterer.fit(&data)?, &clusterer, &data, runs_all)
    })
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
        let model = clusterer.fit_remote(&sample, &merged, &Callback::new(rows, &[]))?;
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
        let analysis = clusterer.monitor(monitor).analyse(&data()?)?;
        let page = icc_knn_report::clustering(&analysis, "the table");
        let findings = analysis.summary.findings.iter().map(Finding::to_string);
        let model = Model::new(Saved::Clustering(analysis.model));
        Ok(((model, findings.collect()), (page, json(&analysis.summary))))
    })
}

/// Only a collapse pays for an analysis, which finds an m that works.
fn fitted(
    model: ClusterModel,
    clusterer: &Clusterer,
    data: &Data<'_>,
    runs_all: bool,
) -> Result<Fitted> {
    let fit = model.clustering();
    let mut findings = Vec::new();
    if fit.collapsed() {
        findings = clusterer.analyse(data)?.summary.findings;
        findings.retain(|finding| matches!(finding, Finding::Collapsed { .. }));
    } else if let pairs @ [_, ..] = &fit.coincident_centres()[..] {
        let pairs = pairs.to_vec();
        findings.push(Finding::Coincident { pairs });
    }
    // FKCN is meant to run to the end of its schedule.
    if !(fit.converged() || runs_all || fit.method() == Method::Fkcn) {
        let iterations = fit.iterations();
        findings.push(Finding::NotConverged { iterations });
    }
    let findings = findings.iter().map(Finding::to_string).collect();
    Ok((Model::new(Saved::Clustering(model)), findings))
}
