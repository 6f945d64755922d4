//! Text for a terminal. Whatever passes through here has its control characters spelled out.

mod grid;
pub mod indices;

use std::fmt::{self, Display};

use icc_knn::Preset;
pub use icc_knn_words::{count, list, number, percent, tally};
use icc_table::terminal_safe;
use unicode_width::UnicodeWidthStr;

pub use self::grid::Grid;

/// The width that text is wrapped to, and that wide tables are cut to.
const WIDTH: usize = 100;
const KEY_WIDTH: usize = 12;

/// Lines of a key and its text, with tables between them.
#[derive(Default)]
pub struct Summary(String);

impl Summary {
    /// Adds a line, unless `text` is empty.
    pub fn line(&mut self, key: &str, text: impl Display) -> &mut Self {
        let text = text.to_string();
        if !text.is_empty() {
            self.0 += &wrapped(&format!("{key:KEY_WIDTH$} "), &text);
        }
        self
    }

    /// Adds a table between blank lines.
    pub fn table(&mut self, grid: Grid) -> &mut Self {
        if !self.0.is_empty() && !self.0.ends_with("\n\n") {
            self.0.push('\n');
        }
        self.0 += &format!("{grid}\n");
        self
    }
}

impl Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.trim_end() {
            "" => Ok(()),
            text => writeln!(formatter, "{text}"),
        }
    }
}

/// A classifier in one line.
pub fn classifier(prototypes: usize, k: usize, m: f64, preset: Preset) -> String {
    let (prototypes, m) = (count(prototypes, "prototype"), number(m));
    match preset {
        Preset::Scorecard => format!("a scorecard, and {prototypes}"),
        _ => format!("{prototypes}, k = {k}, m = {m} ({preset} preset)"),
    }
}

/// `text` after `start`, in lines with a hanging indent. A short item of a list stays in one piece.
pub fn wrapped(start: &str, text: &str) -> String {
    let (text, indent) = (terminal_safe(text), start.width());
    let words = text.split_inclusive(", ").flat_map(|item| {
        let is_long = item.width() > WIDTH / 3;
        item.split_inclusive(move |letter| is_long && letter == ' ')
    });
    let (mut lines, mut column) = (start.to_owned(), indent);
    for word in words {
        if column > indent && column + word.trim_end().width() > WIDTH {
            lines = format!("{}\n{:indent$}", lines.trim_end(), "");
            column = indent;
        }
        lines += word;
        column += word.width();
    }
    lines + "\n"
}
