//! Workbooks. A sheet is written out as CSV, so that one set of rules finds its table.

mod merged;

use std::{
    fmt::Display,
    fs::File,
    io::{self, BufReader, BufWriter, Read, Write},
};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use self::merged::{Mention, Merged};
use super::{
    Hints, Opened,
    delimited::{self, Flavour},
};
use crate::{
    Decimal, Error, Message, Remedy, Result,
    cells::{UNCALCULATED, format_number},
    error::{listed, quoted},
    input::Input,
    limits, names,
};

/// A sheet with this many cells is no cover or page of notes.
const AMPLE_CELLS: usize = 200;
const REMEDY: &str = "save the sheet as CSV";

struct Workbook {
    name: String,
    len: u64,
    sheets: Xlsx<BufReader<File>>,
    /// Asking for merged cells takes a pass over the sheet, which most workbooks can spare.
    may_merge: bool,
}

/// The cells of a sheet that hold something.
#[derive(Clone, Copy, Default)]
struct Extent {
    cells: usize,
    first_column: Option<u32>,
    last_column: u32,
    /// The first row that has a number beside another cell, and so is no title.
    first_data_row: Option<u32>,
}

pub(super) fn open(input: Input, hints: &Hints) -> Result<Opened> {
    let mut book = Workbook::open(input)?;
    let all = book.sheets.sheet_names();
    let sheet = match &hints.options.sheet {
        Some(wanted) => {
            let index = names::find(&all, wanted, "sheet");
            all[index.map_err(|problem| Error::content(&book.name, problem))?].clone()
        }
        None => book.likeliest_sheet()?,
    };
    let extent = book.measure(&sheet, usize::MAX)?;
    let mut open_with = |decimal| {
        let text = book.write_csv(&sheet, extent, decimal)?;
        delimited::open(text, Flavour::Sheet, hints)
    };
    let mut opened = open_with(Decimal::Point)?;
    // Where numbers were typed as text with commas, true numbers must be spelled the same way.
    if opened.spelling.decimal == Some(Decimal::Comma) {
        opened = open_with(Decimal::Comma)?;
    }
    let others: Vec<_> = all.iter().filter(|&other| *other != sheet).collect();
    if hints.options.sheet.is_none() && !others.is_empty() {
        let (sheet, others) = (quoted(&sheet), listed(&others));
        let note = format!("took sheet {sheet} and not {others}");
        opened
            .notes
            .push(Message::new(note, &[Remedy::Sheet]).worded(hints.options.terms));
    }
    Ok(opened)
}

fn damaged<E: Display>(file: &str) -> impl Fn(E) -> Error {
    move |cause| {
        let problem =
            format!("this is not a whole xlsx workbook ({cause}); save the table as xlsx or CSV");
        Error::content(file, problem)
    }
}

impl Workbook {
    fn open(input: Input) -> Result<Self> {
        let (name, len) = (input.name.clone(), input.len);
        let mut archive = zip::ZipArchive::new(input.into_file()?).map_err(damaged(&name))?;
        if archive.index_for_name("[Content_Types].xml").is_none() {
            let problem = match archive.index_for_name("content.xml") {
                Some(_) => {
                    "this is an OpenDocument file, which is not read; save it as xlsx or CSV"
                }
                None => {
                    "this is a zip archive, which is not read; unzip it, or compress the table with gzip"
                }
            };
            return Err(Error::content(name, problem));
        }
        let (mut expanded, mut mention) = (0u64, Mention::default());
        for index in 0..archive.len() {
            let mut part = archive.by_index(index).map_err(damaged(&name))?;
            let stated = part.size();
            expanded = expanded.saturating_add(stated);
            limits::check_expansion(&name, len, expanded, REMEDY)?;
            let mut stated_and_one = part.by_ref().take(stated + 1);
            if io::copy(&mut stated_and_one, &mut mention).map_err(damaged(&name))? > stated {
                return Err(damaged(&name)("a part is larger than it says"));
            }
        }
        let sheets = Xlsx::new(BufReader::new(archive.into_inner())).map_err(damaged(&name))?;
        Ok(Self {
            name,
            len,
            sheets,
            may_merge: mention.is_found,
        })
    }

    /// The first visible sheet that holds a table of some size, or else the fullest.
    fn likeliest_sheet(&mut self) -> Result<String> {
        let mut best = None;
        for sheet in self.sheets.sheets_metadata().to_vec() {
            if (sheet.visible, sheet.typ) == (SheetVisible::Visible, SheetType::WorkSheet) {
                let extent = self.measure(&sheet.name, AMPLE_CELLS)?;
                let is_table = extent.first_column < Some(extent.last_column) && extent.cells > 0;
                let rank = (is_table, extent.cells);
                if best.as_ref().is_none_or(|(best, _)| rank > *best) {
                    best = Some((rank, sheet.name));
                }
            }
        }
        let none = || {
            Error::content(
                &self.name,
                Message::new("no sheet is visible", &[Remedy::Sheet]),
            )
        };
        best.map(|(_, sheet)| sheet).ok_or_else(none)
    }

    /// Calls `visit` with the row, column and value of each filled cell, while it returns true.
    fn for_each_cell(
        &mut self,
        sheet: &str,
        mut visit: impl FnMut(u32, u32, &DataRef) -> Result<bool>,
    ) -> Result<()> {
        let cells = self.sheets.worksheet_cells_reader(sheet);
        let mut cells = cells.map_err(damaged(&self.name))?;
        while let Some(cell) = cells
            .next_cell_with_formula_metadata()
            .map_err(damaged(&self.name))?
        {
            let value = match (cell.value, cell.formula) {
                (DataRef::Empty, None) => continue,
                (DataRef::Empty, Some(_)) => DataRef::SharedString(UNCALCULATED),
                (value, _) => value,
            };
            if !visit(cell.pos.0, cell.pos.1, &value)? {
                break;
            }
        }
        Ok(())
    }

    fn measure(&mut self, sheet: &str, most_cells: usize) -> Result<Extent> {
        let mut extent = Extent::default();
        let mut last_row = None;
        self.for_each_cell(sheet, |row, column, value| {
            let is_number = matches!(value, DataRef::Float(_) | DataRef::Int(_));
            if last_row.replace(row) == Some(row) && is_number {
                extent.first_data_row.get_or_insert(row);
            }
            extent.cells += 1;
            extent.first_column = Some(extent.first_column.map_or(column, |at| at.min(column)));
            extent.last_column = extent.last_column.max(column);
            Ok(extent.cells < most_cells)
        })?;
        Ok(extent)
    }

    /// Row N of the sheet becomes line N, and an empty row an empty line.
    fn write_csv(&mut self, sheet: &str, extent: Extent, decimal: Decimal) -> Result<Input> {
        let (name, len) = (self.name.clone(), self.len);
        let first = extent.first_column.unwrap_or(0);
        limits::check_columns(&name, (extent.last_column - first) as usize + 1)?;
        let ranges = self
            .may_merge
            .then(|| self.sheets.merge_cells_by_sheet_name(sheet));
        let ranges = ranges
            .transpose()
            .map_err(damaged(&name))?
            .unwrap_or_default();
        let mut merged = Merged::new(ranges, first, extent.first_data_row);
        let mut file = BufWriter::new(Input::scratch_file(&name)?);
        let mut cells = vec![Vec::new(); (extent.last_column - first) as usize + 1];
        let (mut line, mut lines, mut written) = (Vec::new(), 0, 0);
        let mut write_row = |row: u32, cells: &mut [Vec<u8>]| {
            merged.fill(row, cells);
            line.clear();
            line.resize((row - lines) as usize, b'\n');
            for cell in cells {
                line.append(cell);
                line.push(b',');
                limits::check_expansion(&name, len, written + line.len() as u64, REMEDY)?;
            }
            line.pop();
            (lines, written) = (row, written + line.len() as u64);
            file.write_all(&line).map_err(Error::io(&name))
        };
        let mut at: Option<(u32, u32)> = None;
        self.for_each_cell(sheet, |row, column, value| {
            if at >= Some((row, column)) || row >= 1 << 24 {
                return Err(damaged(&name)("its cells are out of order"));
            }
            if let Some((last_row, _)) = at.replace((row, column)).filter(|at| at.0 < row) {
                write_row(last_row, &mut cells)?;
            }
            write_cell(&mut cells[(column - first) as usize], value, decimal);
            Ok(true)
        })?;
        at.map_or(Ok(()), |(row, _)| write_row(row, &mut cells))?;
        let file = file.into_inner().map_err(io::IntoInnerError::into_error);
        Input::new(&name, file.map_err(Error::io(&name))?)
    }
}

fn write_cell(line: &mut Vec<u8>, value: &DataRef, decimal: Decimal) {
    let mut write_text = |text: &str| {
        line.push(b'"');
        line.extend(text.replace('"', "\"\"").bytes());
        line.push(b'"');
    };
    let number = match value {
        DataRef::Float(number) => *number,
        DataRef::Int(number) => *number as f64,
        // A time of day or a duration counts in days.
        DataRef::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => time.as_f64(),
        DataRef::DateTime(moment) => {
            let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
            let time = format!(" {hour:02}:{minute:02}:{second:02}.{milli:03}");
            let time = time.trim_end_matches(".000").trim_end_matches(" 00:00:00");
            return write_text(&format!("{year:04}-{month:02}-{day:02}{time}"));
        }
        DataRef::SharedString(text) => return write_text(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            return write_text(text);
        }
        DataRef::Bool(truth) => return write_text(if *truth { "TRUE" } else { "FALSE" }),
        DataRef::Error(error) => return write_text(&error.to_string()),
        DataRef::Empty => return,
    };
    let mut buffer = zmij::Buffer::new();
    let number = format_number(number, &mut buffer);
    match decimal {
        Decimal::Point => line.extend(number.bytes()),
        Decimal::Comma => write_text(&number.replace('.', ",")),
    }
}
