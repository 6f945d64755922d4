//! The fused pass for clusters that each have a metric of their own, in `f64`.

mod panel;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::panel::{PANEL_ROWS, Panel, PanelStripe};
use crate::{
    Block, Points, Rule, Stripe, TILE_ROWS, Tile, Weighting, add_all,
    simd::{FARTHEST, exp2, log2},
    tile::row_weights,
    with_simd,
};

const LEAST_PIECE_ROWS: usize = 4 * PANEL_ROWS;
const MOST_PIECES: usize = 64;
/// The most numbers that the pieces' sums may hold between them.
const MOST_PENDING: usize = 1 << 24;

/// A cluster's centre and metric.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ellipsoid {
    /// The centre `v`.
    pub centre: Vec<f64>,
    /// An upper triangular matrix `R`, row-major. A row's level is `|R·(x − v)|² + offset`.
    pub whitening: Vec<f64>,
    /// Added to every level.
    pub offset: f64,
}

/// Clusters that share rows as fuzzy c-means does, by distances of their own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ellipsoids {
    /// At least one, all with the same number of columns.
    pub clusters: Vec<Ellipsoid>,
    /// Whether a level is the natural logarithm of the distance, or the distance itself.
    pub logarithmic: bool,
    /// The fuzzifier.
    pub m: f64,
}

/// What a pass over [`Ellipsoids`] learns.
#[derive(Clone, Debug)]
pub struct Scatter {
    /// Per cluster, `Σ u^m · z·zᵀ` with `z = (x − v, 1)`: a square of side columns + 1, row-major,
    /// with only its lower triangle filled. Its last row holds the moments and the mass.
    pub products: Vec<Vec<f64>>,
    /// Per cluster, `Σ u`.
    pub sizes: Vec<f64>,
    /// The sum over rows of `Σ u^m · d`, or of its logarithm when the levels are logarithmic.
    pub objective: f64,
    /// The largest change of a membership since the pass before.
    pub change: f32,
}

/// The memberships of the pass before, for [`Scatter::change`]. Empty before the first.
#[derive(Clone, Debug, Default)]
pub struct LastMemberships(Vec<Stripe>);

impl Ellipsoids {
    /// The rows × clusters matrix of memberships, on all threads.
    pub fn memberships(&self, block: Block<'_>) -> Points {
        let (clusters, columns) = (self.clusters.len(), block.columns());
        block.map_pieces(LEAST_PIECE_ROWS, clusters, |piece, out| {
            let (mut panel, mut shares) = (Panel::new(clusters, columns), Tile::new(clusters));
            for (rows, out) in piece
                .chunks(PANEL_ROWS)
                .zip(out.chunks_mut(PANEL_ROWS * clusters))
            {
                panel.measure(rows, &self.clusters);
                for (index, out) in out.chunks_mut(TILE_ROWS * clusters).enumerate() {
                    let levels = &mut panel.levels;
                    with_simd!(simd => narrow(simd, levels, index, self.logarithmic, &mut shares));
                    self.rule()
                        .apply(&mut shares, &Stripe::ONE, Weighting::Plain);
                    shares.set_rows(out.len() / clusters);
                    shares.unload(out);
                }
            }
        })
    }

    /// One pass, on all threads. Their number does not change the result.
    pub fn scatter(&self, block: Block<'_>, last: &mut LastMemberships) -> Scatter {
        let clusters = self.clusters.len();
        let pieces = MOST_PENDING / (clusters * (block.columns() + 1).pow(2));
        let rows = block.rows().div_ceil(pieces.clamp(2, MOST_PIECES));
        let rows = rows.next_multiple_of(PANEL_ROWS).max(LEAST_PIECE_ROWS);
        last.0
            .resize(block.rows().div_ceil(TILE_ROWS) * clusters, Stripe::ZERO);
        let pieces: Vec<Block<'_>> = block.chunks(rows).collect();
        let last = last.0.par_chunks_mut(rows / TILE_ROWS * clusters);
        let parts = last
            .zip(pieces)
            .map(|(last, piece)| self.scatter_of(piece, last));
        let parts: Vec<Scatter> = parts.collect();
        let total = parts.into_iter().reduce(|mut total, part| {
            for (total, part) in total.products.iter_mut().zip(&part.products) {
                add_all(total, part);
            }
            add_all(&mut total.sizes, &part.sizes);
            total.objective += part.objective;
            total.change = total.change.max(part.change);
            total
        });
        total.expect("at least one row")
    }

    fn scatter_of(&self, piece: Block<'_>, last: &mut [Stripe]) -> Scatter {
        let (clusters, columns) = (self.clusters.len(), piece.columns());
        let mut scatter = Scatter {
            products: vec![vec![0.0; (columns + 1).pow(2)]; clusters],
            sizes: vec![0.0; clusters],
            objective: 0.0,
            change: 0.0,
        };
        let mut panel = Panel::new(clusters, columns);
        let (mut powered, mut plain) = (Tile::new(clusters), Tile::new(clusters));
        let mut last = last.chunks_mut(clusters);
        for rows in piece.chunks(PANEL_ROWS) {
            panel.measure(rows, &self.clusters);
            for ((index, rows), last) in rows.chunks(TILE_ROWS).enumerate().zip(&mut last) {
                let weights = row_weights(rows);
                let least = with_simd!(simd => narrow(simd, &mut panel.levels, index, self.logarithmic, &mut powered));
                plain.copy_from_slice(&powered);
                self.rule()
                    .apply(&mut plain, &Stripe::ONE, Weighting::Plain);
                let objective = self
                    .rule()
                    .apply(&mut powered, &weights, Weighting::Powered);
                scatter.objective += match least {
                    Some(least) => {
                        with_simd!(simd => log_objective(simd, &least, &plain, &weights, self.m))
                    }
                    None => f64::from(objective),
                };
                with_simd!(simd => record(simd, &plain, &weights, last, &mut scatter));
                with_simd!(simd => widen(simd, &powered, index, &mut panel.levels));
            }
            panel.add_products(rows.rows(), &self.clusters, &mut scatter.products);
        }
        scatter
    }

    fn rule(&self) -> Rule {
        Rule::Fuzzy { m: self.m }
    }
}

/// The distances of one tile of a panel. Logarithmic ones come relative to each row's least level,
/// which is returned.
#[simd]
fn narrow<S: Simd>(
    simd: S,
    levels: &mut [PanelStripe],
    tile: usize,
    logarithmic: bool,
    out: &mut [Stripe],
) -> Option<[f64; TILE_ROWS]> {
    let mut least = [if logarithmic { f64::MAX } else { 0.0 }; TILE_ROWS];
    for lane in levels.iter_mut().filter(|_| logarithmic) {
        for (least, level) in least.iter_mut().zip(lane.tile(tile)) {
            *least = least.min(*level);
        }
    }
    for (lane, stripe) in levels.iter_mut().zip(out) {
        for ((distance, level), least) in stripe.iter_mut().zip(lane.tile(tile)).zip(&least) {
            *distance = ((*level - least) as f32).min(FARTHEST);
        }
        for row in (0..TILE_ROWS).step_by(S::f32s::LEN).filter(|_| logarithmic) {
            let logarithm = stripe.load(simd, row) * std::f32::consts::LOG2_E;
            stripe.store::<S>(row, exp2(simd, logarithm.min(120.0)));
        }
    }
    logarithmic.then_some(least)
}

#[simd]
fn widen<S: Simd>(_: S, stripes: &[Stripe], tile: usize, lanes: &mut [PanelStripe]) {
    for (lane, stripe) in lanes.iter_mut().zip(stripes) {
        for (wide, &value) in lane.tile(tile).iter_mut().zip(&stripe.0) {
            *wide = f64::from(value);
        }
    }
}

/// A row's `Σ u^m · d` is its least distance times its largest membership to the power m − 1.
#[simd]
fn log_objective<S: Simd>(
    simd: S,
    least: &[f64; TILE_ROWS],
    memberships: &[Stripe],
    weights: &Stripe,
    m: f64,
) -> f64 {
    let mut logarithms = Stripe::ZERO;
    for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
        let mut largest = S::f32s::splat(simd, 0.0);
        for stripe in memberships {
            largest = largest.max(stripe.load(simd, row));
        }
        logarithms.store::<S>(row, log2(simd, largest));
    }
    let factor = (m - 1.0) * std::f64::consts::LN_2;
    let term = |row: usize| least[row] + factor * f64::from(logarithms[row]);
    (0..TILE_ROWS)
        .map(|row| term(row) * f64::from(weights[row]))
        .sum()
}

/// Adds a tile's memberships to the sizes, and compares them with the last ones.
#[simd]
fn record<S: Simd>(
    simd: S,
    memberships: &[Stripe],
    weights: &Stripe,
    last: &mut [Stripe],
    scatter: &mut Scatter,
) {
    let zero = S::f32s::splat(simd, 0.0);
    let mut change = zero;
    for ((stripe, last), size) in memberships.iter().zip(last).zip(&mut scatter.sizes) {
        let mut sum = zero;
        for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
            let (now, weight) = (stripe.load(simd, row), weights.load(simd, row));
            let difference = (now - last.load(simd, row)).abs();
            change = change.max(weight.simd_gt(0.0).select(difference, zero));
            sum = now.mul_add(weight, sum);
        }
        *size += f64::from(sum.reduce_sum());
        *last = *stripe;
    }
    scatter.change = scatter.change.max(change.reduce_max());
}
