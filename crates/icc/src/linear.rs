//! The linear-time indices of a partition: one pass over its rows, and one more for Davies-Bouldin.

use icc_kernels::Interrupted;

use crate::{
    Index, Scores, assignment::Assigned, davies_bouldin::davies_bouldin, fuzzy, scatter::Scatter,
    tally::ClusterSums,
};

pub(crate) fn linear_scores(
    partition: &Assigned<'_>,
    m: f64,
    indices: &[Index],
) -> Result<Scores, Interrupted> {
    use Index::*;
    let tally = ClusterSums::take(partition, m as f32, indices)?;
    let [hard, plain, powered] = &[&tally.hard, &tally.plain, &tally.powered].map(Scatter::of);
    let (plain, powered) = if partition.is_crisp() {
        (hard, hard)
    } else {
        (plain, powered)
    };
    let overlaps = match indices.contains(&DaviesBouldin) || indices.contains(&DaviesBouldinSquared)
    {
        true => davies_bouldin(partition, &hard.groups)?,
        false => None,
    };
    let score = |index| match index {
        Icc => plain.contrast(),
        IccDet => plain.contrast_determinant(),
        Efld => plain.discriminant(),
        EfldDet => plain.discriminant_determinant(&tally.products),
        Fld => hard.discriminant(),
        FldDet => hard.discriminant_determinant(&tally.products),
        XieBeni => powered.xie_beni(hard.weight),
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
        DaviesBouldin => overlaps.map(|[of_distances, _]| of_distances),
        DaviesBouldinSquared => overlaps.map(|[_, of_squares]| of_squares),
        CalinskiHarabasz => hard.calinski_harabasz(),
        _ => None,
    };
    Ok(indices.iter().map(|&index| (index, score(index))).collect())
}
