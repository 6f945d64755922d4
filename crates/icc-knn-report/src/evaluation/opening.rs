//! What a reader learns first: what is predicted, how well, and whether that is worth having.

use icc_knn::{ClassScore, Evaluation};

use super::{classes::Mistake, trades_accuracy};
use crate::{
    opening::{Accuracy, paragraph, random_pick, threshold_figures},
    words::{
        choice, count,
        evaluation::{
            class_weights, figure, row_weights, rows_tested, threshold, top_tenth, verdict,
        },
        grouped,
        outcomes::Outcomes,
        percent, quoted, shortened,
    },
};

/// `sought` is the class that a reader most likely wants to find.
pub fn headline(evaluation: &Evaluation, sought: Option<&ClassScore>) -> String {
    let (outcomes, scores) = (Outcomes::of_evaluation(evaluation), &evaluation.scores);
    if let Some(finding) = outcomes.finding() {
        return finding;
    }
    let label = shortened(&evaluation.data.label);
    if evaluation.class_weight.is_some() {
        return format!(
            "With its classes weighted, the model finds on average {} of each class of “{label}” \
             among {} rows.",
            percent(scores.balanced_accuracy),
            outcomes.rows
        );
    }
    let accuracy = Accuracy {
        share: scores.accuracy,
        least: scores.accuracy_interval[0],
        guess: evaluation.baselines.majority.unwrap_or(0.0),
    };
    let mut headline = format!(
        "The model gets “{label}” right on {} of {} rows{}.",
        percent(accuracy.share),
        outcomes.rows,
        accuracy.reservation(&outcomes)
    );
    if let Some(class) = sought.filter(|it| it.has_lift && !accuracy.beats_guessing()) {
        let class = quoted(&class.class, &evaluation.data.classes);
        headline += &format!(" Its scores are still useful for finding {class}.");
    }
    headline
}

pub fn detail(
    evaluation: &Evaluation,
    sought: Option<&ClassScore>,
    commonest: Option<&Mistake>,
) -> String {
    let (data, outcomes) = (&evaluation.data, Outcomes::of_evaluation(evaluation));
    let found = outcomes.at_threshold();
    let share = |class: usize| evaluation.scores.per_class[class].share;
    let mut sentences = vec![threshold(evaluation)];
    sentences.extend(found.as_ref().map(|it| random_pick(share(it.class))));
    sentences.extend([class_weights(evaluation), row_weights(evaluation)]);
    let (columns, choice) = (count(data.features.len(), "column"), choice(&data.classes));
    sentences.push(format!("The model reads {columns} and answers {choice}"));
    sentences.push(outcomes.missed());
    if !trades_accuracy(evaluation) {
        sentences.push(verdict(evaluation));
    }
    sentences.extend(sought.map(|class| top_tenth(evaluation, class)));
    sentences.extend(commonest.map(|mistake| {
        let [actual, answer] =
            [mistake.actual, mistake.answer].map(|at| quoted(&data.classes[at], &data.classes));
        format!("The commonest mistake is to take {actual} for {answer}")
    }));
    paragraph(sentences)
}

pub fn figures(evaluation: &Evaluation) -> Vec<(&'static str, String)> {
    let (scores, found) = (
        &evaluation.scores,
        Outcomes::of_evaluation(evaluation).at_threshold(),
    );
    let mut figures = found.as_ref().map_or(Vec::new(), threshold_figures);
    figures.push(("accuracy: right answers", percent(scores.accuracy)));
    if found.is_none() {
        let name = "balanced accuracy: if all classes were equally common";
        figures.push((name, percent(scores.balanced_accuracy)));
    }
    let auc = "AUC: 1 ranks the rows perfectly, and 0.5 at random";
    figures.push((auc, figure(scores.auc)));
    figures.push(("rows tested", grouped(rows_tested(evaluation))));
    figures
}
