//! The linear-time indices of a partition: one pass over its rows, and one more for Davies-Bouldin.

use icc_kernels::Interrupted;

use crate::{
    Index, Partition, Scores, davies_bouldin::Spreads, fuzzy, scatter::Scatter, tally::Tally,
};

pub(crate) fn linear_scores(
    partition: &Partition<'_>,
    indices: &[Index],
) -> Result<Scores, Interrupted> {
    use Index::*;
    let tally = Tally::take(partition, indices)?;
    let (hard, plain) = (Scatter::of(&tally.hard), Scatter::of(&tally.plain));
    let spreads = (indices.contains(&DaviesBouldin) || indices.contains(&DaviesBouldinSquared))
        .then(|| Spreads::measure(partition, &hard))
        .transpose()?;
    let score = |index| match index {
        Icc => plain.contrast(),
        IccDet => plain.contrast_determinant(),
        Efld => plain.discriminant(),
        EfldDet => plain.discriminant_determinant(&tally.products),
        Fld => hard.discriminant(),
        FldDet => hard.discriminant_determinant(&tally.products),
        XieBeni => Scatter::of(&tally.powered).xie_beni(hard.weight),
        PartitionCoefficient => fuzzy::partition_coefficient(&tally),
        Nfi => fuzzy::non_fuzziness(&tally),
        Fpi => fuzzy::non_fuzziness(&tally).map(|nfi| 1.0 - nfi),
        Mpe => fuzzy::partition_entropy(&tally),
        // Despite its name: the smallest ratio has the largest negative logarithm.
        MinHt => fuzzy::hard_tendencies(&tally).reduce(f64::max),
        MeanHt => fuzzy::mean_hard_tendency(&tally),
        MinRf => fuzzy::relative_fuzziness(&tally).reduce(f64::min),
        MaxRf => fuzzy::relative_fuzziness(&tally).reduce(f64::max),
        MinNmmCard => tally.hard.mass.iter().copied().reduce(f64::min),
        DaviesBouldin => spreads.as_ref()?.of_distances(),
        DaviesBouldinSquared => spreads.as_ref()?.of_squared_distances(),
        CalinskiHarabasz => hard.calinski_harabasz(),
        _ => None,
    };
    Ok(indices.iter().map(|&index| (index, score(index))).collect())
}
