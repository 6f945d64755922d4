//! The memberships of one tile of rows, scaled to sum to one, with each row's two largest.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use icc_kernels::{Block, Stripe, TILE_ROWS, Tile, with_simd};

use crate::LEFT_OUT;

pub(crate) struct Shares {
    /// The rows themselves, if the pass reads them.
    pub points: Tile,
    /// One stripe per cluster; none for a crisp partition.
    pub memberships: Tile,
    /// Zero for rows that are left out, and for those past the end.
    pub weights: Stripe,
    /// Each row's largest membership.
    pub first: Stripe,
    pub second: Stripe,
    pub labels: [u32; TILE_ROWS],
}

impl Shares {
    pub fn new(columns: usize, clusters: usize) -> Self {
        Self {
            points: Tile::new(columns),
            memberships: Tile::new(clusters),
            weights: Stripe::ZERO,
            first: Stripe::ONE,
            second: Stripe::ZERO,
            labels: [LEFT_OUT; TILE_ROWS],
        }
    }

    /// Completes the tile, once its labels or its memberships are those of `rows`.
    pub fn finish(&mut self, rows: Block<'_>) {
        if !self.memberships.is_empty() {
            with_simd!(simd => rank(simd, self));
        }
        self.labels[rows.rows()..].fill(LEFT_OUT);
        for (weight, &label) in self.weights.iter_mut().zip(&self.labels) {
            *weight = if label == LEFT_OUT { 0.0 } else { 1.0 };
        }
        let given = rows.weights().unwrap_or_default();
        for (weight, given) in self.weights.iter_mut().zip(given) {
            *weight *= given;
        }
    }

    /// The label and weight of each row that counts, with its place in the tile.
    #[inline]
    pub fn members(&self) -> impl Iterator<Item = (usize, usize, f64)> + '_ {
        (0..TILE_ROWS)
            .filter(|&row| self.weights[row] > 0.0)
            .map(|row| (row, self.labels[row] as usize, f64::from(self.weights[row])))
    }
}

#[simd]
fn rank<S: Simd>(simd: S, shares: &mut Shares) {
    let zero = S::f32s::splat(simd, 0.0);
    for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
        let (mut total, mut first, mut second) = (zero, zero, zero);
        let mut labels = S::u32s::splat(simd, LEFT_OUT);
        for (cluster, stripe) in shares.memberships.iter().enumerate() {
            let share = stripe.load(simd, row);
            labels = share
                .simd_gt(first)
                .select(S::u32s::splat(simd, cluster as u32), labels);
            second = second.max(first.min(share));
            first = first.max(share);
            total += share;
        }
        let total = total.simd_gt(zero).select(total, S::f32s::splat(simd, 1.0));
        for stripe in shares.memberships.iter_mut() {
            stripe.store::<S>(row, stripe.load(simd, row) / total);
        }
        shares.first.store::<S>(row, first / total);
        shares.second.store::<S>(row, second / total);
        labels.store_slice(&mut shares.labels[row..row + S::u32s::LEN]);
    }
}
