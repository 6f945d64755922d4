//! Datasets from features and labels that are already apart.

use std::{collections::HashSet, fmt::Display};

use icc_kernels::Setting;
use icc_table::{
    Column, Schema, SparseMatrix, Table, Terms, Text, ValueType, Values, check_labels,
};
use nalgebra::{Dim, Matrix, RawStorage};

use super::{Dataset, gather::Reservoir};
use crate::{Error, Result};

impl Dataset {
    /// Takes the columns of `features`, with one label and perhaps one weight per row. An empty
    /// label is a missing one. Text is categories or free text, unless the table was
    /// [interpreted](Table::interpret). Identifiers are left out, as from a file.
    ///
    /// # Errors
    /// If the lengths differ, two columns share a name, a weight is negative or not finite, there
    /// are fewer than two classes, or the labels look continuous or name rows.
    pub fn new(
        features: Table,
        labels: impl IntoIterator<Item: Display>,
        weights: Option<&[f64]>,
    ) -> Result<Self> {
        let names = labels.into_iter().map(|label| label.to_string());
        let labels: Text = names
            .map(|name| Some(name).filter(|name| !name.is_empty()))
            .collect();
        Self::with_labels(features, &labels, None, weights)
    }

    /// The same for labels whose type may be declared. By default it is the
    /// [narrowest](ValueType::of) that holds them. The type orders the classes.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn with_labels(
        features: Table,
        labels: &Text,
        label_type: Option<ValueType>,
        weights: Option<&[f64]>,
    ) -> Result<Self> {
        check_labels(labels)?;
        Self::with_classes(features, labels, label_type, weights)
    }

    /// The same for labels that are classes, whatever they look like.
    ///
    /// # Errors
    /// As for [`new`](Self::new), apart from that look.
    pub fn with_classes(
        features: Table,
        labels: &Text,
        label_type: Option<ValueType>,
        weights: Option<&[f64]>,
    ) -> Result<Self> {
        Self::of_table(features, &Values::Text(labels.clone()), label_type, weights)
    }

    /// Numbers as `labels` are amounts.
    pub(super) fn of_table(
        features: Table,
        labels: &Values,
        label_type: Option<ValueType>,
        weights: Option<&[f64]>,
    ) -> Result<Self> {
        let rows = features.rows();
        if features.columns().is_empty() {
            return Err(icc_encoding::Error::NoFeatures.into());
        }
        require_one_per_row(rows, labels, weights)?;
        let mut names = HashSet::new();
        if let Some(twin) = features
            .columns()
            .iter()
            .find(|column| !names.insert(&column.name))
        {
            return Err(Error::RepeatedColumn(twin.name.clone()));
        }

        let features = features.interpret_as_categories()?;
        let (columns, mut schema) = (features.columns().len(), Schema::of(&features));
        let (inputs, roles) = (schema.names.clone(), features.roles().cloned());
        schema.label_type = label_type;
        let mut reservoir = Reservoir::new(usize::MAX, 0);
        reservoir.add(features, columns, labels, weights)?;
        let mut dataset = reservoir.into_dataset(schema, "the table")?;
        dataset.inputs = inputs;
        roles.into_iter().for_each(|it| dataset.summary.note(it));
        dataset.fit_for_training()
    }

    /// Takes a table by the columns of a `schema`, and spells its classes as the `known` ones.
    pub(crate) fn conformed(
        schema: &Schema,
        known: &[String],
        table: &Table,
        labels: &Values,
        weights: Option<&[f64]>,
    ) -> Result<Self> {
        require_one_per_row(table.rows(), labels, weights)?;
        let mut reservoir = Reservoir::new(usize::MAX, 0);
        let features = schema.conform(table)?.into_owned();
        reservoir.add(features, schema.features.len(), labels, weights)?;
        let mut dataset = reservoir.into_dataset(schema.clone(), "the table")?;
        dataset.spell_classes_as(known);
        dataset.summary.describe(&dataset.features, &dataset.schema);
        Ok(dataset)
    }

    /// Keeps the rows of each group in one fold. `groups` has one cell for each row that was given.
    ///
    /// # Errors
    /// If it has another number of cells.
    pub fn with_groups(mut self, groups: &Text) -> Result<Self> {
        one_per_row(
            "the length of the groups",
            groups.len(),
            self.summary.rows_given(),
        )?;
        self.set_groups(&groups.select(&self.positions));
        Ok(self)
    }

    /// Lets an evaluation be [given](crate::Evaluation::by) for each value of a `column`, which has one of the `cells` for each
    /// row that was given.
    ///
    /// # Errors
    /// If it has another number of cells.
    pub fn with_subgroups(mut self, column: &str, cells: &Text) -> Result<Self> {
        one_per_row(
            "the length of the column to judge by",
            cells.len(),
            self.summary.rows_given(),
        )?;
        self.subgroups = Some(Column {
            name: column.to_owned(),
            values: Values::Text(cells.select(&self.positions)),
        });
        Ok(self)
    }

    /// Words the warnings so far, and those of training and evaluation, in a front end's terms.
    pub fn in_terms(mut self, terms: Terms) -> Self {
        self.summary.warnings.terms = terms;
        self
    }

    /// Declares that these columns hold days since 1970, so that a model reads dates from files.
    pub fn dates(mut self, columns: &[String]) -> Self {
        self.schema.mark_dates(columns);
        self
    }

    /// Takes numbers given row after row. NaN marks a missing cell.
    ///
    /// ```
    /// use icc_knn::{Dataset, Trainer};
    ///
    /// let rows = [0.0, 0.1, 0.2, 0.0, 5.0, 5.1, 5.2, 4.9];
    /// let data = Dataset::from_rows(&rows, 2, ["low", "low", "high", "high"])?;
    /// let model = Trainer::new().train(&data)?.model;
    /// assert_eq!(model.predict_rows(&[4.8, 5.0])?.get(0).class, Some("high"));
    /// # Ok::<(), icc_knn::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`new`](Self::new), or if a number is infinite or the last row is incomplete.
    pub fn from_rows<T: Copy + Into<f64> + Sync>(
        values: &[T],
        columns: usize,
        labels: impl IntoIterator<Item: Display>,
    ) -> Result<Self> {
        Self::new(Table::from_rows(values, columns)?, labels, None)
    }

    /// Takes a sparse matrix with one row per label. A wide and mostly empty one stays sparse, and
    /// any other is the same as its dense twin.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn from_sparse(
        matrix: &SparseMatrix<'_>,
        labels: impl IntoIterator<Item: Display>,
    ) -> Result<Self> {
        Self::new(Table::from_sparse(matrix), labels, None)
    }

    /// Takes a matrix with one row per label. NaN marks a missing cell.
    ///
    /// # Errors
    /// As for [`from_rows`](Self::from_rows).
    pub fn from_matrix<T: Copy + Into<f64>, R: Dim, C: Dim>(
        matrix: &Matrix<T, R, C, impl RawStorage<T, R, C>>,
        labels: impl IntoIterator<Item: Display>,
    ) -> Result<Self> {
        Self::from_rows(&row_after_row(matrix), matrix.ncols(), labels)
    }
}

fn require_one_per_row(rows: usize, labels: &Values, weights: Option<&[f64]>) -> Result<()> {
    one_per_row("the number of labels", labels.len(), rows)?;
    weights.map_or(Ok(()), |it| {
        one_per_row("the number of weights", it.len(), rows)
    })
}

pub(super) fn one_per_row(what: &'static str, found: usize, rows: usize) -> Result<()> {
    let expected = format_args!("the number of rows, {rows}");
    Ok(Setting::Argument(what).require(found == rows, found, expected)?)
}

pub(crate) fn row_after_row<T: Copy + Into<f64>, R: Dim, C: Dim>(
    matrix: &Matrix<T, R, C, impl RawStorage<T, R, C>>,
) -> Vec<f64> {
    let (rows, columns) = matrix.shape();
    let row = |row| (0..columns).map(move |column| matrix[(row, column)].into());
    (0..rows).flat_map(row).collect()
}
