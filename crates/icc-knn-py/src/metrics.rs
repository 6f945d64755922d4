//! Validity indices of partitions that are given.

use icc::{Contingency, Direction, Index};
use icc_knn::{
    Scaling,
    cluster::{Data, Given, Rater},
};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::{
    cluster::Unlabelled,
    convert::{exception, json, optional_values, points, value_error},
    features::{Coded, Features},
    settings::Settings,
};

#[derive(FromPyObject)]
pub enum Partition<'py> {
    Labels(Coded<'py>),
    Memberships(PyReadonlyArray2<'py, f32>),
}

/// The rows that have a silhouette, and its values.
type Silhouettes<'py> = (Bound<'py, PyArray1<usize>>, Bound<'py, PyArray1<f32>>);

#[pyfunction]
pub fn higher_is_better() -> Vec<(&'static str, bool)> {
    let entry = |index: Index| (index.name(), index.direction() == Direction::Max);
    Index::ALL.map(entry).to_vec()
}

/// An index's name as `higher_is_better` spells it.
#[pyfunction]
pub fn index_name(text: &str) -> PyResult<&'static str> {
    text.parse().map(Index::name).map_err(value_error)
}

#[pyfunction]
pub fn rate<'py>(
    py: Python<'py>,
    data: Unlabelled<'py>,
    partition: Partition<'py>,
    settings: Settings<'py>,
) -> PyResult<(String, Silhouettes<'py>)> {
    let data = data.data()?;
    let given = match &partition {
        Partition::Labels(labels) => Given::labels(&labels.text()?),
        Partition::Memberships(matrix) => Given::from_matrix(points(matrix)?).map_err(exception)?,
    };
    let names: Vec<String> = settings.or_default("indices")?;
    let indices = names.iter().map(|name| name.parse().map_err(value_error));
    let rater = Rater {
        scaling: settings.named("scale")?,
        indices: indices.collect::<PyResult<_>>()?,
        m: settings.get("m")?,
        ..Rater::default()
    };
    let rating = (settings.threads()?).run(py, |monitor| {
        Ok(Rater { monitor, ..rater }.rate(&data()?, &given)?)
    })?;
    let silhouette = rating.silhouette.map(|all| (all.rows, all.values));
    let (rows, values) = silhouette.unwrap_or_default();
    let silhouettes = (rows.into_pyarray(py), values.into_pyarray(py));
    Ok((json(&rating.indices), silhouettes))
}

/// The external indices.
#[pyfunction]
pub fn agreement(
    py: Python<'_>,
    classes: Coded<'_>,
    clusters: Coded<'_>,
    weights: Option<PyReadonlyArray1<'_, f32>>,
) -> PyResult<String> {
    let (classes, clusters) = (classes.text()?, clusters.text()?);
    let weights = optional_values(&weights)?;
    py.detach(|| {
        let table = Contingency::of(classes.codes(), clusters.codes(), weights);
        Ok(json(&table.map_err(exception)?.scores()))
    })
}

#[pyfunction]
pub fn hopkins(
    py: Python<'_>,
    features: Features<'_>,
    settings: Settings<'_>,
) -> PyResult<Option<f64>> {
    let (features, seed) = (features.rows()?, settings.or_default("random_state")?);
    let scaling = settings.named("scale")?.unwrap_or(Scaling::Centred);
    settings.threads()?.run(py, |monitor| {
        let rater = Rater {
            scaling: Some(scaling),
            seed,
            monitor,
            ..Rater::default()
        };
        Ok(rater.hopkins(&Data::from_table(features.without_text()?))?)
    })
}
