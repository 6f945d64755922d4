//! Values computed with NumPy, SciPy, scikit-learn and e1071.

use fcm_core::{Clustering, Linkage, Method, Points, Settings, WeightSearch, automatic_m};

use crate::{Data, assert_close, sorted_sizes};

const IRIS_START: [usize; 3] = [0, 50, 100];
const WINE_START: [usize; 3] = [0, 59, 130];

fn from_rows(data: &Data, settings: Settings, rows: [usize; 3]) -> Clustering {
    let settings = settings.m(2.0).start(data.points.select(&rows));
    settings.fit(&data.points.block(), 3).unwrap()
}

fn iris(method: Method) -> (Data, Clustering) {
    let (iris, settings) = (Data::fixture("iris"), Settings::new(method));
    let clustering = match method.has_centres() {
        true => from_rows(&iris, settings, IRIS_START),
        false => settings.fit(&iris.points.block(), 3).unwrap(),
    };
    (iris, clustering)
}

fn partition_coefficient(points: &Points, clusters: usize, m: Option<f64>) -> (f32, bool) {
    let settings = Settings::new(Method::Fcm).m(m).restarts(3);
    let clustering = settings.fit(&points.block(), clusters).unwrap();
    let memberships = clustering.memberships(points.block());
    let squares: f32 = memberships.values().iter().map(|u| u * u).sum();
    (squares / points.rows() as f32, clustering.collapsed())
}

#[test]
fn kmeans_on_iris() {
    let (iris, clustering) = iris(Method::KMeans);
    assert_close(&[clustering.objective()], &[78.8514], 1e-4, "squared error");
    assert_eq!(sorted_sizes(&clustering, &iris.points), [38, 50, 62]);
    assert_eq!(iris.hits(&clustering), 134);
}

#[test]
fn fcm_on_iris() {
    let (iris, clustering) = iris(Method::Fcm);
    let centres = [
        [5.004, 3.414, 1.483, 0.254],
        [5.889, 2.761, 4.364, 1.397],
        [6.775, 3.052, 5.647, 2.054],
    ];
    let seeded = Settings::new(Method::Fcm)
        .fit(&iris.points.block(), 3)
        .unwrap();
    for clustering in [clustering, seeded] {
        assert_close(
            clustering.centres().values(),
            centres.as_flattened(),
            1e-3,
            "centres",
        );
        assert_close(&[clustering.objective()], &[60.5057], 1e-4, "objective");
        assert_eq!((iris.hits(&clustering), clustering.m()), (134, Some(2.0)));
        assert!(clustering.converged() && !clustering.collapsed());
        assert_eq!(clustering.coincident_centres(), []);
    }
}

#[test]
fn wine_collapses_just_above_the_critical_fuzzifier() {
    let mut wine = Data::fixture("wine").points;
    for column in 0..wine.columns() {
        let values: Vec<f32> = wine.iter().map(|row| row[column]).collect();
        let mean = values.iter().sum::<f32>() / 178.0;
        let variance = values.iter().map(|x| (x - mean).powi(2)).sum::<f32>() / 178.0;
        for (row, value) in values.iter().enumerate() {
            wine.row_mut(row)[column] = (value - mean) / variance.sqrt();
        }
    }
    assert_eq!(automatic_m(&wine.block()).unwrap(), 2.0);
    let (apart, together) = (
        partition_coefficient(&wine, 3, None),
        partition_coefficient(&wine, 3, Some(1.1 * 3.5237)),
    );
    assert_close(
        &[apart.0, together.0],
        &[0.476, 0.3333],
        1e-3,
        "partition coefficient",
    );
    assert_eq!((apart.1, together.1), (false, true));
}

#[test]
fn digits_collapse_at_two_but_not_at_the_automatic_fuzzifier() {
    let digits = Data::fixture("digits").points;
    assert_close(
        &[automatic_m(&digits.block()).unwrap()],
        &[1.2132],
        1e-4,
        "m",
    );
    let (apart, together) = (
        partition_coefficient(&digits, 10, None),
        partition_coefficient(&digits, 10, Some(2.0)),
    );
    assert_close(&[apart.0], &[0.71], 0.01, "automatic m");
    assert_close(&[together.0], &[0.1], 1e-4, "m = 2");
    assert_eq!((apart.1, together.1), (false, true));
    let clustering = Settings::new(Method::Fcm).fit(&digits.block(), 10).unwrap();
    assert_eq!(clustering.coincident_centres(), []);
}

#[test]
fn fkcn_gk_and_gg_on_iris() {
    for (method, hits, cluster, centre) in [
        (Method::Fkcn, 134, 2, [6.851, 3.075, 5.735, 2.066]),
        (Method::Gk, 135, 1, [6.128, 2.802, 4.510, 1.402]),
        (Method::Gg, 145, 1, [5.909, 2.776, 4.189, 1.292]),
    ] {
        let (iris, clustering) = iris(method);
        assert_eq!(iris.hits(&clustering), hits, "{method}");
        assert_close(clustering.centres().row(cluster), &centre, 1e-3, method);
        match method {
            Method::Fkcn => assert_eq!(clustering.iterations(), 100),
            _ => assert!(clustering.converged()),
        }
    }
}

#[test]
fn hierarchies_on_iris() {
    for (linkage, height, sizes) in [
        (Linkage::Single, 1.6401, [2, 50, 98]),
        (Linkage::Complete, 7.0852, [28, 50, 72]),
        (Linkage::Average, 4.0627, [36, 50, 64]),
        (Linkage::Ward, 32.4476, [36, 50, 64]),
    ] {
        let (iris, clustering) = iris(Method::Agglomerative(linkage));
        let last = clustering.merges().unwrap()[148];
        assert_close(&[last.height, last.size], &[height, 150.0], 1e-4, linkage);
        assert_eq!(sorted_sizes(&clustering, &iris.points), sizes, "{linkage}");
    }
    let (iris, clustering) = iris(Method::Divisive);
    assert_eq!(sorted_sizes(&clustering, &iris.points), [38, 53, 59]);
    assert_close(&[clustering.objective()], &[84.204], 1e-3, "squared error");
    let sizes: Vec<f64> = clustering
        .merges()
        .unwrap()
        .iter()
        .map(|merge| merge.size)
        .collect();
    assert_eq!(sizes, [97.0, 150.0]);
}

#[test]
fn density_peaks_on_iris() {
    let (iris, clustering) = iris(Method::Dpc);
    assert_close(&[clustering.cutoff().unwrap()], &[0.3162], 1e-4, "cutoff");
    assert_eq!(iris.hits(&clustering), 136);
}

#[test]
fn density_peaks_follow_spirals() {
    let classes: Vec<usize> = (0..300).map(|row| row / 100).collect();
    let point = |row: usize| {
        let turn = 1.5 + 6.0 * ((row % 100) as f32 / 100.0).powf(0.8);
        let angle = turn + std::f32::consts::TAU * (row / 100) as f32 / 3.0;
        [turn * angle.cos(), turn * angle.sin()]
    };
    let points = Points::new((0..300).flat_map(point).collect(), 2);
    let fit = |method| Settings::new(method).fit(&points.block(), 3).unwrap();
    let (peaks, means) = (fit(Method::Dpc), fit(Method::KMeans));
    let spirals = Data { points, classes };
    assert_eq!(spirals.hits(&peaks), 300);
    assert!(spirals.hits(&means) < 150);
}

#[test]
fn mfcm_beats_fcm_on_iris_and_wine() {
    for (name, fcm, mfcm) in [("iris", 134, 147), ("wine", 125, 172)] {
        let data = Data::fixture(name);
        let fit = |settings: Settings| settings.fit(&data.points.block(), 3).unwrap();
        let whitened = fit(Settings::new(Method::MFcm));
        assert_eq!(
            data.hits(&fit(Settings::new(Method::Fcm).m(1.25))),
            fcm,
            "{name}"
        );
        assert_eq!(
            (data.hits(&whitened), whitened.m()),
            (mfcm, Some(1.25)),
            "{name}"
        );
        assert!(whitened.converged());
    }
}

#[test]
fn jwfcm_on_wine() {
    let wine = Data::fixture("wine");
    for (search, cost, within) in [
        (WeightSearch::Exact, 356.04, 0.01),
        (WeightSearch::Genetic, 356.1, 0.2),
    ] {
        let settings = Settings::new(Method::JwFcm).weight_search(search);
        let clustering = from_rows(&wine, settings, WINE_START);
        assert_close(&[clustering.objective()], &[cost], within, search);
        assert_eq!(wine.hits(&clustering), 171, "{search}");
        let total: f32 = clustering.column_weights().unwrap().iter().sum();
        assert_close(&[total], &[1.0], 1e-6, search);
    }
}

#[test]
fn noise_methods_on_twelve_points() {
    let xs = [
        -5.0, -3.34, -3.34, -3.34, -1.67, 0.0, 1.67, 3.34, 3.34, 3.34, 5.0, 0.0,
    ];
    let ys = [
        0.0, 1.67, 0.0, -1.67, 0.0, 0.0, 0.0, 1.67, 0.0, -1.67, 0.0, 10.0,
    ];
    let points = Points::new(
        xs.into_iter().zip(ys).flat_map(<[f32; 2]>::from).collect(),
        2,
    );
    for (method, scale, [x, y], memberships, noise) in [
        (Method::Fcm, None, [2.985, 0.544], [0.5, 0.5], &[][..]),
        (
            Method::Pcm,
            Some(7.881),
            [2.146, 0.019],
            [0.631, 0.070],
            &[],
        ),
        (
            Method::Nc,
            Some(27.774),
            [3.148, 0.086],
            [0.424, 0.170],
            &[11],
        ),
        (
            Method::Gnc,
            Some(7.881),
            [3.313, 0.006],
            [0.209, 0.033],
            &[5, 11],
        ),
    ]
    .into_iter()
    .chain([(
        Method::Fgnc,
        Some(2.347),
        [3.359, 0.001],
        [0.086, 0.010],
        &[0, 1, 3, 4, 5, 6, 7, 9, 10, 11][..],
    )]) {
        let start = Points::new(vec![0.07, 0.40, 0.36, 0.99], 2);
        let settings = Settings::new(method)
            .m(2.0)
            .start(start)
            .tolerance(2e-6)
            .max_iterations(100);
        let clustering = settings.fit(&points.block(), 2).unwrap();
        assert_close(clustering.centres().values(), &[-x, y, x, y], 1e-3, method);
        let expected: Vec<f64> = scale.into_iter().chain(scale).collect();
        assert_close(
            &clustering.scales().unwrap_or_default(),
            &expected,
            1e-3,
            method,
        );
        let found = clustering.memberships(points.block());
        assert_close(
            &[found.row(5)[0], found.row(11)[1]],
            &memberships,
            1e-3,
            method,
        );
        let labels = clustering.labels(points.block());
        let marked: Vec<usize> = (0..12).filter(|&row| labels[row].is_none()).collect();
        assert_eq!(marked, noise, "{method}");
    }
}

#[test]
fn noise_methods_on_iris_and_two_columns_of_wine() {
    let mut wine = Data::fixture("wine");
    wine.points = Points::new(
        wine.points
            .iter()
            .flat_map(|row| [row[6], row[9]])
            .collect(),
        2,
    );
    for (method, on_iris, on_wine) in [
        (Method::Fcm, 134, 139),
        (Method::Gnc, 139, 140),
        (Method::Fgnc, 139, 109),
    ] {
        let (iris, clustering) = iris(method);
        assert_eq!(iris.hits(&clustering), on_iris, "{method}");
        let clustering = from_rows(&wine, Settings::new(method).max_iterations(100), WINE_START);
        assert_eq!(wine.hits(&clustering), on_wine, "{method}");
    }
}

#[test]
fn pcm_reports_that_two_iris_centres_coincide() {
    assert_eq!(iris(Method::Pcm).1.coincident_centres(), [(1, 2)]);
}
