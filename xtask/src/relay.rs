//! Stands in for the tasks that measure the library, and hands them to a release build.
//!
//! `cargo xtask` builds without the feature `measure`, so that the other tasks start quickly.

use std::{env, ffi::OsString, process};

use anyhow::Result;

use crate::shell;

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Args {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<OsString>,
}

pub fn run(_: Args) -> Result<()> {
    // One build of the whole workspace serves the measurements, the command and the Python package.
    shell::run(shell::command("cargo").args(["build", "--release", "--workspace"]))?;
    let status = process::Command::new(shell::target().join("release/xtask"))
        .args(env::args_os().skip(1))
        .status()?;
    process::exit(status.code().unwrap_or(1))
}
