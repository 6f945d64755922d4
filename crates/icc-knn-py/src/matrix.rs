//! A NumPy matrix of floats, read where it lies, in any layout.

use std::ops::Range;

use icc_knn::{Column, Predictions, Result, Saved, Table};
use numpy::{
    Element, PyReadonlyArray2, PyUntypedArrayMethods,
    ndarray::{ArrayView2, Axis},
};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::convert::value_error;

/// Columns that share a cache line when rows are contiguous, and so are gathered together.
const BAND_COLUMNS: usize = 8;
/// Rows of a band that stay in cache while each column takes its share.
const BAND_ROWS: usize = 256;

#[derive(FromPyObject)]
pub enum Array<'py> {
    Doubles(PyReadonlyArray2<'py, f64>),
    Singles(PyReadonlyArray2<'py, f32>),
}

/// An [`Array`] that can be read without the interpreter lock.
#[derive(Clone, Copy)]
pub enum Matrix<'a> {
    Doubles(ArrayView2<'a, f64>),
    Singles(ArrayView2<'a, f32>),
}

impl Array<'_> {
    pub fn matrix(&self) -> PyResult<Matrix<'_>> {
        fn view<'a, T: Element>(array: &'a PyReadonlyArray2<'_, T>) -> PyResult<ArrayView2<'a, T>> {
            let view = array.is_aligned().then(|| array.as_array());
            view.ok_or_else(|| value_error("the array must be aligned"))
        }
        match self {
            Self::Doubles(array) => view(array).map(Matrix::Doubles),
            Self::Singles(array) => view(array).map(Matrix::Singles),
        }
    }
}

impl Matrix<'_> {
    /// The numbers of rows and of columns.
    pub fn shape(self) -> (usize, usize) {
        match self {
            Self::Doubles(view) => view.dim(),
            Self::Singles(view) => view.dim(),
        }
    }

    pub fn table(self, names: &[String]) -> Result<Table> {
        let columns = match self {
            Self::Doubles(view) => columns(view),
            Self::Singles(view) => columns(view),
        };
        let named = |(name, numbers)| Column::numbers(name, numbers);
        Ok(Table::new(names.iter().zip(columns).map(named).collect())?)
    }

    pub fn predict(self, model: &Saved, rows: Range<usize>) -> Result<Predictions> {
        match self {
            Self::Doubles(view) => with_rows(view, rows, |values| model.predict_rows(values)),
            Self::Singles(view) => with_rows(view, rows, |values| model.predict_rows(values)),
        }
    }
}

/// Shows `visit` some rows one after the other, copying them only if they lie otherwise.
fn with_rows<T: Copy + Default, R>(
    view: ArrayView2<'_, T>,
    rows: Range<usize>,
    visit: impl FnOnce(&[T]) -> R,
) -> R {
    let view = view.slice_axis(Axis(0), rows.into());
    if let Some(values) = view.as_slice() {
        return visit(values);
    }
    visit(&row_after_row(view.dim(), |row, column| {
        view[(row, column)]
    }))
}

/// The cells of what lies column by column. A few columns are read side by side, so that stores fill their lines.
pub fn row_after_row<T: Copy + Default>(
    (rows, width): (usize, usize),
    cell: impl Fn(usize, usize) -> T,
) -> Vec<T> {
    let mut values = vec![T::default(); rows * width];
    for first in (0..width).step_by(BAND_COLUMNS) {
        for (row, own) in values.chunks_exact_mut(width).enumerate() {
            for (value, column) in own[first..].iter_mut().zip(first..first + BAND_COLUMNS) {
                *value = cell(row, column);
            }
        }
    }
    values
}

fn columns<T: Copy + Into<f64> + Sync>(view: ArrayView2<'_, T>) -> Vec<Vec<f64>> {
    let gather = |band: ArrayView2<'_, T>| {
        let empty = |_| Vec::with_capacity(band.nrows());
        let mut columns: Vec<Vec<f64>> = (0..band.ncols()).map(empty).collect();
        for rows in band.axis_chunks_iter(Axis(0), BAND_ROWS) {
            for (column, cells) in columns.iter_mut().zip(rows.columns()) {
                column.extend((0..cells.len()).map(|row| cells[row].into()));
            }
        }
        columns
    };
    let bands: Vec<_> = view.axis_chunks_iter(Axis(1), BAND_COLUMNS).collect();
    bands.into_par_iter().flat_map_iter(gather).collect()
}
