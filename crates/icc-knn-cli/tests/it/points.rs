//! Generated points for the tests of `cluster` and `score`.

use icc_kernels::{random_stream, standard_normal};
use rand::RngExt;
use serde_json::Value;

/// Round blobs in turn, on a grid whose spacing is ten deviations.
pub fn blobs(clusters: usize, rows_each: usize, seed: u64) -> Vec<Vec<f64>> {
    let mut random = random_stream(seed, 0);
    let width = (clusters as f64).sqrt().ceil() as usize;
    let point = |row: usize| {
        let (across, up) = (row % clusters % width, row % clusters / width);
        // Staggered, so that no two centres tie for their number.
        let mean = [10.0 * across as f64 + 2.0 * up as f64, 10.0 * up as f64];
        mean.map(|mean| mean + standard_normal(&mut random))
            .to_vec()
    };
    (0..clusters * rows_each).map(point).collect()
}

pub fn uniform(rows: usize, columns: usize) -> Vec<Vec<f64>> {
    let mut random = random_stream(0, 0);
    (0..rows)
        .map(|_| (0..columns).map(|_| random.random()).collect())
        .collect()
}

/// A file with the header `x1,x2,…`.
pub fn csv(rows: impl IntoIterator<Item = Vec<f64>>) -> String {
    let mut rows = rows.into_iter().peekable();
    let header: Vec<_> = (1..=rows.peek().unwrap().len())
        .map(|column| format!("x{column}"))
        .collect();
    let lines = rows.map(|row| row.iter().map(|value| format!("{value:?}")).collect());
    [header]
        .into_iter()
        .chain(lines)
        .map(|cells: Vec<String>| cells.join(",") + "\n")
        .collect()
}

pub fn centers(summary: &Value) -> Vec<Vec<f64>> {
    serde_json::from_value(summary["centers"].clone()).unwrap()
}

/// Equal to about three digits.
#[track_caller]
pub fn close(found: &[f64], expected: &[f64]) {
    let agree = |(found, expected): (&f64, &f64)| (found - expected).abs() <= 1e-3 * expected.abs();
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(agree),
        "{found:?}, expected {expected:?}"
    );
}
