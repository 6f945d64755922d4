//! What training notes about its rows, so that a model can explain itself without them.

mod groups;
mod importance;
mod sparse;

use fknn::Cells;
use icc_kernels::{Points, random_stream};
use rayon::prelude::*;

pub use self::importance::ImportanceBasis;
use self::{groups::Groups, sparse::SparseSample};
use super::{
    Predictor,
    inspect::{LEADING_COLUMNS, by_importance},
};
use crate::{
    encoding::{Code, Distribution, ValueCounts},
    learn::Examples,
};

/// A large table is described by a sample of about this many cells,
const SAMPLE_CELLS: usize = 1 << 20;
/// or this many rows if that is more.
const FEWEST_ROWS: usize = 4096;
/// Numbers keep this many quantiles, or a quarter as many in a table of over [`WIDE`] columns.
const QUANTILES: usize = 32;
const WIDE: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Description {
    /// The rows that it rests on or, if they have weights, as many equal ones as are as certain.
    pub rows: usize,
    pub importance: Vec<f32>,
    pub is_held_out: bool,
    /// Per prototype.
    pub purities: Vec<f32>,
    pub columns: Vec<ColumnDescription>,
}

/// A value here is a number in the user's units, or the place of a category.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ColumnDescription {
    /// The median or the commonest category of each prototype's rows, and then of each class's.
    /// `None` if all those cells are blank. A sparse column has none if all would be zero.
    pub typical: Vec<Option<f64>>,
    /// The share of each such category or, of numbers that [need it](Distribution::needs_shares),
    /// the share above the column's least. Format 2 has none for numbers.
    pub percents: Vec<u8>,
    pub distribution: Distribution,
    /// The same with every row counted once, if the rows had weights of their own.
    pub unweighted: Option<Distribution>,
}

impl ColumnDescription {
    /// The typical value of a prototype or, counting on past those, of a class.
    pub fn typical(&self, group: usize) -> Option<f64> {
        self.typical.get(group).copied().unwrap_or(Some(0.0))
    }
}

impl Description {
    /// Describes `examples`, whose weights owe nothing to class weights, and gives each prototype's
    /// share of them. `importance` is what [`Predictor::importance`] found. Each class has so many
    /// `class_rows` in the whole table.
    pub fn of(
        predictor: &Predictor,
        examples: &Examples<'_>,
        class_rows: &[usize],
        cells: &Cells,
        (importance, is_held_out): (Vec<f32>, bool),
    ) -> (Self, Vec<f32>) {
        let members = fknn::by_class(examples.labels, examples.class_count);
        let (features, codes) = (examples.features, predictor.encoding.codes());
        let width = cells
            .as_dense()
            .map_or_else(|| features.cells_per_row(), |it| it.columns());
        let size = FEWEST_ROWS.max(SAMPLE_CELLS / width);
        let sample = examples.sample(&members, size, &mut random_stream(0, 0));
        let (rows, weights) = (&sample.rows, &sample.weights);
        let places = predictor.places(cells.select(rows).block());
        let labels = Vec::from_iter(rows.iter().map(|&row| examples.labels[row]));
        let groups = Groups::of(&predictor.classifier, &places, &labels, weights);
        let unweighted = unweighted(&groups.classes, class_rows, weights);
        let quantiles = QUANTILES / if width > WIDE { 4 } else { 1 };

        let describe = |cells: &Points, column: usize| {
            let (code, numbers) = (
                &codes[column],
                features.columns()[column].values.to_numbers(),
            );
            let value = |&row: &usize| {
                (numbers.as_ref()).map_or(cells.row(row)[column].into(), |it| it[row])
            };
            let values = Vec::from_iter(rows.iter().map(value));
            let count =
                |own: &Vec<usize>| ValueCounts::of(own.iter().map(|&at| (values[at], weights[at])));
            let classes = Vec::from_iter(groups.classes.iter().map(count));
            let prototypes = Vec::from_iter(groups.prototypes.iter().map(count));
            let owners = predictor.classifier.classes().iter();
            let owners = owners
                .map(|&class| &classes[class as usize])
                .chain(&classes);
            let counts = prototypes.iter().chain(&classes);
            let distribution = ValueCounts::merged(&classes).distribution(code, quantiles);
            let (typical, percents) = match code {
                Code::Number(code) => {
                    let shared = counts.clone().filter(|_| distribution.needs_shares(code));
                    let percents = shared.map(|own| own.percent_above(code.min)).collect();
                    let medians = counts.zip(owners).map(|(own, class)| own.median(class));
                    (medians.collect(), percents)
                }
                Code::Category(_) => counts.map(ValueCounts::commonest).unzip(),
            };
            ColumnDescription {
                typical,
                percents,
                distribution,
                unweighted: unweighted.as_ref().map(|weights| {
                    ValueCounts::of(values.iter().copied().zip(weights.iter().copied()))
                        .distribution(code, quantiles)
                }),
            }
        };
        let columns = match cells {
            Cells::Dense(cells) => Vec::from_par_iter(
                (0..codes.len())
                    .into_par_iter()
                    .map(|at| describe(cells, at)),
            ),
            Cells::Sparse(_) => {
                let (sample, table) = (SparseSample::new(&groups, weights), features.select(rows));
                let leading = &by_importance(&importance)[..codes.len().min(LEADING_COLUMNS)];
                let unweighted = unweighted.as_ref().map(|it| SparseSample::new(&groups, it));
                let describe = |(at, column)| ColumnDescription {
                    unweighted: unweighted.as_ref().map(|it| it.distribution(column)),
                    ..sample.describe(column, leading.contains(&at).then(|| &codes[at]))
                };
                let columns = table.as_sparse().unwrap_or_default().into_par_iter();
                columns.enumerate().map(describe).collect()
            }
        };
        let description = Self {
            rows: effective_rows(weights),
            importance,
            is_held_out,
            columns,
            purities: groups.purities,
        };
        (description, groups.shares)
    }

    /// Whether it fits the predictor, so that no call can panic.
    pub fn is_valid(&self, predictor: &Predictor) -> bool {
        let (codes, classifier) = (predictor.encoding.codes(), &predictor.classifier);
        let prototypes = classifier.classes().len();
        let fits = |(column, code): (&ColumnDescription, &Code)| {
            let holds = |value: &f64| match code {
                Code::Number(_) => value.is_finite(),
                Code::Category(code) => (0.0..code.count() as f64).contains(value),
            };
            (column.typical.len() == prototypes + classifier.class_count()
                || (column.typical.is_empty() && predictor.lines().is_some()))
                && (column.percents.len() == prototypes + classifier.class_count()
                    || (column.percents.is_empty() && matches!(code, Code::Number(_))))
                && column.percents.iter().all(|&percent| percent <= 100)
                && (column
                    .typical
                    .iter()
                    .flatten()
                    .chain(&column.distribution.values))
                .all(holds)
                && column.distribution.is_valid()
                && column.unweighted.iter().all(Distribution::is_valid)
        };
        let mut shares = self.importance.iter().chain(&self.purities);
        [self.importance.len(), self.columns.len()] == [codes.len(); 2]
            && self.purities.len() == prototypes
            && self.rows > 0
            && shares.all(|share| (0.0..=1.0).contains(share))
            && self.columns.iter().zip(codes).all(fits)
    }
}

/// Kish's effective sample size.
fn effective_rows(weights: &[f32]) -> usize {
    let sum = |power: i32| -> f64 { weights.iter().map(|&it| f64::from(it).powi(power)).sum() };
    (sum(1).powi(2) / sum(2)).round() as usize
}

/// The weights with which a sample's rows of each class stand for its `class_rows` and no more,
/// unless they are in proportion to the `weights` that it has.
fn unweighted(classes: &[Vec<usize>], class_rows: &[usize], weights: &[f32]) -> Option<Vec<f32>> {
    let mut plain = vec![0.0; weights.len()];
    for (rows, &all) in classes.iter().zip(class_rows) {
        (rows.iter()).for_each(|&row| plain[row] = all as f32 / rows.len() as f32);
    }
    let ratio = |row: usize| weights[row] / plain[row];
    let differs = (0..weights.len()).any(|row| (ratio(row) / ratio(0) - 1.0).abs() > 0.01);
    differs.then_some(plain)
}
