//! What each column does to the vote. A row's place is a sum, so trying another value of one
//! column costs two additions and a vote.

use std::ops::Range;

use icc_kernels::{ABSENT, Block, CellBlock, Points, Random};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::{Blend, Curve, Embedding};

/// Curves may be dropped if they reach no farther than this part of the longest. A rare category may be in no row seen.
const NEGLIGIBLE_REACH: f32 = 0.05;

/// A classifier that votes on a sum of one vector per column.
pub trait Additive: Sync {
    /// The length of a vector.
    fn width(&self) -> usize;

    /// Whether a column ever adds anything.
    fn is_used(&self, column: usize) -> bool;

    /// The columns whose cells are derived from this one's, and change with it.
    fn derived(&self, _column: usize) -> Range<usize> {
        0..0
    }

    /// Adds a multiple of the vector of one cell.
    fn add(&self, column: usize, cell: f32, factor: f32, sum: &mut [f32]);

    /// The memberships of some sums.
    fn memberships(&self, sums: Block<'_>) -> Points;

    /// The sum of each row of cells.
    fn sums(&self, cells: CellBlock<'_>) -> Points {
        let mut sums = Points::zeros(cells.rows(), self.width());
        for row in 0..cells.rows() {
            (cells.row(row))
                .for_each(|(column, cell)| self.add(column, cell, 1.0, sums.row_mut(row)));
        }
        sums
    }

    /// Turns a sum with the cell `from` into the sum with the cell `to`.
    fn replace(&self, column: usize, [from, to]: [f32; 2], sum: &mut [f32]) {
        self.add(column, from, -1.0, sum);
        self.add(column, to, 1.0, sum);
    }

    /// Adds a multiple of the vectors of the cells that a `row` has in some `columns`.
    fn add_cells(
        &self,
        columns: Range<usize>,
        (cells, row): (CellBlock<'_>, usize),
        factor: f32,
        sum: &mut [f32],
    ) {
        if !columns.is_empty() {
            let own = cells.row(row).filter(|it| columns.contains(&it.0));
            own.for_each(|(column, cell)| self.add(column, cell, factor, sum));
        }
    }
}

/// How much the weighted sum of some rows' log-loss grows when a column is shuffled.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LossIncrease {
    /// Added up over all shuffles.
    pub sum: f64,
    /// The variance that the draw of the rows gives that sum.
    pub variance: f64,
}

/// A row, its cell and the cell that a shuffle gives it.
type Swap = (usize, [f32; 2]);

/// Rows of cells with their sums, in which one column at a time is changed.
pub struct Varied<'a> {
    model: &'a dyn Additive,
    cells: CellBlock<'a>,
    sums: Points,
}

impl<'a> Varied<'a> {
    /// There must be at least one row.
    pub fn new(model: &'a dyn Additive, cells: CellBlock<'a>) -> Self {
        let sums = model.sums(cells);
        Self { model, cells, sums }
    }

    /// For each of the first so many `columns`, the harm of so many `shuffles` (Breiman's permutation
    /// importance). `loss` is given a row and its answer.
    pub fn loss_increases(
        &self,
        columns: usize,
        loss: &(dyn Fn(usize, &[f32]) -> f64 + Sync),
        shuffles: usize,
        random: &mut Random,
    ) -> Vec<LossIncrease> {
        let (model, cells) = (self.model, self.cells);
        let before = model.memberships(self.sums.block());
        let before = Vec::from_iter(before.iter().enumerate().map(|(row, it)| loss(row, it)));
        let mut order = Vec::from_iter(0..cells.rows());
        let shuffled = |_| {
            order.shuffle(random);
            order.clone()
        };
        let orders = Vec::from_iter((0..shuffles).map(shuffled));
        let stored = cells
            .sparse()
            .filter(|_| columns > cells.dense_columns())
            .map(|it| it.transposed());
        let increase = |column: usize| {
            let (mut changed, mut sums) = (Vec::new(), Points::zeros(0, model.width()));
            for order in orders.iter().filter(|_| model.is_used(column)) {
                let swaps = match (column.checked_sub(cells.dense_columns()), &stored) {
                    (Some(at), Some(stored)) => sparse_swaps(stored.block().row(at), order),
                    _ => self.dense_swaps(column, order),
                };
                for (row, swap) in swaps {
                    sums.push(self.sums.row(row));
                    let sum = sums.row_mut(changed.len());
                    model.replace(column, swap, sum);
                    model.add_cells(model.derived(column), (cells, row), -1.0, sum);
                    model.add_cells(model.derived(column), (cells, order[row]), 1.0, sum);
                    changed.push(row);
                }
            }
            let after = model.memberships(sums.block());
            let of_row = |(row, after): (usize, &[f32])| {
                (
                    row,
                    f64::from(cells.weight(row)) * (loss(row, after) - before[row]),
                )
            };
            let mut increases = Vec::from_iter(changed.into_iter().zip(after.iter()).map(of_row));
            increases.sort_by_key(|&(row, _)| row);
            let (mut sum, mut squares) = (0.0, 0.0);
            for own in increases.chunk_by(|a, b| a.0 == b.0) {
                let own: f64 = own.iter().map(|it| it.1).sum();
                (sum, squares) = (sum + own, squares + own * own);
            }
            let variance = squares - sum * sum / cells.rows() as f64;
            LossIncrease { sum, variance }
        };
        (0..columns).into_par_iter().map(increase).collect()
    }

    /// Each row takes the cell of its entry in `donors`.
    fn dense_swaps(&self, column: usize, donors: &[usize]) -> Vec<Swap> {
        let cell = |row: usize| self.cells.dense_row(row)[column];
        let swaps = (0..)
            .zip(donors)
            .map(|(row, &donor)| (row, [cell(row), cell(donor)]));
        let has_derived = !self.model.derived(column).is_empty();
        Vec::from_iter(
            swaps.filter(|(_, [own, new])| has_derived || own.to_bits() != new.to_bits()),
        )
    }

    /// The rows' mean memberships if all had this `cell` in `column` (partial dependence). Derived
    /// cells stay as they are.
    pub fn mean_memberships(&self, column: usize, cell: f32) -> Vec<f32> {
        self.means(|row, sum| {
            self.model
                .replace(column, [self.cells.cell(row, column), cell], sum)
        })
    }

    /// The same if all had the cell and the derived cells that a `row` of some `others` has.
    pub fn mean_memberships_like(
        &self,
        column: usize,
        others: CellBlock<'_>,
        row: usize,
    ) -> Vec<f32> {
        let mut vector = vec![0.0; self.model.width()];
        let places = || [column..column + 1, self.model.derived(column)];
        for places in places() {
            self.model
                .add_cells(places, (others, row), 1.0, &mut vector);
        }
        self.means(|row, sum| {
            for places in places() {
                self.model.add_cells(places, (self.cells, row), -1.0, sum);
            }
            sum.iter_mut().zip(&vector).for_each(|(sum, it)| *sum += it);
        })
    }

    fn means(&self, change: impl Fn(usize, &mut [f32])) -> Vec<f32> {
        let mut sums = self.sums.clone();
        (0..self.cells.rows()).for_each(|row| change(row, sums.row_mut(row)));
        let memberships = self.model.memberships(sums.block());
        let means = memberships.block().weighted(self.cells.weights()).means();
        means.into_iter().map(|mean| mean as f32).collect()
    }
}

/// Each of a column's `stored` cells goes from its row to that row's entry in `receivers`, so the
/// rows that neither hold nor get one cost nothing.
fn sparse_swaps(stored: &[(u32, f32)], receivers: &[usize]) -> Vec<Swap> {
    let moves = |&(row, cell): &(u32, f32)| {
        [
            (row as usize, [cell, 0.0]),
            (receivers[row as usize], [0.0, cell]),
        ]
    };
    let mut swaps = Vec::from_iter(stored.iter().flat_map(moves));
    swaps.sort_by_key(|&(row, _)| row);
    swaps.dedup_by(|(row, [own, new]), (kept_row, kept)| {
        if row == kept_row {
            *kept = [kept[0] + *own, kept[1] + *new];
        }
        row == kept_row
    });
    swaps
}

impl Curve {
    /// Adds a multiple of one cell's vector to a place.
    #[inline]
    pub fn add(&self, cell: f32, factor: f32, place: &mut [f32]) {
        self.terms(cell, |row, weight| {
            (place.iter_mut().zip(self.table.row(row)))
                .for_each(|(sum, part)| *sum += factor * weight * part);
        });
    }

    /// Has `add` take each row of the [table](Self::table) that a cell adds, in order, with its weight.
    #[inline]
    pub fn terms(&self, cell: f32, mut add: impl FnMut(usize, f32)) {
        let value = |at: usize| crate::curve::FIRST_VALUE + at;
        match self.knots() {
            _ if cell == ABSENT => {}
            _ if cell.is_nan() => add(self.row_of_nan(cell), 1.0),
            None if (cell as usize) < self.values().len() => add(value(cell as usize), 1.0),
            None => {}
            Some(knots) => {
                add(crate::curve::LINE, cell);
                match knots.partition_point(|&knot| knot <= cell) {
                    _ if knots.is_empty() => {}
                    0 => add(value(0), 1.0),
                    above if above == knots.len() => add(value(above - 1), 1.0),
                    above => {
                        let passed = (cell - knots[above - 1]) / (knots[above] - knots[above - 1]);
                        add(value(above - 1), 1.0 - passed);
                        add(value(above), passed);
                    }
                }
            }
        }
    }

    /// A bound on the length of its vector for any category, or any number as large as in `cells`.
    fn reach(&self, cells: CellBlock<'_>) -> f32 {
        let length = |vector: &[f32]| vector.iter().map(|it| it * it).sum::<f32>().sqrt();
        let sizes = (0..cells.rows()).map(|row| cells.cell(row, self.column).abs());
        let largest = sizes.filter(|size| size.is_finite()).fold(1.0, f32::max);
        let others = self.table.iter().skip(crate::curve::BLANK).map(length);
        largest * length(self.line()) + others.fold(0.0, f32::max)
    }
}

impl Embedding {
    /// Drops the shortest curves, as long as no answer for some rows of `cells` moves by more than `tolerance`.
    pub fn without_negligible(self, blend: &Blend, cells: CellBlock<'_>, tolerance: f32) -> Self {
        let reaches = Vec::from_iter(self.curves.iter().map(|curve| curve.reach(cells)));
        let longest = reaches.iter().copied().fold(0.0, f32::max);
        let mut limits = reaches.clone();
        limits.retain(|&reach| reach < NEGLIGIBLE_REACH * longest);
        limits.sort_by(f32::total_cmp);
        if limits.is_empty() {
            return self;
        }
        let answers = |it: &Self| blend.memberships(it.places(cells).block());
        let whole = answers(&self);
        let harmless = |limit: f32| {
            let kept = self.curves.iter().zip(&reaches).filter(|it| *it.1 > limit);
            let kept = kept.map(|it| it.0.clone()).collect();
            let fewer =
                Self::with_sparse(kept, self.dense_columns(), self.sparse_lines.clone()).ok()?;
            let pairs = answers(&fewer)
                .into_values()
                .into_iter()
                .zip(whole.values());
            let change = pairs.map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
            (change <= tolerance).then_some(fewer)
        };
        let passed = limits.partition_point(|&limit| harmless(limit).is_some());
        let fewer = limits[..passed].last().and_then(|&limit| harmless(limit));
        fewer.unwrap_or(self)
    }
}
