//! From memberships to a prediction, when one class has a threshold.

use icc_kernels::Setting;
use icc_table::{Vocabulary, listed};
use serde::{Deserialize, Serialize};

use crate::{Result, error::ONLY_FOR_CLASSES};

/// A class that is predicted from a given membership on. See [`Model::with_threshold`](crate::Model::with_threshold).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ThresholdView {
    /// The class.
    pub class: String,
    /// The least membership in it.
    pub membership: f64,
    /// The recall that it was chosen for, in the summary of a training or an evaluation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recall: Option<f64>,
}

/// Predicts `class` if its membership is at least `threshold`, and otherwise the largest other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Decision {
    pub class: usize,
    pub threshold: f64,
}

impl Decision {
    pub fn new(classes: &[String], class: &str, threshold: f64) -> Result<Self> {
        let class = class_named(
            if classes.is_empty() {
                Setting::Threshold
            } else {
                Setting::Class
            },
            class,
            classes,
        )?;
        let is_share = (0.0..=1.0).contains(&threshold);
        Setting::Threshold.require(is_share, threshold, "from 0 to 1")?;
        Ok(Self { class, threshold })
    }

    /// The same by name, with any `recall` that it was chosen for.
    pub fn view(self, classes: &[String], recall: Option<f64>) -> ThresholdView {
        ThresholdView {
            class: classes[self.class].clone(),
            membership: self.threshold,
            recall,
        }
    }

    /// The place of the predicted class, with or without a threshold.
    pub fn class_of(decision: Option<Self>, memberships: &[f32]) -> usize {
        match decision {
            None => fknn::winner(memberships),
            Some(it) if memberships[it.class] >= it.threshold as f32 => it.class,
            Some(it) => largest_but(it.class, memberships).unwrap_or(it.class),
        }
    }
}

/// The place among some `classes` of the one that a `setting` names.
pub(crate) fn class_named(setting: Setting, name: &str, classes: &[String]) -> Result<usize> {
    let expected = if classes.is_empty() {
        ONLY_FOR_CLASSES.to_owned()
    } else {
        format!("one of {}", listed(classes))
    };
    Ok(Vocabulary::new(classes)
        .class(name)
        .ok_or_else(|| setting.refuse(format!("{name:?}"), expected))?)
}

/// The place of the largest membership in another class; the first in a tie.
pub(super) fn largest_but(class: usize, memberships: &[f32]) -> Option<usize> {
    let others = (0..memberships.len()).filter(|&other| other != class);
    others.min_by(|&a, &b| memberships[b].total_cmp(&memberships[a]))
}
