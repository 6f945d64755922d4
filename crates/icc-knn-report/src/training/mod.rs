//! The page on a trained classifier.

mod map;
mod tuning;

use icc_knn::{Dataset, Inspection, Model, Preset, Result, TrainingSummary};

pub use self::map::map_svg;
use crate::{
    html::Html,
    page::{Page, facts, folded, pair, read_facts, section},
    prototype_table::{self, Limits},
    sampling::MOST_ROWS,
    tables::{by_importance, importance},
    words::{count, grouped, list, number, percent, shortened},
};

const IMPORTANT_COLUMNS: usize = 12;
/// About this many prototypes are listed before the rest are folded away.
const OPEN_PROTOTYPES: usize = 12;

/// A page on a model: its map, its prototypes and how much each column matters.
///
/// The `summary` adds how it was tuned. With `data`, the map plots a sample of those rows.
///
/// # Errors
/// If `data` lacks one of the model's columns.
pub fn training(
    model: &Model,
    summary: Option<&TrainingSummary>,
    data: Option<&Dataset>,
) -> Result<String> {
    let view = model.inspect();
    let (map, caption) = map::draw(model, &view, data, MOST_ROWS)?;
    let mut body = section("Map of the model", &caption, map.finish());
    let mut caption = "Each is a typical row of its class, in the file's units. Its share is that of \
                       the training rows nearest to it. Orange is high for the column and blue is low.".to_owned();
    if view.preset == Preset::Default {
        caption += " Refinement moves prototypes to where they classify best, which can be beyond the data.";
    }
    body += section(
        "Prototypes",
        &caption,
        prototypes(&view, model.classifier().classes()),
    );
    let columns = section(
        "Column importance",
        "Each column's part in the distance from a prototype to the nearest of another class. \
         It describes the model, and is no sign of cause.",
        importance(&view.columns, IMPORTANT_COLUMNS),
    );
    body += pair([columns].into_iter().chain(summary.map(tuning::classes)));
    body += summary.and_then(tuning::counts);
    body += summary.and_then(tuning::grid);
    body += facts(match summary {
        Some(summary) => read_facts(&summary.data).chain(settings(summary)).collect(),
        None => vec![
            (
                "Label",
                view.label.as_deref().map(shortened).unwrap_or_default(),
            ),
            ("Features", list(model.features())),
            (
                "Settings",
                format!("{} preset, scaling {}", view.preset, view.scaling),
            ),
        ],
    });

    let accuracy = view
        .held_out_accuracy
        .map(|accuracy| ("held-out accuracy", percent(accuracy)));
    let sizes = [
        ("prototypes", grouped(view.prototypes.len())),
        ("training rows", grouped(view.rows)),
        ("columns", grouped(view.columns.len())),
        ("neighbours, k", view.k.to_string()),
        ("fuzzifier, m", number(view.m)),
    ];
    let page = Page {
        kind: "Training report",
        source: summary
            .map(|summary| summary.data.source.clone())
            .unwrap_or_default(),
        headline: headline(&view),
        detail: detail(&view, summary),
        figures: accuracy.into_iter().chain(sizes).collect(),
        cautions: summary
            .map(|summary| summary.data.warnings.clone())
            .unwrap_or_default(),
        body,
    };
    Ok(page.finish())
}

pub(crate) fn headline(model: &Inspection) -> String {
    let prototypes = count(model.prototypes.len(), "prototype");
    let classes = count(model.classes.len(), "class");
    match model.held_out_accuracy {
        Some(accuracy) => format!(
            "{prototypes} for {classes} are right on {} of held-out rows.",
            percent(accuracy)
        ),
        None => format!("{prototypes} stand for {classes}. Their accuracy on new rows is unknown."),
    }
}

/// The largest few of each class, and then all.
fn prototypes(model: &Inspection, classes: &[u32]) -> Html {
    let all = prototype_table::prototypes(model, classes, Limits::PAGE);
    let rows = OPEN_PROTOTYPES.next_multiple_of(model.classes.len());
    if classes.len() <= rows.max(2 * OPEN_PROTOTYPES) || rows > 100 {
        return all;
    }
    let limits = Limits {
        rows,
        ..Limits::PAGE
    };
    let largest = prototype_table::prototypes(model, classes, limits);
    html!("{}{}", largest, folded("More prototypes", all))
}

fn detail(model: &Inspection, summary: Option<&TrainingSummary>) -> String {
    let mut sentences = Vec::new();
    let is_plain =
        |summary: &&TrainingSummary| summary.held_out.is_some_and(|score| !score.weighted);
    if let Some(data) = summary.filter(is_plain).map(|summary| &summary.data) {
        let largest = data.class_rows.iter().max().copied().unwrap_or_default();
        let share = percent(largest as f64 / data.rows as f64);
        sentences.push(format!(
            "Always naming the largest class would get {share}."
        ));
    }
    if let [first, second, _, ..] = by_importance(&model.columns)[..] {
        let [first, second] = [first, second].map(|at| shortened(&model.columns[at].name));
        sentences.push(format!(
            "The columns that matter most are {first} and {second}."
        ));
    }
    let classes = summary.iter().flat_map(|summary| &summary.per_class);
    let recalls = classes.filter_map(|class| Some((&class.class, class.held_out_recall?)));
    let weakest = recalls.min_by(|a, b| a.1.total_cmp(&b.1));
    if let Some((class, recall)) = weakest.filter(|&(_, recall)| recall < 1.0) {
        let (class, recall) = (shortened(class), percent(recall));
        sentences.push(format!("The hardest class is “{class}”, at {recall}."));
    }
    sentences.join(" ")
}

fn settings(summary: &TrainingSummary) -> [(&'static str, String); 2] {
    let TrainingSummary {
        preset,
        method,
        index,
        scaling,
        seed,
        ..
    } = summary;
    let refined = if summary.refined {
        "refined"
    } else {
        "not refined"
    };
    let held_out = summary.held_out.map(|score| {
        let weighted = if score.weighted { "weighted " } else { "" };
        let rows = count(score.rows, &format!("{weighted}row"));
        let folds = match score.folds {
            1 => "one split".to_owned(),
            folds => count(folds, "fold"),
        };
        format!("{rows} in {folds}; log-loss {:.3}", score.log_loss)
    });
    let settings = format!(
        "{preset} preset, scaling {scaling}, seed {seed}; prototypes found by {method}, counted \
         by {} and {refined}",
        index.title()
    );
    [
        ("Held out", held_out.unwrap_or_default()),
        ("Settings", settings),
    ]
}
