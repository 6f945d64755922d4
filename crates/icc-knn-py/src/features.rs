//! Rows as Python hands them over: a matrix of numbers, or a frame's named columns.

use std::{collections::HashMap, ops::Range};

use icc_knn::{Error, Predictions, Result, Saved, encoding::Code};
use icc_table::{Column, Kind, Reader, Schema, Table, Text, Values};
use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::{
    convert::{exception, values},
    model::Model,
};

/// Text with more distinct numbers than this, and more numbers than words, is a column of numbers.
const MOST_NUMERIC_CATEGORIES: usize = 20;

#[derive(FromPyObject)]
pub enum Features<'py> {
    Doubles(PyReadonlyArray2<'py, f64>),
    Singles(PyReadonlyArray2<'py, f32>),
    Frame(Vec<FrameColumn<'py>>),
}

/// A name, a kind (`number`, `date`, `category` or `text`) and the cells.
#[derive(FromPyObject)]
pub struct FrameColumn<'py>(String, String, Cells<'py>);

#[derive(FromPyObject)]
enum Cells<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    Coded(Coded<'py>),
}

/// Each row's place among some names. A negative one marks a missing cell.
#[derive(FromPyObject)]
pub struct Coded<'py>(PyReadonlyArray1<'py, i64>, Vec<String>);

impl Coded<'_> {
    pub fn text(&self) -> PyResult<Text> {
        let name = |&code: &i64| self.1.get(usize::try_from(code).ok()?);
        Ok(values(&self.0)?.iter().map(name).collect())
    }
}

/// [`Features`] that can be used without the interpreter lock. Matrices are borrowed.
pub enum Rows<'a> {
    Doubles(&'a [f64], usize),
    Singles(&'a [f32], usize),
    Frame(Table),
}

impl Features<'_> {
    pub fn rows(&self) -> PyResult<Rows<'_>> {
        let column = |FrameColumn(name, _, cells): &FrameColumn<'_>| {
            let values = match cells {
                Cells::Numbers(numbers) => Values::Numbers(values(numbers)?.to_vec()),
                Cells::Coded(coded) => Values::Text(coded.text()?),
            };
            let name = name.clone();
            Ok(Column { name, values })
        };
        Ok(match self {
            Self::Doubles(matrix) => Rows::Doubles(values(matrix)?, matrix.shape()[1]),
            Self::Singles(matrix) => Rows::Singles(values(matrix)?, matrix.shape()[1]),
            Self::Frame(columns) => {
                let columns = columns.iter().map(column).collect::<PyResult<_>>()?;
                Rows::Frame(Table::new(columns).map_err(exception)?)
            }
        })
    }

    /// The rows to fit to, with what their frame says of its columns.
    pub fn for_fitting(&self) -> PyResult<Fitting<'_>> {
        let of_kind = |wanted: &str| match self {
            Self::Frame(columns) => (columns.iter())
                .filter(|FrameColumn(_, kind, _)| kind == wanted)
                .map(|FrameColumn(name, ..)| name.clone())
                .collect(),
            _ => Vec::new(),
        };
        Ok(Fitting {
            rows: self.rows()?,
            dates: of_kind("date"),
            texts: of_kind("text"),
        })
    }
}

pub struct Fitting<'a> {
    rows: Rows<'a>,
    dates: Vec<String>,
    texts: Vec<String>,
}

impl Fitting<'_> {
    /// The table and its columns of dates. Numbers in text are read as a file's would be, so that
    /// a mistyped one is an error rather than a reason to make categories.
    pub fn table(self) -> Result<(Table, Vec<String>)> {
        let mut table = self.rows.table()?;
        let mut fields = Schema::of(&table).features;
        let mut holds_numeric_text = false;
        for (field, column) in fields.iter_mut().zip(table.columns()) {
            if self.texts.contains(&field.name) && column.values.as_text().is_some_and(is_numeric) {
                (field.kind, holds_numeric_text) = (Kind::Number, true);
            }
        }
        if holds_numeric_text {
            table = Reader::from_table(table).read(&fields)?;
        }
        Ok((table, self.dates))
    }
}

fn is_numeric(text: &Text) -> bool {
    let levels = text.levels().iter();
    let numbers = levels.filter(|level| level.trim().parse::<f64>().is_ok());
    numbers.count() > MOST_NUMERIC_CATEGORIES.max(text.levels().len() / 2)
}

impl Rows<'_> {
    pub fn len(&self) -> usize {
        match self {
            Self::Doubles(values, columns) => values.len() / columns,
            Self::Singles(values, columns) => values.len() / columns,
            Self::Frame(table) => table.rows(),
        }
    }

    pub fn table(self) -> Result<Table> {
        Ok(match self {
            Self::Doubles(values, columns) => Table::from_rows(values, columns)?,
            Self::Singles(values, columns) => Table::from_rows(values, columns)?,
            Self::Frame(table) => table,
        })
    }

    /// Finds a model's columns in a frame and reads them as the model's kinds. A matrix stays as
    /// it is, unless some of its numbers stand for categories.
    pub fn read_by(self, model: &Model) -> Result<Self> {
        let columns = match self {
            Self::Frame(table) => table.into_columns(),
            matrix if !model.has_categories => return Ok(matrix),
            matrix => (matrix.table()?.into_columns().into_iter())
                .zip(model.inputs().to_vec())
                .map(|(Column { values, .. }, name)| Column { name, values })
                .collect(),
        };
        let encoding = model.saved.encoding();
        let codes: HashMap<_, _> = encoding.names().iter().zip(encoding.codes()).collect();
        let recode = |mut column: Column| {
            let code = codes.get(&column.name);
            if let Some(values) = code.and_then(|code| recode_truths(&column.values, code)) {
                column.values = values;
            }
            column
        };
        let reader = Reader::from_table(Table::new(columns.into_iter().map(recode).collect())?);
        let fields = reader.locate(model.saved.schema())?.features;
        Ok(Self::Frame(reader.read(&fields)?))
    }

    pub fn predict(&self, model: &Saved, rows: Range<usize>) -> Result<Predictions> {
        let first = rows.start;
        let mut outcome = match *self {
            Self::Doubles(values, columns) => predict_rows(model, values, columns, rows),
            Self::Singles(values, columns) => predict_rows(model, values, columns, rows),
            Self::Frame(ref table) => model.predict(&table.select(&Vec::from_iter(rows))),
        };
        if let Err(Error::Infinite { row, .. }) = &mut outcome {
            *row += first;
        }
        outcome
    }
}

fn predict_rows<T: Copy + Into<f64> + Sync>(
    model: &Saved,
    values: &[T],
    columns: usize,
    rows: Range<usize>,
) -> Result<Predictions> {
    let values = &values[rows.start * columns..rows.end * columns];
    match model {
        Saved::Classifier(model) => model.predict_rows(values),
        Saved::Clustering(model) => model.predict_rows(values),
    }
}

/// In Python, truth values and the numbers 0 and 1 stand for each other.
fn recode_truths(values: &Values, code: &Code) -> Option<Values> {
    const TRUTHS: [&str; 2] = ["false", "true"];
    let truth = |name: &str| TRUTHS.iter().position(|it| name.eq_ignore_ascii_case(it));
    let are_truths = |names: &[String]| names.iter().all(|name| truth(name).is_some());
    match (values, code) {
        (Values::Numbers(numbers), Code::Category(code)) if are_truths(&code.categories) => {
            let name = |&number: &f64| match number {
                0.0 | 1.0 => Some(TRUTHS[number as usize]),
                _ => (!number.is_nan()).then_some("neither"),
            };
            Some(Values::Text(numbers.iter().map(name).collect()))
        }
        (Values::Text(text), Code::Number(_)) if are_truths(text.levels()) => {
            let number = |cell: Option<&str>| cell.and_then(truth).map_or(f64::NAN, |it| it as f64);
            Some(Values::Numbers(text.iter().map(number).collect()))
        }
        _ => None,
    }
}
