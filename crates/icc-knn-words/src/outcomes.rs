//! How much of each class a model finds, whether training or an evaluation measured it.

use icc_knn::{Evaluation, ThresholdView, TrainingSummary, Warning};

use super::{list, percent, quoted};

/// Each class's figures on the rows that the model was judged by.
pub struct Outcomes<'a> {
    /// What the rows are called, such as "held-out" or "test".
    pub rows: &'static str,
    classes: &'a [String],
    recalls: Vec<Option<f64>>,
    precisions: Vec<Option<f64>>,
    threshold: Option<&'a ThresholdView>,
}

/// How the class that has a threshold fared.
pub struct AtThreshold<'a> {
    /// Its place among the classes.
    pub class: usize,
    /// The threshold.
    pub rule: &'a ThresholdView,
    /// The share of it that was found.
    pub recall: f64,
    /// The share of right answers among those that named it, if any did.
    pub precision: Option<f64>,
}

impl<'a> Outcomes<'a> {
    /// Those of the rows that training held out.
    pub fn of_training(summary: &'a TrainingSummary) -> Self {
        let classes = || summary.per_class.iter();
        Self {
            rows: "held-out",
            classes: &summary.data.classes,
            recalls: classes().map(|it| it.held_out_recall).collect(),
            precisions: classes().map(|it| it.held_out_precision).collect(),
            threshold: summary.threshold.as_ref(),
        }
    }

    /// Those of the rows that were tested.
    pub fn of_evaluation(evaluation: &'a Evaluation) -> Self {
        let classes = || evaluation.scores.per_class.iter();
        let seen = (evaluation.data.warnings.iter()).find_map(|warning| match warning {
            Warning::SeenInTraining { share } => Some(share),
            _ => None,
        });
        Self {
            rows: match seen {
                Some(0.95..) => "training",
                Some(_) => "partly seen",
                None => "test",
            },
            classes: &evaluation.data.classes,
            recalls: classes().map(|it| it.recall).collect(),
            precisions: classes().map(|it| it.precision).collect(),
            threshold: evaluation.threshold.as_ref(),
        }
    }

    /// `None` if no class has a threshold, or if it had no row.
    pub fn at_threshold(&self) -> Option<AtThreshold<'a>> {
        let rule = self.threshold?;
        let class = self.classes.iter().position(|it| *it == rule.class)?;
        Some(AtThreshold {
            class,
            rule,
            recall: self.recalls[class]?,
            precision: self.precisions[class],
        })
    }

    /// The same in a sentence.
    pub fn finding(&self) -> Option<String> {
        let found = self.at_threshold()?;
        let (class, rows) = (quoted(&found.rule.class, self.classes), self.rows);
        Some(match found.precision {
            Some(precision) => format!(
                "The model finds {} of {class} among {rows} rows (recall), and {} of its {class} \
                 answers are right (precision).",
                percent(found.recall),
                percent(precision)
            ),
            None => format!("At its threshold, the model calls no {rows} row {class}."),
        })
    }

    /// The classes of which no row was found, in quotation marks.
    pub fn never_found(&self) -> Vec<String> {
        let never = self.classes.iter().zip(&self.recalls);
        let never = never.filter(|(_, recall)| **recall == Some(0.0));
        never
            .map(|(class, _)| quoted(class, self.classes))
            .collect()
    }

    /// A sentence that names the class of least recall; empty if no row was missed, or if the
    /// [finding](Self::finding) is about that class.
    pub fn missed(&self) -> String {
        let recalls = self.classes.iter().zip(&self.recalls);
        let recalls = recalls.filter_map(|(class, &recall)| Some((class, recall?)));
        match recalls.min_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((_, 0.0)) => format!("It finds no row of {}.", list(self.never_found())),
            Some((class, _)) if self.threshold.is_some_and(|it| it.class == *class) => {
                String::new()
            }
            Some((class, recall @ ..1.0)) => format!(
                "It misses {} most, and finds {} of those rows.",
                quoted(class, self.classes),
                percent(recall)
            ),
            _ => String::new(),
        }
    }
}
