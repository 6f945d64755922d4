//! Warns of labels and features that would make a model look better or worse than it is.

use foldhash::HashMap;
use icc_kernels::Sample;
use rayon::prelude::*;

use crate::{
    Column, Field, Kind, LeftOut, Message, Remedy, SparseNumbers, Table, Text, Values,
    cells::{is_missing_number, parse_number},
    error::{listed, quoted},
    names::fold,
};

/// Something in a table that its user should check.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the variants describe their fields")]
pub enum Warning {
    /// A word made categories of a column that is mostly numbers.
    WordAmongNumbers { column: String, word: String },
    /// Each of these columns alone decides the label.
    GivesAway { columns: Vec<String>, label: String },
    /// A class is spelt like a missing cell.
    MarkerAsClass(String),
    /// Two values of a column differ only in spelling.
    LookAlikes { column: String, values: [String; 2] },
    /// These columns of a table in memory name rows or hold free text.
    LeftOut(Vec<LeftOut>),
    /// So many new rows have a fault in one column, of which this is the first.
    Unreadable { rows: usize, first: Message },
    /// No line of JSON has these features of the model.
    AbsentKeys(Vec<String>),
}

impl Warning {
    /// The message, for a front end to word.
    pub fn message(&self) -> Message {
        let (text, remedy) = match self {
            Self::WordAmongNumbers { column, word } => {
                let (column, word) = (quoted(column), quoted(word));
                let text = format!(
                    "column {column} mixes numbers with {word} and is read as categories; if that \
                     marks a missing number,"
                );
                (text, Remedy::MarkMissing)
            }
            Self::GivesAway { columns, label } => {
                let (names, label) = (listed(columns), quoted(label));
                let (subject, which) = match columns.len() {
                    1 => (format!("column {names} alone gives"), "it"),
                    _ => (format!("columns {names} each alone give"), "one"),
                };
                let text = format!(
                    "{subject} the label {label} away; if new rows will not have {which} before \
                     their class is known,"
                );
                (text, Remedy::Ignore)
            }
            Self::Unreadable { rows: 1, first } => {
                return first.at("a row is unreadable and has no answer");
            }
            Self::Unreadable { rows, first } => {
                return first.at(&format!(
                    "{rows} rows are unreadable and have no answer, the first"
                ));
            }
            Self::AbsentKeys(keys) => {
                let text = format!(
                    "no row has a key for {}, which the model takes as blank; if it has values,",
                    listed(keys)
                );
                (text, Remedy::Edit("add them"))
            }
            Self::LeftOut(columns) => {
                let own = |it: &LeftOut| format!("{} ({})", quoted(&it.name), it.reason);
                let text = format!(
                    "left out, as the values seldom repeat or only name the rows: {}; to silence \
                     this for a column,",
                    Vec::from_iter(columns.iter().map(own)).join(", ")
                );
                (text, Remedy::Ignore)
            }
            Self::MarkerAsClass(class) => {
                let class = quoted(class);
                let text = format!(
                    "the label {class} is taken as a class; if it means that the class is unknown,"
                );
                (text, Remedy::MarkMissing)
            }
            Self::LookAlikes {
                column,
                values: [one, other],
            } => {
                let [column, one, other] = [column, one, other].map(|text| quoted(text));
                let text = format!(
                    "column {column} holds both {one} and {other}, which count as different \
                     values; if they are the same,"
                );
                (text, Remedy::Edit("spell them alike"))
            }
        };
        Message::new(text, &[remedy])
    }
}

/// What a user should check before trusting a model of `labels`: a feature that alone gives them
/// away, and a label that looks like a missing marker.
pub fn label_warnings(features: &Table, labels: &Column) -> Vec<Warning> {
    let Values::Text(classes) = &labels.values else {
        return Vec::new();
    };
    let mut warnings = Vec::new();
    let leaks = features.columns().par_iter();
    let leaks = leaks.filter(|column| gives_away(&column.values, classes));
    let columns: Vec<_> = leaks.map(|column| column.name.clone()).collect();
    if !columns.is_empty() {
        let label = labels.name.clone();
        warnings.push(Warning::GivesAway { columns, label });
    }
    let markers = classes
        .levels()
        .iter()
        .filter(|level| is_missing_number(level));
    warnings.extend(markers.cloned().map(Warning::MarkerAsClass));
    warnings.extend(look_alikes(labels));
    warnings
}

/// The categories among some `features` that differ only in spelling. In a text that does no harm.
pub fn spelling_warnings(features: &Table, fields: &[Field]) -> Vec<Warning> {
    let columns = features
        .columns()
        .iter()
        .zip(fields)
        .filter(|it| it.1.kind != Kind::Text);
    columns
        .filter_map(|(column, _)| look_alikes(column))
        .collect()
}

fn look_alikes(column: &Column) -> Option<Warning> {
    let mut seen = HashMap::default();
    let (one, other) = column.values.as_text()?.levels().iter().find_map(|level| {
        // Signs matter in values such as `A-` and `-1`, and letter case in single letters.
        let key = match parse_number(level, None) {
            Some(number) if !level.starts_with('0') => number.to_string(),
            _ if level.chars().count() < 2 || level.contains('-') || level.starts_with('0') => {
                level.clone()
            }
            _ => fold(level),
        };
        Some((seen.insert(key, level)?, level))
    })?;
    Some(Warning::LookAlikes {
        column: column.name.clone(),
        values: [one.clone(), other.clone()],
    })
}

/// A cheap look at a few rows clears most columns, and a longer one confirms the rest.
fn gives_away(values: &Values, classes: &Text) -> bool {
    let could = |sorting: Sorting| {
        sorting.misfits * 50 <= sorting.rows
            && (sorting.runs <= sorting.classes + 4 || sorting.groups * 2 <= sorting.rows)
    };
    let does = |sorting: Sorting| {
        sorting.rows >= 30
            && sorting.outside_largest >= 5
            && sorting.misfits * 100 <= sorting.outside_largest
            && sorting.classes * 5 <= sorting.rows
            && (sorting.runs <= sorting.classes || sorting.groups * 10 <= sorting.rows)
    };
    let is_rare = |numbers: &SparseNumbers| numbers.stored() * 20 < numbers.len();
    !values.as_sparse().is_some_and(is_rare)
        && could(Sorting::new(values, classes, 256))
        && does(Sorting::new(values, classes, 50_000))
}

/// How the classes fall when evenly spread rows are sorted by one column.
#[derive(Default)]
struct Sorting {
    rows: usize,
    classes: usize,
    /// Rows outside the largest class.
    outside_largest: usize,
    /// Distinct values of the column.
    groups: usize,
    /// Rows outside the commonest class of their group.
    misfits: usize,
    /// Stretches of neighbouring groups that have the same commonest class.
    runs: usize,
}

impl Sorting {
    fn new(values: &Values, classes: &Text, most_rows: usize) -> Self {
        let rows = Sample::spaced(classes.len(), most_rows);
        let rows = rows.filter(|&row| classes.codes()[row] != Text::MISSING);
        let value = |row: usize| match values {
            Values::Numbers(numbers) => numbers[row] + 0.0,
            Values::Sparse(numbers) => numbers.get(row),
            Values::Text(text) => f64::from(text.codes()[row]),
        };
        let mut pairs: Vec<_> = rows.map(|row| (value(row), classes.codes()[row])).collect();
        pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));

        let mut counts = vec![0; classes.levels().len()];
        for &(_, class) in &pairs {
            counts[class as usize] += 1;
        }
        let mut sorting = Self {
            rows: pairs.len(),
            classes: counts.iter().filter(|&&count| count > 0).count(),
            outside_largest: pairs.len() - counts.iter().max().unwrap_or(&0),
            ..Self::default()
        };
        let mut previous = None;
        for group in pairs.chunk_by(|a, b| a.0.total_cmp(&b.0).is_eq()) {
            let by_class = group.chunk_by(|a, b| a.1 == b.1);
            let commonest = by_class.max_by_key(|rows| rows.len()).unwrap_or(group);
            sorting.groups += 1;
            sorting.misfits += group.len() - commonest.len();
            sorting.runs += usize::from(previous.replace(commonest[0].1) != Some(commonest[0].1));
        }
        sorting
    }
}
