//! All tests: Rust's, and then Python's on the same build.

use std::{
    env::consts::{DLL_PREFIX, DLL_SUFFIX},
    fs,
};

use anyhow::{Context, Result};

use crate::{
    shell::{command, root, run, target},
    venv::Venv,
};

pub const PYTHON_SOURCE: &str = "crates/icc-knn-py/python";
const TEST_REQUIREMENTS: &[&str] = &[
    "dask[array,distributed]",
    "duckdb",
    "onnx",
    "onnxruntime",
    "openpyxl",
    "pandas",
    "polars",
    "pyarrow",
    "pytest",
    "scikit-learn>=1.6",
    "scipy",
];
const LINTERS: &[&str] = &["mypy~=2.5.0", "numpy", "ruff~=0.17.8"];

#[derive(clap::Args)]
pub struct Args {
    /// Leave out the Rust tests
    #[arg(long)]
    python: bool,

    /// Arguments for pytest
    #[arg(last = true)]
    pytest: Vec<String>,
}

pub fn test(args: Args) -> Result<()> {
    // Building the tests too gives every crate the features that `cargo test` does.
    run(cargo("build").args(["--lib", "--tests"]))?;
    if !args.python {
        run(&mut cargo("test"))?;
    }
    place_extension("debug")?;
    let venv = Venv::with("test", TEST_REQUIREMENTS)?;
    run(venv.command("pytest").args(args.pytest))
}

pub fn lint() -> Result<()> {
    run(command("cargo").args(["fmt", "--all", "--check"]))?;
    run(cargo("clippy").args(["--all-targets", "--", "--deny", "warnings"]))?;
    let venv = Venv::with("lint", LINTERS)?;
    run(venv.command("ruff").arg("check"))?;
    run(venv.command("ruff").args(["format", "--check"]))?;
    run(&mut venv.command("mypy"))
}

fn cargo(task: &str) -> std::process::Command {
    let mut cargo = command("cargo");
    cargo.args([task, "--workspace"]);
    cargo
}

/// Puts the extension module beside the Python source, as `maturin develop` would.
pub fn place_extension(profile: &str) -> Result<()> {
    let built = target().join(format!("{profile}/{DLL_PREFIX}icc_knn_py{DLL_SUFFIX}"));
    let name = if cfg!(windows) {
        "_core.pyd"
    } else {
        "_core.abi3.so"
    };
    let placed = root().join(PYTHON_SOURCE).join("icc_knn").join(name);
    // Writing over a library would crash an interpreter that has it loaded.
    if placed.exists() {
        fs::remove_file(&placed)?;
    }
    fs::copy(&built, placed).with_context(|| format!("cannot copy {}", built.display()))?;
    Ok(())
}
