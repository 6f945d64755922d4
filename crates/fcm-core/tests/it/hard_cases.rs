//! Small inputs on which clusterers commonly fail.

use fcm_core::{Error, Method, Points, Settings, distinct_points};

use crate::{Data, assert_close, column, every_method, uniform};

#[test]
fn repeated_corners_are_their_own_centres() {
    let corners = Points::new(
        (0..100)
            .map(|at| f32::from(at / 10 + at % 10 == 9))
            .collect(),
        10,
    );
    let rows = corners.select(&(0..20).map(|row| row % 10).collect::<Vec<_>>());
    for (method, settings) in every_method() {
        match settings.fit(&rows.block(), 10) {
            Err(Error::NoCovariance) => assert_eq!(method, Method::MFcm),
            fit => assert_close(
                fit.unwrap().centres().values(),
                corners.values(),
                1e-5,
                method,
            ),
        }
    }
}

#[test]
fn a_fuzzifier_near_one_gives_no_nan() {
    let rows = column(&[0.0, 1.0, 10.0, 11.0]);
    for (method, settings) in every_method() {
        let clustering = settings.m(1.001).fit(&rows.block(), 2).unwrap();
        let memberships = clustering.memberships(rows.block());
        assert!(
            memberships.values().iter().all(|u| u.is_finite()),
            "{method}"
        );
        assert_close(clustering.centres().values(), &[0.5, 10.5], 1e-5, method);
    }
}

#[test]
fn a_large_offset_still_converges() {
    let mut iris = Data::fixture("iris");
    iris.points
        .values_mut()
        .iter_mut()
        .for_each(|value| *value += 1e4);
    let clustering = Settings::new(Method::Fcm)
        .fit(&iris.points.block(), 3)
        .unwrap();
    assert!(clustering.converged());
    assert_eq!(iris.hits(&clustering), 134);
}

#[test]
fn identical_rows_make_one_cluster() {
    for rows in [1, 70] {
        let rows = Points::new([3.0, -1.0, 0.0, 7.0].repeat(rows), 4);
        for (method, settings) in every_method().filter(|(method, _)| *method != Method::MFcm) {
            let clustering = settings.fit(&rows.block(), 1).unwrap();
            assert_close(clustering.centres().values(), rows.row(0), 1e-6, method);
            assert_eq!(clustering.labels(rows.block())[0], Some(0), "{method}");
            assert!(clustering.converged(), "{method}");
        }
    }
}

#[test]
fn distinct_points_ignore_weightless_rows_and_the_sign_of_zero() {
    let rows = column(&[0.0, -0.0, 5.0, 7.0, 9.0]);
    let rows = rows.block().weighted(Some(&[1.0, 1.0, 2.0, 0.0, 1.0]));
    assert_eq!(
        [2, 9].map(|cap| distinct_points(&rows, cap).unwrap()),
        [2, 3]
    );
}

#[test]
fn a_weightless_row_gets_no_centre() {
    let rows = column(&[1.0, 5.0, 100.0]);
    for (method, settings) in every_method().filter(|(method, _)| *method != Method::MFcm) {
        let clustering = settings.fit(&rows.block().weighted(Some(&[1.0, 1.0, 0.0])), 2);
        assert_close(
            clustering.unwrap().centres().values(),
            &[1.0, 5.0],
            1e-6,
            method,
        );
    }
}

#[test]
fn tolerance_zero_runs_every_iteration() {
    let rows = column(&[1.0, 2.0, 10.0, 11.0]);
    for (method, settings) in every_method().filter(|(method, _)| method.has_centres()) {
        let clustering = settings
            .tolerance(0.0)
            .max_iterations(37)
            .fit(&rows.block(), 2)
            .unwrap();
        assert_eq!(
            (clustering.iterations(), clustering.converged()),
            (37, false),
            "{method}"
        );
    }
}

#[test]
fn an_early_stop_reports_the_objective_of_its_own_centres() {
    let rows = uniform(500, 2, 0.0..1.0, 0);
    for iterations in [2, 7, 9] {
        let settings = Settings::new(Method::Fcm).max_iterations(iterations);
        let clustering = settings.fit(&rows.block(), 9).unwrap();
        let mut objective = 0.0;
        for (row, shares) in rows.iter().zip(clustering.memberships(rows.block()).iter()) {
            for (centre, share) in clustering.centres().iter().zip(shares) {
                objective += f64::from(share * share * icc_kernels::squared_distance(row, centre));
            }
        }
        assert_eq!(
            (clustering.iterations(), clustering.converged()),
            (iterations, false)
        );
        assert_close(
            &[clustering.objective() / objective],
            &[1.0],
            1e-6,
            iterations,
        );
    }
}

#[test]
fn an_empty_cluster_takes_the_farthest_row_that_has_company() {
    let rows = column(&[0.0, 1.0, 5.0, 40.0]);
    let settings = Settings::new(Method::KMeans).start(column(&[0.0, 60.0, 1000.0]));
    let clustering = settings.fit(&rows.block(), 3).unwrap();
    assert_eq!(clustering.centres().values(), [0.5, 40.0, 5.0]);
}

#[test]
fn a_fuzzy_cluster_without_weight_keeps_its_centre() {
    let rows = column(&[0.0, 1.0, 10.0, 11.0]);
    for method in [Method::Fcm, Method::Gk, Method::Gg] {
        let settings = Settings::new(method)
            .m(1.01)
            .start(column(&[0.0, 10.0, 1e4]));
        let clustering = settings.fit(&rows.block(), 3).unwrap();
        assert_close(
            clustering.centres().values(),
            &[0.5, 10.5, 1e4],
            1e-5,
            method,
        );
    }
}

#[test]
fn constant_and_repeated_columns_do_not_break_a_covariance() {
    let mut data = Data::blobs(
        &Points::new(vec![0.0, 0.0, 12.0, 0.0, 0.0, 12.0], 2),
        150,
        0,
    );
    let widen = |row: &[f32]| [row[0], row[1], 4.0, row[0] + row[1], row[0]];
    data.points = Points::new(data.points.iter().flat_map(widen).collect(), 5);
    for (method, settings) in every_method() {
        let clustering = settings.fit(&data.points.block(), 3).unwrap();
        assert_eq!(data.hits(&clustering), 150, "{method:?}");
    }
}

#[test]
fn more_columns_than_rows_are_clustered() {
    let data = Data::blobs(&uniform(3, 40, 0.0..30.0, 0), 18, 0);
    for (method, settings) in every_method() {
        let clustering = settings.fit(&data.points.block(), 3).unwrap();
        let memberships = clustering.memberships(data.points.block());
        assert!(
            memberships.values().iter().all(|u| u.is_finite()),
            "{method:?}"
        );
        // The pseudo-inverse of so few rows leaves out the very axes that part them.
        assert!(
            method == Method::MFcm || data.hits(&clustering) == 18,
            "{method:?}"
        );
    }
}

#[test]
fn mfcm_column_weights_choose_the_column_that_parts_the_rows() {
    let corners = Points::new(vec![0.0, 0.0, 0.0, 9.0, 9.0, 0.0, 9.0, 9.0], 2);
    let rows = Data::blobs(&corners, 400, 0).points;
    for (weights, parted) in [(vec![20.0, 1.0], 0), (vec![1.0, 20.0], 1)] {
        let start = Points::new(vec![0.0, 0.0, 9.0, 9.0], 2);
        let settings = Settings::new(Method::MFcm)
            .column_weights(weights)
            .start(start);
        let clustering = settings.fit(&rows.block(), 2).unwrap();
        let gap = |column: usize| {
            clustering.centres().row(1)[column] - clustering.centres().row(0)[column]
        };
        assert_close(&[gap(parted), gap(1 - parted)], &[9.0, 0.0], 0.5, parted);
    }
}
