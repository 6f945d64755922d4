//! The columns that a model was trained on.

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use crate::{FrontEnd, Table, cells::Spelling};

/// How the cells of a column are read. Spaces around a cell never count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// Numbers. Anything but a number or a missing marker is an error.
    Number,
    /// Dates, as days since 1970.
    Date,
    /// Text in which markers such as `NA` and `?` are missing, `TRUE` is `true` and `2.0` is `2`.
    Category,
    /// Text in which only blanks and [the user's markers](crate::ReadOptions::missing) are missing.
    Label,
    /// Text as written. Only blanks are missing.
    Verbatim,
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
}

/// The columns that matter to a model, and what it must remember about their file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    /// The columns to learn from.
    pub features: Vec<Field>,
    /// The column to predict.
    pub label: Option<Field>,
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
    /// The schema in which every column of `table` is a feature.
    pub fn of(table: &Table) -> Self {
        let columns = table.columns().iter();
        let features = columns.clone().enumerate().map(|(index, column)| Field {
            name: column.name.clone(),
            kind: column.values.kind(),
            index,
        });
        Self {
            features: features.collect(),
            label: None,
            identifier: None,
            front_end: None,
            names: columns.map(|column| column.name.clone()).collect(),
            spelling: Spelling::default(),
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
