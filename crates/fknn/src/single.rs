//! The vote on a lone row, which would leave all but one lane of a tile idle.
//!
//! The roles are swapped: the prototypes fill the tiles, and the row is their one centre. The same
//! terms are added up in the same order, so a row gets the same bits as in a batch.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use icc_kernels::{
    Block, Centres, Stripe, TILE_ROWS, Tile, Tiles,
    simd::{FARTHEST, LEAST_DISTANCE},
    with_simd,
};

use crate::{
    Classifier,
    vote::{SILENT, cap, exponent, last_voting, log_strength, strength},
};

/// A prototype that voted on a row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    /// Its place among the prototypes.
    pub prototype: usize,
    /// Its distance from the row.
    pub distance: f32,
    /// Its part of the vote. The shares of a class add up to that class's membership, but for the
    /// [floor](Classifier::floor).
    pub share: f32,
}

impl Classifier {
    /// The prototypes that have a share in the vote on `row`, by falling share.
    pub fn neighbours(&self, row: &[f32]) -> Vec<Neighbour> {
        let distances = self.distances_from(row);
        let (strengths, _) = self.strengths(&distances);
        let total: f32 = strengths.iter().sum();
        let voters = strengths.iter().zip(distances).enumerate();
        let mut neighbours: Vec<_> = voters
            .filter(|(_, (strength, _))| **strength > 0.0)
            .map(|(prototype, (strength, distance))| Neighbour {
                prototype,
                distance: distance.sqrt(),
                share: strength / total,
            })
            .collect();
        neighbours.sort_by(|a, b| b.share.total_cmp(&a.share));
        neighbours
    }

    /// The `count` prototypes nearest to `row` with their distances; the earlier first in a tie.
    pub fn nearest(&self, row: &[f32], count: usize) -> Vec<(usize, f32)> {
        let distances = self.distances_from(row).into_iter().map(f32::to_bits);
        let mut found: Vec<(u32, usize)> = distances.zip(0..).collect();
        if count < found.len() {
            found.select_nth_unstable(count);
            found.truncate(count);
        }
        found.sort_unstable();
        let distance = |bits| match f32::from_bits(bits) {
            LEAST_DISTANCE => 0.0,
            squared => squared.sqrt(),
        };
        (found.into_iter().map(|(bits, at)| (at, distance(bits)))).collect()
    }

    /// Each row's class by majority of its `k` neighbours; a tie goes to the nearest of them.
    pub fn crisp_classes(&self, rows: Block<'_>) -> Vec<u32> {
        let class_of = |row: &[f32]| {
            let voters = self.nearest(row, self.k());
            let voters = || voters.iter().map(|&(at, _)| self.classes()[at]);
            let mut counts = vec![0; self.class_count()];
            voters().for_each(|class| counts[class as usize] += 1);
            voters().min_by_key(|&class| std::cmp::Reverse(counts[class as usize]))
        };
        rows.iter().filter_map(class_of).collect()
    }

    /// Appends the memberships of `row`, and returns its least squared distance.
    pub(crate) fn vote_alone(&self, row: &[f32], memberships: &mut Vec<f32>) -> f32 {
        self.vote_by_distances(&self.distances_from(row), memberships)
    }

    /// The same from a row's squared distance to each prototype, which must be positive and finite.
    pub fn vote_by_distances(&self, distances: &[f32], memberships: &mut Vec<f32>) -> f32 {
        let (strengths, nearest) = self.strengths(distances);
        if !self.values().is_empty() {
            let pairs = strengths.iter().zip(self.values());
            let (total, by_value) = pairs.fold((0.0, 0.0), |all, (own, value)| {
                (all.0 + own, all.1 + own * value)
            });
            memberships.push(by_value / total);
            return nearest;
        }
        let mut by_class = vec![0.0; self.class_count()];
        for (strength, &class) in strengths.iter().zip(self.classes()) {
            by_class[class as usize] += strength;
        }
        let total = by_class.iter().sum();
        memberships.extend(by_class.iter().map(|&own| self.membership(own, total)));
        nearest
    }

    /// The squared distance to each prototype.
    fn distances_from(&self, row: &[f32]) -> Vec<f32> {
        let tiles = (self.tiles).get_or_init(|| Tiles::new(self.prototypes().block()));
        let (row, mut out) = (Centres::exact(Block::new(row, row.len())), Tile::new(1));
        let mut distances = Vec::with_capacity(self.classes().len());
        for prototypes in tiles.tiles() {
            prototypes.squared_distances(&row, &mut out);
            with_simd!(simd => cap(simd, &mut out));
            distances.extend_from_slice(&out[0][..prototypes.rows()]);
        }
        distances
    }

    /// The strength of each prototype's vote, and the least of the squared distances.
    fn strengths(&self, distances: &[f32]) -> (Vec<f32>, f32) {
        // Distances order like their bits.
        let bits = || distances.iter().map(|distance| distance.to_bits());
        let nearest = f32::from_bits(bits().fold(u32::MAX, u32::min));
        let last = (self.k() < distances.len()).then(|| {
            let mut bits = Vec::from_iter(bits());
            f32::from_bits(*bits.select_nth_unstable(self.k() - 1).1)
        });
        let voting = last_voting(nearest, last.unwrap_or(FARTHEST));
        let mut strengths = with_simd!(simd => unshared(simd, self, distances, voting));
        if let Some(last) = last {
            let closer = distances.iter().filter(|&&it| it < last).count();
            let tied = distances.iter().filter(|&&it| it == last).count();
            let tie_share = (self.k() - closer) as f32 / tied as f32;
            for (strength, &distance) in strengths.iter_mut().zip(distances) {
                *strength *= if distance == last { tie_share } else { 1.0 };
            }
        }
        (strengths, nearest)
    }
}

/// The strengths of the prototypes up to the `last` distance, before ties share their places.
#[simd]
fn unshared<S: Simd>(simd: S, classifier: &Classifier, distances: &[f32], last: f32) -> Vec<f32> {
    let padded = |values: &[f32], rest: f32| {
        let mut stripe = Stripe([rest; TILE_ROWS]);
        stripe[..values.len()].copy_from_slice(values);
        stripe
    };
    let (last, exponent) = (S::f32s::splat(simd, last), exponent(classifier.m()));
    let mut strongest = S::f32s::splat(simd, SILENT);
    let mut stripes = Vec::with_capacity(distances.len().div_ceil(TILE_ROWS));
    let log_weights = classifier.log_weights().chunks(TILE_ROWS);
    for (distances, log_weights) in distances.chunks(TILE_ROWS).zip(log_weights) {
        let (mut stripe, log_weights) = (padded(distances, f32::MAX), padded(log_weights, 0.0));
        for at in (0..TILE_ROWS).step_by(S::f32s::LEN) {
            let distances = [stripe.load(simd, at), last];
            let own = log_strength(simd, distances, log_weights.load(simd, at), exponent);
            strongest = strongest.max(own);
            stripe.store::<S>(at, own);
        }
        stripes.push(stripe);
    }
    let strongest = strongest.as_slice().iter().copied().fold(SILENT, f32::max);
    let strongest = S::f32s::splat(simd, strongest);
    let mut strengths = Vec::with_capacity(stripes.len() * TILE_ROWS);
    for stripe in &stripes {
        for at in (0..TILE_ROWS).step_by(S::f32s::LEN) {
            strengths
                .extend_from_slice(strength(simd, stripe.load(simd, at), strongest).as_slice());
        }
    }
    strengths.truncate(distances.len());
    strengths
}
