//! An encoding that leaves zeros as they are, so that sparse rows stay sparse.

use icc_kernels::{Cells, Interpolation, SparsePoints, quantiles};
use icc_table::{Column, SparseNumbers, Table, Values};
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
    /// Fits a table whose sparse columns come last, and leaves them sparse. Nothing is subtracted
    /// from those, and their usual number that is not zero becomes about one. [`Scaling::Robust`]
    /// also pulls in larger ones.
    ///
    /// # Errors
    /// As for [`of`](Self::of).
    pub fn keeping_sparse(
        features: &Table,
        weights: Option<&[f32]>,
        scaling: Scaling,
    ) -> Result<Self> {
        let (dense, rest) = features.columns().split_at(dense_columns(features));
        if rest.is_empty() {
            return Self::of(features, weights, scaling);
        }
        let mut codes = match dense {
            [] => Vec::new(),
            _ => Self::of(&Table::new(dense.to_vec())?, weights, scaling)?.codes,
        };
        let columns = Vec::from_iter(rest.iter().filter_map(|it| it.values.as_sparse()));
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
        codes.extend(columns.iter().zip(sizes).map(code));
        Ok(Self {
            names: Vec::from_iter(features.columns().iter().map(|it| it.name.clone())),
            codes,
            scaling,
            unit: 1.0,
            derived: Vec::new(),
        })
    }

    /// Whether every column after the first `dense` ones holds numbers, and encodes zero and a blank
    /// as zero.
    pub fn keeps_zeros(&self, dense: usize) -> bool {
        let keeps =
            |code: &Code| matches!(code, Code::Number(it) if it.median == 0.0 && it.centre == 0.0);
        self.codes.iter().skip(dense).all(keeps)
    }

    /// The [cells](Self::cells) of a table that has exactly these columns, of which the first so many
    /// are `dense` and the others [keep zeros](Self::keeps_zeros). Any [derived](Self::with_derived) cells follow.
    ///
    /// # Errors
    /// As for [`encode`](Self::encode).
    pub fn split_cells(&self, table: &Table, dense: usize) -> Result<Encoded<Cells>> {
        let columns = || table.columns().iter().map(|it| &it.values);
        let is_sparse = |values: &Values| values.as_sparse().is_some();
        let has_text = || columns().any(|values| values.as_text().is_some());
        if self.has_derived() && columns().any(is_sparse) {
            return self.split_cells(&*table.to_dense()?, dense);
        }
        if !columns().skip(dense).any(is_sparse) || has_text() {
            let mut encoded = self.cells(table)?.split(dense);
            let values = |column: usize| &table.columns()[column].values;
            let days =
                |row: usize, column| values(column).as_numbers().map_or(f64::NAN, |it| it[row]);
            encoded.points = self.with_derived(encoded.points, days, |at| values(at).as_text());
            return Ok(encoded);
        }
        Ok(self.sparse_cells(table.rows(), dense, || {
            columns().enumerate().flat_map(|(column, values)| {
                let all = values.as_numbers().unwrap_or_default().iter().copied();
                let stored = values.as_sparse().into_iter().flat_map(SparseNumbers::iter);
                let filled = all.enumerate().filter(|it| it.1 != 0.0).chain(stored);
                filled.map(move |(row, number)| (row, column, number))
            })
        }))
    }

    /// The same for so many `rows`, whose `numbers` that are not zero each come with a row and a
    /// column.
    pub fn sparse_cells<I: Iterator<Item = (usize, usize, f64)>>(
        &self,
        rows: usize,
        dense: usize,
        numbers: impl Fn() -> I,
    ) -> Encoded<Cells> {
        let (mut first, mut lengths) = (vec![0.0; rows * dense], vec![0; rows]);
        numbers().for_each(|(row, column, number)| match column < dense {
            true => first[row * dense + column] = number,
            false => lengths[row] += 1,
        });
        let (mut gaps, mut far) = (vec![0; rows], vec![false; rows]);
        let mut columns = vec![CellCounts::default(); self.codes.len()];
        let mut encode = |row: usize, column: usize, number: f64| match &self.codes[column] {
            Code::Number(code) if !number.is_nan() => {
                if code.is_far(number) {
                    columns[column].far += 1;
                    far[row] = true;
                }
                code.encode(number)
            }
            _ => {
                columns[column].missing += 1;
                gaps[row] += 1;
                f32::NAN
            }
        };
        let first =
            (first.into_iter().enumerate()).map(|(at, it)| encode(at / dense, at % dense, it));
        let (first, rest) = (first.collect(), numbers().filter(|it| it.1 >= dense));
        let rest = rest.map(|(row, column, it)| (row, column - dense, encode(row, column, it)));
        let rest = SparsePoints::collect(&lengths, self.codes.len() - dense, rest);
        Encoded {
            points: Cells::new(first, dense, rest),
            gaps,
            far,
            columns,
        }
    }
}

impl Encoded {
    /// The same cells, of which only the first so many columns stay `dense`.
    pub fn split(self, dense: usize) -> Encoded<Cells> {
        Encoded {
            points: Cells::split(self.points, dense),
            gaps: self.gaps,
            far: self.far,
            columns: self.columns,
        }
    }
}

/// The number of a table's columns up to the last that is not sparse.
pub fn dense_columns(features: &Table) -> usize {
    let is_dense = |column: &Column| column.values.as_sparse().is_none();
    (features.columns().iter().rposition(is_dense)).map_or(0, |last| last + 1)
}

/// The median size of the numbers that are not zero.
fn usual_size(values: &[f64]) -> Option<f64> {
    let sample = values.iter().step_by(values.len() / SIZE_SAMPLE + 1);
    let sizes = sample.map(|value| value.abs()).filter(|&size| size > 0.0);
    median(sizes.collect(), None).map(|size| size.clamp(1e-290, 1e290))
}

/// The median of the columns' usual `sizes`, each counted once for each of its numbers.
fn shared_size(columns: &[&SparseNumbers], sizes: &[Option<f64>]) -> f64 {
    let counted = columns.iter().zip(sizes);
    let counted = counted.filter_map(|(it, size)| Some(((*size)?, it.stored() as f64)));
    let (sizes, counts): (_, Vec<_>) = counted.unzip();
    median(sizes, Some(&counts)).unwrap_or(1.0)
}

fn median(mut values: Vec<f64>, weights: Option<&[f64]>) -> Option<f64> {
    (!values.is_empty()).then(|| quantiles(&mut values, weights, [0.5], Interpolation::Lower)[0])
}
