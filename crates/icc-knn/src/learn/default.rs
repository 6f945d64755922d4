//! The default preset: held-out rows weigh points alone and the votes of some recipes, and those
//! that are kept then learn all rows.

use std::sync::Arc;

use fknn::{Blend, Regression};
use icc_kernels::{Cells, Monitor, Points, random_stream};
use rayon::prelude::*;

use super::{
    Design, Learnt, Run, Settings,
    calibrate::balance_amounts,
    choice::{Choice, Trials},
    fit::{Fit, Task},
    folds::Fold,
    prepare::with_task,
    trial::{PointsTrial, Trial},
};
use crate::{
    Dataset, Result,
    dataset::Examples,
    model::{FoldModel, Predictor},
};

pub(super) fn learn(examples: &Examples<'_>, settings: &Settings, run: &Run<'_>) -> Result<Learnt> {
    let (design, circumstances) = (
        Design::usual(examples.target.amounts.is_some()),
        (run.full_table.as_ref(), run.monitor),
    );
    with_task(
        examples,
        settings,
        &design,
        circumstances,
        |task, points| match task.folds.all.is_empty() {
            true => task.untuned(run),
            false => task.tuned(points, run),
        },
    )
}

impl Design {
    /// The mean loss on held-out rows of the blend that this design chooses, or `None` if no row can be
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
        with_task(
            &examples,
            &settings,
            self,
            (None, &monitor),
            |task, points| {
                if task.folds.all.is_empty() {
                    return Ok(None);
                }
                Ok(Some(
                    task.choose(&task.search(points, &monitor)?, &task.folds.weights)
                        .loss,
                ))
            },
        )
    }
}

impl Task<'_> {
    fn tuned(&self, points: Option<PointsTrial>, run: &Run<'_>) -> Result<Learnt> {
        let (cells, monitor) = (&self.columns.cells, run.monitor);
        let mut trials = self.search(points, monitor)?;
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
        let truth = (self.truth(), self.examples.weights);
        let increases =
            || run.loss_increases(&fold_models, &fold_models[0].predictor, cells, truth);
        let estimate = || {
            let held_out = self.estimate(&trials);
            let intervals = self.scaled.zip(held_out.as_ref()).map(|(scaled, own)| {
                self.intervals(scaled, Some(own), &self.columns.kinds, monitor)
            });
            (held_out, intervals)
        };
        let ((fits, regression), ((mut held_out, intervals), increases)) = rayon::join(
            || rayon::join(fits, || self.refit_points(&trials, &choice, monitor)),
            || rayon::join(estimate, increases),
        );
        let fits: Vec<_> = fits.into_iter().collect::<Result<_>>()?;
        // Each fit learnt its own m, so the scores take the values of the one that is kept.
        let mut grid = chosen[0].grid.clone();
        (grid.iter_mut().zip(self.pairs(&fits[0].0))).for_each(|(it, pair)| (it.k, it.m) = pair);
        let mut predictor = self.with_total(
            self.predictor(&choice, &regression?, &Vec::from_iter(&fits))?,
            cells,
        )?;
        if let Some((intervals, held_out)) = intervals.transpose()?.zip(held_out.as_mut()) {
            intervals.join(&mut predictor)?;
            held_out.spreads = intervals.spreads;
        }
        Ok(Learnt {
            predictor,
            wild: self.wild.to_vec(),
            margins: Vec::new(),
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

    /// Shifts the scores of an amount, so that the predictions for all examples add up to their amounts.
    pub(super) fn with_total(&self, mut predictor: Predictor, cells: &Cells) -> Result<Predictor> {
        const PIECE_ROWS: usize = 4096;
        let Some(scaled) = self.scaled else {
            return Ok(predictor);
        };
        let (all, cells, blend) = (self.examples.all_rows(), cells.block(), &predictor.blend);
        let scores = |rows: &[usize]| {
            let (sums, _) = predictor.sums(cells.slice(rows[0]..rows[0] + rows.len()));
            blend.evidence(sums.block()).into_values()
        };
        let scores = Points::new(
            all.par_chunks(PIECE_ROWS).flat_map_iter(scores).collect(),
            1,
        );
        let shift = balance_amounts(scores.block().weighted(self.examples.weights), scaled, &all);
        predictor.blend = Blend::of_amount(
            blend.votes().to_vec(),
            blend.intercepts()[0] + shift,
            scaled.link,
        )?;
        Ok(predictor)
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
    fn untuned(&self, run: &Run<'_>) -> Result<Learnt> {
        let (cells, monitor) = (&self.columns.cells, run.monitor);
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
        let mut predictor = self.predictor(&choice, &self.regression(), &[&(fit, blend)])?;
        if let Some(scaled) = self.scaled {
            self.intervals(scaled, None, &[], monitor)?
                .join(&mut predictor)?;
        }
        Ok(Learnt {
            increases: run.loss_increases(
                &[],
                &predictor,
                cells,
                (self.truth(), self.examples.weights),
            ),
            predictor,
            wild: self.wild.to_vec(),
            margins: Vec::new(),
            decision: None,
            grid: Vec::new(),
            curves,
            held_out: None,
            all_rows: None,
            fold_models: Vec::new(),
            cells: Arc::clone(cells),
        })
    }
}
