//! A k-d tree that finds the nearest of a set of rows.
//!
//! The tree is implicit: each range of rows is split at its middle one. Whole rows break ties along
//! the axis, so the search for one of the set's own rows goes straight to it, however wide they are.

use std::{cmp::Ordering, hint::select_unpredictable, ops::Range, sync::OnceLock};

use icc_kernels::{Block, Points, partial_squared_distance};
use serde::{Deserialize, Serialize};

const LEAF_ROWS: usize = 16;
/// Rows from which a range's widest axis is judged.
const AXIS_ROWS: usize = 16;
const PARALLEL_ROWS: usize = 4096;

/// A row's value on the axis in hand, kept beside its number so that comparing stays in cache.
type Entry = (f32, u32);

/// Rows in the order of a k-d tree.
#[derive(Debug, Serialize, Deserialize)]
pub struct RowTree {
    rows: Points,
    /// For the middle row of each range, the column that splits it.
    axes: Vec<u32>,
    /// Each split's value and column again, packed so that they stay in cache. The halves of range
    /// `i` are ranges `2i + 1` and `2i + 2`.
    #[serde(skip)]
    splits: OnceLock<Vec<(f32, u32)>>,
}

impl PartialEq for RowTree {
    fn eq(&self, other: &Self) -> bool {
        (&self.rows, &self.axes) == (&other.rows, &other.axes)
    }
}

impl RowTree {
    /// The rows, and for the middle row of each range the column that splits it.
    pub fn parts(&self) -> (&Points, &[u32]) {
        (&self.rows, &self.axes)
    }

    /// The tree with these [parts](Self::parts), unchecked.
    pub fn from_parts(rows: Points, axes: Vec<u32>) -> Self {
        let splits = OnceLock::new();
        Self { rows, axes, splits }
    }

    /// The tree, and the number of the row at each place in it.
    pub(crate) fn new(rows: Block<'_>) -> (Self, Vec<usize>) {
        let mut entries: Vec<Entry> = (0..rows.rows()).map(|row| (0.0, row as u32)).collect();
        let mut axes = vec![0; rows.rows()];
        arrange(rows, &mut entries, &mut axes);
        let order: Vec<usize> = entries.iter().map(|entry| entry.1 as usize).collect();
        (Self::from_parts(rows.select(&order), axes), order)
    }

    /// The place of the row nearest to each of a few dozen `points`, in which NaN is a blank.
    ///
    /// Most often they are the set's own rows, so only those that meet no equal are searched for.
    pub(crate) fn nearest(&self, points: Block<'_>) -> Vec<usize> {
        let splits = self.splits.get_or_init(|| self.packed_splits());
        // All points go down a level at a time, which lets their reads from memory overlap.
        let mut nodes = vec![(0, 0..self.axes.len()); points.rows()];
        for _ in 0..(splits.len() + 1).ilog2() {
            let open = nodes.iter_mut().zip(points.iter());
            for ((node, range), point) in open.filter(|((_, range), _)| range.len() > LEAF_ROWS) {
                let (middle, (value, axis)) = (middle(range), splits[*node]);
                let side = compare(point[axis as usize], value, || {
                    (point, self.rows.row(middle))
                });
                let above = usize::from(side.is_gt());
                range.start = select_unpredictable(side.is_lt(), range.start, middle + above);
                range.end = select_unpredictable(
                    side.is_gt(),
                    range.end,
                    middle + usize::from(side.is_eq()),
                );
                *node = 2 * *node + 1 + above;
            }
        }
        let place = |((_, mut leaf), point): ((usize, Range<usize>), &[f32])| {
            leaf.find(|&place| self.rows.row(place) == point)
                .unwrap_or_else(|| {
                    let mut best = (0, f32::INFINITY);
                    self.search(0..self.axes.len(), point, &mut best);
                    best.0
                })
        };
        nodes.into_iter().zip(points.iter()).map(place).collect()
    }

    fn packed_splits(&self) -> Vec<(f32, u32)> {
        let root = 0..self.axes.len();
        let (mut splits, mut level) = (Vec::new(), vec![root]);
        while level.iter().any(|range| range.len() > LEAF_ROWS) {
            splits.extend(level.iter().map(|range| {
                let axis = self.axes[middle(range)];
                (self.rows.row(middle(range))[axis as usize], axis)
            }));
            let halves =
                |range: &Range<usize>| [range.start..middle(range), middle(range) + 1..range.end];
            level = level.iter().flat_map(halves).collect();
        }
        splits
    }

    pub(crate) fn has_shape(&self, rows: usize, columns: usize) -> bool {
        (self.rows.rows(), self.axes.len(), self.rows.columns()) == (rows, rows, columns)
            && rows > 0
            && self.axes.iter().all(|&axis| (axis as usize) < columns)
    }

    fn search(&self, range: Range<usize>, point: &[f32], best: &mut (usize, f32)) {
        let mut consider = |place: usize| {
            let distance = partial_squared_distance(point, self.rows.row(place));
            if distance < best.1 {
                *best = (place, distance);
            }
        };
        if range.len() <= LEAF_ROWS {
            return range.for_each(consider);
        }
        let middle = middle(&range);
        consider(middle);
        let (split, axis) = (self.rows.row(middle), self.axes[middle] as usize);
        let (mut near, mut far) = (range.start..middle, middle + 1..range.end);
        if compare(point[axis], split[axis], || (point, split)).is_gt() {
            std::mem::swap(&mut near, &mut far);
        }
        self.search(near, point, best);
        // A blank is on both sides, and `max` takes its NaN to zero.
        if (point[axis] - split[axis]).powi(2).max(0.0) < best.1 {
            self.search(far, point, best);
        }
    }
}

fn middle(range: &Range<usize>) -> usize {
    range.start + range.len() / 2
}

/// Orders two rows by their values on an axis. Only a tie reads the `rows` themselves.
#[inline]
fn compare<'a>(a: f32, b: f32, rows: impl Fn() -> (&'a [f32], &'a [f32])) -> Ordering {
    if a == b {
        let (a, b) = rows();
        a.partial_cmp(b).unwrap_or(Ordering::Equal)
    } else {
        a.total_cmp(&b)
    }
}

fn arrange(rows: Block<'_>, entries: &mut [Entry], axes: &mut [u32]) {
    if entries.len() <= LEAF_ROWS {
        return;
    }
    let row = |entry: &Entry| rows.row(entry.1 as usize);
    let width = |axis: usize| {
        let values = entries.iter().step_by(entries.len() / AXIS_ROWS);
        let values = values.map(|entry| row(entry)[axis]);
        values.clone().fold(f32::MIN, f32::max) - values.fold(f32::MAX, f32::min)
    };
    let axis = crate::seeding::lowest((0..rows.columns()).map(|axis| -f64::from(width(axis))));
    let middle = entries.len() / 2;
    axes[middle] = axis as u32;
    entries
        .iter_mut()
        .for_each(|entry| entry.0 = row(entry)[axis]);
    let by_axis = |a: &Entry, b: &Entry| compare(a.0, b.0, || (row(a), row(b)));
    let (low, _, high) = entries.select_nth_unstable_by(middle, by_axis);
    let (low_axes, high_axes) = axes.split_at_mut(middle);
    let mut low = || arrange(rows, low, low_axes);
    let mut high = || arrange(rows, high, &mut high_axes[1..]);
    if middle < PARALLEL_ROWS {
        low();
        high();
    } else {
        rayon::join(low, high);
    }
}

#[cfg(test)]
mod tests {
    use icc_kernels::random_stream;
    use rand::RngExt;

    use super::*;

    #[test]
    fn the_tree_finds_what_a_plain_search_does() {
        let mut random = random_stream(1, 0);
        for (rows, columns, levels) in [(1, 1, 5), (17, 2, 3), (300, 3, 4), (700, 6, 1000)] {
            // Few levels make ties and repeated rows.
            let values = (0..2 * rows * columns).map(|_| random.random_range(0..levels) as f32);
            let points = Points::new(values.collect(), columns);
            let own = points.block().slice(0..rows);
            let (tree, order) = RowTree::new(own);
            for (point, place) in points.iter().zip(tree.nearest(points.block())) {
                let distance = |row| icc_kernels::squared_distance(point, row);
                let least = own.iter().map(distance).fold(f32::INFINITY, f32::min);
                assert_eq!(distance(own.row(order[place])), least);
            }
        }
    }
}
