//! One column of numbers or text.

use std::{borrow::Cow, sync::OnceLock};

use icc_kernels::Word;

use crate::{Kind, SparseNumbers, Text, sparse::Selection};

/// The cells of one column.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Numbers, or dates as days since 1970. NaN marks a missing cell or a [`Word`]; none is infinite.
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
            Self::Numbers(numbers) => numbers[row].is_nan() && numbers[row].word().is_none(),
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
    pub(super) fn select_with(&self, rows: &[usize], selection: &OnceLock<Selection>) -> Self {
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

    pub(super) fn append(&mut self, other: &Self) {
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
