//! Prediction through Python, in batches and row by row.

use anyhow::Result;
use serde_json::json;

use super::{LARGE_TABLE, PEER_CLASSIFIERS, for_classifiers};
use crate::bench::{
    Bench,
    inputs::{Shape, name},
    table::{cells, count, fastest, figure, geometric_mean_row, heading, row, speedup, time},
};

pub fn run(bench: &Bench) -> Result<()> {
    let (inputs, programs) = (&bench.inputs, &bench.programs);
    let mut tables = Vec::new();
    for path in inputs.tables()? {
        let Shape(rows, ..) = programs.package("tables.shape", json!([path]))?;
        tables.extend((rows > LARGE_TABLE).then_some(path));
    }
    tables.push(inputs.labelled(20_000, 100, false)?);
    let columns = format!(
        "Table | icc-knn | {} | Against the fastest",
        PEER_CLASSIFIERS.join(" | ")
    );

    let note = format!(
        "Rows per second through Python, on the held-out fifth of each table above {} rows. The \
         peers' columns are standardised beforehand, off the clock. The last table is not in the mean.",
        count(LARGE_TABLE)
    );
    heading("Batch prediction", &note, &columns);
    let mut leads = Vec::new();
    for path in &tables {
        let (ours, peers) = for_classifiers(bench, "batch", path)?;
        let rate = |seconds: &Option<f64>| figure(seconds.map(f64::recip), "", ..);
        row!(
            name(path),
            rate(&Some(ours)),
            cells(&peers, rate),
            speedup(ours, &peers, ..)
        );
        leads.push(fastest(&peers).map(|peer| peer / ours));
    }
    leads.pop();
    geometric_mean_row(&leads, 10.0..);

    heading("One row", "`predict` on an array of one row.", &columns);
    for path in &tables {
        let (ours, peers) = for_classifiers(bench, "one_row", path)?;
        let micros = figure(1e6 * ours, " µs", ..=50.0);
        row!(
            name(path),
            micros,
            cells(peers.clone(), time),
            speedup(ours, &peers, ..)
        );
    }
    Ok(())
}
