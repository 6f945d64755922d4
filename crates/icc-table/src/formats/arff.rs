//! Weka's ARFF and its KEEL dialect: declared columns above comma-separated rows.

use super::{
    Header, Hints, Opened, batch_rows,
    delimited::{Cursor, DelimitedRows, Dialect, Flavour},
    lines::lines,
    pieces::Body,
};
use crate::{
    Error, Kind, Quote, Result,
    cells::Clues,
    error::{Fault, not_utf8},
    input::Input,
    limits, names,
};

const ROW_DIALECT: Dialect = Dialect {
    separator: b',',
    flavour: Flavour::Arff,
    quote: Quote::Double,
};

pub(super) fn recognises(start: &[u8]) -> bool {
    let mut lines = lines(start).map(<[u8]>::trim_ascii);
    let first = lines.find(|line| !matches!(line, [] | [b'%', ..]));
    first.is_some_and(|line| {
        let (keyword, _) = split_keyword(&String::from_utf8_lossy(line));
        matches!(&*keyword, "@relation" | "@attribute")
    })
}

/// What the lines above `@data` say.
#[derive(Default)]
struct Declarations {
    names: Vec<String>,
    kinds: Vec<Option<Kind>>,
    clues: Vec<Clues>,
    inputs: Option<Vec<usize>>,
    outputs: Option<Vec<usize>>,
}

pub(super) fn open(input: Input, hints: &Hints) -> Result<Opened> {
    let name = input.name.clone();
    let head = input.read_at(0, limits::ROW_BYTES)?;
    let mut body = Body::whole(input)?;
    let mut start = body.bytes.start as usize;
    let mut declared = Declarations::default();
    let mut data_line = None;
    for (line, number) in lines(&head[start..]).zip(1..) {
        start += line.len();
        let is_data = declared
            .add(line)
            .map_err(|fault| fault.at(&body.prefix, number))?;
        limits::check_columns(&name, declared.names.len())?;
        if is_data {
            data_line = Some(number);
            break;
        }
    }
    let width = declared.names.len();
    let (Some(data_line), 1..) = (data_line, width) else {
        return Err(Error::content(
            name,
            "the file needs @attribute lines and then a @data line",
        ));
    };
    let sample: Vec<_> = lines(&head[start..]).take(1000).collect();
    if sample
        .iter()
        .any(|line| line.trim_ascii().starts_with(b"{"))
    {
        let problem = "sparse ARFF is not read; save it as ordinary ARFF, LIBSVM or CSV";
        return Err(Error::content(name, problem));
    }
    let row_bytes =
        (sample.iter().map(|line| line.len()).sum::<usize>() / sample.len().max(1)).max(1);

    let is_keel = declared.outputs.is_some() || declared.inputs.is_some();
    // Weka also takes spaces and tabs for separators.
    let mut first_row = sample.iter().map(|line| Cursor::new(line, ROW_DIALECT));
    let first_row = first_row.find_map(|mut row| row.start_row().then(|| row.cells()));
    let is_spaced =
        width > 1 && first_row.is_some_and(|cells| cells.is_ok_and(|cells| cells.len() == 1));
    let dialect = Dialect {
        separator: if is_spaced { b' ' } else { b',' },
        flavour: if is_keel {
            Flavour::Keel
        } else {
            Flavour::Arff
        },
        quote: hints.options.quote,
    };
    let mut is_input = vec![declared.inputs.is_none(); width];
    for &column in declared.inputs.iter().flatten() {
        is_input[column] = true;
    }
    for &column in declared.outputs.iter().flatten() {
        is_input[column] = false;
    }
    let header = Header {
        label: match declared.outputs.as_deref() {
            None => Some(width - 1),
            Some(&[only]) => Some(only),
            Some(_) => None,
        },
        unused: (0..width).filter(|&column| !is_input[column]).collect(),
        kinds: declared.kinds,
        ..Header::new(&name, declared.names, None)?
    };
    let mut spelling = hints.spelling();
    spelling
        .missing
        .extend(["?".to_owned(), "<null>".to_owned()]);
    (body.bytes.start, body.first_line) = (start as u64, data_line + 1);
    body.batch_bytes = row_bytes.saturating_mul(batch_rows(width));
    Ok(Opened {
        name,
        header,
        spelling,
        notes: vec![if is_keel { "KEEL" } else { "ARFF" }.to_owned()],
        estimated_rows: (body.len() / row_bytes as u64) as usize,
        rows: Box::new(DelimitedRows {
            body,
            dialect,
            width,
            row_bytes,
            clues: declared.clues,
            first_rows: Vec::new(),
        }),
    })
}

impl Declarations {
    /// Takes in one line, and returns whether it is `@data`.
    fn add(&mut self, line: &[u8]) -> Result<bool, Fault> {
        if matches!(line.trim_ascii(), [] | [b'%', ..]) {
            return Ok(false);
        }
        let line = str::from_utf8(line).map_err(|_| Fault::new(not_utf8("this")))?;
        let (keyword, rest) = split_keyword(line);
        match &*keyword {
            "@relation" => {}
            "@attribute" => self.add_attribute(rest)?,
            "@inputs" | "@input" => self.inputs = Some(self.columns(rest)?),
            "@outputs" | "@output" => self.outputs = Some(self.columns(rest)?),
            "@data" => return Ok(true),
            _ => return Err(Fault::new("expected @attribute, or @data before the rows")),
        }
        Ok(false)
    }

    fn add_attribute(&mut self, text: &str) -> Result<(), Fault> {
        let (name, kind) = if text.starts_with(['"', '\'']) {
            first_cell(text)?
        } else {
            let end = text.find([' ', '\t', '{']).unwrap_or(text.len());
            (text[..end].to_owned(), text[end..].trim_start().to_owned())
        };
        let (keyword, pattern) = split_keyword(&kind);
        let pattern = (keyword == "date")
            .then(|| date_pattern(pattern))
            .transpose()?
            .flatten();
        self.clues.push(Clues {
            date_format: pattern,
            ..Clues::default()
        });
        let kind = kind.to_ascii_lowercase();
        self.names.push(name.trim().to_owned());
        self.kinds.push(match kind.split(['[', ' ', '\t', '%']).next() {
            Some("numeric" | "real" | "integer") => Some(Kind::Number),
            Some("date") => Some(Kind::Date),
            Some("string") => None,
            _ if kind.starts_with('{') => Some(Kind::Nominal),
            _ => {
                return Err(Fault::new(
                    "an attribute's type must be numeric, real, integer, string, date or a list \
                     in braces",
                ));
            }
        });
        Ok(())
    }

    fn columns(&self, list: &str) -> Result<Vec<usize>, Fault> {
        let wanted = Cursor::new(list.as_bytes(), ROW_DIALECT).cells()?;
        let find = |name: &String| names::find(&self.names, name, "attribute").map_err(Fault::new);
        wanted
            .iter()
            .filter(|name| !name.is_empty())
            .map(find)
            .collect()
    }
}

/// Java's pattern of a date, such as `"dd/MM/yyyy"`, in chrono's notation.
fn date_pattern(text: &str) -> Result<Option<String>, Fault> {
    let (pattern, _) = first_cell(text)?;
    let mut format = String::new();
    for (stretch, is_quoted) in pattern.split('\'').zip([false, true].into_iter().cycle()) {
        for run in Vec::from_iter(stretch.chars()).chunk_by(char::eq) {
            let literal = String::from_iter(run).replace('%', "%%");
            format += match (run[0], run.len()) {
                (letter, _) if is_quoted || !letter.is_ascii_alphabetic() => &literal,
                ('y', 2) => "%y",
                ('y', _) => "%Y",
                ('M', ..=2) => "%m",
                ('M', _) => "%B",
                ('d', _) => "%d",
                ('D', _) => "%j",
                ('E', _) => "%A",
                ('H', _) => "%H",
                ('h', _) => "%I",
                ('m', _) => "%M",
                ('s', _) => "%S",
                ('S', 3) => "%3f",
                ('a', _) => "%p",
                ('Z' | 'X', _) => "%#z",
                _ => {
                    return Err(Fault::new(format!(
                        "{literal} in a date format is not read; save the dates as yyyy-MM-dd"
                    )));
                }
            };
        }
    }
    Ok(Some(format).filter(|format| !format.is_empty()))
}

/// The first word of `text`, or what stands in quotes there, and the rest.
fn first_cell(text: &str) -> Result<(String, String), Fault> {
    let mut dialect = ROW_DIALECT;
    dialect.separator = b' ';
    let mut cursor = Cursor::new(text.as_bytes(), dialect);
    let lossy = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ok((lossy(&cursor.cell()?), lossy(cursor.rest())))
}

/// The first word of a line in lower case, and the rest.
fn split_keyword(line: &str) -> (String, &str) {
    let line = line.trim();
    let (keyword, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
    (keyword.to_ascii_lowercase(), rest.trim_start())
}
