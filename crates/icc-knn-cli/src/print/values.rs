//! Numbers, lists and cells as people like to read them.

use std::fmt::Display;

use icc_knn::encoding::Cell;

const LONGEST_NAME: usize = 32;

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

/// A share from 0 to 1 as a percentage. Only all and nothing show as 100.0% and 0.0%.
pub fn percent(share: f64) -> String {
    let decimals = match share.min(1.0 - share) {
        1e-7..5e-5 => 4,
        5e-5..5e-4 => 2,
        _ => 1,
    };
    format!("{:.decimals$}%", 100.0 * share)
}

/// "1 row", "2 classes", "12,000 cells".
pub fn count(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", indicatif::HumanCount(count as u64))
}

/// As many items as fill about two lines, and the number of the rest.
pub fn list(items: impl IntoIterator<Item: Display>) -> String {
    let (mut items, mut shown, mut length) = (items.into_iter(), Vec::new(), 0);
    while length < 120
        && let Some(item) = items.next()
    {
        let item = item.to_string();
        length += item.chars().count() + 2;
        shown.push(cut(&item, 2 * LONGEST_NAME));
    }
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A cell of a prototype or a centre. A blend of categories shows the share of its largest.
pub fn cell(cell: &Cell, is_date: bool) -> String {
    match cell {
        Cell::Number(days) if is_date => {
            chrono::DateTime::from_timestamp((days * 86_400.0) as i64, 0)
                .map_or_else(|| number(*days), |time| time.date_naive().to_string())
        }
        Cell::Number(value) => number(*value),
        Cell::Category { category, share } if *share > 0.95 => category.clone(),
        Cell::Category { category, share } => format!("{category} ({:.0}%)", 100.0 * share),
    }
}

pub(super) fn shortened(text: &str) -> String {
    cut(text, LONGEST_NAME)
}

fn cut(text: &str, letters: usize) -> String {
    match text.char_indices().nth(letters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
