//! What a reader learns first: what is predicted, how well, and whether that is worth having.

use icc_knn::{ClassScore, Evaluation};

use super::classes::Mistake;
use crate::words::{
    all_shortened, choice, count,
    evaluation::{beats, figure, rows_tested, top_tenth, verdict},
    grouped, percent, shortened,
};

/// `sought` is the class that a reader most likely wants to find.
pub fn headline(evaluation: &Evaluation, sought: Option<&ClassScore>) -> String {
    let (label, accuracy) = (&evaluation.data.label, evaluation.scores.accuracy);
    let start = format!(
        "The model gets “{}” right on {} of test rows",
        shortened(label),
        percent(accuracy)
    );
    let guess = evaluation.baselines.majority;
    let Some(guess) = guess.filter(|&guess| !beats(evaluation, guess)) else {
        return start + ".";
    };
    let no = if accuracy > guess {
        "not clearly"
    } else {
        "no"
    };
    let start = format!("{start}, {no} better than always naming the commonest class");
    match sought.filter(|class| class.has_lift) {
        Some(class) => format!(
            "{start}. Its scores are still useful for finding “{}”.",
            shortened(&class.class)
        ),
        None => start + ".",
    }
}

pub fn detail(
    evaluation: &Evaluation,
    sought: Option<&ClassScore>,
    commonest: Option<&Mistake>,
) -> String {
    let data = &evaluation.data;
    let names = all_shortened(&data.classes);
    let quoted = |class: usize| format!("“{}”", names[class]);
    let choice = choice(&data.classes);
    let columns = count(data.features.len(), "column");
    let mut sentences = vec![
        format!("It reads {columns} and answers {choice}."),
        verdict(evaluation),
    ];
    sentences.extend(sought.map(top_tenth));
    sentences.extend(commonest.map(|mistake| {
        let [actual, answer] = [mistake.actual, mistake.answer].map(quoted);
        format!("The commonest mistake is to take {actual} for {answer}.")
    }));
    sentences.join(" ")
}

pub fn figures(evaluation: &Evaluation) -> Vec<(&'static str, String)> {
    let scores = &evaluation.scores;
    vec![
        ("accuracy: right answers", percent(scores.accuracy)),
        (
            "balanced accuracy: if all classes were equally common",
            percent(scores.balanced_accuracy),
        ),
        (
            "AUC: 1 ranks the rows perfectly, and 0.5 at random",
            figure(scores.auc),
        ),
        ("rows tested", grouped(rows_tested(evaluation))),
    ]
}
