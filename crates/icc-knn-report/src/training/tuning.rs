//! What training tried and chose: the classes, their counts of prototypes, and k and m.

use icc_knn::{ClassTraining, GridCell, Preset, TrainingSummary};

use crate::{
    chart::{
        extent,
        panel::{Curve, better, panels},
        symbol,
    },
    html::Html,
    page::{pair, section},
    tables::{gauge, heading, headings, shaded, table, weakest_first},
    words::{abridged, grouped, number, percent},
};

const MOST_CLASSES: usize = 300;
const MOST_PANELS: usize = 48;
const OPEN_PANELS: usize = 12;
/// The most values of k, and of m, in a table.
const GRID_SIDE: usize = 24;
/// Scores that differ by much less than this get the same tint.
const LEAST_CONTRAST: f64 = 0.03;

pub fn classes(summary: &TrainingSummary) -> Html {
    let classes = &summary.per_class;
    let recalls = classes.iter().map(|class| class.held_out_recall);
    let (shown, order) = weakest_first(recalls, MOST_CLASSES);
    let rows = shown.into_iter().map(|at| {
        let class = &classes[at];
        let (name, rows) = (heading(Some(at), &class.class), grouped(class.rows));
        let recall = gauge(class.held_out_recall);
        html!("{}<td>{}<td>{}{}", name, rows, class.prototypes, recall)
    });
    let caption = format!(
        "Recall is the share of a class's held-out rows that got the right answer. {order}"
    );
    let header = headings(["class", "rows", "prototypes", "recall"]);
    section("Classes", &caption, table("", header, rows))
}

/// The index against the number of prototypes, for the classes that had a choice.
pub fn counts(summary: &TrainingSummary) -> Option<Html> {
    let mut classes: Vec<_> = summary.per_class.iter().enumerate().collect();
    classes.retain(|(_, class)| class.curve.iter().filter_map(|point| point.1).count() > 1);
    let index = summary.index.title();
    let better = better(summary.index);
    let mut caption = format!(
        "Each class was clustered on its own at several counts, and {index} chose among them \
         ({better} is better). The dashed line marks the count that was kept."
    );
    if classes.len() > MOST_PANELS {
        classes.sort_by_key(|(_, class)| std::cmp::Reverse(class.rows));
        classes.truncate(MOST_PANELS);
        caption += &format!(" Shown: the {MOST_PANELS} largest classes.");
    }
    let panel = |&(series, class): &(usize, &ClassTraining)| {
        let curve = Curve {
            counted: "prototypes",
            index,
            scores: &class.curve,
            chosen: class.chosen,
            best: Some(class.chosen),
            series,
        };
        curve.panel(html!(
            "{}{}",
            symbol::key(Some(series)),
            abridged(&class.class, 24)
        ))
    };
    let panels = panels(
        classes.iter().map(panel).collect(),
        OPEN_PANELS,
        "more classes",
    );
    (!classes.is_empty()).then(|| section("How many prototypes", &caption, panels))
}

/// Accuracy and log-loss for each pair of k and m.
pub fn grid(summary: &TrainingSummary) -> Option<Html> {
    if summary.grid.len() < 2 {
        return None;
    }
    let rows = match (summary.preset, summary.held_out) {
        (Preset::Default, Some(_)) => "held-out rows",
        _ => "the training rows, which flatters it",
    };
    let accuracy =
        format!("Accuracy on {rows}. Deeper is better, and the chosen pair is outlined.");
    let loss = "Log-loss on the same rows. It is lower when the memberships are nearer the truth, which \
                the default preset heeds as well as accuracy.";
    let hits = scores(summary, |cell| cell.accuracy, percent);
    let losses = scores(
        summary,
        |cell| -cell.log_loss,
        |it| format!("{:.3}", it.abs()),
    );
    Some(pair([
        section("Choosing k and m", &accuracy, hits),
        section("The same by log-loss", loss, losses),
    ]))
}

fn scores(summary: &TrainingSummary, merit: fn(&GridCell) -> f64, text: fn(f64) -> String) -> Html {
    let ks = around(
        summary.grid.iter().map(|cell| cell.k as f64),
        summary.k as f64,
    );
    let ms = around(summary.grid.iter().map(|cell| cell.m), summary.m);
    // The model's k is capped at its prototypes, so it may be below the grid's.
    let chosen_k = ks.iter().copied().find(|&k| k >= summary.k as f64);
    let [worst, best] = extent(summary.grid.iter().map(merit));
    let cell = |k: f64, m: f64| {
        let Some(cell) = summary
            .grid
            .iter()
            .find(|cell| (cell.k as f64, cell.m) == (k, m))
        else {
            return html!("<td>");
        };
        if Some(k) == chosen_k && m == summary.m {
            return html!("<td class=chosen>{}", text(merit(cell)));
        }
        let depth = 1.0 - (best - merit(cell)) / (best - worst).max(LEAST_CONTRAST);
        shaded(&text(merit(cell)), -0.8 * depth * depth)
    };
    let row = |&m: &f64| {
        html!(
            "<th>{}{}",
            number(m),
            ks.iter().map(|&k| cell(k, m)).collect::<Html>()
        )
    };
    let header = html!(
        "<th class=corner>k →<br>m ↓{}",
        headings(ks.iter().map(f64::to_string))
    );
    table("grid", header, ms.iter().map(row))
}

/// The distinct values, ascending; of very many, those around the chosen one.
fn around(values: impl Iterator<Item = f64>, chosen: f64) -> Vec<f64> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values.dedup();
    let first = values
        .partition_point(|&value| value < chosen)
        .saturating_sub(GRID_SIDE / 2);
    let first = first.min(values.len().saturating_sub(GRID_SIDE));
    values.into_iter().skip(first).take(GRID_SIDE).collect()
}
