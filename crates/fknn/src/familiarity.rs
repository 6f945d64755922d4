//! Whether a row is near enough to any prototype for its answer to be trusted.

use icc_kernels::{
    Block, Centres, TILE_ROWS, Tile, Tiles, simd::minima, squared_distance, with_simd,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Classifier, neighbours::Neighbours};

/// Squared distances to the nearest prototype: of one row, or the most that is familiar.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reach {
    /// After the map, where the vote is taken.
    pub mapped: f32,
    /// Before the map, which also sees the directions that the map shrinks.
    pub plain: f32,
}

impl Classifier {
    /// How far each row is from its nearest prototype, in both senses.
    pub fn reaches(&self, rows: Block<'_>) -> Vec<Reach> {
        let mapped = self.search(rows, 1, Vec::new, |distances, _, rows, neighbours| {
            distances.extend_from_slice(&neighbours.distances[0][..rows.rows()]);
        });
        let prototypes = Centres::new(self.prototypes().block());
        let scratch = || (Tile::new(rows.columns()), Tile::new(self.classes().len()));
        let tiles: Vec<_> = rows.chunks(TILE_ROWS).collect();
        let plain: Vec<_> = (tiles.into_par_iter().with_min_len(8))
            .map_init(scratch, |(tile, distances), rows| {
                tile.load(rows);
                tile.squared_distances(&prototypes, distances);
                with_simd!(simd => minima(simd, distances))
            })
            .collect();
        let pairs = mapped
            .into_iter()
            .flatten()
            .zip(plain.iter().flat_map(|stripe| stripe.0));
        pairs
            .map(|(mapped, plain)| Reach { mapped, plain })
            .collect()
    }

    /// Appends, for each row, whether it is out of `reach` in either sense.
    pub(crate) fn mark_unfamiliar(
        &self,
        rows: Block<'_>,
        neighbours: &Neighbours,
        reach: &Reach,
        marks: &mut Vec<bool>,
    ) {
        let nearest = with_simd!(simd => minima(simd, &neighbours.distances));
        marks.extend(rows.iter().enumerate().map(|(row, point)| {
            let within = |(prototype, _)| {
                squared_distance(point, self.prototypes().row(prototype)) <= reach.plain
            };
            // A neighbour nearly always settles it, which spares a second full search.
            nearest[row] > reach.mapped
                || !(neighbours.of(row).any(within) || self.any_within(point, reach.plain))
        }));
    }

    /// Whether a prototype is within this squared distance of `point`, before the map.
    fn any_within(&self, point: &[f32], limit: f32) -> bool {
        let tiles = self
            .plain
            .get_or_init(|| Tiles::new(self.prototypes().block()));
        let (point, mut distances) = (Centres::exact(Block::new(point, point.len())), Tile::new(1));
        tiles.tiles().iter().any(|prototypes| {
            prototypes.squared_distances(&point, &mut distances);
            let used = distances[0][..prototypes.rows()].iter();
            used.fold(false, |any, &distance| any | (distance <= limit))
        })
    }
}
