//! The pass over all pairs of rows, which keeps a few figures for each row.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use icc_kernels::{Block, Centres, Interrupted, Monitor, Stripe, TILE_ROWS, Tile, with_simd};
use rayon::prelude::*;

use crate::scatter::Group;

/// Rows whose distances to a tile stay in the first-level cache.
pub(crate) const RUN_ROWS: usize = 60;
/// Tiles that each thread takes between two calls of the monitor.
const WAVE_TILES: usize = 32;

/// What one row learns from its distances to all rows.
#[derive(Clone, Copy)]
pub(crate) struct Reach {
    /// The sum of distances to its own cluster.
    pub own: f64,
    /// The smallest mean distance to another cluster.
    pub next: f64,
    pub farthest_own: f32,
    pub nearest_other: f32,
    pub total: f64,
    /// The sum of distances, each times the distance between the two rows' cluster means.
    pub agreement: f64,
}

/// The reach of each row. The rows are ordered by their `labels`, and `groups` are their clusters.
pub(crate) fn reaches(
    rows: Block<'_>,
    labels: &[usize],
    groups: &[Group],
    monitor: &Monitor,
) -> Result<Vec<Reach>, Interrupted> {
    let (mut runs, mut start) = (Vec::new(), 0);
    for cluster in labels.chunk_by(usize::eq) {
        let members = rows.slice(start..start + cluster.len());
        runs.push(members.chunks(RUN_ROWS).map(Centres::new).collect());
        start += cluster.len();
    }
    per_row(
        rows,
        |done| monitor.report("comparing pairs", done as u64, rows.rows() as u64),
        |first, tile| reach(tile, &labels[first..][..tile.rows()], groups, &runs),
    )
}

/// Has `of_tile` give a value for each row of each tile, whose first row's number it also gets.
/// Now and then, `report` hears how many rows are done.
pub(crate) fn per_row<T: Send>(
    rows: Block<'_>,
    report: impl Fn(usize) -> Result<(), Interrupted>,
    of_tile: impl Fn(usize, &Tile) -> Vec<T> + Sync,
) -> Result<Vec<T>, Interrupted> {
    let tiles: Vec<_> = rows.chunks(TILE_ROWS).enumerate().collect();
    let mut values = Vec::with_capacity(rows.rows());
    for wave in tiles.chunks(WAVE_TILES * rayon::current_num_threads()) {
        report(values.len())?;
        values.par_extend(wave.par_iter().flat_map_iter(|&(number, rows)| {
            let mut tile = Tile::new(rows.columns());
            tile.load(rows);
            of_tile(number * TILE_ROWS, &tile)
        }));
    }
    Ok(values)
}

/// The squared distances from `tile` to the rows of `run`, in `scratch`.
pub(crate) fn squared_distances<'a>(
    tile: &Tile,
    run: &Centres<'_>,
    scratch: &'a mut Tile,
) -> &'a [Stripe] {
    if scratch.len() != run.points().rows() {
        *scratch = Tile::new(run.points().rows());
    }
    tile.squared_distances(run, scratch);
    scratch
}

/// Measures from one tile of rows to every cluster, given as runs of its rows.
fn reach(tile: &Tile, labels: &[usize], groups: &[Group], runs: &[Vec<Centres<'_>>]) -> Vec<Reach> {
    let start = Reach {
        own: 0.0,
        next: f64::INFINITY,
        farthest_own: 0.0,
        nearest_other: f32::INFINITY,
        total: 0.0,
        agreement: 0.0,
    };
    let (mut reaches, mut scratch) = (vec![start; labels.len()], Tile::new(0));
    let with_gaps = |cluster: &[usize]| {
        let own = groups.partition_point(|group| group.cluster < cluster[0]);
        (own, cluster.len(), Vec::from_iter(groups[own].gaps(groups)))
    };
    let clusters_in_tile: Vec<_> = labels.chunk_by(usize::eq).map(with_gaps).collect();
    for (at, (group, runs)) in groups.iter().zip(runs).enumerate() {
        let mut span = Span::EMPTY;
        for run in runs {
            let squared = squared_distances(tile, run, &mut scratch);
            let weights = run.points().weights().unwrap_or_default();
            with_simd!(simd => extend_span(simd, &mut span, squared, weights));
        }
        let mut row = 0;
        for (own, size, gaps) in &clusters_in_tile {
            for reach in &mut reaches[row..row + size] {
                reach.total += span.sums[row];
                reach.agreement += span.sums[row] * gaps[at];
                if *own == at {
                    (reach.own, reach.farthest_own) = (span.sums[row], span.farthest[row]);
                } else {
                    reach.next = reach.next.min(span.sums[row] / group.mass);
                    reach.nearest_other = reach.nearest_other.min(span.nearest[row]);
                }
                row += 1;
            }
        }
    }
    reaches
}

/// The distances from each row of a tile to the rows of one cluster.
struct Span {
    sums: [f64; TILE_ROWS],
    nearest: Stripe,
    farthest: Stripe,
}

impl Span {
    const EMPTY: Self = Self {
        sums: [0.0; TILE_ROWS],
        nearest: Stripe([f32::INFINITY; TILE_ROWS]),
        farthest: Stripe::ZERO,
    };
}

#[simd]
fn extend_span<S: Simd>(simd: S, span: &mut Span, squared: &[Stripe], weights: &[f32]) {
    let mut sums = Stripe::ZERO;
    for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
        let mut sum = S::f32s::splat(simd, 0.0);
        let (mut nearest, mut farthest) =
            (span.nearest.load(simd, row), span.farthest.load(simd, row));
        for (stripe, &weight) in squared.iter().zip(weights) {
            let distance = stripe.load(simd, row).max(0.0).sqrt();
            sum = distance.mul_add(weight, sum);
            (nearest, farthest) = (nearest.min(distance), farthest.max(distance));
        }
        sums.store::<S>(row, sum);
        span.nearest.store::<S>(row, nearest);
        span.farthest.store::<S>(row, farthest);
    }
    for (total, &sum) in span.sums.iter_mut().zip(sums.iter()) {
        *total += f64::from(sum);
    }
}
