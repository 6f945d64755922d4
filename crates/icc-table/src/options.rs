//! Overrides for what the reader would otherwise guess.

use std::{fmt, fs::File, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::Terms;

/// How to read a file. The default guesses everything.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "clap", command(about = None, long_about = None))]
pub struct ReadOptions {
    /// The kind of file [default: by its content]
    #[cfg_attr(feature = "clap", arg(long, help_heading = HEADING))]
    pub format: Option<Format>,

    /// The encoding of a text file, such as windows-1252 [default: UTF-8]
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "NAME", value_parser = parse_encoding, help_heading = HEADING)
    )]
    pub encoding: Option<String>,

    /// What separates cells: one character, "tab", or "space" for runs of spaces and tabs
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "CHAR", value_parser = parse_delimiter, help_heading = HEADING)
    )]
    pub delimiter: Option<u8>,

    /// Whether a quote at the start of a cell encloses it, or is ordinary text
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "STYLE", value_enum, default_value_t, help_heading = HEADING)
    )]
    pub quote: Quote,

    /// Whether the first row names the columns
    #[cfg_attr(
        feature = "clap",
        arg(
            long,
            value_name = "yes|no",
            value_parser = clap::builder::BoolishValueParser::new(),
            hide_possible_values = true,
            help_heading = HEADING
        )
    )]
    pub header: Option<bool>,

    /// The number of lines above the table
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", help_heading = HEADING))]
    pub skip_rows: Option<usize>,

    /// The decimal mark
    #[cfg_attr(feature = "clap", arg(long, value_name = "MARK", help_heading = HEADING))]
    pub decimal: Option<Decimal>,

    /// How to read a date such as 01/02/2024
    #[cfg_attr(feature = "clap", arg(long = "dates", value_name = "ORDER", help_heading = HEADING))]
    pub date_order: Option<DateOrder>,

    /// More spellings of a missing value, in labels too, such as -999,unknown
    #[cfg_attr(
        feature = "clap",
        arg(
            long,
            value_name = "TOKENS",
            value_delimiter = ',',
            allow_hyphen_values = true,
            help_heading = HEADING
        )
    )]
    pub missing: Vec<String>,

    /// The sheet of a workbook, by name or by position from 1
    #[cfg_attr(feature = "clap", arg(long, help_heading = HEADING))]
    pub sheet: Option<String>,

    /// The index of the first feature in a LIBSVM file [default: 0 if it occurs, or else 1]
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "0|1", value_parser = clap::value_parser!(u8).range(0..=1), help_heading = HEADING)
    )]
    pub index_base: Option<u8>,

    /// How images become features; a model remembers its own
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME", help_heading = HEADING))]
    pub front_end: Option<FrontEnd>,

    /// The file or pipe that the path `-` stands for. Without one, `-` is a name like any other.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub stdin: Option<Arc<File>>,

    /// Whether the features of a wide and mostly empty LIBSVM file become
    /// [sparse columns](crate::Values::Sparse).
    #[cfg_attr(feature = "clap", arg(skip))]
    pub keep_sparse: bool,

    /// The words for the remedies in notes and warnings.
    #[cfg_attr(feature = "clap", arg(skip = Terms::COMMAND))]
    pub terms: Terms,
}

impl ReadOptions {
    /// The same options, with [`keep_sparse`](Self::keep_sparse) set.
    pub fn keeping_sparse(&self) -> Self {
        Self {
            keep_sparse: true,
            ..self.clone()
        }
    }
}

#[cfg(feature = "clap")]
const HEADING: &str = "Reading";

#[cfg(feature = "clap")]
fn parse_encoding(name: &str) -> Result<String, String> {
    crate::input::encoding_named(name).map(|_| name.to_owned())
}

#[cfg(feature = "clap")]
fn parse_delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" | b"spaces" => Ok(b' '),
        b"comma" => Ok(b','),
        b"semicolon" => Ok(b';'),
        &[byte] if !byte.is_ascii_alphanumeric() && !b"\"\r\n.+-".contains(&byte) => Ok(byte),
        _ => Err("give \"tab\", \"space\" or one ASCII mark that is not part of a number"),
    }
}

/// A kind of file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[allow(missing_docs, reason = "the names say it, and help stays on one line")]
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
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[allow(missing_docs, reason = "the names say it, and help stays on one line")]
pub enum Quote {
    #[default]
    Double,
    None,
}

/// The mark between whole and fractional digits. The other one may group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[allow(missing_docs, reason = "the names say it, and help stays on one line")]
pub enum Decimal {
    #[cfg_attr(feature = "clap", value(alias = "."))]
    Point,
    #[cfg_attr(feature = "clap", value(alias = ","))]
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
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[allow(missing_docs, reason = "the names say it, and help stays on one line")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// How a scanned character becomes features.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum FrontEnd {
    /// The thinned strokes, as seen from the eight sides of an octagon: 122 features
    Octagon,
    /// The ink, set upright, centred and scaled to a square grid
    #[default]
    Pixels,
}
