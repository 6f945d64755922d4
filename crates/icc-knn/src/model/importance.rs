//! How much the answers suffer when a column is shuffled.

use std::borrow::Cow;

use fknn::{LossIncrease, Truth, Varied};
use icc_kernels::{Cells, Sample, random_stream};
use rayon::prelude::*;
use serde::Serialize;

use super::{Model, Predictor};

/// Shuffling all columns takes about this many votes,
const VOTES: usize = 1 << 18;
/// and each column a number of votes within these bounds.
const VOTES_PER_COLUMN: (usize, usize) = (64, 8192);
/// A model with several times this many prototypes gets as many times fewer votes.
const MANY_PROTOTYPES: usize = 512;
/// A row gains little from being shuffled more often.
const MOST_SHUFFLES: usize = 8;
/// An increase within this many standard errors counts as none. Larger ones shrink less and less, as in
/// Breiman's non-negative garrote.
const CHANCE: f64 = 1.5;
/// A model without a description shuffles about this many of its prototypes.
const PROTOTYPES_SHUFFLED: usize = 128;

/// The rows that were shuffled to find a model's [importance](Model::importance).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ImportanceBasis {
    /// Rows that were held out from models of the same recipe.
    HeldOutRows,
    /// The training rows, which were too few to hold any out.
    TrainingRows,
    /// The prototypes, as the model has no record of its training rows.
    Prototypes,
}

/// A predictor, and the rows that it is tested on.
pub(crate) struct FoldModel {
    pub predictor: Predictor,
    /// In rising order.
    pub test: Vec<usize>,
}

impl FoldModel {
    /// For want of held-out rows, one that is tested on all the `rows` that it knows.
    pub fn own(predictor: &Predictor, rows: usize) -> Self {
        Self {
            predictor: predictor.clone(),
            test: (0..rows).collect(),
        }
    }
}

/// Per column, the harm of shuffling it, as each of the `models` answers its rows of `cells`. There
/// is at least one model.
pub(crate) fn loss_increases(
    models: &[FoldModel],
    cells: &Cells,
    truth: Truth<'_>,
    weights: Option<&[f32]>,
) -> Vec<LossIncrease> {
    let first = &models[0].predictor;
    let all: usize = models.iter().map(|it| it.test.len()).sum();
    let votes = (VOTES
        / cells
            .block()
            .cells_per_row()
            .min(first.encoding.codes().len()))
    .clamp(VOTES_PER_COLUMN.0, VOTES_PER_COLUMN.1);
    // A vote by distances costs more, and the preset that has it trains more quickly.
    let by_distances = if first.embedding.is_none() { 4 } else { 1 };
    let prototypes = first
        .blend
        .votes()
        .iter()
        .map(|it| it.classifier.classes().len());
    let cost = by_distances * (prototypes.sum::<usize>() / MANY_PROTOTYPES).max(1);
    let votes = (votes / cost).max(VOTES_PER_COLUMN.0);
    let increases = |(at, FoldModel { predictor, test }): (usize, &FoldModel)| {
        let random = &mut random_stream(0, at as u64);
        let rows = Sample::choose(test, (test.len() * votes).div_ceil(all), random);
        let weights = weights.map(|all| Vec::from_iter(rows.iter().map(|&row| all[row])));
        let (model, cells) = (predictor.additive(), cells.select(&rows));
        let varied = Varied::new(&*model, cells.block().weighted(weights.as_deref()));
        varied.loss_increases(
            first.encoding.codes().len(),
            &|at, answer| truth.loss(rows[at], answer),
            (votes / all).clamp(1, MOST_SHUFFLES),
            random,
        )
    };
    let mut totals = vec![LossIncrease::default(); first.encoding.codes().len()];
    for own in Vec::from_par_iter(models.par_iter().enumerate().map(increases)) {
        for (total, own) in totals.iter_mut().zip(own) {
            total.sum += own.sum;
            total.variance += own.variance;
        }
    }
    totals
}

impl Predictor {
    /// Each column's share of those `increases`. A column that this predictor does not use has none.
    pub(crate) fn importance(&self, increases: &[LossIncrease]) -> Vec<f32> {
        let own = self.additive();
        let shrunk =
            |(column, it): (usize, &LossIncrease)| match it.sum > 0.0 && own.is_used(column) {
                true => (it.sum - CHANCE * CHANCE * it.variance / it.sum).max(0.0),
                false => 0.0,
            };
        let totals = Vec::from_iter(increases.iter().enumerate().map(shrunk));
        let sum = totals.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        totals.iter().map(|total| (total / sum) as f32).collect()
    }
}

impl Model {
    /// Each feature's share of the rise in loss when each in turn is shuffled. The shares add up
    /// to one, unless no shuffle does more harm than chance explains.
    pub fn importance(&self) -> Cow<'_, [f32]> {
        if let Some(description) = &self.parts.description {
            return Cow::Borrowed(&description.importance);
        }
        let (predictor, drawn) = (&self.parts.predictor, self.draw(PROTOTYPES_SHUFFLED));
        let labels = Vec::from_iter(drawn.iter().map(|&at| self.classifier().classes()[at]));
        let cells = predictor.completed(self.typical_cells(&drawn));
        let own = [FoldModel::own(predictor, cells.rows())];
        predictor
            .importance(&loss_increases(&own, &cells, Truth::Classes(&labels), None))
            .into()
    }

    /// What the importance was measured on.
    pub fn importance_basis(&self) -> ImportanceBasis {
        match &self.parts.description {
            Some(description) if description.is_held_out => ImportanceBasis::HeldOutRows,
            Some(_) => ImportanceBasis::TrainingRows,
            None => ImportanceBasis::Prototypes,
        }
    }
}
