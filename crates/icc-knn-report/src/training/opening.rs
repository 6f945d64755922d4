//! What a reader learns first: what is predicted, how well, and whether that beats guessing.

use icc_knn::{Inspection, TrainingSummary};

use crate::{
    tables::by_importance,
    words::{
        all_shortened, choice, count, grouped,
        model::{class_weights, threshold},
        percent, shortened,
    },
};

const GUESS: &str = "always naming the commonest class";

/// How the accuracy stands against [`GUESS`], unless it beats that.
fn shortfall(summary: &TrainingSummary) -> Option<&'static str> {
    let score = summary.held_out?;
    let how = if score.accuracy > score.majority {
        "not clearly"
    } else {
        "no"
    };
    (score.accuracy_interval[0] <= score.majority).then_some(how)
}

pub fn headline(model: &Inspection, summary: Option<&TrainingSummary>) -> String {
    let label =
        (model.label.as_ref()).map_or("the class".to_owned(), |it| format!("“{}”", shortened(it)));
    let Some(accuracy) = model.held_out_accuracy else {
        return format!("The model predicts {label}. Its accuracy on new rows is unknown.");
    };
    let start = format!(
        "The model gets {label} right on {} of held-out rows",
        percent(accuracy)
    );
    match summary.and_then(shortfall) {
        Some(how) => format!("{start}, {how} better than {GUESS}."),
        None => start + ".",
    }
}

pub fn detail(model: &Inspection, summary: Option<&TrainingSummary>) -> String {
    let columns = count(model.columns.len(), "column");
    let mut sentences = vec![format!(
        "It reads {columns}, gives each class a score from 0 to 100%, and answers {}.",
        choice(&model.classes)
    )];
    if let Some((summary, score)) = summary.and_then(|it| Some((it, it.held_out?))) {
        let standing = match shortfall(summary) {
            None => format!("it beats {GUESS}, which gets"),
            Some(_) => format!("{GUESS} gets"),
        };
        let guess = percent(score.majority);
        sentences.push(format!(
            "On rows that it did not learn from, {standing} {guess}."
        ));
    }
    if model.threshold.is_some() {
        sentences.push(threshold(model.threshold.as_ref()) + ".");
    }
    if model.class_weights.is_some() {
        let weights = class_weights(model);
        sentences.push(format!("Classes were weighted ({weights}), in training and in these figures, so scores overstate the chance of the favoured ones."));
    }
    let names = all_shortened(&Vec::from_iter(model.columns.iter().map(|it| &it.name)));
    if let [first, second, _, ..] = by_importance(&model.columns)[..]
        && model.columns[second].importance > 0.0
    {
        let [first, second] = [&names[first], &names[second]];
        sentences.push(format!(
            "The columns that matter most are {first} and {second}."
        ));
    }
    let classes = all_shortened(&model.classes).into_iter();
    let classes = classes.zip(summary.iter().flat_map(|summary| &summary.per_class));
    let recalls = classes.filter_map(|(name, class)| Some((name, class.held_out_recall?)));
    let weakest = recalls.min_by(|a, b| a.1.total_cmp(&b.1));
    if let Some((class, recall)) = weakest.filter(|&(_, recall)| recall < 1.0) {
        let recall = percent(recall);
        sentences.push(format!(
            "The hardest class is “{class}”: it finds {recall} of those rows."
        ));
    }
    sentences.join(" ")
}

pub fn figures(
    model: &Inspection,
    summary: Option<&TrainingSummary>,
) -> Vec<(&'static str, String)> {
    let guess = summary.and_then(|it| Some(it.held_out?.majority));
    let shares = [
        ("accuracy: right answers", model.held_out_accuracy),
        (GUESS, guess),
    ];
    let shares = (shares.into_iter()).filter_map(|(name, share)| Some((name, percent(share?))));
    let sizes = [
        ("training rows", grouped(model.rows)),
        (
            "prototypes: groups of like rows",
            grouped(model.prototypes.len()),
        ),
    ];
    shares.chain(sizes).collect()
}
