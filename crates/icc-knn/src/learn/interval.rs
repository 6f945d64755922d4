//! The intervals of an amount, which held-out rows set.
//!
//! A Poisson regression on the size of their errors gives each row a spread. The errors in units of
//! that spread then give the ends, as in locally weighted conformal prediction (Lei et al. 2018).

use fknn::{Amounts, Curve, Embedding, Labelled, Link, Regression, Spread, Summand, Truth};
use icc_kernels::{Cells, Monitor, Points, order_by, weighted_mean};

use super::{HeldOut, fit::Task, knots::knots, scaled::Scaled};
use crate::{AmountScale, Result, inputs::Kind, model::Predictor};

/// A model keeps at most this many quantiles of the errors, evenly spaced in the log-odds of their shares.
const QUANTILES: usize = 200;
/// No spread is smaller than this share of the deviation of the scores, which is near their rounding.
const LEAST_SPREAD: f32 = 1e-5;

pub(super) struct Intervals {
    /// Its first coordinate is what the columns add to the logarithm of a spread.
    columns: Option<Embedding>,
    spread: Spread,
    scale: AmountScale,
    /// Those of the held-out rows.
    pub spreads: Vec<f32>,
}

impl Task<'_> {
    /// From the errors of the `held_out` answers or, with none to go by, from those of the mean. The spread follows the
    /// score and the first dense columns, which are of these `kinds`.
    pub fn intervals(
        &self,
        scaled: &Scaled,
        held_out: Option<&HeldOut>,
        kinds: &[Kind],
        monitor: &Monitor,
    ) -> Result<Intervals> {
        let by_mean = || {
            let all = self.examples.all_rows();
            (vec![f32::from(scaled.link.multiplies); all.len()], all)
        };
        let (answers, rows) = &held_out.map_or_else(by_mean, |it| {
            (it.memberships.values().to_vec(), it.rows.clone())
        });
        let weights = self.examples.weights_of(rows);
        let errors = Vec::from_iter(
            rows.iter()
                .zip(answers)
                .map(|(&row, answer)| scaled.values[row] - answer),
        );
        let mean_of = |values: &[f32], figure: fn(f32) -> f32| {
            weighted_mean(
                values
                    .iter()
                    .zip(&weights)
                    .map(|(&it, &weight)| (figure(it).into(), weight.into())),
            )
            .unwrap_or(0.0) as f32
        };
        let unit = mean_of(&errors, f32::abs).max(LEAST_SPREAD * scaled.deviation);
        let sizes = Vec::from_iter(errors.iter().map(|it| (it.abs() / unit).max(LEAST_SPREAD)));

        // The score joins the dense columns, and words play no part.
        let score_of = |answer: f32| {
            if scaled.link.multiplies {
                answer.ln()
            } else {
                answer
            }
        };
        let scores = Vec::from_iter(answers.iter().map(|&it| score_of(it)));
        let centre = mean_of(&scores, |it| it);
        let centred = Vec::from_iter(scores.iter().map(|it| (it - centre) / scaled.deviation));
        let all = self.columns.cells.block();
        let with_score = |(&row, score)| all.dense_row(row)[..kinds.len()].iter().chain([score]);
        let cells = Cells::from(Points::new(
            rows.iter()
                .zip(&centred)
                .flat_map(with_score)
                .copied()
                .collect(),
            kinds.len() + 1,
        ));
        let mut curves = Vec::from_iter(
            kinds
                .iter()
                .enumerate()
                .map(|(column, kind)| kind.zero_curve(column, 1)),
        );
        curves.push(Curve::number(kinds.len(), knots(&mut centred.clone()), 1));
        let link = Link {
            multiplies: true,
            least: 0.0,
            most: f32::MAX,
        };
        let dispersion = mean_of(&sizes, |it| (it - 1.0).powi(2)).max(0.1);
        let data = Labelled {
            cells: cells.block().weighted(Some(&weights)),
            truth: Truth::Amounts(Amounts {
                values: &sizes,
                link,
                dispersion,
            }),
            rows: &Vec::from_iter(0..rows.len()),
        };
        let fit = Regression::new(&curves, &[], &[0.0]).fit(data, monitor)?;
        let spread_of = |score: &f32| {
            (score + unit.ln())
                .clamp(-Spread::FARTHEST, Spread::FARTHEST)
                .exp()
        };
        let spreads = Vec::from_iter(fit.scores(cells.block())?.values().iter().map(spread_of));

        let (mut curves, none) = fit.embedding()?.into_parts();
        let of_score = curves.split_off(kinds.len()).remove(0);
        let ends = [f32::min, f32::max].map(|end| centred.iter().copied().fold(centred[0], end));
        let mut knots = [&ends, of_score.knots().unwrap_or_default()].concat();
        knots.sort_by(f32::total_cmp);
        knots.dedup_by(|next, kept| *next - *kept < 1e-3);
        let logarithm = |&knot: &f32| {
            let mut sum = [fit.intercepts()[0] + unit.ln()];
            of_score.add(knot, 1.0, &mut sum);
            sum[0]
        };
        let ratios = Vec::from_iter(
            errors
                .iter()
                .zip(&spreads)
                .map(|(error, spread)| error / spread),
        );
        let (shares, quantiles) = quantiles(&ratios, &weights);
        Ok(Intervals {
            columns: Embedding::with_sparse(curves, kinds.len(), none).ok(),
            spread: Spread {
                logarithms: knots.iter().map(logarithm).collect(),
                knots: knots
                    .iter()
                    .map(|it| centre + it * scaled.deviation)
                    .collect(),
            },
            scale: AmountScale {
                shares,
                quantiles,
                ..scaled.scale.clone()
            },
            spreads,
        })
    }
}

impl Intervals {
    /// Gives them to a `predictor` of the same amounts.
    pub fn join(&self, predictor: &mut Predictor) -> Result<()> {
        let end = predictor.blend.points().end;
        let own = predictor.embedding.iter().map(|embedding| Summand {
            embedding,
            from: 0..end + 1,
            to: 0,
            factor: 1.0,
        });
        let columns = self.columns.iter().map(|embedding| Summand {
            embedding,
            from: 0..1,
            to: end,
            factor: 1.0,
        });
        predictor.embedding = Some(Embedding::sum(&Vec::from_iter(own.chain(columns)))?);
        predictor.blend = predictor.blend.clone().with_spread(self.spread.clone())?;
        predictor.scale = Some(self.scale.clone());
        Ok(())
    }
}

/// Some rising shares, and the quantile of the `values` at each. A new value lies below the r-th of n with
/// the chance r / (n + 1).
fn quantiles(values: &[f32], weights: &[f32]) -> (Vec<f32>, Vec<f32>) {
    let total: f64 = weights.iter().copied().map(f64::from).sum();
    let one = weights.iter().map(|&it| f64::from(it).powi(2)).sum::<f64>() / total;
    let step = 2.0 * (total / one + 1.0).ln() / QUANTILES as f64;
    let (mut kept, mut passed, mut next) = (Vec::new(), 0.0, f64::MIN);
    for at in order_by(values.len(), |at| values[at].into()) {
        let weight = f64::from(weights[at]);
        let share = (passed + (weight + one) / 2.0) / (total + one);
        let log_odds = (share / (1.0 - share)).ln();
        if log_odds >= next {
            kept.push((share as f32, values[at]));
            next = log_odds + step;
        }
        passed += weight;
    }
    kept.into_iter().unzip()
}
