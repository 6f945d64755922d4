//! The page on an evaluation.

mod amounts;
mod classes;
mod confidence;
mod opening;
mod ranking;

use icc_knn::{DataSummary, Dataset, Evaluation, Subgroups};

pub use self::amounts::amount_evaluation;
use self::ranking::Drawn;
use crate::{
    html::Html,
    page::{Page, facts, pair, read_facts, section},
    tables::{bars, cells, headings, table},
    words::{
        count,
        evaluation::{
            PERIOD_HEADINGS, baselines, beside_scorecard, class_weights, figure, period_rows,
            threshold,
        },
        percent, subgroups,
    },
};

/// A page on an evaluation: baselines, each class's figures, thresholds with their curves, the
/// confusion matrix, calibration, and accuracy against the share of rows answered.
///
/// `data` is what was evaluated. Only its weights are used, and no row of it is shown.
///
/// # Panics
/// If `data` is weighted and has fewer rows than were evaluated.
pub fn evaluation(evaluation: &Evaluation, data: &Dataset) -> String {
    let mistakes = classes::mistakes(evaluation);
    let drawn = Drawn::new(evaluation);
    let sought = drawn.classes.first().copied();
    let mut opening = [against_baselines(evaluation), classes::figures(evaluation)];
    if trades_accuracy(evaluation) {
        opening.reverse();
    }
    let mut body = Html::from_iter(opening);
    body += period_table(PERIOD_HEADINGS, period_rows(evaluation));
    body += evaluation.by.as_ref().map(by_group);
    body += classes::confusion(evaluation, &mistakes, data.weights().is_some());
    body += sought.map(|_| ranking::sections(&drawn));
    let calibration = sought.map(|_| confidence::calibration(evaluation, &drawn));
    let coverage = confidence::coverage(evaluation, data.weights());
    body += pair(calibration.into_iter().chain([coverage]));
    body += confidence::trust(evaluation, data.weights());
    body += facts(read_facts(&evaluation.data).chain(method(evaluation)));
    let page = Page {
        kind: "Evaluation report",
        source: evaluation.data.source.clone(),
        headline: opening::headline(evaluation, sought),
        detail: opening::detail(evaluation, sought, mistakes.first()),
        figures: opening::figures(evaluation),
        cautions: evaluation.data.warnings.worded(),
        body,
    };
    page.finish()
}

/// Whether the model was asked to give up some accuracy in order to find more of a class.
fn trades_accuracy(evaluation: &Evaluation) -> bool {
    evaluation.threshold.is_some() || evaluation.class_weight.is_some()
}

fn against_baselines(evaluation: &Evaluation) -> Html {
    let own = ("this model".to_owned(), evaluation.scores.accuracy, true);
    let others = baselines(evaluation).map(|(name, accuracy)| (name.to_owned(), accuracy, false));
    let mut all: Vec<_> = [own].into_iter().chain(others).collect();
    all.sort_by(|a, b| b.1.total_cmp(&a.1));
    let [low, high] = evaluation.scores.accuracy_interval.map(percent);
    let mut caption = format!(
        "A baseline is a simpler way to answer, tested alike. The bars are shares of right answers, \
         and start at zero. On more rows like these, this model's share would likely be from {low} \
         to {high} (the 95% interval)."
    );
    if trades_accuracy(evaluation) {
        caption += " This model was set to favour a class, which usually costs accuracy.";
    }
    caption = format!("{caption} {}", beside_scorecard(evaluation));
    section("Against baselines", &caption, bars(all, 1.0))
}

fn period_table<const COLUMNS: usize>(
    header: [&str; COLUMNS],
    rows: impl Iterator<Item = [String; COLUMNS]>,
) -> Option<Html> {
    let caption = "The rows were put in order of time. The latest period says most about the next.";
    let rows = Vec::from_iter(rows.map(cells));
    (!rows.is_empty()).then(|| {
        section(
            "Period by period",
            caption,
            table("", headings(header), rows),
        )
    })
}

fn by_group(by: &Subgroups) -> Html {
    let header = headings(
        [by.column.clone()]
            .into_iter()
            .chain(by.groups.iter().map(subgroups::label)),
    );
    let caption = format!("{} {}", subgroups::finding(by), subgroups::meaning(by));
    section(
        "Group by group",
        &caption,
        table(
            "",
            header,
            subgroups::rows(&by.groups).into_iter().map(cells),
        ),
    )
}

/// How the rows were tested.
fn test(data: &DataSummary, folds: usize, repeats: usize) -> String {
    let mut test = match folds {
        1 => "One given set of rows.".to_owned(),
        _ if data.time.is_some() => format!(
            "Forward in time: each of {folds} periods was answered by a model trained on the rows before it."
        ),
        _ => format!(
            "{folds}-fold cross-validation: the rows were dealt into {folds} parts, or folds, and \
             each part was answered by a model trained on the others."
        ),
    };
    if repeats > 1 {
        test += &format!(" This was done {repeats} times.");
    }
    test
}

/// How the test was run, and the figures that are for specialists.
fn method(evaluation: &Evaluation) -> [(&'static str, String); 8] {
    let (scores, test) = (
        &evaluation.scores,
        test(&evaluation.data, evaluation.folds, evaluation.repeats),
    );
    let subject = (evaluation.subject).replace(" preset", " preset (a set of training settings)");
    let prototypes = count(evaluation.prototypes.round() as usize, "prototype");
    let model = format!(
        "{subject}, with {prototypes}. A prototype stands for a group of similar rows. Those \
         nearest to a new row vote, and that goes into the row's score for each class, or \
         membership."
    );
    let log_loss = format!(
        "{}. It is 0 if every answer is right and certain, and grows most with confident mistakes.",
        figure(scores.log_loss)
    );
    let calibration = format!(
        "error {}: the mean gap between an answer's confidence and how often such answers are right.",
        figure(scores.calibration_error)
    );
    let fuzzy_hits = evaluation.fuzzy_hits.map(|hits| {
        let meaning = "of rows give their true class more than an even share of the vote";
        format!("{} {meaning}.", percent(hits))
    });
    let names = evaluation.baselines.named().zip(baselines(evaluation));
    let names = names.map(|((name, _), (meaning, _))| format!("“{name}” is {meaning}"));
    [
        ("Threshold", threshold(evaluation)),
        ("Favoured", class_weights(evaluation)),
        ("Test", test),
        ("Model", model),
        ("Baselines", Vec::from_iter(names).join("; ")),
        ("Log-loss", log_loss),
        ("Calibration", calibration),
        ("Fuzzy hits", fuzzy_hits.unwrap_or_default()),
    ]
}
