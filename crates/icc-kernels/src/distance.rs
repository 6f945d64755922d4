//! Squared Euclidean distances from the rows of a tile to a set of centres.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::{Block, Stripe, TILE_ROWS, Tile, long_rows, product::combine, with_simd};

/// From this many columns, `|x|² − 2x·v + |v|²` is faster than summing squared differences.
const PRODUCT_FORM_COLUMNS: usize = 24;
/// The product form has a fixed cost per tile, which fewer centres do not repay.
const PRODUCT_FORM_CENTRES: usize = 12;
/// A distance below this share of `|x|² + |v|²` has lost too many digits to cancellation.
pub(crate) const CANCELLATION: f32 = 1.0 / 128.0;

/// Points to measure distances to, prepared once for many tiles.
#[derive(Clone, Debug)]
pub struct Centres<'a> {
    points: Block<'a>,
    /// Present when the product form is used.
    squared_norms: Option<Vec<f32>>,
}

impl<'a> Centres<'a> {
    /// Prepares the rows of `points`.
    pub fn new(points: Block<'a>) -> Self {
        let wide =
            points.columns() >= PRODUCT_FORM_COLUMNS && points.rows() >= PRODUCT_FORM_CENTRES;
        let squared_norms = wide.then(|| {
            let origin = vec![0.0; points.columns()];
            points
                .iter()
                .map(|point| squared_distance(point, &origin))
                .collect()
        });
        Self {
            points,
            squared_norms,
        }
    }

    /// Never uses the product form, so there is nothing to prepare and no digit is lost.
    pub fn exact(points: Block<'a>) -> Self {
        Self {
            points,
            squared_norms: None,
        }
    }

    /// The centres themselves.
    pub fn points(&self) -> Block<'a> {
        self.points
    }

    /// [`Tile::squared_distances`], for a caller that has chosen the instruction set.
    #[inline(always)]
    pub(crate) fn measure<S: Simd>(&self, simd: S, tile: &Tile, out: &mut Tile) {
        match &self.squared_norms {
            None => combine::<S, true>(simd, self.points, tile, out),
            Some(norms) => {
                tile.map_into(self.points, out);
                products_to_distances(simd, tile, self.points, norms, out);
            }
        }
    }
}

impl Tile {
    /// Sets `out[centre][row]` to the squared distance; `out` has one column per centre.
    ///
    /// Equal points are at distance exactly zero.
    pub fn squared_distances(&self, centres: &Centres<'_>, out: &mut Tile) {
        with_simd!(simd => centres.measure(simd, self, out));
    }
}

/// The same over the coordinates that are NaN in neither.
#[inline]
pub fn partial_squared_distance(a: &[f32], b: &[f32]) -> f32 {
    let whole = squared_distance(a, b);
    if !whole.is_nan() {
        return whole;
    }
    let squares = a.iter().zip(b).map(|(a, b)| (a - b) * (a - b));
    squares.filter(|square| !square.is_nan()).sum()
}

impl Block<'_> {
    /// Each row's squared distance from `point`, on this thread.
    pub fn squared_distances(&self, point: &[f32]) -> Vec<f32> {
        let point = Block::new(point, self.columns());
        let (mut tile, mut out) = (Tile::new(self.columns()), Tile::new(1));
        let mut distances = Vec::with_capacity(self.rows());
        for rows in self.chunks(TILE_ROWS) {
            if long_rows::suit(point) {
                with_simd!(simd => long_rows::distances(simd, rows, point, &mut out));
            } else {
                tile.load(rows);
                tile.squared_distances(&Centres::exact(point), &mut out);
            }
            distances.extend_from_slice(&out[0][..rows.rows()]);
        }
        distances
    }
}

#[simd]
fn products_to_distances<S: Simd>(
    simd: S,
    tile: &Tile,
    centres: Block<'_>,
    centre_norms: &[f32],
    out: &mut [Stripe],
) {
    // Unused rows that got a product are converted too, so that no distance is negative.
    let rows = if tile.rows() <= S::f32s::LEN {
        S::f32s::LEN
    } else {
        TILE_ROWS
    };
    let mut norms = Stripe::ZERO;
    for stripe in tile.iter() {
        for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
            let values = stripe.load(simd, row);
            norms.store::<S>(row, values.mul_add(values, norms.load(simd, row)));
        }
    }
    for row in (0..rows).step_by(S::f32s::LEN) {
        let row_norms = norms.load(simd, row);
        for (centre, (stripe, &centre_norm)) in out.iter_mut().zip(centre_norms).enumerate() {
            let norms = row_norms + centre_norm;
            let mut distances = stripe.load(simd, row).mul_add(-2.0, norms);
            let inexact = distances.simd_lt(norms * CANCELLATION);
            if inexact.any_true() {
                let exact = distances_to_one(simd, tile, row, centres.row(centre));
                distances = inexact.select(exact, distances);
            }
            stripe.store::<S>(row, distances);
        }
    }
}

#[inline(always)]
fn distances_to_one<S: Simd>(simd: S, tile: &[Stripe], row: usize, centre: &[f32]) -> S::f32s {
    let mut sums = [S::f32s::splat(simd, 0.0); 4];
    for (stripes, coordinates) in tile.chunks(4).zip(centre.chunks(4)) {
        for (index, sum) in sums.iter_mut().enumerate() {
            if let (Some(stripe), Some(&coordinate)) = (stripes.get(index), coordinates.get(index))
            {
                let difference = stripe.load(simd, row) - coordinate;
                *sum = difference.mul_add(difference, *sum);
            }
        }
    }
    (sums[0] + sums[1]) + (sums[2] + sums[3])
}

/// The share of `|x|² + |v|²` by which rounding can move a squared distance, in either form.
pub(crate) fn rounding_share(columns: usize) -> f32 {
    (columns + 8) as f32 * f32::EPSILON
}

/// [`squared_distance`] in the widest vectors, whose sum depends on the instruction set.
#[inline(always)]
pub(crate) fn squared_distance_along<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f32 {
    let (lanes, mut sums) = (S::f32s::LEN, [S::f32s::splat(simd, 0.0); 2]);
    let (a, b) = (a.chunks_exact(2 * lanes), b.chunks_exact(2 * lanes));
    let rest = match a.remainder() {
        [] => 0.0,
        rest => squared_distance(rest, b.remainder()),
    };
    for (a, b) in a.zip(b) {
        for (index, sum) in sums.iter_mut().enumerate() {
            let difference = S::f32s::from_slice(simd, &a[index * lanes..][..lanes])
                - S::f32s::from_slice(simd, &b[index * lanes..][..lanes]);
            *sum = difference.mul_add(difference, *sum);
        }
    }
    (sums[0] + sums[1]).reduce_sum() + rest
}

/// The squared distance between two points. For many pairs, [`Tile`] is several times faster.
#[inline]
pub fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..8 {
            sums[lane] += (a[lane] - b[lane]) * (a[lane] - b[lane]);
        }
    }
    let rest: f32 = a_rest
        .iter()
        .zip(b_rest)
        .map(|(a, b)| (a - b) * (a - b))
        .sum();
    sums.iter().sum::<f32>() + rest
}
