//! An encoding that leaves zeros as they are, so that sparse rows stay sparse.

use fknn::{Cells, SparsePoints};
use icc_table::{SparseNumbers, Table};
use rayon::prelude::*;

use crate::{CellCounts, Code, Encoded, Encoding, NumberCode, Result, Scaling};

/// The usual size of a column's numbers comes from at most this many of them.
const SIZE_SAMPLE: usize = 255;
/// Columns share one unit, which keeps what a weighting such as tf-idf did to them, if their usual
/// sizes are within this factor of it,
const SHARED_WITHIN: f64 = 4.0;
/// and if they hold this many times the numbers of the other columns.
const MOSTLY_SHARED: usize = 4;

impl Encoding {
    /// Fits a table whose columns are all sparse, or else gives `None`.
    ///
    /// Nothing is subtracted, and the usual number that is not zero becomes about one.
    /// [`Scaling::Robust`] also pulls in larger ones.
    pub fn of_sparse(features: &Table, scaling: Scaling) -> Option<Self> {
        let columns = features.as_sparse()?;
        let sizes = Vec::from_par_iter(columns.par_iter().map(|it| usual_size(it.values())));
        let shared = shared_size(&columns, &sizes);
        let stored = |(column, size): (&&SparseNumbers, &Option<f64>)| match size {
            Some(size) if (size / shared).max(shared / size) <= SHARED_WITHIN => {
                (column.stored(), 0)
            }
            _ => (0, column.stored()),
        };
        let (near, far): (Vec<_>, Vec<_>) = columns.iter().zip(&sizes).map(stored).unzip();
        let are_alike = near.iter().sum::<usize>() >= MOSTLY_SHARED * far.iter().sum::<usize>();
        let code = |(column, size): (&&SparseNumbers, Option<f64>)| {
            let unit = match (size, scaling) {
                (None, _) | (_, Scaling::Centred | Scaling::Raw) => shared,
                (Some(size), _) if are_alike => {
                    shared.clamp(size / SHARED_WITHIN, size * SHARED_WITHIN)
                }
                (Some(size), _) => size,
            };
            Code::Number(NumberCode::through_zero(column.values(), unit, scaling))
        };
        Some(Self {
            names: Vec::from_iter(features.columns().iter().map(|it| it.name.clone())),
            codes: columns.iter().zip(sizes).map(code).collect(),
            scaling,
            unit: 1.0,
        })
    }

    /// Whether every column holds numbers, and encodes zero and a blank as zero.
    pub fn keeps_zeros(&self) -> bool {
        let keeps =
            |code: &Code| matches!(code, Code::Number(it) if it.median == 0.0 && it.centre == 0.0);
        self.codes.iter().all(keeps)
    }

    /// The [cells](Self::cells) of a table that has exactly these columns. They are sparse if the
    /// table is, which suits only an encoding that [keeps zeros](Self::keeps_zeros).
    ///
    /// # Errors
    /// As for [`encode`](Self::encode).
    pub fn stored_cells(&self, table: &Table) -> Result<Encoded<Cells>> {
        let Some(columns) = table.as_sparse() else {
            return Ok(self.cells(table)?.into());
        };
        Ok(self.sparse_cells(table.rows(), || {
            let columns = columns.iter().enumerate();
            columns.flat_map(|(column, it)| it.iter().map(move |(row, value)| (row, column, value)))
        }))
    }

    /// The same for so many `rows`, whose `numbers` that are not zero each come with a row and a
    /// column.
    pub fn sparse_cells<I: Iterator<Item = (usize, usize, f64)>>(
        &self,
        rows: usize,
        numbers: impl Fn() -> I,
    ) -> Encoded<Cells> {
        let mut lengths = vec![0; rows];
        numbers().for_each(|(row, _, _)| lengths[row] += 1);
        let (mut gaps, mut far) = (vec![0; rows], vec![false; rows]);
        let mut columns = vec![CellCounts::default(); self.codes.len()];
        let encode = |(row, column, number): (usize, usize, f64)| match &self.codes[column] {
            Code::Number(code) if !number.is_nan() => {
                if code.is_far(number) {
                    columns[column].far += 1;
                    far[row] = true;
                }
                (row, column, code.encode(number))
            }
            _ => {
                columns[column].missing += 1;
                gaps[row] += 1;
                (row, column, f32::NAN)
            }
        };
        let cells = SparsePoints::collect(&lengths, self.codes.len(), numbers().map(encode));
        Encoded {
            points: Cells::Sparse(cells),
            gaps,
            far,
            columns,
        }
    }
}

impl From<Encoded> for Encoded<Cells> {
    fn from(dense: Encoded) -> Self {
        Self {
            points: Cells::Dense(dense.points),
            gaps: dense.gaps,
            far: dense.far,
            columns: dense.columns,
        }
    }
}

fn usual_size(values: &[f64]) -> Option<f64> {
    let sample = values.iter().step_by(values.len() / SIZE_SAMPLE + 1);
    median(sample.map(|value| value.abs()).collect()).map(|size| size.clamp(1e-290, 1e290))
}

/// The median of the columns' usual `sizes`, each counted once for each of its numbers.
fn shared_size(columns: &[&SparseNumbers], sizes: &[Option<f64>]) -> f64 {
    let counted = columns.iter().zip(sizes);
    let mut counted =
        Vec::from_iter(counted.filter_map(|(it, size)| Some(((*size)?, it.stored()))));
    counted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (all, mut passed) = (counted.iter().map(|it| it.1).sum::<usize>(), 0);
    let middle = counted.into_iter().find(|(_, count)| {
        passed += count;
        2 * passed >= all
    });
    middle.map_or(1.0, |(size, _)| size)
}

/// The median of those `values` that are positive.
fn median(mut values: Vec<f64>) -> Option<f64> {
    values.retain(|&value| value > 0.0);
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}
