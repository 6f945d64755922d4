//! Ward's linkage, which needs only each cluster's mean and weight.

use icc_kernels::Block;
use rayon::prelude::*;

use super::{
    Clusters,
    pool::{Pool, RUN, least_of},
};

pub(super) struct Means {
    pool: Pool,
    /// By slot.
    inverse_weights: Vec<f32>,
    /// By cluster.
    weights: Vec<f64>,
    slots: Vec<usize>,
    costs: Vec<f32>,
}

impl Means {
    pub(super) fn new(rows: Block<'_>) -> Self {
        let weights = (0..rows.rows()).map(|row| rows.weight(row));
        Self {
            pool: Pool::new(rows),
            inverse_weights: weights.clone().map(f32::recip).collect(),
            weights: weights.map(f64::from).collect(),
            slots: (0..rows.rows()).collect(),
            costs: Vec::new(),
        }
    }
}

impl Clusters for Means {
    fn any(&self) -> usize {
        self.pool.rows[0]
    }

    fn nearest(&mut self, cluster: usize, favourite: Option<usize>) -> (usize, f64) {
        let slot = self.slots[cluster];
        let (point, own) = (self.pool.point(slot), self.inverse_weights[slot]);
        let runs = self.pool.measure(&point, &mut self.costs);
        let runs = runs.zip(self.inverse_weights.par_chunks(RUN)).enumerate();
        let best = least_of(runs.map(|(index, (costs, others))| {
            for (cost, other) in costs.iter_mut().zip(others) {
                *cost = (*cost / (own + other)).min(f32::MAX);
            }
            if index == slot / RUN {
                costs[slot % RUN] = f32::INFINITY;
            }
            &*costs
        }));
        let favourite = favourite.filter(|&it| self.costs[self.slots[it]] <= self.costs[best]);
        let height = (2.0 * f64::from(self.costs[best])).sqrt();
        (favourite.unwrap_or(self.pool.rows[best]), height)
    }

    fn merge(&mut self, gone: usize, kept: usize) {
        let (gone_slot, kept_slot) = (self.slots[gone], self.slots[kept]);
        self.weights[kept] += self.weights[gone];
        let share = self.weights[gone] / self.weights[kept];
        let mut mean = self.pool.point(kept_slot);
        for (mean, other) in mean.iter_mut().zip(self.pool.point(gone_slot)) {
            *mean += (share * f64::from(other - *mean)) as f32;
        }
        self.pool.set_point(kept_slot, &mean);
        self.inverse_weights[kept_slot] = self.weights[kept].recip() as f32;
        self.slots[self.pool.rows[self.pool.rows.len() - 1]] = gone_slot;
        self.pool.swap_remove(gone_slot);
        self.inverse_weights.swap_remove(gone_slot);
    }
}
