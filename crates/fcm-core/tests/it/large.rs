//! Starts on many clusters, and inputs large enough to be sampled.

use fcm_core::{Method, Points, Settings};

use crate::{Data, Streamed, assert_close, bytes, column, every_method, on_threads, uniform};

/// More than are ever taken whole.
const ROWS: usize = 40_000;

#[test]
fn default_starts_find_all_of_thirty_close_clusters() {
    let mut centres = uniform(30, 2, -0.7..0.7, 0);
    for (index, centre) in centres.values_mut().chunks_mut(2).enumerate() {
        centre[0] += 5.5 * (index % 6) as f32;
        centre[1] += 5.5 * (index / 6) as f32;
    }
    let rows = Data::blobs(&centres, 3000, 0).points;
    for method in [Method::Fcm, Method::KMeans] {
        let objective = |settings: Settings| settings.fit(&rows.block(), 30).unwrap().objective();
        let optimum = objective(Settings::new(method).start(centres.clone()));
        for seed in 0..4 {
            let found = objective(Settings::new(method).seed(seed));
            assert_close(&[found / optimum], &[1.0], 1e-3, (method, seed));
        }
    }
}

#[test]
fn sampled_starts_do_as_well_as_plain_runs_whether_or_not_the_count_fits() {
    let rows = Data::blobs(&uniform(4, 5, -6.0..6.0, 1), ROWS, 1).points;
    for method in [Method::Fcm, Method::KMeans] {
        for found in Settings::new(method)
            .fit_each(&rows.block(), &[2, 4, 7])
            .unwrap()
        {
            let clusters = found.clusters();
            let plain = |first: usize| {
                let start = rows.select(&(first..first + clusters).collect::<Vec<_>>());
                Settings::new(method)
                    .start(start)
                    .fit(&rows.block(), clusters)
                    .unwrap()
                    .objective()
            };
            let best = (0..4).map(plain).fold(f64::MAX, f64::min);
            assert!(
                found.converged() && found.objective() < 1.001 * best,
                "{method} {clusters}: {} against {best}",
                found.objective()
            );
        }
    }
}

#[test]
fn the_shorter_sample_of_long_rows_still_holds_a_rare_cluster() {
    let centres = uniform(5, 256, -1.0..1.0, 2);
    let mut rows = Data::blobs(&centres.select(&[0, 1, 2, 3]), 20_000, 2).points;
    let rare = Data::blobs(&centres.select(&[4]), 200, 3).points;
    rare.iter().for_each(|row| rows.push(row));
    let objective = |settings: Settings| settings.fit(&rows.block(), 5).unwrap().objective();
    let optimum = objective(Settings::new(Method::KMeans).start(centres));
    let found = objective(Settings::new(Method::KMeans));
    assert_close(&[found / optimum], &[1.0], 1e-4, "objective");
}

#[test]
fn the_whole_source_decides_between_optima_that_a_sample_cannot_tell_apart() {
    // Three centres for four corners: merging the pair across the shortest side is best, by 0.6%.
    let corners = Points::new(vec![0.0, 0.0, 0.0, 20.0, 20.1, -0.03, 20.1, 20.03], 2);
    let rows = Data::blobs(&corners, 4 * ROWS, 0).points;
    for seed in 0..6 {
        let found = Settings::new(Method::KMeans)
            .seed(seed)
            .fit(&rows.block(), 3)
            .unwrap();
        assert_close(found.centres().row(0), &[0.0, 10.0], 0.1, seed);
    }
}

#[test]
fn leaps_reach_the_plain_answer_in_far_fewer_iterations() {
    let rows = Data::blobs(&Points::zeros(1, 3), 5000, 0).points;
    let settings = Settings::new(Method::Fcm).restarts(1).max_iterations(5000);
    let seeded = settings
        .clone()
        .max_iterations(1)
        .fit(&rows.block(), 2)
        .unwrap();
    let plain = settings
        .clone()
        .start(seeded.centres().clone())
        .fit(&rows.block(), 2)
        .unwrap();
    let fast = settings.fit(&rows.block(), 2).unwrap();
    assert!(fast.converged() && 4 * fast.iterations() < plain.iterations());
    assert!(fast.objective() < plain.objective() * (1.0 + 1e-6));
}

#[test]
fn a_few_far_rows_are_not_lost_in_the_sample() {
    let mut rows = uniform(5 * ROWS, 1, 0.0..1.0, 0);
    rows.values_mut()[777] = 1000.0;
    let mut rare = Points::zeros(5 * ROWS, 1);
    rare.values_mut()[500..502].copy_from_slice(&[1e-3, 1e3]);
    for seed in 0..4 {
        let fit = |rows: &Points, clusters| {
            Settings::default()
                .seed(seed)
                .restarts(1)
                .fit(&rows.block(), clusters)
                .unwrap()
        };
        assert_close(fit(&rows, 2).centres().values(), &[0.5, 1000.0], 0.01, seed);
        assert_eq!(fit(&rare, 3).centres(), &column(&[0.0, 1e-3, 1e3]));
    }
}

#[test]
fn sampled_fits_agree_across_threads_and_with_a_stream() {
    let centres = Points::new(vec![20.0, 20.0, 30.0, 40.0, 40.0, 25.0], 2);
    let rows = Data::blobs(&centres, ROWS, 0).points;
    let is_linear = |method: Method| method.has_centres() || method == Method::Divisive;
    for (method, settings) in every_method().filter(|(method, _)| is_linear(*method)) {
        let settings = settings.restarts(2);
        let fit = |threads| on_threads(threads, || settings.fit(&rows.block(), 3).unwrap());
        let (found, streamed) = (fit(1), settings.fit(&Streamed(rows.block()), 3).unwrap());
        assert!(bytes(&found) == bytes(&fit(3)), "{method}");
        assert_close(found.centres().values(), centres.values(), 0.05, method);
        assert_close(
            streamed.centres().values(),
            found.centres().values(),
            1e-3,
            method,
        );
    }
}
