//! Encoded rows with their weights, in memory or in a temporary file.

use std::sync::Arc;

use icc_kernels::{Block, Interrupted, Monitor, Points, Source};
use icc_table::Spool;

use crate::Result;

pub(crate) enum Medium {
    Memory(Points),
    File(Spool),
}

pub(crate) struct Store {
    pub medium: Medium,
    pub weights: Option<Arc<[f32]>>,
}

impl Store {
    /// A copy, in which `change` has been shown each block with the number of its first row.
    pub fn map(&self, monitor: &Monitor, change: impl Fn(usize, &mut Points)) -> Result<Self> {
        let changed = |first, block: Block<'_>| {
            let mut points = Points::new(block.values().to_vec(), block.columns());
            change(first, &mut points);
            points
        };
        let medium = match &self.medium {
            Medium::Memory(points) => Medium::Memory(changed(0, points.block())),
            Medium::File(spool) => {
                let mut copy = Spool::new(spool.columns, monitor)?;
                spool.scan(|first, block| {
                    (copy.append(changed(first, block).block()))
                        .map_err(|error| Interrupted::Source(error.into()))
                })?;
                Medium::File(copy)
            }
        };
        let weights = self.weights.clone();
        Ok(Self { medium, weights })
    }
}

impl Source for Store {
    fn rows(&self) -> usize {
        match &self.medium {
            Medium::Memory(points) => points.rows(),
            Medium::File(spool) => spool.rows,
        }
    }

    fn columns(&self) -> usize {
        match &self.medium {
            Medium::Memory(points) => points.columns(),
            Medium::File(spool) => spool.columns,
        }
    }

    fn scan(
        &self,
        visit: &mut dyn FnMut(Block<'_>) -> Result<(), Interrupted>,
    ) -> Result<(), Interrupted> {
        let weights = self.weights.as_deref();
        match &self.medium {
            Medium::Memory(points) => visit(points.block().weighted(weights)),
            Medium::File(spool) => spool.scan(|first, block| {
                visit(block.weighted(weights.map(|all| &all[first..][..block.rows()])))
            }),
        }
    }

    fn in_memory(&self) -> Option<Block<'_>> {
        match &self.medium {
            Medium::Memory(points) => Some(points.block().weighted(self.weights.as_deref())),
            Medium::File(_) => None,
        }
    }
}
