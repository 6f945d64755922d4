//! The pass with both of its matrix products in 16-bit integers, for rows that belong a little to
//! each of many clusters.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{Pass, Sums, Weighting, accumulator::Lanes, add_all, rule::Normaliser};
use crate::{
    Block, Stripe, TILE_ROWS,
    distance::{CANCELLATION, squared_distance_along},
    prefetch::Prefetcher,
    quantised::{GROUP, Integer, QuantisedCentres, QuantisedTile, multiply},
    simd::ROUNDER,
    tile::row_weights,
};

/// The words that hold one integer for each row of a tile.
const ROW_PAIRS: usize = TILE_ROWS / 2;
/// A cluster's weights in a tile are scaled to this sum, so that each fits in 16 bits.
const WEIGHT_SUM: f32 = 32_700.0;
/// A smaller sum could not be scaled to that.
const LEAST_WEIGHT_SUM: f32 = 1e-33;

/// The rounded weights of a tile's rows, per cluster, in whole groups of clusters.
struct Weights {
    words: Vec<[f32; ROW_PAIRS]>,
    steps: Vec<f32>,
}

/// Adds the rows of `piece` to `sums`.
#[simd]
pub(super) fn add<S: Simd>(
    simd: S,
    pass: &Pass<'_>,
    piece: Block<'_>,
    weighting: Weighting,
    sums: &mut Sums,
) {
    let (clusters, columns) = pass.shape();
    let centres = pass.centres.points();
    let quantised = (pass.quantised)
        .get_or_init(|| Box::new(QuantisedCentres::new(simd, centres, Integer::I16)));
    // In the second product, a stripe runs along a band of as many columns as a tile has rows.
    let bands = columns.div_ceil(TILE_ROWS);
    let mut tile = QuantisedTile::new(Integer::I16, columns);
    let mut pairs = vec![[Stripe::ZERO; ROW_PAIRS]; bands];
    let mut shares = vec![Stripe::ZERO; clusters];
    let groups = clusters.div_ceil(GROUP);
    let mut rounded = Weights {
        words: vec![[0.0; ROW_PAIRS]; groups * GROUP],
        steps: vec![0.0; groups * GROUP],
    };
    let mut mass = vec![Lanes::default(); clusters];
    let mut moments = vec![[Stripe::ZERO; GROUP]; groups * bands];
    let mut normaliser = Normaliser::NONE;
    for rows in piece.chunks(TILE_ROWS) {
        tile.load(simd, rows);
        pair_rows(simd, &tile, &mut pairs);
        distances(simd, (&tile, rows), (quantised, centres), &mut shares);
        let weights = row_weights(rows);
        let objective = (pass.rule).share(simd, &mut shares, &weights, weighting, &mut normaliser);
        sums.objective += f64::from(objective);
        round_weights(simd, &tile, (&shares, &normaliser), &mut mass, &mut rounded);
        add_weighted_rows(simd, &rounded, &pairs, &mut moments);
    }
    for (cluster, totals) in sums.moments.chunks_mut(columns).enumerate() {
        sums.mass[cluster] += mass[cluster].take(simd);
        let bands = &moments[cluster / GROUP * bands..];
        for (totals, band) in totals.chunks_mut(TILE_ROWS).zip(bands) {
            add_all(totals, &band[cluster % GROUP][..totals.len()]);
        }
    }
}

/// The squared distances between the rounded rows and centres, and exact ones where those are near.
#[simd]
fn distances<S: Simd>(
    simd: S,
    (tile, rows): (&QuantisedTile, Block<'_>),
    (quantised, centres): (&QuantisedCentres, Block<'_>),
    out: &mut [Stripe],
) {
    let steps = tile.stripe(|it| it.step);
    let row_norms = tile.stripe(|it| it.rounded_squared_norm);
    let ahead = &mut Prefetcher::after(rows.values(), tile.steps(out.len()));
    for (first, out) in (0..).step_by(GROUP).zip(out.chunks_mut(GROUP)) {
        let roundings = &quantised.rows.roundings[first..][..out.len()];
        let mut any_inexact = S::mask32s::splat(simd, false);
        tile.multiply(
            simd,
            quantised,
            first,
            ahead,
            #[inline(always)]
            |index, row, product| {
                let Some(out) = out.get_mut(index) else {
                    return;
                };
                let norms = row_norms.load(simd, row) + roundings[index].rounded_squared_norm;
                let distances =
                    (product * steps.load(simd, row)).mul_add(-2.0 * roundings[index].step, norms);
                any_inexact |= distances.simd_lt(norms * CANCELLATION);
                out.store::<S>(row, distances);
            },
        );
        if any_inexact.any_true() {
            for (centre, (out, rounding)) in (first..).zip(out.iter_mut().zip(roundings)) {
                for (row, values) in rows.iter().enumerate() {
                    if out[row] < (row_norms[row] + rounding.rounded_squared_norm) * CANCELLATION {
                        out[row] = squared_distance_along(simd, values, centres.row(centre));
                    }
                }
            }
        }
    }
}

/// Makes words of each column's integers in two neighbouring rows.
#[simd]
fn pair_rows<S: Simd>(simd: S, tile: &QuantisedTile, pairs: &mut [[Stripe; ROW_PAIRS]]) {
    let lanes = S::f32s::LEN;
    for pair in 0..ROW_PAIRS {
        // The last band runs on into the next row. Nothing reads the sums of those columns.
        let words = |row: usize| tile.rows.words_from(row).as_chunks::<ROW_PAIRS>().0;
        for ((band, even), odd) in pairs
            .iter_mut()
            .zip(words(2 * pair))
            .zip(words(2 * pair + 1))
        {
            for word in (0..ROW_PAIRS).step_by(lanes) {
                let even: S::i16s = S::f32s::from_slice(simd, &even[word..][..lanes]).bitcast();
                let odd: S::i16s = S::f32s::from_slice(simd, &odd[word..][..lanes]).bitcast();
                let (low, high) = even.interleave(odd);
                band[pair].store::<S>(2 * word, low.bitcast());
                band[pair].store::<S>(2 * word + lanes, high.bitcast());
            }
        }
    }
}

/// Adds the tile's weights to `mass`, and writes their words and each cluster's step to `out`.
#[simd]
fn round_weights<S: Simd>(
    simd: S,
    tile: &QuantisedTile,
    (shares, normaliser): (&[Stripe], &Normaliser),
    mass: &mut [Lanes],
    out: &mut Weights,
) {
    let lanes = S::f32s::LEN;
    // The rows' steps go into their weights, so that one step serves a whole sum.
    let largest_step = (tile.rows.roundings.iter()).fold(0.0, |most, it| it.step.max(most));
    let steps = tile.stripe(|it| it.step / largest_step);
    let outputs = out.words.iter_mut().zip(&mut out.steps);
    for ((shares, mass), (words, step)) in shares.iter().zip(mass).zip(outputs) {
        let (mut sum, mut scaled) = (S::f32s::splat(simd, 0.0), Stripe::ZERO);
        for row in (0..TILE_ROWS).step_by(lanes) {
            let weight = normaliser.of(simd, shares, row, normaliser.squared);
            sum += weight;
            scaled.store::<S>(row, weight * steps.load(simd, row));
        }
        mass.add(simd, sum);
        let total = scaled.sum(simd).max(LEAST_WEIGHT_SUM);
        *step = total * (largest_step / WEIGHT_SUM);
        let inverse = WEIGHT_SUM / total;
        for row in (0..TILE_ROWS).step_by(2 * lanes) {
            let low: S::i32s = scaled.load(simd, row).mul_add(inverse, ROUNDER).bitcast();
            let high = scaled.load(simd, row + lanes).mul_add(inverse, ROUNDER);
            let rounded: S::f32s = low.narrow(high.bitcast()).bitcast();
            rounded.store_slice(&mut words[row / 2..][..lanes]);
        }
    }
}

#[simd]
fn add_weighted_rows<S: Simd>(
    simd: S,
    weights: &Weights,
    pairs: &[[Stripe; ROW_PAIRS]],
    moments: &mut [[Stripe; GROUP]],
) {
    let (words, steps) = (
        weights.words.chunks_exact(GROUP),
        weights.steps.as_chunks::<GROUP>().0,
    );
    for ((words, steps), moments) in words.zip(steps).zip(moments.chunks_mut(pairs.len())) {
        let words = words.as_flattened();
        for (pairs, moments) in pairs.iter().zip(moments) {
            let ahead = &mut Prefetcher::after(moments, ROW_PAIRS);
            multiply::<S, false>(
                simd,
                words,
                ROW_PAIRS,
                pairs,
                &[0; GROUP],
                ahead,
                #[inline(always)]
                |index, column, product| {
                    let before = moments[index].load(simd, column);
                    moments[index].store::<S>(column, product.mul_add(steps[index], before));
                },
            );
        }
    }
}
