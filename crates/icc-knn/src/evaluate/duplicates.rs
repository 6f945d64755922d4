//! Test rows that have a copy among the training rows, as they may in a split that the user gives.

use std::collections::HashSet;

use super::{Fold, scores::Share};
use crate::{Dataset, folds::Split};

/// Copies are worth a warning when they raise the accuracy by this much.
const INFLATION: f64 = 0.005;

/// Counts how the test rows with and without a copy fare.
pub(super) struct Duplicates {
    /// Per row, the first row that it is a copy of.
    originals: Vec<usize>,
    copied: Share,
    hits_without: Share,
}

impl Duplicates {
    pub fn new(originals: Vec<usize>) -> Self {
        Self {
            originals,
            copied: Share::default(),
            hits_without: Share::default(),
        }
    }

    /// Which of the split's test rows have a copy.
    pub fn find(&self, split: &Split) -> Vec<bool> {
        let seen: HashSet<usize> = split.train.iter().map(|&row| self.originals[row]).collect();
        split
            .test
            .iter()
            .map(|&row| seen.contains(&self.originals[row]))
            .collect()
    }

    pub fn add(&mut self, data: &Dataset, fold: &Fold, copied: &[bool]) {
        for ((row, answer), &is_copied) in fold.answers().zip(copied) {
            self.copied.add(is_copied, data.weight(row));
            if !is_copied {
                let is_right = answer.index == data.labels()[row] as usize;
                self.hits_without.add(is_right, data.weight(row));
            }
        }
    }

    /// The share of test rows that had a copy.
    pub fn share(&self) -> f64 {
        self.copied.value().unwrap_or(0.0)
    }

    pub fn warning(&self, accuracy: f64) -> Option<String> {
        let consequence = match self.hits_without.value() {
            None => "the score says nothing about new rows".to_owned(),
            Some(without) if accuracy - without >= INFLATION => {
                format!("the other rows score {:.1}%", 100.0 * without)
            }
            Some(_) => return None,
        };
        Some(format!(
            "duplicate rows inflate the score: {:.1}% of the rows tested have an exact copy among \
             the training rows, and {consequence}; remove the copies, or keep them on one side of \
             the split",
            100.0 * self.share()
        ))
    }
}
