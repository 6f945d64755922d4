//! The project's chores, run as `cargo xtask TASK`.

#![cfg_attr(not(feature = "measure"), allow(dead_code))]

#[cfg(feature = "measure")]
mod bench;
mod dist;
#[cfg(not(feature = "measure"))]
mod relay;
#[cfg(feature = "measure")]
mod reproduce;
mod shell;
mod test;
#[cfg(feature = "measure")]
mod tune;
mod venv;

use clap::Parser;
#[cfg(not(feature = "measure"))]
use {relay as bench, relay as reproduce, relay as tune};

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Run the Rust tests, then build the Python package and run its tests
    Test(test::Args),
    /// Check formatting, lints and types, in Rust and Python
    Lint,
    /// Build the crate packages, the wheel and the source distribution, and try installing them
    Dist,
    /// Measure speed, memory and accuracy beside other libraries
    Bench(bench::Args),
    /// Rerun the published experiments, and print their figures beside ours
    Reproduce(reproduce::Args),
    /// Find the recipes' numbers again on some tables, and print what each mechanism is worth
    Tune(tune::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Test(args) => test::test(args),
        Task::Lint => test::lint(),
        Task::Dist => dist::dist(),
        Task::Bench(args) => bench::run(args),
        Task::Reproduce(args) => reproduce::run(args),
        Task::Tune(args) => tune::run(args),
    }
}
