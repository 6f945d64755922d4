//! Chooses the label, and refuses one that holds no classes.

use super::{
    identifier,
    plan::{Plan, Standing},
    profile::{FEW_VALUES, Profile},
};
use crate::{Error, Kind, Reader, Result, error::quoted, limits};

pub(super) fn is_candidate(plan: &Plan, column: usize, profile: &Profile) -> bool {
    let distinct = profile.distinct();
    matches!(plan.standings[column], Standing::Open | Standing::Passed)
        && (2..profile.filled).contains(&distinct)
        && match profile.kind() {
            Kind::Category => !identifier::is_free_text(profile),
            Kind::Number => profile.is_only_integers() && distinct <= FEW_VALUES,
            _ => false,
        }
}

pub(super) fn choose(reader: &Reader, plan: &Plan, profiles: &[Profile]) -> Result<usize> {
    let header = &reader.opened.header;
    let columns = 0..profiles.len();
    let is_candidate = |&column: &usize| is_candidate(plan, column, &profiles[column]);
    let candidates: Vec<usize> = columns.filter(is_candidate).collect();
    let last = profiles.iter().rposition(|profile| profile.filled > 0);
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

/// `insisted` is whether the user called the column categorical.
pub(super) fn check(
    reader: &Reader,
    column: usize,
    profile: &Profile,
    insisted: bool,
) -> Result<()> {
    let name = quoted(&reader.column_names()[column]);
    let (distinct, rows) = (profile.distinct(), profile.filled);
    let problem = if rows == 0 {
        format!("the label {name} has no values; name another column with --label")
    } else if profile.is_continuous() && !insisted {
        format!(
            "the label {name} looks continuous, with {distinct} different numbers in {rows} rows, \
             and a classifier needs classes; group the values into classes, name another column \
             with --label, or list this one in --categorical"
        )
    } else if distinct > limits::CLASSES {
        format!(
            "the label {name} has more than the limit of {} classes",
            limits::CLASSES
        )
    } else if distinct > FEW_VALUES && profile.is_all_distinct() && !insisted {
        format!(
            "the label {name} has {distinct} different values in {rows} rows, so it names rows \
             and not classes; name another column with --label, or list this one in --categorical"
        )
    } else {
        return Ok(());
    };
    Err(Error::content(reader.name(), problem))
}
