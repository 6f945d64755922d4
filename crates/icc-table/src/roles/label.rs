//! Chooses the label, and refuses one that holds no classes or no amounts.

use super::{
    census::{Census, FEW_VALUES},
    identifier,
    plan::{Plan, Status},
};
use crate::{
    Error, Kind, Message, Notation, Reader,
    Remedy::{Categorical, Edit, NameLabel, NameTarget},
    Result, Spelling, Text, Values,
    cells::Markers,
    formats::memory,
    limits,
};

pub(super) fn is_candidate(plan: &Plan, column: usize, census: &Census) -> bool {
    let distinct = census.distinct();
    matches!(plan.statuses[column], Status::Open | Status::Passed)
        && !plan.header.index.contains(&column)
        && (2..census.filled).contains(&distinct)
        && match census.kind() {
            Kind::Category | Kind::Nominal => !identifier::is_free_text(census),
            Kind::Number => {
                distinct <= FEW_VALUES
                    && (census.holds_integers() || matches!(census.notation(), Notation::Unit(_)))
            }
            _ => false,
        }
}

pub(super) fn choose(reader: &Reader, plan: &Plan, censuses: &[Census]) -> Result<usize> {
    let header = &reader.opened.header;
    let columns = 0..censuses.len();
    let is_candidate = |&column: &usize| is_candidate(plan, column, &censuses[column]);
    let candidates: Vec<usize> = columns.filter(is_candidate).collect();
    let last = censuses.iter().rposition(|census| census.filled > 0);
    match candidates[..] {
        _ if header.front_end.is_some() => Err(Error::content(
            reader.name(),
            "the images have no classes; give a folder with one subfolder of images per class",
        )),
        [.., column] if !header.named && Some(column) == last => Ok(column),
        [only] => Ok(only),
        _ => Err(Error::LabelNeeded {
            file: reader.name().to_owned(),
            candidates: candidates
                .iter()
                .map(|&column| header.names[column].clone())
                .collect(),
        }),
    }
}

/// Refuses labels in memory that hold no classes, as those of a file would be.
///
/// # Errors
/// If they look continuous, or name rows.
pub fn check_labels(labels: &Text) -> Result<()> {
    let spelling = Spelling::default();
    let mut census = Census::new(None, true, &spelling);
    census.add(
        &Values::Text(labels.clone()),
        &Markers::new(&spelling),
        None,
    );
    match census.filled {
        0 => Ok(()),
        _ => check(memory::NAME, "the label", &census, false),
    }
}

/// `insisted` is whether the user called the `label` categorical.
pub(super) fn check(source: &str, label: &str, census: &Census, insisted: bool) -> Result<()> {
    let (distinct, rows) = (census.distinct(), census.filled);
    let (problem, remedies): (_, &[_]) = if rows == 0 {
        ("has no values".to_owned(), &[NameLabel])
    } else if census.is_continuous() && !insisted {
        let problem = format!(
            "looks continuous, with {distinct} different numbers in {rows} rows, and a classifier \
             needs classes"
        );
        (
            problem,
            &[
                NameTarget,
                Edit("group the values into classes"),
                NameLabel,
                Categorical,
            ],
        )
    } else if distinct > limits::CLASSES {
        (
            format!("has more than the limit of {} classes", limits::CLASSES),
            &[],
        )
    } else if distinct > FEW_VALUES && census.is_all_distinct() && !insisted {
        let problem = format!(
            "has {distinct} different values in {rows} rows, so it names rows and not classes"
        );
        (problem, &[NameLabel, Categorical])
    } else {
        return Ok(());
    };
    let problem = Message::new(format!("{label} {problem}"), remedies);
    Err(Error::content(source, problem))
}

/// A stray word among numbers passes, since reading it gives an error that names its line.
pub(super) fn check_amounts(source: &str, name: &str, census: &Census) -> Result<()> {
    let (problem, remedies): (_, &[_]) = match census.kind() {
        _ if census.filled == 0 => ("has no values", &[]),
        Kind::Date => (
            "holds dates",
            &[Edit("give the days since some start in their place")],
        ),
        Kind::Number => return Ok(()),
        _ if census.is_mostly_numbers() => return Ok(()),
        _ => (
            "holds words or codes, and not amounts; if they are classes,",
            &[NameLabel],
        ),
    };
    Err(Error::content(
        source,
        Message::new(format!("the target {name} {problem}"), remedies),
    ))
}
