//! The project's chores, run as `cargo xtask TASK`.

mod shell;
mod venv;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {}

fn main() -> anyhow::Result<()> {
    match Task::parse() {}
}
