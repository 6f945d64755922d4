//! Merged cells, whose value a workbook stores only in their first.

use std::{
    cmp::Reverse,
    io::{self, Write},
    rc::Rc,
};

use calamine::Dimensions;
use memchr::memmem;

/// Copies each merged cell over its range, as the rows go by.
pub(super) struct Merged {
    /// Those that have not begun, the next one last.
    ahead: Vec<Dimensions>,
    /// For each column, the last row of the range that covers it, and that range's text.
    covered: Vec<(u32, Rc<[u8]>)>,
    first_column: u32,
    first_data_row: Option<u32>,
}

impl Merged {
    pub fn new(mut ahead: Vec<Dimensions>, first_column: u32, first_data_row: Option<u32>) -> Self {
        ahead.sort_unstable_by_key(|range| Reverse(range.start));
        Self {
            ahead,
            covered: Vec::new(),
            first_column,
            first_data_row,
        }
    }

    /// A title, a heading over several columns or a footnote is not copied sideways, where it would
    /// pass for a row of names or of data.
    pub fn fill(&mut self, row: u32, cells: &mut [Vec<u8>]) {
        if self.ahead.is_empty() && self.covered.is_empty() {
            return;
        }
        self.covered.resize(cells.len(), Default::default());
        self.copy(row, cells);
        let is_data = self.first_data_row.is_some_and(|first| row >= first)
            && cells.iter().filter(|cell| !cell.is_empty()).count() > 1;
        // Sound ranges do not overlap, so no row needs more work than it has cells.
        let mut free = 0;
        while let Some(range) = self.ahead.pop_if(|range| range.start.0 <= row) {
            let place = |column: u32| Some(column.checked_sub(self.first_column)? as usize);
            let first = place(range.start.1).filter(|first| (free..cells.len()).contains(first));
            if let Some(first) = first.filter(|_| range.start.0 == row) {
                let last = place(range.end.1).filter(|_| is_data).unwrap_or(first);
                free = last.clamp(first, cells.len() - 1) + 1;
                self.covered[first..free].fill((range.end.0, cells[first][..].into()));
            }
        }
        self.copy(row, cells);
    }

    fn copy(&self, row: u32, cells: &mut [Vec<u8>]) {
        for (cell, (last_row, text)) in cells.iter_mut().zip(&self.covered) {
            if cell.is_empty() && row <= *last_row {
                cell.extend_from_slice(text);
            }
        }
    }
}

/// Watches the bytes of a workbook for the name of the element that lists merged cells.
#[derive(Default)]
pub(super) struct Mention {
    pub is_found: bool,
    unsearched: Vec<u8>,
}

impl Write for Mention {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        const NAME: &[u8] = b"mergeCells";
        self.unsearched.extend_from_slice(bytes);
        self.is_found |= memmem::find(&self.unsearched, NAME).is_some();
        self.unsearched
            .drain(..self.unsearched.len().saturating_sub(NAME.len()));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
