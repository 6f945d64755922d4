//! Bringing rows to a model, and answering them piece by piece.

use std::{borrow::Cow, ffi::CString, ops::Range};

use icc_knn::{Error, Predictions, Result, Saved, encoding::CellCounts};
use icc_table::Table;
use pyo3::{exceptions::PyUserWarning, prelude::*};
use rayon::prelude::*;

use crate::{
    convert::{exception, value_error},
    features::{FeatureView, Features},
    matrix::Matrix,
    model::Model,
    threads::Threads,
};

/// A classifier answers this many rows on the calling thread, without touching a pool.
const FEW_ROWS: usize = 32;
/// Cells that one thread answers between looks at Ctrl-C, so that a copy of them stays in cache.
const PIECE_CELLS: usize = 1 << 15;
/// A piece has from one to four times this many rows.
const PIECE_ROWS: usize = 256;

/// Rows in a form that the model takes.
enum Input<'a> {
    Matrix(Matrix<'a>),
    Table(Table),
}

impl Model {
    /// Has `write` turn each piece's predictions into `width` values per row.
    pub fn answer<T: Copy + Default + Send>(
        &self,
        py: Python<'_>,
        features: &Features<'_>,
        n_jobs: Option<isize>,
        width: usize,
        write: impl Fn(&Predictions, &mut [T]) + Sync,
    ) -> PyResult<Vec<T>> {
        let rows = features.rows()?;
        let (count, columns) = rows.shape();
        let mut out = vec![T::default(); count * width];
        let plain = self.plain_matrix(&rows);
        if let (Some(matrix), ..=FEW_ROWS, Saved::Classifier(_)) = (plain, count, &self.saved) {
            let answers = py.detach(|| matrix.predict(&self.saved, 0..count));
            write(&answers.map_err(exception)?, &mut out);
            return Ok(out);
        }
        if let (..=FEW_ROWS, Saved::Classifier(_)) = (count, &self.saved) {
            let answers = py.detach(|| self.saved.predict(&self.table_of(rows)?));
            let answers = answers.map_err(exception)?;
            write(&answers, &mut out);
            self.warn_of_unseen(py, answers.cells())?;
            return Ok(out);
        }
        let piece_rows = PIECE_ROWS * (PIECE_CELLS / PIECE_ROWS / columns.max(1)).clamp(1, 4);
        let cells = Threads::new(n_jobs)?.run(py, |monitor| {
            let input = match plain {
                Some(matrix) => Input::Matrix(matrix),
                None => Input::Table(self.table_of(rows)?),
            };
            let piece = |(piece, out): (usize, &mut [T])| {
                monitor.check()?;
                let first = piece * piece_rows;
                let answers = input.predict(&self.saved, first..first + out.len() / width)?;
                write(&answers, out);
                Ok(answers.cells().to_vec())
            };
            let pieces = out.par_chunks_mut(piece_rows * width).enumerate();
            let cells = pieces.map(piece).reduce_with(|earlier: Result<_>, later| {
                let mut totals = earlier?;
                CellCounts::add_all(&mut totals, &later?);
                Ok(totals)
            });
            cells.transpose()
        })?;
        self.warn_of_unseen(py, &cells.unwrap_or_default())?;
        Ok(out)
    }

    /// The rows as they are, if they are the inputs in order and none stands for a category.
    fn plain_matrix<'a>(&self, rows: &FeatureView<'a>) -> Option<Matrix<'a>> {
        match *rows {
            _ if self.has_categories => None,
            FeatureView::Matrix(matrix, None) => Some(matrix),
            FeatureView::Matrix(matrix, Some(names)) if names == self.inputs() => Some(matrix),
            _ => None,
        }
    }

    /// The model's features, in their order.
    pub fn table_of(&self, rows: FeatureView<'_>) -> Result<Table> {
        let table = match rows {
            FeatureView::Matrix(matrix, None) => matrix.table(self.inputs())?,
            named => named.table()?,
        };
        Ok(match self.saved.schema().conform(&table)? {
            Cow::Owned(conformed) => conformed,
            Cow::Borrowed(_) => table,
        })
    }

    fn warn_of_unseen(&self, py: Python<'_>, cells: &[CellCounts]) -> PyResult<()> {
        let columns = self.saved.encoding().names().iter().zip(cells);
        let unseen = columns.filter_map(|(name, cells)| (cells.unseen > 0).then_some(name));
        let unseen = Vec::from_iter(unseen);
        if unseen.is_empty() {
            return Ok(());
        }
        let message = format!("categories that fit never saw count as missing, in {unseen:?}");
        let message = CString::new(message).map_err(value_error)?;
        PyErr::warn(py, &py.get_type::<PyUserWarning>(), &message, 2)
    }
}

impl Input<'_> {
    fn predict(&self, model: &Saved, rows: Range<usize>) -> Result<Predictions> {
        let first = rows.start;
        let mut outcome = match self {
            Self::Matrix(matrix) => matrix.predict(model, rows),
            Self::Table(table) if rows.len() == table.rows() => model.predict(table),
            Self::Table(table) => model.predict(&table.slice(rows)),
        };
        if let Err(Error::Encoding(icc_knn::encoding::Error::Infinite { row, .. })) = &mut outcome {
            *row += first;
        }
        outcome
    }
}
