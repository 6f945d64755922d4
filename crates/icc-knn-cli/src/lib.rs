//! The `icc-knn` command as a function: arguments, progress bars and printing.

mod answers;
mod args;
mod commands;
mod failure;
mod parts;
mod print;
mod reading;
mod remedies;
mod report;
mod session;
mod stdin;
mod totals;
mod training;
mod unlabelled;

use std::ffi::OsString;

use clap::{CommandFactory, FromArgMatches, Parser};

#[cfg(feature = "onnx")]
pub use crate::commands::export::exported;
use crate::{
    commands::Command,
    session::{Session, SessionArgs},
};

/// A small, fast model for tables that can say why, with fuzzy clustering and validity indices
#[derive(Parser)]
#[command(name = "icc-knn", bin_name = "icc-knn", version, after_help = AFTER_HELP, disable_help_flag = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    session: SessionArgs,
}

const AFTER_HELP: &str = "\
Examples:
  icc-knn train flowers.csv -o flowers.model
  icc-knn classify flowers.model new.csv -o answers.csv
  icc-knn evaluate flowers.csv
  icc-knn cluster flowers.csv --clusters 2..10

Exit status: 0 done, 1 bad input or failed I/O, 2 bad usage.";

/// Runs a command line, whose first word is the program's name, and returns its exit status.
pub fn run(args: impl IntoIterator<Item: Into<OsString> + Clone>) -> u8 {
    let mut command = Cli::command();
    let parsed = command.try_get_matches_from_mut(args).and_then(|matches| {
        let terms = remedies::accepted(&command, &matches);
        Ok((Cli::from_arg_matches(&matches)?, terms))
    });
    let (cli, terms) = match parsed {
        Ok(parsed) => parsed,
        Err(usage) => {
            // Help and the version arrive here too. If they cannot be printed, nothing can.
            let _ = usage.print();
            return if usage.use_stderr() {
                failure::BAD_USAGE
            } else {
                0
            };
        }
    };
    let outcome = Session::run(&cli.session, terms, |session| cli.command.run(session));
    outcome.map_or_else(|error| failure::report(error, terms), |()| 0)
}
