//! Reading a numeric CSV file.

use anyhow::Result;
use serde_json::json;

use crate::bench::{
    Bench,
    inputs::FEATURES,
    probe::Probe,
    table::{figure, heading, row, speedup, time},
};

/// They make 200 MB.
const ROWS: usize = 1_650_000;

pub fn run(bench: &Bench) -> Result<()> {
    let path = bench.inputs.long_table(ROWS)?;
    let usage = bench
        .programs
        .measure(&Probe::Read(path.clone()).command(bench)?)?;
    let ours: f64 = usage.output.parse()?;
    let pandas = |engine| {
        bench
            .programs
            .peer("with_pandas.read", json!([path, engine]))
    };
    let (default, arrow) = (pandas("c")?, pandas("pyarrow")?);
    let parsed = (bench.inputs.rows(ROWS) * (FEATURES + 1) * size_of::<f64>()) as f64 / 1e6;
    heading(
        "Reading CSV",
        "A numeric file, whole, into `f64` columns. pandas is run as it comes, and with its \
         optional pyarrow engine.",
        "File | icc-knn | pandas | Against it | With pyarrow | Against it | Memory | Times the numbers",
    );
    row!(
        figure(path.metadata()?.len() as f64 / 1e6, " MB", ..),
        time(ours),
        time(default),
        speedup(ours, &[default], 2.0..),
        time(arrow),
        speedup(ours, &[arrow], ..),
        figure(usage.megabytes, " MB", ..),
        figure(usage.megabytes / parsed, "×", ..=2.0),
    );
    Ok(())
}
