//! Named columns of numbers or text, in memory.

mod column;

use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

use rayon::prelude::*;

pub use self::column::{Column, Values};
use crate::{
    Error, Kind, Result, Roles, SparseNumbers,
    cells::{Markers, Spelling, read_text},
    names::positional_name,
    origin::Origin,
};

/// Columns of equal length. The default has no columns and no rows.
#[derive(Clone, Debug, Default)]
pub struct Table {
    columns: Vec<Column>,
    rows: usize,
    origin: Origin,
    roles: Option<Arc<Roles>>,
    /// The kinds that the source states, for as many columns as it has stated any.
    declared: Vec<Option<Kind>>,
}

impl Table {
    /// Joins columns into a table.
    ///
    /// # Errors
    /// If their lengths differ or a number is infinite.
    pub fn new(columns: Vec<Column>) -> Result<Self> {
        let rows = columns.first().map_or(0, |column| column.values.len());
        for Column { name, values } in &columns {
            if values.len() != rows {
                return Err(Error::Shape(format!(
                    "column {name:?} has {} rows, but the first column has {rows}",
                    values.len()
                )));
            }
            let numbers = values.as_numbers().unwrap_or_default();
            if let Some(row) = numbers.iter().position(|number| number.is_infinite()) {
                return Err(Error::Shape(format!(
                    "row {}, column {name:?} holds infinity; use a finite number, or NaN for a \
                     missing one",
                    row + 1
                )));
            }
        }
        Ok(Self::from_checked(columns, rows, Origin::default()))
    }

    /// A table of numbers given row after row, with columns named `column_1`, `column_2`, ….
    ///
    /// # Errors
    /// If `columns` does not divide the number of values, or a number is infinite.
    pub fn from_rows<T: Copy + Into<f64> + Sync>(values: &[T], columns: usize) -> Result<Self> {
        if columns == 0 || !values.len().is_multiple_of(columns) {
            return Err(Error::Shape(format!(
                "{} values do not fill rows of {columns} columns",
                values.len()
            )));
        }
        let rows = values.len() / columns;
        let mut numbers: Vec<Vec<f64>> = (0..columns).map(|_| Vec::with_capacity(rows)).collect();
        // A band of rows stays in cache while each column takes its share.
        for band in values.chunks(columns * 64) {
            for (index, column) in numbers.iter_mut().enumerate() {
                column.extend(band.chunks_exact(columns).map(|row| row[index].into()));
            }
        }
        let named = |(index, column)| Column::numbers(positional_name(index), column);
        Self::new(numbers.into_iter().enumerate().map(named).collect())
    }

    pub(crate) fn from_checked(columns: Vec<Column>, rows: usize, origin: Origin) -> Self {
        Self {
            columns,
            rows,
            origin,
            roles: None,
            declared: Vec::new(),
        }
    }

    /// Other columns for the same rows.
    pub(crate) fn with_columns(&self, columns: Vec<Column>) -> Self {
        Self::from_checked(columns, self.rows, self.origin.clone())
    }

    pub(crate) fn with_roles(self, roles: Roles) -> Self {
        let roles = Some(Arc::new(roles));
        Self { roles, ..self }
    }

    /// How the table was [interpreted](Self::interpret), if it was.
    pub fn roles(&self) -> Option<&Roles> {
        self.roles.as_deref()
    }

    /// Notes the kind that a typed source, such as a data frame, states for each column.
    ///
    /// Numbers may stand for themselves or for days since 1970. Once they are declared to be one,
    /// [`Schema::conform`](crate::Schema::conform) refuses them for the other.
    pub fn declaring(self, declared: Vec<Option<Kind>>) -> Self {
        Self { declared, ..self }
    }

    /// The kind that was [declared](Self::declaring) for a column.
    pub(crate) fn declared(&self, column: usize) -> Option<Kind> {
        self.declared.get(column).copied().flatten()
    }

    #[cfg(feature = "parquet")]
    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut Values> {
        self.columns.iter_mut().map(|column| &mut column.values)
    }

    pub(crate) fn origin_mut(&mut self) -> &mut Origin {
        &mut self.origin
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The columns in order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The column with exactly this name.
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// Gives up the columns.
    pub fn into_columns(self) -> Vec<Column> {
        self.columns
    }

    /// Respells its text as a file's [categories](crate::Kind::Category) are, so that a model
    /// trained in memory answers files in the same way.
    pub fn with_tidy_categories(mut self) -> Self {
        let spelling = Spelling::default();
        let markers = Markers::new(&spelling);
        for column in &mut self.columns {
            if let (Values::Text(text), None) = (&mut column.values, &self.roles) {
                let (levels, codes) = (text.levels().iter(), text.codes().iter());
                let tidy: Vec<_> = levels
                    .map(|level| read_text(Kind::Category, level, &markers))
                    .collect();
                let cells = codes.map(|&code| tidy.get(code as usize)?.as_ref());
                *text = cells.collect();
            }
        }
        self
    }

    /// Removes and returns the columns from position `at` on.
    pub fn split_off(&mut self, at: usize) -> Vec<Column> {
        self.roles = None;
        self.columns.split_off(at)
    }

    /// Where a row came from, for messages: "iris.csv, line 12", or "row 11" without a file.
    pub fn place(&self, row: usize) -> String {
        self.origin.place(row)
    }

    /// A copy of the given rows, in the given order. It forgets their [places](Self::place).
    pub fn select(&self, rows: &[usize]) -> Self {
        let selection = OnceLock::new();
        let select = |values: &Values| values.select_with(rows, &selection);
        Self::from_checked(self.map_columns(select), rows.len(), Origin::default())
            .declaring(self.declared.clone())
    }

    /// A copy of consecutive rows, which keep their [places](Self::place).
    pub fn slice(&self, rows: Range<usize>) -> Self {
        let listed = Vec::from_iter(rows.clone());
        let columns = self.map_columns(|values| match values {
            Values::Sparse(numbers) => Values::Sparse(numbers.slice(rows.clone())),
            dense => dense.select(&listed),
        });
        Self::from_checked(columns, rows.len(), self.origin.slice(rows))
            .declaring(self.declared.clone())
    }

    fn map_columns(&self, change: impl Fn(&Values) -> Values + Sync) -> Vec<Column> {
        let column = |column: &Column| Column {
            name: column.name.clone(),
            values: change(&column.values),
        };
        self.columns.par_iter().map(column).collect()
    }

    /// Adds the rows of `other`. A default table takes on the columns of `other`.
    ///
    /// # Panics
    /// If the tables differ in the number or types of their columns.
    pub fn append(&mut self, other: &Self) {
        match (self.rows, self.columns.len()) {
            (0, 0) => self.clone_from(other),
            _ => self.append_all(std::slice::from_ref(other)),
        }
    }

    /// Makes room for the numbers of `rows` more rows, so that growing need not copy them. The
    /// count may be an estimate: no more than 256 MiB is set aside.
    pub fn reserve(&mut self, rows: usize) {
        // The count may come from a damaged header.
        const MOST_CELLS: usize = 1 << 25;
        let rows = rows.min(MOST_CELLS / self.columns.len().max(1));
        for column in &mut self.columns {
            if let Values::Numbers(numbers) = &mut column.values {
                numbers.reserve(rows);
            }
        }
    }

    pub(crate) fn append_all(&mut self, others: &[Self]) {
        for other in others.iter().filter(|other| other.rows > 0) {
            assert_eq!(self.columns.len(), other.columns.len());
            // A table without rows does not know yet which of its numbers are sparse.
            let pairs = self.columns.iter_mut().zip(&other.columns);
            for (column, more) in pairs.take_while(|_| self.rows == 0) {
                if more.values.as_sparse().is_some() {
                    column.values = Values::Sparse(SparseNumbers::default());
                }
            }
            self.origin.append(self.rows, &other.origin);
            self.rows += other.rows;
        }
        let columns = self.columns.par_iter_mut().enumerate();
        columns.for_each(|(index, column)| {
            for other in others.iter().filter(|other| other.rows > 0) {
                column.values.append(&other.columns[index].values);
            }
        });
    }
}
