//! What a class, a prototype or a cluster is like in each column.

use icc_knn::{
    ClassView, ColumnView, ImportanceBasis, Inspection, Prototype,
    encoding::{Cell, Code},
};

use super::{among, quantity, whole_percent};

/// A category that holds more than this share of the rows is shown without it.
const NEARLY_ALL: f64 = 0.95;

/// The typical values of one class or prototype, or the centre of one cluster.
#[derive(Clone)]
pub struct Typical<'a> {
    /// One for each column that is described. `None` is a blank.
    pub cells: Vec<Option<&'a Cell>>,
    above_min: &'a [Option<f64>],
}

impl<'a> Typical<'a> {
    /// `None` if the model has no record of its rows.
    pub fn of_class(class: &'a ClassView) -> Option<Self> {
        Some(Self {
            cells: class.profile.as_ref()?.iter().map(Option::as_ref).collect(),
            above_min: &class.above_min,
        })
    }

    /// Those of the rows that a prototype stands for.
    pub fn of_prototype(prototype: &'a Prototype) -> Self {
        Self {
            cells: prototype.values.iter().map(Option::as_ref).collect(),
            above_min: &prototype.above_min,
        }
    }

    /// A cluster's centre.
    pub fn of_centre(centre: &'a [Cell]) -> Self {
        Self {
            cells: centre.iter().map(Some).collect(),
            above_min: &[],
        }
    }

    /// The share of the rows above the least number of the column `at`, if that was recorded and
    /// takes the place of the median.
    pub fn shown_share(&self, columns: &[ColumnView], at: usize) -> Option<f64> {
        let is_least = matches!((self.cells[at], &columns[at].code),
            (Some(&Cell::Number(median)), Code::Number(code)) if median <= code.min);
        (*self.above_min.get(at)?).filter(|_| columns[at].is_two_valued || is_least)
    }

    /// A number, a category with its share, or the share of the rows above the least number.
    pub fn text(&self, columns: &[ColumnView], at: usize) -> String {
        let column = &columns[at];
        match (self.cells[at], &column.code) {
            (Some(&Cell::Number(value)), Code::Number(code)) => {
                let share = match self.shown_share(columns, at) {
                    Some(share) => whole_percent(share),
                    None if !column.is_two_valued => return quantity(value, column.is_date),
                    // Format 2 has only the median, which tells no more than this.
                    None if value < code.min.midpoint(code.max) => "≤50%".to_owned(),
                    None => "≥50%".to_owned(),
                };
                let other = column.is_two_valued.then_some(code.max);
                above(&share, code.min, other, column.is_date)
            }
            (Some(Cell::Category { category, share }), _) => match category_of(column, category) {
                name if *share > NEARLY_ALL => name,
                name => format!("{name} ({})", whole_percent(*share)),
            },
            _ => "blank".to_owned(),
        }
    }
}

/// A category's name, such that it can be told from the column's others.
pub fn category_of(column: &ColumnView, category: &str) -> String {
    match &column.code {
        Code::Category(code) => among(category, code.categories.iter().chain(&code.rare)),
        Code::Number(_) => category.to_owned(),
    }
}

/// "21% above 0" or, if there is only one `other` number, "34% are 1".
pub(super) fn above(share: &str, min: f64, other: Option<f64>, is_date: bool) -> String {
    match other {
        Some(other) => format!("{share} are {}", quantity(other, is_date)),
        None => format!("{share} above {}", quantity(min, is_date)),
    }
}

/// What the values of a model's prototypes are.
pub fn prototype_meaning(model: &Inspection) -> String {
    match model.importance_basis {
        ImportanceBasis::Prototypes => "This model has no record of its training rows. The values \
             are each prototype's own position, which can lie beyond the data."
            .to_owned(),
        _ if model.classes.is_empty() => format!(
            "Values are the median, or the commonest category, of the rows that a prototype stands \
             for, and its amount is their mean prediction.{}",
            shares_meaning(model)
        ),
        _ => format!(
            "Values are the median, or the commonest category, of the rows that a prototype stands \
             for. Its purity is the part of the rows it attracts that are of its class.{}",
            shares_meaning(model)
        ),
    }
}

/// A sentence, after a space, on the shares among a model's typical values; empty if it has none.
pub fn shares_meaning(model: &Inspection) -> &'static str {
    if model.per_class.iter().any(|it| !it.above_min.is_empty()) {
        " Where a median would say little, a share of the rows takes its place."
    } else if model.columns.iter().any(|it| it.is_two_valued) {
        " This model is too old to hold the shares in a column of two numbers; train it again."
    } else {
        ""
    }
}
