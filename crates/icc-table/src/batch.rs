//! Rows as they were read, with what could not be read beside them.

use std::collections::BTreeMap;

use crate::{
    CellProblem, Error, Result, Table, Warning, cells::Sink, error::Fault, origin::Origin,
};

/// A cell that its column's kind did not foresee.
#[derive(Debug)]
pub(crate) struct Stray {
    pub row: usize,
    pub cell: String,
    /// Why it cannot be read. A symbol among numbers and a leading zero can.
    pub problem: Option<CellProblem>,
}

/// Consecutive rows, of which some may be unreadable. An [`Unreadable`] takes it apart.
#[derive(Debug, Default)]
pub struct Batch {
    /// It has a blank for each cell that could not be read.
    pub(crate) table: Table,
    /// By the place of their column in the table, in the order of the rows.
    pub(crate) strays: BTreeMap<usize, Vec<Stray>>,
    /// The rows that are at fault as a whole, as by their number of cells.
    pub(crate) broken_rows: Vec<(usize, Fault)>,
}

impl From<Table> for Batch {
    fn from(table: Table) -> Self {
        Self {
            table,
            ..Self::default()
        }
    }
}

impl Batch {
    pub(crate) fn of_sinks<'a>(
        sinks: impl Iterator<Item = Sink<'a>>,
        rows: usize,
        origin: Origin,
    ) -> Self {
        let mut strays = BTreeMap::new();
        let column = |(place, mut sink): (usize, Sink)| {
            let found = sink.strays.take().filter(|found| !found.is_empty());
            strays.extend(found.map(|found| (place, found)));
            sink.finish()
        };
        let table = Table::from_checked(sinks.enumerate().map(column).collect(), rows, origin);
        Self {
            strays,
            ..table.into()
        }
    }

    /// Whether every row could be read.
    pub(crate) fn is_sound(&self) -> bool {
        let mut strays = self.strays.values().flatten();
        self.broken_rows.is_empty() && strays.all(|stray| stray.problem.is_none())
    }

    pub(crate) fn append_all(&mut self, pieces: Vec<Self>) {
        let (mut first, mut tables) = (self.table.rows(), Vec::new());
        for piece in pieces {
            for (place, strays) in piece.strays {
                let moved = |stray: Stray| Stray {
                    row: first + stray.row,
                    ..stray
                };
                self.strays
                    .entry(place)
                    .or_default()
                    .extend(strays.into_iter().map(moved));
            }
            let broken = piece.broken_rows.into_iter();
            (self.broken_rows).extend(broken.map(|(row, fault)| (first + row, fault)));
            first += piece.table.rows();
            tables.push(piece.table);
        }
        self.table.append_all(&tables);
    }

    /// Forgets the strays in each row where the same rows' `labels` have a true blank.
    pub(crate) fn excuse_blanks_of(&mut self, labels: &Self) {
        let faulty = labels.strays.get(&0).map_or(&[][..], Vec::as_slice);
        let has_label = |row: usize| {
            !labels.table.columns()[0].values.is_missing(row)
                || faulty.binary_search_by_key(&row, |stray| stray.row).is_ok()
        };
        for strays in self.strays.values_mut() {
            strays.retain(|stray| has_label(stray.row));
        }
    }

    /// Keeps the first `count` columns.
    pub(crate) fn truncate(&mut self, count: usize) {
        self.table.split_off(count);
        self.strays.split_off(&count);
    }
}

/// Counts, column by column, the cells of some batches that could not be read.
#[derive(Debug, Default)]
pub struct Unreadable {
    /// All rows, readable or not.
    rows: usize,
    /// By the place of their column, or `None` for whole rows.
    columns: BTreeMap<Option<usize>, Faults>,
}

#[derive(Debug)]
struct Faults {
    count: usize,
    first: Error,
    is_reported: bool,
}

impl Unreadable {
    /// Counts a batch. Returns all of its rows, and the positions of the unreadable ones in order.
    pub fn add(&mut self, batch: Batch) -> (Table, Vec<usize>) {
        let (table, mut unreadable) = (batch.table, Vec::new());
        let mut add = |column, row, fault: Fault| {
            let faults = self.columns.entry(column).or_insert_with(|| Faults {
                count: 0,
                first: fault.in_place(table.place(row)),
                is_reported: false,
            });
            faults.count += 1;
            unreadable.push(row);
        };
        for (row, fault) in batch.broken_rows {
            add(None, row, fault);
        }
        for (place, strays) in batch.strays {
            let name = &table.columns()[place].name;
            for Stray { row, cell, problem } in strays {
                if let Some(problem) = problem {
                    add(Some(place), row, Fault::cell(name, &cell, problem));
                }
            }
        }
        self.rows += table.rows();
        unreadable.sort_unstable();
        unreadable.dedup();
        (table, unreadable)
    }

    /// The number of rows that were counted, readable or not.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Whether some column is unreadable in more than half of the rows.
    pub fn prevails(&self) -> bool {
        (self.columns.values()).any(|faults| faults.count * 2 > self.rows)
    }

    /// One for each column that had none before, with its first fault.
    pub fn new_warnings(&mut self) -> Vec<Warning> {
        let new = self
            .columns
            .values_mut()
            .filter(|faults| !faults.is_reported);
        let warning = |faults: &mut Faults| {
            faults.is_reported = true;
            Warning::Unreadable {
                rows: faults.count,
                first: faults.first.message(),
            }
        };
        new.map(warning).collect()
    }

    /// Fails with the first fault of each column, if one column [prevails](Self::prevails).
    pub fn refuse_if_prevailing(&mut self) -> Result<()> {
        match self.prevails() {
            true => self.refuse(),
            false => Ok(()),
        }
    }

    pub(crate) fn refuse(&mut self) -> Result<()> {
        let columns = std::mem::take(&mut self.columns).into_values();
        Error::of_all(columns.map(|faults| faults.first).collect())
    }
}
