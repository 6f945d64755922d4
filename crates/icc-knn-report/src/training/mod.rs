//! The page on a trained model.

mod effects;
mod explanation;
mod map;
mod opening;
mod scorecard;
mod tuning;

use icc_knn::{Dataset, Inspection, Model, Preset, Result, TrainingSummary};

pub(crate) use self::opening::headline;
pub use self::{
    explanation::{contributions_svg, effects_svg, explanation_svg, importance_svg},
    map::map_svg,
};
use crate::{
    html::Html,
    page::{Page, facts, folded, pair, read_facts, section},
    prototype_table::{self, Limits},
    sampling::MOST_ROWS,
    tables::importance,
    words::{
        count, list,
        model::{
            INFLUENCE_MEANING, class_weights, covered, importance_meaning, leading_prototypes,
            prototypes_by_class, threshold,
        },
        number, percent, shortened,
        typical::{prototype_meaning, shares_meaning},
    },
};

const IMPORTANT_COLUMNS: usize = 12;

/// A page on a model: how well it does, what each column does, its classes and its prototypes.
///
/// The `summary` adds how each class did and how the model was tuned. With `data`, the map plots a
/// sample of those rows.
///
/// # Errors
/// If `data` lacks one of the model's columns.
pub fn training(
    model: &Model,
    summary: Option<&TrainingSummary>,
    data: Option<&Dataset>,
) -> Result<String> {
    let view = model.outline();
    let has_classes = !view.classes.is_empty();
    let mut body = pair(
        (summary.filter(|_| has_classes))
            .map(tuning::classes)
            .into_iter()
            .chain([columns(&view)]),
    );
    body += view
        .scorecard
        .as_ref()
        .map(|card| scorecard::points(&view, card));
    body += effects::effects(model, &view);
    body += has_classes
        .then(|| prototype_table::profiles(&view, Limits::PAGE))
        .flatten()
        .map(|table| {
            let caption = format!(
                "The median, or the commonest category, of all rows of each class.{} The important \
             columns come first. Orange is high for the column and blue is low.",
                shares_meaning(&view)
            );
            section("What each class is like", &caption, table)
        });
    body += prototypes(&view);
    if has_classes {
        let (map, caption) = map::draw(model, &view, data, MOST_ROWS)?;
        body += section("Map of the model", &caption, map.finish());
    }
    let own = [
        (
            if has_classes { "Label" } else { "Target" },
            view.label.as_deref().map(shortened).unwrap_or_default(),
        ),
        ("Features", list(model.features())),
    ];
    let read = summary.map_or(own.to_vec(), |it| read_facts(&it.data).collect());
    body += facts(read.into_iter().chain(method(&view, summary)));
    if let Some(summary) = summary {
        let choices = Html::from_iter(
            tuning::counts(summary)
                .into_iter()
                .chain(tuning::grid(summary)),
        );
        body +=
            (!choices.is_empty()).then(|| folded("For specialists: what training tried", choices));
    }

    let page = Page {
        kind: "Training report",
        source: summary.map(|it| it.data.source.clone()).unwrap_or_default(),
        headline: headline(&view, summary),
        detail: opening::detail(&view, summary),
        figures: opening::figures(&view, summary),
        cautions: summary
            .map(|it| it.data.warnings.worded())
            .unwrap_or_default(),
        body,
    };
    Ok(page.finish())
}

fn columns(model: &Inspection) -> Html {
    let unused = Vec::from_iter(
        model
            .columns
            .iter()
            .filter(|it| !it.used)
            .map(|it| &it.name),
    );
    let unused = (!unused.is_empty())
        .then(|| html!("<p class=\"note\">Not used at all: {}.</p>", list(unused)));
    let caption = format!(
        "Importance: {} Influence: {INFLUENCE_MEANING}",
        importance_meaning(model)
    );
    let bars = importance(&model.columns, IMPORTANT_COLUMNS);
    section(
        "Which columns matter",
        &caption,
        html!("{}{}", bars, unused),
    )
}

/// The few that stand for most of each class, and then all.
fn prototypes(model: &Inspection) -> Html {
    let leading = leading_prototypes(model);
    let covered = covered(model, &leading);
    let all = (!covered.is_empty()).then(|| {
        let table = prototype_table::prototypes(model, &prototypes_by_class(model), Limits::PAGE);
        html!(
            "<p class=\"note\">{}</p>{}",
            covered,
            folded("More prototypes", table)
        )
    });
    let caption = format!(
        "A prototype stands for a group of like rows{}{}. {}",
        if model.classes.is_empty() {
            ""
        } else {
            " of one class"
        },
        model.scorecard.as_ref().map_or(
            ", and a new row is scored by how near it lies to each",
            |_| ""
        ),
        prototype_meaning(model)
    );
    let table = prototype_table::prototypes(model, &leading, Limits::PAGE);
    section("Prototypes", &caption, html!("{}{}", table, all))
}

fn method(model: &Inspection, summary: Option<&TrainingSummary>) -> [(&'static str, String); 6] {
    let held_out = summary.and_then(|it| it.held_out).map(|score| {
        let weighted = if score.weighted { "weighted " } else { "" };
        let rows = count(score.rows, &format!("{weighted}row"));
        let [low, high] = score.accuracy_interval.map(percent);
        format!(
            "{rows}, each answered by a trial model that had not seen it. On more rows like these, \
             the accuracy would likely be from {low} to {high}. Log-loss, which is 0 if every \
             answer is right and certain, is {:.3}.",
            score.log_loss
        )
    });
    let held_out = held_out.or(summary.and_then(|it| it.errors).map(|it| {
        let rows = count(it.rows, if it.weighted { "weighted row" } else { "row" });
        format!("{rows}, each answered by a trial model that had not seen it. Their errors also set the intervals.")
    }));
    let space = match model.preset {
        Preset::Default => {
            "Training learns how each column moves a row, and where the prototypes lie."
        }
        Preset::Scorecard => "Each cell has points, which add up.",
        Preset::Paper => "The method as published in 2002: prototypes are the centres of clusters.",
    };
    let score = match &model.blend {
        Some(blend) => format!(
            "{} blends {}. A vote covers what points alone cannot.",
            if model.classes.is_empty() {
                "A prediction"
            } else {
                "A class's score, or membership,"
            },
            crate::words::model::blend(Some(&blend.summary()))
        ),
        None => "A class's share of the vote is its score, or membership.".to_owned(),
    };
    let vote = format!(
        "The k = {} nearest prototypes vote. The larger m = {} is, the more say the farther ones have. {score}",
        model.k,
        number(model.m)
    );
    let mut settings = format!(
        "{} preset (a set of training settings), {} scaling",
        model.preset, model.scaling
    );
    settings.extend(summary.map(|it| format!(", clustering by {}, seed {}", it.method, it.seed)));
    [
        ("Favoured", class_weights(model)),
        ("Threshold", threshold(model.threshold.as_ref())),
        ("Held out", held_out.unwrap_or_default()),
        ("Model", space.to_owned()),
        (
            "Vote",
            if model.scorecard.is_some() {
                String::new()
            } else {
                vote
            },
        ),
        ("Settings", settings),
    ]
}
