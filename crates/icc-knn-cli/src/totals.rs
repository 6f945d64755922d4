//! The summary of `classify`.

use icc_knn::{Predictions, encoding::CellCounts};
use icc_table::Reader;

use crate::print::{Summary, count, number, tally};

#[derive(Default)]
pub struct Totals {
    rows: usize,
    by_class: Vec<usize>,
    /// The number of amounts, and the sums of their predictions and of the widths of their intervals.
    amounts: (usize, f64, f64),
    noise: usize,
    unanswered: usize,
    unreadable: usize,
    ambiguous: usize,
    unfamiliar: usize,
    incomplete: usize,
    cells: Vec<CellCounts>,
}

impl Totals {
    pub fn new(classes: usize, features: usize) -> Self {
        Self {
            by_class: vec![0; classes],
            cells: vec![CellCounts::default(); features],
            ..Self::default()
        }
    }

    pub fn add(&mut self, predictions: &Predictions, unreadable: usize) {
        self.rows += predictions.len() + unreadable;
        self.unreadable += unreadable;
        CellCounts::add_all(&mut self.cells, predictions.cells());
        for answer in predictions.iter() {
            if let Some(it) = answer.amount {
                let (rows, sum, widths) = self.amounts;
                self.amounts = (rows + 1, sum + it.prediction, widths + it.high - it.low);
            }
            match answer.class {
                None => self.unanswered += usize::from(answer.amount.is_none()),
                Some(class) if class == predictions.classes()[answer.index] => {
                    self.by_class[answer.index] += 1
                }
                Some(_) => self.noise += 1,
            }
            self.ambiguous += usize::from(answer.flags.ambiguous);
            self.unfamiliar += usize::from(answer.flags.unfamiliar);
            self.incomplete += usize::from(answer.flags.incomplete);
        }
    }

    pub fn describe(&self, reader: &Reader, classes: &[String], features: &[String]) -> Summary {
        let Self {
            ambiguous,
            unfamiliar,
            incomplete,
            ..
        } = self;
        let columns =
            |count: fn(&CellCounts) -> usize| tally(features, self.cells.iter().map(count));
        let rows = |rows: usize, remark: &str| match rows {
            0 => String::new(),
            _ => count(rows, "row") + remark,
        };
        let mut summary = Summary::default();
        summary.line(
            "Read",
            format!("{} of {}", count(self.rows, "row"), reader.name()),
        );
        summary.line(
            "Notes",
            reader.notes().get(1..).unwrap_or_default().join("; "),
        );
        summary.line("Predicted", tally(classes, self.by_class.iter().copied()));
        if let (rows @ 1.., sum, widths) = self.amounts {
            let [mean, width] = [sum, widths].map(|it| number(it / rows as f64));
            summary.line(
                "Predicted",
                format!("{mean} on average, in intervals of mean width {width}"),
            );
        }
        let ambiguous = if classes.is_empty() {
            String::new()
        } else {
            format!("{ambiguous} ambiguous, ")
        };
        summary.line("Noise", rows(self.noise, ""));
        summary.line("No answer", rows(self.unanswered, " with no values"));
        summary.line("Unreadable", rows(self.unreadable, ""));
        summary.line(
            "Flags",
            format!("{ambiguous}{unfamiliar} unfamiliar, {incomplete} incomplete"),
        );
        summary.line("Missing", columns(|cells| cells.missing));
        summary.line("New category", columns(|cells| cells.unseen));
        summary.line("Far out", columns(|cells| cells.far));
        summary
    }
}
