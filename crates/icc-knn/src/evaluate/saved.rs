//! Judging a trained model on labelled rows.

use std::{path::Path, sync::Arc};

use icc_kernels::Setting;
use icc_table::{Table, Text, Values, quoted};
use icc_validation::{Scores, Share};

use super::{Baselines, Evaluation, Fold, Period, estimator::widen};
use crate::{
    ClassWeight, DataOptions, Dataset, Model, Preset, Result, Warning,
    folds::{Scheme, periods},
};

/// Rows with times are also judged in this many periods.
pub(super) const PERIODS: usize = 5;

impl Dataset {
    /// Reads a labelled file by the columns of `model`, to [evaluate](Model::evaluate) it. The
    /// options that choose features do not apply.
    ///
    /// # Errors
    /// If the file cannot be read, or lacks the label or a feature.
    pub fn open_for(model: &Model, path: impl AsRef<Path>, options: &DataOptions) -> Result<Self> {
        Self::open_by(model.schema(), model.classes(), path, options)
    }

    /// Takes labelled rows by the columns and classes of `model`, to [evaluate](Model::evaluate) it.
    ///
    /// # Errors
    /// If the lengths differ, a weight is negative or not finite, or the table does not
    /// [conform](icc_table::Schema::conform).
    pub fn for_model(
        model: &Model,
        table: &Table,
        labels: &Text,
        weights: Option<&[f64]>,
    ) -> Result<Self> {
        Self::conformed(
            model.schema(),
            model.classes(),
            table,
            &Values::Text(labels.clone()),
            weights,
        )
    }

    /// The same for rows with `amounts`, to [evaluate](Model::evaluate_amounts) a model of those.
    ///
    /// # Errors
    /// As for [`for_model`](Self::for_model), or if an amount is infinite.
    pub fn amounts_for_model(
        model: &Model,
        table: &Table,
        amounts: &[f64],
        weights: Option<&[f64]>,
    ) -> Result<Self> {
        Self::conformed(
            model.schema(),
            &[],
            table,
            &Values::Numbers(amounts.to_vec()),
            weights,
        )
    }
}

impl Model {
    /// A warning if training had some of these conformed rows.
    pub(super) fn warning_of_seen(&self, features: &Table) -> Option<Warning> {
        let share = self.parts.sketch.as_ref()?.shared(features)?;
        Some(Warning::SeenInTraining { share })
    }

    /// Judges the model on labelled rows, which [`Dataset::open_for`] reads from a file. Rows of a
    /// class that the model does not know count as wrong.
    ///
    /// # Errors
    /// If the rows lack one of the model's features, or it predicts an [amount](Self::evaluate_amounts).
    pub fn evaluate(&self, data: &Dataset) -> Result<Evaluation> {
        let known = self.classes().len();
        data.require_amounts(false)?;
        Setting::Argument("what the model predicts").require(known > 0, "an amount", "a class")?;
        let mut classes = self.classes().to_vec();
        let places: Vec<usize> = (data.classes().iter())
            .map(|name| {
                self.classes()
                    .iter()
                    .position(|class| class == name)
                    .unwrap_or_else(|| {
                        classes.push(name.clone());
                        classes.len() - 1
                    })
            })
            .collect();
        let truth: Vec<u32> = data
            .labels()
            .iter()
            .map(|&class| places[class as usize] as u32)
            .collect();

        let (names, own): (Arc<[String]>, Vec<u32>) =
            (classes.as_slice().into(), (0..known as u32).collect());
        let widened = |votes| widen(votes, &own, names.len());
        let features = self.schema().conform(data.features())?;
        let predictions = self.answer(&features, &names, &widened)?;
        let fold = Fold {
            repeat: 0,
            fold: 0,
            weights: None,
            rows: (0..data.rows()).collect(),
            predictions,
        };

        let mut summary = data.summary().clone();
        if classes.len() > known {
            summary.warnings.extend([Warning::UnknownClasses {
                unknown: classes[known..].to_vec(),
                known: self.classes().to_vec(),
            }]);
        }
        summary.warnings.extend(self.warning_of_seen(&features));
        summary.class_rows = vec![0; classes.len()];
        for (&place, &rows) in places.iter().zip(&data.summary().class_rows) {
            summary.class_rows[place] = rows;
        }
        summary.classes = classes;

        let (mut majority, largest) = (Share::default(), fknn::winner(&self.class_shares()));
        for (row, &class) in truth.iter().enumerate() {
            majority.add(class as usize == largest, data.weight(row));
        }
        let fuzzy_hits = fold.fuzzy_hits(data, &truth, self.classifier().k()).value();
        let splitter = data.splitter();
        let period = |rows: &Vec<usize>| {
            let own = fold
                .judged(data, &truth)
                .filter(|it| rows.binary_search(&it.row).is_ok());
            Period::of(data, &names, own)
        };
        let periods = match &data.scheme {
            Scheme::Forward(times) => periods(times, PERIODS).iter().filter_map(period).collect(),
            _ => Vec::new(),
        };
        Ok(Evaluation {
            data: summary,
            subject: match self.threshold() {
                Some(it) => format!(
                    "saved model with {} at a threshold of {}",
                    quoted(&it.class),
                    it.membership
                ),
                None => "saved model".to_owned(),
            },
            folds: 1,
            repeats: 1,
            scores: Scores::of(&names, splitter.leaders(), fold.judged(data, &truth)),
            periods,
            fuzzy_hits: fuzzy_hits.filter(|_| self.parts.preset == Preset::Paper),
            prototypes: self.parts.shares.len() as f64,
            baselines: Baselines {
                majority: majority.value(),
                ..Baselines::default()
            },
            duplicates: None,
            threshold: self.threshold(),
            class_weight: (self.parts.class_weights.clone()).map(|factors| {
                ClassWeight::Given(self.classes().iter().cloned().zip(factors).collect())
            }),
            by: None,
            out_of_fold: vec![fold],
            truth,
        })
    }
}
