//! Trials on part of the examples, judged on the rest.

use fknn::{Classifier, Reach, by_class, winner};
use icc_kernels::{Monitor, Random};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Examples, Preset, SMALL_TABLE, Settings,
    choice::{Choice, Grids, most_hits},
    fit::{Fit, at_place, grid},
    reach,
};
use crate::Result;

/// A large table holds out one row in this many, and never more than that many rows.
const SPARED_ONE_IN: usize = 8;
const MOST_SPARED: usize = 10_000;

/// Predictions for rows that took no part in the model, or in the k and m, that made them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeldOut {
    /// The rows that were predicted.
    pub rows: Vec<usize>,
    /// The predicted class of each.
    pub predictions: Vec<u32>,
    /// The weighted share that was right.
    pub accuracy: f64,
    /// The weighted mean log-loss.
    pub log_loss: f64,
    /// The number of folds; 1 is a single split.
    pub folds: usize,
}

/// The rows that each trial holds out, stratified. Every trial keeps a row of every class.
pub(super) fn held_out_rows(examples: &Examples<'_>, random: &mut Random) -> Vec<Vec<usize>> {
    let rows = examples.labels.len();
    let (hands, trials) = match rows {
        ..1000 => (5, 5),
        1000..=SMALL_TABLE => (3, 3),
        _ => (SPARED_ONE_IN.max(rows.div_ceil(MOST_SPARED)), 1),
    };
    let mut classes = by_class(examples.labels, examples.class_count);
    classes.retain(|members| members.len() > 1);
    classes
        .iter_mut()
        .for_each(|members| members.shuffle(random));
    let deck = classes.concat();
    let hand = |first| deck.iter().copied().skip(first).step_by(hands).collect();
    (0..trials.min(deck.len())).map(hand).collect()
}

pub(super) struct Trial {
    pub fit: Fit,
    known: Vec<usize>,
    /// The held-out rows in two halves, so that one can choose k and m for the other.
    halves: Vec<(Vec<usize>, Grids)>,
    /// The paper preset's own choice, made on the known rows.
    published: Option<Choice>,
}

impl Trial {
    pub fn run(
        examples: &Examples<'_>,
        held_out: &[usize],
        to_continue: bool,
        settings: &Settings,
        random: &mut Random,
        monitor: &Monitor,
    ) -> Result<Self> {
        let mut is_known = vec![true; examples.labels.len()];
        held_out.iter().for_each(|&row| is_known[row] = false);
        let known: Vec<usize> = (0..is_known.len()).filter(|&row| is_known[row]).collect();
        let fit = Fit::new(examples, &known, to_continue, settings, random, monitor)?;
        let half = |first| {
            let half: Vec<usize> = held_out.iter().copied().skip(first).step_by(2).collect();
            let rows = fit.space.rows().select(&half);
            let refined = fit
                .refined
                .as_ref()
                .map(|(refined, _)| grid(refined, &rows, settings));
            Ok((
                half,
                Grids {
                    start: grid(&fit.start, &rows, settings)?,
                    refined: refined.transpose()?,
                },
            ))
        };
        let halves = (0..held_out.len().min(2))
            .into_par_iter()
            .map(half)
            .collect::<Result<_>>()?;
        let mut published = None;
        if settings.preset == Preset::Paper {
            let place = most_hits(&grid(
                &fit.start,
                &fit.space.rows().select(&known),
                settings,
            )?);
            published = Some(Choice {
                refined: false,
                place,
            });
        }
        Ok(Self {
            fit,
            known,
            halves,
            published,
        })
    }
}

/// The grids of all held-out rows; `None` if there were none to spare.
pub(super) fn pooled_grids(trials: &[Trial]) -> Option<Grids> {
    Grids::pooled(
        trials
            .iter()
            .flat_map(|trial| &trial.halves)
            .map(|(_, grids)| grids),
    )
}

/// Predicts each part of the held-out rows with the choice that the other parts make.
pub(super) fn estimate(trials: &[Trial], settings: &Settings) -> Result<Option<HeldOut>> {
    let parts: Vec<_> = trials
        .iter()
        .flat_map(|trial| trial.halves.iter().map(move |half| (trial, half)))
        .collect();
    let mut held_out = HeldOut {
        rows: Vec::new(),
        predictions: Vec::new(),
        accuracy: 0.0,
        log_loss: 0.0,
        folds: trials.len(),
    };
    let mut weight = 0.0;
    for (index, (trial, (rows, grids))) in parts.iter().enumerate() {
        let others = parts
            .iter()
            .enumerate()
            .filter(|(other, _)| *other != index);
        let others = Grids::pooled(others.map(|(_, (_, (_, grids)))| grids));
        let Some(choice) = trial.published.or(others.map(|grids| grids.choose())) else {
            continue;
        };
        let classifier = at_place(trial.fit.classifier(choice.refined), choice.place, settings)?;
        let memberships =
            classifier.memberships(trial.fit.space.rows().points.select(rows).block());
        held_out.rows.extend(rows);
        held_out
            .predictions
            .extend(memberships.iter().map(|row| winner(row) as u32));
        let score = grids.of(choice.refined)[choice.place];
        held_out.accuracy += score.hits;
        held_out.log_loss += score.loss;
        weight += score.rows;
    }
    held_out.accuracy /= weight;
    held_out.log_loss /= weight;
    Ok((weight > 0.0).then_some(held_out))
}

/// The reach of each held-out row, beside the scale of the model that it was held out from.
pub(super) fn reaches(trials: &[Trial], refined: bool) -> Result<Vec<(Reach, Reach)>> {
    let of_trial = |trial: &Trial| {
        let space = &trial.fit.space;
        let classifier: Classifier = space.lift(trial.fit.classifier(refined).clone())?;
        let scale = reach::scale(&classifier, &space.encoded, &trial.known);
        let rows: Vec<usize> = trial
            .halves
            .iter()
            .flat_map(|(rows, _)| rows)
            .copied()
            .collect();
        let reaches = classifier.reaches(space.encoded.points.select(&rows).block());
        Ok(reaches.into_iter().map(|reach| (reach, scale)).collect())
    };
    let reaches: Vec<Vec<_>> = trials.par_iter().map(of_trial).collect::<Result<_>>()?;
    Ok(reaches.concat())
}
