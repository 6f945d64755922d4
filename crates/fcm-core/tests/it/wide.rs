//! Many columns and clusters, as with embeddings.

use fcm_core::{Method, Points, Settings, automatic_m, step};
use icc_kernels::{Pass, Rule, Weighting};

use crate::{Data, Streamed, assert_close, bytes, on_threads, uniform};

const COLUMNS: usize = 64;
const CLUSTERS: usize = 100;
/// Enough to make the fit costly.
const ROWS: usize = 6000;

#[test]
fn one_start_with_exchanges_finds_every_cluster_large_or_small() {
    let centres = uniform(CLUSTERS, COLUMNS, -2.0..2.0, 0);
    // Half of the clusters have a tenth as many rows as the others.
    let turns = (0..10)
        .flat_map(|_| 0..CLUSTERS / 2)
        .chain(CLUSTERS / 2..CLUSTERS);
    let rows = Data::blobs(&centres.select(&Vec::from_iter(turns)), ROWS, 0).points;
    for method in [Method::KMeans, Method::Fcm] {
        let objective =
            |settings: Settings| settings.fit(&rows.block(), CLUSTERS).unwrap().objective();
        let optimum = objective(Settings::new(method).start(centres.clone()));
        for seed in 0..3 {
            let found = objective(Settings::new(method).seed(seed));
            assert_close(&[found / optimum], &[1.0], 1e-4, (method, seed));
        }
    }
}

#[test]
fn the_automatic_m_keeps_centres_apart_when_one_direction_dominates() {
    let mut centres = uniform(CLUSTERS, COLUMNS, -2.0..2.0, 0);
    for cluster in 0..CLUSTERS {
        centres.row_mut(cluster)[0] = if cluster % 2 == 0 { 20.0 } else { -20.0 };
    }
    let rows = Data::blobs(&centres, ROWS, 0).points;
    let coinciding = |m: Option<f64>| {
        let found = Settings::new(Method::Fcm).m(m).fit(&rows.block(), CLUSTERS);
        found.unwrap().coincident_centres().len()
    };
    assert!(coinciding(Some(automatic_m(&rows.block()).unwrap())) > 0);
    assert_eq!(coinciding(None), 0);
}

#[test]
fn costly_fits_agree_across_threads_and_with_a_stream() {
    let rows = Data::blobs(&uniform(CLUSTERS, COLUMNS, -2.0..2.0, 0), ROWS, 0).points;
    let fuzzy = [None, Some(1.2)].map(|m| Settings::new(Method::Fcm).m(m));
    for settings in fuzzy
        .into_iter()
        .chain([Settings::new(Method::KMeans).restarts(2)])
    {
        let fit = |threads| on_threads(threads, || settings.fit(&rows.block(), CLUSTERS).unwrap());
        let found = fit(1);
        assert!(bytes(&found) == bytes(&fit(3)));
        let streamed = settings.fit(&Streamed(rows.block()), CLUSTERS).unwrap();
        assert_close(
            &[streamed.objective() / found.objective()],
            &[1.0],
            1e-4,
            &settings,
        );
    }
}

#[test]
fn a_fit_that_starts_at_reduced_precision_ends_at_full() {
    let centres = uniform(CLUSTERS, COLUMNS, -2.0..2.0, 0);
    let (rows, m) = (Data::blobs(&centres, 2000, 0).points, 1.25);
    let start = rows.select(&Vec::from_iter(0..CLUSTERS));
    let found = Settings::new(Method::Fcm).m(m).start(start).tolerance(1e-6);
    let found = found.fit(&rows.block(), CLUSTERS).unwrap();
    let sums = Pass::new(found.centres(), Rule::Fuzzy { m }).sums(rows.block(), Weighting::Powered);
    assert!(found.converged() && step(found.centres(), &sums).shift < 2e-5);
}

#[test]
fn as_many_distinct_rows_as_clusters_become_the_centres() {
    let distinct = uniform(CLUSTERS, COLUMNS, -2.0..2.0, 0);
    let rows = Points::new(distinct.values().repeat(ROWS / CLUSTERS), COLUMNS);
    for method in [Method::KMeans, Method::Fcm] {
        let found = Settings::new(method).fit(&rows.block(), CLUSTERS).unwrap();
        assert!(found.converged() && found.objective() < 1e-5, "{method}");
    }
}

#[test]
fn many_empty_clusters_each_take_a_row_of_their_own() {
    let rows = uniform(500, COLUMNS, -2.0..2.0, 0);
    let twice = Points::new(rows.values().repeat(2), COLUMNS);
    let settings = Settings::new(Method::KMeans).start(Points::zeros(CLUSTERS, COLUMNS));
    let found = settings
        .max_iterations(1)
        .fit(&twice.block(), CLUSTERS)
        .unwrap();
    let mut farthest: Vec<&[f32]> = rows.iter().collect();
    let norm = |row: &[f32]| row.iter().map(|x| x * x).sum::<f32>();
    farthest.sort_by(|a, b| norm(b).total_cmp(&norm(a)));
    assert_eq!(
        Vec::from_iter(found.centres().iter().skip(1)),
        farthest[..CLUSTERS - 1]
    );
}
