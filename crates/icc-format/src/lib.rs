//! The model file: an envelope around plain records, which stand apart from the working types.
//!
//! bincode stores no names, so the order and types of a record's fields are the format. A released
//! record never changes. When a working type does, write its conversion by hand, and give the
//! newest format a record of its own.
//!
//! The records of a classifier and of a clustering lie beside those models, in their own crates.

pub mod encoding;
mod envelope;
pub mod record;
pub mod schema;

pub use envelope::{CLASSIFIER, CLUSTERING, Envelope, FORMAT_VERSION, FileError, FileFault, write};
