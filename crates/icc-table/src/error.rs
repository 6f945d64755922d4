//! What can go wrong with a table. Every message is safe to print on a terminal.

use std::io;

use crate::terminal_safe;

/// Follows whatever holds the bytes in a message.
pub(crate) const NOT_UTF8: &str =
    "is not UTF-8 text; save the file as UTF-8, which Excel calls \"CSV UTF-8\"";

/// The result of reading or writing a table.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure that names its place and, where there is one, its remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error("{path}: {cause}")]
    Io {
        /// The file.
        path: String,
        /// What the system reported.
        cause: io::Error,
    },
    /// A file holds something that cannot be read, or passes a limit.
    #[error("{place}: {problem}")]
    Content {
        /// The file, with line and column where they are known.
        place: String,
        /// What is wrong, and the remedy.
        problem: String,
    },
    /// Columns that were asked for are not in the file.
    #[error("{file}: {problem}")]
    Column {
        /// The file.
        file: String,
        /// The columns, each with any near match.
        problem: String,
    },
    /// No label was named, and no single column stands out.
    #[error("{file}: name the label column with --label; {}", describe_candidates(.candidates))]
    LabelNeeded {
        /// The file.
        file: String,
        /// The columns that could be the label.
        candidates: Vec<String>,
    },
    /// The output is also an input.
    #[error("{path} is an input and would be overwritten; choose another output file")]
    WouldOverwrite {
        /// The file.
        path: String,
    },
    /// Columns in memory do not form a table.
    #[error("{0}")]
    Shape(String),
}

impl Error {
    pub(crate) fn content(place: impl Into<String>, problem: impl AsRef<str>) -> Self {
        Self::Content {
            place: place.into(),
            problem: terminal_safe(problem.as_ref()).into_owned(),
        }
    }

    pub(crate) fn io(path: &str) -> impl Fn(io::Error) -> Self + '_ {
        move |cause| Self::Io {
            path: path.to_owned(),
            cause,
        }
    }
}

/// A problem found by code that does not know its own place in the file.
#[derive(Debug)]
pub(crate) struct Fault {
    pub column: Option<String>,
    pub problem: String,
}

impl Fault {
    pub fn new(problem: impl Into<String>) -> Self {
        Self {
            column: None,
            problem: problem.into(),
        }
    }

    /// `prefix` is what goes before the line number, such as "iris.csv, line".
    pub fn at(self, prefix: &str, line: u64) -> Error {
        let place = match &self.column {
            Some(column) => format!("{prefix} {line}, column {}", quoted(column)),
            None => format!("{prefix} {line}"),
        };
        Error::content(place, self.problem)
    }
}

/// A user's text in quotes, cut to a length that suits a message.
pub(crate) fn quoted(text: &str) -> String {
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

fn describe_candidates(candidates: &[String]) -> String {
    match candidates {
        [] => "no column holds a few repeated values".to_owned(),
        _ => format!("the candidates are {}", listed(candidates)),
    }
}
