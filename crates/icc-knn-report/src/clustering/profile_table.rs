//! What sets each cluster apart, as one small table for each.

use icc_knn::cluster::{ColumnProfile, Profile, Summary};

use crate::{
    chart::symbol,
    html::Html,
    page::{folded, only_shown, section},
    tables::{heading, headings, table},
    words::{
        among,
        clustering::{STABLE, TOOK_NO_PART, profile_words, telling_columns, took_part},
        count, percent,
    },
};

const MOST_CLUSTERS: usize = 60;
const OPEN_COLUMNS: usize = 5;
/// The lines that all clusters together may fold away.
const FOLDED_LINES: usize = 400;

/// The tables side by side, where there is room.
pub fn tables(found: &Summary) -> Html {
    let shown = &found.profiles[..found.clusters.min(MOST_CLUSTERS)];
    let all = found.sizes.iter().sum::<f64>() + found.noise;
    let one = |(cluster, profile): (usize, &Profile)| {
        let mut note = format!("{} of the rows", percent(found.sizes[cluster] / all));
        note.extend(found.stabilities[cluster].map(|it| format!(", stability {it:.2}")));
        let [open, mut rest] = telling_columns(found, profile, OPEN_COLUMNS);
        rest.truncate(FOLDED_LINES / shown.len());
        let lines = |columns| lines(found, profile, columns);
        html!(
            "<div class=\"profile\"><h3>{}Cluster {}<small>{}</small></h3>{}{}</div>",
            symbol::key(Some(cluster)),
            cluster + 1,
            note,
            (!open.is_empty()).then(|| lines(&open)),
            (!rest.is_empty()).then(|| folded(&count(rest.len(), "more column"), lines(&rest)))
        )
    };
    let mut caption = format!(
        "Each cluster's own rows beside the whole table, the most telling columns first: a median \
         over its quartiles, or shares of the rows. A cluster of stability below {STABLE} often \
         changes when the rows are resampled."
    );
    let sample = found.profiled_rows.map(|rows| count(rows, "row"));
    caption.extend(sample.map(|rows| format!(" The figures are those of a sample of {rows}.")));
    caption += &only_shown(MOST_CLUSTERS, "first", found.clusters, "cluster");
    let tables = Html::from_iter(shown.iter().enumerate().map(one));
    let tables = html!("<div class=\"pair\">{}</div>", tables);
    section("What sets each cluster apart", &caption, tables)
}

fn lines(found: &Summary, profile: &Profile, columns: &[&ColumnProfile]) -> Html {
    let line = |column: &&ColumnProfile| {
        let [own, overall] = profile_words(found, column).map(|(usual, more)| {
            let more = (!more.is_empty()).then(|| html!("<br><small>{}</small>", more));
            html!("<td>{}{}", usual, more)
        });
        let short = among(&column.column, profile.columns.iter().map(|it| &it.column));
        let name = heading(None, &column.column, &short);
        let part =
            (!took_part(found, column)).then(|| html!("<br><small>{}</small>", TOOK_NO_PART));
        html!("{}{}{}{}", name, part, own, overall)
    };
    let header = headings(["column", "its rows", "all rows"]);
    table("", header, columns.iter().map(line))
}
