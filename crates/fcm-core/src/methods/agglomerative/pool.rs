//! A shrinking set of points, packed in tiles so that one point is quickly measured against all.

use icc_kernels::{Block, Centres, TILE_ROWS, Tile, Tiles, with_simd};
use rayon::prelude::*;

/// The slots that are measured at a time.
pub(super) const RUN: usize = 16 * TILE_ROWS;
/// Multiplications that are worth handing to another thread.
const TASK_WORK: usize = 1 << 15;

pub(super) struct Pool {
    tiles: Vec<Tile>,
    /// The row that each slot started as.
    pub(super) rows: Vec<usize>,
}

impl Pool {
    pub(super) fn new(rows: Block<'_>) -> Self {
        Self {
            tiles: Tiles::new(rows).tiles().to_vec(),
            rows: (0..rows.rows()).collect(),
        }
    }

    pub(super) fn point(&self, slot: usize) -> Vec<f32> {
        let stripes = self.tiles[slot / TILE_ROWS].iter();
        stripes.map(|stripe| stripe[slot % TILE_ROWS]).collect()
    }

    pub(super) fn set_point(&mut self, slot: usize, point: &[f32]) {
        for (stripe, &value) in self.tiles[slot / TILE_ROWS].iter_mut().zip(point) {
            stripe[slot % TILE_ROWS] = value;
        }
    }

    /// Empties a slot by moving the last one into it.
    pub(super) fn swap_remove(&mut self, slot: usize) {
        self.set_point(slot, &self.point(self.rows.len() - 1));
        self.rows.swap_remove(slot);
    }

    /// Fills `out` with the squared distances from `point` to each slot, one run of [`RUN`] slots
    /// at a time, and yields each run while it is still in cache.
    pub(super) fn measure<'a>(
        &'a self,
        point: &'a [f32],
        out: &'a mut Vec<f32>,
    ) -> impl IndexedParallelIterator<Item = &'a mut [f32]> {
        out.resize(self.rows.len(), 0.0);
        let centre = Centres::exact(Block::new(point, point.len()));
        let runs = out
            .par_chunks_mut(RUN)
            .zip(self.tiles.par_chunks(RUN / TILE_ROWS));
        let at_once = TASK_WORK.div_ceil(RUN * (point.len() + 4));
        runs.with_min_len(at_once).map_init(
            || Tile::new(1),
            move |distances, (run, tiles)| {
                let (whole, rest) = run.as_chunks_mut();
                for (index, tile) in tiles.iter().enumerate().take(whole.len() + 1) {
                    tile.squared_distances(&centre, distances);
                    match whole.get_mut(index) {
                        Some(out) => *out = distances[0].0,
                        None => rest.copy_from_slice(&distances[0][..rest.len()]),
                    }
                }
                run
            },
        )
    }
}

/// The first slot of least value, among runs of [`RUN`] values.
pub(super) fn least_of<'a>(runs: impl IndexedParallelIterator<Item = &'a [f32]>) -> usize {
    let leasts = runs.enumerate().map(|(index, run)| {
        let place = with_simd!(_ => least(run));
        (run[place], index * RUN + place)
    });
    let first = leasts.reduce_with(|first, later| if later.0 < first.0 { later } else { first });
    first.map_or(0, |(_, slot)| slot)
}

/// The position of the first least value. Sixteen running minima let the compiler use vectors.
#[inline(always)]
pub(super) fn least(values: &[f32]) -> usize {
    let lower = |a: f32, b: f32| if b < a { b } else { a };
    let (chunks, rest) = values.as_chunks::<16>();
    let mut lanes = [f32::INFINITY; 16];
    for chunk in chunks {
        for (lane, &value) in lanes.iter_mut().zip(chunk) {
            *lane = lower(*lane, value);
        }
    }
    let least = lanes.iter().chain(rest).copied().fold(f32::INFINITY, lower);
    let holds = |chunk: &[f32; 16]| {
        chunk
            .iter()
            .fold(false, |any, &value| any | (value == least))
    };
    let first = 16 * chunks.iter().position(holds).unwrap_or(chunks.len());
    first
        + values[first..]
            .iter()
            .position(|&value| value == least)
            .unwrap_or(0)
}
