use icc_kernels::{Block, Pass, Points, Rule, Sums, Weighting};

use crate::{normal_points, plain_distance};

fn plain_memberships(distances: &[f64], rule: &Rule) -> Vec<f64> {
    let nearest = distances.iter().copied().fold(f64::INFINITY, f64::min);
    let share = |distance: f64| match rule {
        Rule::Fuzzy { m } => (nearest / distance).powf(1.0 / (m - 1.0)),
        _ => f64::from(distance == nearest),
    };
    let total: f64 = distances.iter().map(|&distance| share(distance)).sum();
    distances
        .iter()
        .map(|&distance| share(distance) / total)
        .collect()
}

pub fn plain_sums(rows: Block<'_>, centres: &Points, rule: &Rule, weighting: Weighting) -> Sums {
    let m = if let Rule::Fuzzy { m } = rule {
        *m
    } else {
        1.0
    };
    let power = if weighting == Weighting::Powered {
        m
    } else {
        1.0
    };
    let mut sums = Sums::zeros(centres.rows(), centres.columns());
    for (row, point) in rows.iter().enumerate() {
        let weight = f64::from(rows.weight(row));
        let distances: Vec<_> = centres.iter().map(|v| plain_distance(point, v)).collect();
        for (cluster, u) in plain_memberships(&distances, rule).into_iter().enumerate() {
            sums.objective += weight * u.powf(m) * distances[cluster];
            let share = weight * u.powf(power);
            sums.mass[cluster] += share;
            for (sum, &x) in sums.moments[cluster * point.len()..].iter_mut().zip(point) {
                *sum += share * f64::from(x);
            }
        }
    }
    sums
}

pub fn assert_close(found: &[f64], expected: &[f64], scale: f64) {
    for (found, expected) in found.iter().zip(expected) {
        assert!(
            (found - expected).abs() <= 1e-4 * scale,
            "{found} is not {expected}"
        );
    }
}

#[test]
fn the_fused_pass_matches_a_plain_one() {
    let shapes = [
        (1, 1, 1),
        (7, 3, 2),
        (65, 4, 8),
        (130, 17, 7),
        (203, 33, 13),
        (4200, 6, 3),
        (129, 8, 60),
        (70, 9, 5),
        (67, 45, 4),
        (131, 96, 2),
        (66, 127, 7),
        (5, 300, 1),
        (70, 100, 12),
        (97, 130, 37),
    ];
    for (rows, columns, clusters) in shapes {
        let (points, centres) = (
            normal_points(rows, columns, 1),
            normal_points(clusters, columns, 2),
        );
        let weights: Vec<f32> = (0..rows).map(|row| ((row + 1) % 3) as f32).collect();
        for m in [1.0, 1.02, 1.25, 1.5, 1.7, 2.0, 3.3] {
            let rule = if m == 1.0 {
                Rule::Crisp
            } else {
                Rule::Fuzzy { m }
            };
            let pass = Pass::new(&centres, rule.clone());
            let memberships = pass.memberships(points.block());
            for (point, found) in points.iter().zip(memberships.iter()) {
                let distances: Vec<_> = centres.iter().map(|v| plain_distance(point, v)).collect();
                let found: Vec<f64> = found.iter().map(|&it| it.into()).collect();
                assert_close(&found, &plain_memberships(&distances, &rule), 1.0);
            }
            for weighting in [Weighting::Powered, Weighting::Plain] {
                let rows = points.block().weighted(Some(&weights));
                let expected = plain_sums(rows, &centres, &rule, weighting);
                let found = pass.run(&rows, weighting).unwrap();
                let scale = expected.mass.iter().copied().fold(0.0, f64::max);
                assert_close(&found.mass, &expected.mass, scale);
                assert_close(&found.moments, &expected.moments, scale);
                assert_close(
                    &[found.objective],
                    &[expected.objective],
                    expected.objective,
                );
            }
        }
    }
}

#[test]
fn a_row_on_several_centres_is_shared_by_those_alone() {
    let (row, centres) = (
        Points::new(vec![1.0], 1),
        Points::new(vec![1.0, 1.001, 1.0], 1),
    );
    for m in [1.0 + 1e-9, 1.001, 1.25, 1.7, 2.0, 7.0, 100.0] {
        let pass = Pass::new(&centres, Rule::Fuzzy { m });
        assert_eq!(pass.memberships(row.block()).values(), [0.5, 0.0, 0.5]);
        assert_eq!(pass.sums(row.block(), Weighting::Powered).objective, 0.0);
    }
    assert_eq!(
        Pass::new(&centres, Rule::Crisp)
            .memberships(row.block())
            .values(),
        [1.0, 0.0, 0.0]
    );
}

#[test]
fn a_row_too_far_to_square_is_shared_equally() {
    let (row, centres) = (Points::new(vec![1e30], 1), Points::new(vec![0.0, 1.0], 1));
    let memberships = Pass::new(&centres, Rule::Fuzzy { m: 1.7 }).memberships(row.block());
    assert_eq!(memberships.values(), [0.5, 0.5]);
}

#[test]
fn the_number_of_threads_does_not_change_a_sum() {
    let (points, centres) = (normal_points(30_000, 5, 1), normal_points(6, 5, 2));
    let pass = Pass::new(&centres, Rule::Fuzzy { m: 1.6 });
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| pass.run(&points.block(), Weighting::Powered).unwrap())
    };
    assert_eq!(on(1), on(3));
}
