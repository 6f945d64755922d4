//! What a reader learns first: what was asked for, how well it is done, and whether that beats
//! guessing.

use icc_knn::{Inspection, TrainingSummary};

use crate::{
    opening::{Accuracy, GUESS, paragraph, random_pick, threshold_figures},
    words::{
        choice, count,
        evaluation::figure,
        grouped,
        model::{by_importance, class_weights, column_names, directions, threshold},
        number,
        outcomes::Outcomes,
        percent, shortened,
    },
};

fn accuracy(summary: &TrainingSummary) -> Option<Accuracy> {
    summary.held_out.map(|score| Accuracy {
        share: score.accuracy,
        least: score.accuracy_interval[0],
        guess: score.majority,
    })
}

pub fn headline(model: &Inspection, summary: Option<&TrainingSummary>) -> String {
    if let Some(finding) = summary.and_then(|it| Outcomes::of_training(it).finding()) {
        return finding;
    }
    let unnamed = if model.classes.is_empty() {
        "the amount"
    } else {
        "the class"
    };
    let label =
        (model.label.as_ref()).map_or(unnamed.to_owned(), |it| format!("“{}”", shortened(it)));
    if let Some(rmse) = model.held_out_rmse {
        return format!(
            "The model predicts {label} with a root mean square error of {} on held-out rows.",
            number(rmse)
        );
    }
    let Some(share) = model.held_out_accuracy else {
        return format!("The model predicts {label}. Its accuracy on new rows is unknown.");
    };
    let reservation = |it| Some(accuracy(it)?.reservation(&Outcomes::of_training(it)));
    format!(
        "The model gets {label} right on {} of held-out rows{}.",
        percent(share),
        summary.and_then(reservation).unwrap_or_default()
    )
}

pub fn detail(model: &Inspection, summary: Option<&TrainingSummary>) -> String {
    let outcomes = summary.map(Outcomes::of_training);
    let found = outcomes.as_ref().and_then(Outcomes::at_threshold);
    let rule = (found.as_ref().map(|it| it.rule)).or(model.threshold.as_ref());
    let mut sentences = vec![threshold(rule)];
    if let Some(found) = &found {
        let scatter = "The same rows chose it, so the recall on new rows may be lower or higher";
        sentences.extend(found.rule.recall.map(|_| scatter.to_owned()));
        sentences.push(random_pick(model.per_class[found.class].share.into()));
    }
    if model.class_weights.is_some() {
        sentences.push(format!(
            "Classes were weighted ({}), in training and in the accuracy, so scores overstate the \
             chance of the favoured ones",
            class_weights(model)
        ));
    }
    let columns = count(model.columns.len(), "column");
    sentences.push(match &model.classes[..] {
        [] => format!("The model reads {columns}, and answers with the mean amount of such rows and an interval"),
        classes => format!("The model reads {columns}, gives each class a score from 0 to 1 (100%), and answers {}", choice(classes)),
    });
    sentences.extend(summary.and_then(|it| it.errors).map(|it| {
        format!(
            "Always answering the mean would have an error of {}",
            number(it.rmse_of_mean)
        )
    }));
    if let Some(accuracy) = summary.and_then(accuracy).filter(|_| found.is_none()) {
        let standing = match accuracy.beats_guessing() {
            true => format!("it beats {GUESS}, which gets"),
            false => format!("{GUESS} gets"),
        };
        let guess = percent(accuracy.guess);
        sentences.push(format!(
            "On rows that it did not learn from, {standing} {guess}"
        ));
    }
    sentences.extend(outcomes.as_ref().map(Outcomes::missed));
    sentences.push(directions(model));
    let names = column_names(&model.columns);
    if let [first, second, _, ..] = by_importance(&model.columns, 3)[..]
        && model.columns[second].importance > 0.0
    {
        let [first, second] = [&names[first], &names[second]];
        sentences.push(format!(
            "The columns that matter most are {first} and {second}"
        ));
    }
    paragraph(sentences)
}

pub fn figures(
    model: &Inspection,
    summary: Option<&TrainingSummary>,
) -> Vec<(&'static str, String)> {
    let found = summary.and_then(|it| Outcomes::of_training(it).at_threshold());
    let mut figures = found.as_ref().map_or(Vec::new(), threshold_figures);
    figures.extend((model.held_out_accuracy).map(|it| ("accuracy: right answers", percent(it))));
    figures.extend(
        summary
            .and_then(accuracy)
            .map(|it| (GUESS, percent(it.guess))),
    );
    figures.extend((model.held_out_rmse).map(|it| ("RMSE: root mean square error", number(it))));
    if let Some(errors) = summary.and_then(|it| it.errors) {
        figures.push((
            "R²: share of the variance explained",
            figure(errors.scores.r2),
        ));
    }
    figures.push(("training rows", grouped(model.rows)));
    if found.is_none() {
        let prototypes = grouped(model.prototypes.len());
        figures.push(("prototypes: groups of like rows", prototypes));
    }
    figures
}
