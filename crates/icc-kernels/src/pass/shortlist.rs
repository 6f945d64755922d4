//! Exact distances to the few centres that can matter to a row.
//!
//! Products of rounded rows give every distance to within a known bound. With x̃ and ṽ the rounded
//! row and centre, `|x·v − x̃·ṽ| ≤ |x − x̃|·|v| + |x̃|·|v − ṽ|` by Cauchy and Schwarz. A centre is
//! passed over only if even its lower bound is too far, so rounding never changes a result.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::{
    Block, Stripe, TILE_ROWS,
    distance::{rounding_share, squared_distance_along},
    prefetch::Prefetcher,
    quantised::{GROUP, Integer, QuantisedCentres, QuantisedTile},
    simd::{FARTHEST, LEAST_DISTANCE},
};

/// Centres made ready for screening.
#[derive(Clone, Debug)]
pub(super) struct Screen {
    centres: QuantisedCentres,
    norms: Vec<f32>,
    /// The largest `|v − ṽ| / |v|`.
    relative_error: f32,
}

impl Screen {
    /// Seven bits single out the nearest centre well enough, but would lengthen fuzzy shortlists too much.
    #[inline(always)]
    pub(super) fn new<S: Simd>(simd: S, centres: Block<'_>, is_crisp: bool) -> Self {
        let integer = match Integer::quickest::<S>() {
            Integer::I7 if !is_crisp => Integer::I16,
            quickest => quickest,
        };
        let centres = QuantisedCentres::new(simd, centres, integer);
        let roundings = centres.rows.roundings.iter();
        // The floor stands for norms whose squares underflow.
        let norms = roundings
            .clone()
            .map(|it| (it.squared_norm + LEAST_DISTANCE).sqrt());
        let norms: Vec<f32> = norms.collect();
        let errors = roundings.zip(&norms).map(|(it, norm)| it.error / norm);
        Self {
            relative_error: errors.fold(0.0, f32::max),
            centres,
            norms,
        }
    }
}

/// A centre on a row's shortlist.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub centre: u32,
    pub row: u8,
    /// Its place on the list, which is in the order of the centres.
    pub place: u32,
}

/// The shortlists of a tile's rows.
pub(super) struct Shortlists {
    pub tile: QuantisedTile,
    /// Per centre, a lower bound on `|v|² − 2x·v`.
    bounds: Vec<Stripe>,
    /// In the order of the centres.
    pub candidates: Vec<Candidate>,
    /// Per place, the squared distance of each row's candidate, or [`FARTHEST`] if it has none.
    pub distances: Vec<Stripe>,
}

impl Shortlists {
    pub(super) fn new(screen: &Screen, columns: usize) -> Self {
        Self {
            tile: QuantisedTile::new(screen.centres.rows.integer, columns),
            bounds: vec![Stripe::ZERO; screen.norms.len()],
            candidates: Vec::new(),
            distances: Vec::new(),
        }
    }

    /// Lists at least every centre whose squared distance is within `ratio` times the row's least,
    /// and those to list `always`. Gives up, and returns false, at more than `most` per row.
    #[inline(always)]
    pub(super) fn fill<S: Simd>(
        &mut self,
        simd: S,
        (screen, centres): (&Screen, Block<'_>),
        rows: Block<'_>,
        (ratio, always): (f32, &[usize]),
        most: usize,
    ) -> bool {
        self.tile.load(simd, rows);
        let limits = bound(simd, screen, &self.tile, rows, ratio, &mut self.bounds);
        for &centre in always {
            self.bounds[centre].fill(f32::NEG_INFINITY);
        }
        let listed = list(simd, self, &limits, rows.rows(), most);
        if listed {
            measure(simd, self, rows, centres);
        }
        listed
    }
}

/// Writes the lower `bounds`, and returns for each row the limit above which they rule a centre out.
#[simd]
fn bound<S: Simd>(
    simd: S,
    screen: &Screen,
    tile: &QuantisedTile,
    rows: Block<'_>,
    ratio: f32,
    bounds: &mut [Stripe],
) -> Stripe {
    // Covers the rounding of `f32` here, and in any other way of measuring the distance.
    let slack = 2.0 * rounding_share(rows.columns());
    let steps = tile.stripe(|it| it.step);
    let errors = tile.stripe(|it| {
        let rounded_norm = (it.squared_norm + LEAST_DISTANCE).sqrt() + it.error;
        2.0 * (it.error + rounded_norm * screen.relative_error)
    });
    let mut least = Stripe([f32::INFINITY; TILE_ROWS]);
    let ahead = &mut Prefetcher::after(rows.values(), tile.steps(bounds.len()));
    for (first, bounds) in (0..).step_by(GROUP).zip(bounds.chunks_mut(GROUP)) {
        let centres = &screen.centres.rows.roundings[first..][..bounds.len()];
        let norms = &screen.norms[first..][..bounds.len()];
        tile.multiply(
            simd,
            &screen.centres,
            first,
            ahead,
            #[inline(always)]
            |index, row, product| {
                let Some(bounds) = bounds.get_mut(index) else {
                    return;
                };
                let centre = centres[index];
                let estimate = (product * steps.load(simd, row))
                    .mul_add(-2.0 * centre.step, centre.squared_norm);
                let error = errors
                    .load(simd, row)
                    .mul_add(norms[index], slack * centre.squared_norm);
                bounds.store::<S>(row, estimate - error);
                least.store::<S>(row, least.load(simd, row).min(estimate + error));
            },
        );
    }
    let norms = tile.stripe(|it| it.squared_norm);
    for (limit, norm) in least.iter_mut().zip(*norms) {
        let nearest = *limit + norm * (1.0 + slack) + LEAST_DISTANCE;
        *limit = nearest * ratio - norm * (1.0 - slack);
    }
    least
}

#[simd]
fn list<S: Simd>(
    simd: S,
    lists: &mut Shortlists,
    limits: &Stripe,
    rows: usize,
    most: usize,
) -> bool {
    let (in_use, mut lengths) = (u64::MAX >> (TILE_ROWS - rows), [0; TILE_ROWS]);
    lists.candidates.clear();
    for (centre, bounds) in (0..).zip(&lists.bounds) {
        // In this form, a bound or limit that overflowed rules nothing out.
        let mut too_far = 0;
        for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
            too_far |= (bounds.load(simd, row).simd_gt(limits.load(simd, row))).to_bitmask() << row;
        }
        let mut near = !too_far & in_use;
        while near != 0 {
            let row = near.trailing_zeros() as usize % TILE_ROWS;
            near &= near - 1;
            lists.candidates.push(Candidate {
                centre,
                row: row as u8,
                place: lengths[row],
            });
            lengths[row] += 1;
        }
        if lists.candidates.len() > most * rows {
            return false;
        }
    }
    let longest = lengths.into_iter().fold(0, u32::max);
    lists.distances.clear();
    (lists.distances).resize(longest as usize, Stripe([FARTHEST; TILE_ROWS]));
    true
}

#[simd]
fn measure<S: Simd>(simd: S, lists: &mut Shortlists, rows: Block<'_>, centres: Block<'_>) {
    for candidate in &lists.candidates {
        let (row, centre) = (candidate.row.into(), centres.row(candidate.centre as usize));
        let distance = squared_distance_along(simd, rows.row(row), centre);
        lists.distances[candidate.place as usize][row] = distance.min(FARTHEST);
    }
}
