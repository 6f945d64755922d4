//! What training notes about its rows, so that a model can explain itself without them.

use super::Predictor;
use crate::encoding::{Code, Distribution};

/// The columns of a sparse model that are described in full.
pub(crate) const LEADING_COLUMNS: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Description {
    /// The rows that it rests on or, if they have weights, as many equal ones as are as certain.
    pub rows: usize,
    pub importance: Vec<f32>,
    pub is_held_out: bool,
    /// Per prototype.
    pub purities: Vec<f32>,
    /// The mean amount that is predicted for each prototype's rows, and then for all. Empty for classes.
    pub amounts: Vec<f64>,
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
    /// Whether it fits the predictor, so that no call can panic.
    pub fn is_valid(&self, predictor: &Predictor) -> bool {
        let (codes, classifier) = (predictor.encoding.codes(), predictor.classifier());
        let prototypes = classifier.classes().len();
        let fits = |(at, (column, code)): (usize, (&ColumnDescription, &Code))| {
            let holds = |value: &f64| match code {
                Code::Number(_) => value.is_finite(),
                Code::Category(code) => (0.0..code.count() as f64).contains(value),
            };
            (column.typical.len() == prototypes + classifier.class_count()
                || (column.typical.is_empty() && at >= predictor.dense_columns()))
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
            && self.amounts.len() == predictor.scale.as_ref().map_or(0, |_| prototypes + 1)
            && self.amounts.iter().all(|it| it.is_finite())
            && self.rows > 0
            && shares.all(|share| (0.0..=1.0).contains(share))
            && self.columns.iter().zip(codes).enumerate().all(fits)
    }
}

/// The places of the columns, the most important first.
pub(crate) fn by_importance(importance: &[f32]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..importance.len());
    order.sort_by(|&a, &b| importance[b].total_cmp(&importance[a]));
    order
}
