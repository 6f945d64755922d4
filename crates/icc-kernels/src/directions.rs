//! The unit vectors from a point to some rows, and their second moment.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use rayon::prelude::*;

use crate::{
    Block, LONG_ROW, Points, TILE_ROWS, Tile, Tiles, prefetch::Prefetcher, squared_distance,
    with_simd,
};

/// Long rows that a thread takes at a time.
const PIECE_ROWS: usize = 512;

/// Unit vectors, each times the root of its row's share of the weight.
#[derive(Debug)]
pub struct Directions<'a>(Storage<'a>);

#[derive(Debug)]
enum Storage<'a> {
    /// Short vectors, as they lie and transposed.
    Tiled(Points, Tiles),
    /// Long ones would cost more to copy than to work out again: `factor · (row − origin)`.
    Implicit {
        rows: Block<'a>,
        origin: &'a [f32],
        factors: Vec<f32>,
    },
}

impl<'a> Directions<'a> {
    /// From `origin` to the `rows` that have a weight and lie elsewhere.
    pub fn new(rows: Block<'a>, origin: &'a [f32]) -> Self {
        let squares: Vec<f32> = rows
            .iter()
            .map(|row| squared_distance(row, origin))
            .collect();
        let counted = (0..rows.rows()).filter(|&row| rows.weight(row) > 0.0 && squares[row] > 0.0);
        let weight = |row| f64::from(rows.weight(row));
        let total: f64 = counted.clone().map(weight).sum();
        let mut factors = vec![0.0; rows.rows()];
        for row in counted.clone() {
            factors[row] = (weight(row) / total / f64::from(squares[row])).sqrt() as f32;
        }
        if rows.columns() >= LONG_ROW {
            return Self(Storage::Implicit {
                rows,
                origin,
                factors,
            });
        }
        let mut values = Vec::with_capacity(rows.values().len());
        for row in counted {
            let offsets = rows.row(row).iter().zip(origin);
            values.extend(offsets.map(|(value, origin)| (value - origin) * factors[row]));
        }
        let points = Points::new(values, origin.len());
        let tiles = Tiles::new(points.block());
        Self(Storage::Tiled(points, tiles))
    }

    /// `Σ x·xᵀ · vector`. The number of threads does not change it.
    pub fn second_moment_times(&self, vector: &[f32]) -> Vec<f32> {
        let mut image = vec![0.0; vector.len()];
        match &self.0 {
            Storage::Tiled(points, tiles) => {
                let mut projections = Tile::new(1);
                for (rows, tile) in points.block().chunks(TILE_ROWS).zip(tiles.tiles()) {
                    tile.map_into(Block::new(vector, vector.len()), &mut projections);
                    projections.add_weighted_rows(rows, tile, &mut image);
                }
            }
            Storage::Implicit {
                rows,
                origin,
                factors,
            } => {
                let pieces: Vec<_> = rows
                    .chunks(PIECE_ROWS)
                    .zip(factors.chunks(PIECE_ROWS))
                    .collect();
                let project = |(rows, factors)| with_simd!(simd => project(simd, rows, origin, factors, vector));
                for part in pieces.into_par_iter().map(project).collect::<Vec<_>>() {
                    image
                        .iter_mut()
                        .zip(part)
                        .for_each(|(sum, part)| *sum += part);
                }
            }
        }
        image
    }
}

#[simd]
fn project<S: Simd>(
    simd: S,
    rows: Block<'_>,
    origin: &[f32],
    factors: &[f32],
    vector: &[f32],
) -> Vec<f32> {
    let (lanes, mut image) = (S::f32s::LEN, vec![0.0; vector.len()]);
    let whole = vector.len() / lanes * lanes;
    let mut ahead = Prefetcher::by_lines(rows.row(0));
    for (row, &factor) in rows.iter().zip(factors) {
        let mut sums = S::f32s::splat(simd, 0.0);
        let offsets = row.chunks_exact(lanes).zip(origin.chunks_exact(lanes));
        for ((row, origin), vector) in offsets.zip(vector.chunks_exact(lanes)) {
            let offset = S::f32s::from_slice(simd, row) - S::f32s::from_slice(simd, origin);
            sums = offset.mul_add(S::f32s::from_slice(simd, vector), sums);
        }
        ahead.fetch(row.len());
        let rest = (whole..row.len()).map(|column| (row[column] - origin[column]) * vector[column]);
        let weight = (sums.reduce_sum() + rest.sum::<f32>()) * factor * factor;
        for ((sum, value), origin) in image.iter_mut().zip(row).zip(origin) {
            *sum += weight * (value - origin);
        }
    }
    image
}
