//! The columns that a model was trained on.

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use crate::{FrontEnd, Notation, Spelling, Table, ValueType, cells::is_missing_marker};

/// How the cells of a column are read. Spaces around a cell never count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// Numbers. Anything but a number, a missing marker, a cell with no letter or digit or one of
    /// the column's [words](Field::words) is an error.
    Number,
    /// Dates, as days since 1970 by the local clock.
    Date,
    /// Text in which markers such as `NA` and `?` are missing, `TRUE` is `true` and `2.0` is `2`.
    Category,
    /// Text in which only blanks and [the user's markers](crate::ReadOptions::missing) are missing.
    Label,
    /// Text as written. Only blanks are missing.
    Verbatim,
    /// Categories that a file or a frame declares, among which `NA` is one like any other.
    Nominal,
    /// Categories of which a blank is one, as in a tick box.
    Tick,
    /// Notes, titles or names of several [words](crate::for_each_word). They are read as categories are.
    Text,
}

impl Kind {
    /// Whether the cells become numbers, and not text.
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Number | Self::Date)
    }

    /// Whether the cells are categories.
    pub fn is_categorical(self) -> bool {
        matches!(self, Self::Category | Self::Nominal | Self::Tick)
    }
}

/// A column of one reader's file, and how to read it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    /// The name that the column gets in a [`Table`].
    pub name: String,
    /// How its cells are read.
    pub kind: Kind,
    /// Its position in the file, from 0.
    pub index: usize,
    /// How its numbers or dates are written as text.
    pub notation: Notation,
    /// The words that stood among its numbers or dates in training, sorted. Each is read as a
    /// [`Word`](icc_kernels::Word).
    pub words: Vec<String>,
}

impl Field {
    /// A column in plain notation.
    pub fn new(name: impl Into<String>, kind: Kind, index: usize) -> Self {
        let (name, notation) = (name.into(), Notation::Plain);
        Self {
            name,
            kind,
            index,
            notation,
            words: Vec::new(),
        }
    }
}

/// The columns that matter to a model, and what it must remember about their file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    /// The columns to learn from.
    pub features: Vec<Field>,
    /// The column to predict.
    pub label: Option<Field>,
    /// What the labels stand for, where that is declared or has been worked out.
    pub label_type: Option<ValueType>,
    /// The column that names each row.
    pub identifier: Option<Field>,
    /// How images became the features, if they were images.
    pub front_end: Option<FrontEnd>,
    /// Every column of the file.
    pub names: Vec<String>,
    /// How the file spells its values.
    pub spelling: Spelling,
}

impl Schema {
    /// The schema in which every column of `table` is a feature, as it was
    /// [interpreted](Table::interpret) or else as it is.
    pub fn of(table: &Table) -> Self {
        let columns = table.columns().iter();
        let kinds = columns.map(|column| (column.name.as_str(), column.values.kind()));
        table
            .roles()
            .map_or_else(|| Self::of_kinds(kinds), |roles| roles.schema.clone())
    }

    /// The schema of a table that holds these features and nothing else.
    pub fn of_kinds<'a>(columns: impl Iterator<Item = (&'a str, Kind)>) -> Self {
        let field = |(index, (name, kind))| Field::new(name, kind, index);
        let features: Vec<Field> = columns.enumerate().map(field).collect();
        Self {
            names: features.iter().map(|field| field.name.clone()).collect(),
            features,
            label: None,
            label_type: None,
            identifier: None,
            front_end: None,
            spelling: Spelling::default(),
        }
    }

    /// Lets `NA` and the like mark a missing cell in later files, in each declared column of the
    /// training `features` that has no such category.
    pub fn restore_markers(&mut self, features: &Table) {
        for (field, column) in self.features.iter_mut().zip(features.columns()) {
            if let (Kind::Nominal, Some(text)) = (field.kind, column.values.as_text())
                && !text.levels().iter().any(|level| is_missing_marker(level))
            {
                field.kind = Kind::Category;
            }
        }
    }

    /// Declares that these features, which hold days since 1970, are dates in a file.
    pub fn mark_dates(&mut self, names: &[String]) {
        let names: HashSet<&String> = names.iter().collect();
        for field in &mut self.features {
            if field.kind == Kind::Number && names.contains(&field.name) {
                field.kind = Kind::Date;
            }
        }
    }
}
