//! Named columns of numbers or text, in memory.

use std::{
    borrow::Cow,
    ops::Range,
    sync::{Arc, OnceLock},
};

use rayon::prelude::*;

use crate::{
    Error, Kind, Result, Roles, SparseNumbers, Text,
    cells::{Markers, Spelling, read_text},
    names::positional_name,
    origin::Origin,
    sparse::Selection,
};

/// The cells of one column.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Numbers, or dates as days since 1970. NaN marks a missing cell; none is infinite.
    Numbers(Vec<f64>),
    /// Categories, labels or other text.
    Text(Text),
    /// Numbers, most of which are zero.
    Sparse(SparseNumbers),
}

impl Values {
    /// The number of rows.
    pub fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Text(text) => text.len(),
            Self::Sparse(numbers) => numbers.len(),
        }
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether a row has no value.
    pub fn is_missing(&self, row: usize) -> bool {
        match self {
            Self::Numbers(numbers) => numbers[row].is_nan(),
            Self::Text(text) => text.codes()[row] == Text::MISSING,
            Self::Sparse(numbers) => numbers.get(row).is_nan(),
        }
    }

    /// The numbers, if these are numbers and not sparse.
    pub fn as_numbers(&self) -> Option<&[f64]> {
        match self {
            Self::Numbers(numbers) => Some(numbers),
            _ => None,
        }
    }

    /// The numbers, if these are sparse numbers.
    pub fn as_sparse(&self) -> Option<&SparseNumbers> {
        match self {
            Self::Sparse(numbers) => Some(numbers),
            _ => None,
        }
    }

    /// The number in every row, if these are numbers of either kind.
    pub fn to_numbers(&self) -> Option<Cow<'_, [f64]>> {
        let sparse = || Some(self.as_sparse()?.to_dense().into());
        self.as_numbers().map(Cow::Borrowed).or_else(sparse)
    }

    /// The text, if this is text.
    pub fn as_text(&self) -> Option<&Text> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// A copy of the given rows, in the given order.
    pub fn select(&self, rows: &[usize]) -> Self {
        self.select_with(rows, &OnceLock::new())
    }

    /// The sparse columns of a table share one `selection`.
    fn select_with(&self, rows: &[usize], selection: &OnceLock<Selection>) -> Self {
        match self {
            Self::Sparse(numbers) => Self::Sparse(
                numbers.select(selection.get_or_init(|| Selection::new(rows, numbers.len()))),
            ),
            Self::Numbers(numbers) => Self::Numbers(rows.iter().map(|&row| numbers[row]).collect()),
            Self::Text(text) => Self::Text(text.select(rows)),
        }
    }

    /// How a file's cells would be read to give such values.
    pub(crate) fn kind(&self) -> Kind {
        match self {
            Self::Numbers(_) | Self::Sparse(_) => Kind::Number,
            Self::Text(_) => Kind::Category,
        }
    }

    fn append(&mut self, other: &Self) {
        match (self, other) {
            (Self::Numbers(numbers), Self::Numbers(more)) => numbers.extend_from_slice(more),
            (Self::Text(text), Self::Text(more)) => text.append(more),
            (Self::Sparse(numbers), Self::Sparse(more)) => numbers.append(more),
            _ => panic!("cannot join cells of two types in one column"),
        }
    }
}

/// A name and its cells.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// The name in the header.
    pub name: String,
    /// One cell per row.
    pub values: Values,
}

impl Column {
    /// A column of numbers, in which NaN marks a missing cell.
    pub fn numbers(name: impl Into<String>, numbers: impl Into<Vec<f64>>) -> Self {
        Self {
            name: name.into(),
            values: Values::Numbers(numbers.into()),
        }
    }

    /// A column of text, in which an empty string marks a missing cell.
    pub fn text(name: impl Into<String>, cells: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let cells = cells.into_iter();
        let cells = cells.map(|cell| Some(cell).filter(|cell| !cell.as_ref().is_empty()));
        Self {
            name: name.into(),
            values: Values::Text(cells.collect()),
        }
    }
}

/// Columns of equal length. The default has no columns and no rows.
#[derive(Clone, Debug, Default)]
pub struct Table {
    columns: Vec<Column>,
    rows: usize,
    origin: Origin,
    roles: Option<Arc<Roles>>,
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
    }

    /// A copy of consecutive rows, which keep their [places](Self::place).
    pub fn slice(&self, rows: Range<usize>) -> Self {
        let listed = Vec::from_iter(rows.clone());
        let columns = self.map_columns(|values| match values {
            Values::Sparse(numbers) => Values::Sparse(numbers.slice(rows.clone())),
            dense => dense.select(&listed),
        });
        Self::from_checked(columns, rows.len(), self.origin.slice(rows))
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
