//! Indices over all pairs of rows: silhouette, Dunn and Hubert's Γ, from one pass in linear memory.

use icc_kernels::{Interrupted, Monitor, Sample, Sums, weighted_mean};
use serde::{Deserialize, Serialize};

use crate::{
    Index, LEFT_OUT,
    assignment::{Assigned, Reads},
    own_share, ratio,
    row_distances::{KeptDistances, RowDistances, row_distances},
    scatter::Scatter,
};

/// How much nearer each row is to its own cluster than to the next (Rousseeuw 1987), from −1 to 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Silhouette {
    /// The rows measured, in ascending order: all but those left out, weightless or not sampled.
    pub rows: Vec<usize>,
    /// The cluster of each, counted from 0.
    pub labels: Vec<u32>,
    /// The silhouette of each.
    pub values: Vec<f32>,
    /// The mean in each cluster; `None` for an empty one.
    pub per_cluster: Vec<Option<f64>>,
}

struct Member {
    row: usize,
    label: usize,
    weight: f64,
    /// Largest minus second-largest membership.
    margin: f64,
}

pub(crate) struct Pairwise {
    /// Ordered by cluster, as is `distances`.
    members: Vec<Member>,
    distances: Vec<RowDistances>,
    sizes: Vec<f64>,
    scatter: Scatter,
}

impl Pairwise {
    /// `partition` is that of the rows of `sample`.
    pub fn measure(
        sample: &Sample,
        partition: &Assigned<'_>,
        kept: Option<&KeptDistances>,
        monitor: &Monitor,
    ) -> Result<Self, Interrupted> {
        let mut ranked: Vec<(u32, f32)> = Vec::new();
        partition.fold(
            Reads::Memberships,
            Vec::new,
            |ranked, rows, shares| {
                let rank = |row| (shares.labels[row], shares.first[row] - shares.second[row]);
                ranked.extend((0..rows.rows()).map(rank));
            },
            |part| ranked.extend(part),
        )?;
        let mut order = Vec::from_iter((0..ranked.len()).filter(|&at| ranked[at].0 != LEFT_OUT));
        order.sort_by_key(|&at| ranked[at].0);
        let points = sample.points.select(&order);
        let weights: Vec<f32> = order.iter().map(|&at| sample.block().weight(at)).collect();
        let block = points.block().weighted(Some(&weights));
        let members: Vec<Member> = (order.iter().zip(&weights))
            .map(|(&at, &weight)| Member {
                row: sample.rows[at],
                label: ranked[at].0 as usize,
                weight: weight.into(),
                margin: ranked[at].1.into(),
            })
            .collect();
        let mut sums = Sums::zeros(partition.clusters, block.columns());
        for (point, member) in block.iter().zip(&members) {
            sums.add_row(member.label, point, member.weight);
            for &value in point {
                sums.objective += member.weight * f64::from(value).powi(2);
            }
        }
        let scatter = Scatter::of(&sums);
        let labels: Vec<usize> = members.iter().map(|member| member.label).collect();
        let distances = match (scatter.groups.len(), kept) {
            (0 | 1, _) => Vec::new(),
            (_, Some(kept)) if order.len() == ranked.len() => {
                let labels = Vec::from_iter(ranked.iter().map(|it| it.0 as usize));
                kept.row_distances(sample.block(), (&labels, &order), &scatter.groups, monitor)?
            }
            _ => row_distances(block, &labels, &scatter.groups, monitor)?,
        };
        Ok(Self {
            members,
            distances,
            sizes: sums.mass,
            scatter,
        })
    }

    pub fn score(&self, index: Index) -> Option<f64> {
        let mean_silhouette = |weight: fn(&Member) -> f64| {
            weighted_mean(self.silhouettes().map(|(it, value)| (value, weight(it))))
        };
        self.distances.first()?;
        match index {
            Index::Silhouette => mean_silhouette(|member| member.weight),
            // Campello and Hruschka (2006), with exponent 1.
            Index::FuzzySilhouette => mean_silhouette(|member| member.weight * member.margin),
            Index::Dunn => {
                let distances = || self.distances.iter();
                let gap = distances().map(|it| it.nearest_other).reduce(f32::min)?;
                let diameter = distances().map(|it| it.farthest_own).reduce(f32::max)?;
                ratio(gap.into(), diameter.into())
            }
            Index::HubertGamma => Some(self.mean_over_pairs(|sums| sums.agreement)),
            Index::HubertGammaNormalized => self.hubert_correlation(),
            _ => None,
        }
    }

    pub fn silhouette(&self) -> Option<Silhouette> {
        self.distances.first()?;
        let mut sums = vec![0.0; self.sizes.len()];
        let mut rows: Vec<_> = self.silhouettes().collect();
        rows.iter()
            .for_each(|(member, value)| sums[member.label] += member.weight * value);
        rows.sort_unstable_by_key(|(member, _)| member.row);
        Some(Silhouette {
            rows: rows.iter().map(|(member, _)| member.row).collect(),
            labels: rows.iter().map(|(member, _)| member.label as u32).collect(),
            values: rows.iter().map(|&(_, value)| value as f32).collect(),
            per_cluster: sums
                .iter()
                .zip(&self.sizes)
                .map(|(&sum, &size)| ratio(sum, size))
                .collect(),
        })
    }

    fn silhouettes(&self) -> impl Iterator<Item = (&Member, f64)> {
        self.members
            .iter()
            .zip(&self.distances)
            .map(|(member, sums)| {
                let within = ratio(
                    sums.own,
                    self.sizes[member.label] - own_share(member.weight),
                );
                let value =
                    within.and_then(|within| ratio(sums.next - within, sums.next.max(within)));
                (member, value.unwrap_or(0.0))
            })
    }

    fn ordered_pairs(&self) -> f64 {
        let partners = |member: &Member| self.scatter.weight - own_share(member.weight);
        self.members
            .iter()
            .map(|member| member.weight * partners(member))
            .sum()
    }

    fn mean_over_pairs(&self, sum: fn(&RowDistances) -> f64) -> f64 {
        let rows = self.members.iter().zip(&self.distances);
        rows.map(|(member, sums)| member.weight * sum(sums))
            .sum::<f64>()
            / self.ordered_pairs()
    }

    /// The correlation, over pairs, of their distance with that between their cluster means.
    fn hubert_correlation(&self) -> Option<f64> {
        /// `f32` distances leave this much of a mean square in a variance that should be zero.
        const ROUNDING: f64 = 1e-6;
        let (scatter, pairs) = (&self.scatter, self.ordered_pairs());
        let gaps = scatter.groups.iter().flat_map(|a| {
            let others = scatter.groups.iter().zip(a.gaps(&scatter.groups));
            others.map(|(b, gap)| a.mass * b.mass * gap)
        });
        let (mean_distance, mean_gap) = (
            self.mean_over_pairs(|sums| sums.total),
            gaps.sum::<f64>() / pairs,
        );
        // Squared distances over all ordered pairs add up to 2n times the scatter.
        let deviation = |mean: f64, scatter_sum: f64| {
            let mean_square = 2.0 * scatter.weight * scatter_sum / pairs;
            let variance = mean_square - mean * mean;
            (variance > ROUNDING * mean_square).then(|| variance.sqrt())
        };
        let deviations = deviation(mean_distance, scatter.between() + scatter.within())?
            * deviation(mean_gap, scatter.between())?;
        let covariance = self.mean_over_pairs(|sums| sums.agreement) - mean_distance * mean_gap;
        Some(ratio(covariance, deviations)?.clamp(-1.0, 1.0))
    }
}
