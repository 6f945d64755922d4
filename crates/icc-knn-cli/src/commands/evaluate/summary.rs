//! What `evaluate` found, for people.

use icc_knn::Evaluation;
use icc_knn_words::{
    evaluation::{
        PERIOD_HEADINGS, THRESHOLD_HEADINGS, beside_scorecard, chance, class_weights, figure,
        method, period_rows, rarest_first, row_weights, rows_tested, threshold, threshold_rows,
        top_tenth, verdict,
    },
    outcomes::Outcomes,
    quoted,
};

use crate::print::{Grid, Summary, count, list, number, percent};

/// With more classes than this, the weakest and their commonest mistakes replace the full matrix.
const CLASSES_SHOWN: usize = 10;

pub fn describe(evaluation: &Evaluation) -> Summary {
    let Evaluation {
        subject,
        folds,
        repeats,
        scores,
        ..
    } = evaluation;
    let how = method(
        &evaluation.data,
        [*folds, *repeats],
        rows_tested(evaluation),
    );
    let prototypes = count(evaluation.prototypes.round() as usize, "prototype");
    let [low, high] = scores.accuracy_interval.map(percent);
    let baselines = evaluation.baselines.named();
    let outcomes = Outcomes::of_evaluation(evaluation);
    let mut summary = Summary::default();
    summary
        .line("Judged", format!("{subject} ({prototypes}), {how}"))
        .line("Threshold", threshold(evaluation))
        .line("Favoured", class_weights(evaluation))
        .line("Weights", row_weights(evaluation))
        .line("Found", outcomes.finding().unwrap_or_default())
        .line(
            "Accuracy",
            format!(
                "{} (95% interval {low} to {high})",
                percent(scores.accuracy)
            ),
        )
        .line("Balanced", percent(scores.balanced_accuracy))
        .line("AUC", scores.auc.map(figure).unwrap_or_default())
        .line(
            "Fuzzy hits",
            evaluation.fuzzy_hits.map(percent).unwrap_or_default(),
        )
        .line(
            "Log-loss",
            format!(
                "{}, calibration error {}",
                figure(scores.log_loss),
                figure(scores.calibration_error)
            ),
        )
        .line(
            "Baselines",
            list(baselines.map(|(name, accuracy)| format!("{name} {}", percent(accuracy)))),
        )
        .line("Verdict", verdict(evaluation))
        .line("Scorecard", beside_scorecard(evaluation))
        .line("Missed", outcomes.missed());
    if !evaluation.periods.is_empty() {
        summary.table(Grid::of(PERIOD_HEADINGS, period_rows(evaluation)).uncut());
    }
    summary
        .table(class_table(evaluation))
        .table(ranking_table(evaluation));
    if let Some(&rarest) = rarest_first(evaluation).first() {
        let class = &scores.per_class[rarest];
        summary
            .line(
                "Calibration",
                format!("Can a score be read as a chance? {}", chance(evaluation)),
            )
            .line("Ranking", top_tenth(evaluation, class))
            .line(
                "Thresholds",
                format!(
                    "on the membership in {}; every class has its own with --json",
                    quoted(&class.class, &evaluation.data.classes)
                ),
            )
            .table(Grid::of(THRESHOLD_HEADINGS, threshold_rows(class)));
    }
    super::subgroups::describe(&mut summary, evaluation.by.as_ref());
    summary
}

/// The figures on each class's memberships. Of many classes, those of least AUC are shown.
fn ranking_table(evaluation: &Evaluation) -> Grid {
    let mut classes = Vec::from_iter(&evaluation.scores.per_class);
    if classes.len() > CLASSES_SHOWN {
        classes.sort_by(|a, b| a.auc.unwrap_or(1.0).total_cmp(&b.auc.unwrap_or(1.0)));
    }
    let header = ["class", "AUC", "average precision", "calibration error"];
    let mut grid = Grid::new(header).most_rows(CLASSES_SHOWN);
    for class in classes {
        let figures = [class.auc, class.average_precision, class.calibration_error];
        grid.row([&class.class]).extend(figures.map(figure));
    }
    grid
}

/// Each class's figures, beside its row of the confusion matrix or its commonest mistake.
fn class_table(evaluation: &Evaluation) -> Grid {
    let (classes, scores) = (&evaluation.data.classes, &evaluation.scores);
    let share = |share: Option<f64>| share.map_or("-".to_owned(), percent);
    let figures = |class: usize| {
        let score = &scores.per_class[class];
        [
            score.class.clone(),
            score.rows.to_string(),
            share(score.precision),
            share(score.recall),
        ]
    };
    let mut grid = Grid::new(["class", "rows", "precision", "recall"]).most_rows(CLASSES_SHOWN);
    let names_width: usize = classes
        .iter()
        .map(|class| class.chars().count().max(2) + 4)
        .sum();
    if classes.len() <= CLASSES_SHOWN && names_width <= 60 {
        grid.extend(classes.iter().map(|class| format!("→ {class}")));
        for (class, answers) in scores.confusion.iter().enumerate() {
            grid.row(figures(class))
                .extend(answers.iter().map(|&rows| number(rows)));
        }
        return grid.uncut();
    }
    let recall = |class: &usize| scores.per_class[*class].recall.unwrap_or(1.0);
    let mut weakest_first: Vec<usize> = (0..classes.len()).collect();
    weakest_first.sort_by(|a, b| recall(a).total_cmp(&recall(b)));
    grid.extend(["most often taken for"]);
    for class in weakest_first {
        let mistakes = scores.confusion[class].iter().enumerate();
        let mistakes = mistakes.filter(|&(other, &rows)| other != class && rows > 0.0);
        let commonest = mistakes.min_by(|a, b| b.1.total_cmp(a.1));
        let commonest =
            commonest.map(|(other, &rows)| format!("{} ({})", classes[other], number(rows)));
        grid.row(figures(class))
            .extend([commonest.unwrap_or_default()]);
    }
    grid
}
