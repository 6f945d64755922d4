//! How each class fared, and what it was taken for.

use std::collections::BTreeSet;

use icc_knn::Evaluation;

use crate::{
    html::Html,
    page::{only_shown, pair, section},
    tables::{cells, gauge, headings, matrix, row_headings, table, weakest_classes},
    words::{evaluation::figure, grouped, number},
};

const MOST_CLASSES: usize = 500;
/// The side of the largest confusion matrix.
const MOST_IN_MATRIX: usize = 30;
/// Up to this many classes, the matrix leaves room for the mistakes beside it.
const SMALL_MATRIX: usize = 8;
const MISTAKES_SHOWN: usize = 8;

pub struct Mistake {
    pub actual: usize,
    pub answer: usize,
    rows: f64,
}

/// Every kind of wrong answer, the commonest first.
pub fn mistakes(evaluation: &Evaluation) -> Vec<Mistake> {
    let mut mistakes = Vec::new();
    for (actual, answers) in evaluation.scores.confusion.iter().enumerate() {
        let wrong = answers.iter().enumerate();
        let wrong = wrong.filter(|&(answer, &rows)| answer != actual && rows > 0.0);
        mistakes.extend(wrong.map(|(answer, &rows)| Mistake {
            actual,
            answer,
            rows,
        }));
    }
    mistakes.sort_by(|a, b| b.rows.total_cmp(&a.rows));
    mistakes
}

pub fn figures(evaluation: &Evaluation) -> Html {
    let classes = &evaluation.scores.per_class;
    let figures = |at: usize| {
        let it = &classes[at];
        let scores = cells([it.auc, it.average_precision, it.calibration_error].map(figure));
        html!("{}{}<td>{}", gauge(it.precision), scores, grouped(it.rows))
    };
    let header = [
        "precision",
        "AUC",
        "average precision",
        "calibration error",
        "rows",
    ];
    let names = row_headings(&evaluation.data.classes);
    let recalls = Vec::from_iter(classes.iter().map(|it| it.recall));
    let (table, order) = weakest_classes(&names, &recalls, MOST_CLASSES, &header, figures);
    let caption = format!(
        "Recall is the share of a class's rows that were found, and precision the share of right \
         answers among those that named it. The other figures judge the scores, and are explained \
         with the charts below. {order}"
    );
    section("Class by class", &caption, table)
}

pub fn confusion(evaluation: &Evaluation, mistakes: &[Mistake], is_weighted: bool) -> Html {
    let (names, counts) = (&evaluation.data.classes, &evaluation.scores.confusion);
    let mut caption = "In this confusion matrix, each row is a true class and each column an \
                       answer. Blue is right and orange is wrong; deeper is a larger share \
                       of the class."
        .to_owned();
    if is_weighted {
        caption += " Each row counts by its weight, here and in every share on this page.";
    }
    if evaluation.repeats > 1 {
        caption += &format!(" Counts add up the {} rounds.", evaluation.repeats);
    }
    let involved = mistakes.iter().flat_map(|it| [it.actual, it.answer]);
    let mut classes = involved.chain(0..names.len());
    let mut shown = BTreeSet::new();
    while shown.len() < MOST_IN_MATRIX
        && let Some(class) = classes.next()
    {
        shown.insert(class);
    }
    caption += &only_shown(MOST_IN_MATRIX, "most confused", names.len(), "class");
    let has_others = shown.len() < names.len();
    let mut columns: Vec<&str> = shown.iter().map(|&class| names[class].as_str()).collect();
    columns.extend(has_others.then_some("(others)"));
    let rows = shown.iter().map(|&actual| {
        let mut cells: Vec<f64> = shown.iter().map(|&answer| counts[actual][answer]).collect();
        let others = (0..names.len()).filter(|answer| !shown.contains(answer));
        cells.extend(has_others.then(|| others.map(|answer| counts[actual][answer]).sum::<f64>()));
        (names[actual].as_str(), cells)
    });
    let matrix = matrix(["true", "answer"], &columns, rows, |row, column| {
        row == column
    });
    let matrix = section("What each class was taken for", &caption, matrix);
    match commonest(evaluation, mistakes) {
        Some(commonest) if names.len() <= SMALL_MATRIX => pair([matrix, commonest]),
        commonest => html!("{}{}", matrix, commonest),
    }
}

fn commonest(evaluation: &Evaluation, mistakes: &[Mistake]) -> Option<Html> {
    let all: f64 = mistakes.iter().map(|mistake| mistake.rows).sum();
    let names = row_headings(&evaluation.data.classes);
    let rows = mistakes.iter().take(MISTAKES_SHOWN).map(|mistake| {
        let (rows, share) = (number(mistake.rows), gauge(Some(mistake.rows / all)));
        html!(
            "{}{}<td>{}{}",
            names[mistake.actual],
            names[mistake.answer],
            rows,
            share
        )
    });
    let table = table("pairs", headings(["true", "answer", "rows", "share"]), rows);
    let mut caption = "Each with its share of all wrong answers.".to_owned();
    caption += &only_shown(MISTAKES_SHOWN, "commonest", mistakes.len(), "kind");
    (!mistakes.is_empty()).then(|| section("Commonest mistakes", &caption, table))
}
