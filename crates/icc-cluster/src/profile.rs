//! What groups of rows are like, column by column, beside the table that they come from.

mod categories;
mod numbers;
#[cfg(test)]
mod tests;

use icc_table::{Column, Field, Kind, Values};
use rayon::prelude::*;
use serde::Serialize;

/// What one group of rows is like. A quantile that falls between two values is halfway between them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Profile {
    /// Its rows, or their weight.
    pub rows: f64,
    /// Every column, the one that sets the group apart most first. An empty group has none.
    pub columns: Vec<ColumnProfile>,
}

/// One column within one group. "Overall" figures are those of the whole table.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ColumnProfile {
    /// The column's name.
    pub column: String,
    /// Its position in the table.
    #[serde(skip)]
    pub position: usize,
    /// Whether its numbers are days since 1970.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_date: bool,
    /// How far the column sets the group apart, from 0 to 1: the widest gap between the group's
    /// share and the other rows' in one range of numbers, in three of its categories or in blanks.
    pub contrast: f64,
    /// The group's usual values; `None` if all its cells are blank.
    #[serde(flatten)]
    pub typical: Option<Typical>,
    /// The share of the group's cells that are blank.
    pub blank_share: f64,
    /// The same for the whole table.
    pub overall_blank_share: f64,
}

/// The usual values among the cells that are not blank.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Typical {
    /// Those of a column of numbers.
    Numbers {
        /// The median.
        median: f64,
        /// The first and third quartile.
        quartiles: [f64; 2],
        /// The whole table's median.
        overall_median: f64,
        /// The whole table's quartiles.
        overall_quartiles: [f64; 2],
        /// Shares, where medians say little: in a column of two numbers, or mostly at its least.
        #[serde(skip_serializing_if = "Option::is_none")]
        above_min: Option<AboveMin>,
    },
    /// Those of a column of categories.
    Categories {
        /// Up to five, commonest first.
        categories: Vec<CategoryShare>,
    },
}

/// How common the numbers above a column's least are, among the cells that are not blank.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct AboveMin {
    /// The least number in the whole table.
    pub min: f64,
    /// The only other one, if the column has just two.
    pub other: Option<f64>,
    /// Their share of the group.
    pub share: f64,
    /// Their share of the whole table.
    pub overall_share: f64,
}

/// How common a category is, among the cells that are not blank.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CategoryShare {
    /// Its name.
    pub category: String,
    /// Its share of the group.
    pub share: f64,
    /// Its share of the whole table.
    pub overall_share: f64,
}

impl Profile {
    /// Profiles each of `count` groups in some `columns`, each of which is read as its field.
    /// `groups` gives each row's, counted from 0. A row with any larger number is in no group, but is
    /// still part of the whole table.
    ///
    /// # Panics
    /// If the columns or `weights` have fewer rows than `groups`.
    pub(crate) fn of_groups(
        columns: &[(&Field, &Column)],
        weights: Option<&[f32]>,
        groups: &[u32],
        count: usize,
    ) -> Vec<Self> {
        let groups = Groups::new(groups, count, weights);
        let describe = |(at, &(field, column))| groups.describe(field, column, at).into_iter();
        let mut columns = Vec::from_par_iter(columns.par_iter().enumerate().map(describe));
        let profile = |&rows: &f64| {
            let mut columns: Vec<_> = columns.iter_mut().filter_map(Iterator::next).collect();
            columns.retain(|_| rows > 0.0);
            columns.sort_by(|a, b| b.contrast.total_cmp(&a.contrast));
            Self { rows, columns }
        };
        groups.sizes[..count].iter().map(profile).collect()
    }
}

/// The rows of positive weight, by group. A last group holds those that are in none.
struct Groups<'a> {
    rows: Vec<Vec<usize>>,
    sizes: Vec<f64>,
    total: f64,
    weights: Option<&'a [f32]>,
}

/// What one kind of column makes of one group.
struct Description {
    typical: Option<Typical>,
    contrast: f64,
    /// The weight of the cells that are not blank.
    filled: f64,
}

impl<'a> Groups<'a> {
    fn new(groups: &[u32], count: usize, weights: Option<&'a [f32]>) -> Self {
        let mut all = Self {
            rows: vec![Vec::new(); count + 1],
            sizes: vec![0.0; count + 1],
            total: 0.0,
            weights,
        };
        for (row, &group) in groups.iter().enumerate() {
            let (group, weight) = (count.min(group as usize), all.weight(row));
            if weight > 0.0 {
                all.rows[group].push(row);
                all.sizes[group] += weight;
            }
        }
        all.total = all.sizes.iter().sum();
        all
    }

    fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row].into())
    }

    /// The group's share of some cells less the other rows', given their weight in it and in all.
    fn excess(&self, group: usize, own: f64, overall: f64) -> f64 {
        let (size, others) = (self.sizes[group], self.total - self.sizes[group]);
        if size > 0.0 && others > 0.0 {
            own / size - (overall - own) / others
        } else {
            0.0
        }
    }

    fn describe(&self, field: &Field, column: &Column, position: usize) -> Vec<ColumnProfile> {
        let descriptions = match &column.values {
            Values::Numbers(numbers) => numbers::describe(numbers, self),
            Values::Sparse(numbers) => numbers::describe(&numbers.to_dense(), self),
            Values::Text(text) => categories::describe(text, self),
        };
        let filled: f64 = descriptions.iter().map(|group| group.filled).sum();
        let profile = |(group, own): (usize, Description)| {
            let blanks = self.excess(group, own.filled, filled).abs();
            ColumnProfile {
                column: column.name.clone(),
                position,
                is_date: field.kind == Kind::Date,
                contrast: own.contrast.max(blanks).min(1.0),
                typical: own.typical,
                blank_share: (1.0 - own.filled / self.sizes[group]).max(0.0),
                overall_blank_share: (1.0 - filled / self.total).max(0.0),
            }
        };
        descriptions.into_iter().enumerate().map(profile).collect()
    }
}
