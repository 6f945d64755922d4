//! Cross-validation of the whole pipeline, beside baselines on the same folds.

mod amounts;
mod cross_validation;
mod estimator;
mod period;
mod plan;
mod result;
mod saved;
mod subgroups;

use fcm_core::Method;
use icc_kernels::Setting;

pub use self::{
    amounts::{AmountBaseline, AmountEvaluation, AmountFold, AmountPeriod},
    period::Period,
    result::{Baselines, Evaluation, Fold},
};
use self::{estimator::Estimator, plan::Plan};
use crate::{
    Dataset, Result, Trainer,
    folds::{Scheme, Split, Splitter},
};

const DEFAULT_FOLDS: usize = 5;
const MOST_REPEATS: usize = 1000;

/// Settings for stratified cross-validation. Each fold fits its own encoding and prototypes.
/// The rows of a group share a fold, and so do copies of a row. Rows with [times](Dataset::with_times)
/// are cut into one period more than there are folds, and each but the first is judged by those before it.
///
/// ```
/// use icc_knn::{Dataset, Evaluator, Trainer};
///
/// let heights = Vec::from_iter((0..30).chain(50..80).map(f64::from));
/// let labels = heights.iter().map(|&it| if it < 40.0 { "low" } else { "high" });
/// let data = Dataset::from_rows(&heights, 1, labels)?;
/// let evaluation = Evaluator::new(Trainer::new()).folds(3).evaluate(&data)?;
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
    subject: Estimator,
}

impl Evaluator {
    /// Judges `trainer`, whose seed also deals the folds and whose monitor hears of progress.
    pub fn new(trainer: Trainer) -> Self {
        Self {
            trainer,
            folds: None,
            repeats: 1,
            baselines: true,
            subject: Estimator::Trainer,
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
            .map_or(Estimator::Trainer, Estimator::Clusterer);
        self
    }

    /// Cross-validates, with the folds in parallel.
    ///
    /// # Errors
    /// If there are more folds than rows or groups, training fails, or the target is an
    /// [amount](Self::evaluate_amounts).
    pub fn evaluate(&self, data: &Dataset) -> Result<Evaluation> {
        data.require_amounts(false)?;
        let Some(repeated) = data.repeated() else {
            return self.cross_validate(data);
        };
        let mut evaluation = self.cross_validate(&repeated.data)?;
        evaluation.truth = data.labels().to_vec();
        for fold in &mut evaluation.out_of_fold {
            fold.weights = Some(Vec::from_iter(
                fold.rows.iter().map(|&row| repeated.data.weight(row)),
            ));
            (fold.rows.iter_mut()).for_each(|row| *row = repeated.sources[*row]);
        }
        Ok(evaluation)
    }

    fn cross_validate(&self, data: &Dataset) -> Result<Evaluation> {
        let splitter = data.splitter();
        self.run(data, &splitter, &self.plan(data, &splitter)?)
    }

    fn plan(&self, data: &Dataset, splitter: &Splitter<'_>) -> Result<Plan> {
        let splits = match &data.scheme {
            Scheme::Random => return self.at_random(data, splitter),
            Scheme::Given(splits) => splits.clone(),
            Scheme::Forward(times) => {
                let (folds, most) = (
                    self.folds.unwrap_or(DEFAULT_FOLDS.min(data.rows() - 1)),
                    data.rows() - 1,
                );
                Setting::Folds.require(
                    (1..=most).contains(&folds),
                    folds,
                    format!("from 1 to {most}"),
                )?;
                splitter.forward(times, folds + 1)
            }
        };
        Setting::Repeats.require(
            self.repeats == 1,
            self.repeats,
            "1, since these folds are not drawn at random",
        )?;
        Setting::Argument("the number of later rows of new groups").require(
            !splits.is_empty(),
            0,
            "at least 1",
        )?;
        Ok(Plan::Listed(splits))
    }

    fn at_random(&self, data: &Dataset, splitter: &Splitter<'_>) -> Result<Plan> {
        let units = splitter.units();
        let (unit, most) = match data.groups() {
            Some(_) => ("groups", units),
            None => ("rows", data.rows()),
        };
        Setting::Argument("the number of groups or distinct rows").require(
            units >= 2,
            units,
            "at least 2",
        )?;
        let folds = self.folds.unwrap_or(DEFAULT_FOLDS.min(most));
        let expected = format!("from 2 to the number of {unit}, {most}");
        Setting::Folds.require((2..=most).contains(&folds), folds, expected)?;
        let (repeats, expected) = (self.repeats, format!("from 1 to {MOST_REPEATS}"));
        Setting::Repeats.require((1..=MOST_REPEATS).contains(&repeats), repeats, expected)?;
        // Leaving one row out means leaving its copies out too.
        Ok(Plan::Random {
            folds: folds.min(units),
            repeats,
            seed: self.trainer.settings.seed,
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
        Setting::Argument("the number of test rows").require(
            (1..data.rows()).contains(&tested),
            tested,
            expected,
        )?;
        data.require_amounts(false)?;
        self.run(
            data,
            &data.splitter(),
            &Plan::Listed(vec![Split::of(&fold_of_row, 0)]),
        )
    }
}
