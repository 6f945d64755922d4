//! Overrides for what the reader would otherwise guess.

use std::{fmt, fs::File, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::Terms;

/// How to read a file. The default guesses everything.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The kind of file.
    pub format: Option<Format>,
    /// The encoding of a text file, such as `windows-1252`, if it is not UTF-8.
    pub encoding: Option<String>,
    /// What separates cells. A space stands for runs of spaces and tabs.
    pub delimiter: Option<u8>,
    /// Whether a quote at the start of a cell encloses it, or is ordinary text.
    pub quote: Quote,
    /// Whether the first row names the columns.
    pub header: Option<bool>,
    /// The number of lines above the table.
    pub skip_rows: Option<usize>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// How to read a date such as 01/02/2024.
    pub date_order: Option<DateOrder>,
    /// More spellings of a missing value, in labels too.
    pub missing: Vec<String>,
    /// The sheet of a workbook, by name or by position from 1.
    pub sheet: Option<String>,
    /// The index of the first feature in a LIBSVM file. By default it is 0 if that occurs, or else 1.
    pub index_base: Option<u8>,
    /// How images become features. A model remembers its own.
    pub front_end: Option<FrontEnd>,
    /// The file or pipe that the path `-` stands for. Without one, `-` is a name like any other.
    pub stdin: Option<Arc<File>>,
    /// Whether the features of a wide and mostly empty LIBSVM file become
    /// [sparse columns](crate::Values::Sparse).
    pub keep_sparse: bool,
    /// The words for the remedies in notes and warnings.
    pub terms: Terms,
}

impl ReadOptions {
    /// Fails, with a message, if no [`encoding`](Self::encoding) has this name.
    pub fn check_encoding(name: &str) -> Result<(), String> {
        crate::input::encoding_named(name).map(drop)
    }

    /// The same options, with [`keep_sparse`](Self::keep_sparse) set.
    pub fn keeping_sparse(&self) -> Self {
        Self {
            keep_sparse: true,
            ..self.clone()
        }
    }
}

/// A kind of file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Format {
    Csv,
    Jsonl,
    Arff,
    Keel,
    Libsvm,
    Npy,
    Xlsx,
    Parquet,
    Image,
}

/// What a quote at the start of a cell does in delimited text, ARFF and KEEL.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Quote {
    #[default]
    Double,
    None,
}

/// The mark between whole and fractional digits. The other one may group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Decimal {
    Point,
    Comma,
}

impl Decimal {
    pub(crate) fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }

    pub(crate) fn mark(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Point => "point",
            Self::Comma => "comma",
        })
    }
}

/// What comes first in a date that ends with its year.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// How a scanned character becomes features.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum FrontEnd {
    /// The thinned strokes, as seen from the eight sides of an octagon: 122 features.
    Octagon,
    /// The ink, set upright, centred and scaled to a square grid.
    #[default]
    Pixels,
}
