//! The rows to cluster, with their weights and known classes.

use icc::{Contingency, InvalidPartition, MAX_GROUPS};
use icc_kernels::{Block, Thinning};
use icc_table::{Field, Reader, Schema, Table, Text};
use ndarray::ArrayRef2;
use serde::Serialize;

use crate::{
    ClusterError, Result,
    segments::{profiled_rows, thinned},
};

/// Files with more cells than this are not held in memory.
const CELLS_IN_MEMORY: usize = 10_000_000;

#[derive(Debug)]
pub(crate) enum Features<'a> {
    Table(Table),
    Matrix(Block<'a>),
    File(&'a Reader),
}

impl Features<'_> {
    /// The number of rows, unless only a pass over a file would tell it.
    pub fn rows(&self) -> Option<usize> {
        match self {
            Self::Table(table) => Some(table.rows()),
            Self::Matrix(matrix) => Some(matrix.rows()),
            Self::File(_) => None,
        }
    }
}

/// A copy of a matrix, for the work that reads columns.
pub(crate) fn table_of(rows: Block<'_>) -> Result<Table> {
    Ok(Table::from_rows(rows.values(), rows.columns())?)
}

/// Rows to cluster. A row with missing cells is measured by the others, and a row with no values
/// is skipped.
#[derive(Debug)]
pub struct Data<'a> {
    pub(crate) schema: Schema,
    pub(crate) features: Features<'a>,
    pub(crate) weights: Option<Vec<f32>>,
    pub(crate) truth: Option<Text>,
    /// The rows from which clusters are profiled.
    pub(crate) profiled: Thinning,
    /// Those rows of the columns that are profiled though not clustered.
    pub(crate) described: Option<(Vec<Field>, Table)>,
}

/// What was clustered.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct InputSummary {
    /// The rows that took part.
    pub rows: usize,
    /// The rows that did not: those with weight zero, no values, or no cluster in a given partition.
    pub skipped_rows: usize,
    /// The names of the columns used.
    pub features: Vec<String>,
    /// For each of them, the missing cells.
    pub filled_cells: Vec<usize>,
    /// Those among them that were left out of the distance, as noise that hid the clusters.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub noise_features: Vec<String>,
    /// Those among them that were measured by their logarithms, which showed more clusters.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub log_features: Vec<String>,
    /// How they were scaled: `standard`, `robust` or `none`.
    pub scale: String,
}

/// Known classes against clusters.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Agreement {
    /// The classes, in order of first appearance.
    pub classes: Vec<String>,
    /// For each class, its rows (or their weight) in each cluster.
    pub counts: Vec<Vec<f64>>,
    /// For each class, its rows that were marked as noise.
    pub noise: Vec<f64>,
}

impl<'a> Data<'a> {
    /// Every column of a table. Text columns are categories, and [free text](Table::without_text) is left out.
    pub fn from_table(table: Table) -> Self {
        let table = table.without_text().ok().flatten().unwrap_or(table);
        Self::new(
            Schema::of(&table),
            Features::Table(table.with_tidy_categories()),
        )
    }

    /// What its user should check, if it is a table that was [interpreted](Table::interpret).
    pub fn warnings(&self) -> &[icc_table::Warning] {
        match &self.features {
            Features::Table(table) => table.roles().map_or(&[], |roles| &roles.warnings),
            _ => &[],
        }
    }

    /// Numbers given row after row. NaN marks a missing cell.
    pub fn from_rows<T: Copy + Into<f64> + Sync>(values: &[T], columns: usize) -> Result<Self> {
        Ok(Self::from_table(Table::from_rows(values, columns)?))
    }

    /// The same from an array or a view in any layout.
    pub fn from_array<T: Copy + Into<f64> + Sync>(rows: &ArrayRef2<T>) -> Result<Self> {
        match rows.as_slice() {
            Some(values) => Self::from_rows(values, rows.ncols()),
            None => Self::from_rows(&Vec::from_iter(rows.iter().copied()), rows.ncols()),
        }
    }

    /// Rows that are read where they lie, which spares a large matrix a copy of twice its size.
    ///
    /// # Errors
    /// If the values do not fill a whole number of rows.
    pub fn from_matrix(values: &'a [f32], columns: usize) -> Result<Self> {
        if values.is_empty() || !values.len().is_multiple_of(columns) {
            return Self::from_rows(values, columns);
        }
        let schema = Schema::of(&Table::from_rows(&vec![0.0; columns], columns)?.interpret(&[])?);
        Ok(Self::new(
            schema,
            Features::Matrix(Block::new(values, columns)),
        ))
    }

    /// The features of `schema`, which [`Reader::roles`] gives. A file of more than ten million
    /// cells is streamed.
    pub fn from_reader(reader: &'a Reader, schema: Schema) -> Result<Self> {
        if reader
            .estimated_rows()
            .saturating_mul(schema.features.len())
            > CELLS_IN_MEMORY
        {
            return Ok(Self::streamed(reader, schema));
        }
        let table = reader.read(&schema.features)?;
        Ok(Self::new(schema, Features::Table(table)))
    }

    /// The same without holding the rows in memory. They are encoded once into a temporary file,
    /// at four bytes a cell, which each pass reads in blocks.
    pub(crate) fn streamed(reader: &'a Reader, schema: Schema) -> Self {
        Self::new(schema, Features::File(reader))
    }

    fn new(schema: Schema, features: Features<'a>) -> Self {
        let profiled = match features {
            Features::Table(_) | Features::Matrix(_) => Thinning::default(),
            Features::File(reader) => profiled_rows(reader, schema.features.len()),
        };
        Self {
            profiled,
            described: None,
            schema,
            features,
            weights: None,
            truth: None,
        }
    }

    /// One weight per row: 0 deletes it and 2 repeats it, in scaling and indices too.
    pub fn weights(self, weights: Vec<f32>) -> Result<Self> {
        InvalidPartition::check_values("weight", &weights, 1)?;
        Ok(Self {
            weights: Some(weights),
            ..self
        })
    }

    /// Reads the weights from a column of numbers.
    pub fn weights_from(self, reader: &Reader, column: &Field) -> Result<Self> {
        let mut weights = Vec::new();
        for batch in reader.batches(std::slice::from_ref(column)) {
            let batch = batch?;
            for row in 0..batch.rows() {
                weights.push(share_at(&batch, row, 0, "a weight of zero or more")?);
            }
        }
        self.weights(weights)
    }

    icc_kernels::setters! {
        /// Each row's known class, if it has one, for the external indices. Fitting does not see it.
        pub fn truth(truth: Text);
    }

    /// Reads the known classes from a column of text.
    pub fn truth_from(self, reader: &Reader, column: &Field) -> Result<Self> {
        Ok(self.truth(read_groups(reader, column)?))
    }

    /// Reads further columns, which take no part in distances but are in each cluster's profile.
    /// If that fails, nothing has changed.
    pub fn describe_from(&mut self, reader: &Reader, columns: Vec<Field>) -> Result<()> {
        let width = self.schema.features.len() + columns.len();
        let profiled = match reader.estimated_rows().saturating_mul(width) {
            ..=CELLS_IN_MEMORY => self.profiled,
            _ => profiled_rows(reader, width),
        };
        let (mut table, mut first) = (Table::default(), 0);
        for batch in reader.batches(&columns) {
            let batch = batch?;
            table.append(&thinned(&batch, first, profiled));
            first += batch.rows();
        }
        (self.profiled, self.described) = (profiled, Some((columns, table)));
        Ok(())
    }

    /// The columns that are clustered, and the identifier.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    pub(crate) fn agreement(&self, table: Option<&Contingency>) -> Option<Agreement> {
        let split = |class: &[f64]| {
            class
                .split_last()
                .map(|(&noise, counts)| (counts.to_vec(), noise))
        };
        let (counts, noise) = table?.classes().filter_map(split).unzip();
        Some(Agreement {
            classes: self.truth.as_ref()?.levels().to_vec(),
            counts,
            noise,
        })
    }
}

/// A cell that must be a number, zero or more, that `f32` can hold.
pub(crate) fn share_at(
    table: &Table,
    row: usize,
    column: usize,
    expected: &'static str,
) -> Result<f32> {
    let column = &table.columns()[column];
    let share = column
        .values
        .as_numbers()
        .map(|numbers| numbers[row] as f32);
    share
        .filter(|share| (0.0..f32::INFINITY).contains(share))
        .ok_or_else(|| ClusterError::Cell {
            place: table.place(row),
            column: column.name.clone(),
            expected,
        })
}

/// A column of class or cluster names. Reading stops as soon as there are too many.
pub(crate) fn read_groups(reader: &Reader, field: &Field) -> Result<Text> {
    let column = || field.name.clone();
    let mut groups = Text::default();
    for batch in reader.batches(std::slice::from_ref(field)) {
        if let Some(text) = batch?.columns()[0].values.as_text() {
            groups.append(text);
        }
        if groups.levels().len() > MAX_GROUPS {
            let problem = InvalidPartition::TooManyGroups;
            return Err(ClusterError::Groups {
                column: column(),
                problem,
            });
        }
    }
    if groups.levels().is_empty() {
        return Err(ClusterError::NoLabels(column()));
    }
    Ok(groups)
}
