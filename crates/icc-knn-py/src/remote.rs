//! Both ends of fuzzy c-means on Dask: the driver's callbacks, and the tasks that workers run.
//!
//! Sums travel as one array: the masses, the moments and then the objective.

use bincode::config::standard;
use icc_kernels::Block;
use icc_knn::{
    Points,
    remote::{
        ColumnTotals, Encoder, Interrupted, Pass, Remote, RemotePoints, Rule, Sums, Weighting,
    },
};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    convert::{optional_values, points, to_numpy, value_error, values},
    features::Features,
    threads::Threads,
};

/// A Python function of an encoder, which returns a [`SumsCallback`].
#[derive(Debug)]
pub struct Callback(pub Py<PyAny>);

/// A Python function of centres and m, which returns the sums of all rows.
struct SumsCallback(Py<PyAny>);

impl Remote for Callback {
    fn encode(&self, encoder: &Encoder) -> Result<Box<dyn RemotePoints>, Interrupted> {
        let sums = call(|py| self.0.call1(py, (pack(encoder),)))?;
        Ok(Box::new(SumsCallback(sums)))
    }
}

impl RemotePoints for SumsCallback {
    fn sums(&self, centres: &Points, rule: &Rule) -> Result<Sums, Interrupted> {
        let m = match rule {
            Rule::Fuzzy { m } => Some(*m),
            _ => None,
        };
        call(|py| {
            let sums = self.0.call1(py, (to_numpy(py, centres.clone())?, m))?;
            let sums: PyReadonlyArray1<'_, f64> = sums.extract(py)?;
            let (mass, rest) = values(&sums)?.split_at(centres.rows());
            let (moments, objective) = rest.split_at(centres.values().len());
            Ok(Sums {
                mass: mass.to_vec(),
                moments: moments.to_vec(),
                objective: objective[0],
            })
        })
    }
}

/// An exception travels through the library as the failure of a source.
pub fn call<T>(python: impl FnOnce(Python<'_>) -> PyResult<T>) -> Result<T, Interrupted> {
    Python::attach(python).map_err(|raised| Interrupted::Source(Box::new(raised)))
}

pub fn pack(value: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(value, standard()).expect("plain data")
}

pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> PyResult<T> {
    let decoded = bincode::serde::decode_from_slice(bytes, standard());
    Ok(decoded.map_err(value_error)?.0)
}

#[pyfunction]
pub fn column_totals(
    py: Python<'_>,
    features: Features<'_>,
    weights: Option<PyReadonlyArray1<'_, f32>>,
) -> PyResult<Vec<u8>> {
    let (rows, weights) = (features.rows()?, optional_values(&weights)?);
    Threads::ONE.run(py, |_| Ok(pack(&ColumnTotals::of(&rows.table()?, weights))))
}

/// Points, and whether each row has any value.
type Encoded<'py> = (Bound<'py, PyArray2<f32>>, Bound<'py, PyArray1<bool>>);

#[pyfunction]
pub fn encode<'py>(
    py: Python<'py>,
    encoder: &[u8],
    features: Features<'py>,
) -> PyResult<Encoded<'py>> {
    let (encoder, rows): (Encoder, _) = (unpack(encoder)?, features.rows()?);
    let (points, has_value) = Threads::ONE.run(py, |_| Ok(encoder.encode(&rows.table()?)?))?;
    Ok((to_numpy(py, points)?, has_value.into_pyarray(py)))
}

/// One pass of FCM, or of k-means without `m`, on the calling thread.
#[pyfunction]
pub fn partial_sums<'py>(
    py: Python<'py>,
    rows: PyReadonlyArray2<'py, f32>,
    weights: Option<PyReadonlyArray1<'py, f32>>,
    centres: PyReadonlyArray2<'py, f32>,
    m: Option<f64>,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let centres = points(&centres)?;
    let rows = Block::new(values(&rows)?, centres.columns()).weighted(optional_values(&weights)?);
    let rule = m.map_or(Rule::Crisp, |m| Rule::Fuzzy { m });
    let sums = py.detach(|| Pass::new(&centres, rule).sums(rows, Weighting::Powered));
    let flat = [sums.mass, sums.moments, vec![sums.objective]].concat();
    Ok(flat.into_pyarray(py))
}
