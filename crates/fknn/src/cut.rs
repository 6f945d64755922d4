//! Where the k nearest prototypes end, for each row of a tile.

use std::ops::RangeInclusive;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use icc_kernels::{
    Stripe, TILE_ROWS,
    simd::{FARTHEST, minima, only_where},
};

const INFINITE: Stripe = Stripe([f32::INFINITY; TILE_ROWS]);

/// For each row, the squared distance of its k-th neighbour, and the part of a place that each
/// prototype at exactly that distance gets.
pub(crate) struct Cut {
    pub last: Stripe,
    pub tie_share: Stripe,
}

/// Moves the prototypes that may be among any row's `k` nearest to the front of `distances` and of
/// `voters`, in their order, and drops the others from `voters`.
///
/// The prototypes are dealt into groups: a bound that k of the groups' minima meet is cheap to
/// find, and few more than k prototypes meet it.
#[simd]
pub(crate) fn shortlist<S: Simd>(
    simd: S,
    distances: &mut [Stripe],
    voters: &mut Vec<u32>,
    k: usize,
    rows: usize,
) {
    if distances.len() <= 8 * k + 64 {
        return;
    }
    let mut groups = vec![INFINITE; 3 * k];
    for stripes in distances.chunks(groups.len()) {
        for (group, stripe) in groups.iter_mut().zip(stripes) {
            for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
                group.store::<S>(row, group.load(simd, row).min(stripe.load(simd, row)));
            }
        }
    }
    let mut bounds = bounds(simd, &groups, k..=k + k / 8, rows);
    bounds[rows..].fill(-1.0);
    voters.clear();
    for prototype in 0..distances.len() {
        let mut excess = S::f32s::splat(simd, f32::INFINITY);
        for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
            excess = excess.min(distances[prototype].load(simd, row) - bounds.load(simd, row));
        }
        if excess.simd_le(0.0).any_true() {
            distances[voters.len()] = distances[prototype];
            voters.push(prototype as u32);
        }
    }
}

/// The cut after `k` of these squared distances, of which there are at least as many.
#[simd]
pub(crate) fn cut<S: Simd>(simd: S, distances: &[Stripe], k: usize, rows: usize) -> Cut {
    let (zero, one) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 1.0));
    let bounds = bounds(simd, distances, k..=k, rows);
    let mut cut = Cut {
        last: Stripe::ZERO,
        tie_share: Stripe::ONE,
    };
    for row in (0..rows.min(TILE_ROWS)).step_by(S::f32s::LEN) {
        let (bound, mut last, mut closer, mut tied) = (bounds.load(simd, row), zero, zero, zero);
        for stripe in distances {
            let distance = stripe.load(simd, row);
            last = last.max(only_where::<S>(distance.simd_le(bound), distance));
        }
        for stripe in distances {
            closer += only_where::<S>(stripe.load(simd, row).simd_lt(last), one);
            tied += only_where::<S>(stripe.load(simd, row).simd_eq(last), one);
        }
        cut.last.store::<S>(row, last);
        let places = S::f32s::splat(simd, k as f32) - closer;
        cut.tie_share.store::<S>(row, places / tied.max(one));
    }
    cut
}

/// For each row, a bound that a `wanted` number of its values meet, unless ties make the number
/// higher. It bisects the bits, since non-negative floats order like them.
#[simd]
fn bounds<S: Simd>(
    simd: S,
    stripes: &[Stripe],
    wanted: RangeInclusive<usize>,
    rows: usize,
) -> Stripe {
    const VECTORS: usize = 4;
    let (least, mut bounds) = (minima(simd, stripes), Stripe([FARTHEST; TILE_ROWS]));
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
