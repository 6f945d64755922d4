//! Stands in for the tasks that measure the library, and hands them to a release build.
//!
//! `cargo xtask` builds without the feature `measure`, so that the other tasks start quickly.

use std::{env, ffi::OsString, process};

use anyhow::Result;

use crate::shell::root;

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Args {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<OsString>,
}

pub fn run(_: Args) -> Result<()> {
    let status = process::Command::new("cargo")
        .args(["run", "--release", "--manifest-path"])
        .arg(root().join("xtask/Cargo.toml"))
        .arg("--")
        .args(env::args_os().skip(1))
        .status()?;
    process::exit(status.code().unwrap_or(1))
}
