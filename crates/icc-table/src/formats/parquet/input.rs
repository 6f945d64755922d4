//! A file that several threads of the Parquet library can read at once.

use std::{
    io::{self, BufReader, Read},
    sync::Arc,
};

use bytes::Bytes;
use parquet::{
    errors::ParquetError,
    file::reader::{ChunkReader, Length},
};

use crate::input::Input;

/// The crate's own reader for a `File` shares one offset, which threads would fight over.
#[derive(Clone)]
pub(super) struct SharedInput {
    input: Arc<Input>,
    offset: u64,
}

impl SharedInput {
    pub fn new(input: Input) -> Self {
        let input = Arc::new(input);
        Self { input, offset: 0 }
    }
}

impl Read for SharedInput {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = (self.input.read_at(self.offset, buffer.len())).map_err(io::Error::other)?;
        self.offset += bytes.len() as u64;
        bytes.as_slice().read(buffer)
    }
}

impl Length for SharedInput {
    fn len(&self) -> u64 {
        self.input.len
    }
}

impl ChunkReader for SharedInput {
    type T = BufReader<Self>;

    fn get_read(&self, offset: u64) -> Result<Self::T, ParquetError> {
        let input = self.input.clone();
        Ok(BufReader::new(Self { input, offset }))
    }

    fn get_bytes(&self, offset: u64, length: usize) -> Result<Bytes, ParquetError> {
        let bytes = self
            .input
            .read_at(offset, length)
            .map_err(io::Error::other)?;
        match bytes.len() == length {
            true => Ok(bytes.into()),
            false => Err(ParquetError::EOF("the file is cut short".to_owned())),
        }
    }
}
