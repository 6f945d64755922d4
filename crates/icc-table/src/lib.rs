//! Named, typed columns from files as people have them, and safe output.
//!
//! A [`Reader`] opens a file, decides the [`Roles`] of its columns, and reads the [`Field`]s asked
//! of it into a [`Table`], whole or in batches. A model keeps the [`Schema`] of its training file
//! and finds the same columns in later files with [`Reader::open_for`], and in tables in memory
//! with [`Schema::conform`].
//!
//! ```
//! use icc_table::{ReadOptions, Reader, RoleOptions};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("trees.csv");
//! std::fs::write(&path, "height;girth;class\n2;0,2;hazel\n3;0,3;hazel\n21;3,1;oak\n25;4;oak\n")?;
//! let reader = Reader::open(&path, &ReadOptions::default())?;
//! let (_, features) = reader.with_roles(&RoleOptions::default(), |roles| {
//!     reader.read(&roles.schema.features)
//! })?;
//! assert_eq!((features.rows(), features.columns().len()), (4, 2));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "parquet")]
pub mod arrow;
mod batch;
mod cells;
mod conform;
mod error;
mod formats;
mod input;
pub mod limits;
mod matching;
mod message;
mod names;
mod options;
mod origin;
mod output;
mod passes;
mod pipe;
mod reader;
mod roles;
mod schema;
mod sparse;
mod spool;
mod stream;
mod table;
mod text;
mod value;
mod words;

pub use batch::{Batch, Unreadable};
pub use cells::{CellProblem, Notation, Spelling, WEEKDAYS};
pub use error::{Error, Result, listed, quoted};
pub use formats::has_image_extension;
pub use message::{Message, Remedy, Terms};
pub use options::{DateOrder, Decimal, Format, FrontEnd, Quote, ReadOptions};
pub use output::{CellType, CsvLine, Output, RowWriter, TableWriter, terminal_safe, write_csv};
pub use passes::Batches;
pub use pipe::Pipe;
pub use reader::Reader;
pub use roles::{
    LabelChoice, LeftOut, Reason, RoleOptions, Roles, Warning, check_labels, label_warnings,
    no_times, spelling_warnings,
};
pub use schema::{Field, Kind, Schema};
pub use sparse::{SparseMatrix, SparseNumbers};
pub use spool::Spool;
pub use stream::{carried_fields, for_each_batch, for_each_batch_with_faults};
pub use table::{Column, Table, Values};
pub use text::Text;
pub use value::{ValueType, Vocabulary};
pub use words::for_each_word;
