//! Generalised noise clustering against FCM (Wu, Wu and Jia 2013).

use anyhow::Result;
use fcm_core::{Clustering, Method, Points, Settings};
use icc::Index;
use icc_kernels::Spread;

use super::{
    data::{Folder, Labelled},
    generators::{self, Blobs},
    table::{Table, mean},
};

const SAMPLES: u64 = 20;

/// The paper's settings: m = 2, an absolute tolerance of 1e-5 and 100 iterations.
fn fit(method: Method, points: &Points, start: Points) -> Result<Clustering> {
    let (rows, clusters) = (points.block(), start.rows());
    let tolerance = 1e-5 / Spread::of(&rows)?.variance().sqrt();
    let settings = Settings::new(method)
        .m(2.0)
        .tolerance(tolerance)
        .max_iterations(100);
    Ok(settings.start(start).fit(&rows, clusters)?)
}

/// E: the squared largest singular value of two found centres less the true ones.
fn centre_error(found: &Clustering, truth: &[[f64; 2]]) -> f64 {
    let offset = |at: usize| f64::from(found.centres().values()[at]) - truth.as_flattened()[at];
    let [a, b, c, d] = std::array::from_fn(offset);
    (((a + d).hypot(b - c) + (a - d).hypot(b + c)) / 2.0).powi(2)
}

pub fn twelve_points() -> Result<Table> {
    let points = generators::twelve_points();
    let columns = [
        "u of the middle point",
        "u of the far point",
        "Centre error E",
    ];
    let mut table = Table::new("X12", "Method", columns);
    for (method, published) in [
        (Method::Fcm, "0.50 0.50 0.5872"),
        (Method::Pcm, ""),
        (Method::Nc, ""),
        (Method::Gnc, "0.21 0.03 0.0072"),
        (Method::Fgnc, "0.09 0.01 0"),
    ] {
        let found = fit(
            method,
            &points,
            Points::new(vec![0.07, 0.40, 0.36, 0.99], 2),
        )?;
        let memberships = found.memberships(points.block());
        let [middle, far] = [10, 11].map(|row| f64::from(memberships.row(row)[0]));
        let error = centre_error(&found, &[[-3.34, 0.0], [3.34, 0.0]]);
        table.add(
            method.name().to_uppercase(),
            published,
            [middle, far, error],
            4,
        );
    }
    Ok(table)
}

pub fn noisy_sets() -> Result<Table> {
    let methods = [Method::Fcm, Method::Gnc, Method::Fgnc];
    let names = methods.map(|method| method.name().to_uppercase());
    let mut table = Table::new("X500, Iris and Wine", "Measure", names);
    let errors: Result<Vec<_>> = methods.into_iter().map(mean_error_in_noise).collect();
    table.add("X500, centre error E", "", errors?, 3);

    let mut wine = Folder::fixture("wine")?;
    wine.points = Points::new(
        wine.points
            .iter()
            .flat_map(|row| [row[6], row[9]])
            .collect(),
        2,
    );
    for (label, data, start) in [
        (
            "Iris, rows right of 150",
            Folder::fixture("iris")?,
            [0, 50, 100],
        ),
        (
            "Wine columns 7 and 10, rows right of 178",
            wine,
            [0, 59, 130],
        ),
    ] {
        let hits: Result<Vec<_>> = methods
            .iter()
            .map(|&method| hits(method, &data, &start))
            .collect();
        table.add(label, "", hits?, 0);
    }
    Ok(table)
}

fn mean_error_in_noise(method: Method) -> Result<Option<f64>> {
    let error = |seed| {
        let blobs = Blobs::TWO_IN_NOISE.sample(seed).points;
        let points = generators::with_noise(&blobs, &[1.0..8.0, -4.0..4.0], 100, seed);
        let found = fit(method, &points, Points::new(vec![2.0, 1.0, 7.0, 1.0], 2))?;
        Ok(centre_error(&found, Blobs::TWO_IN_NOISE.centres))
    };
    Ok(mean((0..SAMPLES).map(error).collect::<Result<Vec<f64>>>()?))
}

fn hits(method: Method, data: &Labelled, start: &[usize]) -> Result<Option<f64>> {
    let found = fit(method, &data.points, data.points.select(start))?;
    let accuracy = data.score(&found, Index::Accuracy)?;
    Ok(accuracy.map(|share| share * data.classes.len() as f64))
}

#[test]
fn noise_methods_keep_their_centres_in_noise() {
    let table = twelve_points().unwrap();
    for (label, error) in [
        ("FCM", 0.5908),
        ("PCM", 2.849),
        ("NC", 0.0741),
        ("GNC", 0.0015),
        ("FGNC", 0.0007),
    ] {
        table.assert_near(label, 2, &[error], 1e-3_f64.max(1e-4 / error));
    }
    let table = noisy_sets().unwrap();
    table.assert_near("X500, centre error E", 0, &[0.15], 0.2);
    let errors = table.measured("X500, centre error E");
    assert!(errors[1..].iter().all(|&error| error < 0.1 * errors[0]));
}
