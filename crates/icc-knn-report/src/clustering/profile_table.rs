//! What sets groups of rows apart, as one small table for each. It knows nothing of clusters.

use icc_knn::cluster::{ColumnProfile, Profile};

use crate::{
    chart::symbol,
    html::Html,
    page::folded,
    tables::{headings, row_headings, table},
    words::{clustering::profile_words, count},
};

const MOST_GROUPS: usize = 60;
const OPEN_COLUMNS: usize = 5;
/// The lines that all groups together may fold away.
const FOLDED_LINES: usize = 400;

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
