//! Passes over many columns and clusters, which multiply rounded rows.

use icc_kernels::{Block, Directions, Pass, Points, Precision, Rule, Sums, Weighting, winner};

use crate::{
    normal_points,
    pass::{assert_close, plain_sums},
    plain_distance,
};

/// Rows, columns and clusters that fill no tile, vector or group.
const SHAPES: [(usize, usize, usize); 4] =
    [(333, 48, 89), (130, 67, 97), (1100, 128, 43), (97, 301, 70)];

/// Rows around the centres, which take turns.
fn blobs(centres: &Points, rows: usize, deviation: f32) -> Points {
    let mut points = normal_points(rows, centres.columns(), 1);
    for (value, centre) in points
        .values_mut()
        .iter_mut()
        .zip(centres.values().iter().cycle())
    {
        *value = centre + deviation * *value;
    }
    points
}

fn scaled(mut points: Points, factor: f32) -> Points {
    points
        .values_mut()
        .iter_mut()
        .for_each(|value| *value *= factor);
    points
}

/// Compares each cluster's mass and mean by itself, however light it is.
#[track_caller]
fn assert_same_clusters(found: &Sums, expected: &Sums, scale: f64) {
    let columns = expected.moments.len() / expected.mass.len();
    assert_close(
        &[found.objective],
        &[expected.objective],
        expected.objective,
    );
    for (cluster, &mass) in expected.mass.iter().enumerate() {
        assert_close(&[found.mass[cluster]], &[mass], 20.0 * mass);
        let mean = |sums: &Sums| {
            let moments = sums.moments[cluster * columns..][..columns].iter();
            Vec::from_iter(moments.map(|moment| moment / sums.mass[cluster].max(1e-300)))
        };
        assert_close(&mean(found), &mean(expected), scale);
    }
}

#[test]
fn sparse_and_dense_sums_match_plain_ones_at_any_scale() {
    for (rows, columns, clusters) in SHAPES {
        let weights: Vec<f32> = (0..rows).map(|row| (1 + row % 3) as f32).collect();
        for (deviation, factor) in [(0.01, 1.0), (0.7, 1e-12), (0.7, 1.0), (2.0, 1e12)] {
            let centres = normal_points(clusters, columns, 2);
            let points = scaled(blobs(&centres, rows, deviation), factor);
            let (rows, centres) = (
                points.block().weighted(Some(&weights)),
                scaled(centres, factor),
            );
            let fuzzy = [1.03, 1.3, 2.0].map(|m| Rule::Fuzzy { m });
            for rule in fuzzy.into_iter().chain([Rule::Crisp]) {
                let expected = plain_sums(rows, &centres, &rule, Weighting::Powered);
                for (precision, scale) in [(Precision::Full, 2.0), (Precision::Reduced, 30.0)] {
                    let pass = Pass::new(&centres, rule.clone()).precision(precision);
                    let found = pass.run(&rows, Weighting::Powered).unwrap();
                    assert_same_clusters(&found, &expected, scale * f64::from(factor));
                }
            }
        }
    }
}

/// Each row is nearly halfway between two centres, by far less than rounding to bytes moves it.
fn near_ties(centres: &Points, rows: usize, lead: f32) -> Points {
    let mut points = scaled(normal_points(rows, centres.columns(), 3), lead);
    for row in 0..rows {
        let pair = centres.row(row % centres.rows()).iter();
        let pair = pair.zip(centres.row((row + 1) % centres.rows()));
        for (value, (a, b)) in points.row_mut(row).iter_mut().zip(pair) {
            *value += 0.5 * (a + b);
        }
    }
    points
}

#[test]
fn screening_never_loses_the_nearest_centre() {
    for (rows, columns, clusters) in SHAPES {
        let mut centres = normal_points(clusters, columns, 2);
        // One large column leaves few bits for the others.
        (0..clusters).for_each(|centre| centres.row_mut(centre)[5] += 8.0);
        let points = near_ties(&centres, rows, 1e-2);
        let is_clear = |point: &[f32]| {
            let mut distances = Vec::from_iter(centres.iter().map(|v| plain_distance(point, v)));
            distances.sort_by(f64::total_cmp);
            f32::from(distances[1] > distances[0] * (1.0 + 2e-5))
        };
        let weights: Vec<f32> = points.iter().map(is_clear).collect();
        let rows = points.block().weighted(Some(&weights));
        let found = Pass::new(&centres, Rule::Crisp).sums(rows, Weighting::Plain);
        assert_eq!(
            found.mass,
            plain_sums(rows, &centres, &Rule::Crisp, Weighting::Plain).mass
        );
    }
}

#[test]
fn labels_are_those_of_the_memberships_even_in_ties() {
    for (rows, columns, clusters) in SHAPES {
        let centres = normal_points(clusters, columns, 2);
        for lead in [0.0, 1e-6, 1e-4, 1.0] {
            let mut points = near_ties(&centres, rows, lead);
            points.row_mut(3).fill(0.0);
            points.row_mut(4).fill(1e-30);
            points.row_mut(5).fill(1e30);
            for rule in [Rule::Crisp, Rule::Fuzzy { m: 1.1 }, Rule::Fuzzy { m: 90.0 }] {
                let pass = Pass::new(&centres, rule);
                let memberships = pass.memberships(points.block());
                let expected = Vec::from_iter(memberships.iter().map(winner));
                assert_eq!(pass.labels(points.block()), expected);
            }
        }
    }
}

#[test]
fn a_centre_that_is_nearest_to_no_row_keeps_its_slight_weights() {
    let mut centres = normal_points(40, 128, 2);
    let points = blobs(&centres, 400, 0.5);
    centres.push(normal_points(1, 128, 9).row(0));
    let rule = Rule::Fuzzy { m: 1.05 };
    let expected = plain_sums(points.block(), &centres, &rule, Weighting::Powered);
    assert!((1e-20..1e-8).contains(&expected.mass[40]));
    let pass = Pass::new(&centres, rule);
    assert_same_clusters(
        &pass.sums(points.block(), Weighting::Powered),
        &expected,
        2.0,
    );
    assert_same_clusters(
        &pass.run(&points.block(), Weighting::Powered).unwrap(),
        &expected,
        2.0,
    );
}

#[test]
fn the_second_moment_of_directions_matches_a_plain_one() {
    for columns in [7, 96, 101] {
        let (points, others) = (normal_points(600, columns, 1), normal_points(1, columns, 2));
        let weights: Vec<f32> = (0..600).map(|row| (row % 3) as f32).collect();
        let rows = Block::new(points.values(), columns).weighted(Some(&weights));
        let (origin, vector) = (points.row(0), others.row(0));
        let mut expected = vec![0.0; columns];
        for (point, &weight) in points.iter().zip(&weights).skip(1) {
            let offsets = Vec::from_iter(point.iter().zip(origin).map(|(x, o)| f64::from(x - o)));
            let dot: f64 = offsets
                .iter()
                .zip(vector)
                .map(|(x, &v)| x * f64::from(v))
                .sum();
            let factor = f64::from(weight) / 600.0 * dot / plain_distance(point, origin);
            (expected.iter_mut().zip(offsets)).for_each(|(sum, offset)| *sum += factor * offset);
        }
        let found = Directions::new(rows, origin).second_moment_times(vector);
        assert_close(
            &Vec::from_iter(found.into_iter().map(f64::from)),
            &expected,
            0.01,
        );
    }
}
