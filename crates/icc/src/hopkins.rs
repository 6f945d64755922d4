//! The Hopkins statistic: are the points any closer to each other than uniform points would be?

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use icc_kernels::{
    Block, Centres, Interrupted, Monitor, Sample, Stripe, TILE_ROWS, Tile, random_stream, with_simd,
};
use rand::seq::index;

use crate::{
    ratio,
    row_distances::{RUN_ROWS, per_row, squared_distances},
    uniform::BoundingBox,
};

/// Repetitions are added, within `REPETITIONS`, until this many uniform points have been drawn.
const PROBES: usize = 5_000;
const REPETITIONS: (usize, usize) = (10, 100);

/// The Hopkins statistic on a tenth of the rows, averaged over repetitions: about 0.5 for uniform
/// points and near 1 for clustered ones. It takes quadratic time, so give it a sample of a large
/// table. Every row of positive weight counts once. `None` if all such rows are equal.
pub fn hopkins(
    points: Block<'_>,
    seed: u64,
    monitor: &Monitor,
) -> Result<Option<f64>, Interrupted> {
    let mut random = random_stream(seed, 0);
    let points = Sample::draw(&points, usize::MAX, &mut random)?.points;
    let bounds = BoundingBox::of(&points.block())?;
    if bounds.dimensions() == 0 {
        return Ok(None);
    }
    let probes = (points.rows() / 10).max(1);
    let repetitions = (PROBES / probes).clamp(REPETITIONS.0, REPETITIONS.1);
    let runs: Vec<_> = points.block().chunks(RUN_ROWS).map(Centres::new).collect();
    let uniform = bounds.uniform_points(probes * repetitions, &mut random);
    // A row's nearest row is itself.
    let spacings = nearest(points.block(), &runs, 1, monitor)?;
    let gaps = nearest(uniform.block(), &runs, 0, monitor)?;
    let power = bounds.dimensions() as f64 / 2.0;
    let statistics = gaps.chunks(probes).map(|gaps| {
        let drawn = index::sample(&mut random, points.rows(), probes);
        let spacings: Vec<f32> = drawn.iter().map(|row| spacings[row]).collect();
        let largest = gaps
            .iter()
            .chain(&spacings)
            .fold(f32::MIN_POSITIVE, |a, &b| a.max(b));
        let volume = |squared: &[f32]| -> f64 {
            squared
                .iter()
                .map(|&squared| f64::from(squared / largest).powf(power))
                .sum()
        };
        ratio(volume(gaps), volume(gaps) + volume(&spacings)).unwrap_or(0.5)
    });
    Ok(Some(statistics.sum::<f64>() / repetitions as f64))
}

/// For each query, the smallest (`rank` 0) or second-smallest squared distance to `runs`.
fn nearest(
    queries: Block<'_>,
    runs: &[Centres<'_>],
    rank: usize,
    monitor: &Monitor,
) -> Result<Vec<f32>, Interrupted> {
    let search = |_, tile: &Tile| {
        let (mut smallest, mut scratch) = ([Stripe([f32::INFINITY; TILE_ROWS]); 2], Tile::new(0));
        for run in runs {
            let squared = squared_distances(tile, run, &mut scratch);
            with_simd!(simd => keep_two_smallest(simd, squared, &mut smallest));
        }
        smallest[rank][..tile.rows()].to_vec()
    };
    per_row(queries, |_| monitor.check(), search)
}

#[simd]
fn keep_two_smallest<S: Simd>(simd: S, stripes: &[Stripe], smallest: &mut [Stripe; 2]) {
    for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
        let (mut first, mut second) = (smallest[0].load(simd, row), smallest[1].load(simd, row));
        for stripe in stripes {
            let value = stripe.load(simd, row);
            second = second.min(first.max(value));
            first = first.min(value);
        }
        smallest[0].store::<S>(row, first);
        smallest[1].store::<S>(row, second);
    }
}
