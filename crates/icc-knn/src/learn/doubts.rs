//! Measures what the lack of a cell does to the answers, in columns where training never lacked one.

use std::f32::consts::FRAC_2_PI;

use fknn::{Additive, Votes, posterior};
use icc_kernels::{ABSENT, CellBlock, Cells, Points, log_loss};
use rayon::prelude::*;

use crate::{
    Doubt, Surrogate,
    encoding::Code,
    model::{Directed, Predictor},
};

/// All columns together take about this many answers,
const ANSWERS: usize = 4096;
/// and each a number of rows within these bounds.
const ROWS: (usize, usize) = (16, 256);
/// A column whose lack adds less than this to the log-loss needs no surrogate.
const LEAST_HARM: f64 = 0.01;
/// A surrogate is kept if it undoes this share of that harm.
const LEAST_REPAIR: f64 = 0.2;
/// The factors on the evidence that are tried fall from one by this ratio, so many times.
const FACTORS: (f32, usize) = (0.93, 80);

/// The doubts of a `predictor` that has none yet, from a shuffled sample of its training rows. A `directed` column
/// is no surrogate, as it would then move the answer through another.
pub(super) fn doubts(predictor: &Predictor, sample: &Cells, directed: &[Directed]) -> Vec<Doubt> {
    let (codes, model) = (predictor.encoding.codes(), predictor.additive());
    let is_number = |column: usize| matches!(codes[column], Code::Number(_));
    let has_blanks = |column: usize| predictor.known_blanks.binary_search(&column).is_ok();
    let mut columns = Vec::from_iter(0..predictor.dense_columns());
    let is_free = |column: usize| directed.iter().all(|it| it.column != column);
    let numbers = Vec::from_iter(
        columns
            .iter()
            .copied()
            .filter(|&it| is_number(it) && is_free(it)),
    );
    columns.retain(|&column| model.is_used(column) && !(is_number(column) && has_blanks(column)));

    let count = (ANSWERS / columns.len().max(1)).clamp(ROWS.0, ROWS.1);
    let rows = sample.block().slice(0..count.min(sample.rows()));
    let probe = Probe::new(predictor, &*model, rows);
    let doubt = |&column: &usize| {
        let (blank, new) = (|_: &[f32]| f32::NAN, |_: &[f32]| ABSENT);
        let lost = probe.temper(column, if is_number(column) { &blank } else { &new }, true);
        // A new text still has its words.
        let if_new = match codes[column].word_cells() {
            0 => lost.doubt,
            _ => probe.temper(column, &new, false).doubt,
        };
        let surrogate = || {
            let line = best_line(sample.block(), column, &numbers)?;
            let estimate = |row: &[f32]| line.intercept + line.slope * row[line.column];
            let Tempered { doubt, harm } = probe.temper(column, &estimate, true);
            (harm < (1.0 - LEAST_REPAIR) * lost.harm).then_some(Surrogate { doubt, ..line })
        };
        Doubt {
            column,
            if_new: if is_number(column) { 0.0 } else { if_new },
            if_blank: if has_blanks(column) { 0.0 } else { lost.doubt },
            surrogate: (is_number(column) && lost.harm > LEAST_HARM)
                .then(surrogate)
                .flatten(),
        }
    };
    let matters = |it: &Doubt| it.if_new + it.if_blank > 0.0 || it.surrogate.is_some();
    columns.par_iter().map(doubt).filter(matters).collect()
}

/// Rows, and what the model answers while they are whole.
struct Probe<'a> {
    predictor: &'a Predictor,
    model: &'a dyn Additive,
    rows: CellBlock<'a>,
    sums: Points,
    memberships: Points,
    /// The mean square of the spreads of amounts.
    squared_spread: f32,
}

struct Tempered {
    doubt: f32,
    /// The mean divergence from the answers for whole rows that remains.
    harm: f64,
}

impl<'a> Probe<'a> {
    fn new(predictor: &'a Predictor, model: &'a dyn Additive, rows: CellBlock<'a>) -> Self {
        let sums = model.sums(rows);
        let Votes {
            memberships,
            spreads,
            ..
        } = predictor.blend.answer(sums.block(), &[], f32::MAX);
        Self {
            predictor,
            model,
            rows,
            sums,
            memberships,
            squared_spread: spreads.iter().map(|it| it * it).sum::<f32>() / rows.rows() as f32,
        }
    }

    /// The doubt that brings the answers nearest to those for whole rows, when each row has another
    /// `cell` in a `column`. One that `is_blank` takes the column's derived cells with it.
    fn temper(&self, column: usize, cell: &dyn Fn(&[f32]) -> f32, is_blank: bool) -> Tempered {
        let (blend, mut sums) = (&self.predictor.blend, self.sums.clone());
        for at in 0..self.rows.rows() {
            let row = self.rows.dense_row(at);
            self.model
                .replace(column, [row[column], cell(row)], sums.row_mut(at));
            if is_blank {
                let (derived, sum) = (self.model.derived(column), sums.row_mut(at));
                self.model
                    .add_cells(derived.clone(), (self.rows, at), -1.0, sum);
                (derived.start..derived.end.min(row.len()))
                    .for_each(|part| self.model.add(part, f32::NAN, 1.0, sum));
            }
        }
        if blend.link().is_some() {
            let answers = blend.memberships(sums.block());
            let gaps = answers.values().iter().zip(self.memberships.values());
            let squares = gaps.map(|(a, b)| (a - b).powi(2)).sum::<f32>() / self.rows.rows() as f32;
            // A spread is a mean absolute error, which this gives if the gaps are normal.
            let doubt = FRAC_2_PI * squares;
            return Tempered {
                doubt,
                harm: f64::from(0.5 * (doubt / self.squared_spread).ln_1p()),
            };
        }
        let evidence = blend.evidence(sums.block());
        let factor = |step: usize| FACTORS.0.powi(step as i32);
        let answers = |step: usize| {
            let mut weaker = evidence.clone();
            (weaker.values_mut().iter_mut()).for_each(|it| *it *= factor(step));
            posterior(weaker, blend.log_priors())
        };
        // The divergence is convex in the factor, and this is its slope.
        let is_too_sure = |&step: &usize| {
            let answers = answers(step);
            let gaps = answers.values().iter().zip(self.memberships.values());
            let floor = blend.lead().floor();
            let slopes = gaps
                .zip(evidence.values())
                .map(|((a, b), it)| (a + floor - b) * it);
            slopes.sum::<f32>() > 1e-3 * self.rows.rows() as f32
        };
        let step = match is_too_sure(&0) {
            true => Vec::from_iter(0..FACTORS.1).partition_point(is_too_sure),
            false => 0,
        };
        let answers = answers(step);
        let pairs = answers.values().iter().zip(self.memberships.values());
        let pairs = pairs.filter(|(_, whole)| **whole > 1e-3);
        let harms =
            pairs.map(|(&own, &whole)| f64::from(whole) * (log_loss(own) - log_loss(whole)));
        Tempered {
            doubt: factor(step).powi(-2) - 1.0,
            harm: harms.sum::<f64>() / self.rows.rows() as f64,
        }
    }
}

/// The least-squares line of a `column` on the one of some `others` that explains most of it.
fn best_line(cells: CellBlock<'_>, column: usize, others: &[usize]) -> Option<Surrogate> {
    let line = |&other: &usize| {
        let pairs = (0..cells.rows())
            .map(|row| [other, column].map(|at| f64::from(cells.dense_row(row)[at])));
        let [mut count, mut x, mut y, mut xx, mut xy] = [0.0; 5];
        for [own_x, own_y] in pairs.filter(|[x, y]| (x + y).is_finite()) {
            (count, x, y) = (count + 1.0, x + own_x, y + own_y);
            (xx, xy) = (xx + own_x * own_x, xy + own_x * own_y);
        }
        let (spread, together) = (xx - x * x / count, xy - x * y / count);
        let slope = together / spread;
        let line = Surrogate {
            column: other,
            intercept: ((y - slope * x) / count) as f32,
            slope: slope as f32,
            doubt: 0.0,
        };
        (other != column && spread > 1e-9 * (1.0 + xx)).then_some((slope * together, line))
    };
    let lines = others.iter().filter_map(line);
    lines.max_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
}
