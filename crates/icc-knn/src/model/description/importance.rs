//! How much the answers suffer when a column is shuffled.

use std::borrow::Cow;

use fknn::{Cells, Varied};
use icc_kernels::{Sample, add_all, random_stream};
use rayon::prelude::*;
use serde::Serialize;

use crate::{Model, model::Predictor};

/// Shuffling all columns takes about this many votes,
const VOTES: usize = 1 << 18;
/// and each column a number of votes within these bounds.
const VOTES_PER_COLUMN: (usize, usize) = (64, 8192);
/// A model with several times this many prototypes gets as many times fewer votes.
const MANY_PROTOTYPES: usize = 512;
/// A row gains little from being shuffled more often.
const MOST_SHUFFLES: usize = 8;
/// A rise within this many standard errors counts as none. Larger ones shrink less and less, as in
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

impl Predictor {
    /// Per column, the rise in log-loss when it is shuffled and the variance of that, as each of the
    /// `trials` answers its rows of `cells`. There is at least one trial.
    pub(crate) fn loss_rises(
        trials: &[(Self, Vec<usize>)],
        cells: &Cells,
        labels: &[u32],
        weights: Option<&[f32]>,
    ) -> Vec<[f64; 2]> {
        let first = &trials[0].0;
        let all: usize = trials.iter().map(|(_, rows)| rows.len()).sum();
        let columns = first.encoding.codes().len();
        // A sparse cell takes two votes in a shuffle, and a rare column needs many rows.
        let per_row = cells
            .as_sparse()
            .map_or(columns, |it| it.stored() / it.rows() / 2 + 1);
        let votes = (VOTES / per_row).clamp(VOTES_PER_COLUMN.0, VOTES_PER_COLUMN.1);
        // A vote by distances costs more, and the preset that has it trains more quickly.
        let by_distances = if first.embedding.is_none() { 4 } else { 1 };
        let cost = by_distances * (first.classifier.classes().len() / MANY_PROTOTYPES).max(1);
        let votes = (votes / cost).max(VOTES_PER_COLUMN.0);
        let rises = |(at, (trial, rows)): (usize, &(Self, Vec<usize>))| {
            let random = &mut random_stream(0, at as u64);
            let rows = Sample::choose(rows, (rows.len() * votes).div_ceil(all), random);
            let labels = Vec::from_iter(rows.iter().map(|&row| labels[row]));
            let weights = weights.map(|all| Vec::from_iter(rows.iter().map(|&row| all[row])));
            let (weights, shuffles) = (weights.as_deref(), (votes / all).clamp(1, MOST_SHUFFLES));
            match (cells.select(&rows), trial.lines()) {
                (Cells::Dense(cells), _) => {
                    Varied::new(&*trial.additive(), cells.block().weighted(weights))
                        .loss_rises(&labels, shuffles, random)
                }
                (Cells::Sparse(cells), lines) => (lines.expect("only lines take sparse cells"))
                    .loss_rises(cells.block().weighted(weights), &labels, shuffles, random),
            }
        };
        let mut sums = vec![[0.0; 2]; columns];
        for rises in Vec::from_par_iter(trials.par_iter().enumerate().map(rises)) {
            add_all(sums.as_flattened_mut(), rises.as_flattened());
        }
        sums
    }

    /// Each column's share of those `rises`. A column that this predictor does not use has none.
    pub(crate) fn importance(&self, rises: Vec<[f64; 2]>) -> Vec<f32> {
        let own = self.additive();
        let shrunk = |(column, [rise, variance]): (usize, [f64; 2])| match rise > 0.0
            && own.is_used(column)
        {
            true => (rise - CHANCE * CHANCE * variance / rise).max(0.0),
            false => 0.0,
        };
        let totals = Vec::from_iter(rises.into_iter().enumerate().map(shrunk));
        let sum = totals.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        totals.iter().map(|total| (total / sum) as f32).collect()
    }
}

impl Model {
    /// Each feature's share of the rise in log-loss when each in turn is shuffled. The shares add up
    /// to one, unless no shuffle does more harm than chance explains.
    pub fn importance(&self) -> Cow<'_, [f32]> {
        if let Some(description) = &self.parts.description {
            return Cow::Borrowed(&description.importance);
        }
        let (predictor, drawn) = (&self.parts.predictor, self.draw(PROTOTYPES_SHUFFLED));
        let labels = Vec::from_iter(drawn.iter().map(|&at| self.classifier().classes()[at]));
        let (cells, rows) = (
            Cells::Dense(self.typical_cells(&drawn)),
            Vec::from_iter(0..drawn.len()),
        );
        let rises = Predictor::loss_rises(&[(predictor.clone(), rows)], &cells, &labels, None);
        predictor.importance(rises).into()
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
