//! The exact k nearest prototypes of each row of a tile.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use icc_kernels::{Block, Centres, Stripe, TILE_ROWS, Tile, with_simd};
use rayon::prelude::*;

use crate::Classifier;

/// Overflowed distances are brought back to this, so that infinity can mean an empty slot.
pub(crate) const FARTHEST: f32 = 1e37;
pub(crate) const EMPTY: Stripe = Stripe([f32::INFINITY; TILE_ROWS]);
/// Rows that one thread takes at a time.
const PIECE_ROWS: usize = 8 * TILE_ROWS;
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
        let mut lengths = [0; TILE_ROWS];
        self.distances.clear();
        self.prototypes.clear();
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
            while within != 0 {
                let row = within.trailing_zeros() as usize;
                within &= within - 1;
                let place = lengths[row];
                if place == self.distances.len() {
                    self.distances.push(EMPTY);
                    self.prototypes.push([0; TILE_ROWS]);
                }
                self.distances[place][row] = stripe[row];
                self.prototypes[place][row] = name(entry, row);
                lengths[row] += 1;
            }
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
    scratch: Vec<Stripe>,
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
            scratch: Vec::new(),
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

/// Deals the prototypes into groups: the k-th least of the groups' minima is a cheap bound that
/// few more than k prototypes meet. The exact selection then runs on those few.
#[simd]
fn select<S: Simd>(simd: S, search: &mut Search<'_>, k: usize) {
    let Search {
        distances,
        scratch,
        candidates,
        found,
        ..
    } = search;
    let groups = (2 * k).max(16).min(distances.len());
    scratch.clear();
    scratch.resize(groups, EMPTY);
    for hand in distances.chunks_mut(groups) {
        for (least, stripe) in scratch.iter_mut().zip(hand) {
            for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
                let distance = stripe.load(simd, row).min_precise(FARTHEST);
                stripe.store::<S>(row, distance);
                least.store::<S>(row, least.load(simd, row).min(distance));
            }
        }
    }
    let bounds = kth_least(simd, scratch, k, found.rows);
    if groups == distances.len() {
        return found.collect(simd, distances, &bounds, |prototype, _| prototype as u32);
    }
    candidates.collect(simd, distances, &bounds, |prototype, _| prototype as u32);
    scratch.clone_from(&candidates.distances);
    let bounds = kth_least(simd, scratch, k, found.rows);
    found.collect(simd, &candidates.distances, &bounds, |place, row| {
        candidates.prototypes[place][row]
    });
}

/// Each row's k-th least value. Every sweep sifts the eight least out of `stripes`.
#[inline(always)]
fn kth_least<S: Simd>(simd: S, stripes: &mut [Stripe], k: usize, rows: usize) -> Stripe {
    let mut kth = EMPTY;
    for row in (0..rows.min(TILE_ROWS)).step_by(S::f32s::LEN) {
        for sweep in 0..k.div_ceil(8) {
            // Non-negative floats order like integers, whose comparisons are quicker.
            let mut least = [EMPTY.load(simd, 0).bitcast::<S::i32s>(); 8];
            // The first eight places of the last sweep received only the empty slots.
            for stripe in &mut stripes[8 * sweep..] {
                let mut value: S::i32s = stripe.load(simd, row).bitcast();
                for kept in &mut least {
                    (*kept, value) = ((*kept).min(value), (*kept).max(value));
                }
                stripe.store::<S>(row, value.bitcast());
            }
            kth.store::<S>(row, least[(k - 1) % 8].bitcast());
        }
    }
    kth
}
