//! A few weighted rows that stand for all of them.

use icc_kernels::{Block, Points, Source, Spread, map_in_order, random_stream};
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
        let by_weight = 0.5 * size as f64 / spread.weight;
        let by_distance = by_weight / spread.variance().max(f64::MIN_POSITIVE.sqrt());
        let key: u64 = random_stream(seed, STREAM).random();
        let all = source.in_memory();
        // Rows in memory are copied once, at the end.
        let draw = |first_row: usize, piece: Block<'_>| {
            let (mut rows, mut values, mut weights) = (Vec::new(), Vec::new(), Vec::new());
            for (row, distance) in piece.squared_distances(&mean).into_iter().enumerate() {
                let weight = f64::from(piece.weight(row));
                let chance = weight * (by_weight + by_distance * f64::from(distance));
                if uniform(key, first_row + row) < chance {
                    match all {
                        Some(_) => rows.push(first_row + row),
                        None => values.extend_from_slice(piece.row(row)),
                    }
                    weights.push((weight / chance.min(1.0)) as f32);
                }
            }
            (rows, values, weights)
        };
        let (mut rows, mut values, mut weights) = (Vec::new(), Vec::new(), Vec::new());
        map_in_order(source, PIECE_ROWS, draw, |drawn| {
            rows.extend(drawn.0);
            values.extend(drawn.1);
            weights.extend(drawn.2);
        })?;
        let points = match all {
            Some(all) => all.select(&rows),
            None => Points::new(values, source.columns()),
        };
        Ok(Self::Owned(points, weights))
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
