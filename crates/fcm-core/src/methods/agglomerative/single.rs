//! Single linkage, whose merges are the edges of the minimum spanning tree.

use icc_kernels::{Block, Monitor};
use rayon::prelude::*;

use super::{
    pool::{Pool, RUN, least_of},
    report,
};
use crate::{Result, hierarchy::Link};

/// Prim's algorithm.
pub(super) fn spanning_tree(rows: Block<'_>, monitor: &Monitor) -> Result<Vec<Link>> {
    let mut outside = Pool::new(rows);
    // For each row outside the tree, its squared distance to the tree and the row it is measured to.
    let (mut gaps, mut anchors) = (vec![f32::INFINITY; rows.rows()], vec![0; rows.rows()]);
    let (mut links, mut distances, mut slot) = (Vec::new(), Vec::new(), 0);
    while outside.rows.len() > 1 {
        let joined = outside.rows[slot];
        outside.swap_remove(slot);
        gaps.swap_remove(slot);
        anchors.swap_remove(slot);
        let runs = outside.measure(rows.row(joined), &mut distances);
        let runs = runs.zip(gaps.par_chunks_mut(RUN).zip(anchors.par_chunks_mut(RUN)));
        slot = least_of(runs.map(|(distances, (gaps, anchors))| {
            narrow_gaps(gaps, anchors, distances, joined as u32);
            &*gaps
        }));
        links.push(Link {
            leaves: [anchors[slot] as usize, outside.rows[slot]],
            height: f64::from(gaps[slot]).sqrt(),
        });
        report(monitor, links.len(), rows.rows())?;
    }
    Ok(links)
}

fn narrow_gaps(gaps: &mut [f32], anchors: &mut [u32], distances: &[f32], joined: u32) {
    for ((gap, anchor), &distance) in gaps.iter_mut().zip(anchors).zip(distances) {
        *anchor = if distance < *gap { joined } else { *anchor };
        *gap = if distance < *gap { distance } else { *gap };
    }
}
