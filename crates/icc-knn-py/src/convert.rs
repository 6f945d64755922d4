//! Errors, arrays and records on their way between the two languages.

use std::io;

use icc_kernels::{Interrupted, Points};
use icc_knn::{Error, FileFault};
use icc_table::Terms;
use numpy::{
    Element, IntoPyArray, PyArray2, PyArrayMethods, PyReadonlyArray, PyReadonlyArray2,
    ndarray::Dimension, prelude::*,
};
use pyo3::{exceptions::PyValueError, prelude::*};
use serde::Serialize;

use crate::wording::{describe, terms_of_a_model};

/// `OSError` for failed I/O, a callback's own exception, and otherwise `ValueError`.
pub fn exception(error: impl Into<Error>) -> PyErr {
    exception_in(error.into(), terms_of_a_model())
}

/// The same with the remedies that these `terms` have.
pub fn exception_in(error: Error, terms: Terms) -> PyErr {
    let message = describe(&error, terms);
    match error {
        Error::Table(icc_table::Error::Io { cause, .. })
        | Error::ModelFile {
            fault: FileFault::Io(cause),
            ..
        } => io::Error::new(cause.kind(), message).into(),
        Error::Interrupted(Interrupted::Source(cause)) => {
            let raised = cause.downcast();
            raised.map_or_else(|_| PyValueError::new_err(message), |raised| *raised)
        }
        _ => PyValueError::new_err(message),
    }
}

pub fn value_error(cause: impl ToString) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

/// An array's own memory, row after row.
pub fn values<'a, T: Element, D: Dimension>(
    array: &'a PyReadonlyArray<'_, T, D>,
) -> PyResult<&'a [T]> {
    let values = array.as_slice().ok().filter(|_| array.is_c_contiguous());
    values.ok_or_else(|| value_error("the array must be aligned and in C order"))
}

pub fn optional_values<'a, T: Element, D: Dimension>(
    array: &'a Option<PyReadonlyArray<'_, T, D>>,
) -> PyResult<Option<&'a [T]>> {
    array.as_ref().map(values).transpose()
}

/// A copy of a matrix, which must have columns.
pub fn points(matrix: &PyReadonlyArray2<'_, f32>) -> PyResult<Points> {
    Points::try_from((values(matrix)?.to_vec(), matrix.shape()[1])).map_err(value_error)
}

/// Hands the memory over to NumPy.
pub fn to_numpy(py: Python<'_>, points: Points) -> PyResult<Bound<'_, PyArray2<f32>>> {
    let shape = [points.rows(), points.columns()];
    points.into_values().into_pyarray(py).reshape(shape)
}

/// Records cross as JSON, so that they have the keys that the command line prints.
pub fn json(record: &impl Serialize) -> String {
    serde_json::to_string(record).expect("records have only text keys")
}
