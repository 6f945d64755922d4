//! What sets groups of rows apart, as one small table for each. It knows nothing of clusters.

use icc_knn::{
    cluster::{CategoryShare, ColumnProfile, Profile, Typical},
    encoding::Cell,
};

use crate::{
    chart::symbol,
    html::Html,
    page::folded,
    tables::{headings, row_headings, table},
    words::{abridged, cell, count, percent},
};

const MOST_GROUPS: usize = 60;
const OPEN_COLUMNS: usize = 5;
/// The lines that all groups together may fold away.
const FOLDED_LINES: usize = 400;
const CATEGORY_LETTERS: usize = 18;

/// A profile under its heading.
pub struct Group<'a> {
    /// The class or cluster whose symbol it bears.
    pub series: usize,
    pub name: String,
    /// A line under the name.
    pub note: String,
    pub profile: &'a Profile,
}

/// The tables side by side, where there is room.
pub fn tables(groups: &[Group<'_>]) -> Html {
    let shown = &groups[..groups.len().min(MOST_GROUPS)];
    let one = |group: &Group<'_>| {
        let columns = &group.profile.columns;
        let (open, rest) = columns.split_at(columns.len().min(OPEN_COLUMNS));
        let rest = &rest[..rest.len().min(FOLDED_LINES / shown.len())];
        html!(
            "<div style=\"min-width:0;margin-bottom:22px\"><h3>{}{}<small>{}</small></h3>{}{}</div>",
            symbol::key(Some(group.series)),
            group.name,
            group.note,
            (!open.is_empty()).then(|| lines(open)),
            (!rest.is_empty()).then(|| folded(&count(rest.len(), "more column"), lines(rest)))
        )
    };
    let note = (shown.len() < groups.len()).then(|| {
        html!(
            "<p class=\"note\">Shown: the first {} of {}.</p>",
            shown.len(),
            groups.len()
        )
    });
    html!(
        "<div class=\"pair\">{}</div>{}",
        Html::from_iter(shown.iter().map(one)),
        note
    )
}

fn lines(columns: &[ColumnProfile]) -> Html {
    let names = row_headings(&Vec::from_iter(columns.iter().map(|it| &it.column)));
    let line = |(name, column): (Html, &ColumnProfile)| {
        let [own, overall] = profile_words(column).map(|(usual, more)| {
            let more = (!more.is_empty()).then(|| html!("<br><small>{}</small>", more));
            html!("<td style=\"white-space:normal\">{}{}", usual, more)
        });
        html!("{}{}{}", name, own, overall)
    };
    let header = headings(["column", "its rows", "all rows"]);
    table("", header, names.into_iter().zip(columns).map(line))
}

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
