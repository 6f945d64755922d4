//! Passing over a file in parts whose answers fit in memory.

use anyhow::Result;
use icc_knn::{Column, Monitor, Table};
use icc_table::{Field, Reader, Unreadable, for_each_batch, for_each_batch_with_faults};

/// Memberships and coordinates held at once. A batch of short rows is cut down to this.
const VALUES_IN_FLIGHT: usize = 1 << 20;
/// The rows of a pipe that must have come before a column can be called mostly unreadable.
const FAIR_START: usize = 20;

/// A file's rows, as features and the columns that are carried to the output.
pub struct Parts<'a> {
    pub reader: &'a Reader,
    pub features: &'a [Field],
    pub carried: &'a [Field],
    /// The memory that answering one row takes, counted in values.
    pub values_per_row: usize,
}

/// Some consecutive rows.
pub struct Part {
    /// Of the readable rows.
    pub features: Table,
    /// Of all rows.
    pub carried: Vec<Column>,
    /// The positions of the other rows, in order.
    pub unreadable: Vec<usize>,
}

impl Parts<'_> {
    /// Stops at a row that cannot be read.
    pub fn for_each(
        &self,
        monitor: &Monitor,
        stage: &'static str,
        mut visit: impl FnMut(Part) -> Result<()> + Send,
    ) -> Result<()> {
        for_each_batch(self.reader, &self.fields(), monitor, stage, |batch| {
            self.split(batch, &[], &mut visit)
        })
    }

    /// Counts such rows in `faults`, and stops only if one column is at fault in most rows.
    /// That is judged on the whole of a file, and on a fair start of a pipe.
    pub fn for_each_with_faults(
        &self,
        monitor: &Monitor,
        stage: &'static str,
        faults: &mut Unreadable,
        is_pipe: bool,
        mut visit: impl FnMut(Part) -> Result<()> + Send,
    ) -> Result<()> {
        let (fields, mut is_cleared) = (self.fields(), false);
        for_each_batch_with_faults(self.reader, &fields, monitor, stage, |batch| {
            let (batch, unreadable) = faults.add(batch);
            if is_pipe && faults.rows() >= FAIR_START {
                faults.refuse_if_prevailing()?;
            } else if !is_pipe && !is_cleared && faults.prevails() {
                let (mut all, mut batches) = (Unreadable::default(), self.reader.batches(&fields));
                while let Some(batch) = batches.next_with_faults() {
                    all.add(batch?);
                }
                all.refuse_if_prevailing()?;
                is_cleared = true;
            }
            self.split(batch, &unreadable, &mut visit)
        })
    }

    fn fields(&self) -> Vec<Field> {
        [self.features, self.carried].concat()
    }

    fn split(
        &self,
        batch: Table,
        unreadable: &[usize],
        mut visit: impl FnMut(Part) -> Result<()>,
    ) -> Result<()> {
        let rows = batch.rows();
        let part = |mut features: Table, start: usize| {
            let rows = start..start + features.rows();
            let unreadable = unreadable.iter().filter(|row| rows.contains(row));
            let unreadable = Vec::from_iter(unreadable.map(|row| row - start));
            let carried = features.split_off(self.features.len());
            if !unreadable.is_empty() {
                let readable = (0..rows.len()).filter(|row| unreadable.binary_search(row).is_err());
                features = features.select(&Vec::from_iter(readable));
            }
            Part {
                features,
                carried,
                unreadable,
            }
        };
        let most_rows = VALUES_IN_FLIGHT.div_ceil(self.values_per_row);
        if rows <= most_rows {
            return visit(part(batch, 0));
        }
        let length = rows.div_ceil(rows.div_ceil(most_rows));
        let mut starts = (0..rows).step_by(length);
        starts
            .try_for_each(|start| visit(part(batch.slice(start..rows.min(start + length)), start)))
    }
}
