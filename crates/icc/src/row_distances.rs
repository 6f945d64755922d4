//! The pass over all pairs of rows, which keeps a few figures for each row.

use std::sync::OnceLock;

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
pub(crate) struct RowDistances {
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

/// The squared distances among the rows of one sample, kept from one partition for the next. That
/// repays its four bytes a pair when the rows are long.
#[derive(Debug, Default)]
pub struct KeptDistances(OnceLock<Vec<Vec<Stripe>>>);

impl KeptDistances {
    /// For each tile of `rows`, a stripe for every row.
    fn of(&self, rows: Block<'_>, monitor: &Monitor) -> Result<&[Vec<Stripe>], Interrupted> {
        if let Some(kept) = self.0.get() {
            return Ok(kept);
        }
        let runs = Vec::from_iter(rows.chunks(RUN_ROWS).map(Centres::new));
        let measure = |_, tile: &Tile| {
            let (mut all, mut scratch) = (Vec::with_capacity(rows.rows()), Tile::new(0));
            runs.iter()
                .for_each(|run| all.extend(squared_distances(tile, run, &mut scratch)));
            vec![all]
        };
        let measured = per_row(rows, |_| monitor.check(), measure)?;
        Ok(self.0.get_or_init(|| measured))
    }

    /// [`row_distances`] for all `rows` as they lie. `order` is the one that sorts their `labels`.
    pub(crate) fn row_distances(
        &self,
        rows: Block<'_>,
        (labels, order): (&[usize], &[usize]),
        groups: &[Group],
        monitor: &Monitor,
    ) -> Result<Vec<RowDistances>, Interrupted> {
        let members = Vec::from_iter(order.chunk_by(|&a, &b| labels[a] == labels[b]));
        let of_tile = |(kept, labels): (&Vec<Stripe>, &[usize])| {
            let (mut squared, mut weights) = (Vec::new(), Vec::new());
            measure_tile(labels, groups, |at, cluster| {
                for run in members[at].chunks(RUN_ROWS) {
                    run.iter().for_each(|&row| squared.push(kept[row]));
                    run.iter().for_each(|&row| weights.push(rows.weight(row)));
                    with_simd!(simd => add_distances(simd, cluster, &squared, &weights));
                    squared.clear();
                    weights.clear();
                }
            })
        };
        let tiles = (self.of(rows, monitor)?.par_iter()).zip(labels.par_chunks(TILE_ROWS));
        let all: Vec<_> = tiles.flat_map_iter(of_tile).collect();
        Ok(order.iter().map(|&row| all[row]).collect())
    }
}

/// The figures of each row. The rows are ordered by their `labels`, and `groups` are their clusters.
pub(crate) fn row_distances(
    rows: Block<'_>,
    labels: &[usize],
    groups: &[Group],
    monitor: &Monitor,
) -> Result<Vec<RowDistances>, Interrupted> {
    let (mut runs, mut start) = (Vec::<Vec<_>>::new(), 0);
    for cluster in labels.chunk_by(usize::eq) {
        let members = rows.slice(start..start + cluster.len());
        runs.push(members.chunks(RUN_ROWS).map(Centres::new).collect());
        start += cluster.len();
    }
    let of_tile = |first: usize, tile: &Tile| {
        let mut scratch = Tile::new(0);
        measure_tile(&labels[first..][..tile.rows()], groups, |at, cluster| {
            for run in &runs[at] {
                let squared = squared_distances(tile, run, &mut scratch);
                let weights = run.points().weights().unwrap_or_default();
                with_simd!(simd => add_distances(simd, cluster, squared, weights));
            }
        })
    };
    let report = |done: usize| monitor.report("comparing pairs", done as u64, rows.rows() as u64);
    per_row(rows, report, of_tile)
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

/// The figures of one tile of rows. `measure` adds up their distances to the members of a numbered group.
fn measure_tile(
    labels: &[usize],
    groups: &[Group],
    mut measure: impl FnMut(usize, &mut ClusterDistances),
) -> Vec<RowDistances> {
    let start = RowDistances {
        own: 0.0,
        next: f64::INFINITY,
        farthest_own: 0.0,
        nearest_other: f32::INFINITY,
        total: 0.0,
        agreement: 0.0,
    };
    let mut distances = vec![start; labels.len()];
    let with_gaps = |cluster: &[usize]| {
        let own = groups.partition_point(|group| group.cluster < cluster[0]);
        (own, cluster.len(), Vec::from_iter(groups[own].gaps(groups)))
    };
    let clusters_in_tile: Vec<_> = labels.chunk_by(usize::eq).map(with_gaps).collect();
    for (at, group) in groups.iter().enumerate() {
        let mut cluster = ClusterDistances::EMPTY;
        measure(at, &mut cluster);
        let mut row = 0;
        for (own, size, gaps) in &clusters_in_tile {
            for sums in &mut distances[row..row + size] {
                sums.total += cluster.sums[row];
                sums.agreement += cluster.sums[row] * gaps[at];
                if *own == at {
                    (sums.own, sums.farthest_own) = (cluster.sums[row], cluster.farthest[row]);
                } else {
                    sums.next = sums.next.min(cluster.sums[row] / group.mass);
                    sums.nearest_other = sums.nearest_other.min(cluster.nearest[row]);
                }
                row += 1;
            }
        }
    }
    distances
}

/// The distances from each row of a tile to the rows of one cluster.
struct ClusterDistances {
    sums: [f64; TILE_ROWS],
    nearest: Stripe,
    farthest: Stripe,
}

impl ClusterDistances {
    const EMPTY: Self = Self {
        sums: [0.0; TILE_ROWS],
        nearest: Stripe([f32::INFINITY; TILE_ROWS]),
        farthest: Stripe::ZERO,
    };
}

#[simd]
fn add_distances<S: Simd>(
    simd: S,
    cluster: &mut ClusterDistances,
    squared: &[Stripe],
    weights: &[f32],
) {
    let mut sums = Stripe::ZERO;
    for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
        let mut sum = S::f32s::splat(simd, 0.0);
        let (mut nearest, mut farthest) = (
            cluster.nearest.load(simd, row),
            cluster.farthest.load(simd, row),
        );
        for (stripe, &weight) in squared.iter().zip(weights) {
            let distance = stripe.load(simd, row).max(0.0).sqrt();
            sum = distance.mul_add(weight, sum);
            (nearest, farthest) = (nearest.min(distance), farthest.max(distance));
        }
        sums.store::<S>(row, sum);
        cluster.nearest.store::<S>(row, nearest);
        cluster.farthest.store::<S>(row, farthest);
    }
    for (total, &sum) in cluster.sums.iter_mut().zip(sums.iter()) {
        *total += f64::from(sum);
    }
}
