//! The Davies-Bouldin index, which needs the cluster means before it can read the rows.

use icc_kernels::{Interrupted, Points, squared_distance};

use crate::{
    Partition,
    scatter::{Group, Scatter},
    tally::add_all,
};

/// How far each cluster's rows lie from its mean. Empty clusters do not count.
pub(crate) struct Spreads<'a> {
    groups: &'a [Group],
    /// Per cluster, the sum of distances, then the sum of their squares.
    sums: Vec<[f64; 2]>,
}

impl<'a> Spreads<'a> {
    pub fn measure(partition: &Partition<'_>, hard: &'a Scatter) -> Result<Self, Interrupted> {
        let mut means = Points::zeros(partition.clusters, partition.points.columns());
        for group in &hard.groups {
            for (narrow, &wide) in means.row_mut(group.cluster).iter_mut().zip(&group.mean) {
                *narrow = wide as f32;
            }
        }
        let zeros = || vec![[0.0; 2]; partition.clusters];
        let mut sums = zeros();
        partition.fold(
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
        Ok(Self {
            groups: &hard.groups,
            sums,
        })
    }

    /// The usual form, with mean distances.
    pub fn of_distances(&self) -> Option<f64> {
        self.index(0)
    }

    /// Souto's form, with mean squared distances.
    pub fn of_squared_distances(&self) -> Option<f64> {
        self.index(1)
    }

    fn index(&self, form: usize) -> Option<f64> {
        let spread = |group: &Group, form: usize| self.sums[group.cluster][form] / group.mass;
        // The rows are `f32`, so means closer than their rounding are the same point.
        let blur = |group: &Group| f64::from(f32::EPSILON) * (group.mean.norm() + spread(group, 0));
        let blurs: Vec<f64> = self.groups.iter().map(blur).collect();
        let mut worst = vec![0.0_f64; self.groups.len()];
        for (at, group) in self.groups.iter().enumerate() {
            for (other_at, other) in self.groups[..at].iter().enumerate() {
                let gap = group.distance(other);
                if gap <= blurs[at] + blurs[other_at] {
                    return None;
                }
                let overlap = (spread(group, form) + spread(other, form)) / gap;
                worst[at] = worst[at].max(overlap);
                worst[other_at] = worst[other_at].max(overlap);
            }
        }
        (worst.len() >= 2).then(|| worst.iter().sum::<f64>() / worst.len() as f64)
    }
}
