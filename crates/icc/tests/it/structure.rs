//! Hopkins and the null tests.

use icc::{Index, NullTest, Partition, hopkins};
use icc_kernels::{Block, Monitor, Points, random_stream};

use crate::data::{blobs, fcm, iris, uniform};

fn statistic(points: &Points) -> Option<f64> {
    hopkins(points.block(), 0, &Monitor::default()).unwrap()
}

#[test]
fn hopkins_has_its_known_values() {
    assert!((statistic(&iris().0).unwrap() - 0.997).abs() < 0.002);
    assert!((statistic(&uniform(1000, 2, &mut random_stream(1, 0))).unwrap() - 0.48).abs() < 0.03);
    assert_eq!(statistic(&Points::zeros(5, 2)), None);
    assert_eq!(statistic(&Points::zeros(0, 2)), None);
}

#[test]
fn hopkins_tells_uniform_points_from_a_grid_of_blobs() {
    for (seed, (rows, columns)) in [
        (100, 1),
        (100, 2),
        (200, 3),
        (300, 8),
        (500, 30),
        (200, 400),
    ]
    .into_iter()
    .enumerate()
    {
        let value = statistic(&uniform(rows, columns, &mut random_stream(2, seed as u64))).unwrap();
        assert!(value < 0.62, "{rows} × {columns}: {value}");
    }
    let means: Vec<[f64; 2]> = (0..36)
        .map(|at| [f64::from(at % 6), f64::from(at / 6)])
        .collect();
    assert!(statistic(&blobs(&means, 0.16, 60, &mut random_stream(3, 0))).unwrap() > 0.62);
}

fn icc_test(points: &Points) -> NullTest {
    let procedure = |rows: Block<'_>| {
        let centres = fcm(rows, rows.select(&[0, 50, 100]));
        Partition::around(&rows, &centres, 2.0).score(Index::Icc)
    };
    let observed = procedure(points.block()).unwrap().unwrap();
    NullTest::against_uniform(Index::Icc, observed, &points.block(), 99, 0, procedure).unwrap()
}

#[test]
fn iris_beats_uniform_points_and_uniform_points_do_not() {
    let test = icc_test(&iris().0);
    assert_eq!(test.p_value, 0.01);
    assert!(
        (test.null_mean().unwrap() - 2.1).abs() < 0.15,
        "{:?}",
        test.null_mean()
    );
    assert!(icc_test(&uniform(150, 4, &mut random_stream(4, 0))).p_value > 0.05);
}

#[test]
fn the_null_test_respects_direction_and_counts_undefined_scores() {
    let mut scores = [Some(0.5), Some(1.0), Some(2.0), None].into_iter();
    let procedure = |_: Block<'_>| Ok::<_, icc_kernels::Interrupted>(scores.next().unwrap());
    let test = NullTest::against_uniform(Index::XieBeni, 1.0, &iris().0.block(), 4, 0, procedure);
    assert_eq!(test.unwrap().p_value, 0.8);
}

#[test]
fn shuffling_classes_tests_an_external_index() {
    let species = iris().1;
    let unrelated: Vec<u32> = (0..150).map(|row| row % 3).collect();
    let p_value = |clusters: &[u32]| {
        NullTest::against_shuffled(Index::Ari, &species, clusters, None, 99, 0)
            .unwrap()
            .unwrap()
            .p_value
    };
    assert_eq!(p_value(&species), 0.01);
    assert!(p_value(&unrelated) > 0.5);
}
