//! The default preset: held-out rows weigh points alone and the votes of some recipes, and those
//! that are kept then learn all rows.

use std::sync::Arc;

use fknn::{Blend, Regression};
use icc_kernels::{Monitor, random_stream};
use rayon::prelude::*;

use super::{
    Design, Learnt, Run, Settings,
    choice::{Choice, Trials},
    columns::Columns,
    fit::{Fit, Task},
    folds::{Fold, Folds},
    trial::Trial,
};
use crate::{
    Dataset, Result,
    dataset::{Examples, FullTable},
    encoding::{Encoding, dense_columns},
    folds::Scheme,
    model::FoldModel,
};

pub(super) fn learn(examples: &Examples<'_>, settings: &Settings, run: &Run<'_>) -> Result<Learnt> {
    let circumstances = (run.full_table.as_ref(), run.monitor);
    with_task(
        examples,
        settings,
        &Design::default(),
        circumstances,
        |task| match task.folds.all.is_empty() {
            true => task.untuned(run.monitor),
            false => task.tuned(run),
        },
    )
}

impl Design {
    /// The log-loss on held-out rows of the blend that this design chooses, or `None` if no row can be
    /// held out.
    ///
    /// # Errors
    /// If training would fail.
    pub fn held_out_loss(&self, data: &Dataset, seed: u64) -> Result<Option<f64>> {
        let weights = data.training_weights(&Vec::from_iter(0..data.rows()), None)?;
        let (examples, monitor) = (data.examples(weights.as_deref()), Monitor::default());
        let settings = Settings {
            seed,
            ..Settings::default()
        };
        with_task(&examples, &settings, self, (None, &monitor), |task| {
            if task.folds.all.is_empty() {
                return Ok(None);
            }
            Ok(Some(
                task.choose(&task.search(&monitor)?, &task.folds.weights)
                    .loss,
            ))
        })
    }
}

/// Encodes the examples and deals them into folds, for some `work` on them. They may be a sample of a `table`.
fn with_task<T>(
    examples: &Examples<'_>,
    settings: &Settings,
    design: &Design,
    (table, monitor): (Option<&FullTable<'_>>, &Monitor),
    work: impl FnOnce(&Task<'_>) -> Result<T>,
) -> Result<T> {
    let hold_out = || settings.hold_out(examples, table.is_some());
    let (encoding, (splitter, splits)) = rayon::join(|| encoding(examples, settings), hold_out);
    let (mut encoding, dense) = encoding?;
    // A descent has one rate and decay for all sparse lines, which a sparse table needs for its own.
    let can_derive = dense == encoding.codes().len();
    encoding.add_texts(
        examples.features,
        examples.fields,
        examples.weights,
        can_derive,
    );
    if can_derive {
        // A cycle that only held-out rows complete could not be judged.
        let longest = splits.iter().map(|it| &it.train).max_by_key(|it| it.len());
        let known = longest
            .filter(|_| *examples.scheme != Scheme::Random)
            .cloned();
        encoding.add_dates(
            examples.features,
            examples.fields,
            &known.unwrap_or_else(|| examples.all_rows()),
        );
    }
    if let Some(table) = table {
        encoding = table.complete(encoding, monitor)?;
    }
    let columns = &Columns::new(examples, &encoding, dense)?;
    let random = &mut random_stream(settings.seed, 1);
    work(&Task {
        examples,
        encoding: &encoding,
        columns,
        splitter: &splitter,
        folds: &Folds::new(
            examples,
            columns,
            splits,
            splitter.originals(),
            table.is_some(),
            random,
        ),
        log_priors: &Vec::from_iter(examples.class_shares().iter().map(|it| it.ln() as f32)),
        settings,
        design,
    })
}

/// The encoding, and the number of its dense columns. Principal components need all to be dense. It
/// sees no label, so all trials share one that is fitted on all rows.
fn encoding(examples: &Examples<'_>, settings: &Settings) -> Result<(Encoding, usize)> {
    let (features, weights, scaling) = (examples.features, examples.weights, settings.scaling());
    let (mut encoding, dense) = match settings.pca {
        None => (
            Encoding::keeping_sparse(features, weights, scaling)?,
            dense_columns(features),
        ),
        Some(_) => (
            Encoding::of(features, weights, scaling)?,
            features.columns().len(),
        ),
    };
    encoding.bound(dense);
    Ok((encoding, dense))
}

impl Task<'_> {
    fn tuned(&self, run: &Run<'_>) -> Result<Learnt> {
        let (cells, monitor) = (&self.columns.cells, run.monitor);
        let mut trials = self.search(monitor)?;
        let all_rows = self.try_all_rows(&mut trials, run.full_table.as_ref(), monitor)?;
        let choice = self.choose(&trials, &self.folds.weights);
        let chosen = Vec::from_iter(choice.votes.iter().map(|it| &trials.votes[it.0]));
        let fold_model = |(at, fold): (usize, &Fold)| {
            let fits = Vec::from_iter(chosen.iter().map(|trial| &trial.fits[at]));
            let predictor = self.predictor(&choice, &trials.points.fits[at], &fits)?;
            Ok(FoldModel {
                predictor,
                test: fold.split.test.clone(),
            })
        };
        let fold_models: Vec<_> = self
            .folds
            .all
            .iter()
            .enumerate()
            .map(fold_model)
            .collect::<Result<_>>()?;
        let refit = |(at, trial): (usize, &&Trial)| self.refit(trial, at, monitor);
        let fits = || Vec::from_par_iter(chosen.par_iter().enumerate().map(refit));
        let increases = || run.loss_increases(&fold_models, cells, self.examples);
        let ((fits, regression), (held_out, increases)) = rayon::join(
            || rayon::join(fits, || self.refit_points(&trials, &choice, monitor)),
            || rayon::join(|| self.estimate(&trials), increases),
        );
        let fits: Vec<_> = fits.into_iter().collect::<Result<_>>()?;
        // Each fit learnt its own m, so the scores take the values of the one that is kept.
        let mut grid = chosen[0].grid.clone();
        (grid.iter_mut().zip(self.pairs(&fits[0].0))).for_each(|(it, pair)| (it.k, it.m) = pair);
        Ok(Learnt {
            predictor: self.predictor(&choice, &regression?, &Vec::from_iter(&fits))?,
            decision: None,
            grid,
            curves: fits[0].0.curves.clone(),
            held_out,
            all_rows,
            fold_models,
            increases,
            cells: Arc::clone(cells),
        })
    }

    /// Carries a trial's best fit on to all examples. A fresh fit might miss what that one found.
    fn refit(&self, trial: &Trial, number: usize, monitor: &Monitor) -> Result<(Fit, Blend)> {
        let (all, start) = (self.examples.all_rows(), &trial.fits[trial.best_fold].0);
        let random = &mut random_stream(self.settings.seed, 2 + number as u64);
        let monitor = &if number == 0 {
            monitor.clone()
        } else {
            monitor.muted()
        };
        let fit = match trial.saw_all_rows {
            true => start.clone(),
            false => self.resume(&trial.recipe, start, &all, random, monitor)?,
        };
        let blend = self.balanced(&fit, self.pairs(&fit)[trial.place], &all, random)?;
        Ok((fit, blend))
    }

    fn refit_points(
        &self,
        trials: &Trials,
        choice: &Choice,
        monitor: &Monitor,
    ) -> Result<Regression> {
        let (all, start) = (self.examples.all_rows(), trials.points.fits[0].clone());
        Ok(match trials.points.is_fitted && choice.points > 0.0 {
            true => start.refit(self.labelled(&self.columns.cells, &all), monitor)?,
            false => start,
        })
    }

    /// A middling recipe alone, for a table of which no row could be held out.
    fn untuned(&self, monitor: &Monitor) -> Result<Learnt> {
        let (all, random) = (
            self.examples.all_rows(),
            &mut random_stream(self.settings.seed, 2),
        );
        let fit = self.fit(&self.usual_recipe(), &all, None, random, monitor)?;
        let (pairs, curves) = (self.pairs(&fit), fit.curves.clone());
        let blend = self.balanced(&fit, pairs[pairs.len() / 2], &all, random)?;
        let choice = Choice {
            points: 0.0,
            votes: vec![(0, 1.0)],
            loss: f64::NAN,
        };
        Ok(Learnt {
            predictor: self.predictor(&choice, &self.regression(), &[&(fit, blend)])?,
            decision: None,
            grid: Vec::new(),
            curves,
            held_out: None,
            all_rows: None,
            fold_models: Vec::new(),
            increases: None,
            cells: Arc::clone(&self.columns.cells),
        })
    }
}
