//! Text for a terminal. Whatever passes through here has its control characters spelled out.

mod grid;
pub mod indices;
mod values;

use std::fmt::{self, Display};

use icc_table::terminal_safe;
use unicode_width::UnicodeWidthStr;

pub use self::{
    grid::Grid,
    values::{cell, count, list, number, percent},
};

/// The width that text is wrapped to, and that wide tables are cut to.
pub const WIDTH: usize = 100;
const KEY_WIDTH: usize = 12;

/// Lines of a key and its text, with tables between them.
#[derive(Default)]
pub struct Summary(String);

impl Summary {
    pub fn new() -> Self {
        Self::default()
    }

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

/// `text` after `start`, in lines with a hanging indent.
pub fn wrapped(start: &str, text: &str) -> String {
    let indent = start.width();
    let (mut lines, mut column) = (start.to_owned(), indent);
    for (place, word) in terminal_safe(text).split(' ').enumerate() {
        if place > 0 && column + 1 + word.width() > WIDTH {
            lines += &format!("\n{:indent$}", "");
            column = indent;
        } else if place > 0 {
            lines.push(' ');
            column += 1;
        }
        lines += word;
        column += word.width();
    }
    lines + "\n"
}
