//! The columns of a frame, each with the kind that its type declares.

use icc_knn::Result;
use icc_table::{Column, Kind, Table, Text, Values, arrow};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::{prelude::*, pybacked::PyBackedStr};
use rayon::prelude::*;

use crate::{arrow::ArrowColumn, convert::values, features::Coded};

/// Shorter columns are read on the calling thread, which may belong to no pool.
const PARALLEL_ROWS: usize = 4096;

pub struct FrameColumn<'py> {
    name: String,
    kind: Option<Kind>,
    cells: ColumnData<'py>,
}

enum ColumnData<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    /// Days by the local clock, and then in UTC.
    Zoned(PyReadonlyArray2<'py, f64>),
    Coded(Coded<'py>),
    Arrow(Bound<'py, ArrowColumn>),
}

/// From a name, a word for the kind, and the cells.
impl<'py> FromPyObject<'_, 'py> for FrameColumn<'py> {
    type Error = PyErr;

    fn extract(column: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (name, word, cells): (String, PyBackedStr, Bound<'py, PyAny>) = column.extract()?;
        let (kind, cells) = match &*word {
            "number" => (Some(Kind::Number), ColumnData::Numbers(cells.extract()?)),
            "date" => (Some(Kind::Date), ColumnData::Numbers(cells.extract()?)),
            "zoned" => (Some(Kind::Date), ColumnData::Zoned(cells.extract()?)),
            "category" => (Some(Kind::Nominal), ColumnData::Coded(cells.extract()?)),
            "text" => (None, ColumnData::Coded(cells.extract()?)),
            _ => {
                let column = cells.cast_into::<ArrowColumn>()?;
                (column.get().0.kind(), ColumnData::Arrow(column))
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
    cells: DataView<'a>,
}

enum DataView<'a> {
    Numbers(&'a [f64]),
    Zoned(&'a [f64]),
    Text(Text),
    Arrow(&'a arrow::ArrowColumn),
}

impl<'a> Frame<'a> {
    pub fn new(columns: &'a [FrameColumn<'_>]) -> PyResult<Self> {
        let view = |FrameColumn { name, kind, cells }: &'a FrameColumn<'_>| {
            let cells = match cells {
                ColumnData::Numbers(numbers) => DataView::Numbers(values(numbers)?),
                ColumnData::Zoned(days) => DataView::Zoned(values(days)?),
                ColumnData::Coded(coded) => DataView::Text(coded.text()?),
                ColumnData::Arrow(column) => DataView::Arrow(&column.get().0),
            };
            let kind = *kind;
            Ok(ColumnView { name, kind, cells })
        };
        columns.iter().map(view).collect::<PyResult<_>>().map(Self)
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        let rows = self.0.first().map_or(0, |column| match &column.cells {
            DataView::Numbers(numbers) => numbers.len(),
            DataView::Zoned(days) => days.len() / 2,
            DataView::Text(text) => text.len(),
            DataView::Arrow(column) => column.rows(),
        });
        (rows, self.0.len())
    }

    /// Its columns, if they are plain numbers under exactly these `names`.
    pub fn numbers(&self, names: &[String]) -> Option<Vec<&'a [f64]>> {
        let rows = self.shape().0;
        let numbers =
            |(column, name): (&ColumnView<'a>, &String)| match (column.kind, &column.cells) {
                (Some(Kind::Number), &DataView::Numbers(numbers))
                    if column.name == name && numbers.len() == rows =>
                {
                    Some(numbers)
                }
                _ => None,
            };
        (self.0.len() == names.len()).then(|| self.0.iter().zip(names).map(numbers).collect())?
    }

    /// Times in a zone are by its clock, or else `in_utc`.
    pub fn table(self, in_utc: bool) -> Result<Table> {
        let kinds = self.0.iter().map(|column| column.kind).collect();
        let read = |column: ColumnView<'_>| {
            let values = match column.cells {
                DataView::Numbers(numbers) => Values::Numbers(numbers.to_vec()),
                DataView::Zoned(days) => Values::Numbers(
                    days[usize::from(in_utc) * days.len() / 2..][..days.len() / 2].to_vec(),
                ),
                DataView::Text(text) => Values::Text(text),
                DataView::Arrow(cells) => cells.read(in_utc)?,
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
