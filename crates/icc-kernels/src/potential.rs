//! How far each row is from the nearest of a growing set of centres: the state of k-means++.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use rand::RngExt;
use rayon::prelude::*;

use crate::{Block, Centres, Random, Stripe, TILE_ROWS, Tile, Tiles, with_simd};

/// Multiplications that make a run of tiles worth handing to another thread.
const PIECE_WORK: usize = 1 << 21;

/// Each row's cost: its weight times its squared distance to the nearest centre so far.
#[derive(Clone, Debug)]
pub struct Potential<'a> {
    rows: &'a Tiles,
    /// Before the first centre, the weights alone.
    costs: Vec<Stripe>,
    /// The cost of each tile and all before it.
    running_totals: Vec<f64>,
    has_centre: bool,
}

impl<'a> Potential<'a> {
    /// The rows before any centre is chosen.
    pub fn new(rows: &'a Tiles) -> Self {
        let mut potential = Self {
            rows,
            costs: rows.weights().to_vec(),
            running_totals: vec![0.0; rows.tiles().len()],
            has_centre: false,
        };
        potential.total_up();
        potential
    }

    /// A row drawn in proportion to its cost, unless no row has any.
    pub fn draw(&self, random: &mut Random) -> Option<usize> {
        let (totals, total) = (&self.running_totals, *self.running_totals.last()?);
        let target = random.random::<f64>() * total;
        let tile = totals.partition_point(|&running| running <= target);
        let mut running = tile.checked_sub(1).map_or(0.0, |before| totals[before]);
        let costs = self.costs.get(tile)?;
        let drawn = costs.iter().position(|&cost| {
            running += f64::from(cost);
            cost > 0.0 && running > target
        });
        // Rounding can leave the target just beyond the tile's last row.
        let row = drawn.or_else(|| costs.iter().rposition(|&cost| cost > 0.0))?;
        Some(tile * TILE_ROWS + row)
    }

    /// The total cost that would remain if each candidate in turn joined the centres.
    pub fn costs_with(&self, candidates: Block<'_>) -> Vec<f64> {
        let centres = Centres::new(candidates);
        let length = (PIECE_WORK / (TILE_ROWS * candidates.values().len())).max(8);
        let piece_costs = |(piece, tiles): (usize, &[Tile])| {
            let mut distances = Tile::new(candidates.rows());
            let mut totals = vec![0.0; candidates.rows()];
            for (index, tile) in (piece * length..).zip(tiles) {
                tile.squared_distances(&centres, &mut distances);
                let (weights, costs) = (&self.rows.weights()[index], &self.costs[index]);
                with_simd!(simd => add_lower_costs(simd, &distances, weights, costs, &mut totals));
            }
            totals
        };
        let pieces = self.rows.tiles().par_chunks(length).enumerate();
        let pieces: Vec<Vec<f64>> = pieces.map(piece_costs).collect();
        (0..candidates.rows())
            .map(|candidate| pieces.iter().map(|totals| totals[candidate]).sum())
            .collect()
    }

    /// Adds a centre.
    pub fn add(&mut self, centre: &[f32]) {
        let centres = Centres::exact(Block::new(centre, centre.len()));
        let mut distances = Tile::new(1);
        if !std::mem::replace(&mut self.has_centre, true) {
            self.costs.fill(Stripe([f32::MAX; TILE_ROWS]));
        }
        let rows = self.rows.tiles().iter().zip(self.rows.weights());
        for ((tile, weights), costs) in rows.zip(&mut self.costs) {
            tile.squared_distances(&centres, &mut distances);
            with_simd!(simd => *costs = lower_costs(simd, &distances[0], weights, costs));
        }
        self.total_up();
    }

    fn total_up(&mut self) {
        let mut total = 0.0;
        for (running, costs) in self.running_totals.iter_mut().zip(&self.costs) {
            total += f64::from(with_simd!(simd => costs.sum(simd)));
            *running = total;
        }
    }
}

#[inline(always)]
fn lower_costs<S: Simd>(simd: S, distances: &Stripe, weights: &Stripe, costs: &Stripe) -> Stripe {
    let mut lower = Stripe::ZERO;
    for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
        let cost = distances.load(simd, row) * weights.load(simd, row);
        lower.store::<S>(row, cost.min(costs.load(simd, row)));
    }
    lower
}

#[simd]
fn add_lower_costs<S: Simd>(
    simd: S,
    distances: &[Stripe],
    weights: &Stripe,
    costs: &Stripe,
    totals: &mut [f64],
) {
    for (total, distances) in totals.iter_mut().zip(distances) {
        *total += f64::from(lower_costs(simd, distances, weights, costs).sum(simd));
    }
}
