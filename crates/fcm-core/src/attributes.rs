//! What a method learns that assigning rows does not need.

use icc_kernels::Points;
use serde::{Deserialize, Serialize};

use crate::{
    Merge,
    assigner::{are_below, relabel, reorder},
    hierarchy::is_tree,
};

/// What a method learns beside its centres and its rule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Attributes {
    None,
    Covariances(Vec<Vec<f64>>),
    Cutoff(f64),
    Hierarchy {
        merges: Vec<Merge>,
        leaf_clusters: Vec<u32>,
    },
}

impl Attributes {
    /// Gives cluster `order[i]` the number `i`.
    pub(crate) fn reorder(&mut self, order: &[usize]) {
        match self {
            Self::Covariances(covariances) => reorder(covariances, order),
            Self::Hierarchy { leaf_clusters, .. } => relabel(leaf_clusters, order),
            Self::None | Self::Cutoff(_) => {}
        }
    }

    pub(crate) fn suit(&self, centres: &Points) -> bool {
        match self {
            Self::None | Self::Cutoff(_) => true,
            Self::Covariances(covariances) => {
                let is_square = |matrix: &Vec<f64>| matrix.len() == centres.columns().pow(2);
                covariances.len() == centres.rows() && covariances.iter().all(is_square)
            }
            Self::Hierarchy {
                merges,
                leaf_clusters,
            } => is_tree(merges, leaf_clusters.len()) && are_below(leaf_clusters, centres.rows()),
        }
    }
}
