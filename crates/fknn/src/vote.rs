//! From distances to class memberships, a tile of rows at a time.

use std::f32::consts::LOG2_E;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use icc_kernels::{
    Block, Centres, Points, Stripe, TILE_ROWS, Tile,
    simd::{FARTHEST, LEAST_DISTANCE, exp2_above, log2},
    with_simd,
};
use rayon::prelude::*;

use crate::{
    Classifier,
    cut::{Cut, cut, shortlist},
};

/// Rows that one thread takes at a time.
const PIECE_ROWS: usize = 4 * TILE_ROWS;
/// So few rows are quicker one by one than in a tile.
const LONE_ROWS: usize = 4;
/// The logarithm of the strength of a prototype that does not vote.
pub(crate) const SILENT: f32 = -1e35;

/// The classifier's answers for some rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Votes {
    /// Rows × classes; each row sums to one. An amount has one column.
    pub memberships: Points,
    /// Which rows lie beyond the given limit from every prototype.
    pub unfamiliar: Vec<bool>,
    /// The [spread](crate::Spread) of each amount, if they have one.
    pub spreads: Vec<f32>,
}

impl Classifier {
    /// The rows × classes matrix of memberships, on all threads for many rows.
    pub fn memberships(&self, rows: Block<'_>) -> Points {
        self.votes(rows, f32::MAX).memberships
    }

    /// Memberships, and which rows are more than this squared distance from every prototype.
    pub fn votes(&self, rows: Block<'_>, limit: f32) -> Votes {
        let start = || (Vec::new(), Vec::new());
        let pieces = if rows.rows() <= LONE_ROWS {
            let (mut memberships, mut unfamiliar) = start();
            for row in rows.iter() {
                unfamiliar.push(self.vote_alone(row, &mut memberships) > limit);
            }
            vec![(memberships, unfamiliar)]
        } else {
            self.each_tile(rows, self.k(), start, |piece, _, tally| {
                let (memberships, unfamiliar) = piece;
                tally.vote(self.k(), self.m(), memberships);
                unfamiliar.extend(tally.nearest().iter().map(|&nearest| nearest > limit));
            })
        };
        let (memberships, unfamiliar): (Vec<_>, Vec<_>) = pieces.into_iter().unzip();
        Votes {
            memberships: Points::new(memberships.concat(), self.outputs()),
            unfamiliar: unfamiliar.concat(),
            spreads: Vec::new(),
        }
    }

    /// Each row's squared distance to its nearest prototype.
    pub fn least_distances(&self, rows: Block<'_>) -> Vec<f32> {
        let pieces = self.each_tile(rows, usize::MAX, Vec::new, |distances, _, tally| {
            distances.extend_from_slice(tally.nearest());
        });
        pieces.concat()
    }

    /// The prototype with the largest share in the vote on each row, the first in a tie.
    pub fn strongest(&self, rows: Block<'_>) -> Vec<usize> {
        let pieces = self.each_tile(rows, self.k(), Vec::new, |found, _, tally| {
            tally.vote(self.k(), self.m(), &mut Vec::new());
            let (mut best, mut largest) = ([0; TILE_ROWS], Stripe::ZERO);
            with_simd!(_ => for (strengths, &voter) in tally.strengths.iter().zip(&tally.voters) {
                for row in 0..TILE_ROWS {
                    best[row] = if strengths[row] > largest[row] { voter } else { best[row] };
                    largest[row] = largest[row].max(strengths[row]);
                }
            });
            found.extend(best[..tally.points.rows()].iter().map(|&it| it as usize));
        });
        pieces.concat()
    }

    /// Folds the tiles of `rows` into one result per piece of rows, in row order. `visit` gets the
    /// number of the tile's first row, and may call votes of up to `k` neighbours.
    pub(crate) fn each_tile<T: Send>(
        &self,
        rows: Block<'_>,
        k: usize,
        start: impl Fn() -> T + Sync,
        visit: impl Fn(&mut T, usize, &mut Tally<'_>) + Sync,
    ) -> Vec<T> {
        let piece = |tally: &mut Tally<'_>, (index, piece): (usize, Block<'_>)| {
            let mut result = start();
            for (tile, rows) in piece.chunks(TILE_ROWS).enumerate() {
                tally.measure(rows, k);
                visit(&mut result, index * PIECE_ROWS + tile * TILE_ROWS, tally);
            }
            result
        };
        if rows.rows() <= PIECE_ROWS {
            return vec![piece(&mut Tally::new(self), (0, rows))];
        }
        let pieces: Vec<_> = rows.chunks(PIECE_ROWS).enumerate().collect();
        pieces
            .into_par_iter()
            .map_init(|| Tally::new(self), piece)
            .collect()
    }

    /// A membership from a class's strength and that of all classes.
    #[inline(always)]
    pub(crate) fn membership(&self, strength: f32, total: f32) -> f32 {
        let shared_out = 1.0 - self.floor() * self.class_count() as f32;
        self.floor() + shared_out * (strength / total)
    }
}

/// Scratch space for the votes of one thread.
pub(crate) struct Tally<'a> {
    classifier: &'a Classifier,
    points: Tile,
    /// Squared distances, of which the first belong to the `voters`.
    distances: Tile,
    voters: Vec<u32>,
    nearest: Stripe,
    strengths: Vec<Stripe>,
    by_class: Tile,
}

impl<'a> Tally<'a> {
    fn new(classifier: &'a Classifier) -> Self {
        Self {
            classifier,
            points: Tile::new(classifier.prototypes().columns()),
            distances: Tile::new(classifier.classes().len()),
            voters: Vec::new(),
            nearest: Stripe::ZERO,
            strengths: Vec::new(),
            by_class: Tile::new(classifier.outputs()),
        }
    }

    fn measure(&mut self, rows: Block<'_>, k: usize) {
        let prototypes = Centres::exact(self.classifier.prototypes().block());
        self.points.load(rows);
        self.points
            .squared_distances(&prototypes, &mut self.distances);
        self.nearest = with_simd!(simd => cap(simd, &mut self.distances));
        self.voters.clear();
        self.voters.extend(0..self.distances.len() as u32);
        let k = k.min(self.voters.len());
        with_simd!(simd => shortlist(simd, &mut self.distances, &mut self.voters, k, rows.rows()));
    }

    /// Each row's squared distance to its nearest prototype.
    pub fn nearest(&self) -> &[f32] {
        &self.nearest[..self.points.rows()]
    }

    /// Appends each row's memberships.
    pub fn vote(&mut self, k: usize, m: f64, memberships: &mut Vec<f32>) {
        let (rows, distances) = (self.points.rows(), &self.distances[..self.voters.len()]);
        let cut = (k < distances.len()).then(|| with_simd!(simd => cut(simd, distances, k, rows)));
        self.strengths.resize(self.voters.len(), Stripe::ZERO);
        with_simd!(simd => add_up(simd, self, cut.as_ref(), exponent(m)));
        for row in 0..rows {
            memberships.extend(self.by_class.iter().map(|class| class[row]));
        }
    }
}

/// The power of the squared distance by which a vote weakens.
pub(crate) fn exponent(m: f64) -> f32 {
    (1.0 / (m - 1.0)) as f32
}

/// Brings squared distances into the range whose logarithm is finite, and returns the least of
/// each row. Comparing bits makes an overflow, even to NaN, the largest.
#[simd]
pub(crate) fn cap<S: Simd>(simd: S, distances: &mut [Stripe]) -> Stripe {
    let farthest = S::f32s::splat(simd, FARTHEST).to_bits();
    let mut nearest = Stripe([FARTHEST; TILE_ROWS]);
    for stripe in distances {
        for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
            let capped: S::f32s = stripe.load(simd, row).to_bits().min(farthest).bitcast();
            let capped = capped.max(LEAST_DISTANCE);
            stripe.store::<S>(row, capped);
            nearest.store::<S>(row, nearest.load(simd, row).min(capped));
        }
    }
    nearest
}

/// The base-2 logarithm of a vote's strength, or [`SILENT`] past the `last` distance that votes.
#[inline(always)]
pub(crate) fn log_strength<S: Simd>(
    simd: S,
    [distance, last]: [S::f32s; 2],
    log_weight: S::f32s,
    exponent: f32,
) -> S::f32s {
    let strength = log2(simd, distance).mul_add(-exponent, log_weight * LOG2_E);
    (distance.simd_le(last)).select(strength, S::f32s::splat(simd, SILENT))
}

/// A vote's strength from its logarithm, against the strongest vote on the same row.
#[inline(always)]
pub(crate) fn strength<S: Simd>(simd: S, log_strength: S::f32s, strongest: S::f32s) -> S::f32s {
    exp2_above(simd, log_strength - strongest, -60.0)
}

/// The last distance that votes: prototypes at distance zero silence all others.
#[inline(always)]
pub(crate) fn last_voting(nearest: f32, last: f32) -> f32 {
    if nearest == LEAST_DISTANCE {
        nearest
    } else {
        last
    }
}

#[simd]
fn add_up<S: Simd>(simd: S, tally: &mut Tally<'_>, cut: Option<&Cut>, exponent: f32) {
    let (classifier, lanes) = (tally.classifier, S::f32s::LEN);
    let mut last = cut.map_or(Stripe([FARTHEST; TILE_ROWS]), |cut| cut.last);
    for row in 0..TILE_ROWS {
        last[row] = last_voting(tally.nearest[row], last[row]);
    }
    let voters = || tally.distances.iter().zip(&tally.voters);

    let mut strongest = Stripe([SILENT; TILE_ROWS]);
    for (strengths, (distances, &voter)) in tally.strengths.iter_mut().zip(voters()) {
        let log_weight = S::f32s::splat(simd, classifier.log_weights()[voter as usize]);
        for row in (0..TILE_ROWS).step_by(lanes) {
            let distances = [distances.load(simd, row), last.load(simd, row)];
            let strength = log_strength(simd, distances, log_weight, exponent);
            strongest.store::<S>(row, strongest.load(simd, row).max(strength));
            strengths.store::<S>(row, strength);
        }
    }

    tally.by_class.fill(Stripe::ZERO);
    let mut by_value = Stripe::ZERO;
    for (strengths, (distances, &voter)) in tally.strengths.iter_mut().zip(voters()) {
        let value = classifier.values().get(voter as usize);
        let class = value.map_or(classifier.classes()[voter as usize] as usize, |_| 0);
        let class = &mut tally.by_class[class];
        for row in (0..TILE_ROWS).step_by(lanes) {
            let mut own = strength(simd, strengths.load(simd, row), strongest.load(simd, row));
            if let Some(Cut { last, tie_share }) = cut {
                let is_tied = distances.load(simd, row).simd_eq(last.load(simd, row));
                own = is_tied.select(own * tie_share.load(simd, row), own);
            }
            strengths.store::<S>(row, own);
            class.store::<S>(row, class.load(simd, row) + own);
            if let Some(&value) = value {
                by_value.store::<S>(row, by_value.load(simd, row) + own * value);
            }
        }
    }
    if !classifier.values().is_empty() {
        let total = &mut tally.by_class[0];
        return (0..TILE_ROWS).for_each(|row| total[row] = by_value[row] / total[row]);
    }

    let mut total = Stripe::ZERO;
    for class in tally.by_class.iter() {
        (0..TILE_ROWS).for_each(|row| total[row] += class[row]);
    }
    for class in tally.by_class.iter_mut() {
        (0..TILE_ROWS).for_each(|row| class[row] = classifier.membership(class[row], total[row]));
    }
}
