//! One recipe, or the regression, fitted to every fold, and its evidence on the rows that it did not see.

use fknn::{Blend, GridScore, Labelled, Regression, Truth};
use icc_kernels::{Monitor, Points, Random, random_stream, winner};
use rayon::prelude::*;

use super::{
    fit::{Fit, Task},
    folds::Fold,
    recipe::Recipe,
};
use crate::Result;

/// The multiples of the learnt `m − 1` that are tried.
const SOFTENINGS: [f64; 5] = [0.75, 0.87, 1.0, 1.2, 1.5];

pub(super) struct Trial {
    pub recipe: Recipe,
    /// Per fold, the fit and its vote at the chosen k and m.
    pub fits: Vec<(Fit, Blend)>,
    /// The fold on whose rows its fit did best.
    pub best_fold: usize,
    /// Whether its fits went on to the rows beyond the examples.
    pub saw_all_rows: bool,
    /// The scores of each k and m on the judged rows, and the place of the best.
    pub grid: Vec<GridScore>,
    pub place: usize,
    /// Judged rows × classes.
    pub evidence: Points,
}

/// Points alone.
#[derive(Clone)]
pub(super) struct PointsTrial {
    /// Per fold.
    pub fits: Vec<Regression>,
    pub is_fitted: bool,
    /// Judged rows × classes.
    pub evidence: Points,
}

/// A fit to one fold, with its score at each k and m.
struct Tried {
    fit: Fit,
    blend: Blend,
    sums: Points,
    grid: Vec<GridScore>,
}

impl Task<'_> {
    /// The values of k and m to try on a fit, in the order of a grid. All prototypes vote unless the
    /// user says k.
    pub fn pairs(&self, fit: &Fit) -> Vec<(usize, f64)> {
        let ms = SOFTENINGS.map(|factor| 1.0 + factor * (fit.classifier.m() - 1.0));
        let (ks, ms) = self.settings.grid(&[usize::MAX], &ms);
        (ks.iter().flat_map(|&k| ms.iter().map(move |&m| (k, m)))).collect()
    }

    /// Unless it `is_fitted`, it gives every row the shares of the classes.
    pub fn try_points(&self, is_fitted: bool, monitor: &Monitor) -> Result<PointsTrial> {
        let trial = self.points_trial(|_, data| match is_fitted {
            true => Ok(self
                .with_word_priors(self.regression(), &self.first_word_priors())
                .fit(data, monitor)?),
            false => Ok(self.regression()),
        });
        Ok(PointsTrial {
            is_fitted,
            ..trial?
        })
    }

    /// `fit` is given each fold's number and training rows.
    pub fn points_trial(
        &self,
        fit: impl Fn(usize, Labelled<'_>) -> Result<Regression> + Sync,
    ) -> Result<PointsTrial> {
        let run = |(at, fold): (usize, &Fold)| {
            let fit = fit(at, self.labelled(&self.columns.cells, &fold.split.train))?;
            let mut evidence = fit.scores(fold.judged.block())?.into_values();
            (evidence.iter_mut().zip(self.log_priors.iter().cycle()))
                .for_each(|(it, prior)| *it -= prior);
            Ok((fit, evidence))
        };
        let done = Vec::from_par_iter(self.folds.all.par_iter().enumerate().map(run));
        let (fits, evidence): (_, Vec<_>) = done.into_iter().collect::<Result<_>>()?;
        Ok(PointsTrial {
            fits,
            is_fitted: true,
            evidence: Points::new(evidence.concat(), self.log_priors.len()),
        })
    }

    /// Fits each recipe to each fold, all in parallel. So many others have been `tried`, whose random
    /// numbers these do not share. `fit` is given the fold's number.
    pub fn try_recipes(
        &self,
        recipes: &[Recipe],
        tried: usize,
        fit: impl Fn(&Recipe, usize, &mut Random) -> Result<Fit> + Sync,
    ) -> Result<Vec<Trial>> {
        let folds = &self.folds.all;
        let run = |job: usize| {
            let (recipe, index) = (&recipes[job / folds.len()], job % folds.len());
            let random =
                &mut random_stream(self.settings.seed, (100 + tried * folds.len() + job) as u64);
            self.score(fit(recipe, index, random)?, &folds[index], random)
        };
        let jobs = (0..recipes.len() * folds.len()).into_par_iter();
        // Collecting every result first makes the error reported that of the earliest job.
        let mut done = Vec::from_par_iter(jobs.with_max_len(1).map(run)).into_iter();
        let trial = |&recipe: &Recipe| {
            self.trial(
                recipe,
                done.by_ref().take(folds.len()).collect::<Result<_>>()?,
            )
        };
        recipes.iter().map(trial).collect()
    }

    fn score(&self, fit: Fit, fold: &Fold, random: &mut Random) -> Result<Tried> {
        let learnt = (usize::MAX, fit.classifier.m());
        let blend = self.balanced(&fit, learnt, &fold.split.train, random)?;
        let sums = fit.embedding.places(fold.judged.block());
        let truth = self.judged();
        let score = |(k, m): (usize, f64)| {
            let evidence = blend.clone().with_vote(k, m)?.evidence(sums.block());
            let mut score = GridScore {
                k,
                m,
                hits: 0.0,
                loss: 0.0,
                rows: 0.0,
            };
            for (own, row) in truth
                .answers(evidence, self.log_priors)
                .iter()
                .zip(fold.places.clone())
            {
                let weight = f64::from(self.folds.weights[row]);
                let is_hit = matches!(truth, Truth::Classes(classes) if winner(own) == classes[row] as usize);
                score.hits += weight * f64::from(is_hit);
                score.loss += weight * truth.loss(row, own);
                score.rows += weight;
            }
            Ok(score)
        };
        let grid = self
            .pairs(&fit)
            .into_iter()
            .map(score)
            .collect::<Result<_>>()?;
        Ok(Tried {
            fit,
            blend,
            sums,
            grid,
        })
    }

    fn trial(&self, recipe: Recipe, folds: Vec<Tried>) -> Result<Trial> {
        let mut grid = folds[0].grid.clone();
        for fold in &folds[1..] {
            (grid.iter_mut().zip(&fold.grid)).for_each(|(total, score)| total.merge(score));
        }
        let least = |scores: Vec<&GridScore>| {
            let loss = |at: usize| scores[at].loss / scores[at].rows;
            (0..scores.len())
                .min_by(|&a, &b| loss(a).total_cmp(&loss(b)))
                .unwrap_or(0)
        };
        let place = least(grid.iter().collect());
        let best_fold = least(folds.iter().map(|it| &it.grid[place]).collect());
        let (mut fits, mut evidence) = (Vec::new(), Vec::new());
        for Tried {
            fit,
            blend,
            sums,
            grid,
        } in folds
        {
            let blend = blend.with_vote(grid[place].k, grid[place].m)?;
            evidence.extend(blend.evidence(sums.block()).values());
            fits.push((fit, blend));
        }
        let evidence = Points::new(evidence, self.log_priors.len());
        Ok(Trial {
            recipe,
            fits,
            best_fold,
            saw_all_rows: false,
            grid,
            place,
            evidence,
        })
    }
}
