//! A threshold that is given, or found on held-out rows.

use std::fmt;

use icc_kernels::Setting;
use icc_table::quoted;

use super::HeldOut;
use crate::{Result, dataset::Examples, model::Decision};

/// What the user asked for a class. It displays as words that follow those for the model.
#[derive(Clone, Debug)]
pub(crate) struct Threshold {
    pub class: String,
    pub goal: Goal,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Goal {
    Membership(f64),
    Recall(f64),
}

impl Threshold {
    /// The recall for which it has yet to be found on held-out rows.
    pub fn recall(&self) -> Option<f64> {
        match self.goal {
            Goal::Membership(_) => None,
            Goal::Recall(recall) => Some(recall),
        }
    }

    /// The rule as far as it is known, and can be checked, before training.
    pub fn planned(&self, classes: &[String]) -> Result<Decision> {
        match self.goal {
            Goal::Membership(threshold) => Decision::new(classes, &self.class, threshold),
            Goal::Recall(recall) => {
                let is_share = recall > 0.0 && recall <= 1.0;
                Setting::Recall.require(is_share, recall, "above 0 and at most 1")?;
                Decision::new(classes, &self.class, 1.0)
            }
        }
    }

    pub fn decision(
        &self,
        examples: &Examples<'_>,
        held_out: Option<&HeldOut>,
    ) -> Result<Decision> {
        let mut decision = self.planned(examples.target.classes)?;
        if let Some(recall) = self.recall() {
            let facts = |row: usize| (examples.target.labels[row], examples.weight(row).into());
            let ranking = held_out.and_then(|it| it.ranking(decision.class, &facts));
            let expected =
                "left out, as its class has too few rows to hold any out; give a threshold";
            let ranking = ranking.ok_or_else(|| Setting::Recall.refuse(recall, expected))?;
            decision.threshold = ranking.at_recall(recall).threshold;
        }
        Ok(decision)
    }
}

impl fmt::Display for Threshold {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, " with {} at a threshold ", quoted(&self.class))?;
        match self.goal {
            Goal::Membership(it) => write!(out, "of {it}"),
            Goal::Recall(it) => write!(out, "for a recall of {it}"),
        }
    }
}
