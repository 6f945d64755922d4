//! Learning from all rows on Dask, beside a sample and one machine that holds them all.

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use crate::bench::{
    Bench,
    table::{count, figure, heading, mean, percent, row, time},
};

const ROWS: usize = 5_000_000;
const SAMPLE_ROWS: usize = 200_000;
const POSTCODES: usize = 20_000;

#[derive(Deserialize)]
struct Figures {
    log_loss: f64,
    seconds: f64,
    /// Per round.
    bytes: Vec<f64>,
}

pub fn run(bench: &Bench) -> Result<()> {
    let [rows, sample_rows, postcodes] =
        [ROWS, SAMPLE_ROWS, POSTCODES].map(|it| bench.inputs.rows(it));
    let measure = |way: &str| -> Result<Figures> {
        let arguments = json!([way, rows, sample_rows, postcodes]);
        bench.programs.package("all_rows.measure", arguments)
    };
    let (sample, memory, dask) = (measure("sample")?, measure("memory")?, measure("dask")?);
    heading(
        &format!("Learning from all of {} rows", count(rows)),
        &format!(
            "A generated frame in 20 partitions, with {} postcodes of small effect, interactions \
             and blanks. Scored on 200,000 other rows. A round's bytes go to and from its tasks.",
            count(postcodes)
        ),
        "Learnt from | Time | Log-loss | Over the sample's | Over one machine's | Rounds | Sent per round",
    );
    let loss = |it: &Figures| format!("{:.4}", it.log_loss);
    let sampled = format!("a sample of {}", count(sample_rows));
    for (name, it) in [(&sampled[..], &sample), ("all, in one memory", &memory)] {
        row!(name, time(it.seconds), loss(it), "", "", "", "");
    }
    let megabytes = mean(dask.bytes.iter().map(|bytes| Some(bytes / 1e6)));
    row!(
        "all, on two Dask workers",
        time(dask.seconds),
        loss(&dask),
        percent(dask.log_loss / sample.log_loss, ..=98.0),
        percent(dask.log_loss / memory.log_loss, ..=102.0),
        dask.bytes.len(),
        figure(megabytes, " MB", ..)
    );
    Ok(())
}
