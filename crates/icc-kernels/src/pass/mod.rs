//! One fused pass over rows: distances, memberships and the sums that give the next centres.

mod distortion;
mod jeffreys;
mod rule;
mod typicality;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::jeffreys::Jeffreys;
pub use self::{
    jeffreys::JeffreysColumn,
    rule::{Rule, Weighting},
};
use crate::{
    Block, Centres, Interrupted, Points, Source, Stripe, TILE_ROWS, Tile, map_in_order, with_simd,
};

/// `f32` sums run over at most this many rows before they join the `f64` totals.
const LONGEST_PIECE: usize = 4096;
/// Multiplications that make a piece worth handing to another thread.
const PIECE_WORK: usize = 1 << 21;

/// From this many sums, finding each row's one cluster costs less than a dense product.
const SPARSE_SUMS: usize = 400;

/// What a pass learns from its rows. Sums of disjoint rows [`merge`](Self::merge).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sums {
    /// Per cluster, the sum of the rows' weights in it.
    pub mass: Vec<f64>,
    /// Per cluster, the weighted sum of the rows: clusters × columns, row-major.
    pub moments: Vec<f64>,
    /// `Σ u^m · d` at the centres that the pass was given, whatever the weighting.
    pub objective: f64,
}

impl Sums {
    /// The sums of no rows.
    pub fn zeros(clusters: usize, columns: usize) -> Self {
        Self {
            mass: vec![0.0; clusters],
            moments: vec![0.0; clusters * columns],
            objective: 0.0,
        }
    }

    /// Adds the sums of other rows.
    pub fn merge(&mut self, other: &Self) {
        add(&mut self.mass, &other.mass);
        add(&mut self.moments, &other.moments);
        self.objective += other.objective;
    }
}

pub(crate) fn add<T: Copy + Into<f64>>(totals: &mut [f64], parts: &[T]) {
    assert_eq!(totals.len(), parts.len());
    totals
        .iter_mut()
        .zip(parts)
        .for_each(|(total, &part)| *total += part.into());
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
}

impl<'a> Pass<'a> {
    /// Prepares a pass. There must be at least one centre.
    pub fn new(centres: &'a Points, rule: Rule) -> Self {
        assert!(centres.rows() > 0);
        Self {
            centres: Centres::new(centres.block()),
            jeffreys: None,
            rule,
        }
    }

    /// Prepares a pass that measures by the weighted Jeffreys divergence.
    pub fn jeffreys(centres: &'a Points, columns: &[JeffreysColumn], rule: Rule) -> Self {
        Self {
            jeffreys: Some(Jeffreys::new(centres.block(), columns)),
            ..Self::new(centres, rule)
        }
    }

    /// The sums of one block, on this thread.
    pub fn sums(&self, block: Block<'_>, weighting: Weighting) -> Sums {
        let (clusters, columns) = self.shape();
        let mut sums = Sums::zeros(clusters, columns);
        let (mut tile, mut shares) = (Tile::new(columns), Tile::new(clusters));
        for piece in block.chunks(LONGEST_PIECE) {
            let (mut mass, mut moments) = (vec![0.0; clusters], vec![0.0; clusters * columns]);
            for rows in piece.chunks(TILE_ROWS) {
                tile.load(rows);
                self.distances(&tile, &mut shares);
                let objective = self.rule.apply(&mut shares, &row_weights(rows), weighting);
                sums.objective += f64::from(objective);
                with_simd!(simd => add_stripe_sums(simd, &shares, &mut mass));
                if self.rule == Rule::Crisp && clusters >= 8 && clusters * columns >= SPARSE_SUMS {
                    shares.add_sparse_rows(rows, &mut moments);
                } else {
                    shares.add_weighted_rows(rows, &tile, &mut moments);
                }
            }
            add(&mut sums.mass, &mass);
            add(&mut sums.moments, &moments);
        }
        sums
    }

    /// The sums of a whole source, on all threads. Their number does not change the result.
    pub fn run(&self, source: &dyn Source, weighting: Weighting) -> Result<Sums, Interrupted> {
        let (clusters, columns) = self.shape();
        let mut total = Sums::zeros(clusters, columns);
        let sums = |_, piece: Block<'_>| self.sums(piece, weighting);
        map_in_order(source, self.piece_rows(), sums, |sums| total.merge(&sums))?;
        Ok(total)
    }

    /// The rows × clusters matrix of memberships, on all threads. Row weights play no part.
    pub fn memberships(&self, block: Block<'_>) -> Points {
        let (clusters, columns) = self.shape();
        let mut memberships = Points::zeros(block.rows(), clusters);
        let fill = |(values, out): (&[f32], &mut [f32])| {
            let (mut tile, mut shares) = (Tile::new(columns), Tile::new(clusters));
            let tiles = Block::new(values, columns).chunks(TILE_ROWS);
            for (rows, out) in tiles.zip(out.chunks_mut(TILE_ROWS * clusters)) {
                tile.load(rows);
                self.tile_memberships(&tile, &mut shares);
                shares.unload(out);
            }
        };
        let rows = self.piece_rows();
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
        self.distances(tile, out);
        self.rule.apply(out, &Stripe::ONE, Weighting::Plain);
    }

    #[inline]
    fn distances(&self, tile: &Tile, out: &mut Tile) {
        match &self.jeffreys {
            None => tile.squared_distances(&self.centres, out),
            Some(jeffreys) => jeffreys.distances(tile, out),
        }
    }

    fn shape(&self) -> (usize, usize) {
        (
            self.centres.points().rows(),
            self.centres.points().columns(),
        )
    }

    fn piece_rows(&self) -> usize {
        let (clusters, columns) = self.shape();
        let rows = PIECE_WORK / (clusters * (columns + 8));
        rows.clamp(1024, LONGEST_PIECE).next_multiple_of(TILE_ROWS)
    }
}

/// The weights of a tile's rows; zero for the rows it does not use.
#[inline]
pub(crate) fn row_weights(rows: Block<'_>) -> Stripe {
    let mut stripe = Stripe::ONE;
    if let Some(weights) = rows.weights() {
        stripe[..weights.len()].copy_from_slice(weights);
    }
    stripe[rows.rows()..].fill(0.0);
    stripe
}

#[simd]
fn add_stripe_sums<S: Simd>(simd: S, stripes: &[Stripe], totals: &mut [f32]) {
    for (total, stripe) in totals.iter_mut().zip(stripes) {
        *total += stripe.sum(simd);
    }
}
