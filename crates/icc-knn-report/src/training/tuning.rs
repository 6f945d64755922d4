//! What training tried and chose: the classes, their counts of prototypes, and k and m.

use icc_knn::{ClassTraining, GridCell, Preset, TrainingSummary};

use crate::{
    chart::{
        extent,
        panel::{Curve, better, panels},
        symbol,
    },
    html::Html,
    page::{only_shown, section},
    tables::{cells, headings, keyed_headings, shaded, table, weakest_classes},
    words::{all_shortened, evaluation::figure, grouped, number, percent},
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
    let figures = |at: usize| {
        let it = &classes[at];
        let precision = it.held_out_precision.map_or("–".to_owned(), percent);
        cells([precision, figure(it.held_out_auc), grouped(it.rows)])
    };
    let header = ["precision", "AUC", "training rows"];
    let names = keyed_headings(&summary.data.classes, Some);
    let recalls = Vec::from_iter(classes.iter().map(|it| it.held_out_recall));
    let (table, order) = weakest_classes(&names, &recalls, MOST_CLASSES, &header, figures);
    let caption = format!(
        "On held-out rows, recall is the share of a class that was found, and precision the share \
         of its answers that were right. AUC is 1 if its scores rank the rows perfectly, and 0.5 \
         at random. {order}"
    );
    section("How well each class is found", &caption, table)
}

/// The index against the number of prototypes, for the classes that had a choice.
pub fn counts(summary: &TrainingSummary) -> Option<Html> {
    let mut classes: Vec<_> = summary.per_class.iter().enumerate().collect();
    classes.retain(|(_, class)| class.curve.iter().filter_map(|point| point.1).count() > 1);
    let index = summary.index.title();
    let better = better(summary.index);
    let mut caption = format!(
        "Each class was clustered on its own at several counts. {index}, a measure of how compact \
         and distinct the clusters are ({better} is better), chose the count at the dashed line."
    );
    if classes
        .iter()
        .any(|(_, class)| class.prototypes < class.chosen)
    {
        caption += " Prototypes that stood for no row were then dropped.";
    }
    let names = all_shortened(&summary.data.classes);
    caption += &only_shown(MOST_PANELS, "largest", classes.len(), "class");
    if classes.len() > MOST_PANELS {
        classes.sort_by_key(|(_, class)| std::cmp::Reverse(class.rows));
        classes.truncate(MOST_PANELS);
    }
    let panel = |&(series, class): &(usize, &ClassTraining)| {
        let curve = Curve {
            counted: "prototypes",
            index: index.to_owned(),
            scores: class.curve.clone(),
            chosen: class.chosen,
            best: Some(class.chosen),
            series,
            bar: None,
        };
        curve.panel(html!("{}{}", symbol::key(Some(series)), names[series]))
    };
    let more = |rest| format!("{rest} more classes");
    let panels = panels(
        "panels",
        classes.iter().map(panel).collect(),
        OPEN_PANELS,
        more,
    );
    (!classes.is_empty()).then(|| section("How many prototypes", &caption, panels))
}

/// How each pair of k and m did beside the chosen one, by the measure that chose.
pub fn grid(summary: &TrainingSummary) -> Option<Html> {
    let is_chosen = |cell: &&GridCell| (cell.k, cell.m) == (summary.k, summary.m);
    let chosen = summary
        .grid
        .iter()
        .find(is_chosen)
        .filter(|_| summary.grid.len() > 1)?;
    let measure = match summary.preset {
        Preset::Default | Preset::Scorecard => "log-loss on held-out rows, where lower is better",
        Preset::Paper => "accuracy on the training rows",
    };
    let caption = format!(
        "k prototypes vote, and a larger m gives the farther ones more say. Each cell has its \
         difference from the chosen pair in {measure}."
    );
    Some(section(
        "Choosing k and m",
        &caption,
        scores(summary, chosen),
    ))
}

fn scores(summary: &TrainingSummary, chosen: &GridCell) -> Html {
    let merit = |cell: &GridCell| match summary.preset {
        Preset::Default | Preset::Scorecard => -cell.log_loss,
        Preset::Paper => cell.accuracy,
    };
    let text = |cell: &GridCell| match summary.preset {
        Preset::Default | Preset::Scorecard => format!("{:+.3}", cell.log_loss - chosen.log_loss),
        Preset::Paper => format!("{:+.1}%", 100.0 * (cell.accuracy - chosen.accuracy)),
    };
    let around = |of: fn(&GridCell) -> f64| around(summary.grid.iter().map(of), of(chosen));
    let (ks, ms) = (around(|cell| cell.k as f64), around(|cell| cell.m));
    let [worst, best] = extent(summary.grid.iter().map(merit));
    let cell = |k: f64, m: f64| {
        let is_here = |cell: &&GridCell| (cell.k as f64, cell.m) == (k, m);
        match summary.grid.iter().find(is_here) {
            None => html!("<td>"),
            Some(_) if is_here(&chosen) => html!("<td class=chosen>chosen"),
            Some(cell) => {
                let depth = 1.0 - (best - merit(cell)) / (best - worst).max(LEAST_CONTRAST);
                shaded(&text(cell), -0.8 * depth * depth)
            }
        }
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
    table("grid narrow", header, ms.iter().map(row))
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
