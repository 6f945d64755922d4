//! An explanation in words.

use chrono::Timelike;
use icc_knn::{
    Contribution, Explanation, Term, Value,
    encoding::{DatePart, Derived},
};

use super::{
    model::{class_name, value},
    moment, number,
    scorecard::rounded,
    shortened, time_stamp,
};

/// An explanation in words names at most this many columns,
const REASONS: usize = 5;
/// and this many words of a text,
const WORDS: usize = 3;
/// and after the first only those that contribute this much.
const LEAST_CONTRIBUTION: f64 = 0.005;
/// For an amount that is this share of the largest contribution.
const LEAST_OF_LARGEST: f64 = 0.03;
/// A cycle is named if it contributes this share of what the leading one does.
const LEAST_SHARE: f64 = 0.25;

/// The columns that did most for or against an answer, each in a clause.
pub fn reasons(explanation: &Explanation<'_>) -> String {
    let mut columns = Vec::from_iter(&explanation.columns);
    columns.sort_by(|a, b| b.contribution.abs().total_cmp(&a.contribution.abs()));
    let least = match (explanation.amount, columns.first()) {
        (Some(_), Some(largest)) => {
            (LEAST_OF_LARGEST * largest.contribution.abs()).max(f64::MIN_POSITIVE)
        }
        _ => LEAST_CONTRIBUTION,
    };
    let telling = columns.partition_point(|it| it.contribution.abs() >= least);
    columns.truncate(telling.clamp(1, REASONS));
    let class = explanation
        .class
        .map(|it| class_name(it, explanation.label));
    let bearing = |contribution: f64| match (&class, contribution) {
        (Some(class), 0.0) => format!("has no bearing on {class} (+0.00)"),
        (Some(class), ..0.0) => format!("points away from {class} ({contribution:+.2})"),
        (Some(class), _) => format!("points to {class} ({contribution:+.2})"),
        (None, 0.0) => "makes no difference".to_owned(),
        (None, ..0.0) => format!("takes off {}", number(-contribution)),
        (None, _) => format!("adds {}", number(contribution)),
    };
    Vec::from_iter(columns.iter().map(|it| clause(it, least, &bearing))).join("; ")
}

/// A row's cell. A text is cut to fit.
pub fn cell(column: &Contribution<'_>) -> String {
    match &column.value {
        &Value::Number(days) if column.is_date => time_stamp(days),
        Value::Number(number) if (1.0..1e15).contains(&number.abs()) => number.to_string(),
        Value::Category(text) if !column.terms.is_empty() => shortened(text),
        other => value(other, false),
    }
}

/// `bearing` words a contribution. A word that contributes less than the `least` is not named.
fn clause(column: &Contribution<'_>, least: f64, bearing: &dyn Fn(f64) -> String) -> String {
    let (name, whole) = (column.column, bearing(column.contribution));
    if let Some((time, contribution)) = telling_time(column) {
        return format!(
            "{name} is {}, and {time} {}",
            cell(column),
            bearing(contribution)
        );
    }
    let terms = column
        .terms
        .iter()
        .filter(|it| it.contribution.abs() >= least);
    let words = terms.take(WORDS).filter_map(|term| {
        let name = match term.of {
            Derived::Word(pair) if pair.contains(' ') => {
                format!("the phrase '{}'", shortened(pair))
            }
            Derived::Word(word) => format!("the word '{}'", shortened(word)),
            Derived::Length => "its length".to_owned(),
            Derived::Part(_) => return None,
        };
        Some(format!("{name} {}", bearing(term.contribution)))
    });
    match &Vec::from_iter(words)[..] {
        [] => {
            let points = column
                .points
                .map_or(String::new(), |it| format!(" ({} points)", rounded(it)));
            format!("{name} is {}{points}, which {whole}", cell(column))
        }
        words => format!("{name} {whole}, in which {}", words.join(" and ")),
    }
}

/// Such as "Saturday evening", with its contribution, if cycles make up most of a date's.
fn telling_time(column: &Contribution<'_>) -> Option<(String, f64)> {
    let Value::Number(days) = column.value else {
        return None;
    };
    let share = |wanted: DatePart| {
        let own = column
            .terms
            .iter()
            .find(|it| it.of == Derived::Part(wanted));
        own.map_or(0.0, |it: &Term<'_>| it.contribution / column.contribution)
    };
    let shares = DatePart::CYCLES.map(share);
    let least = LEAST_SHARE * shares.into_iter().fold(0.0, f64::max);
    let together: f64 = shares.iter().filter(|&&it| it >= least).sum();
    let time = moment(days).filter(|_| together >= 0.5)?;
    let hour = match time.hour() {
        5..12 => "morning",
        12..17 => "afternoon",
        17..22 => "evening",
        _ => "night",
    };
    let (weekday, month) = (time.format("%A"), time.format("%B"));
    let name = match shares.map(|it| it >= least) {
        [true, true, false] => format!("{weekday} {hour}"),
        [true, true, true] => format!("{weekday} {hour} in {month}"),
        [true, false, false] => format!("the {hour}"),
        [true, false, true] => format!("the {hour} in {month}"),
        [false, true, false] => weekday.to_string(),
        [false, true, true] => format!("a {weekday} in {month}"),
        [false, false, _] => month.to_string(),
    };
    Some((name, together * column.contribution))
}
