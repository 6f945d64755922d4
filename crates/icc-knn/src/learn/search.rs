//! Which recipes are tried. The smooth ones cost least, so the search begins with them, and goes on
//! to sharper ones only while those could win.

use icc_kernels::{Monitor, Random};

use super::{
    columns::by_kind,
    fit::Task,
    recipe::{DenseRecipe, Recipe, SparseRecipe},
    trial::Trial,
};
use crate::{Result, dataset::Examples, folds::Split};

const ROUNDS: u64 = 3;
/// On fewer rows the losses are too uncertain to steer by and fits cost little, so all are tried.
const SHORT_TABLE: usize = 500;
/// The recipes without curves are tried on tables with this many numbers for each category.
const NUMBERS_PER_CATEGORY: usize = 5;
/// A recipe with at most this many times another's loss is as good,
const AS_GOOD: f64 = 1.015;
/// with at most this many, a sharper one of its kind could still win,
const WITHIN_REACH: f64 = 1.15;
/// and with more than this many, it is far too smooth.
const FAR_BEHIND: f64 = 1.5;
/// Labels are noisy if a model leaves more than this share of their entropy.
const NOISY: f64 = 0.5;

impl Task<'_> {
    fn has_sparse_columns(&self) -> bool {
        self.columns.cells.block().sparse().is_some()
    }

    /// The recipe for a table of which no row could be held out.
    pub(super) fn usual_recipe(&self) -> Recipe {
        match self.has_sparse_columns() {
            true => Recipe::Sparse(SparseRecipe::USUAL),
            false => Recipe::Dense(DenseRecipe::STRAIGHT),
        }
    }

    pub(super) fn search(&self, splits: &[Split], monitor: &Monitor) -> Result<Vec<Trial>> {
        let fit = |recipe: &Recipe, _, rows: &[usize], random: &mut Random| {
            self.fit(recipe, rows, random, &monitor.muted())
        };
        let mut trials = Vec::new();
        if self.has_sparse_columns() {
            SparseRecipe::search(&mut |recipes| {
                let (done, all) = (trials.len(), SparseRecipe::MOST_TRIED);
                monitor.report("trying recipes", done as u64, all as u64)?;
                let recipes = Vec::from_iter(recipes.iter().copied().map(Recipe::Sparse));
                trials.extend(self.try_fits(&recipes, splits, fit)?);
                Ok(trials[done..].iter().map(Trial::least_loss).collect())
            })?;
            return Ok(trials);
        }
        let (numbers, categories) = by_kind(&self.columns.kinds);
        let is_numeric = numbers.len() >= NUMBERS_PER_CATEGORY * categories.len();
        for round in 0..ROUNDS {
            monitor.report("trying recipes", round, ROUNDS)?;
            let recipes = recipes(round, self.examples, &trials).into_iter();
            let recipes = recipes.filter(|recipe| recipe.has_curves || is_numeric);
            let recipes = Vec::from_iter(recipes.map(Recipe::Dense));
            trials.extend(self.try_fits(&recipes, splits, fit)?);
        }
        Ok(trials)
    }
}

/// What to try after these `trials`. The costliest come first, so that the threads finish together.
fn recipes(round: u64, examples: &Examples<'_>, trials: &[Trial]) -> Vec<DenseRecipe> {
    let rows = examples.target.labels.len();
    let curved = [0.0, 1.0, 2.0, 3.0, 4.0].map(DenseRecipe::of_sharpness);
    let [smoothest, smooth, medium, _, sharpest] = curved;
    let sharp = DenseRecipe::sharp_for(rows);
    let straight = [
        DenseRecipe::STRAIGHT_SMOOTH,
        DenseRecipe::STRAIGHT,
        DenseRecipe::STRAIGHT_SHARP,
    ];

    let trial = |recipe: DenseRecipe| trials.iter().find(|it| it.recipe == Recipe::Dense(recipe));
    let loss = |recipe: DenseRecipe| trial(recipe).map_or(f64::INFINITY, Trial::least_loss);
    let least = (trials.iter().map(Trial::least_loss)).fold(f64::INFINITY, f64::min);
    let unexplained = least / entropy(examples);
    // A fine pattern may be all that there is to learn.
    let is_blind = AS_GOOD * unexplained > 1.0;
    let those = |all: &[(DenseRecipe, bool)]| all.iter().filter(|it| it.1).map(|it| it.0).collect();
    match (round, rows < SHORT_TABLE) {
        (0, true) => curved.into_iter().chain(straight).rev().collect(),
        (_, true) => Vec::new(),
        (0, _) => vec![smooth, straight[0], smoothest],
        (1, _) => {
            let overfits = !is_blind
                && unexplained > NOISY
                && trial(smooth).is_some_and(Trial::is_overconfident)
                && loss(smoothest) <= AS_GOOD * loss(smooth);
            let curves_may_win = !overfits && loss(smooth) <= WITHIN_REACH * least;
            let lines_lead = AS_GOOD * loss(straight[0]) < loss(smooth).min(loss(smoothest));
            those(&[
                (sharp, curves_may_win),
                (straight[1], !overfits || lines_lead),
                (medium, curves_may_win),
            ])
        }
        _ => {
            let best_curves = loss(medium).min(loss(sharp));
            let curves_gain =
                FAR_BEHIND * best_curves < loss(smooth) && best_curves <= WITHIN_REACH * least;
            let lines_gain = loss(straight[1]) < loss(straight[0]).min(WITHIN_REACH * least);
            those(&[
                (sharpest, (curves_gain || is_blind) && sharp != sharpest),
                (straight[2], lines_gain),
            ])
        }
    }
}

/// The log-loss of answering every row with the classes' shares.
fn entropy(examples: &Examples<'_>) -> f64 {
    let shares = examples.class_shares().into_iter();
    shares.map(|share| -share * share.ln()).sum()
}
