//! From an error to a message and an exit status.

use std::io::{self, Write};

use icc_knn::Error;
use icc_table::{Terms, terminal_safe};

const BAD_INPUT: u8 = 1;
pub const BAD_USAGE: u8 = 2;

/// Options that do not go together, where the parser cannot tell.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub &'static str);

pub fn report(error: &anyhow::Error) -> u8 {
    if io_kind(error) == Some(io::ErrorKind::BrokenPipe) {
        return 0;
    }
    let message = match (
        error.downcast_ref::<Error>(),
        error.downcast_ref::<icc_table::Error>(),
    ) {
        (Some(error), _) => error.message(),
        (_, Some(error)) => error.message(),
        _ => format!("{error:#}").into(),
    };
    let _ = writeln!(
        io::stderr(),
        "error: {}",
        terminal_safe(&message.worded(Terms::COMMAND))
    );
    let is_usage = error.is::<Usage>() || error.downcast_ref().is_some_and(Error::is_bad_setting);
    if is_usage { BAD_USAGE } else { BAD_INPUT }
}

fn io_kind(error: &anyhow::Error) -> Option<io::ErrorKind> {
    let table_error = match error.downcast_ref() {
        Some(Error::Table(inner)) => Some(inner),
        _ => error.downcast_ref(),
    };
    match table_error {
        Some(icc_table::Error::Io { cause, .. }) => Some(cause.kind()),
        _ => error.downcast_ref().map(io::Error::kind),
    }
}
