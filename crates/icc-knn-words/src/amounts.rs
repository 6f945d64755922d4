//! What the figures of a model of an amount mean. The terminal and the page both say it in these words.

use icc_knn::{AmountBaseline, AmountEvaluation, AmountScores};

use super::{
    evaluation::{figure, period_ends},
    grouped, number, percent, whole_percent,
};

/// The headings of [`model_rows`].
pub const MODEL_HEADINGS: [&str; 4] = ["model", "RMSE", "MAE", "R²"];
/// The headings of [`size_rows`].
pub const SIZE_HEADINGS: [&str; 5] = [
    "mean prediction",
    "mean actual",
    "RMSE",
    "coverage",
    "width",
];
/// The headings of [`period_rows`].
pub const PERIOD_HEADINGS: [&str; 8] = [
    "from",
    "to",
    "rows",
    "mean actual",
    "mean prediction",
    "RMSE",
    "MAE",
    "coverage",
];

/// The rows that were tested, each counted once.
pub fn rows_tested(evaluation: &AmountEvaluation) -> usize {
    let mut rows = Vec::from_iter(evaluation.estimates().map(|it| it.row));
    rows.sort_unstable();
    rows.dedup();
    rows.len()
}

fn meaning(baseline: &AmountBaseline) -> &'static str {
    match baseline.name {
        "mean" => "always answering the mean",
        "linear" => "a linear model",
        _ => "the scorecard",
    }
}

/// The subject's errors, and then those of each baseline.
pub fn model_rows(evaluation: &AmountEvaluation) -> impl Iterator<Item = [String; 4]> {
    let row = |name: &str, rmse: f64, mae: f64, r2: Option<f64>| {
        [name.to_owned(), number(rmse), number(mae), figure(r2)]
    };
    let (own, others) = (evaluation.scores, evaluation.baselines.iter().rev());
    let others = others.map(move |it| row(meaning(it), it.rmse, it.mae, it.r2));
    [row("this model", own.rmse, own.mae, own.r2)]
        .into_iter()
        .chain(others)
}

/// The bins of the rows, from the smallest predictions to the largest.
pub fn size_rows(evaluation: &AmountEvaluation) -> impl Iterator<Item = [String; 5]> {
    let row = |it: &AmountScores| {
        [
            number(it.mean_prediction),
            number(it.mean_actual),
            number(it.rmse),
            percent(it.coverage),
            number(it.width),
        ]
    };
    evaluation.by_size.iter().map(row)
}

/// The cells of the table of periods.
pub fn period_rows(evaluation: &AmountEvaluation) -> impl Iterator<Item = [String; 8]> {
    let ends = period_ends(
        &evaluation.data,
        evaluation
            .periods
            .iter()
            .map(|it| [it.from, it.to])
            .collect(),
    );
    evaluation
        .periods
        .iter()
        .zip(ends)
        .map(|(period, [from, to])| {
            let it = period.scores;
            let [actual, prediction, rmse, mae] =
                [it.mean_actual, it.mean_prediction, it.rmse, it.mae].map(number);
            [
                from,
                to,
                grouped(period.rows),
                actual,
                prediction,
                rmse,
                mae,
                percent(it.coverage),
            ]
        })
}

/// How the error compares with that of each baseline, in a sentence.
pub fn verdict(evaluation: &AmountEvaluation) -> String {
    let standing = |it: &AmountBaseline| {
        let (name, saved) = (meaning(it), 1.0 - evaluation.scores.rmse / it.rmse);
        match (it.is_beaten, saved > 0.0) {
            (true, _) => format!("Its RMSE is {} below that of {name}.", whole_percent(saved)),
            (false, true) => format!("It is ahead of {name}, but within the margin of error."),
            (false, false) => format!("It does not beat {name}."),
        }
    };
    Vec::from_iter(evaluation.baselines.iter().map(standing)).join(" ")
}

/// Whether the intervals hold what they should.
pub fn coverage(evaluation: &AmountEvaluation) -> String {
    let (scores, level) = (evaluation.scores, evaluation.level);
    let judgement = match scores.coverage_interval {
        [_, high] if high < level => ", which is clearly too few",
        [low, _] if low > level => ", which is more than they need to",
        _ => "",
    };
    format!(
        "The {} intervals hold {} of the true amounts{judgement}. Their mean width is {}.",
        whole_percent(level),
        percent(scores.coverage),
        number(scores.width)
    )
}

/// Whether the predictions add up to the true amounts.
pub fn total(scores: &AmountScores) -> String {
    format!(
        "The mean prediction is {}, and the mean amount {}.",
        number(scores.mean_prediction),
        number(scores.mean_actual)
    )
}
