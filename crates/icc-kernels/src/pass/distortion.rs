//! The objective of a pass, taken apart by cluster and column.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{Pass, Weighting, add_all};
use crate::{
    Block, Interrupted, Source, Stripe, TILE_ROWS, Tile, map_in_order, tile::row_weights, with_simd,
};

impl Pass<'_> {
    /// `Σ u^m · z` for each cluster and column, row-major. `z` is the column's unweighted term of
    /// the distance: the squared difference, or the Jeffreys term.
    pub fn distortions(&self, source: &dyn Source) -> Result<Vec<f64>, Interrupted> {
        let (clusters, columns) = self.shape();
        let of_piece = |_, piece: Block<'_>| {
            let (mut tile, mut shares) = (Tile::new(columns), Tile::new(clusters));
            let mut totals = vec![0.0; clusters * columns];
            for rows in piece.chunks(TILE_ROWS) {
                tile.load(rows);
                with_simd!(simd => self.distances(simd, &tile, &mut shares));
                self.rule
                    .apply(&mut shares, &row_weights(rows), Weighting::Powered);
                if let Some(jeffreys) = &self.jeffreys {
                    jeffreys.add_distortions(&tile, &shares, &mut totals);
                } else {
                    let centres = self.centres.points();
                    with_simd!(simd => add_squares(simd, centres, &tile, &shares, &mut totals));
                }
            }
            totals
        };
        let mut totals = vec![0.0; clusters * columns];
        map_in_order(source, self.piece_rows(source.rows()), of_piece, |part| {
            add_all(&mut totals, &part)
        })?;
        Ok(totals)
    }
}

#[simd]
fn add_squares<S: Simd>(
    simd: S,
    centres: Block<'_>,
    tile: &[Stripe],
    shares: &[Stripe],
    totals: &mut [f64],
) {
    for ((centre, shares), totals) in centres
        .iter()
        .zip(shares)
        .zip(totals.chunks_mut(tile.len()))
    {
        for ((&coordinate, stripe), total) in centre.iter().zip(tile).zip(totals) {
            let mut sum = S::f32s::splat(simd, 0.0);
            for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
                let difference = stripe.load(simd, row) - coordinate;
                sum = (difference * shares.load(simd, row)).mul_add(difference, sum);
            }
            *total += f64::from(sum.reduce_sum());
        }
    }
}
