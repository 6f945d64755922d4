//! A baseline for amounts: ridge regression on the standardised numbers and on the categories.

use fknn::{Labelled, Regression};
use icc_kernels::Monitor;
use icc_table::Table;

use super::{columns::Columns, scaled::Scaled};
use crate::{
    Result, Scaling,
    dataset::Examples,
    encoding::{Encoding, dense_columns},
    inputs::Kind,
};

/// Its predictions for the rows of `test`, or none if the examples are of classes.
pub(crate) fn linear_predictions(
    examples: &Examples<'_>,
    test: &Table,
    monitor: &Monitor,
) -> Result<Vec<f64>> {
    let Some(scaled) = Scaled::candidates(examples, &[]).into_iter().next() else {
        return Ok(Vec::new());
    };
    let (features, dense) = (examples.features, dense_columns(examples.features));
    let mut encoding = Encoding::keeping_sparse(features, examples.weights, Scaling::Standard)?;
    encoding.add_texts(features, examples.fields, examples.weights, false);
    let columns = Columns::new(examples, &encoding, dense, (&[], 0))?;
    let straight = |(column, kind): (usize, &Kind)| match *kind {
        Kind::Number { words, .. } => Kind::Number {
            knots: Vec::new(),
            words,
        }
        .zero_curve(column, 1),
        _ => kind.zero_curve(column, 1),
    };
    let (curves, cells) = (
        Vec::from_iter(columns.kinds.iter().enumerate().map(straight)),
        columns.cells.block(),
    );
    let data = Labelled {
        cells: cells.weighted(examples.weights),
        truth: scaled.truth(&scaled.values),
        rows: &examples.all_rows(),
    };
    let fit = Regression::new(&curves, &[cells.sparse_columns()], &[0.0]).fit(data, monitor)?;
    let scores = fit.scores(encoding.split_cells(test, dense)?.points.block())?;
    Ok(scores
        .values()
        .iter()
        .map(|&it| scaled.scale.offset + scaled.scale.unit * f64::from(it))
        .collect())
}
