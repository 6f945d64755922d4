//! Passing over a file in parts whose answers fit in memory.

use anyhow::Result;
use icc_knn::{Column, Monitor, Table, for_each_batch};
use icc_table::{Field, Reader};

/// Memberships and coordinates held at once. A batch of short rows is cut down to this.
const VALUES_IN_FLIGHT: usize = 1 << 20;

/// A file's rows, as features and the columns that are carried to the output.
pub struct Parts<'a> {
    pub reader: &'a Reader,
    pub features: &'a [Field],
    pub carried: &'a [Field],
    /// The memory that answering one row takes, counted in values.
    pub values_per_row: usize,
}

impl Parts<'_> {
    pub fn for_each(
        &self,
        monitor: &Monitor,
        stage: &'static str,
        mut visit: impl FnMut(&Table, &[Column]) -> Result<()> + Send,
    ) -> Result<()> {
        let fields = [self.features, self.carried].concat();
        let most_rows = VALUES_IN_FLIGHT.div_ceil(self.values_per_row);
        let mut visit_part = |mut part: Table| {
            let carried = part.split_off(self.features.len());
            visit(&part, &carried)
        };
        for_each_batch(self.reader, &fields, monitor, stage, |batch| {
            let rows = batch.rows();
            if rows <= most_rows {
                return visit_part(batch);
            }
            let length = rows.div_ceil(rows.div_ceil(most_rows));
            let part = |start| batch.slice(start..rows.min(start + length));
            (0..rows)
                .step_by(length)
                .map(part)
                .try_for_each(&mut visit_part)
        })
    }
}
