//! The neighbours of a lone row, which would leave all but one lane of a tile idle.
//!
//! The roles are swapped: the prototypes fill the tiles, and the row is their one centre. The
//! kernels add up the same terms in the same order, so a row gets the same bits as in a batch.

use icc_kernels::{
    Block, Centres, Stripe, TILE_ROWS, Tile, Tiles,
    simd::{FARTHEST, minima},
    with_simd,
};

use crate::{
    Classifier,
    neighbours::{EMPTY, Neighbours},
};

/// The map's rows and the mapped prototypes, as tiles.
#[derive(Clone, Debug)]
pub(crate) struct Turned {
    map: Option<Tiles>,
    prototypes: Tiles,
}

impl Classifier {
    /// The `k` prototypes nearest to the one row of `row`, in the order of the prototypes.
    pub(crate) fn nearest_to_one(&self, row: Block<'_>, k: usize) -> Neighbours {
        let distances = self.distances_from_one(row);
        let k = k.min(self.classes().len());

        // The k-th least of the lanes' minima is a bound that few more than k prototypes meet.
        let mut least = with_simd!(simd => minima(simd, &distances)).map(f32::to_bits);
        let bound = match k {
            1..=TILE_ROWS => f32::from_bits(*least.select_nth_unstable(k - 1).1),
            _ => FARTHEST,
        };
        // Non-negative floats order like their bits, and ties go to the earlier prototype.
        let mut keys = Vec::with_capacity(2 * TILE_ROWS);
        for (stripe, first) in distances.iter().zip((0..).step_by(TILE_ROWS)) {
            for (&distance, prototype) in stripe.iter().zip(first..) {
                if distance <= bound {
                    keys.push(u64::from(distance.to_bits()) << 32 | prototype);
                }
            }
        }
        let last = *keys.clone().select_nth_unstable(k - 1).1;
        keys.retain(|&key| key <= last);

        let mut found = Neighbours {
            distances: vec![EMPTY; k],
            prototypes: vec![[0; TILE_ROWS]; k],
            rows: 1,
            ..Neighbours::default()
        };
        for (place, key) in keys.into_iter().enumerate() {
            found.distances[place][0] = f32::from_bits((key >> 32) as u32);
            found.prototypes[place][0] = key as u32;
        }
        found
    }

    /// One stripe of squared distances per tile of prototypes, infinite in the unused lanes.
    fn distances_from_one(&self, row: Block<'_>) -> Vec<Stripe> {
        let turned = self.turned.get_or_init(|| Turned {
            map: self.map().map(|map| Tiles::new(map.block())),
            prototypes: Tiles::new(self.mapped_prototypes()),
        });
        let mut out = Tile::new(1);
        let mut mapped = Vec::new();
        for axes in turned.map.iter().flat_map(Tiles::tiles) {
            axes.map_into(row, &mut out);
            mapped.extend_from_slice(&out[0][..axes.rows()]);
        }
        let centre = Centres::exact(match turned.map {
            Some(_) => Block::new(&mapped, mapped.len()),
            None => row,
        });
        let distances = |prototypes: &Tile| {
            prototypes.squared_distances(&centre, &mut out);
            let mut stripe = Stripe(out[0].map(|distance| distance.min(FARTHEST)));
            stripe[prototypes.rows()..].fill(f32::INFINITY);
            stripe
        };
        turned.prototypes.tiles().iter().map(distances).collect()
    }
}
