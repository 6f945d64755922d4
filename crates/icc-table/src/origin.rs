//! Traces the rows of a table to their lines in a file.

use std::{ops::Range, sync::Arc};

/// Where rows came from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Origin {
    /// What goes before a line number, such as "iris.csv, line".
    prefix: Option<Arc<str>>,
    /// Rows that do not sit on the line after the row before, each with its line.
    jumps: Vec<(usize, u64)>,
}

impl Origin {
    /// Records the line of `row`, which is past every row recorded so far.
    #[inline]
    pub fn mark(&mut self, row: usize, line: u64) {
        let (start, first_line) = self.jumps.last().copied().unwrap_or((0, 1));
        if first_line + (row - start) as u64 != line {
            self.jumps.push((row, line));
        }
    }

    /// Turns lines counted from 1 in a piece of a file into the lines of that file.
    pub fn settle(&mut self, prefix: &Arc<str>, first_line: u64) {
        self.prefix = Some(prefix.clone());
        if self.jumps.first().is_none_or(|&(row, _)| row > 0) {
            self.jumps.insert(0, (0, 1));
        }
        for (_, line) in &mut self.jumps {
            *line += first_line - 1;
        }
    }

    /// Records the lines of another table, whose rows now start at `first_row`.
    pub fn append(&mut self, first_row: usize, other: &Self) {
        if other.prefix.is_some() {
            self.prefix.clone_from(&other.prefix);
            self.mark(first_row, other.line(0));
            for &(row, line) in &other.jumps {
                self.mark(first_row + row, line);
            }
        }
    }

    /// The origin of some consecutive rows.
    pub fn slice(&self, rows: Range<usize>) -> Self {
        let passed = |row: usize| self.jumps.partition_point(|&(start, _)| start <= row);
        let later = self.jumps[passed(rows.start)..passed(rows.end)].iter();
        let later = later.map(|&(row, line)| (row - rows.start, line));
        Self {
            prefix: self.prefix.clone(),
            jumps: [(0, self.line(rows.start))]
                .into_iter()
                .chain(later)
                .collect(),
        }
    }

    pub fn place(&self, row: usize) -> String {
        let prefix = self.prefix.as_deref().unwrap_or("row");
        format!("{prefix} {}", self.line(row))
    }

    fn line(&self, row: usize) -> u64 {
        let passed = self.jumps.partition_point(|&(start, _)| start <= row);
        let (start, line) = passed.checked_sub(1).map_or((0, 1), |at| self.jumps[at]);
        line + (row - start) as u64
    }
}
