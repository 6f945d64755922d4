//! Partitions on which a formula breaks down, and input that is no partition.

use icc::{Contingency, Index, Index::*, InvalidPartition, LEFT_OUT, Partition, Scores};
use icc_kernels::Points;

use crate::data::assert_same;

fn crisp(values: &[f32], labels: &[u32]) -> Scores {
    let points = Points::new(values.into(), (values.len() / labels.len().max(1)).max(1));
    Partition::crisp(&points.block(), labels)
        .unwrap()
        .scores(&Index::ALL)
        .unwrap()
}

fn undefined<const N: usize>(indices: [Index; N]) -> [(Index, Option<f64>); N] {
    indices.map(|index| (index, None))
}

#[test]
fn clusters_with_one_mean_are_not_perfect() {
    for values in [[-1.0, 1.0, -2.0, 2.0], [0.1, 0.7, 0.3, 0.5]] {
        let scores = crisp(&values, &[0, 0, 1, 1]);
        assert_same(
            &scores,
            undefined([DaviesBouldin, DaviesBouldinSquared, XieBeni]),
        );
        assert_same(&scores, [(Icc, Some(0.0)), (Fld, Some(0.0))]);
    }
}

#[test]
fn clusters_without_spread_leave_ratios_undefined() {
    let scores = crisp(&[0.1, 0.1, 0.1, 5.3, 5.3, 5.3], &[0, 0, 0, 1, 1, 1]);
    assert_same(
        &scores,
        undefined([
            Efld,
            EfldDet,
            Fld,
            FldDet,
            CalinskiHarabasz,
            Dunn,
            MinHt,
            MeanHt,
        ]),
    );
    assert_same(
        &scores,
        [
            (Silhouette, Some(1.0)),
            (DaviesBouldin, Some(0.0)),
            (XieBeni, Some(0.0)),
        ],
    );
}

#[test]
fn one_cluster_or_no_rows_have_no_index() {
    for scores in [
        crisp(&[1.0, 2.0], &[0, 0]),
        crisp(&[], &[]),
        crisp(&[1.0], &[LEFT_OUT]),
    ] {
        assert_same(&scores, undefined(Index::ALL));
    }
}

#[test]
fn an_empty_cluster_spoils_scatter_indices_only() {
    let values = [0.0, 1.0, 10.0, 11.0];
    let (with_gap, without) = (crisp(&values, &[0, 0, 2, 2]), crisp(&values, &[0, 0, 1, 1]));
    assert_same(&with_gap, undefined([Icc, Efld, Fld, XieBeni]));
    assert_same(&with_gap, [(MinNmmCard, Some(0.0)), (MaxRf, Some(1.0))]);
    assert_same(
        &with_gap,
        [Silhouette, DaviesBouldin, CalinskiHarabasz, Dunn]
            .map(|index| (index, without.get(index))),
    );
}

#[test]
fn singletons_and_identical_rows_have_silhouette_zero() {
    assert_same(
        &crisp(&[0.0, 1.0, 5.0], &[0, 1, 2]),
        [(Silhouette, Some(0.0)), (Dunn, None)],
    );
    assert_same(
        &crisp(&[3.0; 4], &[0, 0, 1, 1]),
        [(Silhouette, Some(0.0)), (HubertGammaNormalized, None)],
    );
}

#[test]
fn collinear_columns_leave_determinant_ratios_undefined() {
    let values = [0.0, 1.0, 5.0, 6.5, 9.0, 11.0].map(|value| [value, 2.0 * value]);
    let scores = crisp(values.as_flattened(), &[0, 0, 1, 1, 2, 2]);
    assert_same(
        &scores,
        [(FldDet, None), (EfldDet, None), (IccDet, Some(0.0))],
    );
}

#[test]
fn trivial_partitions_that_agree_are_perfect() {
    for labels in [[0, 0, 0], [0, 1, 2]] {
        let table = Contingency::of(&labels, &labels, None).unwrap();
        for (index, best) in [
            (Nmi, 1.0),
            (Ari, 1.0),
            (Jaccard, 1.0),
            (Accuracy, 1.0),
            (Entropy, 0.0),
        ] {
            assert_eq!(table.score(index), Some(best), "{index}");
        }
    }
}

#[test]
fn unknown_classes_are_skipped_and_noise_is_a_cluster() {
    let table = Contingency::of(&[0, 0, 1, LEFT_OUT], &[0, LEFT_OUT, 1, 1], None).unwrap();
    assert_eq!(
        table.classes().collect::<Vec<_>>(),
        [[1.0, 0.0, 1.0], [0.0, 1.0, 0.0]]
    );
}

#[test]
fn bad_input_is_refused() {
    let points = Points::new(vec![0.0, 1.0], 1);
    let message =
        |result: Result<Partition<'_>, InvalidPartition>| result.err().unwrap().to_string();
    assert!(message(Partition::crisp(&points.block(), &[0])).contains("2 rows but 1 labels"));
    assert!(message(Partition::crisp(&points.block(), &[0, 9_999])).contains("5000 groups"));
    let memberships = Points::new(vec![0.5, 0.5, f32::NAN, 1.0], 2);
    assert!(message(Partition::fuzzy(&points.block(), &memberships)).contains("row 2"));
    let memberships = Points::new(vec![3e38, 3e38, 0.0, 1.0], 2);
    assert!(message(Partition::fuzzy(&points.block(), &memberships)).contains("row 1"));
    assert!(Contingency::of(&[0], &[0], Some(&[-1.0])).is_err());
}
