//! The file formats, each opened into the same shape.

mod arff;
mod columnar;
mod delimited;
mod detect;
#[cfg(feature = "images")]
mod images;
mod json_lines;
mod libsvm;
pub(crate) mod lines;
pub(crate) mod memory;
mod npy;
#[cfg(feature = "parquet")]
mod parquet;
mod pieces;
#[cfg(feature = "xlsx")]
mod xlsx;

use std::path::Path;

use self::{
    delimited::Flavour,
    detect::{binary_format, detect},
    pieces::Body,
};
use crate::{
    Batch, Error, Field, Format, FrontEnd, Kind, ReadOptions, Result, Schema, ValueType,
    cells::{Spelling, trim},
    input::{Input, STDIN, encoding_named, stdin_for},
    limits, names,
};

/// Cells in a batch, roughly.
const BATCH_CELLS: usize = 1 << 20;
/// Rows in a batch, roughly, however few cells they have.
const BATCH_ROWS: usize = 1 << 16;

/// A file whose layout is known.
pub(crate) struct Opened {
    pub name: String,
    pub header: Header,
    pub spelling: Spelling,
    pub notes: Vec<String>,
    pub estimated_rows: usize,
    pub rows: Box<dyn BatchSource>,
}

/// What a file says about its columns.
#[derive(Default)]
pub(crate) struct Header {
    pub names: Vec<String>,
    /// Whether the names come from the file.
    pub named: bool,
    /// The kind of each column, where the format has types.
    pub kinds: Vec<Option<Kind>>,
    pub label: Option<usize>,
    /// The columns that the file says name its rows.
    pub index: Vec<usize>,
    /// The type of each column as a label, where the format has types.
    pub label_types: Vec<Option<ValueType>>,
    /// Columns that the file says are not inputs.
    pub unused: Vec<usize>,
    /// Whether columns past the last one hold zeros.
    pub sparse: bool,
    /// If numbers are read as sparse columns, the mean number that are not zero in a row.
    pub cells_per_sparse_row: Option<usize>,
    pub front_end: Option<FrontEnd>,
}

impl Header {
    /// Columns of one kind. Blank and repeated names are made distinct.
    fn new(file: &str, mut names: Vec<String>, kind: Option<Kind>) -> Result<Self> {
        limits::check_columns(file, names.len())?;
        let named = names.iter().any(|name| !name.is_empty());
        names::make_distinct(&mut names);
        Ok(Self {
            kinds: vec![kind; names.len()],
            names,
            named,
            ..Self::default()
        })
    }

    /// The column that the format declares to be the label, or a last one that is named like it.
    pub fn plain_label(&self) -> Option<usize> {
        let last = (0..self.names.len()).rfind(|column| !self.index.contains(column));
        let named_so = last.filter(|&last| names::is_label_name(&self.names[last]));
        self.label.or(named_so)
    }

    pub fn field(&self, index: usize, kind: Kind) -> Field {
        Field::new(&self.names[index], kind, index)
    }

    pub fn label_type(&self, column: usize) -> Option<ValueType> {
        self.label_types.get(column).copied().flatten()
    }
}

/// How far a file has been read.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Position {
    /// In the units of [`Rows::extent`].
    pub offset: u64,
    /// Lines or rows passed.
    pub lines: u64,
    pub batches: u32,
}

impl Position {
    /// Batches start small, because the first rows settle most columns' roles, and grow to `full`.
    fn batch_size(&self, full: usize) -> usize {
        (full >> (6 - 2 * self.batches.min(3))).max(1)
    }
}

/// The rows of an open file.
pub(crate) trait BatchSource: Send + Sync {
    /// The offset at which the rows end, in bytes, rows or whatever suits the format.
    fn extent(&self) -> u64;

    /// Reads the batch at `position` as consecutive pieces, and moves past it.
    fn read(
        &self,
        position: &mut Position,
        fields: &[Field],
        spelling: &Spelling,
    ) -> Result<Vec<Batch>>;

    /// The columns of a model that are read as blanks, because no row so far has named them.
    fn absent_columns(&self) -> Vec<String> {
        Vec::new()
    }

    /// The text of the rows, in a format where later rows can take its place.
    fn open_ended_body(&mut self) -> Option<&mut Body> {
        None
    }

    /// The length of such `rows` without what would be a footer at the end of a file, and a note
    /// if that has values.
    fn above_footer(&self, rows: &[u8]) -> (usize, Option<String>) {
        (rows.len(), None)
    }
}

/// What the user said, and what a model remembers of its training file.
pub(crate) struct Hints<'a> {
    options: &'a ReadOptions,
    trained_on: Option<&'a Schema>,
}

impl<'a> Hints<'a> {
    pub fn new(options: &'a ReadOptions, trained_on: Option<&'a Schema>) -> Self {
        Self {
            options,
            trained_on,
        }
    }

    /// The spelling that holds without a look at the file.
    fn spelling(&self) -> Spelling {
        let remembered = self.trained_on.iter();
        let remembered = remembered.flat_map(|schema| &schema.spelling.missing);
        let markers = self.options.missing.iter().chain(remembered);
        Spelling {
            decimal: self.options.decimal,
            date_order: self.options.date_order,
            missing: markers.map(|marker| trim(marker).to_owned()).collect(),
            in_utc: self.trained_on.is_some_and(|it| it.spelling.in_utc),
        }
    }
}

pub(crate) fn open(paths: &[&Path], hints: &Hints) -> Result<Opened> {
    let path = match paths {
        [path] if !path.is_dir() => path,
        _ => {
            #[cfg(feature = "parquet")]
            if let Some(parts) = parquet::parts(paths)? {
                return parquet::open_parts(paths, parts, hints);
            }
            return open_images(paths, None, hints);
        }
    };
    let input = match stdin_for(path, hints.options)? {
        Some(stdin) => Input::of_file(STDIN, stdin)?,
        None => Input::open(path)?,
    };
    open_input(input, paths, hints)
}

/// Whether input that begins with `start` is UTF-8 text whose rows can be read before it ends.
pub(crate) fn is_open_ended(start: &[u8], options: &ReadOptions) -> bool {
    let start = &start[..start.len().min(1 << 16)];
    let encoding = options.encoding.as_deref().map(encoding_named);
    let format = options.format.or(detect(start).ok());
    !matches!(
        start,
        [0x1f, 0x8b, ..] | [0xff, 0xfe, ..] | [0xfe, 0xff, ..]
    ) && encoding.is_none_or(|it| it == Ok(encoding_rs::UTF_8))
        && matches!(format, Some(Format::Csv | Format::Jsonl))
}

/// `paths` are those that `input` came from.
pub(crate) fn open_input(mut input: Input, paths: &[&Path], hints: &Hints) -> Result<Opened> {
    let mut start = input.read_at(0, 1 << 16)?;
    if binary_format(&start).is_none() {
        input = input.transcoded(hints.options.encoding.as_deref())?;
        start = input.read_at(0, 1 << 16)?;
    }
    let format = match hints.options.format {
        Some(format) => format,
        None => detect(&start).map_err(|problem| Error::content(&input.name, problem))?,
    };
    match format {
        Format::Csv => delimited::open(input, Flavour::Csv, hints),
        Format::Jsonl => json_lines::open(input, hints),
        Format::Arff | Format::Keel => arff::open(input, hints),
        Format::Libsvm => libsvm::open(input, hints),
        Format::Npy => npy::open(input, hints),
        #[cfg(feature = "xlsx")]
        Format::Xlsx => xlsx::open(input, hints),
        #[cfg(not(feature = "xlsx"))]
        Format::Xlsx => Err(not_built(&input.name, "xlsx")),
        #[cfg(feature = "parquet")]
        Format::Parquet => parquet::open(input, hints),
        #[cfg(not(feature = "parquet"))]
        Format::Parquet => Err(not_built(&input.name, "parquet")),
        Format::Image => open_images(paths, Some(input), hints),
    }
}

#[cfg(feature = "images")]
use images::open as open_images;

#[cfg(not(feature = "images"))]
fn open_images(_: &[&Path], _: Option<Input>, _: &Hints) -> Result<Opened> {
    Err(not_built("a folder or image", "images"))
}

#[cfg(not(all(feature = "images", feature = "parquet", feature = "xlsx")))]
fn not_built(file: &str, feature: &str) -> Error {
    let problem = format!("reading this needs the cargo feature \"{feature}\"");
    Error::content(file, problem)
}

/// The rows in a full batch of a table with `columns` columns.
fn batch_rows(columns: usize) -> usize {
    (BATCH_CELLS / columns.max(1)).clamp(64, BATCH_ROWS)
}

/// What messages call some paths.
#[cfg(any(feature = "images", feature = "parquet"))]
fn name_of(paths: &[&Path]) -> String {
    match paths {
        [path] => crate::input::display_name(path),
        _ => "the input".to_owned(),
    }
}

/// What a folder at this `depth` holds. A very deep one is most likely a link that leads in a circle.
#[cfg(any(feature = "images", feature = "parquet"))]
fn entries(folder: &Path, depth: usize) -> Result<Vec<std::fs::DirEntry>> {
    const MOST_DEPTH: usize = 16;
    let name = name_of(&[folder]);
    if depth > MOST_DEPTH {
        let problem = format!("folders are nested more than {MOST_DEPTH} deep");
        return Err(Error::content(name, problem));
    }
    (folder.read_dir().and_then(Iterator::collect)).map_err(Error::io(&name))
}

/// Whether a file is named like an image of a kind that is read.
pub fn has_image_extension(path: &Path) -> bool {
    has_extension(path, &["png", "tif", "tiff"])
}

pub(crate) fn has_extension(path: &Path, known: &[&str]) -> bool {
    let extension = path.extension().unwrap_or_default();
    known.iter().any(|it| extension.eq_ignore_ascii_case(it))
}
