//! Complete and average linkage, by the updates of Lance and Williams (1967).
//!
//! Updating a column of the distance matrix would miss the cache at every entry. So each row
//! catches up with the merges only when it is needed, and single rows' distances are not kept.

use std::collections::VecDeque;

use icc_kernels::Block;
use rayon::prelude::*;

use super::{
    Clusters,
    pool::{Pool, least},
};
use crate::Linkage;

/// Single rows whose distances are kept, since the chain is likely to come back to them.
const RECENT_ROWS: usize = 16;

pub(super) struct Matrix<'a> {
    points: Block<'a>,
    pool: Pool,
    linkage: Linkage,
    rows: Vec<Row>,
    merges: Vec<Join>,
    recent: VecDeque<usize>,
}

struct Row {
    /// To every cluster: infinite to itself and to those that are gone. Empty if not measured.
    distances: Vec<f32>,
    /// How many merges the distances reflect.
    merges_seen: usize,
    weight: f64,
    is_single: bool,
}

#[derive(Clone, Copy)]
struct Join {
    gone: usize,
    kept: usize,
    /// Their shares of the joint weight, both above zero.
    shares: [f32; 2],
}

impl Join {
    #[inline]
    fn distance(&self, linkage: Linkage, to_gone: f32, to_kept: f32) -> f32 {
        match linkage {
            Linkage::Complete => to_gone.max(to_kept),
            _ => self.shares[0] * to_gone + self.shares[1] * to_kept,
        }
    }
}

impl<'a> Matrix<'a> {
    pub(super) fn new(points: Block<'a>, linkage: Linkage) -> Self {
        let single = |row| Row {
            distances: Vec::new(),
            merges_seen: 0,
            weight: points.weight(row).into(),
            is_single: true,
        };
        Self {
            points,
            pool: Pool::new(points),
            linkage,
            rows: (0..points.rows()).map(single).collect(),
            merges: Vec::new(),
            recent: VecDeque::new(),
        }
    }

    /// A cluster's present distances.
    fn distances(&mut self, cluster: usize) -> &mut Vec<f32> {
        if self.rows[cluster].distances.is_empty() {
            self.measure(cluster);
        }
        let row = &mut self.rows[cluster];
        for join in &self.merges[row.merges_seen..] {
            let to_gone = std::mem::replace(&mut row.distances[join.gone], f32::INFINITY);
            row.distances[join.kept] =
                join.distance(self.linkage, to_gone, row.distances[join.kept]);
        }
        row.merges_seen = self.merges.len();
        &mut row.distances
    }

    fn measure(&mut self, single: usize) {
        if self.recent.len() == RECENT_ROWS
            && let Some(oldest) = self.recent.pop_front()
            && self.rows[oldest].is_single
        {
            self.rows[oldest].distances = Vec::new();
        }
        self.recent.push_back(single);
        let row = &mut self.rows[single];
        let runs = self
            .pool
            .measure(self.points.row(single), &mut row.distances);
        // One task, since this thread is about to read it all again.
        runs.with_min_len(usize::MAX)
            .for_each(|run| run.iter_mut().for_each(|square| *square = square.sqrt()));
        (row.distances[single], row.merges_seen) = (f32::INFINITY, 0);
    }
}

impl Clusters for Matrix<'_> {
    fn any(&self) -> usize {
        self.merges.last().map_or(0, |join| join.kept)
    }

    fn nearest(&mut self, cluster: usize, favourite: Option<usize>) -> (usize, f64) {
        let distances = self.distances(cluster);
        let best = least(distances);
        let favourite = favourite.filter(|&it| distances[it] <= distances[best]);
        (favourite.unwrap_or(best), distances[best].into())
    }

    fn merge(&mut self, gone: usize, kept: usize) {
        let weights = [gone, kept].map(|cluster| self.rows[cluster].weight);
        let weight = weights[0] + weights[1];
        let shares = weights.map(|part| ((part / weight) as f32).max(f32::MIN_POSITIVE));
        let (join, linkage) = (Join { gone, kept, shares }, self.linkage);
        let from_gone = std::mem::take(self.distances(gone));
        for (distance, from_gone) in self.distances(kept).iter_mut().zip(from_gone) {
            *distance = join.distance(linkage, from_gone, *distance);
        }
        self.merges.push(join);
        let row = &mut self.rows[kept];
        (row.weight, row.merges_seen, row.is_single) = (weight, self.merges.len(), false);
    }
}
