//! Which recipes are tried. Each family of them runs from smooth to sharp, and the smooth ones cost
//! least, so a family is followed only while that pays.

use icc_kernels::{Monitor, Random};

use super::{
    choice::Trials,
    columns::by_kind,
    fit::Task,
    recipe::{DenseRecipe, Recipe, SparseRecipe},
    trial::PointsTrial,
};
use crate::Result;

/// The recipes without curves are tried on tables with this many numbers for each category.
const NUMBERS_PER_CATEGORY: usize = 5;
/// The first round has so many recipes with curves, and one without.
const FIRST_WITH_CURVES: usize = 2;
/// A sharper recipe costs several times as much, and helps only where a sum is not enough. So one leads on
/// to the next if the logarithm of its loss is this far below that of points alone,
const LEAST_GAIN: f64 = 0.015;
/// if that is at least this share of the gain of the best recipe,
const SHARE_OF_BEST: f64 = 0.4;
/// and this share of the gain of the one before it.
const SHARE_OF_BEFORE: f64 = 0.8;
/// While this share of the loss of knowing nothing is left, a fine pattern may be all that there is to learn, so all go on.
const UNEXPLAINED: f64 = 0.985;
/// On more sparse rows than this, the fit of points alone would cost as much as all recipes together,
/// and a recipe of one prototype for each class is as good a linear rule.
const MOST_SPARSE_ROWS: usize = 5000;

impl Task<'_> {
    pub fn is_sparse(&self) -> bool {
        self.columns.cells.block().sparse().is_some() && !self.encoding.has_words()
    }

    /// The recipe for a table of which no row could be held out.
    pub fn usual_recipe(&self) -> Recipe {
        let family = self.families().pop().filter(|_| !self.is_sparse());
        family.map_or(Recipe::Sparse(SparseRecipe::USUAL), |it| it[it.len() / 2])
    }

    /// The families of dense recipes that suit the table. None is empty.
    fn families(&self) -> Vec<Vec<Recipe>> {
        let families = (self.design.recipes).chunk_by(|a, b| a.has_curves == b.has_curves);
        let (numbers, categories) = by_kind(&self.columns.kinds);
        let is_numeric = numbers.len() >= NUMBERS_PER_CATEGORY * categories.len();
        let wrapped = |own: &[DenseRecipe]| own.iter().copied().map(Recipe::Dense).collect();
        families
            .take(1 + usize::from(is_numeric))
            .map(wrapped)
            .collect()
    }

    /// An amount comes with the points alone that chose its link.
    pub fn search(&self, mut early: Option<PointsTrial>, monitor: &Monitor) -> Result<Trials> {
        // Words start from their points, so those must then come first.
        if self.encoding.has_words() {
            let first = early.map_or_else(|| self.try_points(true, monitor), Ok)?;
            early = Some(self.choose_word_priors(first, monitor)?);
        }
        let fit = |recipe: &Recipe, fold: usize, random: &mut Random| {
            let (rows, points) = (
                &self.folds.all[fold].split.train,
                early.as_ref().map(|it| &it.fits[fold]),
            );
            self.fit(recipe, rows, points, random, &monitor.muted())
        };
        if self.is_sparse() {
            let is_short = self.examples.strata().len() <= MOST_SPARSE_ROWS
                || !self.columns.directions.is_empty();
            let (points, mut votes) = (
                early
                    .clone()
                    .map_or_else(|| self.try_points(is_short, monitor), Ok)?,
                Vec::new(),
            );
            SparseRecipe::search(&mut |recipes| {
                let (done, all) = (votes.len(), SparseRecipe::MOST_TRIED);
                monitor.report("trying recipes", done as u64, all as u64)?;
                let recipes = Vec::from_iter(recipes.iter().copied().map(Recipe::Sparse));
                votes.extend(self.try_recipes(&recipes, done, fit)?);
                Ok(Vec::from_iter(
                    votes[done..].iter().map(|it| it.grid[it.place].loss),
                ))
            })?;
            return Ok(Trials { points, votes });
        }
        let families = self.families();
        let recipes = families.concat();
        let mut lasts = Vec::new();
        for family in &families {
            lasts.push(
                lasts
                    .last()
                    .map_or(family.len() - 1, |it| it + family.len()),
            );
        }
        let of_round = |places: &[usize], tried: usize| {
            monitor.report("trying recipes", tried as u64, recipes.len() as u64)?;
            self.try_recipes(
                &Vec::from_iter(places.iter().map(|&at| recipes[at])),
                tried,
                fit,
            )
        };
        // The longest fits start first.
        let mut round = Vec::from_iter((families.len() > 1).then(|| families[0].len()));
        round.extend((0..FIRST_WITH_CURVES.min(families[0].len())).rev());
        let (votes, points) = rayon::join(
            || of_round(&round, 0),
            || {
                (early.clone())
                    .map_or_else(|| self.try_points(self.design.has_regression, monitor), Ok)
            },
        );
        let (points, mut votes) = (points?, votes?);

        let (entropy, of_points) = (self.loss_of(&[]), self.loss_of(&[&points.evidence]));
        let mut gains = vec![None; recipes.len()];
        while !round.is_empty() {
            for (&at, trial) in round.iter().zip(&votes[votes.len() - round.len()..]) {
                gains[at] =
                    Some((of_points / self.loss_of(&[&trial.evidence, &points.evidence])).ln());
            }
            let best = gains.iter().flatten().copied().fold(0.0, f64::max);
            let is_unexplained = of_points * (-best).exp() > UNEXPLAINED * entropy;
            let pays = |at: usize| {
                let before = at
                    .checked_sub(1)
                    .filter(|it| !lasts.contains(it))
                    .and_then(|it| gains[it]);
                let needed = LEAST_GAIN.max(SHARE_OF_BEST * best);
                gains[at] >= Some(needed.max(SHARE_OF_BEFORE * before.unwrap_or(0.0)))
            };
            round.retain(|&at| {
                !lasts.contains(&at) && gains[at + 1].is_none() && (is_unexplained || pays(at))
            });
            round.iter_mut().for_each(|at| *at += 1);
            votes.extend(of_round(&round, votes.len())?);
        }
        Ok(Trials { points, votes })
    }
}
