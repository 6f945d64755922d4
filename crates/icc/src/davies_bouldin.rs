//! The Davies-Bouldin index, which needs the cluster means before it can read the rows.

use icc_kernels::{Interrupted, Points, add_all, squared_distance};

use crate::{
    assignment::{Assigned, Reads},
    scatter::Group,
};

/// A figure for the usual form, with mean distances, and one for Souto's, with their squares.
type Variants = [f64; 2];

/// `groups` are the hard clusters. Empty clusters do not count.
pub(crate) fn davies_bouldin(
    partition: &Assigned<'_>,
    groups: &[Group],
) -> Result<Option<Variants>, Interrupted> {
    let spreads = spreads(partition, groups)?;
    // The rows are `f32`, so means closer than their rounding are the same point.
    let blur = |at: usize| f64::from(f32::EPSILON) * (groups[at].mean.norm() + spreads[at][0]);
    let blurs: Vec<f64> = (0..groups.len()).map(blur).collect();
    let mut worst = [(); 2].map(|()| vec![0.0_f64; groups.len()]);
    for (at, group) in groups.iter().enumerate() {
        for (other, gap) in group.gaps(&groups[..at]).enumerate() {
            if gap <= blurs[at] + blurs[other] {
                return Ok(None);
            }
            for (form, worst) in worst.iter_mut().enumerate() {
                let overlap = (spreads[at][form] + spreads[other][form]) / gap;
                (worst[at], worst[other]) = (worst[at].max(overlap), worst[other].max(overlap));
            }
        }
    }
    let mean = |worst: Vec<f64>| worst.iter().sum::<f64>() / worst.len() as f64;
    Ok((groups.len() >= 2).then(|| worst.map(mean)))
}

/// How far each group's rows lie from its mean.
fn spreads(partition: &Assigned<'_>, groups: &[Group]) -> Result<Vec<Variants>, Interrupted> {
    let mut means = Points::zeros(partition.clusters, partition.points.columns());
    for group in groups {
        for (narrow, &wide) in means.row_mut(group.cluster).iter_mut().zip(&group.mean) {
            *narrow = wide as f32;
        }
    }
    let zeros = || vec![[0.0; 2]; partition.clusters];
    let mut sums = zeros();
    partition.fold(
        Reads::Memberships,
        zeros,
        |sums, rows, shares| {
            for (row, label, weight) in shares.members() {
                let squared = squared_distance(rows.row(row), means.row(label));
                sums[label][0] += weight * f64::from(squared.sqrt());
                sums[label][1] += weight * f64::from(squared);
            }
        },
        |part| add_all(sums.as_flattened_mut(), part.as_flattened()),
    )?;
    let spread = |group: &Group| sums[group.cluster].map(|sum| sum / group.mass);
    Ok(groups.iter().map(spread).collect())
}
