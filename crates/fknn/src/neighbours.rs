//! The exact k nearest prototypes of each row of a tile.

use std::ops::RangeInclusive;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use icc_kernels::{
    Block, Centres, Stripe, TILE_ROWS, Tile,
    simd::{FARTHEST, minima},
    with_simd,
};
use rayon::prelude::*;

use crate::Classifier;

/// No distance exceeds [`FARTHEST`], so infinity can mean an empty slot.
pub(crate) const EMPTY: Stripe = Stripe([f32::INFINITY; TILE_ROWS]);
/// Rows that one thread takes at a time.
const PIECE_ROWS: usize = 4 * TILE_ROWS;
/// So few rows are quicker one by one than in a tile.
const LONE_ROWS: usize = 4;

/// For each row of a tile, a list of prototypes with their squared distances.
#[derive(Default)]
pub(crate) struct Neighbours {
    /// Indexed by place in the list, then by row.
    pub distances: Vec<Stripe>,
    /// Indexed like `distances`.
    pub prototypes: Vec<[u32; TILE_ROWS]>,
    pub rows: usize,
    /// Scratch: entries within the bounds, as `entry · TILE_ROWS + row`.
    pub hits: Vec<usize>,
}

impl Neighbours {
    /// One row's prototypes and their squared distances.
    pub fn of(&self, row: usize) -> impl Iterator<Item = (usize, f32)> {
        let places = self.prototypes.iter().zip(&self.distances);
        places.map(move |(prototypes, distances)| (prototypes[row] as usize, distances[row]))
    }

    /// Orders each list from near to far, so that its start is the list for a smaller k.
    pub fn sort(&mut self) {
        self.sort_by(|distance, prototype| (distance, prototype));
    }

    fn sort_by(&mut self, key: impl Fn(u32, usize) -> (u32, usize)) {
        let mut list = Vec::new();
        for row in 0..self.rows {
            list.clear();
            list.extend(
                self.of(row)
                    .map(|(prototype, distance)| (distance.to_bits(), prototype)),
            );
            list.sort_unstable_by_key(|&(distance, prototype)| key(distance, prototype));
            for (place, &(distance, prototype)) in list.iter().enumerate() {
                self.distances[place][row] = f32::from_bits(distance);
                self.prototypes[place][row] = prototype as u32;
            }
        }
    }

    /// Lists the entries of `distances` up to each row's bound. `name` gives an entry's prototype.
    #[inline(always)]
    fn collect<S: Simd>(
        &mut self,
        simd: S,
        distances: &[Stripe],
        bounds: &Stripe,
        name: impl Fn(usize, usize) -> u32,
    ) {
        // Writing a few places for every entry, needed or not, spares a mispredicted branch each.
        const AT_ONCE: usize = 4;
        let mut count = 0;
        for (entry, stripe) in distances.iter().enumerate() {
            let mut within = 0;
            for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
                within |= stripe
                    .load(simd, row)
                    .simd_le(bounds.load(simd, row))
                    .to_bitmask()
                    << row;
            }
            within &= u64::MAX >> (TILE_ROWS - self.rows);
            if self.hits.len() < count + TILE_ROWS {
                self.hits.resize(2 * (count + TILE_ROWS), 0);
            }
            let slots = &mut self.hits[count..][..TILE_ROWS];
            count += within.count_ones() as usize;
            for slots in slots.as_chunks_mut::<AT_ONCE>().0 {
                for slot in slots {
                    *slot = entry * TILE_ROWS + within.trailing_zeros() as usize;
                    within &= within.wrapping_sub(1);
                }
                if within == 0 {
                    break;
                }
            }
        }

        let mut lengths = [0; TILE_ROWS];
        self.distances.clear();
        self.prototypes.clear();
        for hit in &self.hits[..count] {
            let (entry, row) = (hit / TILE_ROWS, hit % TILE_ROWS);
            let place = lengths[row];
            if place == self.distances.len() {
                self.distances.push(EMPTY);
                self.prototypes.push([0; TILE_ROWS]);
            }
            self.distances[place][row] = distances[entry][row];
            self.prototypes[place][row] = name(entry, row);
            lengths[row] += 1;
        }
    }

    /// Cuts lists that ties have made longer than `k`.
    fn break_ties(&mut self, k: usize) {
        if self.distances.len() > k {
            self.sort();
            self.distances.truncate(k);
            self.prototypes.truncate(k);
            // The order decides how shares round, and must not depend on other rows' ties.
            self.sort_by(|_, prototype| (0, prototype));
        }
    }
}

/// Scratch space for the searches of one thread.
pub(crate) struct Search<'a> {
    classifier: &'a Classifier,
    tile: Tile,
    mapped: Tile,
    distances: Tile,
    groups: Vec<Stripe>,
    candidates: Neighbours,
    found: Neighbours,
}

impl<'a> Search<'a> {
    pub fn new(classifier: &'a Classifier) -> Self {
        Self {
            classifier,
            tile: Tile::new(classifier.prototypes().columns()),
            mapped: Tile::new(classifier.map().map_or(0, |map| map.rows())),
            distances: Tile::new(classifier.prototypes().rows()),
            groups: Vec::new(),
            candidates: Neighbours::default(),
            found: Neighbours::default(),
        }
    }

    /// The `k` nearest prototypes, in their own order, of one to [`TILE_ROWS`] rows.
    pub fn nearest(&mut self, rows: Block<'_>, k: usize) -> &mut Neighbours {
        self.tile.load(rows);
        let tile = match self.classifier.map() {
            Some(map) => {
                self.tile.map_into(map.block(), &mut self.mapped);
                &self.mapped
            }
            None => &self.tile,
        };
        let prototypes = Centres::exact(self.classifier.mapped_prototypes());
        tile.squared_distances(&prototypes, &mut self.distances);
        (self.candidates.rows, self.found.rows) = (rows.rows(), rows.rows());
        let k = k.min(self.distances.len());
        with_simd!(simd => select(simd, self, k));
        self.found.break_ties(k);
        &mut self.found
    }
}

impl Classifier {
    /// For each row in turn, its `k` nearest prototypes from near to far. `k` must be between one
    /// and the number of prototypes.
    pub fn nearest(&self, rows: Block<'_>, k: usize) -> Vec<usize> {
        assert!((1..=self.classes().len()).contains(&k));
        let pieces = self.search(rows, k, Vec::new, |nearest, _, _, found| {
            found.sort();
            nearest.extend(
                (0..found.rows).flat_map(|row| found.of(row).map(|(prototype, _)| prototype)),
            );
        });
        pieces.concat()
    }

    /// Folds tiles of `rows` and their `k` nearest prototypes into one result per piece of rows,
    /// in row order. `visit` also gets the number of the tile's first row.
    pub(crate) fn search<T: Send>(
        &self,
        rows: Block<'_>,
        k: usize,
        start: impl Fn() -> T + Sync,
        visit: impl Fn(&mut T, usize, Block<'_>, &mut Neighbours) + Sync,
    ) -> Vec<T> {
        let piece = |search: &mut Search<'_>, (index, piece): (usize, Block<'_>)| {
            let mut result = start();
            for (tile, rows) in piece.chunks(TILE_ROWS).enumerate() {
                let first = index * PIECE_ROWS + tile * TILE_ROWS;
                visit(&mut result, first, rows, search.nearest(rows, k));
            }
            result
        };
        if rows.rows() <= LONE_ROWS {
            let mut result = start();
            for (first, row) in rows.chunks(1).enumerate() {
                visit(&mut result, first, row, &mut self.nearest_to_one(row, k));
            }
            return vec![result];
        }
        if rows.rows() <= PIECE_ROWS {
            return vec![piece(&mut Search::new(self), (0, rows))];
        }
        let pieces: Vec<_> = rows.chunks(PIECE_ROWS).enumerate().collect();
        pieces
            .into_par_iter()
            .map_init(|| Search::new(self), piece)
            .collect()
    }
}

/// Deals many prototypes into groups: a bound that k of the groups' minima meet is cheap to find,
/// and few more than k prototypes meet it. The exact selection then runs on those few.
#[simd]
fn select<S: Simd>(simd: S, search: &mut Search<'_>, k: usize) {
    let Search {
        distances,
        groups,
        candidates,
        found,
        ..
    } = search;
    let dealt = k > 1 && distances.len() > 8 * k + 64;
    groups.resize(if dealt { 3 * k } else { 1 }, EMPTY);
    let mut farthest = deal(simd, distances, groups);
    if farthest
        .iter()
        .any(|distance| distance.to_bits() > FARTHEST.to_bits())
    {
        let all = distances.iter_mut().flat_map(|stripe| &mut stripe.0);
        all.for_each(|distance| *distance = distance.min(FARTHEST));
        farthest = deal(simd, distances, groups);
    }
    let nearest = minima(simd, groups);
    let rows = found.rows;
    let narrowed = |stripes: &[Stripe], bounds, spare| {
        tighten(simd, stripes, &nearest, bounds, k..=k + spare, rows)
    };
    if dealt {
        let bounds = narrowed(groups, farthest, k / 8);
        candidates.collect(simd, distances, &bounds, |prototype, _| prototype as u32);
        let bounds = narrowed(&candidates.distances, bounds, 0);
        found.collect(simd, &candidates.distances, &bounds, |place, row| {
            candidates.prototypes[place][row]
        });
    } else {
        let bounds = if k == 1 {
            nearest
        } else {
            narrowed(distances, farthest, 0)
        };
        found.collect(simd, distances, &bounds, |prototype, _| prototype as u32);
    }
}

/// Sets each group to the minima of its share of `distances`, and returns the maxima of all.
/// Comparing bits makes an overflow, even to NaN, the largest.
#[simd]
fn deal<S: Simd>(simd: S, distances: &[Stripe], groups: &mut [Stripe]) -> Stripe {
    let (mut farthest, count) = (Stripe::ZERO, groups.len());
    for (first, group) in groups.iter_mut().enumerate() {
        let mut least = EMPTY;
        for stripe in distances[first..].iter().step_by(count) {
            for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
                let bits = |stripe: &Stripe| stripe.load(simd, row).to_bits();
                least.store::<S>(row, bits(&least).min(bits(stripe)).bitcast());
                farthest.store::<S>(row, bits(&farthest).max(bits(stripe)).bitcast());
            }
        }
        *group = least;
    }
    farthest
}

/// Lowers `bounds`, which enough of each row's values meet, until a `wanted` number do, or only
/// ties keep the number higher. It bisects the bits, since non-negative floats order like them.
#[simd]
fn tighten<S: Simd>(
    simd: S,
    stripes: &[Stripe],
    least: &Stripe,
    mut bounds: Stripe,
    wanted: RangeInclusive<usize>,
    rows: usize,
) -> Stripe {
    const VECTORS: usize = 4;
    let (lanes, zero) = (S::f32s::LEN, S::i32s::splat(simd, 0));
    let (fewest, most) = (*wanted.start() as i32, *wanted.end() as i32);
    for slab in 0..rows
        .div_ceil(VECTORS * lanes)
        .min(TILE_ROWS / (VECTORS * lanes))
    {
        let first = slab * VECTORS * lanes;
        // Too few values lie below `lows`, and enough below `highs`. Unused rows may hold too few
        // in all, and then `lows` meets `highs`.
        let (mut lows, mut highs) = ([zero; VECTORS], [zero; VECTORS]);
        for vector in 0..VECTORS {
            lows[vector] = least.load(simd, first + vector * lanes).bitcast();
            highs[vector] = bounds
                .load(simd, first + vector * lanes)
                .bitcast::<S::i32s>()
                + 1;
        }
        let mut open = stripes.len() as i32 > most;
        while open {
            let (mut middles, mut counts) = (lows, [zero; VECTORS]);
            for vector in 0..VECTORS {
                middles[vector] += (highs[vector] - lows[vector] + 1) >> 1;
            }
            for stripe in stripes {
                for vector in 0..VECTORS {
                    let values: S::i32s = stripe.load(simd, first + vector * lanes).bitcast();
                    counts[vector] -= values.simd_lt(middles[vector]).to_vector();
                }
            }
            open = false;
            for vector in 0..VECTORS {
                let (enough, middle) = (counts[vector].simd_ge(fewest), middles[vector]);
                let settled = enough & counts[vector].simd_le(most);
                highs[vector] = enough.select(middle, highs[vector]);
                lows[vector] = settled.select(middle - 1, enough.select(lows[vector], middle));
                open |= (highs[vector] - lows[vector]).simd_gt(1).any_true();
            }
        }
        for (vector, &high) in highs.iter().enumerate() {
            bounds.store::<S>(first + vector * lanes, (high - 1).bitcast());
        }
    }
    bounds
}
