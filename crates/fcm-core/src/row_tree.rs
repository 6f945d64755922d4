//! A k-d tree that finds the nearest of a set of rows.
//!
//! The tree is implicit: each range of rows is split at its middle one. Whole rows break ties along
//! the axis, so the search for one of the set's own rows goes straight to it, however wide they are.

use std::{cmp::Ordering, ops::Range};

use icc_kernels::{Block, Points, squared_distance};
use serde::{Deserialize, Serialize};

const LEAF_ROWS: usize = 16;
/// Rows from which a range's widest axis is judged.
const AXIS_ROWS: usize = 16;
const PARALLEL_ROWS: usize = 4096;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RowTree {
    rows: Points,
    /// For the middle row of each range, the column that splits it.
    axes: Vec<u32>,
}

impl RowTree {
    /// The tree, and the number of the row at each place in it.
    pub(crate) fn new(rows: Block<'_>) -> (Self, Vec<usize>) {
        let (mut order, mut axes): (Vec<usize>, _) =
            ((0..rows.rows()).collect(), vec![0; rows.rows()]);
        arrange(rows, &mut order, &mut axes);
        let rows = rows.select(&order);
        (Self { rows, axes }, order)
    }

    /// The place of the row nearest to `point`.
    pub(crate) fn nearest(&self, point: &[f32]) -> usize {
        let mut best = (0, f32::INFINITY);
        self.search(0..self.axes.len(), point, &mut best);
        best.0
    }

    pub(crate) fn has_shape(&self, rows: usize, columns: usize) -> bool {
        (self.rows.rows(), self.axes.len(), self.rows.columns()) == (rows, rows, columns)
            && rows > 0
            && self.axes.iter().all(|&axis| (axis as usize) < columns)
    }

    fn search(&self, range: Range<usize>, point: &[f32], best: &mut (usize, f32)) {
        let mut consider = |place: usize| {
            let distance = squared_distance(point, self.rows.row(place));
            if distance < best.1 {
                *best = (place, distance);
            }
        };
        if range.len() <= LEAF_ROWS {
            return range.for_each(consider);
        }
        let middle = range.start + range.len() / 2;
        consider(middle);
        let (split, axis) = (self.rows.row(middle), self.axes[middle] as usize);
        let (mut near, mut far) = (range.start..middle, middle + 1..range.end);
        if compare(point, split, axis).is_gt() {
            std::mem::swap(&mut near, &mut far);
        }
        self.search(near, point, best);
        if (point[axis] - split[axis]).powi(2) < best.1 {
            self.search(far, point, best);
        }
    }
}

fn compare(a: &[f32], b: &[f32], axis: usize) -> Ordering {
    (a[axis], a)
        .partial_cmp(&(b[axis], b))
        .unwrap_or(Ordering::Equal)
}

fn arrange(rows: Block<'_>, order: &mut [usize], axes: &mut [u32]) {
    if order.len() <= LEAF_ROWS {
        return;
    }
    let width = |axis: usize| {
        let values = order.iter().step_by(order.len() / AXIS_ROWS);
        let values = values.map(|&row| rows.row(row)[axis]);
        values.clone().fold(f32::MIN, f32::max) - values.fold(f32::MAX, f32::min)
    };
    let axis = crate::seeding::lowest((0..rows.columns()).map(|axis| -f64::from(width(axis))));
    let middle = order.len() / 2;
    axes[middle] = axis as u32;
    let by_axis = |&a: &usize, &b: &usize| compare(rows.row(a), rows.row(b), axis);
    let (low, _, high) = order.select_nth_unstable_by(middle, by_axis);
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
