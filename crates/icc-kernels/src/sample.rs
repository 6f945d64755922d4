//! The ways to take some rows of many.

use std::{iter::StepBy, ops::Range};

use rand::{RngExt, seq::index};

use crate::{Block, Interrupted, Points, Random, Source, random_stream};

/// Rows drawn without replacement, in their original order. None has weight zero.
#[derive(Clone, Debug)]
pub struct Sample {
    /// Where each row stands in the source.
    pub rows: Vec<usize>,
    /// The rows themselves.
    pub points: Points,
    /// Their weights, if the source has any.
    pub weights: Option<Vec<f32>>,
}

impl Sample {
    /// Draws `count` rows, or all if there are no more.
    pub fn draw(
        source: &dyn Source,
        count: usize,
        random: &mut Random,
    ) -> Result<Self, Interrupted> {
        let seed = random.random();
        let (sample, present) = Self::draw_among(source, source.rows(), count, seed)?;
        if present == source.rows() {
            return Ok(sample);
        }
        // Rows of weight zero are deleted rows, so they must not even shift the draw.
        Ok(Self::draw_among(source, present, count, seed)?.0)
    }

    /// The rows that [`draw`](Self::draw) would take from a copy of the rows `among`, if none has
    /// weight zero.
    pub fn choose(among: &[usize], count: usize, random: &mut Random) -> Vec<usize> {
        let ranks = ranks(among.len(), count, random.random());
        ranks.into_iter().map(|rank| among[rank]).collect()
    }

    /// At most `count` of the places below `total`, at equal steps.
    pub fn spaced(total: usize, count: usize) -> StepBy<Range<usize>> {
        (0..total).step_by(total.div_ceil(count).max(1))
    }

    /// At most `count` of them, spread by the golden ratio so that no period in a file's order can
    /// bias them. They do not rise, and may repeat.
    pub fn scattered(total: usize, count: usize) -> Vec<usize> {
        let place = |draw: usize| match total <= count {
            true => draw,
            false => ((draw as f64 * 0.618_033_988_749_894_9).fract() * total as f64) as usize,
        };
        (0..count.min(total)).map(place).collect()
    }

    /// Systematic sampling: `count` places, rising, each about as often as its weight says.
    pub fn by_weight(weights: impl Iterator<Item = f64>, count: usize) -> Vec<usize> {
        let sums = Vec::from_iter(weights.scan(0.0, |sum, weight| {
            *sum += weight;
            Some(*sum)
        }));
        let step = sums[sums.len() - 1] / count as f64;
        let drawn = |at: usize| sums.partition_point(|&sum| sum < (at as f64 + 0.5) * step);
        (0..count).map(drawn).collect()
    }

    /// The rows with their weights.
    pub fn block(&self) -> Block<'_> {
        self.points.block().weighted(self.weights.as_deref())
    }

    /// Draws as if `expected` rows had a positive weight, and returns how many have.
    fn draw_among(
        source: &dyn Source,
        expected: usize,
        count: usize,
        seed: u64,
    ) -> Result<(Self, usize), Interrupted> {
        let mut ranks = ranks(expected, count, seed).into_iter().peekable();
        let mut sample = Self {
            rows: Vec::new(),
            points: Points::zeros(0, source.columns()),
            weights: None,
        };
        let (mut first_row, mut present) = (0, 0);
        source.scan(&mut |block| {
            let kept: Option<Vec<usize>> = block.weights().map(|weights| {
                (0..block.rows())
                    .filter(|&row| weights[row] > 0.0)
                    .collect()
            });
            let end = present + kept.as_ref().map_or(block.rows(), Vec::len);
            while let Some(rank) = ranks.next_if(|&rank| rank < end) {
                let row = kept
                    .as_ref()
                    .map_or(rank - present, |kept| kept[rank - present]);
                sample.rows.push(first_row + row);
                sample.points.push(block.row(row));
                if let Some(weights) = block.weights() {
                    sample.weights.get_or_insert_default().push(weights[row]);
                }
            }
            (first_row, present) = (first_row + block.rows(), end);
            Ok(())
        })?;
        Ok((sample, present))
    }
}

/// `count` of the numbers below `total`, rising.
fn ranks(total: usize, count: usize, seed: u64) -> Vec<usize> {
    let mut ranks = index::sample(&mut random_stream(seed, 0), total, count.min(total)).into_vec();
    ranks.sort_unstable();
    ranks
}

/// A share of the rows, chosen by their numbers alone, so that every pass takes the same ones and
/// a smaller share takes some of them. The default is all rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Thinning {
    largest_hash: u64,
}

impl Default for Thinning {
    fn default() -> Self {
        Self::to(1.0)
    }
}

impl Thinning {
    /// Keeps about this share.
    pub fn to(share: f64) -> Self {
        let largest_hash = (share * u64::MAX as f64) as u64;
        Self { largest_hash }
    }

    /// Keeps half as many from now on.
    pub fn halve(&mut self) {
        self.largest_hash /= 2;
    }

    /// The golden ratio spreads the draws, so that no period in a file's order biases them.
    #[inline]
    pub fn contains(self, row: usize) -> bool {
        (row as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) <= self.largest_hash
    }

    /// Those that are kept of the values of all rows.
    pub fn filter<T: Copy>(self, values: &[T]) -> Vec<T> {
        let kept = (0..values.len()).filter(|&row| self.contains(row));
        kept.map(|row| values[row]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_of_weight_zero_do_not_change_the_draw() {
        let all = Points::new((0..100).map(|value| value as f32).collect(), 1);
        let weights: Vec<f32> = (0..100).map(|row| (row % 2) as f32).collect();
        let odd = all.select(&(1..100).step_by(2).collect::<Vec<_>>());
        let draw = |block: Block<'_>| Sample::draw(&block, 10, &mut random_stream(1, 0)).unwrap();
        let weighted = draw(all.block().weighted(Some(&weights)));
        assert_eq!(weighted.points, draw(odd.block()).points);
        assert_eq!(weighted.points, all.select(&weighted.rows));
        assert_eq!(weighted.weights, Some(vec![1.0; 10]));
    }
}
