//! What an evaluation means. The terminal and the page both say it in these words and figures.

use icc_knn::{CalibrationBin, ClassScore, ClassWeight, DataSummary, Evaluation, ThresholdView};

use super::{count, date, grouped, list, model, number, percent, quoted, shortened, time_stamp};

/// A class, or a bin of scores, with fewer rows has figures too noisy to single it out.
const LEAST_ROWS: usize = 20;

/// The headings of [`threshold_rows`].
pub const THRESHOLD_HEADINGS: [&str; 5] = ["threshold", "recall", "precision", "lift", "selected"];

/// A figure that is no share, such as an AUC, or a dash if it is undefined.
pub fn figure(value: impl Into<Option<f64>>) -> String {
    (value.into()).map_or("-".to_owned(), |value| {
        format!("{value:.3}").replace("-0.000", "0.000")
    })
}

/// The rows that were tested, each counted once.
pub fn rows_tested(evaluation: &Evaluation) -> usize {
    let classes = evaluation.scores.per_class.iter();
    classes.map(|class| class.rows).sum()
}

/// The places of the classes that have an AUC, the rarest first, since a threshold matters most to
/// them. Those with only a few rows come last, and one that has a threshold leads.
pub fn rarest_first(evaluation: &Evaluation) -> Vec<usize> {
    let classes = &evaluation.scores.per_class;
    // Of equally common classes, the later is usually the one sought: "yes", "true" or "1".
    let mut order = Vec::from_iter((0..classes.len()).rev());
    order.retain(|&at| classes[at].auc.is_some());
    order.sort_by(|&a, &b| classes[a].share.total_cmp(&classes[b].share));
    let asked = evaluation.threshold.as_ref().map(|it| &it.class);
    order.sort_by_key(|&at| {
        (
            Some(&classes[at].class) != asked,
            classes[at].rows < LEAST_ROWS,
        )
    });
    order
}

/// The cells of a class's table of thresholds.
pub fn threshold_rows(class: &ClassScore) -> impl Iterator<Item = [String; 5]> {
    class.thresholds.iter().map(|row| {
        let threshold = match row.threshold {
            0.0 | 1e-6.. => row.threshold.to_string(),
            tiny => format!("{tiny:e}"),
        };
        let [recall, precision, share] = [row.recall, row.precision, row.share].map(percent);
        [threshold, recall, precision, lift(row.lift), share]
    })
}

/// The headings of [`period_rows`].
pub const PERIOD_HEADINGS: [&str; 7] = [
    "from",
    "to",
    "rows",
    "accuracy",
    "commonest class",
    "log-loss",
    "AUC",
];

/// The cells of the table of periods.
pub fn period_rows(evaluation: &Evaluation) -> impl Iterator<Item = [String; 7]> {
    let ends = period_ends(
        &evaluation.data,
        evaluation
            .periods
            .iter()
            .map(|it| [it.from, it.to])
            .collect(),
    );
    evaluation.periods.iter().zip(ends).map(|(it, [from, to])| {
        [
            from,
            to,
            grouped(it.rows),
            percent(it.accuracy),
            percent(it.majority),
            figure(it.log_loss),
            figure(it.auc),
        ]
    })
}

/// The first and the last time of some periods.
pub(super) fn period_ends(data: &DataSummary, ends: Vec<[f64; 2]>) -> Vec<[String; 2]> {
    let is_date = data.time.as_ref().is_some_and(|it| it.is_date);
    let are_brief = ends.iter().any(|[from, to]| to - from < 2.0);
    let time = |time: f64| match (is_date, are_brief) {
        (true, true) => time_stamp(time),
        (true, false) => date(time),
        (false, _) => time.to_string(),
    };
    ends.iter().map(|it| it.map(time)).collect()
}

/// How so many `rows` were tested, in a few words.
pub fn method(data: &DataSummary, [folds, repeats]: [usize; 2], rows: usize) -> String {
    match (folds, repeats) {
        (1, _) => format!("on {}", count(rows, "row")),
        _ if data.time.is_some() => format!("forward in time over {folds} periods"),
        (_, 1) => format!("{folds}-fold cross-validation"),
        _ => format!("{folds}-fold cross-validation, {repeats} times"),
    }
}

/// A lift, in as many digits as it deserves.
pub fn lift(lift: f64) -> String {
    format!("{lift:.1}")
}

/// Each baseline that was run, as what it does, with its accuracy.
pub fn baselines(evaluation: &Evaluation) -> impl Iterator<Item = (&'static str, f64)> + use<> {
    let baselines = evaluation.baselines;
    let all = [
        ("always naming the commonest class", baselines.majority),
        ("a vote of the 5 most similar rows", baselines.knn),
        (
            "a vote of randomly chosen rows",
            baselines.random_prototypes,
        ),
        ("the method as published in 2002", baselines.paper),
        ("a scorecard of points alone", baselines.scorecard),
    ];
    (all.into_iter()).filter_map(|(name, accuracy)| Some((name, accuracy?)))
}

/// Whether the whole interval of the accuracy lies above that of a baseline.
fn beats(evaluation: &Evaluation, baseline: f64) -> bool {
    baseline < evaluation.scores.accuracy_interval[0]
}

/// Whether the accuracy beats the baselines, in a sentence or two.
pub fn verdict(evaluation: &Evaluation) -> String {
    let standing = |(name, baseline): (&str, f64)| {
        let name = format!("{name} ({})", percent(baseline));
        if beats(evaluation, baseline) {
            format!("beats {name}")
        } else if evaluation.scores.accuracy > baseline {
            format!("is ahead of {name}, but within the margin of error")
        } else {
            format!("does not beat {name}")
        }
    };
    let all: Vec<_> = baselines(evaluation).collect();
    let Some(&best) = all.iter().min_by(|a, b| b.1.total_cmp(&a.1)) else {
        return String::new();
    };
    match all[..] {
        [_, _, ..] if beats(evaluation, best.1) => format!(
            "In accuracy, it beats all {} baselines, of which the best is {} ({}).",
            all.len(),
            best.0,
            percent(best.1)
        ),
        [simplest, ..] if simplest != best => {
            let [simplest, best] = [simplest, best].map(standing);
            format!("In accuracy, it {simplest}. It {best}.")
        }
        _ => format!("In accuracy, it {}.", standing(best)),
    }
}

/// What the vote adds to points alone; empty if no scorecard was tried.
pub fn beside_scorecard(evaluation: &Evaluation) -> String {
    evaluation.baselines.scorecard_log_loss.map_or(String::new(), |theirs| {
        format!("A scorecard, which can be read exactly, has a log-loss of {} against this model's {}.", figure(theirs), figure(evaluation.scores.log_loss))
    })
}

/// What the rows with most membership in a class are worth.
pub fn top_tenth(evaluation: &Evaluation, class: &ClassScore) -> String {
    let Some(top) = class.top_tenth else {
        return String::new();
    };
    let luck = match class.has_lift {
        true => "",
        false => ", which is no clear gain",
    };
    format!(
        "The {} of rows that score highest for {} hold {} of that class, {} times what a random \
         pick would{luck}.",
        percent(top.share),
        quoted(&class.class, &evaluation.data.classes),
        percent(top.recall),
        lift(top.lift)
    )
}

/// Whether a score can be read as a chance: yes or no, and then the evidence of the class that
/// decides it. Empty if no class could be ranked.
pub fn chance(evaluation: &Evaluation) -> String {
    let classes = rarest_first(evaluation).into_iter();
    let classes = classes.map(|at| &evaluation.scores.per_class[at]);
    let Some(class) = classes.min_by_key(|it| it.is_calibrated.map_or(1, |is| 2 * u8::from(is)))
    else {
        return String::new();
    };
    let answer = match class.is_calibrated {
        Some(true) => "Yes".to_owned(),
        Some(false) => "No".to_owned(),
        None => format!(
            "Yes, as far as {} can tell",
            count(rows_tested(evaluation), "row")
        ),
    };
    let sentences = format!(
        "{answer}. The score for {}, which is {} of the rows, is off by {} on average. {}",
        quoted(&class.class, &evaluation.data.classes),
        percent(class.share),
        figure(class.calibration_error),
        largest_gap(evaluation, class)
    );
    sentences.trim_end().to_owned()
}

/// Where the membership in a class does most to mislead as a chance.
fn largest_gap(evaluation: &Evaluation, class: &ClassScore) -> String {
    let least_share = LEAST_ROWS as f64 / rows_tested(evaluation) as f64;
    let bins = class.calibration.iter();
    let bins = bins.filter(|bin| bin.share >= least_share);
    let squared_error = |bin: &CalibrationBin| bin.share * (bin.confidence - bin.accuracy).powi(2);
    let worst = bins.max_by(|a, b| squared_error(a).total_cmp(&squared_error(b)));
    worst.map_or(String::new(), |bin| {
        format!(
            "The gap matters most at scores of about {:.2}, where {} of rows are of that class.",
            bin.confidence,
            percent(bin.accuracy)
        )
    })
}

/// When a class with a threshold was predicted; empty if there was none.
pub fn threshold(evaluation: &Evaluation) -> String {
    match &evaluation.threshold {
        Some(
            rule @ ThresholdView {
                recall: Some(recall),
                ..
            },
        ) if evaluation.folds > 1 => format!(
            "{} is the answer whenever its score reaches a threshold, typically {}, that each fold \
             chose for a recall of {}",
            quoted(&rule.class, &evaluation.data.classes),
            rule.membership,
            percent(*recall)
        ),
        rule => model::threshold(rule.as_ref()),
    }
}

/// The column of row weights; empty if there was none.
pub fn row_weights(evaluation: &Evaluation) -> String {
    let column = evaluation.data.weight.as_deref().map(shortened);
    column.map_or(String::new(), |it| {
        format!("each row counts by its value in “{it}”")
    })
}

/// The class weights of training; empty if there were none.
pub fn class_weights(evaluation: &Evaluation) -> String {
    let weights = match &evaluation.class_weight {
        None => return String::new(),
        Some(ClassWeight::Balanced) => "every class weighed the same in training".to_owned(),
        Some(ClassWeight::Given(factors)) => {
            let factor = |(class, factor): &(String, f64)| {
                let class = quoted(class, &evaluation.data.classes);
                format!("{class} ×{}", number(*factor))
            };
            format!(
                "classes were weighted in training ({})",
                list(factors.iter().map(factor))
            )
        }
    };
    format!("{weights}, so scores overstate the chance of the favoured classes")
}
