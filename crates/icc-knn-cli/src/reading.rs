//! The options that say how a file is read.

use clap::builder::{BoolishValueParser, PossibleValue};
use icc_table::{DateOrder, Decimal, Format, FrontEnd, Quote, ReadOptions, Terms};

use crate::{args::named, stdin};

#[derive(clap::Args)]
#[command(about = None, next_help_heading = "Reading")]
pub struct ReadArgs {
    /// The kind of file [default: by its content]
    #[arg(long, value_parser = named([
        ("csv", Format::Csv),
        ("jsonl", Format::Jsonl),
        ("arff", Format::Arff),
        ("keel", Format::Keel),
        ("libsvm", Format::Libsvm),
        ("npy", Format::Npy),
        ("xlsx", Format::Xlsx),
        ("parquet", Format::Parquet),
        ("image", Format::Image),
    ]))]
    format: Option<Format>,

    /// The encoding of a text file, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME", value_parser = parse_encoding)]
    encoding: Option<String>,

    /// What separates cells: one character, "tab", or "space" for runs of spaces and tabs
    #[arg(long, value_name = "CHAR", value_parser = parse_delimiter)]
    delimiter: Option<u8>,

    /// Whether a quote at the start of a cell encloses it, or is ordinary text
    #[arg(long, value_name = "STYLE", default_value = "double")]
    #[arg(value_parser = named([("double", Quote::Double), ("none", Quote::None)]))]
    quote: Quote,

    /// Whether the first row names the columns
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    header: Option<bool>,

    /// The number of lines above the table
    #[arg(long, value_name = "N")]
    skip_rows: Option<usize>,

    /// The decimal mark
    #[arg(long, value_name = "MARK", value_parser = named([
        (PossibleValue::new("point").alias("."), Decimal::Point),
        (PossibleValue::new("comma").alias(","), Decimal::Comma),
    ]))]
    decimal: Option<Decimal>,

    /// How to read a date such as 01/02/2024
    #[arg(long = "dates", value_name = "ORDER")]
    #[arg(value_parser = named([("day-first", DateOrder::DayFirst), ("month-first", DateOrder::MonthFirst)]))]
    date_order: Option<DateOrder>,

    /// More spellings of a missing value, in labels too, such as -999,unknown
    #[arg(
        long,
        value_name = "TOKENS",
        value_delimiter = ',',
        allow_hyphen_values = true
    )]
    missing: Vec<String>,

    /// The sheet of a workbook, by name or by position from 1
    #[arg(long)]
    sheet: Option<String>,

    /// The index of the first feature in a LIBSVM file [default: 0 if it occurs, or else 1]
    #[arg(long, value_name = "0|1", value_parser = clap::value_parser!(u8).range(0..=1))]
    index_base: Option<u8>,

    /// How images become features; a model remembers its own
    #[arg(long, value_name = "NAME", value_parser = named([
        (PossibleValue::new("octagon").help(OCTAGON), FrontEnd::Octagon),
        (PossibleValue::new("pixels").help(PIXELS), FrontEnd::Pixels),
    ]))]
    front_end: Option<FrontEnd>,
}

const OCTAGON: &str =
    "The thinned strokes, as seen from the eight sides of an octagon: 122 features";
const PIXELS: &str = "The ink, set upright, centred and scaled to a square grid";

impl ReadArgs {
    /// The library's options, with which `-` is standard input.
    pub fn options(&self, terms: Terms) -> ReadOptions {
        ReadOptions {
            format: self.format,
            encoding: self.encoding.clone(),
            delimiter: self.delimiter,
            quote: self.quote,
            header: self.header,
            skip_rows: self.skip_rows,
            decimal: self.decimal,
            date_order: self.date_order,
            missing: self.missing.clone(),
            sheet: self.sheet.clone(),
            index_base: self.index_base,
            front_end: self.front_end,
            stdin: stdin::file(),
            keep_sparse: false,
            terms,
        }
    }
}

fn parse_encoding(name: &str) -> Result<String, String> {
    ReadOptions::check_encoding(name).map(|()| name.to_owned())
}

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
