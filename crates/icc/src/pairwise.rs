//! Indices over all pairs of rows: silhouette, Dunn and Hubert's Γ, from one pass in linear memory.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use icc_kernels::{
    Block, Centres, Interrupted, Monitor, Sample, Stripe, Sums, TILE_ROWS, Tile, with_simd,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Index, LEFT_OUT, own_share, ratio, scatter::Scatter};

/// Rows whose distances to a tile stay in the first-level cache.
const RUN_ROWS: usize = 60;
/// Tiles between two reports of progress.
const TILES_PER_REPORT: usize = 32;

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

/// What one row learns from its distances to all rows.
#[derive(Clone, Copy)]
struct Reach {
    /// The sum of distances to its own cluster.
    own: f64,
    /// The smallest mean distance to another cluster.
    next: f64,
    farthest_own: f32,
    nearest_other: f32,
    total: f64,
    /// The sum of distances, each times the distance between the two rows' cluster means.
    agreement: f64,
}

pub(crate) struct Pairwise {
    /// Ordered by cluster, as is `reaches`.
    members: Vec<Member>,
    reaches: Vec<Reach>,
    sizes: Vec<f64>,
    scatter: Scatter,
}

impl Pairwise {
    pub fn measure(
        sample: &Sample,
        labels: &[u32],
        margins: &[f32],
        clusters: usize,
        monitor: &Monitor,
    ) -> Result<Self, Interrupted> {
        let mut order: Vec<usize> = (0..labels.len())
            .filter(|&at| labels[at] != LEFT_OUT)
            .collect();
        order.sort_by_key(|&at| labels[at]);
        let points = sample.points.select(&order);
        let weights: Vec<f32> = order.iter().map(|&at| sample.block().weight(at)).collect();
        let block = points.block().weighted(Some(&weights));
        let members: Vec<Member> = (order.iter().zip(&weights))
            .map(|(&at, &weight)| Member {
                row: sample.rows[at],
                label: labels[at] as usize,
                weight: weight.into(),
                margin: margins[at].into(),
            })
            .collect();
        let sums = cluster_sums(block, &members, clusters);
        let scatter = Scatter::of(&sums);
        let mut pairs = Self {
            members,
            reaches: Vec::new(),
            sizes: sums.mass,
            scatter,
        };
        if pairs.scatter.groups.len() >= 2 {
            pairs.reaches = pairs.reach_all(block, monitor)?;
        }
        Ok(pairs)
    }

    fn reach_all(&self, block: Block<'_>, monitor: &Monitor) -> Result<Vec<Reach>, Interrupted> {
        let mut runs: Vec<Vec<Centres<'_>>> = Vec::new();
        let mut start = 0;
        for cluster in self.members.chunk_by(|a, b| a.label == b.label) {
            let rows = block.slice(start..start + cluster.len());
            runs.push(rows.chunks(RUN_ROWS).map(Centres::new).collect());
            start += cluster.len();
        }
        let tiles: Vec<_> = block
            .chunks(TILE_ROWS)
            .zip(self.members.chunks(TILE_ROWS))
            .collect();
        let mut reaches = Vec::with_capacity(block.rows());
        for wave in tiles.chunks(TILES_PER_REPORT * rayon::current_num_threads()) {
            monitor.report("comparing pairs", reaches.len() as u64, block.rows() as u64)?;
            let reach =
                |&(rows, members): &(Block<'_>, &[Member])| self.reach(rows, members, &runs);
            reaches.extend(
                wave.par_iter()
                    .map(reach)
                    .collect::<Vec<_>>()
                    .into_iter()
                    .flatten(),
            );
        }
        Ok(reaches)
    }

    /// Measures from one tile of rows to every cluster, given as runs of its rows.
    fn reach(&self, rows: Block<'_>, members: &[Member], runs: &[Vec<Centres<'_>>]) -> Vec<Reach> {
        let mut tile = Tile::new(rows.columns());
        tile.load(rows);
        let mut full_run = Tile::new(RUN_ROWS);
        let start = Reach {
            own: 0.0,
            next: f64::INFINITY,
            farthest_own: 0.0,
            nearest_other: f32::INFINITY,
            total: 0.0,
            agreement: 0.0,
        };
        let mut reaches = vec![start; members.len()];
        let groups = &self.scatter.groups;
        for (group, runs) in groups.iter().zip(runs) {
            let mut span = Span::EMPTY;
            for run in runs {
                let mut short_run =
                    (run.points().rows() < RUN_ROWS).then(|| Tile::new(run.points().rows()));
                let squared = short_run.as_mut().unwrap_or(&mut full_run);
                tile.squared_distances(run, squared);
                let weights = run.points().weights().unwrap_or_default();
                with_simd!(simd => extend_span(simd, &mut span, squared, weights));
            }
            let mut row = 0;
            for cluster in members.chunk_by(|a, b| a.label == b.label) {
                let own = &groups[groups.partition_point(|own| own.cluster < cluster[0].label)];
                let gap = own.distance(group);
                for reach in &mut reaches[row..row + cluster.len()] {
                    reach.total += span.sums[row];
                    reach.agreement += span.sums[row] * gap;
                    if own.cluster == group.cluster {
                        (reach.own, reach.farthest_own) = (span.sums[row], span.farthest[row]);
                    } else {
                        reach.next = reach.next.min(span.sums[row] / group.mass);
                        reach.nearest_other = reach.nearest_other.min(span.nearest[row]);
                    }
                    row += 1;
                }
            }
        }
        reaches
    }

    pub fn score(&self, index: Index) -> Option<f64> {
        let mean_silhouette = |weight: fn(&Member) -> f64| {
            let sum = self
                .silhouettes()
                .map(|(member, value)| weight(member) * value)
                .sum();
            ratio(sum, self.members.iter().map(weight).sum())
        };
        self.reaches.first()?;
        match index {
            Index::Silhouette => mean_silhouette(|member| member.weight),
            // Campello and Hruschka (2006), with exponent 1.
            Index::FuzzySilhouette => mean_silhouette(|member| member.weight * member.margin),
            Index::Dunn => {
                let gap = self
                    .reaches
                    .iter()
                    .map(|reach| reach.nearest_other)
                    .reduce(f32::min)?;
                let diameter = self
                    .reaches
                    .iter()
                    .map(|reach| reach.farthest_own)
                    .reduce(f32::max)?;
                ratio(gap.into(), diameter.into())
            }
            Index::HubertGamma => Some(self.mean_over_pairs(|reach| reach.agreement)),
            Index::HubertGammaNormalized => self.hubert_correlation(),
            _ => None,
        }
    }

    pub fn silhouette(&self) -> Option<Silhouette> {
        self.reaches.first()?;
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
            .zip(&self.reaches)
            .map(|(member, reach)| {
                let within = ratio(
                    reach.own,
                    self.sizes[member.label] - own_share(member.weight),
                );
                let value =
                    within.and_then(|within| ratio(reach.next - within, reach.next.max(within)));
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

    fn mean_over_pairs(&self, sum: fn(&Reach) -> f64) -> f64 {
        let rows = self.members.iter().zip(&self.reaches);
        rows.map(|(member, reach)| member.weight * sum(reach))
            .sum::<f64>()
            / self.ordered_pairs()
    }

    /// The correlation, over pairs, of their distance with that between their cluster means.
    fn hubert_correlation(&self) -> Option<f64> {
        /// `f32` distances leave this much of a mean square in a variance that should be zero.
        const ROUNDING: f64 = 1e-6;
        let (scatter, pairs) = (&self.scatter, self.ordered_pairs());
        let gaps = scatter.groups.iter().flat_map(|a| {
            scatter
                .groups
                .iter()
                .map(|b| a.mass * b.mass * a.distance(b))
        });
        let (mean_distance, mean_gap) = (
            self.mean_over_pairs(|reach| reach.total),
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
        let covariance = self.mean_over_pairs(|reach| reach.agreement) - mean_distance * mean_gap;
        Some(ratio(covariance, deviations)?.clamp(-1.0, 1.0))
    }
}

fn cluster_sums(block: Block<'_>, members: &[Member], clusters: usize) -> Sums {
    let mut sums = Sums::zeros(clusters, block.columns());
    for (point, member) in block.iter().zip(members) {
        sums.mass[member.label] += member.weight;
        for (moment, &value) in sums.moments[member.label * point.len()..]
            .iter_mut()
            .zip(point)
        {
            *moment += member.weight * f64::from(value);
            sums.objective += member.weight * f64::from(value).powi(2);
        }
    }
    sums
}

/// The distances from each row of a tile to the rows of one cluster.
struct Span {
    sums: [f64; TILE_ROWS],
    nearest: Stripe,
    farthest: Stripe,
}

impl Span {
    const EMPTY: Self = Self {
        sums: [0.0; TILE_ROWS],
        nearest: Stripe([f32::INFINITY; TILE_ROWS]),
        farthest: Stripe::ZERO,
    };
}

#[simd]
fn extend_span<S: Simd>(simd: S, span: &mut Span, squared: &[Stripe], weights: &[f32]) {
    let mut sums = Stripe::ZERO;
    for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
        let mut sum = S::f32s::splat(simd, 0.0);
        let (mut nearest, mut farthest) =
            (span.nearest.load(simd, row), span.farthest.load(simd, row));
        for (stripe, &weight) in squared.iter().zip(weights) {
            let distance = stripe.load(simd, row).max(0.0).sqrt();
            sum = distance.mul_add(weight, sum);
            (nearest, farthest) = (nearest.min(distance), farthest.max(distance));
        }
        sums.store::<S>(row, sum);
        span.nearest.store::<S>(row, nearest);
        span.farthest.store::<S>(row, farthest);
    }
    for (total, &sum) in span.sums.iter_mut().zip(sums.iter()) {
        *total += f64::from(sum);
    }
}
