//! `icc-knn classify` from CSV to CSV.

use std::path::Path;

use anyhow::Result;
use serde_json::json;
use tempfile::NamedTempFile;

use crate::{
    bench::{
        Bench,
        table::{count, figure, heading, row, speedup, time},
    },
    shell::read,
};

pub const COMMAND: &str = "classify {} {} -o {}";

/// A model of the long tables.
pub fn model(bench: &Bench) -> Result<NamedTempFile> {
    train(bench, &bench.inputs.long_table(100_000)?)
}

fn train(bench: &Bench, table: &Path) -> Result<NamedTempFile> {
    let model = bench.inputs.scratch()?;
    read(
        &mut bench
            .programs
            .cli("train {} --label class -o {}", &[table, model.path()])?,
    )?;
    Ok(model)
}

pub fn run(bench: &Bench) -> Result<()> {
    let (inputs, programs) = (&bench.inputs, &bench.programs);
    let (six, output) = (model(bench)?, inputs.scratch()?);
    let hundred = train(bench, &inputs.labelled(20_000, 100, false)?)?;
    heading(
        "Classifying from CSV to CSV",
        "16 columns. pandas only reads the same input and writes the same output.",
        "Rows | Classes | icc-knn | Memory | pandas | Against it",
    );
    for (model, classes, rows, with_peer) in [
        (&six, 6, 1_000_000, true),
        (&six, 6, 10_000_000, false),
        (&hundred, 100, 100_000, true),
    ] {
        let input = inputs.long_table(rows)?;
        let ours = programs.measure_cli(COMMAND, &[model.path(), &input, output.path()])?;
        let pandas = || programs.peer("with_pandas.read_and_write", json!([input, output.path()]));
        let peer = if with_peer { pandas()? } else { None };
        let (memory, lead) = (
            figure(ours.megabytes, " MB", ..=100.0),
            speedup(ours.seconds, &[peer], 2.0..),
        );
        row!(
            count(inputs.rows(rows)),
            classes,
            time(ours.seconds),
            memory,
            time(peer),
            lead
        );
    }
    Ok(())
}
