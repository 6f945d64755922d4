//! Numbers, lists and cells as people like to read them, on a page or in a terminal. All is plain
//! text, yet to be escaped.

pub mod amounts;
pub mod clustering;
pub mod evaluation;
pub mod model;
mod names;
pub mod outcomes;
pub mod reasons;
pub mod scorecard;
pub mod subgroups;
pub mod typical;

use std::fmt::Display;

use chrono::{DateTime, NaiveDateTime, Timelike};
use icc_knn::DataSummary;

pub use self::names::{
    LONGEST_NAME, abridged, all_shortened, among, cut, distinct, quoted, shortened,
};

/// About four significant digits, and all whole digits up to a trillion.
pub fn number(value: f64) -> String {
    match value.abs() {
        0.0 => "0".to_owned(),
        size @ 1e-4..1e12 => {
            let decimals = (3.0 - size.log10().floor()).max(0.0) as usize;
            let text = format!("{value:.decimals$}");
            match decimals {
                0 => text,
                _ => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
            }
        }
        _ => format!("{value:.3e}"),
    }
}

/// The same with its sign.
pub fn signed(value: f64) -> String {
    format!("{}{}", if value < 0.0 { "" } else { "+" }, number(value))
}

/// A share from 0 to 1 as a percentage. Only all and nothing show as 100.0% and 0.0%.
pub fn percent(share: f64) -> String {
    let decimals = match share.min(1.0 - share) {
        1e-7..5e-5 => 4,
        5e-5..5e-4 => 2,
        _ => 1,
    };
    format!("{:.decimals$}%", 100.0 * share)
}

/// The same without decimals.
pub fn whole_percent(share: f64) -> String {
    match share {
        0.0 | 0.005..0.995 | 1.0.. => format!("{:.0}%", (100.0 * share).round()),
        ..0.5 => "<1%".to_owned(),
        _ => ">99%".to_owned(),
    }
}

/// "1 row", "2 classes", "12,000 cells".
pub fn count(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('s') || noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", grouped(count))
}

/// "12,000".
pub fn grouped(count: usize) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// As many items as fill about two lines, and the number of the rest.
pub fn list(items: impl IntoIterator<Item: Display>) -> String {
    let (mut items, mut shown, mut length) = (items.into_iter(), Vec::new(), 0);
    while length < 120
        && let Some(item) = items.next()
    {
        let item = item.to_string();
        length += item.chars().count() + 2;
        shown.push(item);
    }
    let shown = distinct(&shown, 2 * LONGEST_NAME);
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// The classes as a choice, such as “a”, “b” or “c”. More than four are only counted.
pub fn choice(classes: &[String]) -> String {
    let quoted = Vec::from_iter(
        all_shortened(classes)
            .iter()
            .map(|name| format!("“{name}”")),
    );
    match &quoted[..] {
        [others @ .., last] if (1..4).contains(&others.len()) => {
            format!("{} or {last}", others.join(", "))
        }
        all => format!("one of {}", count(all.len(), "class")),
    }
}

/// A column's number, which may be a date.
pub fn quantity(value: f64, is_date: bool) -> String {
    if is_date { date(value) } else { number(value) }
}

/// The date that is this many days after the start of 1970.
pub fn date(days: f64) -> String {
    moment(days).map_or_else(|| number(days), |time| time.date().to_string())
}

/// The same with the time of day, unless that is midnight.
pub fn time_stamp(days: f64) -> String {
    match moment(days).filter(|it| it.num_seconds_from_midnight() > 0) {
        Some(time) => format!("{} {:02}:{:02}", time.date(), time.hour(), time.minute()),
        None => date(days),
    }
}

fn moment(days: f64) -> Option<NaiveDateTime> {
    Some(DateTime::from_timestamp((days * 86_400.0).round() as i64, 0)?.naive_utc())
}

/// The names whose count is not zero, each with its count, the largest first.
pub fn tally(names: &[String], counts: impl IntoIterator<Item = usize>) -> String {
    let mut counted: Vec<_> = all_shortened(names)
        .into_iter()
        .zip(counts)
        .filter(|(_, count)| *count > 0)
        .collect();
    counted.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    list(
        counted
            .iter()
            .map(|(name, count)| format!("{name} ({count})")),
    )
}

/// What was taken, skipped and left out, each under a key. What does not apply has no text.
pub fn data_facts(data: &DataSummary) -> Vec<(&'static str, String)> {
    let skipped = [
        (
            data.skipped.unlabelled,
            data.amounts
                .map_or("with a blank label", |_| "with a blank target"),
        ),
        (data.skipped.weightless, "with weight 0"),
        (data.skipped.empty, "with no values"),
    ];
    let skipped = skipped.iter().filter(|(rows, _)| *rows > 0);
    let skipped = skipped.map(|&(rows, why)| format!("{} {why}", count(rows, "row")));
    let sample = data.sampled_rows.map(|rows| {
        let how = "drawn class by class; small classes are whole, and weights restore the shares";
        let how = data.amounts.map_or(how, |_| "drawn at random");
        format!("{}, {how}", count(rows, "row"))
    });
    let classes = data.classes.iter().zip(&data.class_rows);
    let classes = list(classes.map(|(class, rows)| format!("{class} ({rows})")));
    let label = format!(
        "{}, with {}: {classes}",
        data.label,
        count(data.classes.len(), "class")
    );
    let ignored = data.ignored.iter().zip(&data.ignored_because);
    let missing: usize = data.missing_cells.iter().sum();
    let blanks = (missing > 0).then(|| {
        let columns = tally(&data.features, data.missing_cells.iter().copied());
        format!("{}: {columns}", count(missing, "missing cell"))
    });
    let role = |column: &Option<String>, meaning: &str| {
        let named = column
            .as_ref()
            .map(|column| format!("{}: {meaning}", shortened(column)));
        named.unwrap_or_default()
    };
    vec![
        ("Rows", grouped(data.rows)),
        ("Skipped", list(skipped)),
        ("Sample", sample.unwrap_or_default()),
        match data.amounts {
            Some(it) => {
                let [min, median, mean, max] = [it.min, it.median, it.mean, it.max].map(number);
                (
                    "Target",
                    format!(
                        "{}, from {min} to {max}, with median {median} and mean {mean}",
                        data.label
                    ),
                )
            }
            None => ("Label", label),
        },
        (
            "Features",
            format!("{}: {}", data.features.len(), list(&data.features)),
        ),
        ("Categorical", list(&data.categorical)),
        ("Text", list(&data.text)),
        (
            "Left out",
            list(ignored.map(|(column, why)| format!("{column} ({why})"))),
        ),
        ("Missing", blanks.unwrap_or_default()),
        (
            "Weights",
            role(&data.weight, "each row counts by its value there"),
        ),
        (
            "Time",
            role(
                &data.time.as_ref().map(|it| it.name.clone()),
                "rows are judged only by earlier ones",
            ),
        ),
        (
            "Groups",
            role(
                &data.group,
                "rows that share a value there are never split between training and test",
            ),
        ),
    ]
}
