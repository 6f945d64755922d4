//! What `evaluate` found, for people.

use icc_knn::Evaluation;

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
    let how = match (folds, repeats) {
        (1, _) => format!("on {}", count(evaluation.truth.len(), "row")),
        (_, 1) => format!("{folds}-fold cross-validation"),
        _ => format!("{folds}-fold cross-validation, {repeats} times"),
    };
    let prototypes = count(evaluation.prototypes.round() as usize, "prototype");
    let [low, high] = scores.accuracy_interval.map(percent);
    let baselines = evaluation.baselines.named();
    let mut summary = Summary::new();
    summary
        .line("Judged", format!("{subject} ({prototypes}), {how}"))
        .line(
            "Accuracy",
            format!(
                "{} (95% interval {low} to {high})",
                percent(scores.accuracy)
            ),
        )
        .line("Balanced", percent(scores.balanced_accuracy))
        .line(
            "Fuzzy hits",
            evaluation.fuzzy_hits.map(percent).unwrap_or_default(),
        )
        .line(
            "Log-loss",
            format!(
                "{:.3}, calibration error {:.3}",
                scores.log_loss, scores.calibration_error
            ),
        )
        .line(
            "Baselines",
            list(baselines.map(|(name, accuracy)| format!("{name} {}", percent(accuracy)))),
        )
        .table(class_table(evaluation));
    summary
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
    let header = ["class", "rows", "precision", "recall"]
        .map(String::from)
        .into_iter();
    let names_width: usize = classes
        .iter()
        .map(|class| class.chars().count().max(2) + 4)
        .sum();
    if classes.len() <= CLASSES_SHOWN && names_width <= 60 {
        let mut grid = Grid::new(header.chain(classes.iter().map(|class| format!("→ {class}"))));
        for (class, answers) in scores.confusion.iter().enumerate() {
            grid.row(
                figures(class)
                    .into_iter()
                    .chain(answers.iter().map(|&rows| number(rows))),
            );
        }
        return grid.uncut();
    }
    let recall = |class: &usize| scores.per_class[*class].recall.unwrap_or(1.0);
    let mut weakest_first: Vec<usize> = (0..classes.len()).collect();
    weakest_first.sort_by(|a, b| recall(a).total_cmp(&recall(b)));
    let mut grid =
        Grid::new(header.chain(["most often taken for".into()])).most_rows(CLASSES_SHOWN);
    for class in weakest_first {
        let mistakes = scores.confusion[class].iter().enumerate();
        let mistakes = mistakes.filter(|&(other, &rows)| other != class && rows > 0.0);
        let commonest = mistakes.min_by(|a, b| b.1.total_cmp(a.1));
        let commonest =
            commonest.map(|(other, &rows)| format!("{} ({})", classes[other], number(rows)));
        grid.row(
            figures(class)
                .into_iter()
                .chain([commonest.unwrap_or_default()]),
        );
    }
    grid
}
