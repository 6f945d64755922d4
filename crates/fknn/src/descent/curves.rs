//! The update of one column's curve.

use std::ops::Range;

use fearless_simd::{f32x16, prelude::*};
use fearless_simd_macros::simd;
use icc_kernels::{Points, with_simd};

use super::{
    Hyperparameters,
    adam::{Adam, Step, Update},
    batch::Batch,
};
use crate::{
    ABSENT, Curve, LANES,
    curve::{BLANK, FIRST_VALUE, LINE},
    lookup::scatter,
};

/// A number's knots also move together, in hats around this many evenly spread ones.
const COARSE_KNOTS: usize = 7;
/// Updating a table of this many rows whole is quicker than finding the rows that a step drew.
const FEW_CATEGORIES: usize = 16;

pub(super) struct CurveOptimiser {
    /// Laid out as the curve's table. Zero between steps.
    pub gradient: Points,
    moments: Adam,
    gain: Adam,
    has_seen_blank: bool,
    kind: Kind,
}

enum Kind {
    Number(Coarse),
    Category(Lazy),
}

/// Changes on coarse knots, which are spread over the fine ones.
struct Coarse {
    gradient: Points,
    values: Points,
    changes: Points,
    moments: Adam,
    /// Per gap between coarse knots, the table's rows in it and their parts of the way across.
    hats: Vec<Vec<(usize, f32)>>,
}

/// A category is visited only in the steps that draw it, so a step's cost does not grow with the
/// number of categories.
struct Lazy {
    /// The logarithm of all shrinking so far.
    log_scale: f64,
    /// Per row of the table, that and the number of steps at its last visit.
    visits: Vec<(f64, usize)>,
    /// The rows that this step drew, each with the number of steps that it sat out.
    drawn: Vec<(usize, usize)>,
}

impl CurveOptimiser {
    pub fn new(curve: &Curve) -> Self {
        let (rows, dimensions) = (curve.table.rows(), curve.table.columns());
        Self {
            gradient: Points::zeros(rows, dimensions),
            moments: Adam::new(rows * dimensions),
            gain: Adam::new(1),
            has_seen_blank: false,
            kind: match curve.knots() {
                Some(knots) => Kind::Number(Coarse::new(knots.len(), &curve.table)),
                None => Kind::Category(Lazy {
                    log_scale: 0.0,
                    visits: vec![(0.0, 0); rows],
                    drawn: Vec::new(),
                }),
            },
        }
    }

    /// Gives the categories of these rows the shrinking that they are owed.
    pub fn catch_up(&mut self, curve: &mut Curve, batches: &[Batch], step: &Step) {
        let Kind::Category(lazy) = &mut self.kind else {
            return;
        };
        lazy.drawn.clear();
        let mut visit = |row: usize| {
            if lazy.visits[row].1 <= step.taken {
                lazy.drawn.push((row, step.taken - lazy.visits[row].1));
                lazy.visits[row].1 = step.taken + 1;
            }
        };
        if curve.table.rows() <= FEW_CATEGORIES {
            (BLANK..curve.table.rows()).for_each(visit);
        } else {
            for cells in batches.iter().flat_map(|batch| batch.dense.iter()) {
                match cells[curve.column] {
                    ABSENT => {}
                    cell if cell.is_nan() => visit(BLANK),
                    cell => visit(FIRST_VALUE + cell as usize),
                }
            }
        }
        with_simd!(_ => for at in 0..lazy.drawn.len() {
            lazy.shrink(&mut curve.table, lazy.drawn[at].0);
        });
    }

    /// Follows the gradient and clears it.
    pub fn step(&mut self, curve: &mut Curve, settings: &Hyperparameters, step: &Step) {
        with_simd!(simd => update(simd, self, curve, settings, step));
    }

    pub fn finish(&mut self, curve: &mut Curve) {
        if let Kind::Category(lazy) = &mut self.kind {
            (0..curve.table.rows()).for_each(|row| lazy.shrink(&mut curve.table, row));
        }
    }
}

/// Adds what the batches found to the gradient of each curve, from the `first` of the embedding on.
#[simd]
pub(super) fn add_gradients<S: Simd>(
    simd: S,
    optimisers: &mut [CurveOptimiser],
    first: usize,
    batches: &[Batch],
) {
    for batch in batches {
        let gradients = optimisers.iter_mut().map(|it| &mut it.gradient);
        scatter(
            simd,
            batch.placer.lookups[first..].iter().zip(gradients),
            &batch.loss.place_gradient,
        );
        for (at, optimiser) in (first..).zip(&mut *optimisers) {
            add_scaled(
                simd,
                optimiser.gradient.row_mut(LINE),
                batch.line_gradient.row(at),
                1.0,
            );
        }
    }
}

#[simd]
fn update<S: Simd>(
    simd: S,
    optimiser: &mut CurveOptimiser,
    curve: &mut Curve,
    settings: &Hyperparameters,
    step: &Step,
) {
    let (first_word, table, rate) = (curve.first_word(), &mut curve.table, settings.line_rate);
    let CurveOptimiser {
        gradient,
        moments,
        gain,
        has_seen_blank,
        kind,
    } = optimiser;
    let (rows, dimensions) = (table.rows(), table.columns());
    let span = |rows: Range<usize>| rows.start * dimensions..rows.end * dimensions;
    // The gain multiplies the whole table, so its derivative is the table's product with its gradient.
    let mut gain = |derivative: f32| {
        let by = step.update(settings.gain_rate, 1.0);
        1.0 + gain
            .change(derivative + settings.gain_penalty, by)
            .max(-0.5)
    };
    match kind {
        Kind::Number(coarse) => {
            let gain = gain(dot(simd, table.values(), gradient.values()));
            *has_seen_blank |= dot(simd, gradient.row(BLANK), gradient.row(BLANK)) > 0.0;
            let straight = span(LINE..BLANK + usize::from(*has_seen_blank));
            let by = step.update(rate, gain * step.kept(settings.line_decay));
            for own in [straight, span(first_word..rows)] {
                moments.step(own, table.values_mut(), gradient.values(), by);
            }

            let coarse_by = step.update(
                rate * settings.coarse_rate,
                gain * step.kept(settings.coarse_decay),
            );
            let knots = span(FIRST_VALUE..first_word);
            if coarse.hats.is_empty() {
                moments.step(knots, table.values_mut(), gradient.values(), coarse_by);
            } else {
                coarse.collect_gradient(simd, gradient);
                let kept = gain * step.kept(settings.fine_decay);
                let by = step.update(rate * settings.fine_rate, kept);
                moments.step(knots, table.values_mut(), gradient.values(), by);
                coarse.step(simd, table, kept, coarse_by);
            }
            gradient.values_mut().fill(0.0);
        }
        Kind::Category(lazy) => {
            let mut derivative = 0.0;
            for &(row, idle) in &lazy.drawn {
                derivative += dot(simd, table.row(row), gradient.row(row));
                let by = step.update_after(idle, rate * settings.category_rate);
                moments.step(
                    span(row..row + 1),
                    table.values_mut(),
                    gradient.values(),
                    by,
                );
                gradient.row_mut(row).fill(0.0);
            }
            let kept = gain(derivative) * step.kept(settings.category_decay);
            lazy.log_scale += f64::from(kept.max(f32::MIN_POSITIVE).ln());
        }
    }
}

impl Coarse {
    fn new(knots: usize, table: &Points) -> Self {
        let (count, gaps, dimensions) = (COARSE_KNOTS, COARSE_KNOTS - 1, table.columns());
        let mut hats = vec![Vec::new(); if knots > count { gaps } else { 0 }];
        for knot in (0..knots).filter(|_| knots > count) {
            let position = (knot * gaps) as f32 / (knots - 1) as f32;
            let before = (position as usize).min(gaps - 1);
            hats[before].push((FIRST_VALUE + knot, position - before as f32));
        }
        // A descent that resumes takes the coarse level from the fine knots nearest to its own.
        let nearest = |at: usize| FIRST_VALUE + (at * (knots - 1) + gaps / 2) / gaps;
        Self {
            gradient: Points::zeros(count, dimensions),
            values: match knots > count {
                true => table.select(&Vec::from_iter((0..count).map(nearest))),
                false => Points::zeros(count, dimensions),
            },
            changes: Points::zeros(count, dimensions),
            moments: Adam::new(count * dimensions),
            hats,
        }
    }

    #[inline(always)]
    fn collect_gradient<S: Simd>(&mut self, simd: S, fine: &Points) {
        let (width, fine) = (fine.columns() / LANES, fine.values().as_chunks().0);
        let coarse = self.gradient.values_mut().as_chunks_mut::<LANES>().0;
        for part in 0..width {
            let mut after = f32x16::splat(simd, 0.0);
            for (gap, hats) in self.hats.iter().enumerate() {
                let mut before = std::mem::replace(&mut after, f32x16::splat(simd, 0.0));
                for &(row, across) in hats {
                    let gradient = f32x16::load_array_ref(simd, &fine[row * width + part]);
                    before = gradient.mul_add(1.0 - across, before);
                    after = gradient.mul_add(across, after);
                }
                before.store_slice(&mut coarse[gap * width + part]);
            }
            after.store_slice(&mut coarse[self.hats.len() * width + part]);
        }
    }

    /// `table` holds the sum of both levels, and has just been multiplied by `kept`.
    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S, table: &mut Points, kept: f32, by: Update) {
        let (values, changes) = (self.values.values_mut(), self.changes.values_mut());
        changes.fill(0.0);
        add_scaled(simd, changes, values, -kept);
        (self.moments).step(0..values.len(), values, self.gradient.values(), by);
        add_scaled(simd, changes, values, 1.0);
        let (width, changes) = (table.columns() / LANES, changes.as_chunks().0);
        let table = table.values_mut().as_chunks_mut().0;
        for part in 0..width {
            for (gap, hats) in self.hats.iter().enumerate() {
                let before = f32x16::load_array_ref(simd, &changes[gap * width + part]);
                let rise =
                    f32x16::load_array_ref(simd, &changes[(gap + 1) * width + part]) - before;
                for &(row, across) in hats {
                    let vector = &mut table[row * width + part];
                    (f32x16::load_array_ref(simd, vector) + rise.mul_add(across, before))
                        .store_slice(vector);
                }
            }
        }
    }
}

impl Lazy {
    #[inline(always)]
    fn shrink(&mut self, table: &mut Points, row: usize) {
        let owed = self.log_scale - std::mem::replace(&mut self.visits[row].0, self.log_scale);
        // Zero keeps a vanishing vector out of the slow subnormal range.
        let factor = if owed > -30.0 {
            (owed as f32).exp()
        } else {
            0.0
        };
        (table.row_mut(row).iter_mut()).for_each(|value| *value *= factor);
    }
}

#[inline(always)]
fn dot<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f32 {
    let mut sum = f32x16::splat(simd, 0.0);
    for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks().0) {
        sum += f32x16::load_array_ref(simd, a) * f32x16::load_array_ref(simd, b);
    }
    sum.reduce_sum()
}

#[inline(always)]
fn add_scaled<S: Simd>(simd: S, totals: &mut [f32], parts: &[f32], factor: f32) {
    for (total, part) in (totals.as_chunks_mut::<LANES>().0.iter_mut()).zip(parts.as_chunks().0) {
        let before = f32x16::load_array_ref(simd, total);
        (f32x16::load_array_ref(simd, part).mul_add(factor, before)).store_slice(total);
    }
}
