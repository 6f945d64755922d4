//! Sparse rows for any classifier, and what a classifier of sparse rows says of itself.

use icc_kernels::Setting;
use icc_table::{SparseMatrix, Table};

use super::{Model, Predictions};
use crate::Result;

impl Model {
    /// Whether the model was trained on sparse rows. A row then costs only its cells that are not
    /// zero, and is explained by those alone.
    pub fn is_sparse(&self) -> bool {
        self.parts.predictor.lines().is_some()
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
        let of_feature = |(row, input, value): (usize, usize, f64)| {
            Some((row, self.features_of_inputs[input]?, value))
        };
        let numbers = || matrix.cells().filter_map(of_feature);
        let encoded = self.encoding().sparse_cells(matrix.rows(), numbers);
        let vote = |rows| self.vote(encoded.points.block().slice(rows));
        Ok(Predictions::of_encoded(&self.classes, &encoded, &vote).decided(self.parts.decision))
    }

    /// The prototype, the input and the number of each [typical value](Self::typical_values) that
    /// is not zero, if the model [is sparse](Self::is_sparse). NaN stands for a blank.
    pub fn sparse_typical_values(&self) -> Option<Vec<(usize, usize, f64)>> {
        let description = self
            .parts
            .description
            .as_ref()
            .filter(|_| self.is_sparse())?;
        let mut values = Vec::new();
        for (column, &input) in description.columns.iter().zip(&self.slots) {
            let own = column.typical.iter().take(self.shares().len()).enumerate();
            let own = own.filter(|(_, value)| **value != Some(0.0));
            values.extend(own.map(|(at, value)| (at, input, value.unwrap_or(f64::NAN))));
        }
        Some(values)
    }
}
