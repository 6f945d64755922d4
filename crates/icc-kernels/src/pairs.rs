//! Sweeps over all pairs of rows in linear memory, for density peaks.

use std::ops::RangeInclusive;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use rayon::prelude::*;

use crate::{
    Block, Centres, Interrupted, Monitor, Stripe, TILE_ROWS, Tile, add_all,
    simd::{exp2_above, only_where},
    tile::row_weights,
    with_simd,
};

/// Stands for the distance of a pair that is left out.
const LEFT_OUT: f32 = f32::INFINITY;
const BINS: usize = 4096;
/// Histograms that are filled in parallel.
const HISTOGRAMS: usize = 64;

/// The pairs of a block's rows. No result depends on the number of threads.
#[derive(Clone, Copy, Debug)]
pub struct Pairs<'a> {
    /// The rows. A pair's weight is the product of theirs.
    pub rows: Block<'a>,
    /// May cancel a sweep.
    pub monitor: &'a Monitor,
}

/// The weight of pairs by the bits of their squared distance, which rise with it.
#[derive(Clone, Debug)]
pub struct PairHistogram {
    /// The weight of the pairs below the range.
    pub below: f64,
    /// The weight in consecutive bins from the start of the range.
    pub bins: Vec<f64>,
    /// A bin holds `1 << shift` bit patterns.
    pub shift: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Partners {
    Earlier,
    All,
}

impl Pairs<'_> {
    /// Sorts each pair whose squared distance is at least `floor` into bins that span `range`.
    pub fn histogram(
        &self,
        floor: f32,
        range: RangeInclusive<u32>,
    ) -> Result<PairHistogram, Interrupted> {
        let width = (range.end() - range.start()) / BINS as u32 + 1;
        let empty = PairHistogram {
            below: 0.0,
            bins: vec![0.0; BINS],
            shift: width.next_power_of_two().ilog2(),
        };
        let fill = |first_tile: usize| {
            let mut histogram = empty.clone();
            for tile in (first_tile..self.tile_count()).step_by(HISTOGRAMS) {
                let weights = row_weights(self.tile(tile));
                self.sweep(tile, Partners::Earlier, |_, partners, distances| {
                    with_simd!(simd => count(simd, partners, &weights, distances, floor, &range, &mut histogram));
                })?;
            }
            Ok(histogram)
        };
        let parts = (0..HISTOGRAMS.min(self.tile_count()))
            .into_par_iter()
            .map(fill);
        let parts: Vec<PairHistogram> = parts.collect::<Result<_, Interrupted>>()?;
        Ok(parts.iter().fold(empty, |mut total, part| {
            total.below += part.below;
            add_all(&mut total.bins, &part.bins);
            total
        }))
    }

    /// For each row, the sum over the others of their weight times `exp(−d / squared_cutoff)`.
    pub fn densities(&self, squared_cutoff: f32) -> Result<Vec<f64>, Interrupted> {
        let factor = -std::f32::consts::LOG2_E / squared_cutoff;
        self.per_row(|tile| {
            let mut totals = [0.0; TILE_ROWS];
            self.sweep(tile, Partners::All, |_, partners, distances| {
                let sums = with_simd!(simd => gaussian_sums(simd, partners, distances, factor));
                add_all(&mut totals, &sums.0);
            })?;
            Ok(totals)
        })
    }

    /// For each row, the nearest earlier row and their squared distance, infinite for the first.
    pub fn nearest_earlier(&self) -> Result<Vec<(usize, f32)>, Interrupted> {
        self.per_row(|tile| {
            let (mut nearest, mut least) = ([0; TILE_ROWS], Stripe([LEFT_OUT; TILE_ROWS]));
            self.sweep(tile, Partners::Earlier, |first, _, distances| {
                with_simd!(simd => keep_nearest(simd, first, distances, &mut nearest, &mut least));
            })?;
            Ok(std::array::from_fn(|row| (nearest[row], least[row])))
        })
    }

    fn tile_count(&self) -> usize {
        self.rows.rows().div_ceil(TILE_ROWS)
    }

    fn tile(&self, index: usize) -> Block<'_> {
        let first = index * TILE_ROWS;
        self.rows
            .slice(first..self.rows.rows().min(first + TILE_ROWS))
    }

    fn per_row<T: Send + Copy>(
        &self,
        of_tile: impl Fn(usize) -> Result<[T; TILE_ROWS], Interrupted> + Sync + Send,
    ) -> Result<Vec<T>, Interrupted> {
        let tiles = (0..self.tile_count())
            .into_par_iter()
            .with_max_len(4)
            .map(of_tile);
        let mut rows = tiles.collect::<Result<Vec<_>, _>>()?.into_flattened();
        rows.truncate(self.rows.rows());
        Ok(rows)
    }

    /// Shows `visit` runs of partners: the first one's number, their rows, and for each a stripe of
    /// squared distances to the rows of tile `index`.
    fn sweep(
        &self,
        index: usize,
        partners: Partners,
        mut visit: impl FnMut(usize, Block<'_>, &[Stripe]),
    ) -> Result<(), Interrupted> {
        self.monitor.check()?;
        let (mut tile, mut distances) = (Tile::new(self.rows.columns()), Tile::new(TILE_ROWS));
        tile.load(self.tile(index));
        let others = match partners {
            Partners::Earlier => index + 1,
            Partners::All => self.tile_count(),
        };
        for other in 0..others {
            let rows = self.tile(other);
            if rows.rows() < TILE_ROWS {
                distances = Tile::new(rows.rows());
            }
            tile.squared_distances(&Centres::exact(rows), &mut distances);
            for (partner, stripe) in distances.iter_mut().enumerate().filter(|_| other == index) {
                let first = if partners == Partners::All {
                    partner
                } else {
                    0
                };
                stripe[first..=partner].fill(LEFT_OUT);
            }
            visit(other * TILE_ROWS, rows, &distances);
        }
        Ok(())
    }
}

/// The rows of a mask that are set.
#[inline(always)]
fn set_rows(mut bits: u64, first: usize) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let row = (bits != 0).then(|| first + bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        row
    })
}

#[simd]
fn count<S: Simd>(
    simd: S,
    partners: Block<'_>,
    weights: &Stripe,
    distances: &[Stripe],
    floor: f32,
    range: &RangeInclusive<u32>,
    histogram: &mut PairHistogram,
) {
    let zero = S::f32s::splat(simd, 0.0);
    let (low, high) = (f32::from_bits(*range.start()), f32::from_bits(*range.end()));
    let mut below = zero;
    for (partner, stripe) in distances.iter().enumerate() {
        let (partner_weight, mut inside) = (partners.weight(partner), 0);
        for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
            let distance = stripe.load(simd, row);
            let is_below = distance.simd_lt(low) & distance.simd_ge(floor);
            below =
                only_where::<S>(is_below, weights.load(simd, row)).mul_add(partner_weight, below);
            inside |= (distance.simd_ge(low) & distance.simd_le(high)).to_bitmask() << row;
        }
        for row in set_rows(inside, 0) {
            let bin = (stripe[row].to_bits() - range.start()) >> histogram.shift;
            histogram.bins[bin as usize] += f64::from(weights[row] * partner_weight);
        }
    }
    histogram.below += f64::from(below.reduce_sum());
}

#[simd]
fn gaussian_sums<S: Simd>(
    simd: S,
    partners: Block<'_>,
    distances: &[Stripe],
    factor: f32,
) -> Stripe {
    let mut sums = Stripe::ZERO;
    for (partner, stripe) in distances.iter().enumerate() {
        for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
            let logarithm = stripe.load(simd, row) * factor;
            // Subnormal numbers are very slow.
            let kernel = exp2_above(simd, logarithm, -100.0);
            sums.store::<S>(
                row,
                kernel.mul_add(partners.weight(partner), sums.load(simd, row)),
            );
        }
    }
    sums
}

#[simd]
fn keep_nearest<S: Simd>(
    simd: S,
    first_partner: usize,
    distances: &[Stripe],
    nearest: &mut [usize; TILE_ROWS],
    least: &mut Stripe,
) {
    for (partner, stripe) in (first_partner..).zip(distances) {
        for first in (0..TILE_ROWS).step_by(S::f32s::LEN) {
            let nearer = stripe.load(simd, first).simd_lt(least.load(simd, first));
            for row in set_rows(nearer.to_bitmask(), first) {
                (nearest[row], least[row]) = (partner, stripe[row]);
            }
        }
    }
}
