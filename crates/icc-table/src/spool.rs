//! Rows of numbers in an unnamed temporary file, which goes away when it is closed.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom, Write},
    sync::{Mutex, PoisonError},
};

use icc_kernels::{Block, Interrupted, Monitor};

use crate::{Error, Result};

/// A block holds about this many values, so that it is still in cache when it is used.
const BLOCK_VALUES: usize = 1 << 20;
/// Wide rows come in larger blocks, up to a limit, so that every thread gets a share.
const WIDE_BLOCK_ROWS: usize = 8192;
const LARGEST_BLOCK_VALUES: usize = 1 << 23;

/// Rows that are written once and then read in blocks.
pub struct Spool {
    file: Mutex<File>,
    /// The rows written so far.
    pub rows: usize,
    /// The length of each.
    pub columns: usize,
    monitor: Monitor,
}

impl Spool {
    /// An empty spool, whose scans `monitor` can cancel.
    pub fn new(columns: usize, monitor: &Monitor) -> Result<Self> {
        let file = Mutex::new(tempfile::tempfile().map_err(Error::Spool)?);
        Ok(Self {
            file,
            rows: 0,
            columns,
            monitor: monitor.clone(),
        })
    }

    /// Adds rows at the end.
    pub fn append(&mut self, block: Block<'_>) -> Result<()> {
        self.rows += block.rows();
        let file = self.file.get_mut().unwrap_or_else(PoisonError::into_inner);
        file.write_all(bytemuck::cast_slice(block.values()))
            .map_err(Error::Spool)
    }

    /// Shows each block with the number of its first row.
    pub fn scan(
        &self,
        mut visit: impl FnMut(usize, Block<'_>) -> Result<(), Interrupted>,
    ) -> Result<(), Interrupted> {
        let block_values =
            (WIDE_BLOCK_ROWS * self.columns).clamp(BLOCK_VALUES, LARGEST_BLOCK_VALUES);
        let block_rows = block_values.div_ceil(self.columns);
        let load = |first: usize, values: &mut Vec<f32>| {
            let rows = block_rows.min(self.rows.saturating_sub(first));
            values.resize(rows * self.columns, 0.0);
            (self.read(first, values)).map_err(|error| Interrupted::Source(error.into()))
        };
        let (mut values, mut next) = (Vec::new(), Vec::new());
        load(0, &mut values)?;
        for first in (0..self.rows).step_by(block_rows) {
            self.monitor.check()?;
            // Reading takes about as long as a pass, so one thread reads while the others begin.
            let mut loaded = Ok(());
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| loaded = load(first + block_rows, &mut next));
                visit(first, Block::new(&values, self.columns))
            })?;
            loaded?;
            std::mem::swap(&mut values, &mut next);
        }
        Ok(())
    }

    /// Fills `values` with the rows from `first_row` on.
    pub fn read(&self, first_row: usize, values: &mut [f32]) -> Result<()> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let start = first_row as u64 * (self.columns * size_of::<f32>()) as u64;
        file.seek(SeekFrom::Start(start)).map_err(Error::Spool)?;
        file.read_exact(bytemuck::cast_slice_mut(values))
            .map_err(Error::Spool)
    }
}
