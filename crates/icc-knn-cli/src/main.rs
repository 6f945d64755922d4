//! The `icc-knn` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    icc_knn_cli::run(std::env::args_os()).into()
}
