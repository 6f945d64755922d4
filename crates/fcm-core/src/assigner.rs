//! How a fitted clustering gives any row its memberships.

use std::sync::Arc;

use icc_kernels::{Block, Ellipsoid, Ellipsoids, JeffreysColumn, Pass, Points, Rule, TILE_ROWS};
use serde::{Deserialize, Serialize};

use crate::row_tree::RowTree;

/// The rule that gives a row its memberships.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the variants describe their fields")]
pub enum Assigner {
    /// By squared Euclidean distance to the centres.
    Euclidean(Rule),
    /// By Jeffreys divergence from the centres.
    Jeffreys {
        m: f64,
        columns: Vec<JeffreysColumn>,
    },
    /// By each cluster's own metric.
    Ellipsoids(Ellipsoids),
    /// To the cluster of the nearest training row. The fits of one sweep share the tree.
    NearestRow {
        tree: Arc<RowTree>,
        labels: Vec<u32>,
    },
}

impl Assigner {
    pub(crate) fn memberships(&self, centres: &Points, block: Block<'_>) -> Points {
        match self {
            Self::Euclidean(rule) => Pass::new(centres, rule.clone()).memberships(block),
            Self::Jeffreys { m, columns } => {
                Pass::jeffreys(centres, columns, Rule::Fuzzy { m: *m }).memberships(block)
            }
            Self::Ellipsoids(ellipsoids) => ellipsoids.memberships(block),
            Self::NearestRow { tree, labels } => {
                block.map_pieces(TILE_ROWS, centres.rows(), |rows, out| {
                    for (out, place) in out.chunks_mut(centres.rows()).zip(tree.nearest(rows)) {
                        out[labels[place] as usize] = 1.0;
                    }
                })
            }
        }
    }

    /// Gives cluster `order[i]` the number `i`.
    pub(crate) fn reorder(&mut self, order: &[usize]) {
        match self {
            Self::Euclidean(Rule::Typical { scales, .. }) => reorder(scales, order),
            Self::Ellipsoids(ellipsoids) => reorder(&mut ellipsoids.clusters, order),
            Self::NearestRow { labels, .. } => relabel(labels, order),
            Self::Euclidean(_) | Self::Jeffreys { .. } => {}
        }
    }

    /// Whether it can serve these centres without a panic or a NaN.
    pub(crate) fn suits(&self, centres: &Points) -> bool {
        let (clusters, width) = (centres.rows(), centres.columns());
        let is_m = |m: &f64| *m > 1.0 && m.is_finite();
        let is_scale = |scale: &f32| *scale > 0.0 && scale.is_normal();
        match self {
            Self::Euclidean(Rule::Crisp) => true,
            Self::Euclidean(Rule::Fuzzy { m }) => is_m(m),
            Self::Euclidean(Rule::Noise { m, distance }) => is_m(m) && is_scale(distance),
            Self::Euclidean(Rule::Typical { m, scales, .. }) => {
                is_m(m) && scales.len() == clusters && scales.iter().all(is_scale)
            }
            Self::Jeffreys { m, columns } => {
                let is_sound =
                    |it: &JeffreysColumn| (0.0..=1.0).contains(&it.weight) && it.shift.is_finite();
                is_m(m) && columns.len() == width && columns.iter().all(is_sound)
            }
            Self::Ellipsoids(all) => {
                let is_sound = |it: &Ellipsoid| {
                    let mut values = it.centre.iter().chain(&it.whitening).chain([&it.offset]);
                    (it.centre.len(), it.whitening.len()) == (width, width * width)
                        && values.all(|value| value.is_finite())
                        && (all.logarithmic || it.offset == 0.0)
                };
                is_m(&all.m) && all.clusters.len() == clusters && all.clusters.iter().all(is_sound)
            }
            Self::NearestRow { tree, labels } => {
                tree.has_shape(labels.len(), width) && are_below(labels, clusters)
            }
        }
    }
}

pub(crate) fn reorder<T: Clone>(items: &mut Vec<T>, order: &[usize]) {
    *items = order.iter().map(|&index| items[index].clone()).collect();
}

pub(crate) fn relabel(labels: &mut [u32], order: &[usize]) {
    let mut numbers = vec![0; order.len()];
    (0..).zip(order).for_each(|(new, &old)| numbers[old] = new);
    labels
        .iter_mut()
        .for_each(|label| *label = numbers[*label as usize]);
}

pub(crate) fn are_below(labels: &[u32], clusters: usize) -> bool {
    labels.iter().all(|&label| (label as usize) < clusters)
}
