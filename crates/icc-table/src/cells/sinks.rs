//! Collects the rows of a file into a batch.

use super::{Sink, Spelling};
use crate::{Batch, Field, error::Fault, origin::Origin};

/// The sinks of a file that is read row by row.
pub(crate) struct Sinks<'a> {
    /// In the order of the file's columns, of which one may feed several.
    pub by_column: Vec<Sink<'a>>,
    /// The place of each sink among the fields that were asked for.
    requested_at: Vec<usize>,
    rows: usize,
    origin: Origin,
    broken_rows: Vec<(usize, Fault)>,
}

impl<'a> Sinks<'a> {
    pub fn new(fields: &'a [Field], spelling: &'a Spelling, capacity: usize) -> Self {
        let mut requested_at: Vec<usize> = (0..fields.len()).collect();
        requested_at.sort_by_key(|&at| fields[at].index);
        let sink = |&at: &usize| Sink::new(&fields[at], spelling, capacity).noting_strays();
        Self {
            by_column: requested_at.iter().map(sink).collect(),
            requested_at,
            rows: 0,
            origin: Origin::default(),
            broken_rows: Vec::new(),
        }
    }

    /// Counts a row whose cells were all pushed.
    #[inline]
    pub fn end_row(&mut self, line: u64) {
        self.origin.mark(self.rows, line);
        self.rows += 1;
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Counts a row that is at fault as a whole, of which some cells may have been pushed.
    #[cold]
    pub fn break_row(&mut self, line: u64, fault: Fault) {
        for sink in &mut self.by_column {
            sink.abandon_row(self.rows);
        }
        self.broken_rows.push((self.rows, fault));
        self.end_row(line);
    }

    pub fn finish(self) -> Batch {
        let mut sinks: Vec<_> = self.requested_at.into_iter().zip(self.by_column).collect();
        sinks.sort_by_key(|&(at, _)| at);
        let sinks = sinks.into_iter().map(|(_, sink)| sink);
        Batch {
            broken_rows: self.broken_rows,
            ..Batch::of_sinks(sinks, self.rows, self.origin)
        }
    }
}
