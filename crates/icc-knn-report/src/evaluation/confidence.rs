//! Whether confidence and flags can be trusted, and what is gained by heeding them.

use icc_knn::{Evaluation, Fold, Prediction};

use super::ranking::{Drawn, share_axis};
use crate::{
    chart::{Axis, Chart, Size, Ticks, extent},
    html::Html,
    page::section,
    tables::{gauge, headings, table},
    words::{
        evaluation::{chance, figure, rows_tested},
        number, percent,
    },
};

/// The curve of accuracy has a point for about each this much of the rows.
const CURVE_STEP: f64 = 0.005;
/// It starts at this many rows, as fewer are noise, or at this share of a small table.
const CURVE_START: (f64, f64) = (50.0, 0.05);
/// The share of rows answered that the curve's caption quotes.
const QUOTED_SHARE: f64 = 0.9;

/// The share that is right among fewer rows than this is too noisy to join by a line, or to print.
const LEAST_ROWS: f64 = 10.0;

/// The answer to one row.
struct Judged<'a> {
    answer: Prediction<'a>,
    weight: f64,
    /// That weight if the answer was right, and otherwise zero.
    right: f64,
}

fn judged<'a>(
    evaluation: &'a Evaluation,
    weights: Option<&[f64]>,
) -> impl Iterator<Item = Judged<'a>> {
    let of_fold = |fold: &'a Fold| {
        let own = (0..).map(|at| Some(fold.weights.as_ref()?[at]));
        fold.answers().zip(own)
    };
    let answers = evaluation.out_of_fold.iter().flat_map(of_fold);
    answers.map(move |((row, answer), own)| {
        let weight = own.or(weights.map(|it| it[row])).unwrap_or(1.0);
        let right = weight * f64::from(answer.index == evaluation.truth[row] as usize);
        Judged {
            answer,
            weight,
            right,
        }
    })
}

pub fn calibration(evaluation: &Evaluation, drawn: &Drawn<'_>) -> Html {
    let rows = rows_tested(evaluation) as f64;
    let mut chart = Chart::new(
        Size::PLAIN,
        Axis::new("score for the class", [0.0, 1.0], Ticks::Numbers).padded(0.04),
        share_axis("rows that are of the class"),
    );
    chart.path("guide", [[0.0, 0.0], [1.0, 1.0]]);
    for (series, class) in drawn.classes.iter().enumerate() {
        let bins = class.calibration.iter();
        let sizeable = (bins.clone()).filter(|bin| bin.share * rows >= LEAST_ROWS);
        chart.trace(
            "line thin",
            series,
            sizeable.map(|it| [it.confidence, it.accuracy]),
        );
        for bin in bins {
            let (at, radius) = ([bin.confidence, bin.accuracy], 2.5 + 5.5 * bin.share.sqrt());
            let [share, found] = [bin.share, bin.accuracy].map(percent);
            let tip = format!(
                "{share} of rows score about {:.2}; {found} of them are of the class",
                at[0]
            );
            chart.mark("dot", series, at, radius, &tip);
        }
    }
    let caption = format!(
        "{} On the dashed line, a score is the chance that the row is of the class; below it, the \
         score is too high. Larger symbols hold more rows.",
        chance(evaluation)
    );
    drawn.section(
        ["Can a score be read as a chance?", &caption],
        chart,
        |class| format!("calibration error {}", figure(class.calibration_error)),
    )
}

/// Accuracy against the share of rows answered, the most confident first.
pub fn coverage(evaluation: &Evaluation, weights: Option<&[f64]>) -> Html {
    let answers = judged(evaluation, weights).map(|it| (it.answer.confidence, it.right, it.weight));
    let mut answers = Vec::from_iter(answers);
    answers.sort_by(|a, b| b.0.total_cmp(&a.0));
    let all: f64 = answers.iter().map(|answer| answer.2).sum();
    let (mut curve, mut answered, mut right) = (Vec::<[f64; 2]>::new(), 0.0, 0.0);
    let start = (CURVE_START.0 / answers.len() as f64).clamp(CURVE_STEP, CURVE_START.1);
    // No threshold can part answers of equal confidence.
    for tied in answers.chunk_by(|a, b| a.0 == b.0) {
        for &(_, earned, weight) in tied {
            (answered, right) = (answered + weight, right + earned);
        }
        if answered / all >= curve.last().map_or(start, |last| last[0] + CURVE_STEP)
            || answered == all
        {
            curve.push([answered / all, right / answered]);
        }
    }
    let [least, _] = extent(curve.iter().map(|point| point[1]));
    let mut chart = Chart::new(
        Size::PLAIN,
        Axis::new("share of rows answered", [0.0, 1.0], Ticks::Percent).padded(0.04),
        Axis::new("accuracy", [least.min(0.99), 1.0], Ticks::Percent).padded(0.06),
    );
    chart.path("line c0", curve.iter().copied());
    let mut caption =
        "An answer's confidence is its score. This is the accuracy if only the most confident rows \
         are answered, and the rest are set aside."
            .to_owned();
    if let Some(&[tied, _]) = curve.first().filter(|first| first[0] > 0.1) {
        caption += &format!(
            " The line starts at {}, which tie for the most confident.",
            percent(tied)
        );
    }
    let quoted = curve.iter().find(|point| point[0] >= QUOTED_SHARE);
    if let Some(&[share, accuracy]) = quoted.filter(|point| point[0] < 1.0) {
        caption += &format!(
            " Answering {} of rows gives {}.",
            percent(share),
            percent(accuracy)
        );
    }
    for &at in quoted.into_iter().chain(curve.last()) {
        let tip = format!("{} answered, {} right", percent(at[0]), percent(at[1]));
        chart.mark("dot", 0, at, 4.0, &tip);
    }
    section("Accuracy against rows answered", &caption, chart.finish())
}

/// How often answers were right, by their confidence and their flags.
pub fn trust(evaluation: &Evaluation, weights: Option<&[f64]>) -> Html {
    type Holds = fn(&Prediction<'_>) -> bool;
    let kinds: [(&str, Holds); 8] = [
        ("confidence ≥ 99%", |answer| answer.confidence >= 0.99),
        ("confidence ≥ 90%", |answer| answer.confidence >= 0.9),
        ("confidence ≥ 70%", |answer| answer.confidence >= 0.7),
        ("no flag", |answer| answer.flags.as_str().is_empty()),
        ("ambiguous", |answer| answer.flags.ambiguous),
        ("unfamiliar", |answer| answer.flags.unfamiliar),
        ("incomplete", |answer| answer.flags.incomplete),
        ("all", |_| true),
    ];
    let mut sums = kinds.map(|_| (0.0, 0.0));
    for it in judged(evaluation, weights) {
        for ((_, holds), (rows, right)) in kinds.iter().zip(&mut sums) {
            if holds(&it.answer) {
                (*rows, *right) = (*rows + it.weight, *right + it.right);
            }
        }
    }
    let (all, _) = sums[sums.len() - 1];
    let rows = kinds.iter().zip(sums).filter(|(_, (rows, _))| *rows > 0.0);
    let rows = rows.map(|((name, _), (rows, right))| {
        let is_telling = rows == all || rows / all * rows_tested(evaluation) as f64 >= LEAST_ROWS;
        html!(
            "<th>{}{}{}<td>{}",
            name,
            gauge(is_telling.then(|| right / rows)),
            gauge(Some(rows / all)),
            number(rows / evaluation.repeats as f64)
        )
    });
    section(
        "When to trust an answer",
        "An answer may carry flags. Ambiguous marks a close call between two classes, unfamiliar a \
         row unlike those of training, and incomplete a row with a new category or a blank that training did not prepare for.",
        table(
            "pairs",
            headings(["answers", "right", "share", "rows"]),
            rows,
        ),
    )
}
