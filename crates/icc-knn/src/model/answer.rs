//! How a model answers rows in each form.

use std::sync::Arc;

use fknn::Votes;
use icc_kernels::{CellBlock, Cells, Points, Setting};
use icc_table::{SparseMatrix, Table};
use nalgebra::{Dim, Matrix, RawStorage};

use super::{Model, Predictions, predictions::PIECE_ROWS};
use crate::{
    Result,
    dataset::row_after_row,
    encoding::{Encoded, Form},
};

impl Model {
    /// Answers each row of a table. Columns are found by name, as in a file; others are ignored.
    ///
    /// # Errors
    /// If a feature is absent, or a numeric one holds other text.
    pub fn predict(&self, table: &Table) -> Result<Predictions> {
        self.answer(&*self.schema().conform(table)?, &self.classes, &|votes| {
            votes
        })
    }

    /// Classifies numbers given row after row, in the order of [`inputs`](Self::inputs). NaN marks
    /// a missing cell. A few rows stay on the calling thread; many use all threads.
    ///
    /// # Errors
    /// If a feature is categorical, a value is infinite or the last row is incomplete.
    pub fn predict_rows<T: Copy + Into<f64> + Sync>(&self, values: &[T]) -> Result<Predictions> {
        if let Some(values) = self.schema().without_markers(values) {
            return self.predict_rows(&values);
        }
        let length = self.inputs().len();
        let rows = values.len().div_ceil(length);
        let answers = Predictions::in_pieces(&self.classes, rows, &|rows, piece| {
            let values = &values[rows.start * length..values.len().min(rows.end * length)];
            let encoded = self.cells_of_inputs(values, rows.start)?;
            piece.fill(&encoded, 0, &|_| self.vote(encoded.points.block()));
            Ok(encoded.columns)
        });
        Ok(self.finished(answers?))
    }

    /// Classifies the rows of a matrix, whose columns are the [`inputs`](Self::inputs).
    ///
    /// # Errors
    /// As for [`predict_rows`](Self::predict_rows), or if it has another number of columns.
    pub fn predict_matrix<T: Copy + Into<f64>, R: Dim, C: Dim>(
        &self,
        matrix: &Matrix<T, R, C, impl RawStorage<T, R, C>>,
    ) -> Result<Predictions> {
        let (found, wanted) = (matrix.ncols(), self.inputs().len());
        Setting::Argument("the number of columns").require(found == wanted, found, wanted)?;
        self.predict_rows(&row_after_row(matrix))
    }

    /// Classifies the rows of a sparse matrix, whose columns are the [`inputs`](Self::inputs). They
    /// get the same answers as dense rows of the same numbers.
    ///
    /// # Errors
    /// If the matrix has another number of columns.
    pub fn predict_sparse(&self, matrix: &SparseMatrix<'_>) -> Result<Predictions> {
        let (found, wanted) = (matrix.columns(), self.inputs().len());
        Setting::Argument("the number of columns").require(found == wanted, found, wanted)?;
        if !(self.is_sparse() && self.schema().spelling.missing.is_empty()) {
            return self.predict(&Table::from_sparse_named(matrix, self.inputs())?);
        }
        let predictor = &self.parts.predictor;
        let of_feature = |(row, input, value): (usize, usize, f64)| {
            Some((row, self.features_of_inputs[input]?, value))
        };
        let numbers = || matrix.cells().filter_map(of_feature);
        let encoded =
            self.encoding()
                .sparse_cells(matrix.rows(), predictor.dense_columns(), numbers);
        let encoded = predictor.with_known_blanks(encoded);
        let vote = |rows| self.vote(encoded.points.block().slice(rows));
        Ok(self.finished(Predictions::of_encoded(&self.classes, &encoded, &vote)))
    }

    /// The place of each row among the prototypes.
    ///
    /// # Errors
    /// As for [`predict`](Self::predict).
    pub fn transform(&self, table: &Table) -> Result<Points> {
        Ok(self.places(table)?.0)
    }

    /// The cells of rows of [inputs](Self::inputs), which messages count from `first_row`.
    pub(super) fn cells_of_inputs<T: Copy + Into<f64> + Sync>(
        &self,
        values: &[T],
        first_row: usize,
    ) -> Result<Encoded<Cells>> {
        let (predictor, length) = (&self.parts.predictor, self.inputs().len());
        let all =
            (self.encoding()).encode_slots(Form::Cells, values, length, &self.slots, first_row)?;
        let mut all = all.split(predictor.dense_columns());
        let days = |row: usize, column: usize| values[row * length + self.slots[column]].into();
        all.points = self.encoding().with_derived(all.points, days, |_| None);
        Ok(predictor.with_known_blanks(all))
    }

    /// Answers a conformed table among some `classes`, to which `widen` brings the votes.
    pub(crate) fn answer(
        &self,
        table: &Table,
        classes: &Arc<[String]>,
        widen: &(dyn Fn(Votes) -> Votes + Sync),
    ) -> Result<Predictions> {
        let predictor = &self.parts.predictor;
        let answers = if self.must_make_dense(table) {
            Predictions::in_pieces(classes, table.rows(), &|rows, piece| {
                let encoded = predictor.cells(&table.slice(rows))?;
                piece.fill(&encoded, 0, &|_| widen(self.vote(encoded.points.block())));
                Ok(encoded.columns)
            })?
        } else {
            let encoded = predictor.cells(table)?;
            let vote = |rows| widen(self.vote(encoded.points.block().slice(rows)));
            Predictions::of_encoded(classes, &encoded, &vote)
        };
        Ok(self.finished(answers))
    }

    fn finished(&self, answers: Predictions) -> Predictions {
        answers
            .decided(self.parts.decision)
            .scaled(self.amount_scale())
    }

    /// The place of each row, and whether it has no value at all.
    pub(super) fn places(&self, table: &Table) -> Result<(Points, Vec<bool>)> {
        let (table, predictor) = (self.schema().conform(table)?, &self.parts.predictor);
        let place = |table: &Table| {
            let cells = predictor.cells(table)?;
            let blanks = Vec::from_iter((0..table.rows()).map(|row| cells.is_blank(row)));
            Ok((predictor.places(cells.points.block()), blanks))
        };
        if !self.must_make_dense(&table) {
            return place(&table);
        }
        let (mut places, mut blanks) = place(&table.slice(0..0))?;
        for first in (0..table.rows()).step_by(PIECE_ROWS) {
            let piece = place(&table.slice(first..table.rows().min(first + PIECE_ROWS)))?;
            piece.0.iter().for_each(|place| places.push(place));
            blanks.extend(piece.1);
        }
        Ok((places, blanks))
    }

    /// Such a table goes a piece at a time, so that few dense rows exist at once.
    fn must_make_dense(&self, table: &Table) -> bool {
        !self.is_sparse() && (table.columns().iter()).any(|it| it.values.as_sparse().is_some())
    }

    fn vote(&self, cells: CellBlock<'_>) -> Votes {
        let mut votes = self.parts.predictor.votes(cells);
        if let (Some(encoded), Some(stored), Some(cells)) =
            (&self.encoded, &self.parts.encoded, cells.dense())
        {
            let nearest = encoded.least_distances(self.encoding().points_of_cells(cells).block());
            let marks = votes.unfamiliar.iter_mut().zip(nearest);
            marks.for_each(|(mark, distance)| *mark |= distance > stored.novelty_limit);
        }
        votes
    }
}
