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
/// A recipe leads on to the next if it has at most this many times the loss of the one before.
const LEVEL: f64 = 1.005;
/// After the first, it must also have at most this many times the least loss of all.
const WITHIN_REACH: f64 = 1.15;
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
        let mut families = self.families();
        let rounds = families.iter().map(Vec::len).max().unwrap_or(0);
        let of_round = |families: &[Vec<Recipe>], round: usize, tried: usize| {
            monitor.report("trying recipes", round as u64, rounds as u64)?;
            self.try_recipes(
                &Vec::from_iter(families.iter().map(|it| it[round])),
                tried,
                fit,
            )
        };
        let (points, votes) = rayon::join(
            || {
                early
                    .clone()
                    .map_or_else(|| self.try_points(self.design.has_regression, monitor), Ok)
            },
            || of_round(&families, 0, 0),
        );
        let (points, mut votes) = (points?, votes?);

        let entropy = self.loss_of(&[]);
        let (mut before, mut least) = (
            vec![self.loss_of(&[&points.evidence]); families.len()],
            entropy,
        );
        for round in 1..rounds {
            let latest = &votes[votes.len() - families.len()..];
            let losses = Vec::from_iter(
                latest
                    .iter()
                    .map(|it| self.loss_of(&[&it.evidence, &points.evidence])),
            );
            least = losses.iter().copied().fold(least, f64::min);
            let pays = |at: usize| {
                losses[at] <= LEVEL * before[at]
                    && (round == 1 || losses[at] <= WITHIN_REACH * least)
            };
            let goes_on = |&at: &usize| {
                round < families[at].len() && (pays(at) || least > UNEXPLAINED * entropy)
            };
            let kept = (0..families.len()).filter(goes_on);
            (families, before) = kept.map(|at| (families[at].clone(), losses[at])).unzip();
            votes.extend(of_round(&families, round, votes.len())?);
        }
        Ok(Trials { points, votes })
    }
}
