//! The fast clusterers against their plain versions, at awkward sizes.

use fcm_core::{Linkage, Method, Points, Settings, step};
use icc_kernels::{Pass, Rule, Sums, Weighting, squared_distance};

use crate::{Data, assert_close, plain, uniform};

/// Rows, columns, clusters and m.
const SHAPES: [(usize, usize, usize, f64); 6] = [
    (63, 1, 2, 2.0),
    (257, 2, 3, 1.5),
    (1100, 3, 7, 1.37),
    (333, 5, 4, 1.25),
    (700, 17, 2, 1.8),
    (1300, 26, 13, 1.1),
];

/// Overlapping positive clusters, and a start that is on no row.
fn problem(rows: usize, columns: usize, clusters: usize) -> (Points, Points) {
    let start = uniform(clusters, columns, 10.0..14.0, rows as u64);
    (Data::blobs(&start, rows, 0).points, start)
}

fn exactly(method: Method, m: f64, start: &Points, iterations: usize) -> Settings {
    Settings::new(method)
        .m(m)
        .start(start.clone())
        .tolerance(0.0)
        .max_iterations(iterations)
}

fn flat(vectors: &plain::Vectors) -> Vec<f64> {
    vectors.iter().flatten().copied().collect()
}

#[test]
fn fcm_takes_the_plain_steps() {
    for shape @ (rows, columns, clusters, m) in SHAPES {
        let (points, start) = problem(rows, columns, clusters);
        let found = exactly(Method::Fcm, m, &start, 6)
            .fit(&points.block(), clusters)
            .unwrap();
        let rows = plain::vectors(&points);
        let centres = plain::fcm(&rows, plain::vectors(&start), m, 6);
        let memberships = plain::euclidean(&rows, &centres, m);
        let terms = rows.iter().zip(&memberships).flat_map(|(row, shares)| {
            shares
                .iter()
                .zip(&centres)
                .map(move |(u, v)| u.powf(m) * (row - v).norm_squared())
        });
        assert_eq!((found.iterations(), found.converged()), (6, false));
        assert_close(found.centres().values(), &flat(&centres), 1e-4, shape);
        assert_close(
            found.memberships(points.block()).values(),
            &memberships.concat(),
            2e-4,
            shape,
        );
        assert_close(
            &[found.objective() / terms.sum::<f64>()],
            &[1.0],
            1e-5,
            shape,
        );
    }
}

#[test]
fn steps_over_merged_sums_match_a_fit() {
    let (points, start) = problem(1000, 3, 4);
    let mut centres = start.clone();
    for _ in 0..10 {
        let (pass, mut sums) = (
            Pass::new(&centres, Rule::Fuzzy { m: 2.0 }),
            Sums::zeros(4, 3),
        );
        for part in points.block().chunks(300) {
            sums.merge(&pass.sums(part, Weighting::Powered));
        }
        centres = step(&centres, &sums).centres;
    }
    let fit = exactly(Method::Fcm, 2.0, &start, 10)
        .fit(&points.block(), 4)
        .unwrap();
    assert_close(centres.values(), fit.centres().values(), 1e-5, "centres");
}

#[test]
fn gk_and_gg_take_the_plain_steps() {
    for shape @ (rows, columns, clusters, m) in SHAPES {
        let (points, start) = problem(rows, columns, clusters);
        let rows = plain::vectors(&points);
        let first = plain::euclidean(&rows, &plain::fcm(&rows, plain::vectors(&start), m, 2), m);
        for method in [Method::Gk, Method::Gg] {
            let found = exactly(method, m, &start, 2)
                .fit(&points.block(), clusters)
                .unwrap();
            let iterate = |old| plain::ellipsoids(&rows, old, m, method == Method::Gg);
            let second = iterate(&first);
            let (what, centres) = ((method, shape), plain::centres(&rows, &second, m));
            assert_close(found.centres().values(), &flat(&centres), 1e-4, what);
            assert_close(
                found.memberships(points.block()).values(),
                &iterate(&second).concat(),
                5e-4,
                what,
            );
        }
    }
}

#[test]
fn typicalities_and_noise_follow_their_formulas() {
    for shape @ (rows, columns, clusters, m) in SHAPES {
        let (points, start) = problem(rows, columns, clusters);
        let rows = plain::vectors(&points);
        let fcm_centres = plain::fcm(&rows, plain::vectors(&start), m, 1);
        for method in [Method::Pcm, Method::Nc, Method::Gnc, Method::Fgnc] {
            let found = exactly(method, m, &start, 1)
                .fit(&points.block(), clusters)
                .unwrap();
            let scales = found.scales().unwrap();
            let memberships = |centres: &plain::Vectors| {
                let mut all = plain::euclidean(&rows, centres, m);
                for (shares, row) in all.iter_mut().zip(&rows) {
                    for ((share, centre), &scale) in shares.iter_mut().zip(centres).zip(&scales) {
                        let odds = ((row - centre).norm_squared() / f64::from(scale))
                            .powf(1.0 / (m - 1.0));
                        *share = match method {
                            Method::Pcm => 1.0 / (1.0 + odds),
                            Method::Nc => 1.0 / (1.0 / *share + odds),
                            _ => *share / (1.0 + odds),
                        };
                    }
                }
                all
            };
            let before = if method == Method::Fgnc {
                &plain::vectors(&start)
            } else {
                &fcm_centres
            };
            let (what, centres) = (
                (method, shape),
                plain::centres(&rows, &memberships(before), m),
            );
            assert_close(found.centres().values(), &flat(&centres), 1e-4, what);
            assert_close(
                found.memberships(points.block()).values(),
                &memberships(&centres).concat(),
                2e-4,
                what,
            );
        }
    }
}

#[test]
fn jwfcm_ends_at_a_fixed_point_of_its_formulas() {
    for shape @ (rows, columns, clusters, m) in SHAPES {
        let (points, start) = problem(rows, columns, clusters);
        let settings = Settings::new(Method::JwFcm).m(m).start(start);
        let found = settings.fit(&points.block(), clusters).unwrap();
        let (rows, centres) = (plain::vectors(&points), plain::vectors(found.centres()));
        let weights = found.column_weights().unwrap();
        let memberships = plain::memberships(&rows, clusters, m, |row, cluster| {
            let terms = row.iter().zip(&centres[cluster]).zip(&weights);
            terms
                .map(|((x, v), &w)| f64::from(w) * (x - v) * (x / v).log2())
                .sum::<f64>()
                .ln()
        });
        assert_close(
            found.memberships(points.block()).values(),
            &memberships.concat(),
            5e-4,
            shape,
        );
        assert_close(
            found.centres().values(),
            &flat(&plain::centres(&rows, &memberships, m)),
            1e-3,
            shape,
        );
    }
}

#[test]
fn linkages_merge_the_closest_pair_first() {
    for (rows, columns) in [(2, 1), (70, 3), (33, 9)] {
        let points = uniform(rows, columns, 0.0..1.0, 5);
        for linkage in Linkage::ALL {
            let found = Settings::new(Method::Agglomerative(linkage))
                .fit(&points.block(), 2)
                .unwrap();
            let heights: Vec<f64> = found.merges().unwrap().iter().map(|it| it.height).collect();
            let expected = plain::merge_heights(&plain::vectors(&points), linkage);
            assert_close(&heights, &expected, 1e-5, (linkage, rows));
        }
    }
}

#[test]
fn density_peaks_match_the_full_matrix() {
    let mut problems = [(12, 2), (65, 1), (200, 3), (515, 30)]
        .map(|(rows, columns)| problem(rows, columns, 4).0)
        .to_vec();
    // More than 2% of these pairs are equal.
    problems.push(
        problems[0].select(
            &(0..78)
                .map(|row: usize| (2 * row).isqrt() % 12)
                .collect::<Vec<_>>(),
        ),
    );
    for points in problems {
        let found = Settings::new(Method::Dpc).fit(&points.block(), 4).unwrap();
        let (cutoff, peaks) = plain::density_peaks(&plain::vectors(&points), 4);
        assert_close(
            &[found.cutoff().unwrap() / cutoff],
            &[1.0],
            1e-6,
            points.rows(),
        );
        let labels = found.labels(points.block());
        assert!(
            (0..points.rows()).all(|row| labels[row] == labels[peaks[row]]),
            "{}",
            points.rows()
        );
        assert!((0..4).all(|cluster| labels.contains(&Some(cluster))));
    }
}

#[test]
fn a_new_row_joins_its_nearest_training_row() {
    for columns in [1, 2, 11] {
        let (points, new) = (
            uniform(400, columns, 0.0..1.0, 1),
            uniform(200, columns, -0.2..1.2, 2),
        );
        let settings = Settings::new(Method::Agglomerative(Linkage::Average));
        let found = settings.fit(&points.block(), 30).unwrap();
        for (row, label) in new.iter().zip(found.labels(new.block())) {
            let distance = |other: &usize| squared_distance(row, points.row(*other));
            let nearest = (0..400)
                .min_by(|a, b| distance(a).total_cmp(&distance(b)))
                .unwrap();
            assert_eq!(
                label,
                Some(found.leaf_clusters().unwrap()[nearest] as usize)
            );
        }
    }
}
