//! Arguments that several commands share.

use std::{fmt::Display, ops::RangeInclusive};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use icc_knn::{Model, USUAL_LEVEL};

use crate::failure::require;

/// Overrides for the roles of columns.
#[derive(clap::Args)]
#[command(about = None, next_help_heading = "Columns (by name, position from 1, or range such as 3-7)")]
pub struct ColumnArgs {
    /// Use only these columns
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    pub features: Vec<String>,

    /// Leave these columns out
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    pub ignore: Vec<String>,

    /// Treat these columns as categories, whatever they look like
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    pub categorical: Vec<String>,
}

/// Parses `N`, or `A..B` with both ends included.
pub fn parse_counts(text: &str) -> Result<RangeInclusive<usize>, &'static str> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    match (
        first.trim().parse(),
        last.trim_start_matches('=').trim().parse(),
    ) {
        (Ok(first @ 1..), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("give a count such as 3, or a rising range such as 2..10"),
    }
}

/// Parses `CLASS=SHARE`.
pub fn parse_class_share(text: &str) -> Result<(String, f64), &'static str> {
    let pair = text.rsplit_once('=').and_then(|(class, share)| {
        let share = share
            .trim()
            .parse()
            .ok()
            .filter(|it| (0.0..=1.0).contains(it))?;
        Some((class.trim().to_owned(), share))
    });
    pair.ok_or("give a class and a number from 0 to 1, such as yes=0.3")
}

/// The level of the intervals, which only a `model` of an amount can be `given`.
pub fn level(model: Option<&Model>, given: Option<f64>) -> anyhow::Result<f64> {
    let (scale, level) = (
        model.and_then(Model::amount_scale),
        given.unwrap_or(USUAL_LEVEL),
    );
    require(
        given.is_none() || scale.is_some(),
        "--interval needs a model of an amount, which train --target makes",
    )?;
    scale.map(|it| it.ratios(level)).transpose()?;
    Ok(level)
}

/// A parser for a library's enum that shows its choices in help, errors and completions.
pub fn named<T: Clone + Send + Sync + 'static>(
    choices: impl IntoIterator<Item = (impl Into<PossibleValue>, T)>,
) -> impl TypedValueParser<Value = T> {
    let choices = choices.into_iter().map(|(name, it)| (name.into(), it));
    let (names, values): (Vec<PossibleValue>, Vec<T>) = choices.unzip();
    PossibleValuesParser::new(names.clone()).map(move |given| {
        let at = names.iter().position(|name| name.matches(&given, true));
        values[at.expect("a listed choice")].clone()
    })
}

/// The same for choices that display as their names.
pub fn one_of<T: Display + Clone + Send + Sync>(
    choices: &'static [T],
) -> impl TypedValueParser<Value = T> {
    named(choices.iter().map(|it| (it.to_string(), it.clone())))
}
