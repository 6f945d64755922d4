//! A recipe's scores on held-out rows, and the choice among recipes.

use fknn::{Classifier, GridScore};
use icc_kernels::{Points, Random, random_stream};
use rayon::prelude::*;

use super::{
    HeldOut, Settings,
    fit::{Fit, Task},
    recipe::Recipe,
};
use crate::{Result, folds::Split};

/// The multiples of the learnt `m − 1` that are tried. The last leaves little but the classes' shares,
/// for a fit that has only memorised its rows.
const SOFTENINGS: [f64; 11] = [0.65, 0.8, 0.9, 1.0, 1.15, 1.35, 1.7, 2.3, 4.0, 10.0, 100.0];

/// One recipe, fitted to every split.
pub(super) struct Trial {
    pub recipe: Recipe,
    pub fits: Vec<Fit>,
    /// Whether its fit went on to the rows beyond the examples.
    pub saw_all_rows: bool,
    /// The grid on each part of the held-out rows. A split's rows make two parts, so that one can
    /// choose for the other.
    grids: Vec<Vec<GridScore>>,
    /// The grid on copies of training rows, and the chance that a new row is one of those.
    copies: (Vec<GridScore>, f64),
}

/// A trial at the place in its grid with the least log-loss on some parts.
#[derive(Clone, Copy)]
pub(super) struct Choice<'a> {
    pub trial: &'a Trial,
    pub place: usize,
    /// The log-loss that new rows can expect, copies of known ones included.
    pub loss: f64,
}

impl Trial {
    /// `None` if the parts that count hold no row.
    pub fn best(&self, counts: impl Fn(usize) -> bool) -> Option<Choice<'_>> {
        let mean = |score: &GridScore| score.loss / score.rows.max(f64::MIN_POSITIVE);
        let parts = (self.grids.iter().enumerate()).filter(|(part, _)| counts(*part));
        let scores = sum(parts.map(|(_, grid)| grid)).into_iter().enumerate();
        let (place, score) = scores.min_by(|a, b| mean(&a.1).total_cmp(&mean(&b.1)))?;
        let (grid, chance) = &self.copies;
        let chance = if grid[place].rows > 0.0 { *chance } else { 0.0 };
        (score.rows > 0.0).then(|| Choice {
            trial: self,
            place,
            loss: mean(&score) + chance * (mean(&grid[place]) - mean(&score)),
        })
    }

    pub fn least_loss(&self) -> f64 {
        self.best(|_| true).map_or(f64::INFINITY, |it| it.loss)
    }

    /// Whether held-out rows want a softer vote than the training rows did, which is the mark of
    /// overfitting.
    pub fn is_overconfident(&self) -> bool {
        let (grid, learnt) = (&self.grids[0], self.fits[0].learnt_m);
        self.best(|_| true)
            .is_some_and(|it| grid[it.place].m > learnt * (1.0 + 1e-9))
    }
}

impl Choice<'_> {
    /// The scores on all held-out rows. Each fit learnt its own m, so they are labelled with the
    /// values of the `fit` that was kept.
    pub fn grid_of(&self, fit: &Fit, settings: &Settings) -> Vec<GridScore> {
        let mut grid = sum(self.trial.grids.iter());
        for (score, (k, m)) in grid.iter_mut().zip(pairs(fit, settings)) {
            (score.k, score.m) = (k.min(fit.classifier.classes().len()), m);
        }
        grid
    }
}

fn sum<'a>(mut grids: impl Iterator<Item = &'a Vec<GridScore>>) -> Vec<GridScore> {
    let mut totals = grids.next().cloned().unwrap_or_default();
    for grid in grids {
        (totals.iter_mut().zip(grid)).for_each(|(total, score)| total.merge(score));
    }
    totals
}

/// The best of the trials on some parts.
pub(super) fn choose(trials: &[Trial], counts: impl Fn(usize) -> bool) -> Option<Choice<'_>> {
    let choices = trials.iter().filter_map(|trial| trial.best(&counts));
    choices.min_by(|a, b| a.loss.total_cmp(&b.loss))
}

/// The rows of one part of the held-out rows.
fn part(splits: &[Split], part: usize) -> Vec<usize> {
    let rows = splits[part / 2].test.iter().copied();
    rows.skip(part % 2).step_by(2).collect()
}

/// The values of k and of m to try on a fit. All prototypes vote unless the user says k.
fn axes(fit: &Fit, settings: &Settings) -> (Vec<usize>, Vec<f64>) {
    let ms = SOFTENINGS.map(|factor| 1.0 + factor * (fit.learnt_m - 1.0));
    settings.grid(&[usize::MAX], &ms)
}

/// The same in the order of a grid.
pub(super) fn pairs(fit: &Fit, settings: &Settings) -> Vec<(usize, f64)> {
    let (ks, ms) = axes(fit, settings);
    (ks.iter().flat_map(|&k| ms.iter().map(move |&m| (k, m)))).collect()
}

/// A fit's classifier with the k and m at a `place` in its grid.
pub(super) fn tuned(fit: &Fit, place: usize, settings: &Settings) -> Result<Classifier> {
    let (k, m) = pairs(fit, settings)[place];
    Ok(fit.classifier.clone().with_vote(k, m)?)
}

impl Task<'_> {
    /// Fits each recipe to each split, all in parallel. `fit` is given the split's number and the
    /// rows to learn from.
    pub fn try_fits(
        &self,
        recipes: &[Recipe],
        splits: &[Split],
        fit: impl Fn(&Recipe, usize, &[usize], &mut Random) -> Result<Fit> + Sync,
    ) -> Result<Vec<Trial>> {
        let run = |job: usize| {
            let (recipe, index) = (&recipes[job / splits.len()], job % splits.len());
            let random = &mut random_stream(self.settings.seed, 1 + index as u64);
            let (split, repeats) = self.copies.set_aside(self.examples, &splits[index], random);
            let (mut fit, rows) = (fit(recipe, index, &split.train, random)?, &split.train);
            let learnt = (usize::MAX, fit.learnt_m);
            self.finish(&mut fit, learnt, rows, random)?;
            let (ks, ms) = axes(&fit, self.settings);
            let grid = |rows: Vec<usize>| {
                let (places, weights) = (self.places(&fit, &rows), self.examples.weights_of(&rows));
                let places = places.block().weighted(Some(&weights));
                (fit.classifier).grid(places, &self.examples.labels_of(&rows), &ks, &ms)
            };
            let grids = [
                grid(part(splits, 2 * index))?,
                grid(part(splits, 2 * index + 1))?,
            ];
            let on_copies = grid(repeats)?;
            Ok((fit, grids, on_copies))
        };
        let jobs = (0..recipes.len() * splits.len()).into_par_iter();
        // Collecting every result first makes the error reported that of the earliest job.
        let done: Vec<Result<_>> = jobs.with_max_len(1).map(run).collect();
        let mut done = done.into_iter();
        let trial = |&recipe: &Recipe| {
            let own = done.by_ref().take(splits.len());
            let (fits, grids, copies): (_, Vec<_>, Vec<_>) = own.collect::<Result<_>>()?;
            Ok(Trial {
                recipe,
                fits,
                saw_all_rows: false,
                grids: grids.concat(),
                copies: (sum(copies.iter()), self.copies.chance),
            })
        };
        recipes.iter().map(trial).collect()
    }

    /// Answers each part of the held-out rows with the choice that the other parts make.
    pub fn estimate(&self, trials: &[Trial], splits: &[Split]) -> Result<Option<HeldOut>> {
        let mut answers = Vec::new();
        for own in 0..2 * splits.len() {
            if let Some(Choice { trial, place, .. }) = choose(trials, |part| part != own) {
                let (fit, rows) = (&trial.fits[own / 2], part(splits, own));
                let classifier = tuned(fit, place, self.settings)?;
                let memberships = classifier.memberships(self.places(fit, &rows).block());
                answers.push((rows, memberships));
            }
        }
        Ok(HeldOut::new(self.examples, answers, splits.len()))
    }

    fn places(&self, fit: &Fit, rows: &[usize]) -> Points {
        fit.embedding
            .places(self.columns.cells.select(rows).block())
    }
}
