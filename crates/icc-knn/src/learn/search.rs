//! The default preset: held-out rows choose a recipe and the vote's m, which then fit all rows.

use fknn::{Classifier, GridScore};
use icc_kernels::{Monitor, Points, Random, random_stream};
use rayon::prelude::*;

use super::{
    AllRows, Examples, HeldOut, Learnt, Settings,
    copies::Copies,
    fit::{Fit, Task},
    held_out,
    inputs::{Cells, by_kind},
    recipe::{Recipe, SHARPEST},
    sparse::SparseRecipe,
};
use crate::{
    Result,
    encoding::Encoding,
    folds::{Split, originals},
    model::Predictor,
};

/// The multiples of the learnt `m − 1` that are tried.
const SOFTENINGS: [f64; 10] = [0.65, 0.8, 0.9, 1.0, 1.15, 1.35, 1.7, 2.3, 4.0, 10.0];
/// The recipe without curves is tried on tables with this many numbers for each category.
const NUMBERS_PER_CATEGORY: usize = 5;
/// The neighbours of a recipe are tried if it has at most this many times the least loss.
const WITHIN_REACH: f64 = 1.15;
/// A table of fewer rows tries every recipe.
const SHORT_TABLE: usize = 500;
/// Unless a table is short, the middle sharpness is seldom far wrong, so each step away from it must
/// save this part of the sampling error of the loss.
const DOUBT_OF_EXTREMES: f64 = 0.25;
/// The least membership of a class, which six decimals still show.
const FLOOR: f32 = 1e-6;

pub(super) fn learn(
    examples: &Examples<'_>,
    settings: &Settings,
    monitor: &Monitor,
) -> Result<Learnt> {
    let mut encoding = examples.encoding(settings)?;
    if let Some(whole) = &settings.whole {
        encoding = whole.complete(encoding, monitor)?;
    }
    let (cells, (copies, mut splits)) = rayon::join(
        || Cells::new(examples, &encoding, settings),
        || {
            let originals = originals(examples.features);
            (
                Copies::new(examples, &originals, settings.whole.is_some()),
                held_out::splits(examples, originals, settings.seed),
            )
        },
    );
    let cells = cells?;
    let task = Task {
        examples,
        cells: &cells,
        copies: &copies,
        settings,
    };
    // Only one fit goes on to all rows, and it must not have seen any row that judges it.
    splits.truncate(settings.whole.as_ref().map_or(usize::MAX, |_| 1));
    let mut trials = match cells.values.as_sparse() {
        Some(_) => task.search_sparse(&splits, monitor)?,
        None => task.search(&splits, monitor)?,
    };
    let mut all_rows = None;
    if let (Some(whole), Some((best, _))) = (&settings.whole, choose(&trials, |_| true)) {
        let go_on = |recipe: &Recipe, split: &Split, random: &mut Random| {
            let start = (recipe, &best.fits[0], split);
            task.in_rounds((whole, &encoding), start, random, monitor)
        };
        let further = task.try_fits(&[best.recipe], &splits, go_on)?.remove(0);
        let (sample_log_loss, log_loss) = (best.least_loss(), further.least_loss());
        all_rows = Some(AllRows {
            sample_log_loss,
            log_loss,
            helped: log_loss < sample_log_loss,
        });
        trials.push(further);
    }
    let (recipe, place) = match choose(&trials, |_| true) {
        Some((trial, place)) => (trial.recipe, Some(place)),
        None => (Recipe::STRAIGHT, None),
    };

    let (all, random) = (examples.all_rows(), &mut random_stream(settings.seed, 0));
    let (fit, held_out) = rayon::join(
        || match trials
            .last()
            .filter(|_| all_rows.is_some_and(|it| it.helped))
        {
            Some(further) => Ok(further.fits[0].clone()),
            None => task.fit(&recipe, &all, random, monitor),
        },
        || task.estimate(&trials, &splits),
    );
    let mut fit = fit?;
    let pairs = pairs(&fit.classifier, settings);
    task.finish(
        &mut fit,
        pairs[place.unwrap_or(pairs.len() / 3)],
        &all,
        random,
    )?;

    let (mut grid, mut models) = (Vec::new(), Vec::new());
    if let Some((trial, _)) = choose(&trials, |_| true) {
        // Each fit learnt its own m, so the grid is labelled with the final model's.
        grid = trial.pooled(|_| true).unwrap_or_default();
        for (score, &(k, m)) in grid.iter_mut().zip(&pairs) {
            (score.k, score.m) = (k.min(fit.classifier.classes().len()), m);
        }
        let chosen = |(fit, split): (&Fit, &Split)| {
            let classifier = tuned(&fit.classifier, place.unwrap_or_default(), settings)?;
            Ok((predictor(&encoding, fit, classifier)?, split.test.clone()))
        };
        models = (trial.fits.iter().zip(&splits).map(chosen)).collect::<Result<_>>()?;
    }
    Ok(Learnt {
        predictor: predictor(&encoding, &fit, fit.classifier.clone())?,
        curves: fit.curves,
        grid,
        held_out: held_out?,
        all_rows,
        trials: models,
        cells: cells.values,
    })
}

/// One recipe, fitted to every split.
struct Trial {
    recipe: Recipe,
    fits: Vec<Fit>,
    /// The grid on each part of the held-out rows. A split's rows make two parts, so that one can
    /// choose for the other.
    grids: Vec<Vec<GridScore>>,
    /// The grid on copies of training rows, and the chance that a new row is one of those.
    copies: (Vec<GridScore>, f64),
}

impl Trial {
    /// The place in the grid with the least log-loss on some parts, and the log-loss that new rows
    /// can expect there, copies of known ones included.
    fn best(&self, counts: impl Fn(usize) -> bool) -> Option<(usize, f64)> {
        let mean = |score: &GridScore| score.loss / score.rows.max(f64::MIN_POSITIVE);
        let losses = self
            .pooled(counts)?
            .into_iter()
            .map(|it| mean(&it))
            .enumerate();
        let (place, loss) = losses.min_by(|a, b| a.1.total_cmp(&b.1))?;
        let (grid, chance) = &self.copies;
        let chance = if grid[place].rows > 0.0 { *chance } else { 0.0 };
        Some((place, loss + chance * (mean(&grid[place]) - loss)))
    }

    fn least_loss(&self) -> f64 {
        self.best(|_| true).map_or(f64::INFINITY, |(_, loss)| loss)
    }

    /// The sum of the grids of some parts; `None` if they hold no row.
    fn pooled(&self, counts: impl Fn(usize) -> bool) -> Option<Vec<GridScore>> {
        let parts = (self.grids.iter().enumerate()).filter(|(part, _)| counts(*part));
        sum(parts.map(|(_, grid)| grid)).filter(|totals| totals[0].rows > 0.0)
    }
}

fn sum<'a>(mut grids: impl Iterator<Item = &'a Vec<GridScore>>) -> Option<Vec<GridScore>> {
    let mut totals = grids.next()?.clone();
    for grid in grids {
        (totals.iter_mut().zip(grid)).for_each(|(total, score)| total.merge(score));
    }
    Some(totals)
}

/// The trial and the place in its grid with the least log-loss on some parts.
fn choose(trials: &[Trial], counts: impl Fn(usize) -> bool) -> Option<(&Trial, usize)> {
    let cost = |at: usize| {
        let (trial, recipe) = (&trials[at], trials[at].recipe);
        let (place, loss) = trial.best(&counts)?;
        let rows = trial.pooled(&counts)?[place].rows;
        let uncertainty = if rows < SHORT_TABLE as f64 {
            0.0
        } else {
            (loss / rows).sqrt()
        };
        let cost = loss + DOUBT_OF_EXTREMES * recipe.off_middle * uncertainty;
        Some((cost, (trial, place)))
    };
    let costs = (0..trials.len()).filter_map(cost);
    Some(costs.min_by(|a, b| a.0.total_cmp(&b.0))?.1)
}

/// The rows of one part of the held-out rows.
fn part(splits: &[Split], part: usize) -> Vec<usize> {
    let rows = splits[part / 2].test.iter().copied();
    rows.skip(part % 2).step_by(2).collect()
}

/// The values of k and of m to try on a classifier. All prototypes vote unless the user says k.
fn axes(classifier: &Classifier, settings: &Settings) -> (Vec<usize>, Vec<f64>) {
    let ms = SOFTENINGS.map(|factor| 1.0 + factor * (classifier.m() - 1.0));
    settings.grid(&[usize::MAX], &ms)
}

/// The same in the order of a grid.
fn pairs(classifier: &Classifier, settings: &Settings) -> Vec<(usize, f64)> {
    let (ks, ms) = axes(classifier, settings);
    (ks.iter().flat_map(|&k| ms.iter().map(move |&m| (k, m)))).collect()
}

/// The classifier with the k and m at a `place` in its grid.
fn tuned(classifier: &Classifier, place: usize, settings: &Settings) -> Result<Classifier> {
    let (k, m) = pairs(classifier, settings)[place];
    Ok(classifier.clone().with_vote(k, m)?)
}

fn predictor(encoding: &Encoding, fit: &Fit, classifier: Classifier) -> Result<Predictor> {
    let floor = FLOOR.min(1e-4 / fit.classifier.class_count() as f32);
    Ok(Predictor {
        embedding: Some(fit.embedding.clone()),
        ..Predictor::plain(encoding.clone(), classifier.with_floor(floor)?)
    })
}

impl Task<'_> {
    /// Tries a sharpness on each side of the middle and perhaps no curves, and then the neighbours
    /// of those that could win.
    fn search(&self, splits: &[Split], monitor: &Monitor) -> Result<Vec<Trial>> {
        let sides = [SHARPEST - 1, 1];
        let mut recipes = sides.map(Recipe::of_sharpness).to_vec();
        let (numbers, categories) = by_kind(&self.cells.kinds);
        if numbers.len() >= NUMBERS_PER_CATEGORY * categories.len() {
            recipes.push(Recipe::STRAIGHT);
        }
        monitor.report("trying recipes", 0, 2)?;
        let fit = |recipe: &Recipe, split: &Split, random: &mut Random| {
            self.fit(recipe, &split.train, random, &monitor.muted())
        };
        let mut trials = self.try_fits(&recipes, splits, fit)?;
        let losses = Vec::from_iter(trials.iter().map(Trial::least_loss));
        // A short table's losses are too uncertain to steer by, and its fits cost little.
        let is_short = self.examples.labels.len() < SHORT_TABLE;
        let could_win = |loss: &f64| is_short || losses.iter().all(|it| *loss <= WITHIN_REACH * it);
        let side = usize::from(losses[1] <= losses[0]);
        recipes.clear();
        if let Some(&straight) = losses.get(2).filter(|loss| could_win(loss)) {
            let neighbours = [Recipe::STRAIGHT_SHARP, Recipe::STRAIGHT_SMOOTH];
            match is_short || straight < losses[side] {
                true => recipes.extend(neighbours),
                false => recipes.push(neighbours[side]),
            }
        }
        let is_next = |sharpness: &usize| is_short || sharpness.abs_diff(sides[side]) == 1;
        if could_win(&losses[side]) {
            recipes.extend(
                [SHARPEST, SHARPEST / 2, 0]
                    .into_iter()
                    .filter(is_next)
                    .map(Recipe::of_sharpness),
            );
        }
        monitor.report("trying recipes", 1, 2)?;
        trials.extend(self.try_fits(&recipes, splits, fit)?);
        Ok(trials)
    }

    fn search_sparse(&self, splits: &[Split], monitor: &Monitor) -> Result<Vec<Trial>> {
        let mut trials = Vec::new();
        SparseRecipe::search(&mut |recipes| {
            let (done, all) = (trials.len(), SparseRecipe::MOST_TRIED);
            monitor.report("trying recipes", done as u64, all as u64)?;
            trials.extend(self.try_fits(recipes, splits, |recipe, split, random| {
                self.fit(recipe, &split.train, random, &monitor.muted())
            })?);
            Ok(trials[done..].iter().map(Trial::least_loss).collect())
        })?;
        Ok(trials)
    }

    /// Fits each recipe to each split, all in parallel.
    fn try_fits(
        &self,
        recipes: &[Recipe],
        splits: &[Split],
        fit: impl Fn(&Recipe, &Split, &mut Random) -> Result<Fit> + Sync,
    ) -> Result<Vec<Trial>> {
        let run = |job: usize| {
            let (recipe, index) = (&recipes[job / splits.len()], job % splits.len());
            let random = &mut random_stream(self.settings.seed, 1 + index as u64);
            let (split, repeats) = self.copies.set_aside(self.examples, &splits[index], random);
            let (mut fit, rows) = (fit(recipe, &split, random)?, &split.train);
            let learnt = (usize::MAX, fit.classifier.m());
            self.finish(&mut fit, learnt, rows, random)?;
            let (ks, ms) = axes(&fit.classifier, self.settings);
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
                grids: grids.concat(),
                copies: (sum(copies.iter()).unwrap_or_default(), self.copies.chance),
            })
        };
        recipes.iter().map(trial).collect()
    }

    /// Answers each part of the held-out rows with the choice that the other parts make.
    fn estimate(&self, trials: &[Trial], splits: &[Split]) -> Result<Option<HeldOut>> {
        let mut answers = Vec::new();
        for own in (0..2 * splits.len()).filter(|_| self.settings.estimate) {
            if let Some((trial, place)) = choose(trials, |part| part != own) {
                let (fit, rows) = (&trial.fits[own / 2], part(splits, own));
                let classifier = tuned(&fit.classifier, place, self.settings)?;
                let memberships = classifier.memberships(self.places(fit, &rows).block());
                answers.push((rows, memberships));
            }
        }
        Ok(HeldOut::new(self.examples, answers, splits.len()))
    }

    pub(super) fn places(&self, fit: &Fit, rows: &[usize]) -> Points {
        fit.embedding.places(self.cells.values.select(rows).block())
    }
}
