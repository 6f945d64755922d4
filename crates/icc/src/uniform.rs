//! Points without structure, for comparison with the data.

use icc_kernels::{Interrupted, Points, Random, Source};
use rand::RngExt;

/// The range of each column, over the rows of positive weight.
pub(crate) struct BoundingBox {
    ranges: Vec<(f32, f32)>,
    /// The number of such rows.
    pub rows: usize,
}

impl BoundingBox {
    pub fn of(points: &dyn Source) -> Result<Self, Interrupted> {
        let (mut ranges, mut rows) = (vec![(f32::MAX, f32::MIN); points.columns()], 0);
        points.scan(&mut |block| {
            for row in (0..block.rows()).filter(|&row| block.weight(row) > 0.0) {
                rows += 1;
                for ((low, high), &value) in ranges.iter_mut().zip(block.row(row)) {
                    (*low, *high) = (low.min(value), high.max(value));
                }
            }
            Ok(())
        })?;
        Ok(Self { ranges, rows })
    }

    /// The number of columns that vary.
    pub fn dimensions(&self) -> usize {
        self.ranges.iter().filter(|(low, high)| low < high).count()
    }

    pub fn uniform_points(&self, rows: usize, random: &mut Random) -> Points {
        let ranges = self.ranges.iter().cycle().take(rows * self.ranges.len());
        let values = ranges.map(|(low, high)| low + (high - low) * random.random::<f32>());
        Points::new(values.collect(), self.ranges.len())
    }
}
