//! Column names as people type them.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use unicode_normalization::UnicodeNormalization;

use crate::error::{listed, quoted};

/// A name without the differences that people do not mean: case, spacing and Unicode form.
pub(crate) fn fold(name: &str) -> String {
    let letters = name.nfkc().flat_map(char::to_lowercase);
    letters
        .filter(|&letter| !letter.is_whitespace() && !"_-.".contains(letter))
        .collect()
}

/// The name of a column that has none: `column_1` for index 0.
pub(crate) fn positional_name(index: usize) -> String {
    format!("column_{}", index + 1)
}

/// Whether a last column of this name is the label.
pub(crate) fn is_label_name(name: &str) -> bool {
    matches!(fold(name).as_str(), "class" | "label" | "target")
}

/// The candidate that is most like `name`, if any is close.
pub(crate) fn near_match<'a>(
    name: &str,
    candidates: impl Iterator<Item = &'a String>,
) -> Option<&'a String> {
    let short = |name: &str| fold(name).chars().take(80).collect::<String>();
    let name = short(name);
    let scored = candidates.map(|other| (strsim::jaro_winkler(&name, &short(other)), other));
    let close = scored.filter(|&(score, _)| score >= 0.8);
    let best = close.reduce(|best, next| if next.0 > best.0 { next } else { best });
    best.map(|(_, other)| other)
}

/// Gives blank names their position, and adds its position to a name that came before.
pub(crate) fn make_distinct(names: &mut [String]) {
    let mut seen = HashSet::default();
    for (index, name) in names.iter_mut().enumerate() {
        if name.is_empty() {
            *name = positional_name(index);
        }
        while !seen.insert(name.clone()) {
            *name = format!("{name} ({})", index + 1);
        }
    }
}

/// The position of the item that a user named, or numbered from 1. `noun` is for the message.
pub(crate) fn find(names: &[String], wanted: &str, noun: &str) -> Result<usize, String> {
    let wanted = wanted.trim();
    if let Some(index) = names.iter().position(|name| name == wanted) {
        return Ok(index);
    }
    if let Ok(position) = wanted.parse::<usize>() {
        let last = names.len();
        return (position.checked_sub(1).filter(|&index| index < last))
            .ok_or_else(|| format!("there is no {noun} {position}; they run from 1 to {last}"));
    }
    let folded = fold(wanted);
    let mut alike = (0..names.len()).filter(|&index| fold(&names[index]) == folded);
    if let (Some(index), None) = (alike.next(), alike.next()) {
        return Ok(index);
    }
    let hint = match near_match(wanted, names.iter()) {
        Some(near) => format!("did you mean {}?", quoted(near)),
        None => format!("there are {}", listed(names)),
    };
    Err(format!("there is no {noun} {}; {hint}", quoted(wanted)))
}

/// The columns that a user named, numbered, or gave as a range such as `3-7` or `3..7`.
pub(crate) fn find_columns(
    names: &[String],
    wanted: &[impl AsRef<str>],
) -> Result<Vec<usize>, String> {
    // One sweep finds every exact name, since a sparse table can have a million.
    let asked = HashSet::from_iter(wanted.iter().map(AsRef::as_ref));
    let places = names.iter().map(String::as_str).zip(0..);
    let exact = HashMap::from_iter(places.filter(|(name, _)| asked.contains(name)));
    let mut found = Vec::new();
    for wanted in wanted.iter().map(AsRef::as_ref) {
        match exact.get(wanted) {
            Some(&index) => found.push(index),
            None => found.extend(find_range(names, wanted)?),
        }
    }
    Ok(found)
}

/// The columns in a range of positions, or else the one that [`find`] gives.
fn find_range(names: &[String], wanted: &str) -> Result<Range<usize>, String> {
    let ends = wanted.split_once("..").or_else(|| wanted.split_once('-'));
    match ends.and_then(|(first, last)| Some((first.parse().ok()?, last.parse().ok()?))) {
        Some((first @ 1.., last)) if first <= last && last <= names.len() => Ok(first - 1..last),
        Some(_) => Err(format!(
            "there are no columns {wanted}; they run from 1 to {}",
            names.len()
        )),
        None => find(names, wanted, "column").map(|index| index..index + 1),
    }
}
