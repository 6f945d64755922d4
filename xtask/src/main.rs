//! The project's chores, run as `cargo xtask TASK`.

mod bench;
mod reproduce;
mod shell;
mod venv;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Measure speed, memory and accuracy beside other libraries
    Bench(bench::Args),
    /// Rerun the published experiments, and print their figures beside ours
    Reproduce(reproduce::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(args) => bench::run(args),
        Task::Reproduce(args) => reproduce::run(args),
    }
}
