//! A classifier for tables that is small, fast and able to say why.

pub mod cluster;
pub mod encoding;
mod error;
pub mod learn;

pub use encoding::Scaling;
pub use error::{Error, Result};
pub use icc_kernels::{Monitor, Progress};
pub use icc_table as table;
pub use icc_table::{Column, Table};
