//! What training notes about its rows, so that a model can explain itself without them.

mod groups;
mod importance;

use icc_kernels::{Points, random_stream};
use rayon::prelude::*;

use self::groups::Groups;
pub use self::importance::ImportanceBasis;
use super::Predictor;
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
    /// The rows that it rests on.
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
    /// `None` if all those cells are blank.
    pub typical: Vec<Option<f64>>,
    /// The share of each such category. Numbers have none.
    pub percents: Vec<u8>,
    pub distribution: Distribution,
}

impl Description {
    /// Describes `examples`, whose weights owe nothing to class weights, and gives each prototype's
    /// share of them. `importance` is what [`Predictor::importance`] found.
    pub fn of(
        predictor: &Predictor,
        examples: &Examples<'_>,
        cells: &Points,
        (importance, is_held_out): (Vec<f32>, bool),
    ) -> (Self, Vec<f32>) {
        let members = fknn::by_class(examples.labels, examples.class_count);
        let size = FEWEST_ROWS.max(SAMPLE_CELLS / cells.columns());
        let sample = examples.sample(&members, size, &mut random_stream(0, 0));
        let (rows, weights) = (&sample.rows, &sample.weights);
        let places = predictor.places(cells.select(rows).block());
        let labels = Vec::from_iter(rows.iter().map(|&row| examples.labels[row]));
        let groups = Groups::of(&predictor.classifier, &places, &labels, weights);
        let quantiles = QUANTILES / if cells.columns() > WIDE { 4 } else { 1 };

        let describe = |(column, code): (usize, &Code)| {
            let numbers = examples.features.columns()[column].values.as_numbers();
            let value = |&row: &usize| numbers.map_or(cells.row(row)[column].into(), |it| it[row]);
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
            let (typical, percents) = match code {
                Code::Number(_) => {
                    let medians = counts.zip(owners).map(|(own, class)| own.median(class));
                    (medians.collect(), Vec::new())
                }
                Code::Category(_) => counts.map(ValueCounts::commonest).unzip(),
            };
            ColumnDescription {
                typical,
                percents,
                distribution: ValueCounts::merged(&classes).distribution(code, quantiles),
            }
        };
        let codes = predictor.encoding.codes().par_iter().enumerate();
        let description = Self {
            rows: rows.len(),
            importance,
            is_held_out,
            columns: codes.map(describe).collect(),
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
            column.typical.len() == prototypes + classifier.class_count()
                && (matches!(code, Code::Number(_))
                    || column.percents.len() == column.typical.len())
                && (column
                    .typical
                    .iter()
                    .flatten()
                    .chain(&column.distribution.values))
                .all(holds)
                && column.distribution.is_valid()
        };
        let mut shares = self.importance.iter().chain(&self.purities);
        [self.importance.len(), self.columns.len()] == [codes.len(); 2]
            && self.purities.len() == prototypes
            && self.rows > 0
            && shares.all(|share| (0.0..=1.0).contains(share))
            && self.columns.iter().zip(codes).all(fits)
    }
}
