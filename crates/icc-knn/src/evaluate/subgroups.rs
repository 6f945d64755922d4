//! An evaluation for each value of a column.

use icc_kernels::Setting;
use icc_validation::{Answer, Estimate, Measure, Observation, Subgroups};

use super::{AmountEvaluation, Evaluation};
use crate::{Dataset, Result, model::class_named};

impl Evaluation {
    /// Adds the figures for each of the [subgroups](Dataset::with_subgroups), if the `data` that was evaluated has any. Rates and scores are of the `positive` class. By default that is the class with
    /// a threshold, or else the second of two.
    ///
    /// # Errors
    /// If there is no such class.
    pub fn by(mut self, data: &Dataset, positive: Option<&str>) -> Result<Self> {
        let (classes, ruled) = (
            &self.data.classes,
            self.threshold.as_ref().map(|it| it.class.as_str()),
        );
        let named = positive
            .or(ruled)
            .map(|name| class_named(Setting::Positive, name, classes))
            .transpose()?;
        let class = named.or((classes.len() == 2).then_some(1));
        let observe = |(it, weight): (Answer<'_>, f64)| {
            let mut own = vec![(Measure::ErrorRate, f64::from(!it.is_right()))];
            if let Some(class) = class {
                let [is, is_given] = [it.truth, it.predicted].map(|it| f64::from(it == class));
                let score = f64::from(it.memberships[class]);
                own.extend([
                    (Measure::ActualRate, is),
                    (Measure::SelectionRate, is_given),
                    if it.truth == class {
                        (Measure::FalseNegativeRate, 1.0 - is_given)
                    } else {
                        (Measure::FalsePositiveRate, is_given)
                    },
                    (Measure::MeanScore, score),
                    (Measure::CalibrationGap, score - is),
                ]);
            }
            let row = it.row;
            own.into_iter().map(move |(measure, value)| Observation {
                row,
                weight,
                measure,
                value,
            })
        };
        let answers = self.out_of_fold.iter().flat_map(|fold| {
            let weighed = |(at, it): (usize, Answer<'_>)| {
                fold.weights.as_ref().map_or(it.weight, |own| own[at])
            };
            fold.judged(data, &self.truth)
                .enumerate()
                .map(move |it| (it.1, weighed(it)))
        });
        self.by = subgroups(
            data,
            class.map(|it| classes[it].clone()),
            answers.flat_map(observe),
        );
        Ok(self)
    }
}

impl AmountEvaluation {
    /// As [`Evaluation::by`].
    #[must_use]
    pub fn by(mut self, data: &Dataset) -> Self {
        let observe = |it: &Estimate| {
            let own = [
                (Measure::MeanActual, it.actual),
                (Measure::MeanPrediction, it.amount.prediction),
                (Measure::Bias, it.error()),
                (Measure::Mae, it.error().abs()),
                (Measure::Coverage, it.is_covered().into()),
            ];
            own.map(|(measure, value)| Observation {
                row: it.row,
                weight: it.weight,
                measure,
                value,
            })
        };
        self.by = subgroups(data, None, self.estimates().flat_map(observe));
        self
    }
}

fn subgroups(
    data: &Dataset,
    class: Option<String>,
    all: impl Iterator<Item = Observation>,
) -> Option<Subgroups> {
    let column = data.subgroups.as_ref()?;
    Some(Subgroups::of(
        &column.name,
        column.values.as_text()?,
        class,
        data.splitter().leaders(),
        all,
    ))
}
