//! Named, typed columns.

mod error;
mod origin;
mod table;
mod text;

pub use error::{Error, Result};
pub use table::{Column, Table, Values};
pub use text::Text;
