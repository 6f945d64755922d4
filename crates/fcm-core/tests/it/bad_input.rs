//! Every refusal names its cause.

use fcm_core::{Linkage, Method, Points, Settings, Source};

use crate::{Streamed, column, every_method, uniform};

#[track_caller]
fn assert_refused(settings: &Settings, rows: &dyn Source, clusters: usize, cause: &str) {
    let message = settings.fit(rows, clusters).unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn unusable_rows() {
    let twins = column(&[0.0, 0.0, 0.0, 5.0, 5.0, 5.0]);
    for (_, settings) in every_method() {
        let refused = |rows: &dyn Source, cause| assert_refused(&settings, rows, 3, cause);
        refused(
            &twins.block(),
            "3 clusters were asked for, but the number of distinct points is 2",
        );
        refused(&column(&[]).block(), "no rows");
        refused(&twins.block().weighted(Some(&[0.0; 6])), "no rows");
        refused(&column(&[0.0, 1e30, 1e31, 2e31]).block(), "scale them");
        refused(&column(&[0.0, 1e-30, 2e-30]).block(), "scale them");
        for bad in [f32::NAN, f32::INFINITY, -1.0] {
            let weights = [1.0, 1.0, 1.0, bad, 1.0, 1.0];
            refused(&twins.block().weighted(Some(&weights)), "row 4 has weight");
        }
        for bad in [f32::NAN, f32::NEG_INFINITY] {
            let mut rows = uniform(100, 5, 0.0..1.0, 0);
            rows.row_mut(76)[4] = bad;
            refused(&Streamed(rows.block()), "row 77, column 5 holds");
        }
    }
}

#[test]
fn unusable_settings() {
    let (rows, fcm) = (uniform(10, 2, 0.0..1.0, 0), Settings::default);
    let mfcm = |weights: &[f64]| Settings::new(Method::MFcm).column_weights(weights.to_vec());
    for (settings, cause) in [
        (fcm().m(1.0), "m is 1, but must be above 1"),
        (fcm().m(f64::NAN), "m is NaN"),
        (fcm().tolerance(f64::NAN), "the tolerance is NaN"),
        (fcm().tolerance(-1.0), "the tolerance is -1"),
        (fcm().restarts(0), "restarts is 0"),
        (fcm().seeding_candidates(0), "candidates is 0"),
        (fcm().max_iterations(0), "limit is 0"),
        (
            fcm().start(column(&[0.0, 1.0])),
            "is 2 × 1, but must be 2 × 2",
        ),
        (
            fcm().start(Points::new(vec![f32::NAN; 4], 2)),
            "start coordinate is NaN",
        ),
        (fcm().noise_distance(1.0), "does not apply to fcm"),
        (
            Settings::new(Method::Dpc).start(rows.select(&[0, 1])),
            "does not apply to dpc",
        ),
        (
            Settings::new(Method::Nc).noise_distance(0.0),
            "noise distance is 0",
        ),
        (mfcm(&[1.0]), "column weights is 1, but must be 2"),
        (mfcm(&[1.0, 0.0]), "a column weight is 0"),
    ] {
        assert_refused(&settings, &rows.block(), 2, cause);
    }
    assert_refused(&fcm(), &rows.block(), 0, "clusters is 0");
    let message = "cmeans".parse::<Method>().unwrap_err().to_string();
    assert!(
        message.contains("\"cmeans\"; choose one of fcm, kmeans"),
        "{message}"
    );
}

#[test]
fn jwfcm_names_a_column_that_is_not_positive() {
    let rows = Points::new(vec![0.0, 1.0, 2.0, 0.0, 3.0, -4.0, 0.0, 5.0, 6.0], 3);
    let cause = "column 3 goes down to -4";
    assert_refused(&Settings::new(Method::JwFcm), &rows.block(), 2, cause);
}

#[test]
fn sizes_beyond_a_method() {
    let long = uniform(500_001, 1, 0.0..1.0, 0);
    for (method, cause) in [
        (Method::Dpc, "at most 500000 rows, not 500001"),
        (Method::Agglomerative(Linkage::Ward), "at most 200000 rows"),
        (
            Method::Agglomerative(Linkage::Average),
            "at most 30000 rows",
        ),
    ] {
        assert_refused(&Settings::new(method), &long.block(), 2, cause);
    }
    let wide = uniform(4, 1025, 0.0..1.0, 0);
    for method in [Method::Gk, Method::Gg, Method::MFcm] {
        assert_refused(
            &Settings::new(method),
            &wide.block(),
            2,
            "at most 1024 columns",
        );
    }
}
