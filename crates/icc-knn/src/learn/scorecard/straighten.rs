//! Restates fitted points as a card: few straight pieces in each number's own units, and zero for an average row.

use fknn::{Curve, Regression};
use icc_kernels::{CellBlock, Cells, Points, Sample, is_blank, random_stream};
use rayon::prelude::*;

use crate::{
    Result,
    encoding::{Code, Encoding},
    learn::{fit::Task, knots::knots},
};

/// The points are restated on about this many rows.
const SAMPLE_ROWS: usize = 8192;
/// A knot is dropped while that costs less than this much log-likelihood,
const KNOT_COST: f64 = 0.25;
/// or while a number has more knots than this.
const MOST_KNOTS: usize = 24;
/// Knots that are nearer than this share of their size would be blurred by rounding.
const LEAST_GAP: f32 = 1e-4;

/// Points for each class, or for the amount.
pub(super) struct Card {
    pub intercepts: Vec<f32>,
    /// At least one. None has a line.
    pub curves: Vec<Curve>,
}

impl Task<'_> {
    /// A `fit` to some `rows`, as a card for the `cells` of a straightened `encoding`.
    pub(super) fn straighten(
        &self,
        fit: &Regression,
        encoding: &Encoding,
        cells: &Cells,
        rows: &[usize],
    ) -> Result<Card> {
        let sample = Sample::choose(rows, SAMPLE_ROWS, &mut random_stream(0, 0));
        let (bent, straight) = (self.columns.cells.select(&sample), cells.select(&sample));
        let answers = self
            .truth()
            .answers(fit.scores(bent.block())?, &vec![0.0; self.log_priors.len()]);
        let weights = self.examples.weights_of(&sample);
        let all = rows.len() as f32 / weights.iter().sum::<f32>();
        let curvatures = Vec::from_iter(
            answers
                .iter()
                .zip(&weights)
                .map(|(own, weight)| all * weight * self.curvature(own)),
        );

        let (outputs, classes) = (self.log_priors.len(), fit.classes());
        let restate = |curve: &Curve| {
            let points_at = |cell: f32| {
                let mut points = vec![0.0; outputs];
                curve.add(cell, 1.0, &mut points[classes.clone()]);
                points
            };
            let column = Vec::from_iter(
                (0..sample.len()).map(|row| straight.block().dense_row(row)[curve.column]),
            );
            let (mut table, mut kept) = (Points::zeros(1, outputs), None);
            table.push(&points_at(f32::NAN));
            if let (Code::Number(from), Code::Number(to)) = (
                &self.encoding.codes()[curve.column],
                &encoding.codes()[curve.column],
            ) {
                let mut candidates = [knots(&mut column.clone()), outer_knots(&column)].concat();
                candidates.sort_by(f32::total_cmp);
                candidates.dedup_by(|next, kept| *next - *kept <= LEAST_GAP * kept.abs().max(1e-6));
                // A curve needs two knots, even if the column has only one number.
                while candidates.len() < 2 {
                    candidates.push(candidates.last().map_or(0.0, |it| it + it.abs().max(1.0)));
                }
                let heights = Vec::from_iter(
                    candidates
                        .iter()
                        .map(|&it| points_at(from.encode(to.decode(it)))),
                );
                let places = few_knots(
                    &candidates,
                    &heights,
                    column.iter().copied().zip(curvatures.iter().copied()),
                );
                places.iter().for_each(|&at| table.push(&heights[at]));
                kept = Some(places.iter().map(|&at| candidates[at]).collect());
            }
            let others = if kept.is_some() {
                curve.words().collect()
            } else {
                Vec::from_iter(curve.values())
            };
            for vector in others {
                table.push(&[&vec![0.0; classes.start], &vector[..classes.len()]].concat());
            }
            centred(
                Curve::from_table(curve.column, kept, table),
                straight.block().weighted(Some(&weights)),
            )
        };
        let restated = Vec::from_par_iter(fit.embedding()?.curves().par_iter().map(restate));
        let (mut intercepts, mut curves) = (fit.intercepts(), Vec::new());
        for (curve, mean) in restated {
            intercepts
                .iter_mut()
                .zip(mean)
                .for_each(|(all, own)| *all += own);
            curves.push(curve);
        }
        let first = curves[0].clone();
        curves.retain(|it| it.table().values().iter().any(|points| points.abs() > 1e-6));
        curves.extend(curves.is_empty().then_some(first));
        Ok(Card { intercepts, curves })
    }

    /// The second derivative of a row's loss by its score, given its answer. Among classes it is the mean over the free ones.
    pub(super) fn curvature(&self, answer: &[f32]) -> f32 {
        match self.scaled {
            Some(scaled) => scaled.link.variance(answer[0]) / scaled.dispersion,
            None => answer.iter().map(|it| it * (1.0 - it)).sum::<f32>() / answer.len() as f32,
        }
    }
}

/// The ends of some `cells`, and ever rarer quantiles towards them, where a tail that was pulled in bends most.
fn outer_knots(cells: &[f32]) -> Vec<f32> {
    let mut sorted = Vec::from_iter(cells.iter().copied().filter(|it| it.is_finite()));
    sorted.sort_unstable_by(f32::total_cmp);
    let ranks = (6..16)
        .map(|halvings| sorted.len() >> halvings)
        .filter(|_| !sorted.is_empty());
    ranks
        .flat_map(|rank| [sorted[rank], sorted[sorted.len() - 1 - rank]])
        .collect()
}

/// The places of those `knots` that are worth keeping, at least two. The curve has these `heights` at them, and each of some
/// `rows` has its cell and the curvature of its loss.
fn few_knots(
    knots: &[f32],
    heights: &[Vec<f32>],
    rows: impl Iterator<Item = (f32, f32)>,
) -> Vec<usize> {
    let mut masses = vec![0.0; knots.len()];
    let halves = Vec::from_iter(knots.windows(2).map(|it| it[0].midpoint(it[1])));
    for (cell, curvature) in rows.filter(|it| it.0.is_finite()) {
        masses[halves.partition_point(|&it| it < cell)] += f64::from(curvature);
    }
    // Of the knots strictly between two that are kept. Past the outer ones, the curve is level.
    let cost = |before: Option<usize>, after: Option<usize>| -> f64 {
        let (low, high) = (before.or(after).unwrap_or(0), after.or(before).unwrap_or(0));
        let of_knot = |at: usize| {
            let part = if low < high {
                (knots[at] - knots[low]) / (knots[high] - knots[low])
            } else {
                0.0
            };
            let gap = |class: usize| {
                heights[low][class] + part * (heights[high][class] - heights[low][class])
                    - heights[at][class]
            };
            0.5 * masses[at]
                * (0..heights[at].len())
                    .map(|class| f64::from(gap(class)).powi(2))
                    .sum::<f64>()
        };
        (before.map_or(0, |it| it + 1)..after.unwrap_or(knots.len()))
            .map(of_knot)
            .sum()
    };
    let mut kept = Vec::from_iter(0..knots.len());
    while kept.len() > 2 {
        let rise = |at: usize| {
            let (before, own, after) = (
                at.checked_sub(1).map(|it| kept[it]),
                Some(kept[at]),
                kept.get(at + 1).copied(),
            );
            (
                at,
                cost(before, after) - cost(before, own) - cost(own, after),
            )
        };
        match (0..kept.len()).map(rise).min_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((at, rise)) if rise < KNOT_COST || kept.len() > MOST_KNOTS => kept.remove(at),
            _ => break,
        };
    }
    kept
}

/// The curve less its mean over some `rows`, and that mean. A blank that none of them has then gets no points.
fn centred(curve: Curve, rows: CellBlock<'_>) -> (Curve, Vec<f32>) {
    let (mut table, cell) = (curve.table().clone(), |row: usize| {
        rows.dense_row(row)[curve.column]
    });
    let mut points = Points::zeros(rows.rows(), table.columns());
    (0..rows.rows()).for_each(|row| curve.add(cell(row), 1.0, points.row_mut(row)));
    let mean = Vec::from_iter(
        points
            .block()
            .weighted(rows.weights())
            .means()
            .iter()
            .map(|&it| it as f32),
    );
    (1..table.rows()).for_each(|row| {
        table
            .row_mut(row)
            .iter_mut()
            .zip(&mean)
            .for_each(|(it, mean)| *it -= mean)
    });
    let mut curve = Curve::from_table(curve.column, curve.knots().map(<[f32]>::to_vec), table);
    if !(0..rows.rows()).any(|row| is_blank(rows.dense_row(row)[curve.column])) {
        curve.blank_mut().fill(0.0);
    }
    (curve, mean)
}
