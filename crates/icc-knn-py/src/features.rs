//! Rows as Python hands them over: a dense or sparse matrix, perhaps named, or a frame's named columns.

use icc_knn::Result;
use icc_table::{Kind, SparseMatrix, Table, Text, ValueType};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::{
    convert::values,
    frame::{Frame, FrameColumn},
    matrix::{Array, Matrix},
    sparse::Sparse,
};

#[derive(FromPyObject)]
pub enum Features<'py> {
    Matrix(Array<'py>),
    Named(Array<'py>, Vec<String>),
    Frame(Vec<FrameColumn<'py>>),
    Sparse(Sparse<'py>),
}

/// Each row's place among some names, and NumPy's letter for the type that they stand for. A
/// negative place marks a missing cell.
#[derive(FromPyObject)]
pub struct Coded<'py>(PyReadonlyArray1<'py, i64>, Vec<String>, char);

/// What is to be predicted.
#[derive(FromPyObject)]
pub enum Labels<'py> {
    Classes(Coded<'py>),
    Amounts(PyReadonlyArray1<'py, f64>),
}

impl Labels<'_> {
    pub fn values(&self) -> PyResult<icc_table::Values> {
        Ok(match self {
            Self::Classes(labels) => icc_table::Values::Text(labels.text()?),
            Self::Amounts(amounts) => icc_table::Values::Numbers(values(amounts)?.to_vec()),
        })
    }
}

impl Coded<'_> {
    pub fn value_type(&self) -> ValueType {
        match self.2 {
            'b' => ValueType::Truth,
            'i' | 'u' => ValueType::Integer,
            'f' => ValueType::Number,
            _ => ValueType::Text,
        }
    }

    pub fn text(&self) -> PyResult<Text> {
        // Selecting from the names hashes each of them once, rather than once a row.
        let names: Text = self
            .1
            .iter()
            .map(Some)
            .chain([None])
            .map(|name| name.filter(|name| !name.is_empty()))
            .collect();
        let place = |&code: &i64| usize::try_from(code).unwrap_or(self.1.len());
        Ok(names.select(&Vec::from_iter(values(&self.0)?.iter().map(place))))
    }
}

/// [`Features`] that can be used without the interpreter lock. Matrices are borrowed.
pub enum FeatureView<'a> {
    /// With the names of its columns, if it has any.
    Matrix(Matrix<'a>, Option<&'a [String]>),
    Sparse(SparseMatrix<'a>, Option<&'a [String]>),
    Frame(Frame<'a>),
}

impl Features<'_> {
    pub fn rows(&self) -> PyResult<FeatureView<'_>> {
        Ok(match self {
            Self::Matrix(array) => FeatureView::Matrix(array.matrix()?, None),
            Self::Named(array, names) => FeatureView::Matrix(array.matrix()?, Some(names)),
            Self::Sparse(sparse) => FeatureView::Sparse(sparse.matrix()?, sparse.names.as_deref()),
            Self::Frame(columns) => FeatureView::Frame(Frame::new(columns)?),
        })
    }
}

impl<'a> FeatureView<'a> {
    /// The values and the width of an unnamed matrix of `f32` whose rows are contiguous.
    pub fn plain_matrix(&self) -> Option<(&'a [f32], usize)> {
        match *self {
            Self::Matrix(Matrix::Singles(view), None) => Some((view.to_slice()?, view.ncols())),
            _ => None,
        }
    }

    /// The table to fit to, with its strings read as a file's would be. The columns at some places are `texts`.
    pub fn interpreted(self, texts: &[usize]) -> Result<Table> {
        let kinds =
            Vec::from_iter((0..self.shape().1).map(|at| texts.contains(&at).then_some(Kind::Text)));
        Ok(self.table()?.interpret(&kinds)?)
    }

    /// The same for a clusterer.
    pub fn without_text(self) -> Result<Table> {
        let table = self.interpreted(&[])?;
        Ok(table.without_text()?.unwrap_or(table))
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        match self {
            Self::Matrix(matrix, _) => matrix.shape(),
            Self::Sparse(matrix, _) => (matrix.rows(), matrix.columns()),
            Self::Frame(frame) => frame.shape(),
        }
    }

    pub fn table(self) -> Result<Table> {
        match self {
            Self::Matrix(matrix, Some(names)) => matrix.table(names),
            Self::Matrix(matrix, None) => {
                let names = (1..=matrix.shape().1).map(|number| format!("column_{number}"));
                matrix.table(&Vec::from_iter(names))
            }
            Self::Sparse(matrix, Some(names)) => Ok(Table::from_sparse_named(&matrix, names)?),
            Self::Sparse(matrix, None) => Ok(Table::from_sparse(&matrix)),
            Self::Frame(frame) => frame.table(false),
        }
    }
}
