//! Rewindable sources of row blocks, and parallel sums over them in a fixed order.

use rayon::prelude::*;

use crate::{Block, Interrupted};

/// Rows that can be read from the start any number of times: a table in memory, or a file.
pub trait Source: Sync {
    /// The number of rows.
    fn rows(&self) -> usize;

    /// The length of each row.
    fn columns(&self) -> usize;

    /// Shows `visit` every row once, in order, cut into the same blocks on every call.
    fn scan(
        &self,
        visit: &mut dyn FnMut(Block<'_>) -> Result<(), Interrupted>,
    ) -> Result<(), Interrupted>;

    /// All rows at once, if they are in memory.
    fn in_memory(&self) -> Option<Block<'_>> {
        None
    }
}

impl Source for Block<'_> {
    fn rows(&self) -> usize {
        Block::rows(self)
    }

    fn columns(&self) -> usize {
        Block::columns(self)
    }

    fn scan(
        &self,
        visit: &mut dyn FnMut(Block<'_>) -> Result<(), Interrupted>,
    ) -> Result<(), Interrupted> {
        visit(*self)
    }

    fn in_memory(&self) -> Option<Block<'_>> {
        Some(*self)
    }
}

/// Pieces whose results wait in memory to be merged.
const PIECES_IN_FLIGHT: usize = 256;

/// Maps pieces of `piece_rows` rows in parallel and merges the results in row order, so that the
/// number of threads never changes a sum. `map` also gets the number of the piece's first row.
pub fn map_in_order<T: Send>(
    source: &dyn Source,
    piece_rows: usize,
    map: impl Fn(usize, Block<'_>) -> T + Sync,
    mut merge: impl FnMut(T),
) -> Result<(), Interrupted> {
    let mut first_row = 0;
    source.scan(&mut |block| {
        for wave in block.chunks(piece_rows.saturating_mul(PIECES_IN_FLIGHT)) {
            if wave.rows() <= piece_rows {
                merge(map(first_row, wave));
            } else {
                let pieces: Vec<_> = wave.chunks(piece_rows).collect();
                let results: Vec<T> = pieces
                    .into_par_iter()
                    .enumerate()
                    .map(|(index, piece)| map(first_row + index * piece_rows, piece))
                    .collect();
                results.into_iter().for_each(&mut merge);
            }
            first_row += wave.rows();
        }
        Ok(())
    })
}
