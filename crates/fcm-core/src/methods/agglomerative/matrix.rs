//! Complete and average linkage, by updating all distances (Lance and Williams 1967).

use icc_kernels::Block;
use rayon::prelude::*;

use super::{Clusters, pool::Pool};
use crate::Linkage;

pub(super) struct Matrix {
    /// For each cluster, its distances to those with higher numbers.
    distances: Vec<Vec<f32>>,
    weights: Vec<f64>,
    /// In rising order.
    left: Vec<usize>,
    linkage: Linkage,
}

impl Matrix {
    pub(super) fn new(rows: Block<'_>, linkage: Linkage) -> Self {
        let pool = Pool::new(rows);
        let to_later_rows = |squares: &mut Vec<f32>, row: usize| {
            pool.measure(rows.row(row), row + 1, squares);
            squares.iter().map(|square| square.sqrt()).collect()
        };
        let distances = (0..rows.rows())
            .into_par_iter()
            .map_init(Vec::new, to_later_rows);
        Self {
            distances: distances.collect(),
            weights: (0..rows.rows())
                .map(|row| rows.weight(row).into())
                .collect(),
            left: (0..rows.rows()).collect(),
            linkage,
        }
    }
}

#[inline]
fn between(distances: &mut [Vec<f32>], a: usize, b: usize) -> &mut f32 {
    &mut distances[a.min(b)][a.abs_diff(b) - 1]
}

impl Clusters for Matrix {
    fn any(&self) -> usize {
        self.left[0]
    }

    fn nearest(&mut self, cluster: usize, favourite: Option<usize>) -> (usize, f64) {
        let mut best = (cluster, f32::INFINITY);
        for &other in favourite
            .iter()
            .chain(&self.left)
            .filter(|&&other| other != cluster)
        {
            let distance = *between(&mut self.distances, cluster, other);
            if distance < best.1 {
                best = (other, distance);
            }
        }
        (best.0, best.1.into())
    }

    fn merge(&mut self, gone: usize, kept: usize) {
        self.weights[kept] += self.weights[gone];
        let share = (self.weights[gone] / self.weights[kept]) as f32;
        self.left.retain(|&cluster| cluster != gone);
        for &other in self.left.iter().filter(|&&other| other != kept) {
            let from_gone = *between(&mut self.distances, gone, other);
            let distance = between(&mut self.distances, kept, other);
            *distance = match self.linkage {
                Linkage::Complete => distance.max(from_gone),
                _ => *distance + share * (from_gone - *distance),
            };
        }
        self.distances[gone] = Vec::new();
    }
}
