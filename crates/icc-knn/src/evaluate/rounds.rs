//! Training and testing on every split, and adding up the outcomes.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::{
    Baselines, Evaluation, Evaluator, Fold, Scores,
    contender::{Contender, Lesson},
    duplicates::Duplicates,
    scores::Share,
};
use crate::{
    Dataset, Preset, Result,
    folds::{Dealer, Split},
};

/// The k-NN baseline takes quadratic time, so it measures about this many distances at most.
const KNN_PAIRS: usize = 10_000_000_000;

const BASELINES: [Contender; 3] = [
    Contender::Knn,
    Contender::RandomPrototypes,
    Contender::Paper,
];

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
    /// `deal` gives each row's fold in one repeat. Only the first `folds` folds are tested.
    pub(super) fn run(
        &self,
        data: &Dataset,
        (originals, dealer): (Vec<usize>, &Dealer<'_>),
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
        let mut duplicates = Duplicates::new(originals);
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
        Ok(self.conclude(data, dealer, folds, rounds, &duplicates))
    }

    fn play(&self, data: &Dataset, split: &Split, tick: &dyn Fn() -> Result<()>) -> Result<Round> {
        self.trainer.monitor.check()?;
        let lesson = Lesson::new(&self.trainer, data, split)?;
        let answer = |contender, rows: &[usize], counts: &[usize]| {
            lesson.answers(contender, counts, &data.features().select(rows))
        };
        let own = answer(self.subject, &split.test, &[])?;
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
            let answers = answer(contender, &rows, &own.prototypes).ok();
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
            prototypes: own.prototypes.iter().sum(),
            majority: accuracy(data, &split.test, |_| largest),
            baselines,
            copied: Vec::new(),
        })
    }

    fn conclude(
        &self,
        data: &Dataset,
        dealer: &Dealer<'_>,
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
            _ => (
                format!("{preset} preset{}", self.trainer.threshold_words()),
                preset == Preset::Paper,
            ),
        };
        let fuzzy_hits = total(&|round| Some(round.fuzzy_hits)).filter(|_| is_published);
        let prototypes = rounds
            .iter()
            .map(|round| round.prototypes as f64)
            .sum::<f64>();
        let out_of_fold: Vec<Fold> = rounds.into_iter().map(|round| round.fold).collect();
        let scores = Scores::of(data, dealer.leaders(), data.labels(), &out_of_fold);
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
            class_weight: self.trainer.class_weight.clone(),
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
