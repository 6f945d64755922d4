//! An evaluation for each value of a column, as a table and in sentences.

use icc_knn::{Gap, Measure, Subgroup, Subgroups};

use super::{grouped, number, percent, shortened};

fn name(measure: Measure) -> &'static str {
    match measure {
        Measure::ActualRate => "actual rate",
        Measure::SelectionRate => "selection rate",
        Measure::ErrorRate => "error rate",
        Measure::FalsePositiveRate => "false positive rate",
        Measure::FalseNegativeRate => "false negative rate",
        Measure::MeanScore => "mean score",
        Measure::CalibrationGap => "calibration gap",
        Measure::MeanActual => "mean actual",
        Measure::MeanPrediction => "mean prediction",
        Measure::Bias => "bias",
        Measure::Mae => "MAE",
        Measure::Coverage => "coverage",
    }
}

fn shown(measure: Measure, value: f64) -> String {
    match measure {
        Measure::MeanScore => percent(value),
        Measure::CalibrationGap => format!("{:+.1}%", 100.0 * value),
        _ if measure.is_share() => percent(value),
        _ => number(value),
    }
}

/// What a group is called.
pub fn label(group: &Subgroup) -> String {
    group.value.as_deref().map_or("blank".to_owned(), shortened)
}

/// A row for the sizes of some `groups`, and one for each measure. Each starts with its name.
pub fn rows(groups: &[Subgroup]) -> Vec<Vec<String>> {
    let mut measures = Vec::from_iter(groups.iter().flat_map(|it| it.figures.keys().copied()));
    measures.sort();
    measures.dedup();
    let row = |measure: Measure| {
        let cell = |group: &Subgroup| {
            group.figures.get(&measure).map_or("-".to_owned(), |it| {
                let [value, low, high] =
                    [it.value, it.interval[0], it.interval[1]].map(|it| shown(measure, it));
                format!(
                    "{value} ({} to {})",
                    low.trim_end_matches('%'),
                    high.trim_end_matches('%')
                )
            })
        };
        [name(measure).to_owned()]
            .into_iter()
            .chain(groups.iter().map(cell))
            .collect()
    };
    let sizes = ["rows".to_owned()]
        .into_iter()
        .chain(groups.iter().map(|it| grouped(it.rows)));
    [sizes.collect()]
        .into_iter()
        .chain(measures.into_iter().map(row))
        .collect()
}

/// What the table holds.
pub fn meaning(by: &Subgroups) -> String {
    let own = match &by.class {
        Some(class) => format!(
            "Rates and scores are of the class “{}”. The calibration gap is the mean score less the actual rate. ",
            shortened(class)
        ),
        None if by
            .groups
            .iter()
            .any(|it| it.figures.contains_key(&Measure::Bias)) =>
        {
            "Bias is the mean prediction less the mean actual. ".to_owned()
        }
        None => "Name a positive class to see its rates. ".to_owned(),
    };
    own + "In brackets are 95% intervals."
}

/// The gaps that chance does not explain, in a sentence.
pub fn finding(by: &Subgroups) -> String {
    let clause = |gap: &Gap| {
        let [own, rest] = [gap.own, gap.rest].map(|it| shown(gap.measure, it));
        format!(
            "the {} is {own} for {} and {rest} for the others",
            name(gap.measure),
            label(&by.groups[gap.group])
        )
    };
    match Vec::from_iter(by.gaps.iter().map(clause)).join("; ") {
        none if none.is_empty() => format!(
            "By “{}”, no gap between the groups is larger than chance explains.",
            shortened(&by.column)
        ),
        gaps => format!(
            "By “{}”, chance does not explain these gaps: {gaps}.",
            shortened(&by.column)
        ),
    }
}
