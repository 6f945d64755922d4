//! The top of a hierarchy's tree.

use std::collections::HashMap;

use icc_knn::cluster::{Clustering, Merge, Method};

use crate::{
    chart::{Axis, Chart, Size, Ticks, extent, symbol},
    html::Html,
    page::{only_shown, section},
    words::count,
};

/// The tree is drawn down to this many branches, or to twice the clusters, within the most.
const BRANCHES: usize = 60;
const MOST_BRANCHES: usize = 300;

pub fn dendrogram(clustering: &Clustering) -> Option<Html> {
    let (merges, leaf_clusters) = (clustering.merges()?, clustering.leaf_clusters()?);
    let (leaves, clusters) = (leaf_clusters.len(), clustering.clusters());
    if merges.is_empty() {
        return None;
    }
    // Each node's cluster, if all its leaves have the same.
    let mut within: Vec<_> = leaf_clusters
        .iter()
        .map(|&cluster| Some(cluster as usize))
        .collect();
    for merge in merges {
        within.push(within[merge.left].filter(|_| within[merge.left] == within[merge.right]));
    }
    let branches = (2 * clusters).clamp(BRANCHES, MOST_BRANCHES).min(leaves);
    let drawn = &merges[merges.len() + 1 - branches..];
    let first_drawn = within.len() - drawn.len();

    let order = branch_order(drawn, first_drawn);
    let mut places: HashMap<usize, [f64; 2]> = order
        .iter()
        .enumerate()
        .map(|(at, &node)| (node, [at as f64, 0.0]))
        .collect();
    let mut ticks = Vec::new();
    for own in order.chunk_by(|&a, &b| within[a] == within[b]) {
        let middle = (places[&own[0]][0] + places[&own[own.len() - 1]][0]) / 2.0;
        ticks.extend(within[own[0]].map(|cluster| (middle, (cluster + 1).to_string())));
    }
    let is_divisive = clustering.method() == Method::Divisive;
    let title = if is_divisive {
        "root of squared error"
    } else {
        "linkage distance"
    };
    let [_, top] = extent(drawn.iter().map(|merge| merge.height));
    let mut chart = Chart::new(
        Size::tall(260.0, 340.0),
        Axis::new("cluster", [-1.0, branches as f64], Ticks::Named(ticks)),
        Axis::new(title, [0.0, 1.04 * top], Ticks::Numbers),
    );
    for (node, merge) in (first_drawn..).zip(drawn) {
        let middle = (places[&merge.left][0] + places[&merge.right][0]) / 2.0;
        for child in [merge.left, merge.right] {
            let [x, y] = places[&child];
            let class = format!("line thin {}", symbol::colour(within[child]));
            chart.path(&class, [[x, y], [x, merge.height], [middle, merge.height]]);
        }
        places.insert(node, [middle, merge.height]);
    }

    let mut caption = "Branches join at the height where they merge, so a long stem is a cluster \
                       that stands apart."
        .to_owned();
    if let Some([kept, undone]) = merges
        .get(leaves.saturating_sub(clusters + 1)..)
        .and_then(<[_]>::first_chunk)
        && clusters < branches
    {
        chart.horizontal("guide", (kept.height + undone.height) / 2.0);
        caption += &format!(
            " The dashed line cuts the tree into {}.",
            count(clusters, "cluster")
        );
    }
    caption += &only_shown(branches, "topmost", leaves, "branch");
    Some(section("Dendrogram", &caption, chart.finish()))
}

/// The nodes that hang from `drawn`, left to right. Its merges are the nodes from `first_drawn` on.
fn branch_order(drawn: &[Merge], first_drawn: usize) -> Vec<usize> {
    let (mut order, mut pending) = (Vec::new(), vec![first_drawn + drawn.len() - 1]);
    while let Some(node) = pending.pop() {
        match node.checked_sub(first_drawn) {
            Some(merge) => pending.extend([drawn[merge].right, drawn[merge].left]),
            None => order.push(node),
        }
    }
    order
}
