//! One column of numbers, most of which are zero.

use std::ops::Range;

/// A column that holds only its cells that are not zero. NaN marks a missing cell.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SparseNumbers {
    length: usize,
    /// Rising.
    rows: Vec<u32>,
    values: Vec<f64>,
}

impl SparseNumbers {
    /// The columns of some `cells`, each a row, a column and a number, in the order of the rows.
    pub(crate) fn columns_of<I: Iterator<Item = (usize, usize, f64)>>(
        rows: usize,
        columns: usize,
        cells: impl Fn() -> I,
    ) -> Vec<Self> {
        let mut counts = vec![0; columns];
        cells().for_each(|(_, column, _)| counts[column] += 1);
        let empty = |count: usize| Self {
            length: rows,
            rows: Vec::with_capacity(count),
            values: Vec::with_capacity(count),
        };
        let mut columns = Vec::from_iter(counts.into_iter().map(empty));
        cells().for_each(|(row, column, value)| columns[column].push(row, value));
        columns
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.length
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// The number of cells that are not zero.
    pub fn stored(&self) -> usize {
        self.rows.len()
    }

    /// Those cells.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Each of them with its row, from the first row on.
    pub fn iter(&self) -> impl Iterator<Item = (usize, f64)> {
        let rows = self.rows.iter().map(|&row| row as usize);
        rows.zip(self.values.iter().copied())
    }

    /// The number in one row.
    pub fn get(&self, row: usize) -> f64 {
        let found = self.rows.binary_search(&(row as u32));
        found.map_or(0.0, |at| self.values[at])
    }

    /// The number in every row.
    pub fn to_dense(&self) -> Vec<f64> {
        let mut numbers = vec![0.0; self.length];
        self.iter().for_each(|(row, value)| numbers[row] = value);
        numbers
    }

    /// The same with `change` applied to each cell that is not zero.
    pub(crate) fn map(&self, change: impl Fn(f64) -> f64) -> Self {
        Self::of_cells(self.length, self.iter().map(|it| (it.0, change(it.1))))
    }

    pub(crate) fn slice(&self, rows: Range<usize>) -> Self {
        let [first, end] = [rows.start, rows.end]
            .map(|bound| self.rows.partition_point(|&row| (row as usize) < bound));
        let own = self.rows[first..end]
            .iter()
            .map(|&row| row as usize - rows.start);
        Self::of_cells(rows.len(), own.zip(self.values[first..end].iter().copied()))
    }

    pub(crate) fn select(&self, selection: &Selection) -> Self {
        let copies = |(row, value)| selection.places(row).map(move |place| (place, value));
        let mut cells = Vec::from_iter(self.iter().flat_map(copies));
        cells.sort_unstable_by_key(|&(place, _)| place);
        Self::of_cells(selection.next.len(), cells.into_iter())
    }

    pub(crate) fn append(&mut self, other: &Self) {
        let first = self.length;
        (other.iter()).for_each(|(row, value)| self.push(first + row, value));
        self.length += other.length;
    }

    fn of_cells(length: usize, cells: impl Iterator<Item = (usize, f64)>) -> Self {
        let (rows, values) = cells.map(|(row, value)| (row as u32, value)).unzip();
        Self {
            length,
            rows,
            values,
        }
    }

    fn push(&mut self, row: usize, value: f64) {
        self.rows.push(row as u32);
        self.values.push(value);
    }
}

/// Some chosen rows, as a chain of the places that each row of a table takes among them.
pub(crate) struct Selection {
    first: Vec<Option<u32>>,
    next: Vec<Option<u32>>,
}

impl Selection {
    /// `chosen` are among so many `rows`.
    pub fn new(chosen: &[usize], rows: usize) -> Self {
        let mut first = vec![None; rows];
        let link = |(&row, place): (&usize, u32)| first[row].replace(place);
        let next = chosen.iter().zip(0..).map(link).collect();
        Self { first, next }
    }

    fn places(&self, row: usize) -> impl Iterator<Item = usize> {
        let places = std::iter::successors(self.first[row], |&place| self.next[place as usize]);
        places.map(|place| place as usize)
    }
}
