//! What must not change an index, on seeded random partitions.

use std::ops::ControlFlow;

use icc::{Direction, Index, Kind, LEFT_OUT, Partition, Scores};
use icc_kernels::{Block, Interrupted, Monitor, Pass, Points, Rule, Sample, random_stream};
use rand::{RngExt, seq::SliceRandom};

use crate::{
    data::{Case, assert_same},
    streamed::Streamed,
};

fn cases() -> impl Iterator<Item = Case> {
    (0..8).map(|seed| {
        Case::random(
            40 + 31 * seed,
            1 + seed % 3,
            2 + seed % 4,
            &mut random_stream(4, seed as u64),
        )
    })
}

fn scores(case: &Case, weights: Option<&[f32]>) -> Scores {
    let rows = case.points.block().weighted(weights);
    let partition = Partition::fuzzy(&rows, &case.memberships).unwrap();
    partition
        .truth(&case.truth)
        .unwrap()
        .scores(&Index::ALL)
        .unwrap()
}

#[test]
fn an_index_alone_has_the_value_that_it_has_among_all() {
    for case in cases() {
        let (rows, labels) = (case.points.block(), case.labels());
        let partitions = [
            Partition::fuzzy(&rows, &case.memberships),
            Partition::crisp(&rows, &labels),
        ];
        for partition in partitions {
            let partition = partition.unwrap().truth(&case.truth).unwrap();
            for (index, value) in partition.scores(&Index::ALL).unwrap().iter() {
                assert_eq!(partition.score(index).unwrap(), value, "{index}");
            }
        }
    }
}

#[test]
fn weights_are_repetitions() {
    let mut random = random_stream(5, 0);
    for case in cases() {
        let weights: Vec<f32> = case
            .truth
            .iter()
            .map(|_| random.random_range(0..4) as f32)
            .collect();
        let repeated: Vec<usize> = (0..weights.len())
            .flat_map(|row| vec![row; weights[row] as usize])
            .collect();
        assert_same(
            &scores(&case, Some(&weights)),
            scores(&case.select(&repeated), None).iter(),
        );
    }
}

#[test]
fn equal_fractional_weights_change_only_counts() {
    for case in cases() {
        let weights = vec![0.001; case.truth.len()];
        let counts = [Index::MinNmmCard, Index::IccDet, Index::CalinskiHarabasz];
        let plain = scores(&case, None);
        assert_same(
            &scores(&case, Some(&weights)),
            plain.iter().filter(|(index, _)| !counts.contains(index)),
        );
    }
}

#[test]
fn order_of_rows_and_clusters_does_not_matter() {
    for case in cases() {
        let mut rows: Vec<usize> = (0..case.truth.len()).collect();
        rows.shuffle(&mut random_stream(6, 0));
        let mut shuffled = case.select(&rows);
        (0..rows.len()).for_each(|row| shuffled.memberships.row_mut(row).reverse());
        assert_same(&scores(&shuffled, None), scores(&case, None).iter());
    }
}

#[test]
fn a_change_of_units_follows_each_length_power() {
    for mut case in cases() {
        let expected = scores(&case, None).rescaled(8.0, case.points.columns());
        case.points
            .values_mut()
            .iter_mut()
            .for_each(|value| *value = 8.0 * *value + 5.0);
        assert_same(&scores(&case, None), expected.iter());
    }
}

#[test]
fn memberships_are_normalised_and_rows_without_any_left_out() {
    for mut case in cases() {
        let kept: Vec<usize> = (0..case.truth.len()).filter(|row| row % 7 != 0).collect();
        let expected = scores(&case.select(&kept), None);
        for row in 0..case.truth.len() {
            case.memberships
                .row_mut(row)
                .iter_mut()
                .for_each(|share| *share *= (row % 7) as f32 / 8.0);
        }
        assert_same(
            &scores(&case, None),
            expected
                .iter()
                .filter(|(index, _)| index.kind() != Kind::External),
        );
    }
}

#[test]
fn labels_score_as_memberships_of_zero_and_one() {
    for mut case in cases() {
        let mut labels = case.labels();
        labels[3] = LEFT_OUT;
        for (row, &label) in labels.iter().enumerate() {
            for (cluster, share) in case.memberships.row_mut(row).iter_mut().enumerate() {
                *share = f32::from(cluster as u32 == label);
            }
        }
        let rows = case.points.block();
        let crisp = Partition::crisp(&rows, &labels)
            .unwrap()
            .truth(&case.truth)
            .unwrap();
        assert_same(
            &crisp.scores(&Index::ALL).unwrap(),
            scores(&case, None).iter(),
        );
    }
}

#[test]
fn a_stream_of_blocks_scores_as_the_whole_matrix() {
    for mut case in cases() {
        let centres = case.points.select(&[0, 1, 2]);
        let pass = Pass::new(&centres, Rule::Fuzzy { m: 2.0 });
        case.memberships = pass.memberships(case.points.block());
        let (stream, memberships) = (Streamed(case.points.block()), |rows: Block<'_>| {
            pass.memberships(rows)
        });
        let partition = Partition::computed(&stream, 3, &memberships)
            .truth(&case.truth)
            .unwrap();
        let expected = scores(&case, None);
        assert_same(&partition.scores(&Index::ALL).unwrap(), expected.iter());
        let fused = Partition::around(&stream, &centres, 2.0)
            .scores(&[Index::Icc])
            .unwrap();
        assert_same(&expected, fused.iter());
    }
}

#[test]
fn threads_change_no_bit_and_a_sample_stands_for_its_rows() {
    let case = Case::random(20_000, 3, 5, &mut random_stream(7, 0));
    let rows = case.points.block();
    let sample = Sample::draw(&rows, 700, &mut random_stream(8, 0)).unwrap();
    let partition = Partition::fuzzy(&rows, &case.memberships)
        .unwrap()
        .pairs_within(&sample);
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| partition.scores(&Index::ALL).unwrap())
    };
    assert_eq!(on(1), on(3));
    let of_sample = scores(&case.select(&sample.rows), None);
    assert_same(
        &on(2),
        of_sample
            .iter()
            .filter(|(index, _)| index.kind() == Kind::Pairwise),
    );
    assert_eq!(partition.silhouette().unwrap().0.unwrap().rows, sample.rows);
}

#[test]
fn every_selector_prefers_the_true_centres_to_poor_ones() {
    let means = [[0.0, 0.0], [5.0, 0.0], [2.0, 4.0]];
    let points = crate::data::blobs(&means, 0.4, 50, &mut random_stream(9, 0));
    let (rows, truth): (_, Vec<u32>) = (points.block(), (0..150).map(|row| row / 50).collect());
    let around = |centres: [f32; 6]| {
        let centres = Points::new(centres.into(), 2);
        let partition = Partition::around(&rows, &centres, 2.0)
            .truth(&truth)
            .unwrap();
        partition.scores(&Index::ALL).unwrap()
    };
    let (good, poor) = (
        around([0.0, 0.0, 5.0, 0.0, 2.0, 4.0]),
        around([-0.3, 0.0, 0.3, 0.0, 3.5, 2.0]),
    );
    for index in Index::ALL {
        assert_eq!(
            index.direction().best([poor.get(index), good.get(index)]),
            Some(1),
            "{index}"
        );
    }
}

#[test]
fn selection_skips_undefined_values_and_takes_the_first_of_a_tie() {
    assert_eq!(
        Direction::Min.best([None, Some(2.0), Some(1.0), Some(1.0)]),
        Some(2)
    );
    assert_eq!(Direction::Max.best([None, None]), None);
}

#[test]
fn names_parse_back() {
    assert!(
        Index::ALL
            .iter()
            .all(|index| index.name().parse() == Ok(*index))
    );
    assert_eq!("Xie-Beni".parse(), Ok(Index::XieBeni));
    assert!(
        "gap"
            .parse::<Index>()
            .unwrap_err()
            .to_string()
            .contains("silhouette")
    );
}

#[test]
fn a_monitor_can_cancel() {
    let case = cases().next().unwrap();
    let (rows, stop) = (
        case.points.block(),
        Monitor::new(|_| ControlFlow::Break(())),
    );
    let partition = Partition::fuzzy(&rows, &case.memberships)
        .unwrap()
        .monitor(&stop);
    for index in [Index::Efld, Index::Dunn] {
        assert!(matches!(
            partition.score(index),
            Err(Interrupted::Cancelled)
        ));
    }
}
