//! Running sums of a piece's tiles, in `f32`.

use std::hint::black_box;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{Sums, rule::Normaliser};
use crate::{
    Block, Stripe, TILE_ROWS, Tile,
    moments::{add_crisp_rows, add_weighted_rows},
    prefetch::Prefetcher,
    simd::MOST_LANES,
};

/// Rows of up to this many columns are summed with lanes across the rows.
const FEW_COLUMNS: usize = 8;
/// From this many sums, finding each row's one cluster costs less than a dense product.
const SPARSE_SUMS: usize = 400;

/// A sum whose lanes are added together only at the end of the piece.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Lanes([f32; MOST_LANES]);

impl Lanes {
    #[inline(always)]
    pub(super) fn add<S: Simd>(&mut self, simd: S, vector: S::f32s) {
        let lanes = &mut self.0[..S::f32s::LEN];
        (vector + S::f32s::from_slice(simd, lanes)).store_slice(lanes);
    }

    #[inline(always)]
    pub(super) fn take<S: Simd>(&mut self, simd: S) -> f64 {
        let lanes = std::mem::take(self).0;
        f64::from(S::f32s::from_slice(simd, &lanes[..S::f32s::LEN]).reduce_sum())
    }
}

pub(super) struct Accumulator {
    /// Per cluster, its moments if the columns are few, and then its mass.
    lanes: Vec<Lanes>,
    /// Clusters × columns, if the columns are many.
    moments: Vec<f32>,
    few_columns: usize,
    sparse: bool,
}

impl Accumulator {
    pub(super) fn new(clusters: usize, columns: usize, crisp: bool) -> Self {
        let sparse = crisp && clusters >= 8 && clusters * columns >= SPARSE_SUMS;
        let few_columns = if columns <= FEW_COLUMNS && !sparse {
            columns
        } else {
            0
        };
        Self {
            lanes: vec![Lanes::default(); clusters * (few_columns + 1)],
            moments: vec![0.0; clusters * (columns - few_columns)],
            few_columns,
            sparse,
        }
    }

    /// Adds `rows`, of which `transposed` holds the last columns, weighted by their scaled `shares`.
    #[inline(always)]
    pub(super) fn add<S: Simd>(
        &mut self,
        simd: S,
        rows: Block<'_>,
        transposed: &Tile,
        shares: &mut Tile,
        normaliser: &Normaliser,
    ) {
        weigh(
            simd,
            &transposed[..self.few_columns],
            shares,
            normaliser,
            &mut self.lanes,
        );
        if self.few_columns > 0 {
            Prefetcher::by_lines(rows.values()).fetch(rows.values().len());
        } else if self.sparse {
            add_crisp_rows(simd, shares, rows, &mut self.moments);
        } else {
            // Measuring along the rows has fetched the next ones already.
            let fetch_next = transposed.len() == rows.columns();
            add_weighted_rows(
                simd,
                shares,
                rows,
                transposed,
                fetch_next,
                &mut self.moments,
            );
        }
    }

    /// Moves what has been added so far to `sums`.
    #[inline(always)]
    pub(super) fn empty_into<S: Simd>(&mut self, simd: S, sums: &mut Sums) {
        let few = self.few_columns;
        for (cluster, lanes) in self.lanes.chunks_mut(few + 1).enumerate() {
            sums.mass[cluster] += lanes[few].take(simd);
            for (moment, lanes) in sums.moments[cluster * few..]
                .iter_mut()
                .zip(&mut lanes[..few])
            {
                *moment += lanes.take(simd);
            }
        }
        for (sum, moment) in sums.moments.iter_mut().zip(&mut self.moments) {
            *sum += f64::from(std::mem::take(moment));
        }
    }
}

/// Scales `shares` to weights, and adds them and their products with `columns` to `lanes`.
#[simd]
fn weigh<S: Simd>(
    simd: S,
    columns: &[Stripe],
    shares: &mut [Stripe],
    normaliser: &Normaliser,
    lanes: &mut [Lanes],
) {
    if normaliser.squared {
        for_count!(columns.len(), COLUMNS in [0 1 2 3 4 5 6 7 8] => weigh_in_registers::<S, COLUMNS, true>(simd, columns, shares, normaliser, lanes), _ => unreachable!())
    } else {
        for_count!(columns.len(), COLUMNS in [0 1 2 3 4 5 6 7 8] => weigh_in_registers::<S, COLUMNS, false>(simd, columns, shares, normaliser, lanes), _ => unreachable!())
    }
}

#[inline(always)]
fn weigh_in_registers<S: Simd, const COLUMNS: usize, const SQUARED: bool>(
    simd: S,
    columns: &[Stripe],
    shares: &mut [Stripe],
    normaliser: &Normaliser,
    lanes: &mut [Lanes],
) {
    let length = S::f32s::LEN;
    let columns: &[Stripe; COLUMNS] = columns.try_into().unwrap();
    for (stripe, lanes) in shares.iter_mut().zip(lanes.chunks_exact_mut(COLUMNS + 1)) {
        // Or the compiler would copy the columns to the stack, for want of registers.
        let (columns, normaliser) = black_box((columns, normaliser));
        let mut mass = normaliser.of(simd, stripe, 0, SQUARED);
        let mut moments = [mass; COLUMNS];
        for (moment, column) in moments.iter_mut().zip(columns) {
            *moment *= column.load(simd, 0);
        }
        if COLUMNS == 0 {
            stripe.store::<S>(0, mass);
        }
        for row in (length..TILE_ROWS).step_by(length) {
            let weight = normaliser.of(simd, stripe, row, SQUARED);
            if COLUMNS == 0 {
                stripe.store::<S>(row, weight);
            }
            mass += weight;
            for (moment, column) in moments.iter_mut().zip(columns) {
                *moment = weight.mul_add(column.load(simd, row), *moment);
            }
        }
        lanes[COLUMNS].add(simd, mass);
        for (lanes, moment) in lanes.iter_mut().zip(moments) {
            lanes.add(simd, moment);
        }
    }
}
