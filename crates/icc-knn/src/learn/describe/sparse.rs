//! The description of a sparse column, in time that follows its cells that are not zero.

use icc_table::SparseNumbers;

use super::groups::Groups;
use crate::{
    encoding::{Code, Distribution, ValueCounts},
    model::ColumnDescription,
};

/// The quantiles that are kept of the numbers that are not zero.
const QUANTILES: usize = 4;

/// The rows of a sample, and the prototypes and classes that each describes.
pub(super) struct SparseSample<'a> {
    weights: &'a [f32],
    total: f64,
    groups_of_row: Vec<Vec<usize>>,
    /// The weight of each prototype's rows, and then of each class's.
    group_weights: Vec<f64>,
}

impl<'a> SparseSample<'a> {
    pub fn new(groups: &Groups, weights: &'a [f32]) -> Self {
        let (mut groups_of_row, mut group_weights) = (vec![Vec::new(); weights.len()], Vec::new());
        for (group, rows) in groups.prototypes.iter().chain(&groups.classes).enumerate() {
            rows.iter().for_each(|&row| groups_of_row[row].push(group));
            group_weights.push(rows.iter().map(|&row| f64::from(weights[row])).sum());
        }
        Self {
            weights,
            total: weights.iter().copied().map(f64::from).sum(),
            groups_of_row,
            group_weights,
        }
    }

    pub fn distribution(&self, column: &SparseNumbers) -> Distribution {
        let cells = Vec::from_iter(column.iter().map(|(row, it)| (it, self.weights[row])));
        let counts = ValueCounts::of(cells.into_iter()).with_zeros(self.total);
        counts.distribution_beside(0.0, QUANTILES)
    }

    /// `column` has the rows of the sample. Only one that comes with its `code` gets shares, which
    /// would otherwise outweigh the model.
    pub fn describe(&self, column: &SparseNumbers, code: Option<&Code>) -> ColumnDescription {
        let distribution = self.distribution(column);
        let least = match code {
            Some(Code::Number(code)) if distribution.needs_shares(code) => Some(code.min),
            _ => None,
        };
        let of_zeros = |least| vec![100 * u8::from(least < 0.0); self.group_weights.len()];
        let mut percents = least.map_or(Vec::new(), of_zeros);

        let mut cells = Vec::new();
        for (row, value) in column.iter() {
            let groups = self.groups_of_row[row].iter();
            cells.extend(groups.map(|&group| (group, (value, self.weights[row]))));
        }
        cells.sort_by_key(|&(group, _)| group);
        let mut typical = Vec::new();
        for own in cells.chunk_by(|a, b| a.0 == b.0) {
            let group = own[0].0;
            let counts =
                ValueCounts::of(own.iter().map(|it| it.1)).with_zeros(self.group_weights[group]);
            if let Some(least) = least {
                percents[group] = counts.percent_above(least);
            }
            let median = counts.median(&counts);
            if median != Some(0.0) {
                typical.resize(self.group_weights.len(), Some(0.0));
                typical[group] = median;
            }
        }
        ColumnDescription {
            typical,
            percents,
            distribution,
            unweighted: None,
        }
    }
}
