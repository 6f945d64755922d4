//! From an error to a message and an exit status.

use std::io::{self, Write};

use icc_knn::{Error, cluster::ClusterError, encoding};
use icc_table::{Terms, terminal_safe};

const BAD_INPUT: u8 = 1;
pub const BAD_USAGE: u8 = 2;

/// Options that do not go together, where the parser cannot tell.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

/// Refuses the command line unless a condition `holds`.
pub fn require(holds: bool, complaint: &str) -> Result<(), Usage> {
    (holds.then_some(())).ok_or_else(|| Usage(complaint.to_owned()))
}

pub fn report(error: anyhow::Error, terms: Terms) -> u8 {
    let error = unified(error);
    if io_kind(&error) == Some(io::ErrorKind::BrokenPipe) {
        return 0;
    }
    let message =
        (error.downcast_ref()).map_or_else(|| format!("{error:#}").into(), Error::message);
    let _ = writeln!(
        io::stderr(),
        "error: {}",
        terminal_safe(&message.worded(terms))
    );
    let is_usage = error.is::<Usage>() || error.downcast_ref().is_some_and(Error::is_bad_setting);
    if is_usage { BAD_USAGE } else { BAD_INPUT }
}

/// Turns the error of any of our libraries into the pipeline's, which covers them all.
fn unified(error: anyhow::Error) -> anyhow::Error {
    (error.downcast::<icc_table::Error>().map(Error::from))
        .or_else(|error| error.downcast::<encoding::Error>().map(Error::from))
        .or_else(|error| error.downcast::<ClusterError>().map(Error::from))
        .map_or_else(|other| other, anyhow::Error::from)
}

fn io_kind(error: &anyhow::Error) -> Option<io::ErrorKind> {
    match error.downcast_ref() {
        Some(Error::Table(icc_table::Error::Io { cause, .. })) => Some(cause.kind()),
        _ => error.downcast_ref().map(io::Error::kind),
    }
}
