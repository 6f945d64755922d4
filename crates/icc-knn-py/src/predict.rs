//! Bringing rows to a model, and answering them piece by piece.

use std::{borrow::Cow, ffi::CString, ops::Range};

use icc_knn::{Error, Predictions, Result, Saved, encoding::CellCounts};
use icc_table::{Kind, SparseMatrix, Table};
use pyo3::{exceptions::PyUserWarning, prelude::*};
use rayon::prelude::*;

use crate::{
    convert::{exception, value_error},
    features::{FeatureView, Features},
    matrix::{Matrix, row_after_row},
    model::Model,
    threads::Threads,
};

/// A classifier answers this many rows on the calling thread, without touching a pool.
const FEW_ROWS: usize = 32;
/// Cells that one thread answers between looks at Ctrl-C, so that a copy of them stays in cache.
const PIECE_CELLS: usize = 1 << 15;
/// A piece has from one to four times this many rows.
const PIECE_ROWS: usize = 256;
/// Each piece counts the odd cells of every column, which would outweigh fewer sparse rows.
const SPARSE_PIECE_ROWS: usize = 8192;

/// Rows in a form that the model takes.
enum Input<'a> {
    Matrix(Matrix<'a>),
    /// Plain numbers, one column for each input.
    Columns(Vec<&'a [f64]>),
    Sparse(SparseMatrix<'a>, &'a icc_knn::Model),
    /// With exactly the model's features.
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
        if let (..=FEW_ROWS, Saved::Classifier(_)) = (count, &self.saved) {
            let answers = py.detach(|| self.input(rows)?.predict(&self.saved, 0..count));
            let answers = answers.map_err(exception)?;
            write(&answers, &mut out);
            self.warn_of_unseen(py, answers.cells())?;
            return Ok(out);
        }
        let cells = Threads::new(n_jobs)?.run(py, |monitor| {
            let input = self.input(rows)?;
            let piece_rows = match input {
                Input::Sparse(_, model) if model.is_sparse() => SPARSE_PIECE_ROWS,
                _ => PIECE_ROWS * (PIECE_CELLS / PIECE_ROWS / columns.max(1)).clamp(1, 4),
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

    /// A matrix stays as it is, if it has the inputs in order and all stand for plain numbers.
    fn input<'a>(&'a self, rows: FeatureView<'a>) -> Result<Input<'a>> {
        let is_plain = |names: Option<&[String]>| {
            self.has_only_numbers && names.is_none_or(|names| names == self.inputs())
        };
        if let FeatureView::Frame(frame) = &rows
            && let Some(columns) = frame
                .numbers(self.inputs())
                .filter(|_| self.has_only_numbers)
        {
            return Ok(Input::Columns(columns));
        }
        Ok(match (rows, &self.saved) {
            (FeatureView::Matrix(matrix, names), _) if is_plain(names) => Input::Matrix(matrix),
            (FeatureView::Sparse(matrix, names), Saved::Classifier(model)) if is_plain(names) => {
                Input::Sparse(matrix, model)
            }
            (rows, _) => Input::Table(self.table_of(rows)?),
        })
    }

    /// The model's features, in their order.
    pub fn table_of(&self, rows: FeatureView<'_>) -> Result<Table> {
        let (is_frame, columns) = (matches!(rows, FeatureView::Frame(_)), rows.shape().1);
        let mut table = match rows {
            FeatureView::Matrix(matrix, None) => matrix.table(self.inputs())?,
            FeatureView::Sparse(matrix, None) => Table::from_sparse_named(&matrix, self.inputs())?,
            FeatureView::Frame(frame) => frame.table(self.saved.schema().spelling.in_utc)?,
            named => named.table()?,
        };
        if !is_frame {
            table = table.declaring(vec![Some(Kind::Number); columns]);
        }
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
            Self::Columns(columns) => {
                let cell = |row: usize, column: usize| columns[column][first + row];
                model.predict_rows(&row_after_row((rows.len(), columns.len()), cell))
            }
            Self::Sparse(matrix, model) => model.predict_sparse(&matrix.slice(rows)),
            Self::Table(table) if rows.len() == table.rows() => model.predict_conformed(table),
            Self::Table(table) => model.predict_conformed(&table.slice(rows)),
        };
        if let Err(Error::Encoding(icc_knn::encoding::Error::Infinite { row, .. })) = &mut outcome {
            *row += first;
        }
        outcome
    }
}
