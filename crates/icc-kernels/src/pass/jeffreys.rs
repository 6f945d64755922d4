//! The weighted Jeffreys divergence, `Σ_l w_l · (x_l − v_l) · log2(x_l / v_l)`.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use serde::{Deserialize, Serialize};

use crate::{Block, Stripe, TILE_ROWS, Tile, simd::log2, with_simd};

/// Values that are not positive count as this share of the centres' size.
const LEAST_RATIO: f32 = 1e-12;

/// One column's part in the Jeffreys divergence.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct JeffreysColumn {
    /// The factor of its term. Zero leaves the column out.
    pub weight: f32,
    /// Added to rows and centres, to make them positive.
    pub shift: f32,
}

/// Centres prepared for the divergence.
#[derive(Clone, Debug)]
pub(super) struct Jeffreys {
    columns: Vec<Column>,
}

#[derive(Clone, Debug)]
struct Column {
    part: JeffreysColumn,
    /// Brings values near one, where their logarithms keep the most digits.
    factor: f32,
    /// Each centre's coordinate and its logarithm.
    centres: Vec<(f32, f32)>,
}

impl Column {
    #[inline(always)]
    fn logarithms<S: Simd>(&self, simd: S, values: S::f32s) -> S::f32s {
        let ratios = (values + self.part.shift) * self.factor;
        log2(simd, ratios.max(LEAST_RATIO).min(f32::MAX))
    }
}

/// Rounding may give the two factors opposite signs when both are nearly zero.
#[inline(always)]
fn term<S: Simd>(values: S::f32s, logarithms: S::f32s, centre: (f32, f32)) -> S::f32s {
    ((values - centre.0) * (logarithms - centre.1)).abs()
}

impl Jeffreys {
    pub(super) fn new(centres: Block<'_>, parts: &[JeffreysColumn]) -> Self {
        assert_eq!(parts.len(), centres.columns());
        let prepare = |(index, &part): (usize, &JeffreysColumn)| {
            let values = centres.iter().map(|centre| centre[index]);
            let largest = values.clone().fold(f32::MIN, f32::max) + part.shift;
            let mut column = Column {
                part,
                factor: largest.max(f32::MIN_POSITIVE).recip(),
                centres: Vec::new(),
            };
            let logarithm = |value| with_simd!(simd => logarithm(simd, &column, value));
            column.centres = values.map(|value| (value, logarithm(value))).collect();
            column
        };
        let columns = parts.iter().enumerate().map(prepare).collect();
        Self { columns }
    }

    /// Sets `out[centre][row]` to the divergence.
    pub(super) fn distances(&self, tile: &Tile, out: &mut Tile) {
        out.set_rows(tile.rows());
        out.fill(Stripe::ZERO);
        with_simd!(simd => add_distances(simd, &self.columns, tile, out));
    }

    /// Adds each cluster's and column's terms, weighted by `shares` alone, to `totals`.
    pub(super) fn add_distortions(&self, tile: &Tile, shares: &Tile, totals: &mut [f64]) {
        with_simd!(simd => add_distortions(simd, &self.columns, tile, shares, totals));
    }
}

#[simd]
fn logarithm<S: Simd>(simd: S, column: &Column, value: f32) -> f32 {
    column.logarithms(simd, S::f32s::splat(simd, value))[0]
}

#[simd]
fn add_distances<S: Simd>(simd: S, columns: &[Column], tile: &[Stripe], out: &mut [Stripe]) {
    for (column, stripe) in columns.iter().zip(tile) {
        for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
            let values = stripe.load(simd, row);
            let logarithms = column.logarithms(simd, values);
            for (&centre, out) in column.centres.iter().zip(out.iter_mut()) {
                let term = term::<S>(values, logarithms, centre);
                out.store::<S>(row, term.mul_add(column.part.weight, out.load(simd, row)));
            }
        }
    }
}

#[simd]
fn add_distortions<S: Simd>(
    simd: S,
    columns: &[Column],
    tile: &[Stripe],
    shares: &[Stripe],
    totals: &mut [f64],
) {
    let mut logarithms = Stripe::ZERO;
    for (index, (column, stripe)) in columns.iter().zip(tile).enumerate() {
        for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
            logarithms.store::<S>(row, column.logarithms(simd, stripe.load(simd, row)));
        }
        for (cluster, (&centre, shares)) in column.centres.iter().zip(shares).enumerate() {
            let mut sum = S::f32s::splat(simd, 0.0);
            for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
                let term = term::<S>(stripe.load(simd, row), logarithms.load(simd, row), centre);
                sum = term.mul_add(shares.load(simd, row), sum);
            }
            totals[cluster * columns.len() + index] += f64::from(sum.reduce_sum());
        }
    }
}
