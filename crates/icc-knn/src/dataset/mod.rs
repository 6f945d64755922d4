//! Labelled rows, checked and ready to learn from.

mod amounts;
mod classes;
mod examples;
mod gather;
mod memory;
mod read;
mod repeats;
mod scheme;
mod summary;
mod weights;
mod whole_file;

use std::{borrow::Cow, collections::HashSet, sync::Arc};

use icc_kernels::Word;
use icc_table::{Column, Reason, Schema, Table, Text, Values, label_warnings, spelling_warnings};
use rayon::prelude::*;

pub(crate) use self::{
    examples::{Examples, Target, Weighted},
    memory::row_after_row,
};
pub use self::{
    read::DataOptions,
    summary::{AmountSummary, DataSummary, Skipped, TimeColumn},
    weights::ClassWeight,
};
use crate::{
    Error, Result, Warning,
    encoding::dense_columns,
    folds::{Scheme, Splitter},
    partitions::Partitions,
};

/// Rows of features, each with a class or an amount.
///
/// Rows without a label, without any feature or with weight 0 are skipped, and constant columns
/// are left out; the [summary](Self::summary) counts both.
#[derive(Clone, Debug)]
pub struct Dataset {
    pub(crate) schema: Schema,
    /// The features and the constant columns among them, as a slice of values would hold them.
    pub(crate) inputs: Vec<String>,
    features: Table,
    labels: Vec<u32>,
    amounts: Option<Vec<f64>>,
    weights: Option<Vec<f64>>,
    groups: Option<Vec<u32>>,
    pub(crate) scheme: Scheme,
    carried: Vec<Column>,
    /// Text, by which an evaluation can be given.
    pub(crate) subgroups: Option<Column>,
    positions: Vec<usize>,
    partitions: Option<Arc<dyn Partitions>>,
    summary: DataSummary,
}

/// The table of which a dataset is a sample.
pub(crate) struct FullTable<'a> {
    pub partitions: &'a dyn Partitions,
    pub schema: &'a Schema,
    /// The number of rows in each class.
    pub class_rows: &'a [usize],
    /// The position of each row of the sample.
    pub positions: &'a [usize],
}

impl Dataset {
    /// The number of rows held.
    pub fn rows(&self) -> usize {
        self.labels.len()
    }

    /// The feature columns.
    pub fn features(&self) -> &Table {
        &self.features
    }

    /// The class names: by value if all are numbers or truth values, otherwise by their characters. An amount has none.
    pub fn classes(&self) -> &[String] {
        &self.summary.classes
    }

    /// Each row's place in [`classes`](Self::classes), or the band of its amount, from the lowest.
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// Each row's weight, if any were given or the rows are a sample. All are positive.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// Each row's group, numbered from 0, if a group column was named.
    pub fn groups(&self) -> Option<&[u32]> {
        self.groups.as_deref()
    }

    /// The identifier column, if there is one, and the [kept](DataOptions::keep) columns.
    pub fn carried(&self) -> &[Column] {
        &self.carried
    }

    /// Each row's place, from 0, among all rows that were given.
    pub fn positions(&self) -> &[usize] {
        &self.positions
    }

    /// What was read and decided.
    pub fn summary(&self) -> &DataSummary {
        &self.summary
    }

    /// Declares the rows a sample of `partitions`, from which training then goes on to learn. The
    /// weights of each class must add up to its number of rows there.
    pub fn sample_of(mut self, partitions: Arc<dyn Partitions>) -> Self {
        let totals = self.class_weights(&Vec::from_iter(0..self.rows()));
        self.summary.rows = totals.iter().sum::<f64>().round() as usize;
        (self.summary.class_rows.iter_mut().zip(totals))
            .for_each(|(rows, it)| *rows = it.round() as usize);
        self.summary.sampled_rows = Some(self.rows());
        self.partitions = Some(partitions);
        self
    }

    /// The rows as learning sees them, with these `weights` in place of their own.
    pub(crate) fn examples<'a>(&'a self, weights: Option<&'a [f32]>) -> Examples<'a> {
        Examples {
            features: &self.features,
            fields: &self.schema.features,
            names: &self.schema.names,
            scheme: &self.scheme,
            target: Target {
                labels: &self.labels,
                strata: self.strata(),
                classes: self.classes(),
                amounts: self.amounts(),
            },
            weights,
            groups: self.groups(),
        }
    }

    /// The table of which this is a sample. With groups, times or given splits, its other rows
    /// would give the held-out ones away, and the rounds over them take no sparse table.
    pub(crate) fn full_table(&self) -> Option<FullTable<'_>> {
        let can_go_on = self.groups.is_none() && self.scheme == Scheme::Random && !self.is_sparse();
        Some(FullTable {
            partitions: self.partitions.as_deref().filter(|_| can_go_on)?,
            schema: &self.schema,
            class_rows: &self.summary.class_rows,
            positions: &self.positions,
        })
    }

    /// Whether any column stays sparse.
    pub(crate) fn is_sparse(&self) -> bool {
        dense_columns(&self.features) < self.features.columns().len()
    }

    pub(crate) fn splitter(&self) -> Splitter<'_> {
        Splitter::new(&self.features, &self.labels, self.groups())
    }

    /// Keeps the rows of each group, one for each row held, in one fold. A row without a group is a
    /// group of its own.
    fn set_groups(&mut self, groups: &Text) {
        let mut blank = 0;
        let number = |&code: &u32| match code {
            Text::MISSING => {
                blank += 1;
                (groups.levels().len() + blank - 1) as u32
            }
            code => code,
        };
        self.groups = Some(groups.codes().iter().map(number).collect());
        let rows = groups.len();
        (self.summary.warnings).extend((blank > 0).then_some(Warning::BlankGroups { blank, rows }));
    }

    pub(crate) fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// The number of classes, or of bands.
    pub(crate) fn strata(&self) -> usize {
        let bands = || {
            self.labels
                .iter()
                .max()
                .map_or(0, |&last| last as usize + 1)
        };
        self.amounts
            .as_ref()
            .map_or(self.classes().len(), |_| bands())
    }

    /// The summed weight of the given rows in each class.
    pub(crate) fn class_weights(&self, rows: &[usize]) -> Vec<f64> {
        let mut totals = vec![0.0; self.strata()];
        for &row in rows {
            totals[self.labels[row] as usize] += self.weight(row);
        }
        totals
    }

    /// Refuses rows that cannot be learnt from, drops the columns that cannot help, and warns of
    /// what would mislead.
    fn fit_for_training(mut self) -> Result<Self> {
        if let [only] = self.classes() {
            return Err(Error::OneClass {
                label: self.summary.label.clone(),
                class: only.clone(),
            });
        }
        if let Some(amounts) = self.summary.amounts.filter(|it| it.min == it.max) {
            let (target, amount) = (self.summary.label.clone(), amounts.min);
            return Err(Error::OneAmount { target, amount });
        }
        self.drop_constant_columns()?;
        if self.features.is_worth_keeping_sparse() {
            self.put_filled_columns_first()?;
        } else if let Cow::Owned(dense) = self.features.to_dense()? {
            self.features = dense;
        }
        self.summary.describe(&self.features, &self.schema);
        self.summary.warn_of_rare_classes();
        let (mut labels, bands) = (
            Column::text(&self.summary.label, self.classes()),
            self.strata(),
        );
        if self.amounts.is_some() {
            labels = Column::text(&self.summary.label, (0..bands).map(|it| it.to_string()));
        }
        let classes = self.labels.iter().map(|&class| class as usize);
        labels.values = labels.values.select(&Vec::from_iter(classes));
        // A column that puts the rows in the order of their amounts all but holds them.
        let warnings = label_warnings(&self.features, &labels).into_iter();
        let warnings = warnings.filter(|_| self.amounts.is_none() || bands > 3);
        (self.summary.warnings)
            .extend(warnings.chain(spelling_warnings(&self.features, &self.schema.features)));
        Ok(self)
    }

    /// Makes ordinary numbers of the sparse columns that are mostly filled.
    fn put_filled_columns_first(&mut self) -> Result<()> {
        let is_filled = |column: &Column| {
            (column.values.as_sparse()).is_some_and(|it| 2 * it.stored() > it.len())
        };
        if !self.features.columns().iter().any(is_filled) {
            return Ok(());
        }
        let columns = std::mem::take(&mut self.features).into_columns();
        let mut columns = Vec::from_iter(columns.into_iter().zip(self.schema.features.drain(..)));
        columns.sort_by_key(|(column, _)| !is_filled(column));
        let (mut columns, fields): (Vec<_>, _) = columns.into_iter().unzip();
        for column in columns.iter_mut().take_while(|column| is_filled(column)) {
            column.values = Values::Numbers(column.values.to_numbers().unwrap_or_default().into());
        }
        (self.features, self.schema.features) = (Table::new(columns)?, fields);
        Ok(())
    }

    fn drop_constant_columns(&mut self) -> Result<()> {
        let has_variety = |column: &Column| varies(&column.values);
        // Building a table checks every cell again.
        if self.features.columns().iter().all(has_variety) {
            return Ok(());
        }
        let columns = std::mem::take(&mut self.features).into_columns();
        let (varied, constant): (Vec<_>, Vec<_>) = columns.into_par_iter().partition(has_variety);
        if varied.is_empty() {
            return Err(Error::AllConstant);
        }
        let names: HashSet<_> = constant.iter().map(|column| &column.name).collect();
        (self.schema.features).retain(|field| !names.contains(&field.name));
        for column in &constant {
            self.summary.leave_out(&column.name, Reason::Constant);
        }
        self.features = Table::new(varied)?;
        Ok(())
    }
}

/// Being blank or not is variety too.
fn varies(values: &Values) -> bool {
    let differ = |pair: &[f64]| match pair[0].is_nan() && pair[1].is_nan() {
        true => pair[0].word() != pair[1].word(),
        false => pair[0] != pair[1],
    };
    match values {
        Values::Numbers(numbers) => numbers.windows(2).any(differ),
        Values::Sparse(numbers) => {
            (1..numbers.len()).contains(&numbers.stored())
                || numbers.values().windows(2).any(differ)
        }
        Values::Text(text) => text.codes().windows(2).any(|pair| pair[0] != pair[1]),
    }
}
