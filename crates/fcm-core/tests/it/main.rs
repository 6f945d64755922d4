//! The clusterers against published and independently computed values, plain `f64` versions, and
//! the properties that all of them share.

mod bad_input;
mod hard_cases;
mod large;
mod plain;
mod properties;
mod reference_values;
#[path = "../../../icc-kernels/tests/support/streamed.rs"]
mod streamed;
mod twins;
mod wide;

use fcm_core::{Clustering, Linkage, Method, Points, Settings};
use icc_kernels::{random_stream, standard_normal};
use rand::RngExt;
use streamed::Streamed;

/// A labelled table.
struct Data {
    points: Points,
    classes: Vec<usize>,
}

impl Data {
    fn fixture(name: &str) -> Self {
        let path = format!("{}/../../fixtures/{name}.csv", env!("CARGO_MANIFEST_DIR"));
        let text = std::fs::read_to_string(path).unwrap();
        let (mut values, mut names, mut classes) = (Vec::new(), Vec::new(), Vec::new());
        for line in text.lines().skip(1) {
            let (numbers, name) = line.rsplit_once(',').unwrap();
            values.extend(numbers.split(',').map(|cell| cell.parse::<f32>().unwrap()));
            if !names.contains(&name) {
                names.push(name);
            }
            classes.push(names.iter().position(|known| *known == name).unwrap());
        }
        let columns = values.len() / classes.len();
        let points = Points::new(values, columns);
        Self { points, classes }
    }

    /// Round clusters of unit deviation around `centres`, their rows taking turns.
    fn blobs(centres: &Points, rows: usize, seed: u64) -> Self {
        let mut random = random_stream(seed, 1);
        let classes: Vec<usize> = (0..rows).map(|row| row % centres.rows()).collect();
        let mut points = centres.select(&classes);
        for value in points.values_mut() {
            *value += standard_normal(&mut random) as f32;
        }
        Self { points, classes }
    }

    /// The rows in the right cluster, under the best matching of three clusters to three classes.
    fn hits(&self, clustering: &Clustering) -> usize {
        let memberships = clustering.memberships(self.points.block());
        let largest = |row: &[f32]| (0..3).rev().max_by(|&a, &b| row[a].total_cmp(&row[b]));
        let hits = |matching: [usize; 3]| {
            let rows = memberships.iter().zip(&self.classes);
            rows.filter(|&(row, &class)| largest(row) == Some(matching[class]))
                .count()
        };
        let matchings = [
            [0, 1, 2],
            [0, 2, 1],
            [1, 0, 2],
            [1, 2, 0],
            [2, 0, 1],
            [2, 1, 0],
        ];
        matchings.into_iter().map(hits).max().unwrap()
    }
}

/// Points drawn uniformly from a cube.
fn uniform(rows: usize, columns: usize, range: std::ops::Range<f32>, seed: u64) -> Points {
    let mut random = random_stream(seed, 0);
    let values = (0..rows * columns).map(|_| random.random_range(range.clone()));
    Points::new(values.collect(), columns)
}

fn column(values: &[f32]) -> Points {
    Points::new(values.to_vec(), 1)
}

/// The defaults of every method and linkage.
fn every_method() -> impl Iterator<Item = (Method, Settings)> {
    let others = Linkage::ALL.into_iter().filter(|&it| it != Linkage::Ward);
    let methods = Method::ALL
        .into_iter()
        .chain(others.map(Method::Agglomerative));
    methods.map(|method| (method, Settings::new(method).shift_to_positive(true)))
}

fn sorted_sizes(clustering: &Clustering, points: &Points) -> Vec<usize> {
    let mut sizes = vec![0; clustering.clusters()];
    for label in clustering.labels(points.block()).into_iter().flatten() {
        sizes[label] += 1;
    }
    sizes.sort_unstable();
    sizes
}

fn bytes(clustering: &Clustering) -> Vec<u8> {
    bincode::serde::encode_to_vec(clustering, bincode::config::standard()).unwrap()
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
    pool.build().unwrap().install(work)
}

#[track_caller]
fn assert_close<A: Copy + Into<f64>>(
    found: &[A],
    expected: &[impl Copy + Into<f64>],
    within: f64,
    what: impl std::fmt::Debug,
) {
    assert_eq!(found.len(), expected.len(), "{what:?}");
    for (index, (&found, &expected)) in found.iter().zip(expected).enumerate() {
        let (found, expected): (f64, f64) = (found.into(), expected.into());
        assert!(
            (found - expected).abs() <= within,
            "{what:?}, value {index}: {found}, not {expected}"
        );
    }
}
