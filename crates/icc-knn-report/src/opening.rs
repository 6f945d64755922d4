//! What the openings of the training and the evaluation page have in common.

use crate::words::{
    count,
    outcomes::{AtThreshold, Outcomes},
    percent,
};

pub const GUESS: &str = "always naming the commonest class";

/// An accuracy, and what it must beat.
pub struct Accuracy {
    pub share: f64,
    /// The low end of its 95% interval.
    pub least: f64,
    /// The accuracy of [`GUESS`].
    pub guess: f64,
}

impl Accuracy {
    pub fn beats_guessing(&self) -> bool {
        self.least > self.guess
    }

    /// What a headline must add to it: that it does not beat guessing, or hides a lost class.
    pub fn reservation(&self, outcomes: &Outcomes<'_>) -> String {
        match &outcomes.never_found()[..] {
            _ if self.share <= self.guess => format!(", no better than {GUESS}"),
            _ if !self.beats_guessing() => format!(", not clearly better than {GUESS}"),
            [] => String::new(),
            [class] => format!(", but finds no row of {class}"),
            many => format!(", but finds no row of {}", count(many.len(), "class")),
        }
    }
}

/// The key figures of a class with a threshold.
pub fn threshold_figures(found: &AtThreshold<'_>) -> Vec<(&'static str, String)> {
    let precision = found.precision.map_or("–".to_owned(), percent);
    vec![
        ("recall: share of the class found", percent(found.recall)),
        ("precision: share of its answers that are right", precision),
        ("threshold on its score", found.rule.membership.to_string()),
    ]
}

/// What a precision should be compared with, for a class with this share of the rows.
pub fn random_pick(share: f64) -> String {
    format!(
        "A random pick would have a precision of {}.",
        percent(share)
    )
}

/// Sentences in a row. Each gets a capital and a full stop, and empty ones are left out.
pub fn paragraph(sentences: impl IntoIterator<Item = String>) -> String {
    let finish = |mut sentence: String| {
        if let Some(first) = sentence.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        sentence.extend((!sentence.ends_with('.')).then_some('.'));
        sentence
    };
    let sentences = sentences.into_iter().filter(|it| !it.is_empty());
    Vec::from_iter(sentences.map(finish)).join(" ")
}
