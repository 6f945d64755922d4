//! Validity indices on Gaussian blobs (Franco, Vidal and Cruz 2002).

use anyhow::Result;
use fcm_core::{Method, Settings};
use icc::{Index, Kind, Partition, Scores};

use super::{
    data::hard_labels,
    generators::Blobs,
    table::{Table, mean},
};

const SAMPLES: u64 = 10;

/// The indices of FCM's partitions, by sample and then by count.
struct Sweep {
    fuzzy: Vec<Vec<Scores>>,
    crisp: Vec<Vec<Scores>>,
}

impl Sweep {
    fn new(blobs: Blobs, counts: &[usize]) -> Result<Self> {
        let indices = Vec::from_iter(Kind::Linear.indices());
        let mut sweep = Self {
            fuzzy: Vec::new(),
            crisp: Vec::new(),
        };
        for seed in 0..SAMPLES {
            let points = blobs.sample(seed).points;
            let (rows, mut fuzzy, mut crisp) = (points.block(), Vec::new(), Vec::new());
            for fit in Settings::new(Method::Fcm)
                .m(2.0)
                .seed(seed)
                .fit_each(&rows, counts)?
            {
                fuzzy.push(Partition::around(&rows, fit.centres(), 2.0).scores(&indices)?);
                crisp.push(Partition::crisp(&rows, &hard_labels(&fit, &points))?.scores(&indices)?);
            }
            sweep.fuzzy.push(fuzzy);
            sweep.crisp.push(crisp);
        }
        Ok(sweep)
    }
}

/// For each count, the mean of an index over the samples.
fn curve(samples: &[Vec<Scores>], index: Index) -> impl Iterator<Item = Option<f64>> {
    (0..samples[0].len())
        .map(move |count| mean(samples.iter().map(|sample| sample[count].get(index))))
}

pub fn three() -> Result<Table> {
    let counts = [2, 3, 4, 5, 6];
    let mut table = Table::new("Three blobs", "Clusters", counts);
    for (name, blobs, published) in [
        (
            "X1",
            Blobs::THREE_APART,
            "4.6815 4.9136 0.2943 0.2559 0.3157",
        ),
        (
            "X2",
            Blobs::THREE_OVERLAPPING,
            "0.3271 0.8589 0.8757 0.9608 1.0674",
        ),
    ] {
        let fuzzy = Sweep::new(blobs, &counts)?.fuzzy;
        table.add(
            format!("{name}, EFLD"),
            published,
            curve(&fuzzy, Index::Efld),
            3,
        );
        table.add(format!("{name}, ICC"), "", curve(&fuzzy, Index::Icc), 2);
    }
    Ok(table)
}

pub fn five() -> Result<Table> {
    let counts = [2, 3, 4, 5, 6];
    let sweep = Sweep::new(Blobs::FIVE_APART, &counts)?;
    let mut table = Table::new("Five blobs", "Clusters", counts);
    for (label, index, published, decimals) in [
        ("ICC", Index::Icc, "7.596 41.99 51.92 96.70", 2),
        ("ICC (det)", Index::IccDet, "- 154685 259791 673637", 0),
        ("EFLD", Index::Efld, "0.185 0.986 1.877 13.65", 3),
        ("EFLD (det)", Index::EfldDet, "- 0.955 3.960 182.7", 3),
        ("Xie-Beni", Index::XieBeni, "0.350 0.096 0.070 0.011", 3),
        (
            "F",
            Index::PartitionCoefficient,
            "0.705 0.713 0.795 0.943",
            3,
        ),
        ("MinHT", Index::MinHt, "0.647 0.572 2.124 1.994", 3),
        ("MeanHT", Index::MeanHt, "0.519 0.496 1.327 1.887", 3),
        ("MinRF", Index::MinRf, "0.100 0.316 0 0", 3),
    ] {
        table.add(label, published, curve(&sweep.fuzzy, index), decimals);
    }
    table.add(
        "ICC, crisp",
        "- - - 105.4",
        curve(&sweep.crisp, Index::Icc),
        2,
    );
    table.add(
        "FLD, crisp",
        "- - - 67.3",
        curve(&sweep.crisp, Index::Fld),
        2,
    );
    Ok(table)
}

pub fn five_overlapping() -> Result<Table> {
    let counts = [2, 3, 4, 5, 10];
    let sweep = Sweep::new(Blobs::FIVE_OVERLAPPING, &counts)?;
    let mut table = Table::new("Five overlapping blobs", "Clusters", counts);
    table.add(
        "ICC",
        "5.065 4.938 6.191 7.829 5.69",
        curve(&sweep.fuzzy, Index::Icc),
        3,
    );
    for (label, index) in [
        ("EFLD", Index::Efld),
        ("Xie-Beni", Index::XieBeni),
        ("F", Index::PartitionCoefficient),
    ] {
        table.add(label, "", curve(&sweep.fuzzy, index), 3);
    }
    table.add("ICC, crisp", "", curve(&sweep.crisp, Index::Icc), 3);
    table.add("FLD, crisp", "", curve(&sweep.crisp, Index::Fld), 3);
    Ok(table)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The column in which an index is best.
    fn pick(table: &Table, label: &str, index: Index) -> usize {
        index
            .direction()
            .best(table.measured(label).into_iter().map(Some))
            .unwrap()
    }

    #[test]
    fn icc_finds_three_blobs_even_where_efld_keeps_rising() {
        let table = three().unwrap();
        table.assert_near("X1, EFLD", 0, &[0.75, 22.8, 21.4, 22.2, 25.6], 0.05);
        table.assert_near("X2, EFLD", 0, &[0.351, 0.909, 0.933, 1.029, 1.105], 0.05);
        assert_eq!(pick(&table, "X2, EFLD", Index::Efld), 4);
        assert_eq!(
            ["X1, ICC", "X2, ICC"].map(|row| pick(&table, row, Index::Icc)),
            [1, 1]
        );
    }

    #[test]
    fn icc_on_five_blobs_is_as_published() {
        let table = five().unwrap();
        table.assert_near("ICC", 1, &[41.99, 51.92, 96.70], 0.05);
        table.assert_near("ICC (det)", 1, &[154_685.0, 259_791.0, 673_637.0], 0.05);
        table.assert_near("EFLD", 0, &[0.294, 0.986, 2.18, 13.8], 0.05);
        table.assert_near("F", 0, &[0.702, 0.714, 0.812, 0.944], 0.01);
        table.assert_near("ICC, crisp", 3, &[105.4], 0.05);
        table.assert_near("FLD, crisp", 3, &[67.3], 0.05);
        assert_eq!(pick(&table, "ICC", Index::Icc), 3);
        assert!(table.measured("ICC (det)")[0].is_nan());
    }

    #[test]
    fn only_icc_and_xie_beni_find_five_overlapping_blobs() {
        let table = five_overlapping().unwrap();
        table.assert_near("ICC", 0, &[1.81, 4.75, 4.74, 6.83, 4.56], 0.08);
        let indices = [
            ("ICC", Index::Icc),
            ("Xie-Beni", Index::XieBeni),
            ("F", Index::PartitionCoefficient),
            ("EFLD", Index::Efld),
        ];
        assert_eq!(
            indices.map(|(label, index)| pick(&table, label, index)),
            [3, 3, 0, 4]
        );
    }
}
