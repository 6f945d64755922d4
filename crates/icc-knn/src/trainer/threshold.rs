//! A threshold that is given, or found on held-out rows.

use icc_kernels::Setting;
use icc_table::quoted;
use icc_validation::{Ranking, Scored};

use super::Trainer;
use crate::{Result, learn::HeldOut, model::Decision};

/// What the user asked for a class.
#[derive(Clone, Debug)]
pub(crate) enum Target {
    Threshold(f64),
    Recall(f64),
}

impl Trainer {
    /// Gives the model a [threshold](crate::Model::with_threshold), in place of any earlier one or
    /// any [`recall`](Self::recall).
    pub fn threshold(mut self, class: impl Into<String>, threshold: f64) -> Self {
        self.target = Some((class.into(), Target::Threshold(threshold)));
        self
    }

    /// Gives the model the highest threshold that finds this share of a class's held-out rows.
    pub fn recall(mut self, class: impl Into<String>, recall: f64) -> Self {
        self.target = Some((class.into(), Target::Recall(recall)));
        self
    }

    /// Any threshold, in words that follow those for the model.
    pub(crate) fn threshold_words(&self) -> String {
        self.target
            .as_ref()
            .map_or(String::new(), |(class, target)| match target {
                Target::Threshold(it) => format!(" with {} at a threshold of {it}", quoted(class)),
                Target::Recall(it) => format!(
                    " with {} at a threshold for a recall of {it}",
                    quoted(class)
                ),
            })
    }

    /// The recall for which a threshold has yet to be found on held-out rows.
    pub(crate) fn sought_recall(&self) -> Option<f64> {
        match self.target {
            Some((_, Target::Recall(recall))) => Some(recall),
            _ => None,
        }
    }

    /// The class whose threshold has yet to be found on held-out rows.
    pub(crate) fn recall_class(&self, classes: &[String]) -> Result<Option<u32>> {
        let decision = self
            .planned(classes)?
            .filter(|_| self.sought_recall().is_some());
        Ok(decision.map(|it| it.class as u32))
    }

    /// The rule for the model. For a recall, `ranking` ranks the held-out rows for a class.
    pub(crate) fn decision(
        &self,
        classes: &[String],
        ranking: impl FnOnce(usize) -> Option<Ranking>,
    ) -> Result<Option<Decision>> {
        let mut decision = self.planned(classes)?;
        if let (Some(decision), Some((_, Target::Recall(recall)))) = (&mut decision, &self.target) {
            let ranking = ranking(decision.class).ok_or_else(|| {
                Setting::Recall.refuse(
                    recall,
                    "left out, as its class has too few rows to hold any out; give a threshold",
                )
            })?;
            decision.threshold = ranking.at_recall(*recall).threshold;
        }
        Ok(decision)
    }

    /// The rule as far as it is known, and can be checked, before training.
    fn planned(&self, classes: &[String]) -> Result<Option<Decision>> {
        let plan = |(class, target): &(String, Target)| match *target {
            Target::Threshold(threshold) => Decision::new(classes, class, threshold),
            Target::Recall(recall) => {
                let is_share = recall > 0.0 && recall <= 1.0;
                Setting::Recall.require(is_share, recall, "above 0 and at most 1")?;
                Decision::new(classes, class, 1.0)
            }
        };
        self.target.as_ref().map(plan).transpose()
    }
}

impl HeldOut {
    /// The rows by their membership in a class; `None` if none is of it. `label_and_weight` gives a
    /// row's own.
    pub(crate) fn ranking(
        &self,
        class: usize,
        label_and_weight: &dyn Fn(usize) -> (u32, f64),
    ) -> Option<Ranking> {
        let scored = |(&row, memberships): (&usize, &[f32])| {
            let (label, weight) = label_and_weight(row);
            Scored {
                score: memberships[class],
                is_positive: label as usize == class,
                weight,
            }
        };
        Ranking::of(self.rows.iter().zip(self.memberships.iter()).map(scored))
    }
}
