//! Training and testing on every split, and adding up the outcomes.

use std::sync::atomic::{AtomicU64, Ordering};

use icc_kernels::{log_loss, weighted_mean};
use icc_validation::{Duplicates, Scores, Share};

use super::{
    Baselines, Evaluation, Evaluator, Fold, Period,
    estimator::{Estimator, TrainingSet},
    plan::Plan,
};
use crate::{
    Dataset, Preset, Result, Warning,
    folds::{Scheme, Split, Splitter},
    model::Decision,
};

/// The k-NN baseline takes quadratic time, so it measures about this many distances at most.
const KNN_PAIRS: usize = 10_000_000_000;

const BASELINES: [Estimator; 4] = [
    Estimator::Knn,
    Estimator::RandomPrototypes,
    Estimator::Paper,
    Estimator::Scorecard,
];

/// The outcome of one split.
struct FoldOutcome {
    fold: Fold,
    prototypes: usize,
    decision: Option<Decision>,
    importance: Option<Vec<f32>>,
    fuzzy_hits: Share,
    majority: Share,
    baselines: [Option<Share>; BASELINES.len()],
    /// The scorecard's mean log-loss, and the weight of those rows.
    scorecard_loss: Option<(f64, f64)>,
}

impl Evaluator {
    /// The baselines would make sparse rows dense.
    fn trains_baselines(&self, data: &Dataset) -> bool {
        self.baselines && !data.is_sparse()
    }

    /// A function to call after each of so many `fits`.
    pub(super) fn reporter(&self, fits: usize) -> Result<impl Fn() -> Result<()>> {
        let (done, monitor) = (AtomicU64::new(0), &self.trainer.monitor);
        monitor.report("evaluating", 0, fits as u64)?;
        Ok(move || {
            Ok(monitor.report(
                "evaluating",
                done.fetch_add(1, Ordering::Relaxed) + 1,
                fits as u64,
            )?)
        })
    }

    pub(super) fn run(
        &self,
        data: &Dataset,
        splitter: &Splitter<'_>,
        plan: &Plan,
    ) -> Result<Evaluation> {
        let per_split = 1 + usize::from(self.trains_baselines(data)) * BASELINES.len();
        let report = self.reporter(plan.folds() * plan.repeats() * per_split)?;
        let (mut duplicates, mut outcomes) = (Duplicates::new(splitter), Vec::new());
        let run_fold = |split: &Split, [repeat, fold]: [usize; 2]| {
            let mut outcome = self.run_fold(data, split, &report)?;
            (outcome.fold.repeat, outcome.fold.fold) = (repeat, fold);
            Ok(outcome)
        };
        plan.run(splitter, run_fold, |split, outcome| {
            duplicates.add(split, outcome.fold.judged(data, data.labels()));
            outcomes.push(outcome);
        })?;
        Ok(self.summarise(data, splitter, plan.folds(), outcomes, &duplicates))
    }

    fn run_fold(
        &self,
        data: &Dataset,
        split: &Split,
        report: &dyn Fn() -> Result<()>,
    ) -> Result<FoldOutcome> {
        self.trainer.monitor.check()?;
        let training = TrainingSet::new(&self.trainer, data, split)?;
        let answer = |estimator, rows: &[usize], counts: &[usize]| {
            training.answers(estimator, counts, &data.features().select(rows))
        };
        let own = answer(self.subject, &split.test, &[])?;
        report()?;

        let (mut baselines, mut scorecard_loss) = ([None; BASELINES.len()], None);
        for (hits, estimator) in baselines
            .iter_mut()
            .zip(BASELINES)
            .filter(|_| self.trains_baselines(data))
        {
            let step = match estimator {
                Estimator::Knn => data.rows().saturating_pow(2).div_ceil(KNN_PAIRS),
                _ => 1,
            };
            let rows: Vec<usize> = split.test.iter().copied().step_by(step).collect();
            // A baseline that cannot take these rows is left out, and costs the subject nothing.
            let is_subject = estimator == Estimator::Scorecard
                && self.trainer.settings.preset == Preset::Scorecard;
            let answers = (!is_subject)
                .then(|| answer(estimator, &rows, &own.prototypes).ok())
                .flatten();
            if let Some(answers) = answers
                .as_ref()
                .filter(|_| estimator == Estimator::Scorecard)
            {
                let losses = answers.predictions.iter().zip(&rows);
                let losses = losses.map(|(it, &row)| {
                    (
                        log_loss(it.memberships[data.labels()[row] as usize]),
                        data.weight(row),
                    )
                });
                scorecard_loss =
                    weighted_mean(losses).zip(Some(rows.iter().map(|&row| data.weight(row)).sum()));
            }
            *hits = answers
                .map(|answers| accuracy(data, &rows, |at| answers.predictions.get(at).index));
            report()?;
        }
        let sizes = data.class_weights(&split.train);
        let largest = (0..sizes.len())
            .min_by(|&a, &b| sizes[b].total_cmp(&sizes[a]))
            .unwrap_or(0);
        let fold = Fold {
            repeat: 0,
            fold: 0,
            rows: split.test.clone(),
            weights: None,
            predictions: own.predictions,
        };
        Ok(FoldOutcome {
            fuzzy_hits: fold.fuzzy_hits(data, data.labels(), own.voters),
            fold,
            prototypes: own.prototypes.iter().sum(),
            decision: own.decision,
            importance: own.importance,
            majority: accuracy(data, &split.test, |_| largest),
            baselines,
            scorecard_loss,
        })
    }

    fn summarise(
        &self,
        data: &Dataset,
        splitter: &Splitter<'_>,
        folds: usize,
        outcomes: Vec<FoldOutcome>,
        duplicates: &Duplicates<'_>,
    ) -> Evaluation {
        let total = |share: &dyn Fn(&FoldOutcome) -> Option<Share>| {
            let mut total = Share::default();
            for outcome in &outcomes {
                total.merge(share(outcome)?);
            }
            total.value()
        };
        let scorecard_log_loss = weighted_mean(outcomes.iter().filter_map(|it| it.scorecard_loss));
        let [knn, random_prototypes, paper, scorecard] =
            std::array::from_fn(|at| total(&|outcome| outcome.baselines[at]));
        let majority = total(&|outcome| Some(outcome.majority));
        let preset = self.trainer.settings.preset;
        let (subject, is_published) = match self.subject {
            Estimator::Clusterer(method) => (format!("{method} as a classifier"), true),
            _ => (
                format!(
                    "{preset} preset{}",
                    self.trainer
                        .settings
                        .threshold
                        .as_ref()
                        .map_or(String::new(), ToString::to_string)
                ),
                preset == Preset::Paper,
            ),
        };
        let fuzzy_hits = total(&|outcome| Some(outcome.fuzzy_hits)).filter(|_| is_published);
        let prototypes = outcomes
            .iter()
            .map(|outcome| outcome.prototypes as f64)
            .sum::<f64>();
        let mut decisions = Vec::from_iter(outcomes.iter().filter_map(|it| it.decision));
        decisions.sort_by(|a, b| a.threshold.total_cmp(&b.threshold));
        let threshold = (decisions.get(decisions.len() / 2))
            .map(|it| it.view(data.classes(), self.trainer.settings.recall()));
        let mut importance = vec![0.0; data.schema.features.len()];
        for own in outcomes.iter().filter_map(|it| it.importance.as_ref()) {
            (importance.iter_mut().zip(own))
                .for_each(|(mean, own)| *mean += own / outcomes.len() as f32);
        }
        let out_of_fold: Vec<Fold> = outcomes.into_iter().map(|outcome| outcome.fold).collect();
        let answers = out_of_fold
            .iter()
            .flat_map(|it| it.judged(data, data.labels()));
        let scores = Scores::of(data.classes(), splitter.leaders(), answers);
        let mut summary = data.summary().clone();
        if data.scheme == Scheme::Random {
            summary
                .warnings
                .extend(Warning::of_dates(&data.schema.features, &importance));
        }
        if duplicates.inflate(scores.accuracy) {
            summary.warnings.extend([Warning::Duplicates {
                share: duplicates.share(),
                accuracy_of_others: duplicates.accuracy_of_others(),
            }]);
        }
        Evaluation {
            data: summary,
            subject,
            folds,
            repeats: out_of_fold.len() / folds,
            scores,
            periods: out_of_fold
                .iter()
                .filter_map(|it| Period::of(data, data.classes(), it.judged(data, data.labels())))
                .collect(),
            fuzzy_hits,
            prototypes: prototypes / out_of_fold.len() as f64,
            baselines: Baselines {
                majority,
                knn,
                random_prototypes,
                paper,
                scorecard,
                scorecard_log_loss: scorecard.and(scorecard_log_loss),
            },
            duplicates: Some(duplicates.share()),
            threshold,
            class_weight: self.trainer.settings.class_weight.clone(),
            by: None,
            out_of_fold,
            truth: data.labels().to_vec(),
        }
    }
}

/// `answer` gives the class for each place in `rows`.
fn accuracy(data: &Dataset, rows: &[usize], answer: impl Fn(usize) -> usize) -> Share {
    let is_right = |place, row: usize| answer(place) == data.labels()[row] as usize;
    let rows = rows.iter().enumerate();
    rows.map(|(place, &row)| (is_right(place, row), data.weight(row)))
        .collect()
}
