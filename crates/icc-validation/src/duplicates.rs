//! Test rows that have a copy among the training rows, as they may in a split that the user gives.

use std::collections::HashSet;

use crate::{
    Answer, Share,
    folds::{Split, Splitter},
};

/// Copies are worth a warning when they raise the accuracy by this much.
const INFLATION: f64 = 0.005;

/// Counts how the test rows with and without a copy fare.
pub struct Duplicates<'a> {
    /// Per row, the first row that it is a copy of.
    originals: &'a [usize],
    copied: Share,
    hits_without: Share,
}

impl<'a> Duplicates<'a> {
    /// Starts with no rows.
    pub fn new(splitter: &'a Splitter<'_>) -> Self {
        Self {
            originals: splitter.originals(),
            copied: Share::default(),
            hits_without: Share::default(),
        }
    }

    /// Counts the `answers` for the test rows of a split.
    pub fn add<'b>(&mut self, split: &Split, answers: impl Iterator<Item = Answer<'b>>) {
        let seen: HashSet<usize> = split.train.iter().map(|&row| self.originals[row]).collect();
        for answer in answers {
            let is_copied = seen.contains(&self.originals[answer.row]);
            self.copied.add(is_copied, answer.weight);
            if !is_copied {
                self.hits_without.add(answer.is_right(), answer.weight);
            }
        }
    }

    /// The share of test rows that had a copy.
    pub fn share(&self) -> f64 {
        self.copied.value().unwrap_or(0.0)
    }

    /// The accuracy on the test rows that had no copy, if there were any.
    pub fn accuracy_of_others(&self) -> Option<f64> {
        self.hits_without.value()
    }

    /// Whether copies raise the `accuracy` of all rows enough to matter.
    pub fn inflate(&self, accuracy: f64) -> bool {
        (self.accuracy_of_others()).is_none_or(|others| accuracy - others >= INFLATION)
    }
}
