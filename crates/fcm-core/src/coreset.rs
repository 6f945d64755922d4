//! A few weighted rows that stand for all of them.

use icc_kernels::{
    Block, Centres, Points, Source, Spread, TILE_ROWS, Tile, map_in_order, random_stream,
};
use rand::RngExt;

use crate::Result;

const PIECE_ROWS: usize = 8192;
/// Keeps the sample's random numbers apart from those of the restarts.
const STREAM: u64 = u64::MAX;

/// Rows in memory: a source's own, or a copy of some or all of them.
pub(crate) enum Coreset<'a> {
    Borrowed(Block<'a>),
    Owned(Points, Vec<f32>),
}

impl<'a> Coreset<'a> {
    /// About `size` rows, weighted so that sums over them estimate sums over the source. A source
    /// of up to twice that size is taken whole.
    ///
    /// Half of the draws go by squared distance from the mean (Bachem, Lucic and Krause 2018), so a
    /// small, far cluster, which a uniform sample would miss, is well represented.
    pub(crate) fn sample(
        source: &'a dyn Source,
        spread: &Spread,
        size: usize,
        seed: u64,
    ) -> Result<Self> {
        if source.rows() <= 2 * size {
            return Self::all(source);
        }
        let mean: Vec<f32> = spread.mean.iter().map(|&mean| mean as f32).collect();
        let mean = Centres::exact(Block::new(&mean, mean.len()));
        let by_weight = 0.5 * size as f64 / spread.weight;
        let by_distance = by_weight / spread.variance().max(f64::MIN_POSITIVE.sqrt());
        let key: u64 = random_stream(seed, STREAM).random();
        let draw = |first_row: usize, piece: Block<'_>| {
            let (mut tile, mut distances) = (Tile::new(piece.columns()), Tile::new(1));
            let (mut values, mut weights) = (Vec::new(), Vec::new());
            for (index, rows) in piece.chunks(TILE_ROWS).enumerate() {
                tile.load(rows);
                tile.squared_distances(&mean, &mut distances);
                for (row, &distance) in distances[0][..rows.rows()].iter().enumerate() {
                    let weight = f64::from(rows.weight(row));
                    let chance = weight * (by_weight + by_distance * f64::from(distance));
                    if uniform(key, first_row + index * TILE_ROWS + row) < chance {
                        values.extend_from_slice(rows.row(row));
                        weights.push((weight / chance.min(1.0)) as f32);
                    }
                }
            }
            (values, weights)
        };
        let (mut values, mut weights) = (Vec::new(), Vec::new());
        map_in_order(source, PIECE_ROWS, draw, |drawn| {
            values.extend(drawn.0);
            weights.extend(drawn.1);
        })?;
        Ok(Self::Owned(Points::new(values, source.columns()), weights))
    }

    /// Every row, copied only if the source is not in memory.
    pub(crate) fn all(source: &'a dyn Source) -> Result<Self> {
        if let Some(block) = source.in_memory() {
            return Ok(Self::Borrowed(block));
        }
        let (mut values, mut weights) = (Vec::new(), Vec::new());
        source.scan(&mut |block| {
            values.extend_from_slice(block.values());
            weights.extend((0..block.rows()).map(|row| block.weight(row)));
            Ok(())
        })?;
        Ok(Self::Owned(Points::new(values, source.columns()), weights))
    }

    /// A copy of at most `limit` evenly spaced rows with a weight above zero.
    pub(crate) fn thinned(block: Block<'_>, limit: usize) -> Self {
        let counted = (0..block.rows()).filter(|&row| block.weight(row) > 0.0);
        let stride = counted.clone().count().div_ceil(limit).max(1);
        Self::chosen(block, &counted.step_by(stride).collect::<Vec<_>>())
    }

    /// A copy of some rows, with their weights.
    pub(crate) fn chosen(block: Block<'_>, rows: &[usize]) -> Self {
        let weights = rows.iter().map(|&row| block.weight(row)).collect();
        Self::Owned(block.select(rows), weights)
    }

    pub(crate) fn block(&self) -> Block<'_> {
        match self {
            Self::Borrowed(block) => *block,
            Self::Owned(points, weights) => points.block().weighted(Some(weights)),
        }
    }
}

/// Output number `row` of SplitMix64, in [0, 1): how a source is cut into blocks plays no part.
#[inline]
fn uniform(key: u64, row: usize) -> f64 {
    let mut bits = key.wrapping_add((row as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    (bits >> 11) as f64 / (1u64 << 53) as f64
}
