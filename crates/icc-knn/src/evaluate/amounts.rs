//! Judging a model of an amount, by cross-validation or as it was saved.

use icc_kernels::{Setting, weighted_mean};
use icc_validation::{AmountScores, Estimate, Subgroups};
use serde::Serialize;

use super::{
    Evaluator,
    estimator::{Estimator, TrainingSet},
    saved::PERIODS,
};
use crate::{
    DataSummary, Dataset, Flags, Model, Predictions, Preset, Result, USUAL_LEVEL, Warning,
    error::ONLY_FOR_CLASSES,
    folds::{Scheme, Split, periods},
    learn::linear_predictions,
    model::Predictor,
};

/// How a model of an amount does on rows that it has not seen.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AmountEvaluation {
    /// What was read, and all warnings.
    #[serde(flatten)]
    pub data: DataSummary,
    /// What was judged, such as "default preset" or "saved model".
    pub subject: String,
    /// The number of folds; 1 for a saved model.
    pub folds: usize,
    /// The number of times that the rows were dealt into folds.
    pub repeats: usize,
    /// The share of the true amounts that the intervals should hold.
    pub level: f64,
    /// The figures of merit.
    #[serde(flatten)]
    pub scores: AmountScores,
    /// The same for bins of the rows, from the smallest predictions to the largest.
    pub by_size: Vec<AmountScores>,
    /// The same for each period, from the earliest, if the rows have times.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub periods: Vec<AmountPeriod>,
    /// The mean number of prototypes.
    pub prototypes: f64,
    /// Simpler models on the same folds, the simplest first.
    pub baselines: Vec<AmountBaseline>,
    /// The figures for each value of a column, if they were [asked for](Self::by).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<Subgroups>,
    /// Every answer, fold by fold.
    #[serde(skip)]
    pub out_of_fold: Vec<AmountFold>,
}

/// How a simpler model did.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AmountBaseline {
    /// `mean` always answers the mean of training, `linear` is ridge regression, and `scorecard` is
    /// points alone with the same directions.
    pub name: &'static str,
    /// As in [`AmountScores`].
    pub rmse: f64,
    /// Likewise.
    pub mae: f64,
    /// Likewise.
    pub r2: Option<f64>,
    /// Whether the subject's squared errors are smaller by more than chance explains, at 95%.
    pub is_beaten: bool,
}

/// The figures of the rows of one stretch of time.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AmountPeriod {
    /// The earliest time among them. A date is in days since 1970.
    pub from: f64,
    /// The latest.
    pub to: f64,
    /// Their number.
    pub rows: usize,
    /// Their figures.
    #[serde(flatten)]
    pub scores: AmountScores,
}

/// The answers for the rows of one fold.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AmountFold {
    /// The repeat, from 0.
    pub repeat: usize,
    /// The fold, from 0.
    pub fold: usize,
    /// In the order of the dataset's rows.
    pub estimates: Vec<Estimate>,
    /// The flags of each.
    pub flags: Vec<Flags>,
}

impl AmountFold {
    fn new(
        data: &Dataset,
        rows: &[usize],
        answers: &Predictions,
        [repeat, fold]: [usize; 2],
    ) -> Self {
        let actual = data.amounts().unwrap_or_default();
        let estimate = |(&row, amount)| Estimate {
            row,
            weight: data.weight(row),
            actual: actual[row],
            amount,
        };
        Self {
            repeat,
            fold,
            estimates: rows.iter().zip(answers.amounts()).map(estimate).collect(),
            flags: answers.iter().map(|it| it.flags).collect(),
        }
    }
}

/// What one split gave.
struct Outcome {
    fold: AmountFold,
    prototypes: usize,
    /// Each one's name, and its predictions.
    baselines: Vec<(&'static str, Vec<f64>)>,
    importance: Vec<f32>,
    wild: Vec<usize>,
}

impl Evaluator {
    /// Cross-validates a model of an amount, with the folds in parallel.
    ///
    /// # Errors
    /// If there are more folds than rows or groups, training fails, or the target is a class.
    pub fn evaluate_amounts(&self, given: &Dataset) -> Result<AmountEvaluation> {
        given.require_amounts(true)?;
        Setting::Argument("the clusterer").require(
            self.subject == Estimator::Trainer,
            "set",
            ONLY_FOR_CLASSES,
        )?;
        let repeated = given.repeated();
        let data = repeated.as_ref().map_or(given, |it| &it.data);
        let (splitter, mut outcomes) = (data.splitter(), Vec::new());
        let plan = self.plan(data, &splitter)?;
        let report = self.reporter(plan.folds() * plan.repeats())?;
        let work = |split: &Split, numbers| {
            self.amount_fold(data, split, numbers)
                .and_then(|it| report().map(|()| it))
        };
        plan.run(&splitter, work, |_, outcome| outcomes.push(outcome))?;

        let (mut summary, mut importance) = (
            data.summary().clone(),
            vec![0.0; data.schema.features.len()],
        );
        let mut wild = Vec::from_iter(outcomes.iter().flat_map(|it| it.wild.iter().copied()));
        wild.sort_unstable();
        summary.warnings.extend(data.warning_of_wild(&wild));
        for own in &outcomes {
            (importance.iter_mut().zip(&own.importance))
                .for_each(|(mean, it)| *mean += it / outcomes.len() as f32);
        }
        summary
            .warnings
            .extend(Warning::of_dates(&data.schema.features, &importance));
        if let Some(repeated) = &repeated {
            let estimates = outcomes.iter_mut().flat_map(|it| &mut it.fold.estimates);
            estimates.for_each(|it| it.row = repeated.sources[it.row]);
        }
        let periods = outcomes
            .iter()
            .filter_map(|it| AmountPeriod::of(given, &it.fold.estimates))
            .collect();
        let subject = format!("{} preset", self.trainer.settings.preset);
        AmountEvaluation::new(summary, subject, plan.folds(), periods, outcomes)
    }

    fn amount_fold(&self, data: &Dataset, split: &Split, numbers: [usize; 2]) -> Result<Outcome> {
        let (training, test) = (
            TrainingSet::new(&self.trainer, data, split)?,
            data.features().select(&split.test),
        );
        let learnt = training.learn(&self.trainer.settings, true)?;
        let (predictor, examples) = (&learnt.predictor, training.examples());
        let answers = |predictor: &Predictor| -> Result<_> {
            let cells = predictor.cells(&test)?;
            let answers = Predictions::of_encoded(&[].into(), &cells, &|rows| {
                predictor.votes(cells.points.block().slice(rows))
            });
            Ok(answers.scaled(predictor.scale.as_ref()))
        };
        let amounts = data.amounts().unwrap_or_default();
        let mean = weighted_mean(
            split
                .train
                .iter()
                .map(|&row| (amounts[row], data.weight(row))),
        );
        let mut baselines = vec![("mean", vec![mean.unwrap_or(0.0); test.rows()])];
        if self.baselines {
            baselines.push((
                "linear",
                linear_predictions(&examples, &test, &self.trainer.monitor.muted())?,
            ));
        }
        if self.baselines && !data.is_sparse() && self.trainer.settings.preset != Preset::Scorecard
        {
            let answers = answers(
                &training
                    .learn(&self.trainer.settings.scorecard(), false)?
                    .predictor,
            )?;
            baselines.push((
                "scorecard",
                answers.amounts().map(|it| it.prediction).collect(),
            ));
        }
        Ok(Outcome {
            fold: AmountFold::new(data, &split.test, &answers(predictor)?, numbers),
            prototypes: predictor.classifier().classes().len(),
            baselines,
            importance: (learnt.increases.as_ref())
                .map_or(Vec::new(), |it| predictor.importance(it)),
            wild: learnt.wild.iter().map(|&at| split.train[at]).collect(),
        })
    }
}

impl Model {
    /// Judges a model of an amount on rows that [`Dataset::open_for`] reads from a file, or that
    /// [`Dataset::amounts_for_model`] takes from a table.
    ///
    /// # Errors
    /// If the rows lack one of the model's features, or the model predicts a class.
    pub fn evaluate_amounts(&self, data: &Dataset) -> Result<AmountEvaluation> {
        data.require_amounts(true)?;
        let mean = self.typical_amount(self.shares().len());
        let mean = mean.ok_or_else(|| {
            Setting::Argument("what the model predicts").refuse("a class", "an amount")
        })?;
        let (rows, mut summary) = (Vec::from_iter(0..data.rows()), data.summary().clone());
        let fold = AmountFold::new(data, &rows, &self.predict(data.features())?, [0, 0]);
        summary
            .warnings
            .extend(self.warning_of_seen(&*self.schema().conform(data.features())?));
        let period = |rows: &Vec<usize>| {
            AmountPeriod::of(
                data,
                &Vec::from_iter(rows.iter().map(|&row| fold.estimates[row])),
            )
        };
        let periods = match &data.scheme {
            Scheme::Forward(times) => periods(times, PERIODS).iter().filter_map(period).collect(),
            _ => Vec::new(),
        };
        let outcome = Outcome {
            fold,
            prototypes: self.shares().len(),
            baselines: vec![("mean", vec![mean; rows.len()])],
            importance: Vec::new(),
            wild: Vec::new(),
        };
        AmountEvaluation::new(summary, "saved model".to_owned(), 1, periods, vec![outcome])
    }
}

impl AmountEvaluation {
    fn new(
        data: DataSummary,
        subject: String,
        folds: usize,
        periods: Vec<AmountPeriod>,
        outcomes: Vec<Outcome>,
    ) -> Result<Self> {
        let all = Vec::from_iter(
            outcomes
                .iter()
                .flat_map(|it| it.fold.estimates.iter().copied()),
        );
        let repeats = outcomes.len() / folds;
        let baseline = |(at, (name, _)): (usize, &(&'static str, _))| {
            let predictions = outcomes
                .iter()
                .flat_map(|it| it.baselines[at].1.iter().copied());
            AmountBaseline::of(name, &all, predictions, repeats)
        };
        Ok(Self {
            scores: AmountScores::of(&all)
                .ok_or_else(|| crate::Error::NoRows(data.source.clone()))?,
            data,
            subject,
            folds,
            repeats,
            level: USUAL_LEVEL,
            by_size: AmountScores::by_size(&all),
            periods,
            prototypes: outcomes.iter().map(|it| it.prototypes as f64).sum::<f64>()
                / outcomes.len() as f64,
            baselines: outcomes[0]
                .baselines
                .iter()
                .enumerate()
                .filter_map(baseline)
                .collect(),
            by: None,
            out_of_fold: outcomes.into_iter().map(|it| it.fold).collect(),
        })
    }

    /// Every answer, repeat after repeat.
    pub fn estimates(&self) -> impl Iterator<Item = &Estimate> + Clone {
        self.out_of_fold.iter().flat_map(|it| &it.estimates)
    }
}

impl AmountBaseline {
    /// Its `predictions` are for the rows of the subject's `estimates`, each of which comes in so many `repeats`.
    fn of(
        name: &'static str,
        estimates: &[Estimate],
        predictions: impl Iterator<Item = f64>,
        repeats: usize,
    ) -> Option<Self> {
        let mut own = estimates.to_vec();
        own.iter_mut()
            .zip(predictions)
            .for_each(|(it, prediction)| it.amount.prediction = prediction);
        let (scores, total) = (
            AmountScores::of(&own)?,
            own.iter().map(|it| it.weight).sum::<f64>(),
        );
        let gains = || {
            own.iter()
                .zip(estimates)
                .map(|(a, b)| (a.error().powi(2) - b.error().powi(2), a.weight))
        };
        let gain = weighted_mean(gains())?;
        let variance = gains()
            .map(|(it, weight)| ((it / gain - 1.0) * weight / total).powi(2))
            .sum::<f64>();
        Some(Self {
            name,
            rmse: scores.rmse,
            mae: scores.mae,
            r2: scores.r2,
            is_beaten: gain > 0.0 && 1.96 * (variance * repeats as f64).sqrt() < 1.0,
        })
    }
}

impl AmountPeriod {
    /// `None` unless the rows of `data` have times.
    fn of(data: &Dataset, estimates: &[Estimate]) -> Option<Self> {
        let Scheme::Forward(times) = &data.scheme else {
            return None;
        };
        let own = || estimates.iter().map(|it| times[it.row]);
        Some(Self {
            from: own().reduce(f64::min)?,
            to: own().reduce(f64::max)?,
            rows: estimates.len(),
            scores: AmountScores::of(estimates)?,
        })
    }
}
