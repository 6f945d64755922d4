//! Tables, with bars and shaded cells.

use icc_kernels::order_by;
use icc_knn::ColumnView;

use crate::{
    chart::{labels::words_of, symbol},
    html::Html,
    page::only_shown,
    words::{
        abridged, all_shortened, count,
        model::{by_importance, column_names},
        number, percent,
    },
};

/// A name of more letters than this may wrap where a browser would not break it.
const UNBROKEN: usize = 12;
/// A table of more rows than this scrolls in a box, which `page.css` sizes.
const LONG: usize = 30;

/// A table that scrolls within the page if it is wide or long, and then says so. Put the columns
/// that matter most first, since a phone shows only those.
pub fn table(class: &str, header: Html, rows: impl IntoIterator<Item = Html>) -> Html {
    let rows = Vec::from_iter(rows.into_iter().map(|cells| html!("<tr>{}", cells)));
    let length = (rows.len() > LONG && !class.contains("matrix")).then(|| {
        html!(
            "<p class=\"note long\">Scroll down for all {}.</p>",
            count(rows.len(), "row")
        )
    });
    html!(
        "{}<div class=\"scroll\" tabindex=\"0\"><div class=\"sheet\">\
         <table class=\"{}\"><thead><tr>{}<tbody>{}</table></div></div>",
        length,
        class,
        header,
        Html::from_iter(rows)
    )
}

/// A legend of some series, each with its text.
pub fn legend(entries: impl Iterator<Item = (usize, String)>) -> Html {
    let entry = |(series, text)| html!("<li>{}{}</li>", symbol::key(Some(series)), text);
    html!(
        "<ul class=\"legend\">{}</ul>",
        Html::from_iter(entries.map(entry))
    )
}

/// A plain cell for each text.
pub fn cells(texts: impl IntoIterator<Item = String>) -> Html {
    Html::from_iter(texts.into_iter().map(|text| html!("<td>{}", text)))
}

/// The heading cells of some columns.
pub fn headings(names: impl IntoIterator<Item: AsRef<str>>) -> Html {
    Html::from_iter(row_headings(&Vec::from_iter(names)))
}

/// A heading cell for each name. Names that are cut short stay distinct.
pub fn row_headings(names: &[impl AsRef<str>]) -> Vec<Html> {
    keyed_headings(names, |_| None)
}

/// The same, with the symbol of any `series` that a name's place has.
pub fn keyed_headings(
    names: &[impl AsRef<str>],
    series: impl Fn(usize) -> Option<usize>,
) -> Vec<Html> {
    let pairs = names.iter().zip(all_shortened(names)).enumerate();
    let cell = |(at, (name, short)): (usize, (&_, String))| {
        heading(series(at), AsRef::as_ref(name), &short)
    };
    pairs.map(cell).collect()
}

/// A heading cell, with the symbol of any `series` before it. A name that may wrap or is cut
/// `short` has more of itself as a tip.
pub fn heading(series: Option<usize>, name: &str, short: &str) -> Html {
    let key = series.map(|_| symbol::key(series));
    let tip = (name.chars().count() > UNBROKEN).then(|| html!(" title=\"{}\"", abridged(name, 60)));
    html!("<th{}>{}<span>{}</span>", tip, key, breakable(short))
}

fn breakable(name: &str) -> Html {
    let word = |word: String| match word.ends_with([' ', '-']) {
        true => html!("{}", word),
        false => html!("{}<wbr>", word),
    };
    let mut words = words_of(name);
    match words.pop().filter(|_| name.chars().count() > UNBROKEN) {
        Some(last) => html!("{}{}", Html::from_iter(words.into_iter().map(word)), last),
        None => html!("{}", name),
    }
}

/// A cell tinted orange for a `depth` up to 1, and blue for one down to −1.
pub fn shaded(text: &str, depth: f64) -> Html {
    let step = (depth.abs().min(1.0) * 5.0).round();
    match (step, depth > 0.0) {
        (0.0, _) => html!("<td>{}", text),
        (_, true) => html!("<td class=o{}>{}", step, text),
        (_, false) => html!("<td class=b{}>{}", step, text),
    }
}

/// A share from 0 to 1 as a cell with a bar behind it.
pub fn gauge(share: Option<f64>) -> Html {
    match share {
        Some(share) => {
            html!(
                "<td class=gauge style=\"--w:{:.0}%\">{}",
                100.0 * share,
                percent(share)
            )
        }
        None => html!("<td>–"),
    }
}

/// Named shares as bars, of which `full` fills the width. Those marked `true` are coloured.
pub fn bars(shares: impl IntoIterator<Item = (String, f64, bool)>, full: f64) -> Html {
    let bar = |(name, share, is_coloured): (String, f64, bool)| {
        html!(
            "<dt>{}<dd><i class=\"{}\" style=\"width:{:.1}%\"></i><dd>{}",
            breakable(&name),
            if is_coloured { "c0" } else { "grey" },
            100.0 * share / full.max(1e-9),
            percent(share)
        )
    };
    html!(
        "<dl class=\"bars\">{}</dl>",
        shares.into_iter().map(bar).collect::<Html>()
    )
}

/// The `most` classes of least recall, each with its heading among `names`, its recall and its
/// `figures`. With the table comes what a caption should say of it.
pub fn weakest_classes(
    names: &[Html],
    recalls: &[Option<f64>],
    most: usize,
    header: &[&str],
    figures: impl Fn(usize) -> Html,
) -> (Html, String) {
    let order = order_by(recalls.len(), |at| recalls[at].unwrap_or(1.0));
    let row = |&at: &usize| html!("{}{}{}", names[at], gauge(recalls[at]), figures(at));
    let header = headings(["class", "recall"].iter().chain(header));
    let note = only_shown(most, "weakest", order.len(), "class");
    let table = table("", header, order.iter().take(most).map(row));
    (table, format!("The weakest come first.{note}"))
}

/// The `most` important columns, with any influence, and the sum of the rest.
pub fn importance(columns: &[ColumnView], most: usize) -> Html {
    let order = by_importance(columns, usize::MAX);
    let (shown, rest) = order.split_at(most.min(order.len()));
    let share = |&column: &usize| f64::from(columns[column].importance);
    let names = column_names(columns);
    let both = |&at: &usize| {
        let column = &columns[at];
        let gauge = |share: f32| gauge(Some(share.into()).filter(|&it| it > 0.0));
        html!(
            "<th>{}{}{}",
            breakable(&names[at]),
            gauge(column.importance),
            gauge(column.influence.unwrap_or(0.0))
        )
    };
    let named = shown.iter().map(|at| (names[*at].clone(), share(at), true));
    let rest = (!rest.is_empty()).then(|| {
        let mut together = percent(rest.iter().map(share).sum());
        if let Some(influence) = rest
            .iter()
            .map(|&at| columns[at].influence)
            .sum::<Option<f32>>()
        {
            together += &format!(
                " of the importance and {} of the influence",
                percent(influence.into())
            );
        }
        let others = count(rest.len(), "other column");
        html!("<p class=\"note\">{}: {} in all.</p>", others, together)
    });
    let shown = match columns[0].influence {
        Some(_) => table(
            "pairs",
            headings(["column", "importance", "influence"]),
            shown.iter().map(both),
        ),
        None => bars(named, share(&shown[0])),
    };
    html!("{}{}", shown, rest)
}

/// Counts of `rows` against `columns`, tinted by their share of the row: blue where `is_expected`
/// and orange elsewhere. `titles` say what the rows and the columns are.
pub fn matrix<'a>(
    titles: [&str; 2],
    columns: &[&str],
    rows: impl Iterator<Item = (&'a str, Vec<f64>)>,
    is_expected: impl Fn(usize, usize) -> bool,
) -> Html {
    let rows: Vec<_> = rows.collect();
    let mut worst: f64 = 0.0;
    for (row, (_, counts)) in rows.iter().enumerate() {
        let all: f64 = counts.iter().sum();
        let unexpected = (0..counts.len()).filter(|&column| !is_expected(row, column));
        worst = unexpected
            .map(|column| counts[column] / all)
            .fold(worst, f64::max);
    }
    let names = row_headings(&Vec::from_iter(rows.iter().map(|&(name, _)| name)));
    let row = |(row, (_, counts)): (usize, (&str, Vec<f64>))| {
        let all: f64 = counts.iter().sum();
        let cell = |(column, &count): (usize, &f64)| match (count / all, is_expected(row, column)) {
            _ if count == 0.0 => html!("<td class=nil>·"),
            (share, true) => shaded(&number(count), -share.max(0.1)),
            // Mistakes have a scale of their own, so that the worst stand out however few they are.
            (share, false) => shaded(&number(count), 0.1 + 0.7 * share / worst),
        };
        let cells: Html = counts.iter().enumerate().map(cell).collect();
        html!("{}{}", names[row], cells)
    };
    let letters = |name: &&str| name.chars().count();
    let is_crowded = columns.iter().any(|name| letters(name) > 4)
        && columns.iter().map(letters).sum::<usize>() > 28;
    let header = html!(
        "<th class=corner>{} →<br>{} ↓{}",
        titles[1],
        titles[0],
        headings(columns)
    );
    let class = if is_crowded {
        "matrix turned"
    } else {
        "matrix"
    };
    table(class, header, rows.into_iter().enumerate().map(row))
}
