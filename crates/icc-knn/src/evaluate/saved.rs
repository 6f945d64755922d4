//! Judging a trained model on labelled rows.

use std::sync::Arc;

use icc_table::quoted;
use icc_validation::{Scores, Share};

use super::{Baselines, Evaluation, Fold, estimator::widen};
use crate::{ClassWeight, Dataset, Model, Preset, Result, Warning};

impl Model {
    /// Judges the model on labelled rows, which [`Dataset::open_for`] reads from a file. Rows of a
    /// class that the model does not know count as wrong.
    ///
    /// # Errors
    /// If the rows lack one of the model's features.
    pub fn evaluate(&self, data: &Dataset) -> Result<Evaluation> {
        let known = self.classes().len();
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
        let seen = (self.parts.sketch.as_ref()).and_then(|sketch| sketch.shared(&features));
        (summary.warnings).extend(seen.map(|share| Warning::SeenInTraining { share }));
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
            out_of_fold: vec![fold],
            truth,
        })
    }
}
