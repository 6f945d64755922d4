//! The columns of a frame, each with the kind that its type declares.

use icc_knn::Result;
use icc_table::{Column, Kind, Table, Text, Values, arrow};
use numpy::PyReadonlyArray1;
use pyo3::{prelude::*, pybacked::PyBackedStr};
use rayon::prelude::*;

use crate::{arrow::ArrowColumn, convert::values, features::Coded};

/// Shorter columns are read on the calling thread, which may belong to no pool.
const PARALLEL_ROWS: usize = 4096;

pub struct FrameColumn<'py> {
    name: String,
    kind: Option<Kind>,
    cells: Cells<'py>,
}

enum Cells<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    Coded(Coded<'py>),
    Arrow(Bound<'py, ArrowColumn>),
}

/// From a name, a word for the kind, and the cells.
impl<'py> FromPyObject<'_, 'py> for FrameColumn<'py> {
    type Error = PyErr;

    fn extract(column: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (name, word, cells): (String, PyBackedStr, Bound<'py, PyAny>) = column.extract()?;
        let (kind, cells) = match &*word {
            "number" => (Some(Kind::Number), Cells::Numbers(cells.extract()?)),
            "date" => (Some(Kind::Date), Cells::Numbers(cells.extract()?)),
            "category" => (Some(Kind::Nominal), Cells::Coded(cells.extract()?)),
            "text" => (None, Cells::Coded(cells.extract()?)),
            _ => {
                let column = cells.cast_into::<ArrowColumn>()?;
                (column.get().0.kind(), Cells::Arrow(column))
            }
        };
        Ok(Self { name, kind, cells })
    }
}

/// Columns that can be read without the interpreter lock.
pub struct Frame<'a>(Vec<ColumnView<'a>>);

struct ColumnView<'a> {
    name: &'a str,
    kind: Option<Kind>,
    cells: CellsView<'a>,
}

enum CellsView<'a> {
    Numbers(&'a [f64]),
    Text(Text),
    Arrow(&'a arrow::ArrowColumn),
}

impl<'a> Frame<'a> {
    pub fn new(columns: &'a [FrameColumn<'_>]) -> PyResult<Self> {
        let view = |FrameColumn { name, kind, cells }: &'a FrameColumn<'_>| {
            let cells = match cells {
                Cells::Numbers(numbers) => CellsView::Numbers(values(numbers)?),
                Cells::Coded(coded) => CellsView::Text(coded.text()?),
                Cells::Arrow(column) => CellsView::Arrow(&column.get().0),
            };
            let kind = *kind;
            Ok(ColumnView { name, kind, cells })
        };
        columns.iter().map(view).collect::<PyResult<_>>().map(Self)
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        let rows = self.0.first().map_or(0, |column| match &column.cells {
            CellsView::Numbers(numbers) => numbers.len(),
            CellsView::Text(text) => text.len(),
            CellsView::Arrow(column) => column.rows(),
        });
        (rows, self.0.len())
    }

    pub fn table(self) -> Result<Table> {
        let kinds = self.0.iter().map(|column| column.kind).collect();
        let read = |column: ColumnView<'_>| {
            let values = match column.cells {
                CellsView::Numbers(numbers) => Values::Numbers(numbers.to_vec()),
                CellsView::Text(text) => Values::Text(text),
                CellsView::Arrow(cells) => cells.read()?,
            };
            let name = column.name.to_owned();
            Ok(Column { name, values })
        };
        // Collected first, so that the error reported does not depend on the threads.
        let columns: Vec<Result<_>> = match self.shape().0 < PARALLEL_ROWS {
            true => self.0.into_iter().map(read).collect(),
            false => self.0.into_par_iter().map(read).collect(),
        };
        let columns = columns.into_iter().collect::<Result<_>>()?;
        Ok(Table::new(columns)?.declaring(kinds))
    }
}
