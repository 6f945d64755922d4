//! What holds for every clusterer, on seeded random tables.

use std::{
    ops::ControlFlow,
    sync::atomic::{AtomicUsize, Ordering},
};

use fcm_core::{Clustering, Error, Method, Monitor, Points, Settings};
use icc_kernels::Interrupted;

use crate::{Data, Streamed, assert_close, bytes, every_method, on_threads, uniform};

struct Case {
    method: Method,
    settings: Settings,
    data: Data,
    clusters: usize,
}

impl Case {
    fn fit(&self, source: &dyn fcm_core::Source) -> Clustering {
        let fit = self.settings.fit(source, self.clusters);
        fit.unwrap_or_else(|error| panic!("{:?}: {error}", self.method))
    }

    fn fitted(&self) -> Clustering {
        self.fit(&self.data.points.block())
    }
}

/// Each method on clusters that are well apart along every column.
fn cases() -> impl Iterator<Item = Case> {
    let shapes = [(90, 1, 2), (131, 2, 4), (200, 5, 3)];
    (0..)
        .zip(shapes)
        .flat_map(|(seed, (rows, columns, clusters))| {
            every_method().map(move |(method, settings)| {
                let mut centres = uniform(clusters, columns, 50.0..53.0, seed);
                for (index, value) in centres.values_mut().iter_mut().enumerate() {
                    *value += (15 * ((index / columns + index % columns) % clusters)) as f32;
                }
                let data = Data::blobs(&centres, rows, seed);
                Case {
                    method,
                    settings: settings.seed(seed),
                    data,
                    clusters,
                }
            })
        })
}

#[test]
fn separate_clusters_are_found_and_numbered_by_their_centres() {
    for case in cases() {
        let (clustering, method) = (case.fitted(), case.method);
        let labels = clustering.labels(case.data.points.block());
        // The classes lie in rising order along the first column.
        let rows = labels.iter().zip(&case.data.classes);
        assert!(
            rows.clone()
                .all(|(label, class)| label.is_none_or(|it| it == *class)),
            "{method:?}"
        );
        assert!(
            labels.iter().flatten().count() > labels.len() / 3,
            "{method:?}"
        );
        assert!(
            method.marks_noise() || !labels.contains(&None),
            "{method:?}"
        );
        assert!(
            clustering.converged() && !clustering.collapsed(),
            "{method:?}"
        );
        assert_eq!(
            (clustering.method(), clustering.m().is_some()),
            (method, method.is_fuzzy())
        );
    }
}

#[test]
fn memberships_are_shares_near_and_far() {
    for case in cases() {
        let (clustering, method) = (case.fitted(), case.method);
        let columns = case.data.points.columns();
        let far = uniform(20, columns, -1e9..1e9, 3);
        for rows in [&case.data.points, clustering.centres(), &far] {
            for shares in clustering.memberships(rows.block()).iter() {
                let total: f32 = shares.iter().sum();
                assert!(
                    shares.iter().all(|u| (0.0..=1.0).contains(u)),
                    "{method:?} {shares:?}"
                );
                assert!(method.is_fuzzy() || shares.contains(&1.0), "{method:?}");
                assert!(method == Method::Pcm || total < 1.0 + 1e-5, "{method:?}");
                assert!(method == Method::Pcm || method.marks_noise() || total > 1.0 - 1e-5);
            }
        }
        let labels = clustering.labels(far.block());
        assert!(
            labels.iter().all(|it| it.is_none() == method.marks_noise()),
            "{method:?}"
        );
    }
}

#[test]
fn a_row_is_assigned_alike_alone_or_in_any_block() {
    for case in cases() {
        let clustering = case.fitted();
        let rows = uniform(300, case.data.points.columns(), 40.0..110.0, 4);
        let together = clustering.memberships(rows.block());
        for size in [1, 65] {
            let apart = rows
                .block()
                .chunks(size)
                .flat_map(|it| clustering.memberships(it).into_values());
            assert_eq!(
                apart.collect::<Vec<_>>(),
                together.values(),
                "{:?}",
                case.method
            );
        }
        assert_eq!(clustering.memberships(rows.block().slice(0..0)).rows(), 0);
    }
}

#[test]
fn a_stored_clustering_comes_back_whole_and_a_damaged_one_cannot_panic() {
    let config = bincode::config::standard().with_limit::<{ 1 << 20 }>();
    let decode = |bytes: &[u8]| bincode::serde::decode_from_slice::<Clustering, _>(bytes, config);
    for case in cases().filter(|case| case.clusters == 4) {
        let rows = case.data.points.block().slice(0..20);
        let clustering = case.fit(&rows);
        let mut bytes = bytes(&clustering);
        let (loaded, _) = decode(&bytes).unwrap();
        assert!(
            loaded.validate().is_ok() && loaded == clustering,
            "{:?}",
            case.method
        );
        for (position, flip) in (0..bytes.len()).flat_map(|at| [(at, 1), (at, 0x7f)]) {
            bytes[position] ^= flip;
            if let Ok((damaged, _)) = decode(&bytes)
                && damaged.validate().is_ok()
            {
                let rows = Points::zeros(3, damaged.centres().columns());
                assert_eq!(damaged.labels(rows.block()).len(), 3);
                damaged.coincident_centres();
            }
            bytes[position] ^= flip;
        }
    }
}

#[test]
fn threads_do_not_change_a_byte() {
    let points = uniform(4500, 3, 1.0..2.0, 0);
    for (method, settings) in every_method() {
        let settings = settings.restarts(2).max_iterations(8);
        let fit = |threads| {
            on_threads(threads, || {
                bytes(&settings.fit(&points.block(), 4).unwrap())
            })
        };
        assert!(fit(1) == fit(3), "{method:?}");
    }
}

#[test]
fn weight_zero_deletes_a_row_and_weight_two_repeats_it() {
    for mut case in cases() {
        let points = &mut case.data.points;
        let weights: Vec<f32> = (0..points.rows()).map(|row| (row / 5 % 3) as f32).collect();
        points.row_mut(0).fill(-1e6);
        let rows = (0..points.rows()).flat_map(|row| vec![row; weights[row] as usize]);
        let repeated = points.select(&rows.collect::<Vec<_>>());
        let weighted = case.fit(&case.data.points.block().weighted(Some(&weights)));
        let (expected, method) = (case.fit(&repeated.block()), case.method);
        assert_close(
            weighted.centres().values(),
            expected.centres().values(),
            2e-3,
            method,
        );
        assert_close(
            &[weighted.objective() / expected.objective()],
            &[1.0],
            1e-3,
            method,
        );
        assert_eq!(weighted.cutoff(), expected.cutoff());
    }
}

#[test]
fn row_order_and_blocks_do_not_matter() {
    for case in cases() {
        let (expected, points) = (case.fitted(), &case.data.points);
        let reversed = points.select(&(0..points.rows()).rev().collect::<Vec<_>>());
        for found in [
            case.fit(&reversed.block()),
            case.fit(&Streamed(points.block())),
        ] {
            assert_close(
                found.centres().values(),
                expected.centres().values(),
                2e-3,
                case.method,
            );
        }
    }
}

#[test]
fn units_do_not_matter() {
    for case in cases() {
        let expected = case.fitted().memberships(case.data.points.block());
        for factor in [1e-8, 1e10] {
            let mut points = case.data.points.clone();
            points
                .values_mut()
                .iter_mut()
                .for_each(|value| *value *= factor);
            let found = case.fit(&points.block()).memberships(points.block());
            assert_close(
                found.values(),
                expected.values(),
                2e-3,
                (case.method, factor),
            );
        }
    }
}

#[test]
fn several_counts_at_once_equal_one_at_a_time() {
    for case in cases().filter(|case| case.clusters == 3) {
        let (rows, counts, settings) = (
            case.data.points.block(),
            [4, 1, 3],
            case.settings.restarts(2),
        );
        let apart = counts.map(|clusters| settings.fit(&rows, clusters).unwrap());
        assert!(
            settings.fit_each(&rows, &counts).unwrap() == apart,
            "{:?}",
            case.method
        );
    }
}

#[test]
fn a_monitor_cancels_work_under_way() {
    let points = uniform(300, 2, 1.0..2.0, 0);
    for (method, settings) in every_method() {
        let calls = AtomicUsize::new(0);
        let monitor = Monitor::new(move |_| match calls.fetch_add(1, Ordering::Relaxed) {
            0..3 => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        });
        let fit = settings.monitor(monitor).fit(&points.block(), 3);
        assert!(
            matches!(fit, Err(Error::Interrupted(Interrupted::Cancelled))),
            "{method:?}"
        );
    }
}

#[test]
fn names_parse_back() {
    for method in Method::ALL {
        assert_eq!(method.to_string().parse::<Method>().unwrap(), method);
    }
    assert_eq!("K-Means".parse::<Method>().unwrap(), Method::KMeans);
}
