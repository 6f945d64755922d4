//! One fused pass over rows: distances, memberships and the sums that give the next centres.

mod accumulator;
mod distortion;
mod fuzzy;
mod jeffreys;
mod long_rows;
mod rule;
mod sums;
mod typicality;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use rayon::prelude::*;

use self::{accumulator::Accumulator, jeffreys::Jeffreys, rule::Normaliser};
pub use self::{
    jeffreys::JeffreysColumn,
    rule::{Rule, Weighting},
    sums::{Sums, add_all},
};
use crate::{
    Block, Centres, Interrupted, Points, Source, Stripe, TILE_ROWS, Tile, map_in_order,
    simd::MOST_LANES, tile::row_weights, with_simd,
};

/// `f32` sums run over at most this many rows before they join the `f64` totals.
const LONGEST_SUM: usize = 4096;
/// This many rows give every thread enough pieces even when those are long.
const LONG_SOURCE: usize = 1 << 19;
/// Multiplications that make a piece worth handing to another thread.
const PIECE_WORK: usize = 1 << 21;

/// Centres and a membership rule, ready to be applied to any rows.
///
/// ```
/// use icc_kernels::{Pass, Points, Rule, Weighting};
///
/// let rows = Points::new(vec![0.0, 1.0, 10.0, 11.0], 1);
/// let centres = Points::new(vec![0.0, 10.0], 1);
/// let sums = Pass::new(&centres, Rule::Crisp).sums(rows.block(), Weighting::Powered);
/// assert_eq!((sums.mass, sums.moments), (vec![2.0, 2.0], vec![1.0, 21.0]));
/// ```
#[derive(Clone, Debug)]
pub struct Pass<'a> {
    centres: Centres<'a>,
    /// Takes the place of the squared Euclidean distance.
    jeffreys: Option<Jeffreys>,
    rule: Rule,
    /// Whether distances are summed along the rows as they lie, without transposing them into a tile.
    along_rows: bool,
}

impl<'a> Pass<'a> {
    /// Prepares a pass. There must be at least one centre.
    pub fn new(centres: &'a Points, rule: Rule) -> Self {
        assert!(centres.rows() > 0);
        Self {
            centres: Centres::new(centres.block()),
            jeffreys: None,
            along_rows: long_rows::suit(centres.block()),
            rule,
        }
    }

    /// Prepares a pass that measures by the weighted Jeffreys divergence.
    pub fn jeffreys(centres: &'a Points, columns: &[JeffreysColumn], rule: Rule) -> Self {
        Self {
            jeffreys: Some(Jeffreys::new(centres.block(), columns)),
            along_rows: false,
            ..Self::new(centres, rule)
        }
    }

    /// The sums of one block, on this thread.
    pub fn sums(&self, block: Block<'_>, weighting: Weighting) -> Sums {
        with_simd!(simd => sum_block(simd, self, block, weighting))
    }

    /// The sums of a whole source, on all threads. Their number does not change the result.
    pub fn run(&self, source: &dyn Source, weighting: Weighting) -> Result<Sums, Interrupted> {
        let (clusters, columns) = self.shape();
        let mut total = Sums::zeros(clusters, columns);
        let sums = |_, piece: Block<'_>| self.sums(piece, weighting);
        map_in_order(source, self.piece_rows(source.rows()), sums, |sums| {
            total.merge(&sums)
        })?;
        Ok(total)
    }

    /// The rows × clusters matrix of memberships, on all threads. Row weights play no part.
    pub fn memberships(&self, block: Block<'_>) -> Points {
        let (clusters, columns) = self.shape();
        let mut memberships = Points::zeros(block.rows(), clusters);
        let fill = |(values, out): (&[f32], &mut [f32])| {
            let (mut tile, mut shares) = self.scratch();
            let tiles = Block::new(values, columns).chunks(TILE_ROWS);
            for (rows, out) in tiles.zip(out.chunks_mut(TILE_ROWS * clusters)) {
                with_simd!(simd => self.measure(simd, rows, &mut tile, &mut shares));
                self.rule.apply(&mut shares, &Stripe::ONE, Weighting::Plain);
                shares.unload(out);
            }
        };
        let rows = self.piece_rows(block.rows());
        let out = memberships.values_mut().par_chunks_mut(rows * clusters);
        block
            .values()
            .par_chunks(rows * columns)
            .zip(out)
            .for_each(fill);
        memberships
    }

    /// Sets `out[cluster][row]` to the membership; `out` has one column per cluster.
    pub fn tile_memberships(&self, tile: &Tile, out: &mut Tile) {
        with_simd!(simd => self.distances(simd, tile, out));
        self.rule.apply(out, &Stripe::ONE, Weighting::Plain);
    }

    /// A tile for the columns that [`measure`](Self::measure) transposes, and one for its distances.
    fn scratch(&self) -> (Tile, Tile) {
        let (clusters, columns) = self.shape();
        let transposed = if self.along_rows {
            columns % MOST_LANES
        } else {
            columns
        };
        (Tile::new(transposed), Tile::new(clusters))
    }

    /// Loads the last columns of `rows` into `transposed`, and sets `out[cluster][row]` to the distance.
    #[inline(always)]
    fn measure<S: Simd>(&self, simd: S, rows: Block<'_>, transposed: &mut Tile, out: &mut Tile) {
        if self.along_rows {
            long_rows::distances(simd, rows, self.centres.points(), out);
            // Second, so that the rows are in cache.
            transposed.load_last_columns(simd, rows);
        } else {
            transposed.load_last_columns(simd, rows);
            self.distances(simd, transposed, out);
        }
    }

    #[inline(always)]
    fn distances<S: Simd>(&self, simd: S, tile: &Tile, out: &mut Tile) {
        match &self.jeffreys {
            None => self.centres.measure(simd, tile, out),
            Some(jeffreys) => jeffreys.distances(tile, out),
        }
    }

    fn shape(&self) -> (usize, usize) {
        (
            self.centres.points().rows(),
            self.centres.points().columns(),
        )
    }

    /// The rows that a thread takes at a time, out of `total`.
    fn piece_rows(&self, total: usize) -> usize {
        let (clusters, columns) = self.shape();
        let rows = PIECE_WORK / (clusters * (columns + 8));
        let most = if total < LONG_SOURCE {
            LONGEST_SUM
        } else {
            4 * LONGEST_SUM
        };
        rows.clamp(1024, most).next_multiple_of(TILE_ROWS)
    }
}

/// One function for the whole loop, since choosing the instruction set for each step of each tile
/// would slow a narrow pass.
#[simd]
fn sum_block<S: Simd>(simd: S, pass: &Pass<'_>, block: Block<'_>, weighting: Weighting) -> Sums {
    let (clusters, columns) = pass.shape();
    let mut sums = Sums::zeros(clusters, columns);
    let (mut transposed, mut shares) = pass.scratch();
    let (mut weights, mut normaliser) = (Stripe::ONE, Normaliser::NONE);
    let mut accumulator = Accumulator::new(clusters, columns, pass.rule == Rule::Crisp);
    for piece in block.chunks(LONGEST_SUM) {
        for rows in piece.chunks(TILE_ROWS) {
            pass.measure(simd, rows, &mut transposed, &mut shares);
            if rows.weights().is_some() || rows.rows() < TILE_ROWS {
                weights = row_weights(rows);
            }
            let objective =
                pass.rule
                    .share(simd, &mut shares, &weights, weighting, &mut normaliser);
            sums.objective += f64::from(objective);
            accumulator.add(simd, rows, &transposed, &mut shares, &normaliser);
        }
        accumulator.empty_into(simd, &mut sums);
    }
    sums
}
