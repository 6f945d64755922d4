//! A SciPy matrix of compressed sparse rows, read where it lies.

use icc_table::SparseMatrix;
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::convert::{exception, values};

#[derive(FromPyObject)]
pub struct Sparse<'py> {
    starts: PyReadonlyArray1<'py, usize>,
    indices: PyReadonlyArray1<'py, u32>,
    values: PyReadonlyArray1<'py, f64>,
    columns: usize,
    pub names: Option<Vec<String>>,
}

impl Sparse<'_> {
    pub fn matrix(&self) -> PyResult<SparseMatrix<'_>> {
        let (starts, indices) = (values(&self.starts)?, values(&self.indices)?);
        SparseMatrix::new(starts, indices, values(&self.values)?, self.columns).map_err(exception)
    }
}
