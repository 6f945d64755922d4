//! Results that are written whole or not at all, and that keep users' text as text.

mod csv;
mod destination;
mod file;
#[cfg(feature = "parquet")]
mod parquet;
mod table;
mod terminal;

pub use csv::{CsvLine, write_csv};
pub use file::Output;
pub use table::{CellType, RowWriter, TableWriter};
pub use terminal::terminal_safe;
