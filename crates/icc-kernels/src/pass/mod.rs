//! One fused pass over rows: distances, memberships and the sums that give the next centres.

mod accumulator;
mod distortion;
mod fuzzy;
mod jeffreys;
mod labels;
mod reduced;
mod rule;
mod shortlist;
mod sparse;
mod sums;
mod typicality;

use std::sync::OnceLock;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use self::{accumulator::Accumulator, jeffreys::Jeffreys, rule::Normaliser, shortlist::Screen};
pub use self::{
    jeffreys::JeffreysColumn,
    labels::winner,
    rule::{Rule, Weighting},
    sums::{Sums, add_all},
};
use crate::{
    Block, Centres, Interrupted, Points, Source, Stripe, TILE_ROWS, Tile, long_rows, map_in_order,
    quantised::QuantisedCentres, simd::MOST_LANES, tile::row_weights, with_simd,
};

/// `f32` sums run over at most this many rows before they join the `f64` totals.
const LONGEST_SUM: usize = 4096;
/// On a wide shape, fewer rows are not halved, since merging would cost too much.
const SHORTEST_HALF: usize = 1024;
/// This many rows give every thread enough pieces even when those are long.
const LONG_SOURCE: usize = 1 << 19;
/// Multiplications that make a piece worth handing to another thread.
const PIECE_WORK: usize = 1 << 21;
/// From this many columns, clusters and coordinates of centres, integer products repay the rounding
/// of the rows.
const WIDE_COLUMNS: usize = 48;
const WIDE_CLUSTERS: usize = 32;
const WIDE_COORDINATES: usize = 4096;
/// Fewer rows do not repay the rounding of the centres.
const LEAST_SCREENED_ROWS: usize = 32;

/// Whether there are so many columns and clusters that a pass is nearly all matrix products.
pub fn is_wide(clusters: usize, columns: usize) -> bool {
    columns >= WIDE_COLUMNS && clusters >= WIDE_CLUSTERS && clusters * columns >= WIDE_COORDINATES
}

/// How exactly a pass takes the sums of fuzzy c-means on a [wide](is_wide) shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// That of `f32`.
    Full,
    /// Up to twice as fast. The new centres are off by 1e-5 to a few 1e-4 of the rows' length.
    Reduced,
}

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
    precision: Precision,
    /// Clusters that are on every row's shortlist.
    starved: Vec<usize>,
    /// The centres in integers, for screening and for reduced precision. Made when first needed.
    screen: OnceLock<Box<Screen>>,
    quantised: OnceLock<Box<QuantisedCentres>>,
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
            precision: Precision::Full,
            starved: Vec::new(),
            screen: OnceLock::new(),
            quantised: OnceLock::new(),
        }
    }

    /// Sets the precision of the sums. The default is full, and memberships always have that.
    pub fn precision(mut self, precision: Precision) -> Self {
        if matches!(self.rule, Rule::Fuzzy { .. }) {
            self.precision = precision;
        }
        self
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
        let sums = self.sum_block(block, weighting);
        (self.for_starved(&sums)).map_or(sums, |again| again.sum_block(block, weighting))
    }

    /// The sums of a whole source, on all threads. Their number does not change the result.
    pub fn run(&self, source: &dyn Source, weighting: Weighting) -> Result<Sums, Interrupted> {
        let sums = self.sum_source(source, weighting)?;
        (self.for_starved(&sums)).map_or(Ok(sums), |again| again.sum_source(source, weighting))
    }

    fn sum_block(&self, block: Block<'_>, weighting: Weighting) -> Sums {
        let (clusters, columns) = self.shape();
        let mut sums = Sums::zeros(clusters, columns);
        if !self.screens(block) {
            with_simd!(simd => add_dense(simd, self, block, weighting, &mut sums));
            return sums;
        }
        for piece in block.chunks(LONGEST_SUM) {
            let added = with_simd!(simd => sparse::add(simd, self, piece, weighting, &mut sums));
            let rest = piece.slice(added..piece.rows());
            with_simd!(simd => match self.precision {
                _ if rest.rows() == 0 => {}
                Precision::Full => add_dense(simd, self, rest, weighting, &mut sums),
                Precision::Reduced => reduced::add(simd, self, rest, weighting, &mut sums),
            });
        }
        sums
    }

    fn sum_source(&self, source: &dyn Source, weighting: Weighting) -> Result<Sums, Interrupted> {
        let (clusters, columns) = self.shape();
        let mut total = Sums::zeros(clusters, columns);
        let merge = |sums| total.merge(&sums);
        if is_wide(clusters, columns) {
            let halves = |_, block: Block<'_>| {
                let longest = (block.rows() / 3).clamp(SHORTEST_HALF, LONGEST_SUM);
                self.sum_halves(block, longest, weighting)
            };
            map_in_order(source, usize::MAX, halves, merge)?;
        } else {
            let sums = |_, piece: Block<'_>| self.sum_block(piece, weighting);
            map_in_order(source, self.piece_rows(source.rows()), sums, merge)?;
        }
        Ok(total)
    }

    /// Halves the block down to `longest` rows. Wide sums are large, and so only a few are alive.
    fn sum_halves(&self, block: Block<'_>, longest: usize, weighting: Weighting) -> Sums {
        if block.rows() <= longest {
            return self.sum_block(block, weighting);
        }
        let middle = (block.rows() / 2).next_multiple_of(TILE_ROWS);
        let half = |rows| self.sum_halves(block.slice(rows), longest, weighting);
        let (mut front, back) = rayon::join(|| half(0..middle), || half(middle..block.rows()));
        front.merge(&back);
        front
    }

    /// The rows × clusters matrix of memberships, on all threads. Row weights play no part.
    pub fn memberships(&self, block: Block<'_>) -> Points {
        let (clusters, _) = self.shape();
        block.map_pieces(self.piece_rows(block.rows()), clusters, |piece, out| {
            let (mut tile, mut shares) = self.scratch();
            for (rows, out) in piece
                .chunks(TILE_ROWS)
                .zip(out.chunks_mut(TILE_ROWS * clusters))
            {
                with_simd!(simd => self.measure(simd, rows, &mut tile, &mut shares));
                self.rule.apply(&mut shares, &Stripe::ONE, Weighting::Plain);
                shares.unload(out);
            }
        })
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

    /// Whether integer products can speed this pass. Elsewhere than on x86-64, they are no faster.
    fn is_integral(&self) -> bool {
        let (clusters, columns) = self.shape();
        cfg!(target_arch = "x86_64")
            && is_wide(clusters, columns)
            && self.jeffreys.is_none()
            && matches!(self.rule, Rule::Crisp | Rule::Fuzzy { .. })
    }

    fn screens(&self, rows: Block<'_>) -> bool {
        self.is_integral() && rows.rows() >= LEAST_SCREENED_ROWS
    }

    #[inline(always)]
    fn screen<S: Simd>(&self, simd: S) -> &Screen {
        (self.screen).get_or_init(|| {
            Box::new(Screen::new(
                simd,
                self.centres.points(),
                self.rule == Rule::Crisp,
            ))
        })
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
fn add_dense<S: Simd>(
    simd: S,
    pass: &Pass<'_>,
    block: Block<'_>,
    weighting: Weighting,
    sums: &mut Sums,
) {
    let (clusters, columns) = pass.shape();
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
        accumulator.empty_into(simd, sums);
    }
}
