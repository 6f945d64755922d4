//! The update of one column's curve.

use std::ops::Range;

use fearless_simd::{f32x16, prelude::*};
use fearless_simd_macros::simd;
use icc_kernels::{Points, TILE_ROWS, with_simd};

use super::{
    Hyperparameters,
    adam::{Adam, Step, Update},
    batch::Batch,
};
use crate::{
    ABSENT, Curve, LANES,
    curve::{BLANK, FIRST_VALUE, LINE},
};

/// A number's knots also move together, in hats around this many evenly spread ones.
const COARSE_KNOTS: usize = 7;

pub(super) struct CurveOptimiser {
    /// Laid out as the curve's table. Zero between steps.
    gradient: Points,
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
    /// Per fine knot, the coarse knot before it and its part of the way to the next.
    hats: Vec<(usize, f32)>,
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
        // Whether a row is new cannot be foreseen, so each is written and only a new one counted.
        lazy.drawn.resize(batches.len() * TILE_ROWS, (0, 0));
        let mut count = 0;
        for cells in batches.iter().flat_map(|batch| batch.cells.iter()) {
            let row = match cells[curve.column] {
                ABSENT => continue,
                cell if cell.is_nan() => BLANK,
                cell => FIRST_VALUE + cell as usize,
            };
            let visited = std::mem::replace(&mut lazy.visits[row].1, step.taken + 1);
            lazy.drawn[count] = (row, step.taken.wrapping_sub(visited));
            count += usize::from(visited <= step.taken);
        }
        lazy.drawn.truncate(count);
        with_simd!(_ => for at in 0..count {
            lazy.shrink(&mut curve.table, lazy.drawn[at].0);
        });
    }

    /// `at` is the curve's place in its embedding, and `width` a factor on the rates of its vectors.
    pub fn step(
        &mut self,
        curve: &mut Curve,
        at: usize,
        batches: &[Batch],
        settings: &Hyperparameters,
        width: f32,
        step: &Step,
    ) {
        let rate = settings.line_rate * width;
        with_simd!(simd => {
            add_gradient(simd, &mut self.gradient, at, batches);
            update(simd, self, &mut curve.table, settings, rate, step);
        });
    }

    pub fn finish(&mut self, curve: &mut Curve) {
        if let Kind::Category(lazy) = &mut self.kind {
            (0..curve.table.rows()).for_each(|row| lazy.shrink(&mut curve.table, row));
        }
    }
}

/// Adds the gradient for the table of the curve at place `at`.
#[simd]
pub(super) fn add_gradient<S: Simd>(simd: S, gradient: &mut Points, at: usize, batches: &[Batch]) {
    for batch in batches {
        batch.placer.lookups[at].scatter(simd, batch.loss.place_gradient.values(), gradient);
        add_scaled(
            simd,
            gradient.row_mut(LINE),
            batch.line_gradient.row(at),
            1.0,
        );
    }
}

#[simd]
fn update<S: Simd>(
    simd: S,
    optimiser: &mut CurveOptimiser,
    table: &mut Points,
    settings: &Hyperparameters,
    rate: f32,
    step: &Step,
) {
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
            moments.step(straight, table.values_mut(), gradient.values(), by);

            let coarse_by = step.update(
                rate * settings.coarse_rate,
                gain * step.kept(settings.coarse_decay),
            );
            let knots = span(FIRST_VALUE..rows);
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
        let hat = |knot: usize| {
            let position = (knot * gaps) as f32 / (knots - 1) as f32;
            let before = (position as usize).min(gaps - 1);
            (before, position - before as f32)
        };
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
            hats: (0..knots).filter(|_| knots > count).map(hat).collect(),
        }
    }

    #[inline(always)]
    fn collect_gradient<S: Simd>(&mut self, simd: S, fine: &Points) {
        self.gradient.values_mut().fill(0.0);
        for (row, &(before, part)) in (FIRST_VALUE..).zip(&self.hats) {
            add_scaled(
                simd,
                self.gradient.row_mut(before),
                fine.row(row),
                1.0 - part,
            );
            add_scaled(simd, self.gradient.row_mut(before + 1), fine.row(row), part);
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
        for (row, &(before, part)) in (FIRST_VALUE..).zip(&self.hats) {
            let vector = table.row_mut(row);
            add_scaled(simd, vector, self.changes.row(before), 1.0 - part);
            add_scaled(simd, vector, self.changes.row(before + 1), part);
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
