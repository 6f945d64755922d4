//! The tree of a hierarchical clustering.

use serde::{Deserialize, Serialize};

/// Two nodes of a hierarchy joined into one, as in a row of SciPy's linkage matrix.
///
/// With `n` leaves, nodes below `n` are leaves and node `n + i` is the result of merge `i`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Merge {
    /// The node with the lower number.
    pub left: usize,
    /// The other node.
    pub right: usize,
    /// Their linkage distance. In a divisive hierarchy, the root of their joint squared error.
    pub height: f64,
    /// The weight of the rows under both: their number, if they have no weights.
    pub size: f64,
}

/// A merge that names each side by any leaf in it.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub(crate) leaves: [usize; 2],
    pub(crate) height: f64,
}

/// Numbers the nodes that `links`, lowest first, make of leaves with these `weights`.
pub(crate) fn merges(links: impl Iterator<Item = Link>, weights: &[f64]) -> Vec<Merge> {
    let mut sizes = weights.to_vec();
    let mut parents: Vec<usize> = (0..2 * weights.len() - 1).collect();
    let merge = |Link { leaves, height }| {
        let [a, b] = leaves.map(|mut node: usize| {
            while parents[node] != node {
                parents[node] = parents[parents[node]];
                node = parents[node];
            }
            node
        });
        (parents[a], parents[b]) = (sizes.len(), sizes.len());
        let size = sizes[a] + sizes[b];
        sizes.push(size);
        Merge {
            left: a.min(b),
            right: a.max(b),
            height,
            size,
        }
    };
    links.map(merge).collect()
}

/// The cluster of each leaf once the highest merges are undone to leave `clusters`.
pub(crate) fn cut(merges: &[Merge], clusters: usize) -> Vec<u32> {
    let leaves = merges.len() + 1;
    let mut labels = vec![0; 2 * leaves - 1];
    for (depth, (index, merge)) in (1..).zip(merges.iter().enumerate().rev()) {
        let label = labels[leaves + index];
        labels[merge.left] = label;
        labels[merge.right] = if depth < clusters {
            depth as u32
        } else {
            label
        };
    }
    labels.truncate(leaves);
    labels
}

/// Whether `merges` join `leaves` leaves into one tree.
pub(crate) fn is_tree(merges: &[Merge], leaves: usize) -> bool {
    let mut free = vec![true; leaves];
    let mut joins = |merge: &Merge| {
        let mut take = |node: usize| free.get_mut(node).is_some_and(std::mem::take);
        let joins = take(merge.left) && take(merge.right);
        free.push(true);
        joins && (merge.height + merge.size).is_finite()
    };
    merges.len() + 1 == leaves && merges.iter().all(&mut joins)
}
