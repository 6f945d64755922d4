//! Cross-validation of the whole pipeline, beside baselines on the same folds.

mod clusterer;
mod contender;
mod duplicates;
mod folds;
mod result;
mod saved;
mod scores;

use std::sync::atomic::{AtomicU64, Ordering};

use fcm_core::Method;
use rayon::prelude::*;

use self::{
    contender::{Contender, Lesson},
    duplicates::Duplicates,
    folds::Split,
    scores::Share,
};
pub use self::{
    result::{Baselines, Evaluation, Fold},
    scores::{CalibrationBin, ClassScore, Scores},
};
use crate::{Dataset, Error, Preset, Result, Trainer};

const DEFAULT_FOLDS: usize = 5;
const MOST_REPEATS: usize = 1000;

/// The k-NN baseline takes quadratic time, so it measures about this many distances at most.
const KNN_PAIRS: usize = 10_000_000_000;

const BASELINES: [Contender; 3] = [
    Contender::Knn,
    Contender::RandomPrototypes,
    Contender::Paper,
];

/// Settings for stratified cross-validation. Each fold fits its own encoding and prototypes.
///
/// ```
/// use icc_knn::{DataOptions, Dataset, Evaluator, Trainer};
///
/// let iris = Dataset::open("../../fixtures/iris.csv", &DataOptions::default())?;
/// let evaluation = Evaluator::new(Trainer::new()).folds(3).evaluate(&iris)?;
/// assert!(evaluation.scores.accuracy > 0.9);
/// # Ok::<(), icc_knn::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Evaluator {
    trainer: Trainer,
    folds: Option<usize>,
    repeats: usize,
    baselines: bool,
    subject: Contender,
}

/// The outcome of one split.
struct Round {
    fold: Fold,
    prototypes: usize,
    fuzzy_hits: Share,
    majority: Share,
    baselines: [Option<Share>; BASELINES.len()],
    copied: Vec<bool>,
}

impl Evaluator {
    /// Judges `trainer`, whose seed also deals the folds and whose monitor hears of progress.
    pub fn new(trainer: Trainer) -> Self {
        Self {
            trainer,
            folds: None,
            repeats: 1,
            baselines: true,
            subject: Contender::Trainer,
        }
    }

    /// The number of folds. The default is 5, or the number of rows or groups if that is less.
    pub fn folds(mut self, folds: impl Into<Option<usize>>) -> Self {
        self.folds = folds.into();
        self
    }

    /// How many times the rows are dealt into folds. The default is once.
    pub fn repeats(mut self, repeats: usize) -> Self {
        self.repeats = repeats;
        self
    }

    /// Whether to train the [`Baselines`] too, as is the default.
    pub fn baselines(mut self, baselines: bool) -> Self {
        self.baselines = baselines;
        self
    }

    /// Judges a clusterer in the trainer's place: it finds as many clusters as there are classes,
    /// without the labels, and each cluster then answers for the class with most membership in it.
    /// The trainer's preset, scaling, restarts and clusterer's fuzzifier apply.
    pub fn clusterer(mut self, method: impl Into<Option<Method>>) -> Self {
        self.subject = method
            .into()
            .map_or(Contender::Trainer, Contender::Clusterer);
        self
    }

    /// Cross-validates, with the folds in parallel.
    ///
    /// # Errors
    /// If there are more folds than rows or groups, or training fails.
    pub fn evaluate(&self, data: &Dataset) -> Result<Evaluation> {
        let units = folds::units(data);
        let unit = if data.groups().is_some() {
            "groups"
        } else {
            "rows"
        };
        Error::require(units >= 2, "the number of groups", units, "at least 2")?;
        let folds = self.folds.unwrap_or(DEFAULT_FOLDS.min(units));
        let expected = format!("from 2 to the number of {unit}, {units}");
        Error::require(
            (2..=units).contains(&folds),
            "the number of folds",
            folds,
            expected,
        )?;
        let (repeats, expected) = (self.repeats, format!("from 1 to {MOST_REPEATS}"));
        Error::require(
            (1..=MOST_REPEATS).contains(&repeats),
            "the number of repeats",
            repeats,
            expected,
        )?;
        let seed = self.trainer.settings.seed;
        self.run(data, folds, repeats, &|repeat| {
            folds::deal(data, folds, seed, repeat)
        })
    }

    /// Tests on the rows of `data` for which `is_test` holds, and trains on the others.
    ///
    /// # Errors
    /// If either part is empty, or training fails.
    pub fn evaluate_split(
        &self,
        data: &Dataset,
        is_test: impl Fn(usize) -> bool,
    ) -> Result<Evaluation> {
        let fold_of_row: Vec<usize> = (0..data.rows())
            .map(|row| usize::from(!is_test(row)))
            .collect();
        let tested = data.rows() - fold_of_row.iter().sum::<usize>();
        let expected = format!("from 1 to {}", data.rows() - 1);
        Error::require(
            (1..data.rows()).contains(&tested),
            "the number of test rows",
            tested,
            expected,
        )?;
        self.run(data, 1, 1, &|_| fold_of_row.clone())
    }

    fn run(
        &self,
        data: &Dataset,
        folds: usize,
        repeats: usize,
        deal: &dyn Fn(usize) -> Vec<usize>,
    ) -> Result<Evaluation> {
        let fits = folds * repeats * (1 + if self.baselines { BASELINES.len() } else { 0 });
        let done = AtomicU64::new(0);
        let report = |more| {
            let done = done.fetch_add(more, Ordering::Relaxed) + more;
            Ok(self
                .trainer
                .monitor
                .report("evaluating", done, fits as u64)?)
        };
        report(0)?;
        let mut duplicates = Duplicates::new(data);
        let mut rounds = Vec::new();
        for repeat in 0..repeats {
            let fold_of_row = deal(repeat);
            let play = |fold| {
                let split = Split::of(&fold_of_row, fold);
                let mut round = self.play(data, &split, &|| report(1))?;
                (round.fold.repeat, round.fold.fold) = (repeat, fold);
                round.copied = duplicates.find(&split);
                Ok(round)
            };
            // Collecting every result first makes the error reported that of the earliest fold.
            let played: Vec<Result<Round>> = (0..folds).into_par_iter().map(play).collect();
            for round in played {
                rounds.push(round?);
            }
        }
        rounds
            .iter()
            .for_each(|round| duplicates.add(data, &round.fold, &round.copied));
        Ok(self.conclude(data, folds, rounds, &duplicates))
    }

    fn play(&self, data: &Dataset, split: &Split, tick: &dyn Fn() -> Result<()>) -> Result<Round> {
        self.trainer.monitor.check()?;
        let lesson = Lesson::new(&self.trainer, data, split)?;
        let answer =
            |contender, rows: &[usize]| lesson.answers(contender, &data.features().select(rows));
        let own = answer(self.subject, &split.test)?;
        tick()?;

        let mut baselines = [None; BASELINES.len()];
        for (hits, contender) in baselines
            .iter_mut()
            .zip(BASELINES)
            .filter(|_| self.baselines)
        {
            let step = match contender {
                Contender::Knn => data.rows().saturating_pow(2).div_ceil(KNN_PAIRS),
                _ => 1,
            };
            let rows: Vec<usize> = split.test.iter().copied().step_by(step).collect();
            // A baseline that cannot take these rows is left out, and costs the subject nothing.
            let answers = answer(contender, &rows).ok();
            *hits = answers
                .map(|answers| accuracy(data, &rows, |at| answers.predictions.get(at).index));
            tick()?;
        }
        let sizes = data.class_weights(&split.train);
        let largest = (0..sizes.len())
            .min_by(|&a, &b| sizes[b].total_cmp(&sizes[a]))
            .unwrap_or(0);
        let fold = Fold {
            repeat: 0,
            fold: 0,
            rows: split.test.clone(),
            predictions: own.predictions,
        };
        Ok(Round {
            fuzzy_hits: fold.fuzzy_hits(data, data.labels(), own.voters),
            fold,
            prototypes: own.prototypes,
            majority: accuracy(data, &split.test, |_| largest),
            baselines,
            copied: Vec::new(),
        })
    }

    fn conclude(
        &self,
        data: &Dataset,
        folds: usize,
        rounds: Vec<Round>,
        duplicates: &Duplicates,
    ) -> Evaluation {
        let total = |share: &dyn Fn(&Round) -> Option<Share>| {
            let mut total = Share::default();
            for round in &rounds {
                total.merge(share(round)?);
            }
            total.value()
        };
        let [knn, random_prototypes, paper] =
            std::array::from_fn(|at| total(&|round| round.baselines[at]));
        let majority = total(&|round| Some(round.majority));
        let preset = self.trainer.settings.preset;
        let (subject, is_published) = match self.subject {
            Contender::Clusterer(method) => (format!("{method} as a classifier"), true),
            _ => (format!("{preset} preset"), preset == Preset::Paper),
        };
        let fuzzy_hits = total(&|round| Some(round.fuzzy_hits)).filter(|_| is_published);
        let prototypes = rounds
            .iter()
            .map(|round| round.prototypes as f64)
            .sum::<f64>();
        let out_of_fold: Vec<Fold> = rounds.into_iter().map(|round| round.fold).collect();
        let scores = Scores::of(data, data.labels(), &out_of_fold);
        let mut summary = data.summary().clone();
        summary.warnings.extend(duplicates.warning(scores.accuracy));
        Evaluation {
            data: summary,
            subject,
            folds,
            repeats: out_of_fold.len() / folds,
            scores,
            fuzzy_hits,
            prototypes: prototypes / out_of_fold.len() as f64,
            baselines: Baselines {
                majority,
                knn,
                random_prototypes,
                paper,
            },
            duplicates: Some(duplicates.share()),
            out_of_fold,
            truth: data.labels().to_vec(),
        }
    }
}

/// `answer` gives the class for each place in `rows`.
fn accuracy(data: &Dataset, rows: &[usize], answer: impl Fn(usize) -> usize) -> Share {
    let mut hits = Share::default();
    for (place, &row) in rows.iter().enumerate() {
        hits.add(
            answer(place) == data.labels()[row] as usize,
            data.weight(row),
        );
    }
    hits
}
