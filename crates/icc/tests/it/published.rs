//! Values from NumPy, scikit-learn and R on Iris, and from the papers that define the indices.

use icc::{Contingency, Index, Index::*, Partition};
use icc_kernels::{Points, random_stream};

use crate::data::{blobs, fcm, iris};

/// To one unit in the last digit written.
#[track_caller]
fn assert_digits(index: Index, found: Option<f64>, expected: &str) {
    let decimals = expected.split('.').nth(1).unwrap().len() as i32;
    let error = found.unwrap() - expected.parse::<f64>().unwrap();
    assert!(
        error.abs() <= 10_f64.powi(-decimals),
        "{index}: {found:?}, expected {expected}"
    );
}

#[track_caller]
fn check(partition: &Partition<'_>, expected: &[(Index, &str)]) {
    let together = partition.scores(&Index::ALL).unwrap();
    for &(index, value) in expected {
        assert_digits(index, together.get(index), value);
        assert_digits(index, partition.score(index).unwrap(), value);
    }
}

#[test]
fn fuzzy_c_means_on_iris() {
    let (points, species) = iris();
    let (rows, centres) = (
        points.block(),
        fcm(points.block(), points.select(&[0, 50, 100])),
    );
    let partition = Partition::around(&rows, &centres, 2.0)
        .truth(&species)
        .unwrap();
    check(
        &partition,
        &[
            (PartitionCoefficient, "0.7834"),
            (XieBeni, "0.1369"),
            (Nfi, "0.6751"),
            (Fpi, "0.3249"),
            (Mpe, "0.3600"),
            (MinHt, "1.5852"),
            (MeanHt, "0.9476"),
            (MinRf, "0.0000"),
            (MaxRf, "0.2500"),
            (MinNmmCard, "40.0000"),
            (Efld, "2.9010"),
            (Icc, "7.7183"),
            (Accuracy, "0.8933"),
        ],
    );
    for index in [IccDet, EfldDet, FldDet] {
        assert_eq!(
            partition.score(index).unwrap(),
            None,
            "3 clusters in 4 columns"
        );
    }
}

#[test]
fn determinant_forms_on_iris_petals() {
    let petals = Points::new(
        iris().0.iter().flat_map(|row| [row[2], row[3]]).collect(),
        2,
    );
    let centres = fcm(petals.block(), petals.select(&[0, 50, 100]));
    check(
        &Partition::around(&petals.block(), &centres, 2.0),
        &[(EfldDet, "0.4033"), (IccDet, "1.9344")],
    );
}

#[test]
fn the_species_of_iris() {
    let (points, species) = iris();
    check(
        &Partition::crisp(&points.block(), &species).unwrap(),
        &[
            (Fld, "6.6304"),
            (Efld, "6.6304"),
            (Icc, "11.0788"),
            (DaviesBouldin, "0.7514"),
            (DaviesBouldinSquared, "0.7052"),
            (CalinskiHarabasz, "487.331"),
            (Silhouette, "0.5035"),
            (FuzzySilhouette, "0.5035"),
            (Dunn, "0.05848"),
            (HubertGamma, "8.1685"),
            (HubertGammaNormalized, "0.9069"),
        ],
    );
}

#[test]
fn external_indices_on_soutos_example() {
    let table =
        Contingency::of(&[0, 0, 1, 1, 2, 2, 3, 3], &[1, 0, 2, 2, 1, 0, 1, 1], None).unwrap();
    for (index, value) in [
        (Nmi, "0.5714"),
        (Ari, "0.1765"),
        (Jaccard, "0.2000"),
        (Accuracy, "0.6250"),
        (Entropy, "0.5000"),
    ] {
        assert_digits(index, table.score(index), value);
    }
}

/// Franco, Vidal and Cruz (2002), at the true count of their five blobs.
#[test]
fn five_blobs() {
    let means = [[1.0, 2.0], [6.0, 2.0], [1.0, 6.0], [6.0, 6.0], [3.5, 9.0]];
    let points = blobs(&means, 0.3, 500, &mut random_stream(1, 0));
    let rows = points.block();
    let scores = |starts: &[usize]| {
        let centres = fcm(rows, points.select(starts));
        Partition::around(&rows, &centres, 2.0)
            .scores(&Index::ALL)
            .unwrap()
    };
    let five = scores(&[0, 500, 1000, 1500, 2000]);
    let published = [
        (Icc, 96.70),
        (IccDet, 673_637.0),
        (Efld, 13.65),
        (EfldDet, 182.7),
        (XieBeni, 0.011),
        (PartitionCoefficient, 0.943),
        (MinHt, 1.994),
        (MeanHt, 1.887),
        (Fld, 67.3),
    ];
    for (index, expected) in published {
        let found = five.get(index).unwrap();
        assert!((found / expected - 1.0).abs() < 0.1, "{index}: {found}");
    }
    let others = [
        scores(&[0, 500, 1000, 1500]),
        scores(&[0, 1, 500, 1000, 1500, 2000]),
    ];
    assert!(
        others
            .iter()
            .all(|other| other.get(Icc).unwrap() < 0.6 * five.get(Icc).unwrap())
    );
}
