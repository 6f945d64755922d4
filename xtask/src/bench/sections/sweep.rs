//! The default sweep over cluster counts: the time to a converged answer, and how good that is.

use std::fs;

use anyhow::Result;
use fcm_core::{Method, Points, Settings};
use icc_knn::{Scaling, encoding::Encoding};
use serde::Deserialize;
use serde_json::json;

use crate::bench::{
    Bench,
    inputs::{Blobs, Shape, name, read_table},
    table::{figure, heading, percent, row, speedup, time},
};

pub const SHAPE: Shape = Shape(1_000_000, 8, 8);
const LONG_ROWS: Shape = Shape(50_000, 768, 8);

#[derive(Deserialize)]
struct Summary {
    m: f64,
    sweep: Vec<Candidate>,
}

#[derive(Deserialize)]
struct Candidate {
    clusters: usize,
    objective: f64,
}

pub fn run(bench: &Bench) -> Result<()> {
    heading(
        "The default sweep",
        "`icc-knn cluster` over 2..10, with reading and every index, beside nine single k-means \
         fits in memory. The excess is over the best objective of ten starts iterated on all \
         rows, at the count where it is largest.",
        "Shape | icc-knn | Memory | scikit-learn | Against it | Excess objective",
    );
    measure(bench, SHAPE)?;
    measure(bench, LONG_ROWS)
}

fn measure(bench: &Bench, shape: Shape) -> Result<()> {
    let (inputs, programs) = (&bench.inputs, &bench.programs);
    let blobs = inputs.blobs(shape)?;
    let ours = programs.measure_cli("cluster {} --json", &[&blobs.path])?;
    let peer = programs.peer("with_sklearn.sweep", json!([blobs.path]))?;
    let Summary { m, sweep } = serde_json::from_str(&ours.output)?;

    // The optima are facts of the data that take long to find, so they are kept with it.
    let optima = inputs.cached(
        &format!("{}-optima-m{m:.4}.json", name(&blobs.path)),
        |file| {
            let points = standardised(&blobs)?;
            let optima = sweep.iter().map(|it| best_of_ten(&points, it.clusters, m));
            Ok(serde_json::to_writer(
                file,
                &optima.collect::<Result<Vec<_>>>()?,
            )?)
        },
    )?;
    let optima: Vec<f64> = serde_json::from_slice(&fs::read(optima)?)?;
    let excess = sweep
        .iter()
        .zip(optima)
        .map(|(it, best)| it.objective / best - 1.0);

    let (memory, lead) = (
        figure(ours.megabytes, " MB", ..),
        speedup(ours.seconds, &[peer], 2.0..),
    );
    row!(
        blobs.shape,
        time(ours.seconds),
        memory,
        time(peer),
        lead,
        percent(excess.reduce(f64::max), ..=0.1)
    );
    Ok(())
}

fn standardised(blobs: &Blobs) -> Result<Points> {
    let table = read_table(&blobs.path)?;
    let rows: Vec<usize> = (0..table.rows()).collect();
    Ok(Encoding::fit(&table, &rows, None, Scaling::Standard)?
        .encode(&table)?
        .points)
}

/// A given start turns off sampling and acceleration.
fn best_of_ten(points: &Points, clusters: usize, m: f64) -> Result<f64> {
    let (rows, fcm) = (points.block(), Settings::new(Method::Fcm).m(m));
    let seeding = fcm.clone().restarts(1).tolerance(0.0).max_iterations(1);
    (1..=10).try_fold(f64::INFINITY, |best, seed| {
        let start = seeding
            .clone()
            .seed(seed)
            .fit(&rows, clusters)?
            .centres()
            .clone();
        Ok(best.min(fcm.clone().start(start).fit(&rows, clusters)?.objective()))
    })
}
