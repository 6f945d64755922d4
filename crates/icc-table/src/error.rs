//! What can go wrong with a table. Every message is safe to print on a terminal.

use std::io;

use crate::{CellProblem, Message, Remedy, terminal_safe};

/// The result of reading or writing a table.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure that names its place and, where there is one, its remedy.
#[derive(Debug, thiserror::Error)]
#[error("{}", self.message())]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    Io {
        /// The file.
        path: String,
        /// What the system reported.
        cause: io::Error,
    },
    /// A cell cannot be read as its column's kind.
    Cell {
        /// The file and line, or the row.
        place: String,
        /// The column's name.
        column: String,
        /// The start of the cell's text.
        value: String,
        /// What is wrong with it.
        problem: CellProblem,
    },
    /// Several columns hold cells that cannot be read. This is the first fault of each.
    Several(Vec<Error>),
    /// A file is laid out in a way that cannot be read, or passes a limit.
    Content {
        /// The file, with the line where it is known.
        place: String,
        /// What is wrong, and the remedies.
        problem: Message,
    },
    /// Columns that were asked for are not in the file.
    Column {
        /// The file.
        file: String,
        /// The columns, each with any near match.
        problem: String,
    },
    /// No label was named, and no single column stands out.
    LabelNeeded {
        /// The file.
        file: String,
        /// The columns that could be the label.
        candidates: Vec<String>,
    },
    /// The output is also an input.
    WouldOverwrite {
        /// The file.
        path: String,
    },
    /// Columns in memory do not form a table.
    Shape(String),
    /// The temporary file of a [`Spool`](crate::Spool) failed.
    Spool(io::Error),
}

impl Error {
    /// The message, for a front end to word.
    pub fn message(&self) -> Message {
        match self {
            Self::Io { path, cause } => format!("{path}: {cause}").into(),
            Self::Cell {
                place,
                column,
                value,
                problem,
            } => problem
                .message(value)
                .at(&format!("{place}, column {}", quoted(column))),
            Self::Several(errors) => describe_several(errors),
            Self::Content { place, problem } => problem.at(place),
            Self::Column { file, problem } => format!("{file}: {problem}").into(),
            Self::LabelNeeded { file, candidates } => {
                Message::new(describe_candidates(candidates), &[Remedy::NameLabel]).at(file)
            }
            Self::WouldOverwrite { path } => {
                format!("{path} is an input and would be overwritten; choose another output file")
                    .into()
            }
            Self::Shape(problem) => problem.into(),
            Self::Spool(cause) => format!(
                "cannot keep the rows of this large file in {}: {cause}; set TMPDIR to a folder with more room",
                std::env::temp_dir().display()
            )
            .into(),
        }
    }

    /// Fails with all of `errors`, if there are any.
    pub(crate) fn of_all(mut errors: Vec<Self>) -> Result<()> {
        match errors.len() {
            ..=1 => errors.pop().map_or(Ok(()), Err),
            _ => Err(Self::Several(errors)),
        }
    }

    pub(crate) fn content(place: impl Into<String>, problem: impl Into<Message>) -> Self {
        let mut problem = problem.into();
        problem.text = terminal_safe(&problem.text).into_owned();
        let place = place.into();
        Self::Content { place, problem }
    }

    pub(crate) fn io(path: &str) -> impl Fn(io::Error) -> Self + '_ {
        move |cause| Self::Io {
            path: path.to_owned(),
            cause,
        }
    }
}

/// An error from code that does not know its own place in the file.
#[derive(Debug)]
pub(crate) struct Fault(Box<Error>);

impl Fault {
    pub fn new(problem: impl Into<Message>) -> Self {
        Self(Box::new(Error::content("", problem)))
    }

    pub fn cell(column: &str, value: &str, problem: CellProblem) -> Self {
        Self(Box::new(Error::Cell {
            place: String::new(),
            column: column.to_owned(),
            value: value.chars().take(1000).collect(),
            problem,
        }))
    }

    /// `prefix` is what goes before the line number, such as "iris.csv, line".
    pub fn at(self, prefix: &str, line: u64) -> Error {
        self.in_place(format!("{prefix} {line}"))
    }

    pub fn in_place(mut self, found: String) -> Error {
        if let Error::Cell { place, .. } | Error::Content { place, .. } = &mut *self.0 {
            *place = found;
        }
        *self.0
    }
}

/// `subject` is whatever holds the bytes.
pub(crate) fn not_utf8(subject: &str) -> Message {
    let save = Remedy::Edit("save the file as UTF-8, which Excel calls \"CSV UTF-8\"");
    Message::new(
        format!("{subject} is not UTF-8 text"),
        &[save, Remedy::Encoding],
    )
}

/// A user's text in quotes, cut to a length that suits a message.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((cut, _)) => format!("\"{}…\"", terminal_safe(&text[..cut])),
        None => format!("\"{}\"", terminal_safe(text)),
    }
}

/// The first few of `items` in quotes, for a message.
pub fn listed(items: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 12;
    let shown = items.iter().take(SHOWN).map(|item| quoted(item.as_ref()));
    let shown = shown.collect::<Vec<_>>().join(", ");
    match items.len().saturating_sub(SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// Each fault comes with its own corrections, and the options that they share come last.
fn describe_several(errors: &[Error]) -> Message {
    const SHOWN: usize = 20;
    let (mut text, mut options) = (format!("there are {} faults", errors.len()), Vec::new());
    for (number, error) in (1..).zip(errors.iter().take(SHOWN)) {
        let mut message = error.message();
        for option in message
            .remedies
            .extract_if(.., |it| !matches!(it, Remedy::Edit(_)))
        {
            if !options.contains(&option) {
                options.push(option);
            }
        }
        text += &format!(". ({number}) {message}");
    }
    if errors.len() > SHOWN {
        text += &format!(". The other {} are not shown", errors.len() - SHOWN);
    }
    Message::new(text + "; instead of correcting a cell,", &options)
}

fn describe_candidates(candidates: &[String]) -> String {
    match candidates {
        [] => "no column holds a few repeated values, as a label does".to_owned(),
        _ => format!("the label may be any of {}", listed(candidates)),
    }
}
