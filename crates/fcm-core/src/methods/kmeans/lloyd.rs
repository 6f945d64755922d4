//! The pass of k-means, which leaves no cluster empty.

use icc_kernels::{Pass, Points, Precision, Rule, Source, Sums, Weighting, squared_distance};

use crate::Result;

/// Rows that are labelled at once in the search for far ones.
const LABELLED_ROWS: usize = 1 << 16;

/// A row that an empty cluster could take.
struct Outlier {
    values: Vec<f32>,
    weight: f64,
    owner: usize,
    distance: f32,
}

/// Each empty cluster takes the row farthest from its own centre, of those that are not alone in
/// their cluster and not taken already. The sums are exact at any precision.
pub(super) fn sums(source: &dyn Source, centres: &Points, _: Precision) -> Result<Sums> {
    let mut sums = Pass::new(centres, Rule::Crisp).run(source, Weighting::Powered)?;
    let clusters = (0..centres.rows()).rev();
    let mut empty: Vec<usize> = clusters.filter(|&it| sums.mass[it] == 0.0).collect();
    let mut taken = Vec::new();
    while !empty.is_empty() {
        let outliers = farthest(source, centres, &sums, &taken, empty.len())?;
        if outliers.is_empty() {
            break;
        }
        for outlier in outliers {
            if has_company(&sums, outlier.owner, outlier.weight)
                && let Some(cluster) = empty.pop()
            {
                sums.add_row(outlier.owner, &outlier.values, -outlier.weight);
                sums.add_row(cluster, &outlier.values, outlier.weight);
                taken.push(outlier.values);
            }
        }
    }
    Ok(sums)
}

fn has_company(sums: &Sums, owner: usize, weight: f64) -> bool {
    sums.mass[owner] > weight * (1.0 + f64::from(f32::EPSILON))
}

/// Up to `count` distinct rows that can be taken, the farthest first.
fn farthest(
    source: &dyn Source,
    centres: &Points,
    sums: &Sums,
    taken: &[Vec<f32>],
    count: usize,
) -> Result<Vec<Outlier>> {
    let mut found: Vec<Outlier> = Vec::new();
    for_each_member(source, centres, |values, weight, owner, distance| {
        let (weight, bar) = (
            weight.into(),
            found.get(count - 1).map_or(0.0, |last| last.distance),
        );
        let mut known = taken.iter().chain(found.iter().map(|it| &it.values));
        if distance > bar && has_company(sums, owner, weight) && known.all(|it| it != values) {
            let place = found.partition_point(|it| it.distance >= distance);
            let values = values.to_vec();
            found.insert(
                place,
                Outlier {
                    values,
                    weight,
                    owner,
                    distance,
                },
            );
            found.truncate(count);
        }
    })?;
    Ok(found)
}

/// Shows `visit` each row that has a weight, with that weight, its cluster and its squared distance
/// from the centre.
pub(super) fn for_each_member(
    source: &dyn Source,
    centres: &Points,
    mut visit: impl FnMut(&[f32], f32, usize, f32),
) -> Result<()> {
    let pass = Pass::new(centres, Rule::Crisp);
    Ok(source.scan(&mut |block| {
        for rows in block.chunks(LABELLED_ROWS) {
            for (row, owner) in pass.labels(rows).into_iter().enumerate() {
                let (values, weight) = (rows.row(row), rows.weight(row));
                if weight > 0.0 {
                    visit(
                        values,
                        weight,
                        owner,
                        squared_distance(values, centres.row(owner)),
                    );
                }
            }
        }
        Ok(())
    })?)
}
