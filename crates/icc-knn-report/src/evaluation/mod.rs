//! The page on an evaluation.

mod classes;
mod confidence;

use icc_knn::{Dataset, Evaluation};

use crate::{
    html::Html,
    page::{Page, facts, pair, read_facts, section},
    tables::bars,
    words::{count, grouped, percent, shortened},
};

/// A page on an evaluation: baselines, each class's figures, the confusion matrix, calibration, and
/// accuracy against the share of rows answered.
///
/// `data` is what was evaluated. Only its weights are used, and no row of it is shown.
///
/// # Panics
/// If `data` is weighted and has fewer rows than were evaluated.
pub fn evaluation(evaluation: &Evaluation, data: &Dataset) -> String {
    let scores = &evaluation.scores;
    let mistakes = classes::mistakes(evaluation);
    let mut body = pair([baselines(evaluation), classes::figures(evaluation)]);
    body += classes::confusion(evaluation, &mistakes);
    body += pair([
        confidence::calibration(evaluation),
        confidence::coverage(evaluation, data.weights()),
    ]);
    body += confidence::thresholds(evaluation, data.weights());
    let how = match (evaluation.folds, evaluation.repeats) {
        (1, _) => "on a given set of rows".to_owned(),
        (folds, 1) => format!("in {folds}-fold cross-validation"),
        (folds, repeats) => format!("in {repeats} rounds of {folds}-fold cross-validation"),
    };
    let prototypes = count(evaluation.prototypes.round() as usize, "prototype");
    let judged = format!("{} with {prototypes}, {how}", evaluation.subject);
    body += facts(read_facts(&evaluation.data).chain([("Judged", judged)]));

    let [low, high] = scores.accuracy_interval.map(percent);
    let mut detail = format!("The 95% interval is {low} to {high}.");
    let best = evaluation
        .baselines
        .named()
        .max_by(|a, b| a.1.total_cmp(&b.1));
    if let Some((name, accuracy)) = best {
        let standing = match scores.accuracy_interval {
            [low, _] if accuracy < low => "is below that",
            [_, high] if accuracy > high => "does better",
            _ => "is within that",
        };
        detail += &format!(
            " The best baseline, {name}, {standing} at {}.",
            percent(accuracy)
        );
    }
    if let Some(mistake) = mistakes.first() {
        let [actual, answer] = [mistake.actual, mistake.answer]
            .map(|class| shortened(&evaluation.data.classes[class]));
        detail += &format!(" The commonest mistake is to take “{actual}” for “{answer}”.");
    }
    let mut figures = vec![
        ("accuracy", percent(scores.accuracy)),
        ("balanced accuracy", percent(scores.balanced_accuracy)),
        ("log-loss", format!("{:.3}", scores.log_loss)),
        (
            "calibration error",
            format!("{:.3}", scores.calibration_error),
        ),
        ("rows judged", grouped(rows_judged(evaluation))),
    ];
    figures.extend(
        evaluation
            .fuzzy_hits
            .map(|hits| ("fuzzy hits", percent(hits))),
    );
    let subject = match evaluation.subject.strip_suffix(" as a classifier") {
        Some(method) => format!("As a classifier, {method}"),
        None => format!("The {}", evaluation.subject),
    };
    let headline = format!(
        "{subject} is right on {} of rows {}.",
        percent(scores.accuracy),
        if evaluation.folds == 1 {
            "in this test"
        } else {
            &how
        }
    );
    let page = Page {
        kind: "Evaluation report",
        source: evaluation.data.source.clone(),
        headline,
        detail,
        figures,
        cautions: evaluation.data.warnings.clone(),
        body,
    };
    page.finish()
}

fn rows_judged(evaluation: &Evaluation) -> usize {
    let classes = evaluation.scores.per_class.iter();
    classes.map(|class| class.rows).sum()
}

fn baselines(evaluation: &Evaluation) -> Html {
    let own = (evaluation.subject.clone(), evaluation.scores.accuracy, true);
    let others = evaluation.baselines.named();
    let others = others.map(|(name, accuracy)| (name.to_owned(), accuracy, false));
    let mut all: Vec<_> = [own].into_iter().chain(others).collect();
    all.sort_by(|a, b| b.1.total_cmp(&a.1));
    section(
        "Against baselines",
        "The accuracy of simpler classifiers on the same rows. Bars start at zero.",
        bars(all, 1.0),
    )
}
