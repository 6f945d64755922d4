//! Aligned tables.

use std::fmt::{self, Display};

use icc_knn_words::{LONGEST_NAME, distinct};
use icc_table::terminal_safe;
use unicode_width::UnicodeWidthStr;

use super::{WIDTH, count};

const GAP: usize = 2;
/// A cell has room for a name that was cut to fit, and for a share or a remark after it.
const LONGEST_CELL: usize = LONGEST_NAME + 16;

/// A table whose columns of numbers align right and whose columns of text align left.
///
/// Columns that would pass the screen's [`WIDTH`] are left off, and a last line says so.
pub struct Grid {
    /// The header first.
    rows: Vec<Vec<String>>,
    most_rows: usize,
    hidden_rows: usize,
    width: usize,
    rest_in: &'static str,
}

impl Grid {
    pub fn new(header: impl IntoIterator<Item: Display>) -> Self {
        let mut grid = Self {
            rows: Vec::new(),
            most_rows: usize::MAX,
            hidden_rows: 0,
            width: WIDTH,
            rest_in: "--json",
        };
        grid.row(header);
        grid
    }

    pub fn of<const COLUMNS: usize>(
        header: [&str; COLUMNS],
        rows: impl IntoIterator<Item = [String; COLUMNS]>,
    ) -> Self {
        let mut grid = Self::new(header);
        rows.into_iter().for_each(|row| _ = grid.row(row));
        grid
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item: Display>) -> &mut Self {
        match self.rows.len() > self.most_rows {
            true => self.hidden_rows += 1,
            false => self.rows.push(Vec::new()),
        }
        self.extend(cells)
    }

    /// Adds cells to the last row, or to the header if there is none.
    pub fn extend(&mut self, cells: impl IntoIterator<Item: Display>) -> &mut Self {
        if let (0, Some(row)) = (self.hidden_rows, self.rows.last_mut()) {
            let cells = cells.into_iter().map(|cell| cell.to_string());
            row.extend(cells.map(|cell| terminal_safe(&cell).into_owned()));
        }
        self
    }

    /// Rows that are added past this many are counted, and never formatted.
    pub fn most_rows(self, most_rows: usize) -> Self {
        Self { most_rows, ..self }
    }

    /// Names the option that shows what was left off. The default is `--json`.
    pub fn rest_in(self, rest_in: &'static str) -> Self {
        Self { rest_in, ..self }
    }

    /// Shows every column, however wide that makes the table.
    pub fn uncut(self) -> Self {
        Self {
            width: usize::MAX,
            ..self
        }
    }

    /// All cells are shortened together, so that no two names come to look alike.
    fn with_short_cells(&self) -> Vec<Vec<String>> {
        let cells = Vec::from_iter(self.rows.iter().flatten());
        let mut cells = distinct(&cells, LONGEST_CELL).into_iter();
        let rows = self.rows.iter();
        rows.map(|row| cells.by_ref().take(row.len()).collect())
            .collect()
    }
}

impl Display for Grid {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = &self.with_short_cells();
        let cells = |column: usize| shown.iter().filter_map(move |row| row.get(column));
        let mut used = 0;
        let columns: Vec<(usize, bool)> = (0..shown[0].len())
            .map(|column| {
                let width = cells(column).map(|cell| cell.width()).max().unwrap_or(0);
                (width, cells(column).skip(1).all(|cell| is_figure(cell)))
            })
            .take_while(|(width, _)| {
                used += width + GAP;
                used - GAP <= self.width
            })
            .collect();
        for row in shown {
            let mut line = String::new();
            for (cell, &(width, is_figures)) in row.iter().zip(&columns) {
                let padding = width - cell.width();
                let (before, after) = if is_figures {
                    (padding, GAP)
                } else {
                    (0, padding + GAP)
                };
                line += &format!("{:before$}{cell}{:after$}", "", "");
            }
            writeln!(formatter, "{}", line.trim_end())?;
        }
        let hidden = [
            (self.hidden_rows, "more row"),
            (shown[0].len() - columns.len(), "more column"),
        ];
        let hidden = hidden.iter().filter(|(hidden, _)| *hidden > 0);
        let hidden: Vec<_> = hidden.map(|&(hidden, noun)| count(hidden, noun)).collect();
        if !hidden.is_empty() {
            writeln!(
                formatter,
                "… {} with {}",
                hidden.join(" and "),
                self.rest_in
            )?;
        }
        Ok(())
    }
}

fn is_figure(cell: &str) -> bool {
    ["unused", "blank", "all"].contains(&cell)
        || cell
            .chars()
            .all(|letter| letter.is_ascii_digit() || "+-±.,%e *".contains(letter))
}
