//! From neighbours to class memberships.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use icc_kernels::{
    Block, Points, Stripe, TILE_ROWS,
    simd::{LEAST_DISTANCE, exp2_above, log2, minima},
    with_simd,
};

use crate::{Classifier, Reach, neighbours::Neighbours};

/// The classifier's answers for some rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Votes {
    /// Rows × classes; each row sums to one.
    pub memberships: Points,
    /// Which rows lie beyond the given [`Reach`] of every prototype.
    pub unfamiliar: Vec<bool>,
}

/// The place of the largest membership; the first in a tie.
pub fn winner(memberships: &[f32]) -> usize {
    let larger = |best: usize, next: usize| {
        if memberships[next] > memberships[best] {
            next
        } else {
            best
        }
    };
    (0..memberships.len()).fold(0, larger)
}

impl Classifier {
    /// The rows × classes matrix of memberships, on all threads for many rows.
    pub fn memberships(&self, rows: Block<'_>) -> Points {
        self.votes(rows, None).memberships
    }

    /// Memberships, and which rows are out of `reach`, from one neighbour search.
    pub fn votes(&self, rows: Block<'_>, reach: Option<&Reach>) -> Votes {
        let start = || (Vec::new(), Vec::new());
        let pieces = self.search(rows, self.k(), start, |piece, _, rows, neighbours| {
            let (memberships, unfamiliar) = piece;
            let shares = self.share_vote(neighbours, self.k(), self.m());
            self.add_up(neighbours, &shares, memberships);
            match reach {
                Some(reach) => self.mark_unfamiliar(rows, neighbours, reach, unfamiliar),
                None => unfamiliar.resize(unfamiliar.len() + rows.rows(), false),
            }
        });
        let mut memberships = Vec::with_capacity(rows.rows() * self.class_count());
        let mut unfamiliar = Vec::with_capacity(rows.rows());
        for piece in pieces {
            memberships.extend(piece.0);
            unfamiliar.extend(piece.1);
        }
        Votes {
            memberships: Points::new(memberships, self.class_count()),
            unfamiliar,
        }
    }

    /// Each row's class by majority of its `k` neighbours; a tie goes to the nearest of them.
    pub fn crisp_classes(&self, rows: Block<'_>) -> Vec<u32> {
        let pieces = self.search(rows, self.k(), Vec::new, |classes, _, _, neighbours| {
            neighbours.sort();
            let mut counts = vec![0; self.class_count()];
            for row in 0..neighbours.rows {
                let voters = || {
                    neighbours
                        .of(row)
                        .map(|(prototype, _)| self.classes()[prototype])
                };
                counts.fill(0);
                voters().for_each(|class| counts[class as usize] += 1);
                classes.extend(
                    voters().min_by_key(|&class| std::cmp::Reverse(counts[class as usize])),
                );
            }
        });
        pieces.concat()
    }

    /// The part of the vote that each of the first `k` neighbours has, by place and then by row.
    pub(crate) fn share_vote(&self, neighbours: &Neighbours, k: usize, m: f64) -> Vec<Stripe> {
        let mut shares = vec![Stripe::ZERO; k];
        for (stripe, prototypes) in shares.iter_mut().zip(&neighbours.prototypes) {
            for (slot, &prototype) in stripe.iter_mut().zip(&prototypes[..neighbours.rows]) {
                *slot = self.log_weights()[prototype as usize];
            }
        }
        let (distances, exponent) = (&neighbours.distances[..k], (1.0 / (m - 1.0)) as f32);
        with_simd!(simd => share(simd, distances, exponent, neighbours.rows, &mut shares));
        shares
    }

    /// Appends each row's memberships: its neighbours' shares, added up by class.
    pub(crate) fn add_up(
        &self,
        neighbours: &Neighbours,
        shares: &[Stripe],
        memberships: &mut Vec<f32>,
    ) {
        let (start, classes) = (memberships.len(), self.class_count());
        memberships.resize(start + neighbours.rows * classes, 0.0);
        for (shares, prototypes) in shares.iter().zip(&neighbours.prototypes) {
            let rows = memberships[start..].chunks_exact_mut(classes);
            for (row, (share, &prototype)) in rows.zip(shares.iter().zip(prototypes)) {
                row[self.classes()[prototype as usize] as usize] += share;
            }
        }
        // Rounding can carry a unanimous vote just past one.
        memberships[start..]
            .iter_mut()
            .for_each(|membership| *membership = membership.min(1.0));
    }
}

/// `shares` come in as log-weights.
#[simd]
fn share<S: Simd>(
    simd: S,
    distances: &[Stripe],
    exponent: f32,
    rows: usize,
    shares: &mut [Stripe],
) {
    let (zero, silent) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, f32::MIN));
    let nearest = minima(simd, distances);
    for row in (0..rows.min(TILE_ROWS)).step_by(S::f32s::LEN) {
        let nearest = nearest.load(simd, row).max(LEAST_DISTANCE);
        let on_a_prototype = nearest.simd_eq(LEAST_DISTANCE);
        let mut strongest = silent;
        for (stripe, distances) in shares.iter_mut().zip(distances) {
            let distance = distances.load(simd, row).max(LEAST_DISTANCE);
            let ratio = (nearest / distance).max(f32::MIN_POSITIVE);
            let weight = stripe.load(simd, row) * std::f32::consts::LOG2_E;
            let strength = log2(simd, ratio).mul_add(exponent, weight);
            let strength = (on_a_prototype & distance.simd_gt(nearest)).select(silent, strength);
            strongest = strongest.max(strength);
            stripe.store::<S>(row, strength);
        }
        let mut total = zero;
        for stripe in shares.iter_mut() {
            let relative = stripe.load(simd, row) - strongest;
            let strength = exp2_above(simd, relative, -100.0);
            total += strength;
            stripe.store::<S>(row, strength);
        }
        for stripe in shares.iter_mut() {
            stripe.store::<S>(row, stripe.load(simd, row) / total);
        }
    }
}
