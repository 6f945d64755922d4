//! Tables, with bars and shaded cells.

use icc_knn::ColumnView;

use crate::{
    chart::symbol,
    html::Html,
    words::{abridged, count, number, percent},
};

/// A table that scrolls within the page if it is wide or long.
pub fn table(class: &str, header: Html, rows: impl IntoIterator<Item = Html>) -> Html {
    let rows = rows.into_iter().map(|cells| html!("<tr>{}", cells));
    html!(
        "<div class=\"scroll\" tabindex=\"0\"><table class=\"{}\"><thead><tr>{}<tbody>{}</table></div>",
        class,
        header,
        rows.collect::<Html>()
    )
}

/// Heading cells. One that is cut short has more of its name as a tip.
pub fn headings(names: impl IntoIterator<Item: AsRef<str>>) -> Html {
    names
        .into_iter()
        .map(|name| heading(None, name.as_ref()))
        .collect()
}

/// A heading cell, with the symbol of any `series` before its name.
pub fn heading(series: Option<usize>, name: &str) -> Html {
    let key = series.map(|_| symbol::key(series));
    let short = abridged(name, 24);
    let tip = (short != name).then(|| html!(" title=\"{}\"", abridged(name, 60)));
    html!("<th{}>{}<span>{}</span>", tip, key, short)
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
            name,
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

/// The places of the `most` classes of least recall, and what a caption should say of them.
pub fn weakest_first(
    recalls: impl Iterator<Item = Option<f64>>,
    most: usize,
) -> (Vec<usize>, String) {
    let recalls: Vec<_> = recalls.map(|recall| recall.unwrap_or(1.0)).collect();
    let mut order = Vec::from_iter(0..recalls.len());
    order.sort_by(|&a, &b| recalls[a].total_cmp(&recalls[b]));
    let mut caption = "The weakest come first.".to_owned();
    if order.len() > most {
        caption += &format!(" Shown: {most} of {}.", count(order.len(), "class"));
        order.truncate(most);
    }
    (order, caption)
}

/// The places of the columns, the most important first.
pub fn by_importance(columns: &[ColumnView]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..columns.len());
    order.sort_by(|&a, &b| columns[b].importance.total_cmp(&columns[a].importance));
    order
}

/// Bars for the `most` important columns, and the sum of the rest.
pub fn importance(columns: &[ColumnView], most: usize) -> Html {
    let order = by_importance(columns);
    let (shown, rest) = order.split_at(most.min(order.len()));
    let share = |&column: &usize| f64::from(columns[column].importance);
    let named = shown
        .iter()
        .map(|at| (abridged(&columns[*at].name, 32), share(at), true));
    let rest = (!rest.is_empty()).then(|| {
        let together = percent(rest.iter().map(share).sum());
        let others = count(rest.len(), "other column");
        html!("<p class=\"note\">{}: {} in all.</p>", others, together)
    });
    html!("{}{}", bars(named, share(&shown[0])), rest)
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
    let row = |(row, (name, counts)): (usize, (&str, Vec<f64>))| {
        let all: f64 = counts.iter().sum();
        let cell = |(column, &count): (usize, &f64)| match (count / all, is_expected(row, column)) {
            _ if count == 0.0 => html!("<td class=nil>·"),
            (share, true) => shaded(&number(count), -share.max(0.1)),
            // Mistakes have a scale of their own, so that the worst stand out however few they are.
            (share, false) => shaded(&number(count), 0.1 + 0.7 * share / worst),
        };
        let cells: Html = counts.iter().enumerate().map(cell).collect();
        html!("{}{}", heading(None, name), cells)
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
