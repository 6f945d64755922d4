//! Agglomerative clustering: merge the closest two clusters, from single rows up (Müllner 2011).
//!
//! Every linkage takes quadratic time. Single and Ward take linear memory; complete and average
//! hold each merged cluster's distances to all rows.

mod matrix;
mod pool;
mod single;
mod ward;

use icc_kernels::Monitor;

use super::Fit;
use crate::{
    Linkage, Result,
    attributes::Attributes,
    hierarchy::{self, Link},
    partition::Partitioned,
    problem::Problem,
};

const MOST_ROWS: usize = 200_000;
/// Their distances take up to 1.8 GB.
const MOST_MATRIX_ROWS: usize = 30_000;

pub(super) fn fit_each(
    problem: &Problem<'_>,
    counts: &[usize],
    linkage: Linkage,
) -> Result<Vec<Fit>> {
    let limit = match linkage {
        Linkage::Single | Linkage::Ward => MOST_ROWS,
        Linkage::Complete | Linkage::Average => MOST_MATRIX_ROWS,
    };
    let partitioned = Partitioned::new(problem, limit)?;
    let (rows, monitor) = (partitioned.rows(), &problem.settings.monitor);
    // On one of the pool's threads, which hands out the many short tasks far sooner.
    let mut links = rayon::scope(|_| match linkage {
        Linkage::Single => single::spanning_tree(rows, monitor),
        Linkage::Ward => chain(ward::Means::new(rows), rows.rows(), monitor),
        _ => chain(matrix::Matrix::new(rows, linkage), rows.rows(), monitor),
    })?;
    links.sort_by(|a, b| a.height.total_cmp(&b.height));
    let weights: Vec<f64> = (0..rows.rows())
        .map(|row| rows.weight(row).into())
        .collect();
    let merges = hierarchy::merges(links.into_iter(), &weights);
    let fit = |&clusters: &usize| {
        let labels = hierarchy::cut(&merges, clusters);
        let (merges, leaf_clusters) = (merges.clone(), labels.clone());
        partitioned.fit(
            &labels,
            clusters,
            Attributes::Hierarchy {
                merges,
                leaf_clusters,
            },
        )
    };
    Ok(counts.iter().map(fit).collect())
}

/// The clusters that are left, each named by one of its rows.
trait Clusters {
    fn any(&self) -> usize;

    /// The nearest other cluster and its distance. `favourite` wins a tie.
    fn nearest(&mut self, cluster: usize, favourite: Option<usize>) -> (usize, f64);

    /// Makes `gone` a part of `kept`.
    fn merge(&mut self, gone: usize, kept: usize);
}

/// Follows nearest neighbours until two are each other's, and merges those. These linkages never
/// bring a merged cluster nearer to a third, so the tree is that of merging the closest pair first.
fn chain(mut clusters: impl Clusters, rows: usize, monitor: &Monitor) -> Result<Vec<Link>> {
    let (mut links, mut chain) = (Vec::with_capacity(rows), Vec::new());
    let mut is_chained = vec![false; rows];
    while links.len() + 1 < rows {
        let last = chain.pop().unwrap_or_else(|| clusters.any());
        let (nearest, height) = clusters.nearest(last, chain.last().copied());
        // It can be further back in the chain only if rounding has upset a tie.
        if is_chained[nearest]
            && let Some(before) = chain.pop()
        {
            let leaves = [last.min(before), last.max(before)];
            (is_chained[last], is_chained[before]) = (false, false);
            clusters.merge(leaves[0], leaves[1]);
            links.push(Link { leaves, height });
            report(monitor, links.len(), rows)?;
        } else {
            is_chained[last] = true;
            chain.extend([last, nearest]);
        }
    }
    Ok(links)
}

fn report(monitor: &Monitor, merges: usize, rows: usize) -> Result<()> {
    if merges.is_multiple_of(64) || merges + 1 == rows {
        monitor.report("clustering", merges as u64, rows as u64 - 1)?;
    }
    Ok(())
}
