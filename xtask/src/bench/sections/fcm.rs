//! One iteration of fuzzy c-means.

use anyhow::Result;
use fcm_core::{Method, Settings};
use icc_kernels::simd::{level_name, levels};
use serde_json::json;

use crate::{
    bench::{
        Bench,
        inputs::{Blobs, Shape},
        probe::Probe,
        table::{cells, figure, heading, row, speedup, time},
    },
    shell::read,
};

/// With the targets at m = 2 and at other m.
pub const HEADLINES: [(Shape, [f64; 2]); 3] = [
    (Shape(1_000_000, 4, 8), [100.0, 70.0]),
    (Shape(200_000, 16, 32), [100.0, 70.0]),
    (Shape(50_000, 128, 64), [20.0, 14.0]),
];
/// An m whose powers have no short cut.
const ODD_M: f64 = 1.7;
/// Past this many multiplications, peers without a matrix product take many seconds.
const PRODUCTS_ONLY: usize = 1_000_000_000;
const COLUMNS: &str =
    "Shape | m | icc-knn | GFLOP/s | scikit-fuzzy | fuzzy-c-means | e1071 | Against the fastest";

pub fn run(bench: &Bench) -> Result<()> {
    heading(
        "One FCM iteration",
        "Through Rust. The difference between a longer and a shorter fit, so without set-up. \
         GFLOP/s counts 4 operations per row, column and cluster, and nothing for memberships.",
        COLUMNS,
    );
    let mut measured = Vec::new();
    for (shape, [at_two, elsewhere]) in HEADLINES {
        for (m, target) in [(2.0, at_two), (1.25, elsewhere), (ODD_M, elsewhere)] {
            let blobs = bench.inputs.blobs(shape)?;
            measured.push((compare(bench, &blobs, m, target)?, blobs, m));
        }
    }

    let others: Vec<_> = levels()
        .iter()
        .map(|it| it.0)
        .filter(|&it| it != level_name())
        .collect();
    if !others.is_empty() {
        heading(
            "One FCM iteration on other instruction sets",
            "Chosen with `ICC_KNN_SIMD`. The peers keep the best instructions there are.",
            &format!(
                "Shape | m | {}",
                cells(&others, |it| format!("{it} | Against the fastest"))
            ),
        );
        for (peers, blobs, m) in measured.into_iter().filter(|it| it.2 != ODD_M) {
            let mut probe = Probe::Iteration(blobs.clone(), m).command(bench)?;
            let seconds = |level| Ok(read(probe.env("ICC_KNN_SIMD", level))?.parse()?);
            let ours: Vec<f64> = others.iter().map(seconds).collect::<Result<_>>()?;
            let cell = |ours| format!("{} | {}", time(ours), speedup(ours, &peers, ..));
            row!(blobs.shape, m, cells(ours, cell));
        }
    }

    heading(
        "One FCM iteration on odd shapes",
        "On the largest, only the peer with a matrix product is run.",
        COLUMNS,
    );
    for columns in [1, 3, 17, 100, 1000] {
        for (clusters, m) in [(2, 2.0), (7, 2.0), (7, ODD_M), (500, 2.0)] {
            compare(
                bench,
                &bench.inputs.blobs(Shape(10_000, columns, clusters))?,
                m,
                10.0,
            )?;
        }
    }
    Ok(())
}

/// Prints a row, and returns the peers' seconds.
fn compare(bench: &Bench, blobs: &Blobs, m: f64, target: f64) -> Result<[Option<f64>; 3]> {
    let Shape(rows, columns, clusters) = blobs.shape;
    let settings = Settings::new(Method::Fcm).m(m);
    let ours = bench
        .timer
        .iteration(settings, &blobs.points()?, clusters)?;
    let (programs, path, products) = (&bench.programs, &blobs.path, rows * columns * clusters);
    let mut peers = [None; 3];
    peers[1] =
        programs.fuzzy_c_means("with_fcmeans.iteration", json!([path, clusters, m, "FCM"]))?;
    if products < PRODUCTS_ONLY {
        peers[0] = programs.peer("with_skfuzzy.iteration", json!([path, clusters, m]))?;
        peers[2] = programs.e1071_seconds("iteration", blobs, m)?;
    }
    let rate = figure(4e-9 * products as f64 / ours, "", ..);
    row!(
        blobs.shape,
        m,
        time(ours),
        rate,
        cells(peers, time),
        speedup(ours, &peers, target..)
    );
    Ok(peers)
}
