//! A shrinking set of points, packed in tiles so that one point is quickly measured against all.

use icc_kernels::{Block, Centres, TILE_ROWS, Tile, Tiles};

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

    /// Sets `out` to the squared distances from `point` to each slot.
    pub(super) fn measure(&self, point: &[f32], out: &mut Vec<f32>) {
        let centre = Centres::exact(Block::new(point, point.len()));
        let (tiles, mut distances) = (self.rows.len().div_ceil(TILE_ROWS), Tile::new(1));
        out.clear();
        out.reserve_exact(tiles * TILE_ROWS);
        for tile in &self.tiles[..tiles] {
            tile.squared_distances(&centre, &mut distances);
            out.extend_from_slice(&distances[0].0);
        }
        out.truncate(self.rows.len());
    }
}

/// The position of the first least value. Sixteen running minima let the compiler use vectors.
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
