//! The vote against worked examples and a plain `f64` version.

mod descent;
mod influence;
mod regression;

use fknn::{Classifier, Error, winner};
use icc_kernels::{Points, random_stream, standard_normal};

fn line(prototypes: &[(f32, u32)], k: usize) -> Classifier {
    let (positions, classes) = prototypes.iter().copied().unzip();
    Classifier::new(Points::new(positions, 1), classes, 2)
        .unwrap()
        .with_vote(k, 2.0)
        .unwrap()
}

fn vote(classifier: &Classifier, query: f32) -> Vec<f32> {
    classifier
        .memberships(Points::new(vec![query], 1).block())
        .into_values()
}

/// Values rounded to `step`; a coarse one makes many distances tie.
fn normal_points(rows: usize, columns: usize, step: f64, seed: u64) -> Points {
    let mut random = random_stream(seed, 0);
    let mut value = || ((standard_normal(&mut random) / step).round() * step) as f32;
    Points::new((0..rows * columns).map(|_| value()).collect(), columns)
}

fn plain_vote(classifier: &Classifier, row: &[f32]) -> Vec<f64> {
    let distance = |prototype: &[f32]| -> f64 {
        let squares = row
            .iter()
            .zip(prototype)
            .map(|(x, v)| f64::from(x - v).powi(2));
        squares.sum()
    };
    let mut nearest: Vec<_> = classifier
        .prototypes()
        .iter()
        .map(distance)
        .enumerate()
        .collect();
    nearest.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut votes = vec![0.0; classifier.class_count()];
    let last = nearest[classifier.k() - 1].1;
    let closer = nearest.partition_point(|it| it.1 < last);
    let voters = nearest.partition_point(|it| it.1 <= last);
    for &(prototype, distance) in &nearest[..voters] {
        let places = match distance == last {
            true => (classifier.k() - closer) as f64 / (voters - closer) as f64,
            false => 1.0,
        };
        let ratio = if distance == 0.0 {
            1.0
        } else {
            nearest[0].1 / distance
        };
        let weight = f64::from(classifier.log_weights()[prototype]).exp();
        votes[classifier.classes()[prototype] as usize] +=
            places * weight * ratio.powf(1.0 / (classifier.m() - 1.0));
    }
    let total: f64 = votes.iter().sum();
    votes.iter().map(|vote| vote / total).collect()
}

fn assert_matches_plain_vote(classifier: &Classifier, rows: &Points) {
    for (row, found) in rows.iter().zip(classifier.memberships(rows.block()).iter()) {
        for (&found, expected) in found.iter().zip(plain_vote(classifier, row)) {
            assert!(
                (f64::from(found) - expected).abs() < 1e-4,
                "{found} is not {expected}"
            );
        }
    }
}

#[test]
fn tied_neighbours_share_the_last_place() {
    assert_eq!(vote(&line(&[(-1.0, 0), (1.0, 1)], 1), 0.0), [0.5, 0.5]);
    let one_point: Vec<_> = (0..1001).map(|at| (3.0, u32::from(at >= 5))).collect();
    assert!((vote(&line(&one_point, 5), 3.0)[0] - 5.0 / 1001.0).abs() < 1e-6);
}

#[test]
fn the_floor_keeps_a_class_beyond_the_cut_possible() {
    let classifier = line(&[(0.0, 0), (9.0, 1)], 1).with_floor(1e-6).unwrap();
    assert_eq!(vote(&classifier, 1.0), [1.0 - 1e-6, 1e-6]);
}

#[test]
fn prototypes_at_distance_zero_share_the_vote() {
    assert_eq!(
        vote(&line(&[(1.0, 0), (1.0, 1), (2.0, 0)], 3), 1.0),
        [0.5, 0.5]
    );
}

#[test]
fn k_is_capped_at_the_number_of_prototypes() {
    let classifier = line(&[(0.0, 0), (1.0, 0), (10.0, 1)], 5);
    assert_eq!((classifier.k(), winner(&vote(&classifier, 9.0))), (3, 1));
}

#[test]
fn a_split_vote_goes_to_the_nearest_whatever_the_class_order() {
    for near in [0, 1] {
        let classifier = line(&[(1.0, near), (9.0, 1 - near)], 2);
        assert_eq!(
            classifier.crisp_classes(Points::new(vec![2.0], 1).block()),
            [near]
        );
        assert_eq!(winner(&vote(&classifier, 2.0)), near as usize);
    }
}

#[test]
fn an_overflowing_distance_still_gives_memberships() {
    assert_eq!(vote(&line(&[(0.0, 0), (1.0, 1)], 2), 1e30), [0.5, 0.5]);
}

#[test]
fn bad_votes_are_refused() {
    let classifier = line(&[(0.0, 0)], 1);
    assert!(matches!(
        classifier.clone().with_vote(0, 2.0),
        Err(Error::NoNeighbours)
    ));
    assert!(matches!(
        classifier.with_vote(1, 1.0),
        Err(Error::Fuzzifier(1.0))
    ));
}

#[test]
fn votes_and_grids_match_a_plain_version_with_and_without_ties() {
    for (count, columns, step) in [
        (3, 1, 1.0),
        (40, 2, 1.0),
        (301, 3, 1.0),
        (301, 9, 1.0 / 64.0),
    ] {
        let classes = (0..count as u32).map(|index| index % 4).collect();
        let base = Classifier::new(normal_points(count, columns, step, 1), classes, 4).unwrap();
        let rows = normal_points(583, columns, step, 2);
        let truths: Vec<u32> = (0..583).map(|row| row % 4).collect();
        for score in base
            .grid(rows.block(), &truths, &[1, 7, 9, 32, 1000], &[1.1, 2.0])
            .unwrap()
        {
            let classifier = base.clone().with_vote(score.k, score.m).unwrap();
            assert_matches_plain_vote(&classifier, &rows);
            let loss = |(row, &truth): (&[f32], &u32)| {
                -plain_vote(&classifier, row)[truth as usize].max(1e-4).ln()
            };
            let expected: f64 = rows.iter().zip(&truths).map(loss).sum();
            assert!((score.loss / expected - 1.0).abs() < 1e-4);
        }
    }
}

#[test]
fn a_row_gets_the_same_answer_alone() {
    // A coarse step makes ties; past 64, prototypes and neighbours fill more than one tile.
    for (count, columns, k, step) in [
        (3, 1, 5, 0.01),
        (70, 3, 9, 1.0),
        (300, 70, 32, 0.01),
        (130, 5, 70, 0.5),
        (700, 2, 3, 0.5),
        (200, 16, 200, 0.01),
    ] {
        let prototypes = normal_points(count, columns, step, 1);
        let classes = (0..count as u32).map(|prototype| prototype % 3).collect();
        let classifier = Classifier::new(prototypes, classes, 3)
            .and_then(|it| it.with_log_weights(normal_points(count, 1, 0.01, 2).into_values()))
            .and_then(|it| it.with_vote(k, 1.7)?.with_floor(1e-6))
            .unwrap();
        let rows = normal_points(200, columns, step, 3);
        let together = classifier.votes(rows.block(), columns as f32 / 2.0);
        for (at, row) in rows.block().chunks(1).enumerate() {
            let alone = classifier.votes(row, columns as f32 / 2.0);
            assert_eq!(alone.memberships.values(), together.memberships.row(at));
            assert_eq!(alone.unfamiliar[0], together.unfamiliar[at]);
        }
    }
}

#[test]
fn the_neighbours_shares_add_up_to_the_memberships() {
    let classes = (0..90).map(|prototype| prototype % 3).collect();
    let classifier = Classifier::new(normal_points(90, 4, 1e-3, 1), classes, 3).unwrap();
    let (classifier, rows) = (
        classifier.with_vote(9, 1.5).unwrap(),
        normal_points(100, 4, 1e-3, 2),
    );
    let (strongest, nearest) = (
        classifier.strongest(rows.block()),
        classifier.least_distances(rows.block()),
    );
    for (at, row) in rows.iter().enumerate() {
        let neighbours = classifier.neighbours(row);
        assert_eq!(
            (neighbours.len(), neighbours[0].prototype),
            (9, strongest[at])
        );
        assert!((neighbours[0].distance - nearest[at].sqrt()).abs() < 1e-6);
        let own = neighbours.iter().filter(|voter| voter.prototype % 3 == 0);
        let membership: f32 = own.map(|voter| voter.share).sum();
        assert!((f64::from(membership) - plain_vote(&classifier, row)[0]).abs() < 1e-4);
    }
}
