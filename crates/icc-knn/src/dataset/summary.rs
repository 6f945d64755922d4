//! What was read and decided on the way to a dataset.

use icc_table::{Kind, Reason, Roles, Schema, Table, Values};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::warning::{RARE_CLASS_ROWS, Warning, Warnings};

/// What a [`Dataset`](crate::Dataset) was made from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DataSummary {
    /// The file, or "the table".
    pub source: String,
    /// What the file was taken to be, and anything in it that was skipped or assumed.
    pub notes: Vec<String>,
    /// The number of usable rows.
    pub rows: usize,
    /// How many of those are held, if they were too many to hold all.
    pub sampled_rows: Option<usize>,
    /// The rows that were not usable.
    pub skipped: Skipped,
    /// The column that holds the classes or the amounts.
    pub label: String,
    /// What those amounts are like, among the rows held.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub amounts: Option<AmountSummary>,
    /// The column of row weights.
    pub weight: Option<String>,
    /// The column whose equal rows share a fold.
    pub group: Option<String>,
    /// The column by which held-out rows are later than those that they are judged by.
    #[serde(default)]
    pub time: Option<TimeColumn>,
    /// The class names. An amount has none.
    pub classes: Vec<String>,
    /// The number of usable rows in each class.
    pub class_rows: Vec<usize>,
    /// The columns used.
    pub features: Vec<String>,
    /// Those of them that hold categories.
    pub categorical: Vec<String>,
    /// Those that hold text, whose words count.
    #[serde(default)]
    pub text: Vec<String>,
    /// Per feature, the missing cells in the rows held.
    pub missing_cells: Vec<usize>,
    /// The columns left out.
    pub ignored: Vec<String>,
    /// Why each was left out.
    pub ignored_because: Vec<String>,
    /// What the user should check.
    pub warnings: Warnings,
}

/// How the amounts of a target are spread.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say all")]
pub struct AmountSummary {
    pub min: f64,
    pub median: f64,
    pub mean: f64,
    pub max: f64,
}

/// What puts rows in order of time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TimeColumn {
    /// Its name.
    pub name: String,
    /// Whether its numbers are days since 1970.
    pub is_date: bool,
}

/// Counts of rows that were skipped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skipped {
    /// Rows with a blank label.
    pub unlabelled: usize,
    /// Rows with weight 0.
    pub weightless: usize,
    /// Rows in which every feature is missing.
    pub empty: usize,
}

impl DataSummary {
    pub(super) fn leave_out(&mut self, column: &str, reason: Reason) {
        self.ignored.push(column.to_owned());
        self.ignored_because.push(reason.to_string());
    }

    pub(super) fn note(&mut self, roles: Roles) {
        (roles.left_out.iter()).for_each(|it| self.leave_out(&it.name, it.reason));
        self.warnings.extend(roles.warnings);
        self.notes.extend(roles.notes);
    }

    pub(super) fn rows_given(&self) -> usize {
        self.rows + self.skipped.unlabelled + self.skipped.weightless + self.skipped.empty
    }

    pub(super) fn describe(&mut self, features: &Table, schema: &Schema) {
        let columns = features.columns();
        let named = |is_wanted: fn(Kind) -> bool| {
            let fields = schema.features.iter().filter(|field| is_wanted(field.kind));
            fields.map(|field| field.name.clone()).collect()
        };
        self.features = named(|_| true);
        self.categorical = named(|kind| !kind.is_numeric() && kind != Kind::Text);
        self.text = named(|kind| kind == Kind::Text);
        let missing = columns.par_iter().map(|column| match &column.values {
            Values::Numbers(numbers) => numbers.iter().filter(|number| number.is_nan()).count(),
            Values::Sparse(numbers) => numbers.iter().filter(|cell| cell.1.is_nan()).count(),
            Values::Text(text) => text.iter().filter(Option::is_none).count(),
        });
        self.missing_cells = missing.collect();
    }

    pub(super) fn warn_of_rare_classes(&mut self) {
        let classes = self.classes.iter().zip(&self.class_rows);
        let rare = classes.filter_map(|(class, &rows)| (rows < RARE_CLASS_ROWS).then_some(class));
        let rare: Vec<_> = rare.cloned().collect();
        if !rare.is_empty() {
            self.warnings.extend([Warning::RareClasses(rare)]);
        }
    }
}
