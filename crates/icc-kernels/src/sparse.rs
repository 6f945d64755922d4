//! Rows that hold only some of their cells.

use std::ops::Range;

/// Compressed sparse rows of finite cells or, for a blank, NaN.
#[derive(Clone, Debug, PartialEq)]
pub struct SparsePoints {
    /// Where each row starts among the `cells`, and where the last one ends.
    starts: Vec<usize>,
    /// A column and its cell.
    cells: Vec<(u32, f32)>,
    columns: usize,
}

impl SparsePoints {
    /// No rows yet.
    pub fn new(columns: usize) -> Self {
        Self {
            starts: vec![0],
            cells: Vec::new(),
            columns,
        }
    }

    /// Sorts `cells`, each a row, a column and a value, into rows that have these `lengths`.
    pub fn collect(
        lengths: &[usize],
        columns: usize,
        cells: impl Iterator<Item = (usize, usize, f32)>,
    ) -> Self {
        let mut starts = vec![0];
        (lengths.iter()).for_each(|length| starts.push(starts[starts.len() - 1] + length));
        let (mut sorted, mut ends) = (vec![(0, 0.0); starts[lengths.len()]], starts.clone());
        cells.for_each(|(row, column, cell)| {
            sorted[ends[row]] = (column as u32, cell);
            ends[row] += 1;
        });
        Self {
            starts,
            cells: sorted,
            columns,
        }
    }

    /// All rows, borrowed.
    pub fn block(&self) -> SparseBlock<'_> {
        SparseBlock {
            starts: &self.starts,
            cells: &self.cells,
            columns: self.columns,
        }
    }

    /// Every stored cell with its column, to be changed.
    pub fn cells_mut(&mut self) -> impl Iterator<Item = (usize, &mut f32)> {
        (self.cells.iter_mut()).map(|(column, cell)| (*column as usize, cell))
    }

    /// Adds a row, each of whose cells has one of the columns.
    pub fn push(&mut self, row: impl Iterator<Item = (u32, f32)>) {
        self.cells.extend(row);
        self.starts.push(self.cells.len());
    }
}

/// Borrowed [`SparsePoints`].
#[derive(Clone, Copy, Debug)]
pub struct SparseBlock<'a> {
    starts: &'a [usize],
    cells: &'a [(u32, f32)],
    columns: usize,
}

impl<'a> SparseBlock<'a> {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The number of cells that the rows hold.
    pub fn stored(&self) -> usize {
        self.starts[self.rows()] - self.starts[0]
    }

    /// The columns and cells that one row holds.
    #[inline]
    pub fn row(&self, row: usize) -> &'a [(u32, f32)] {
        &self.cells[self.starts[row]..self.starts[row + 1]]
    }

    /// The rows in order.
    pub fn iter(self) -> impl Iterator<Item = &'a [(u32, f32)]> {
        (0..self.rows()).map(move |row| self.row(row))
    }

    /// A range of rows.
    pub fn slice(&self, rows: Range<usize>) -> Self {
        Self {
            starts: &self.starts[rows.start..=rows.end],
            ..*self
        }
    }

    /// A copy of the given rows, in the given order.
    pub fn select(&self, rows: &[usize]) -> SparsePoints {
        let mut selected = SparsePoints::new(self.columns);
        (selected.cells).reserve(rows.iter().map(|&row| self.row(row).len()).sum());
        (rows.iter()).for_each(|&row| selected.push(self.row(row).iter().copied()));
        selected
    }

    /// The columns as rows.
    pub fn transposed(&self) -> SparsePoints {
        let cells = || {
            let rows = self.iter().enumerate();
            rows.flat_map(|(row, own)| own.iter().map(move |it| (it.0 as usize, row, it.1)))
        };
        let mut lengths = vec![0; self.columns];
        cells().for_each(|(column, _, _)| lengths[column] += 1);
        SparsePoints::collect(&lengths, self.rows(), cells())
    }
}
