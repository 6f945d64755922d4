//! Reads a batch column by column, for formats that store typed cells.

use std::{ops::Range, sync::Arc};

use rayon::prelude::*;

use super::{Position, batch_rows};
use crate::{
    Batch, Field, Result,
    cells::{Sink, Spelling},
    error::Fault,
    origin::Origin,
};

/// The rows of the next batch, for a format whose offsets count rows.
pub(super) fn next_rows(position: &mut Position, rows: usize, columns: usize) -> Range<usize> {
    let start = position.offset as usize;
    let end = rows.min(start + position.batch_size(batch_rows(columns)));
    position.offset = end as u64;
    start..end
}

/// Fills the columns of `rows` in parallel. `prefix` goes before a row number in messages.
pub(super) fn fill_columns<'a>(
    prefix: &Arc<str>,
    rows: Range<usize>,
    fields: &'a [Field],
    spelling: &'a Spelling,
    fill: impl Fn(&mut Sink<'a>) -> Result<(), Fault> + Sync,
) -> Result<Batch> {
    let first_row = rows.start as u64 + 1;
    let column = |field| {
        let mut sink = Sink::new(field, spelling, rows.len()).noting_strays();
        match fill(&mut sink) {
            Ok(()) => Ok(sink),
            Err(fault) => Err(fault.at(prefix, first_row + sink.rows() as u64)),
        }
    };
    // Collected first, so that the error reported does not depend on the threads.
    let columns: Vec<_> = fields.par_iter().map(column).collect();
    let sinks = columns.into_iter().collect::<Result<Vec<_>>>()?;
    let mut origin = Origin::default();
    origin.settle(prefix, first_row);
    Ok(Batch::of_sinks(sinks.into_iter(), rows.len(), origin))
}
