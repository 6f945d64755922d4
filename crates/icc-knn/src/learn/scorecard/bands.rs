//! How far a scorecard's points could be off, by the Laplace approximation.
//!
//! The terms of all columns are taken together, so columns that say the same thing widen each other's bands. The
//! penalties of the fit play no part, which errs on the wide side.

use fknn::Curve;
use icc_kernels::{Cells, Sample, random_stream};
use nalgebra::{DMatrix, DVector};

use super::straighten::Card;
use crate::{learn::fit::Task, model::Predictor};

const SAMPLE_ROWS: usize = 16_384;
/// Columns are taken together up to this many terms. Of a column with more, each term is taken alone.
const MOST_TERMS: usize = 600;
/// Before any row is seen, a term's points have this deviation. Among amounts, it is that of the scores.
const PRIOR_DEVIATION: f64 = 2.0;
const Z_95: f64 = 1.96;

impl Task<'_> {
    /// For each curve and row of its table, half the width of a 95% band. More than two classes have none.
    pub(super) fn margins(
        &self,
        card: &Card,
        predictor: &Predictor,
        cells: &Cells,
    ) -> Vec<Vec<f32>> {
        if card.intercepts.len() > 2 {
            return Vec::new();
        }
        let all = self.examples.all_rows();
        let rows = Sample::choose(&all, SAMPLE_ROWS, &mut random_stream(0, 0));
        let (sample, weights) = (cells.select(&rows), self.examples.weights_of(&rows));
        let [total, squares] = [1, 2].map(|power| {
            weights
                .iter()
                .map(|&it| f64::from(it).powi(power))
                .sum::<f64>()
        });
        let effective_rows = total * total / squares * all.len() as f64 / rows.len() as f64;
        let answers = predictor.votes(sample.block()).memberships;
        let facts = answers.iter().zip(&weights).map(|(answer, &weight)| {
            let share = f64::from(weight) / total;
            (
                share,
                effective_rows * share * f64::from(self.curvature(answer)),
            )
        });
        let (facts, precision) = (
            Vec::from_iter(facts),
            self.scaled
                .map_or(PRIOR_DEVIATION, |it| it.deviation.into())
                .powi(-2),
        );
        let (mut margins, mut rest) = (Vec::new(), &card.curves[..]);
        while !rest.is_empty() {
            let ends = rest.iter().scan(0, |end, it| {
                Some(std::mem::replace(end, *end + it.table().rows()) + it.table().rows())
            });
            let together = ends.take_while(|&end| end <= MOST_TERMS).count();
            let own = rest.split_off(..together.max(1)).unwrap_or_default();
            margins.extend(match together {
                0 => vec![alone(&own[0], &sample, &facts, precision)],
                _ => joint(own, &sample, &facts, precision),
            });
        }
        margins
    }
}

/// Each row has its share of the weight, and the curvature of its loss.
type Facts = [(f64, f64)];

fn alone(curve: &Curve, cells: &Cells, rows: &Facts, precision: f64) -> Vec<f32> {
    let mut curvatures = vec![precision; curve.table().rows()];
    for (row, (_, curvature)) in rows.iter().enumerate() {
        curve.terms(cells.block().dense_row(row)[curve.column], |term, _| {
            curvatures[term] += curvature
        });
    }
    curvatures
        .iter()
        .map(|it| (Z_95 / it.sqrt()) as f32)
        .collect()
}

fn joint(curves: &[Curve], cells: &Cells, rows: &Facts, precision: f64) -> Vec<Vec<f32>> {
    // The first term is the intercept.
    let starts = Vec::from_iter(curves.iter().scan(1, |end, it| {
        Some(std::mem::replace(end, *end + it.table().rows()))
    }));
    let count = 1 + curves.iter().map(|it| it.table().rows()).sum::<usize>();
    let (mut hessian, mut means) = (
        DMatrix::from_diagonal_element(count, count, precision),
        DVector::zeros(count),
    );
    let mut terms = Vec::new();
    for (row, &(share, curvature)) in rows.iter().enumerate() {
        terms.splice(.., [(0, 1.0)]);
        for (curve, start) in curves.iter().zip(&starts) {
            curve.terms(
                cells.block().dense_row(row)[curve.column],
                |term, weight| {
                    terms.extend((term > 0).then_some((start + term, f64::from(weight))));
                },
            );
        }
        for (at, &(a, weight)) in terms.iter().enumerate() {
            means[a] += share * weight;
            terms[at..]
                .iter()
                .for_each(|&(b, other)| hessian[(b, a)] += curvature * weight * other);
        }
    }
    let covariance = hessian.cholesky().map_or_else(
        || DMatrix::identity(count, count) / precision,
        |it| it.inverse(),
    );
    // Points are measured from their column's mean.
    let of_curve = |(curve, &start): (&Curve, &usize)| {
        let size = curve.table().rows();
        let (own, means) = (
            covariance.view((start, start), (size, size)),
            means.rows(start, size),
        );
        let with_mean = own * means;
        let variance =
            |term: usize| own[(term, term)] - 2.0 * with_mean[term] + with_mean.dot(&means);
        (0..size)
            .map(|term| (Z_95 * variance(term).max(0.0).sqrt()) as f32)
            .collect()
    };
    curves.iter().zip(&starts).map(of_curve).collect()
}
