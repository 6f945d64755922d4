//! What sets a cluster apart, in words that the terminal and the page share.

use icc_knn::{
    cluster::{CategoryShare, ColumnProfile, Typical},
    encoding::Cell,
};

use super::{abridged, cell, percent};

const CATEGORY_LETTERS: usize = 18;

/// A column within its group and then within the whole table, each as what is usual and a lesser
/// detail: a median and its quartiles, or the category that sets the group apart and the
/// commonest other.
pub fn profile_words(column: &ColumnProfile) -> [(String, String); 2] {
    /// Blanks are mentioned once their share differs from the table's by this much.
    const TELLING_BLANKS: f64 = 0.1;
    let value = |value: f64| cell(&Cell::Number(value), column.is_date);
    let mut words = match &column.typical {
        None => Default::default(),
        &Some(Typical::Numbers {
            median,
            quartiles,
            overall_median,
            overall_quartiles,
            ..
        }) => [(median, quartiles), (overall_median, overall_quartiles)].map(
            |(median, [low, high])| (value(median), format!("{} to {}", value(low), value(high))),
        ),
        Some(Typical::Categories { categories }) => {
            let excess = |it: &CategoryShare| it.share - it.overall_share;
            let mut telling = Vec::from_iter(categories);
            let keenest =
                |&a: &usize, &b: &usize| excess(telling[b]).total_cmp(&excess(telling[a]));
            if let Some(first) = (0..telling.len()).min_by(keenest) {
                telling[..=first].rotate_right(1);
            }
            [false, true].map(|is_overall| {
                let mut texts = telling.iter().map(|it| {
                    let share = if is_overall {
                        it.overall_share
                    } else {
                        it.share
                    };
                    format!(
                        "{} {}",
                        abridged(&it.category, CATEGORY_LETTERS),
                        percent(share)
                    )
                });
                [texts.next(), texts.next()]
                    .map(Option::unwrap_or_default)
                    .into()
            })
        }
    };
    let blanks = [column.blank_share, column.overall_blank_share];
    if column.typical.is_none() || (blanks[0] - blanks[1]).abs() >= TELLING_BLANKS {
        for ((usual, _), share) in words.iter_mut().zip(blanks) {
            let comma = if usual.is_empty() { "" } else { ", " };
            *usual += &format!("{comma}{} blank", percent(share));
        }
    }
    words
}
