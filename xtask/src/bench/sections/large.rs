//! Files larger than the memory that they may take.

use anyhow::Result;
use serde_json::Value;

use crate::{
    bench::{
        Bench,
        inputs::{RARITY, Shape},
        table::{count, figure, heading, percent, row, time},
    },
    shell::{command, read},
};

const ROWS: usize = 10_000_000;
const TEST_ROWS: usize = 1_000_000;
const ALLOWED_MEGABYTES: usize = 256;

pub fn run(bench: &Bench) -> Result<()> {
    train(bench)?;
    cluster(bench)
}

fn train(bench: &Bench) -> Result<()> {
    let (inputs, programs) = (&bench.inputs, &bench.programs);
    let (table, test) = (inputs.long_table(ROWS)?, inputs.long_table(TEST_ROWS)?);
    let model = inputs.scratch()?;
    let attempt = |options: &str| -> Result<_> {
        let usage = programs.measure_cli(
            &format!("train {{}} -o {{}} {options}"),
            &[&table, model.path()],
        )?;
        let scores =
            read(&mut programs.cli("evaluate {} --model {} --json", &[&test, model.path()])?)?;
        let scores: Value = serde_json::from_str(&scores)?;
        let rare = scores["per_class"]
            .as_array()
            .and_then(|classes| classes.last());
        Ok((
            usage,
            scores["accuracy"].as_f64(),
            rare.and_then(|it| it["recall"].as_f64()),
        ))
    };
    heading(
        &format!("Training on {} rows", count(inputs.rows(ROWS))),
        &format!(
            "From CSV, with 16 columns and 6 classes, of which one has a row in {}. Scored on {} other rows.",
            count(RARITY as usize),
            count(inputs.rows(TEST_ROWS)),
        ),
        "Rows held | Time | Memory | Accuracy | Points lost | Recall of the rare class",
    );
    let (usage, best, rare) = attempt(&format!("--max-rows {ROWS}"))?;
    let memory = figure(usage.megabytes, " MB", ..);
    row!(
        "all",
        time(usage.seconds),
        memory,
        percent(best, ..),
        "",
        percent(rare, ..)
    );
    let (usage, accuracy, rare) = attempt("")?;
    let memory = figure(usage.megabytes, " MB", ..=1000.0);
    let lost = percent(best.zip(accuracy).map(|(best, ours)| best - ours), ..=0.3);
    row!(
        "default",
        time(usage.seconds),
        memory,
        percent(accuracy, ..),
        lost,
        percent(rare, ..)
    );
    Ok(())
}

fn cluster(bench: &Bench) -> Result<()> {
    let (inputs, programs) = (&bench.inputs, &bench.programs);
    let blobs = inputs.blobs(Shape(ROWS, 16, 8))?;
    let cli = programs.cli("cluster {} --clusters 8", &[&blobs.path])?;
    let mut limited = command("prlimit");
    limited.arg(format!("--data={ALLOWED_MEGABYTES}000000"));
    let usage = programs.measure(limited.arg(cli.get_program()).args(cli.get_args()))?;
    heading(
        "Clustering a file larger than memory",
        "FCM on a `.npy` file, with the process's heap limited by `prlimit --data`.",
        "Shape | File | Time | Memory",
    );
    let size = figure(blobs.path.metadata()?.len() as f64 / 1e6, " MB", ..);
    let memory = figure(usage.megabytes, " MB", ..=ALLOWED_MEGABYTES as f64);
    row!(blobs.shape, size, time(usage.seconds), memory);
    Ok(())
}
