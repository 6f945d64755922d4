//! The default preset: held-out rows choose a recipe and the vote's m, which then learn all rows.

use fknn::Classifier;
use icc_kernels::{Monitor, random_stream};

use super::{
    Learnt, Run, Settings,
    columns::Columns,
    copies::Copies,
    fit::{Fit, Task},
    trial::{Choice, choose, pairs, tuned},
};
use crate::{
    Result,
    dataset::Examples,
    encoding::{Encoding, dense_columns},
    model::{FoldModel, Predictor},
};

/// The least membership of a class, which six decimals still show.
const FLOOR: f32 = 1e-6;

pub(super) fn learn(examples: &Examples<'_>, settings: &Settings, run: &Run<'_>) -> Result<Learnt> {
    let (table, monitor) = (run.full_table.as_ref(), run.monitor);
    let (mut encoding, dense) = encoding(examples, settings)?;
    if let Some(table) = table {
        encoding = table.complete(encoding, monitor)?;
    }
    let (columns, (splitter, splits)) = rayon::join(
        || Columns::new(examples, &encoding, dense),
        || settings.hold_out(examples, table.is_some()),
    );
    let columns = columns?;
    let task = Task {
        examples,
        columns: &columns,
        splitter: &splitter,
        copies: &Copies::new(examples, splitter.originals(), table.is_some()),
        settings,
    };

    let mut trials = task.search(&splits, monitor)?;
    let all_rows = task.try_all_rows(&mut trials, &splits, table, &encoding, monitor)?;
    let choice = choose(&trials, |_| true);
    let mut fold_models = Vec::new();
    if let Some(Choice { trial, place, .. }) = choice {
        for (fit, split) in trial.fits.iter().zip(&splits) {
            fold_models.push(FoldModel {
                predictor: predictor(&encoding, fit, tuned(fit, place, settings)?)?,
                test: split.test.clone(),
            });
        }
    }
    let increases = || run.loss_increases(&fold_models, &columns.cells, examples);
    let (fit, (held_out, increases)) = rayon::join(
        || task.final_fit(choice, monitor),
        || (task.estimate(&trials, &splits), increases()),
    );
    let fit = fit?;
    Ok(Learnt {
        predictor: predictor(&encoding, &fit, fit.classifier.clone())?,
        decision: None,
        grid: choice.map_or(Vec::new(), |it| it.grid_of(&fit, settings)),
        curves: fit.curves,
        held_out: held_out?,
        all_rows,
        fold_models,
        increases,
        cells: columns.cells,
    })
}

/// The encoding, and the number of its dense columns. Principal components need all to be dense. It
/// sees no label, so all trials share one that is fitted on all rows.
fn encoding(examples: &Examples<'_>, settings: &Settings) -> Result<(Encoding, usize)> {
    let (features, weights, scaling) = (examples.features, examples.weights, settings.scaling());
    Ok(match settings.pca {
        None => (
            Encoding::keeping_sparse(features, weights, scaling)?,
            dense_columns(features),
        ),
        Some(_) => (
            Encoding::of(features, weights, scaling)?,
            features.columns().len(),
        ),
    })
}

impl Task<'_> {
    /// The choice, learnt from all examples. There is none if no row could be held out.
    fn final_fit(&self, choice: Option<Choice<'_>>, monitor: &Monitor) -> Result<Fit> {
        let (all, random) = (
            self.examples.all_rows(),
            &mut random_stream(self.settings.seed, 0),
        );
        let mut fit = match choice.map(|it| (it.trial, &it.trial.fits[..])) {
            Some((trial, [fit, ..])) if trial.saw_all_rows => fit.clone(),
            // A single split has left out few of the rows, so its fit need not start again.
            Some((trial, [fit])) => self.resume(&trial.recipe, fit, &all, random, monitor)?,
            Some((trial, _)) => self.fit(&trial.recipe, &all, random, monitor)?,
            None => self.fit(&self.usual_recipe(), &all, random, monitor)?,
        };
        let pairs = pairs(&fit, self.settings);
        let place = choice.map_or(pairs.len() / 3, |it| it.place);
        self.finish(&mut fit, pairs[place], &all, random)?;
        Ok(fit)
    }
}

fn predictor(encoding: &Encoding, fit: &Fit, classifier: Classifier) -> Result<Predictor> {
    let floor = FLOOR.min(1e-4 / fit.classifier.class_count() as f32);
    Ok(Predictor {
        embedding: Some(fit.embedding.clone()),
        ..Predictor::plain(encoding.clone(), classifier.with_floor(floor)?)
    })
}
