//! The Hopkins statistic: are the points any closer to each other than uniform points would be?

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use icc_kernels::{
    Block, Centres, Interrupted, Monitor, Sample, Stripe, TILE_ROWS, Tile, random_stream, with_simd,
};
use rand::seq::index;
use rayon::prelude::*;

use crate::uniform::BoundingBox;

/// A [`hopkins`] value below this is no evidence of clusters. One above it is no proof of any.
pub const NO_EVIDENCE_BELOW: f64 = 0.62;

/// Repetitions are added, within `REPETITIONS`, until this many uniform points have been drawn.
const PROBES: usize = 5_000;
const REPETITIONS: (usize, usize) = (10, 100);
const RUN_ROWS: usize = 60;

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
    // A row's nearest row is itself.
    let spacings: Vec<f32> = two_nearest(points.block(), &runs, monitor)?
        .iter()
        .map(|pair| pair[1])
        .collect();
    let uniform = bounds.uniform_points(probes * repetitions, &mut random);
    let gaps: Vec<f32> = two_nearest(uniform.block(), &runs, monitor)?
        .iter()
        .map(|pair| pair[0])
        .collect();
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
        crate::ratio(volume(gaps), volume(gaps) + volume(&spacings)).unwrap_or(0.5)
    });
    Ok(Some(statistics.sum::<f64>() / repetitions as f64))
}

/// For each query, the two smallest squared distances to the rows of `runs`.
fn two_nearest(
    queries: Block<'_>,
    runs: &[Centres<'_>],
    monitor: &Monitor,
) -> Result<Vec<[f32; 2]>, Interrupted> {
    let search = |rows: Block<'_>| {
        let (mut tile, mut squared) = (Tile::new(rows.columns()), Tile::new(RUN_ROWS));
        tile.load(rows);
        let mut nearest = [Stripe([f32::INFINITY; TILE_ROWS]); 2];
        for run in runs {
            if run.points().rows() != squared.len() {
                squared = Tile::new(run.points().rows());
            }
            tile.squared_distances(run, &mut squared);
            with_simd!(simd => keep_two_smallest(simd, &squared, &mut nearest));
        }
        (0..rows.rows()).map(move |row| [nearest[0][row], nearest[1][row]])
    };
    let mut found = Vec::with_capacity(queries.rows());
    for wave in queries.chunks(32 * TILE_ROWS * rayon::current_num_threads()) {
        monitor.check()?;
        let tiles: Vec<_> = wave.chunks(TILE_ROWS).collect();
        found.par_extend(tiles.into_par_iter().flat_map_iter(search));
    }
    Ok(found)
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
