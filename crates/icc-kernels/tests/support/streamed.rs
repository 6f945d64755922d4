//! A source for the tests of the crates that read one, which include this file by its path.

use icc_kernels::{Block, Interrupted, Source};

/// Rows that come in blocks of awkward size, as from a file.
pub struct Streamed<'a>(pub Block<'a>);

impl Source for Streamed<'_> {
    fn rows(&self) -> usize {
        self.0.rows()
    }

    fn columns(&self) -> usize {
        self.0.columns()
    }

    fn scan(
        &self,
        visit: &mut dyn FnMut(Block<'_>) -> Result<(), Interrupted>,
    ) -> Result<(), Interrupted> {
        self.0.chunks(self.0.rows() / 3 + 7).try_for_each(visit)
    }
}
