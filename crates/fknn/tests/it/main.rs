//! The vote against worked examples and a plain `f64` version.

use fknn::{Classifier, Error, Reach, Refinement, winner};
use icc_kernels::{Monitor, Points, random_stream, standard_normal};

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
        let offset: Vec<f64> = row
            .iter()
            .zip(prototype)
            .map(|(x, v)| f64::from(x - v))
            .collect();
        let along = |axis: &[f32]| {
            axis.iter()
                .zip(&offset)
                .map(|(&a, d)| f64::from(a) * d)
                .sum::<f64>()
        };
        match classifier.map() {
            Some(map) => map.iter().map(|axis| along(axis).powi(2)).sum(),
            None => offset.iter().map(|d| d * d).sum(),
        }
    };
    let mut nearest: Vec<_> = classifier
        .prototypes()
        .iter()
        .map(distance)
        .enumerate()
        .collect();
    nearest.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut votes = vec![0.0; classifier.class_count()];
    for &(prototype, distance) in &nearest[..classifier.k()] {
        let ratio = if distance == 0.0 {
            1.0
        } else {
            nearest[0].1 / distance
        };
        let weight = f64::from(classifier.log_weights()[prototype]).exp();
        votes[classifier.classes()[prototype] as usize] +=
            weight * ratio.powf(1.0 / (classifier.m() - 1.0));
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

/// Two classes that differ in the first column only, and a classifier refined on them.
fn refined() -> (Classifier, Classifier, Points, Vec<u32>) {
    let rows = normal_points(600, 6, 1e-3, 5);
    let classes: Vec<u32> = rows
        .iter()
        .map(|row| u32::from(row[0].abs() > 0.7))
        .collect();
    let picked: Vec<usize> = (0..20).collect();
    let start = Classifier::new(rows.select(&picked), classes[..20].to_vec(), 2)
        .unwrap()
        .with_vote(7, 1.25)
        .unwrap();
    let refinement = Refinement {
        steps: 500,
        tiles: 2,
        dropout: 0.2,
        noise: 0.1,
        part: 0.0..1.0,
        pace: 2.0,
        borrowed: 0.2,
        swapped: 0.05,
    };
    let refined = refinement.run(
        &start,
        rows.block(),
        &classes,
        &mut random_stream(0, 0),
        &Monitor::default(),
    );
    (start, refined.unwrap(), rows, classes)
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
    assert_eq!(
        classifier.clone().with_vote(0, 2.0),
        Err(Error::NoNeighbours)
    );
    assert_eq!(classifier.with_vote(1, 1.0), Err(Error::Fuzzifier(1.0)));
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
            .grid(rows.block(), &truths, &[1, 7, 9, 32], &[1.1, 2.0])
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
    // A coarse step makes ties; past 64, prototypes, neighbours and axes fill more than one tile.
    for (count, columns, k, step) in [
        (3, 1, 5, 0.01),
        (70, 3, 9, 1.0),
        (300, 70, 32, 0.01),
        (130, 5, 70, 0.5),
    ] {
        let prototypes = normal_points(count, columns, step, 1);
        let classes = (0..count as u32).map(|prototype| prototype % 3).collect();
        let plain = Classifier::new(prototypes.clone(), classes, 3)
            .unwrap()
            .with_vote(k, 1.7)
            .unwrap();
        let mapped = plain
            .clone()
            .through(&normal_points(columns, columns, 0.01, 2), prototypes)
            .unwrap();
        let rows = normal_points(200, columns, step, 3);
        for classifier in [plain, mapped] {
            let together = classifier.memberships(rows.block());
            for (row, expected) in rows.block().chunks(1).zip(together.iter()) {
                assert_eq!(classifier.memberships(row).values(), expected);
            }
        }
    }
}

#[test]
fn refinement_finds_the_column_that_matters() {
    let (start, classifier, rows, classes) = refined();
    let hits = |model: &Classifier| {
        model
            .grid(rows.block(), &classes, &[7], &[model.m()])
            .unwrap()[0]
            .hits
    };
    assert!(hits(&start) < 450.0 && hits(&classifier) > 570.0);
    assert!(classifier.column_importance(&[1.0; 20])[0] > 0.6);
    assert_matches_plain_vote(&classifier, &rows);
}

#[test]
fn explanations_add_up_to_the_memberships() {
    let (_, classifier, rows, _) = refined();
    let (memberships, explanations) = (
        classifier.memberships(rows.block()),
        classifier.explain(rows.block()),
    );
    for (memberships, explanation) in memberships.iter().zip(&explanations) {
        assert_eq!(explanation.memberships, memberships);
        assert_eq!(explanation.runner_up, Some(1 - explanation.winner));
        let own = explanation
            .neighbours
            .iter()
            .filter(|voter| classifier.classes()[voter.prototype] == 0);
        assert!((own.map(|voter| voter.share).sum::<f32>() - memberships[0]).abs() < 1e-5);
    }
    assert!(
        explanations
            .iter()
            .filter(|explanation| winner(&explanation.evidence) == 0)
            .count()
            > 500
    );
}

#[test]
fn unfamiliar_rows_are_those_beyond_reach_in_either_sense() {
    let (_, classifier, rows, _) = refined();
    let reaches = classifier.reaches(rows.block());
    let mean = |of: fn(&Reach) -> f32| reaches.iter().map(of).sum::<f32>() / reaches.len() as f32;
    let limit = Reach {
        mapped: 2.0 * mean(|reach| reach.mapped),
        plain: 1.5 * mean(|reach| reach.plain),
    };
    let expected: Vec<_> = reaches
        .iter()
        .map(|reach| reach.mapped > limit.mapped || reach.plain > limit.plain)
        .collect();
    assert!(
        reaches
            .iter()
            .any(|reach| reach.mapped <= limit.mapped && reach.plain > limit.plain)
    );
    assert_eq!(
        classifier.votes(rows.block(), Some(&limit)).unfamiliar,
        expected
    );
}
