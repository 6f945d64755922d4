//! The default preset: held-out rows choose a recipe and the vote's m, which then learn all rows.

use fknn::Classifier;
use icc_kernels::{Monitor, random_stream};

use super::{
    Examples, Learnt, Settings,
    copies::Copies,
    fit::{Fit, Task},
    inputs::Cells,
    recipe::Recipe,
    trial::{Choice, choose, pairs, tuned},
};
use crate::{Result, encoding::Encoding, model::Predictor};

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
    let (cells, (splitter, splits)) = rayon::join(
        || Cells::new(examples, &encoding, settings),
        || examples.hold_out(settings),
    );
    let cells = cells?;
    let copies = Copies::new(examples, splitter.originals(), settings.whole.is_some());
    let task = Task {
        examples,
        cells: &cells,
        splitter: &splitter,
        copies: &copies,
        settings,
    };

    let mut trials = task.search(&splits, monitor)?;
    let all_rows = task.try_all_rows(&mut trials, &splits, &encoding, monitor)?;
    let choice = choose(&trials, |_| true);
    let mut judges = Vec::new();
    if let Some(Choice { trial, place, .. }) = choice {
        for (fit, split) in trial.fits.iter().zip(&splits) {
            let classifier = tuned(fit, place, settings)?;
            judges.push((predictor(&encoding, fit, classifier)?, split.test.clone()));
        }
    }
    let rises = || {
        (settings.importance && !judges.is_empty()).then(|| {
            Predictor::loss_rises(&judges, &cells.values, examples.labels, examples.weights)
        })
    };
    let (fit, (held_out, rises)) = rayon::join(
        || task.final_fit(choice, monitor),
        || (task.estimate(&trials, &splits), rises()),
    );
    let fit = fit?;
    Ok(Learnt {
        predictor: predictor(&encoding, &fit, fit.classifier.clone())?,
        grid: choice.map_or(Vec::new(), |it| it.grid_of(&fit, settings)),
        curves: fit.curves,
        held_out: held_out?,
        all_rows,
        rises,
        trials: judges,
        cells: cells.values,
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
            None => self.fit(&Recipe::STRAIGHT, &all, random, monitor)?,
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
