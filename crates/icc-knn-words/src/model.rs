//! What a model and its explanations mean, in words that the terminal and the page share.

use std::cmp::Ordering;

use icc_kernels::order_by;
use icc_knn::{
    BlendSummary, ColumnView, Direction, EffectPoint, ImportanceBasis, Inspection, PartEffect,
    ThresholdView, Value, encoding::Code,
};

use super::{
    all_shortened, count, list, moment, number, percent, quantity, shortened, typical::category_of,
    whole_percent,
};

/// About this many prototypes lead a description, and at most a quarter of them in one class.
const LEADING: usize = 24;

/// The places of the `most` important columns, the most important first, and then by influence.
pub fn by_importance(columns: &[ColumnView], most: usize) -> Vec<usize> {
    // Those that a sparse model describes must stay first.
    let influence = |it: &ColumnView| it.influence.filter(|_| !it.effect.is_empty());
    let mut order = order_by(columns.len(), |at| {
        -f64::from(influence(&columns[at]).unwrap_or(0.0))
    });
    order.sort_by(|&a, &b| columns[b].importance.total_cmp(&columns[a].importance));
    order.truncate(most);
    order
}

/// What stands beside the leading vote; empty if nothing does.
pub fn blend(blend: Option<&BlendSummary>) -> String {
    let Some(blend) = blend else {
        return String::new();
    };
    if blend.has_points && blend.weights.iter().all(|&it| it == 0.0) {
        return "points alone, so the prototypes only describe rows".to_owned();
    }
    let mut parts = vec![format!("this vote (weight {:.2})", blend.weights[0])];
    for (&prototypes, weight) in blend.other_prototypes.iter().zip(&blend.weights[1..]) {
        parts.push(format!(
            "another among {} (weight {weight:.2})",
            count(prototypes, "prototype")
        ));
    }
    let points = if blend.multiplies {
        "points for each cell, which multiply"
    } else {
        "points for each cell"
    };
    parts.extend(blend.has_points.then(|| points.to_owned()));
    parts.join(", ")
}

/// The names of the columns, cut to fit.
pub fn column_names(columns: &[ColumnView]) -> Vec<String> {
    all_shortened(&Vec::from_iter(columns.iter().map(|it| &it.name)))
}

/// The places of each class's prototypes, the largest first.
pub fn prototypes_by_class(model: &Inspection) -> Vec<Vec<usize>> {
    let places: std::collections::HashMap<_, usize> = model.classes.iter().zip(0..).collect();
    let mut classes = vec![Vec::new(); model.per_class.len()];
    for (at, prototype) in model.prototypes.iter().enumerate() {
        classes[places.get(&prototype.class).copied().unwrap_or(0)].push(at);
    }
    let share = |&at: &usize| model.prototypes[at].share;
    (classes.iter_mut()).for_each(|own| own.sort_by(|a, b| share(b).total_cmp(&share(a))));
    classes
}

/// The same, cut to the few that stand for most of their class. A small model keeps all.
pub fn leading_prototypes(model: &Inspection) -> Vec<Vec<usize>> {
    let mut classes = prototypes_by_class(model);
    if model.classes.is_empty() {
        // The largest of each run of like amounts, from the lowest to the highest.
        let (prototypes, all) = (&model.prototypes, &mut classes[0]);
        all.sort_by(|&a, &b| {
            prototypes[a]
                .amount
                .partial_cmp(&prototypes[b].amount)
                .unwrap_or(Ordering::Equal)
        });
        let largest = |run: &[usize]| {
            run.iter()
                .copied()
                .max_by(|&a, &b| prototypes[a].share.total_cmp(&prototypes[b].share))
        };
        *all = all
            .chunks(all.len().div_ceil(LEADING / 2))
            .filter_map(largest)
            .collect();
    } else if model.prototypes.len() > LEADING / 2 {
        let most = (LEADING / classes.len()).clamp(1, LEADING / 4);
        for (class, own) in classes.iter_mut().enumerate() {
            let covers_most = |&count: &usize| coverage(model, class, &own[..count]) > 0.5;
            let enough = (1..own.len().min(most)).find(covers_most);
            own.truncate(enough.unwrap_or(most));
        }
    }
    classes
}

/// The part of a class that some of its prototypes stand for.
pub fn coverage(model: &Inspection, class: usize, prototypes: &[usize]) -> f64 {
    let shares = prototypes.iter().map(|&at| model.prototypes[at].share);
    f64::from(shares.sum::<f32>() / model.per_class[class].share.max(f32::MIN_POSITIVE)).min(1.0)
}

/// How much of each class the `shown` prototypes stand for; empty if they are all.
pub fn covered(model: &Inspection, shown: &[Vec<usize>]) -> String {
    let (some, all) = (
        shown.iter().map(Vec::len).sum::<usize>(),
        model.prototypes.len(),
    );
    let classes = all_shortened(&model.classes)
        .into_iter()
        .chain(["the rows".to_owned()])
        .zip(shown)
        .enumerate();
    let parts = classes
        .map(|(at, (class, own))| format!("{} of {class}", percent(coverage(model, at, own))));
    match some < all {
        true => format!(
            "These {some} of {} stand for {}.",
            count(all, "prototype"),
            list(parts)
        ),
        false => String::new(),
    }
}

/// What a model's importance is.
pub fn importance_meaning(model: &Inspection) -> String {
    let rows = match model.importance_basis {
        ImportanceBasis::HeldOutRows => "rows that were held out of training",
        ImportanceBasis::TrainingRows => "the training rows, as none could be held out",
        ImportanceBasis::Prototypes => "the prototypes, as the model has no record of its rows",
    };
    format!(
        "Each column's share of the harm done to the answers by shuffling it among {rows}. Harm that chance could explain counts as none, and shows as a dash."
    )
}

/// What influence is.
pub const INFLUENCE_MEANING: &str = "Each column's share of the mean absolute contribution: how much it moves the answers, \
    whether or not that helps. Columns that say the same thing can each have influence and no importance.";

/// A column's importance. A column that is used, but whose harm chance could explain, has a dash.
pub fn importance(column: &ColumnView) -> String {
    match (column.used, column.importance) {
        (false, _) => "unused".to_owned(),
        (true, 0.0) if column.influence.is_some() => "-".to_owned(),
        (true, share) => percent(share.into()),
    }
}

/// A class that is only 0 or 1 says nothing without the name of its `label`.
pub fn class_name(class: &str, label: Option<&str>) -> String {
    match (label, class.trim_end_matches(".0")) {
        (Some(label), digit @ ("0" | "1")) => format!("{label} = {digit}"),
        _ => class.to_owned(),
    }
}

/// The directions that a model keeps; empty if it has none.
pub fn directions(model: &Inspection) -> String {
    let answer = model
        .positive
        .as_ref()
        .map_or("The prediction".to_owned(), |class| {
            format!(
                "The membership in {}",
                class_name(class, model.label.as_deref())
            )
        });
    let clause = |(direction, never): (Direction, &str)| {
        let own = model
            .columns
            .iter()
            .filter(|it| it.direction == Some(direction));
        let names = Vec::from_iter(own.map(|it| shortened(&it.name)));
        (!names.is_empty())
            .then(|| format!("never {never} with a rise in {}", names.join(" or in ")))
    };
    let clauses = [
        (Direction::Increasing, "falls"),
        (Direction::Decreasing, "rises"),
    ]
    .into_iter()
    .filter_map(clause);
    match Vec::from_iter(clauses).join(", and ") {
        none if none.is_empty() => none,
        clauses => format!("{answer} {clauses}. That holds for every row."),
    }
}

/// A cell's content, with a number in about four digits.
pub fn value(value: &Value, is_date: bool) -> String {
    match value {
        Value::Number(value) => quantity(*value, is_date),
        Value::Category(category) => category.clone(),
        Value::Blank => "blank".to_owned(),
    }
}

/// Whether a column's values are shown one by one, and not as a scale.
pub fn is_discrete(column: &ColumnView) -> bool {
    column.is_two_valued || matches!(column.code, Code::Category(_))
}

/// The value at a point of a column's effect. One that is no point on a scale has its share of the
/// training rows.
pub fn effect_label(column: &ColumnView, point: &EffectPoint) -> String {
    let name = match &point.value {
        Value::Category(category) => category_of(column, category),
        other => value(other, column.is_date),
    };
    match point.share.filter(|_| is_discrete(column)) {
        Some(share) => format!("{name} ({})", whole_percent(share.into())),
        None => name,
    }
}

/// When a class with a threshold is predicted; empty if there is none. The rule has the class's
/// whole name, as it was given.
pub fn threshold(threshold: Option<&ThresholdView>) -> String {
    threshold.map_or(String::new(), |it| {
        let mut rule = format!(
            "“{}” is the answer whenever its score is at least {}",
            it.class, it.membership
        );
        let asked = |recall| format!(", which was chosen for a recall of {}", percent(recall));
        rule.extend(it.recall.map(asked));
        rule
    })
}

/// The factors of any class weights, which must be as many as the classes.
pub fn class_weights(model: &Inspection) -> String {
    let weights = all_shortened(&model.classes)
        .into_iter()
        .zip(model.class_weights.iter().flatten());
    list(weights.map(|(class, &factor)| format!("{class} ×{}", number(factor))))
}

/// The amount at a point of an effect, or the membership in a class.
pub fn effect_answer(point: &EffectPoint, class: usize) -> String {
    point
        .amount
        .map_or_else(|| percent(point.answer(class)), number)
}

/// A sentence, after a space, on the effects of the parts of dates and of words.
pub const PARTS_MEANING: &str =
    " Each part of a date changes on its own, and a word stands for the whole text.";

/// What a part of a column is called.
pub fn part_name(part: &PartEffect) -> String {
    match part.part {
        "weekday" => "day of the week".to_owned(),
        "words" => "strongest words".to_owned(),
        other => other.replace('_', " "),
    }
}

/// The value at a point of the effect of a `part`.
pub fn part_label(part: &PartEffect, point: &EffectPoint) -> String {
    match (part.part, &point.value, point.share) {
        ("time_of_day", &Value::Number(hours), _) => {
            let minutes = (hours * 60.0).round() as u32;
            format!("{:02}:{:02}", minutes / 60, minutes % 60)
        }
        ("time_of_year", &Value::Number(days), _) => {
            moment(days.min(364.0)).map_or(number(days), |it| it.format("%-d %b").to_string())
        }
        (_, Value::Category(word), Some(share)) => {
            format!("{} ({})", shortened(word), whole_percent(share.into()))
        }
        (_, other, _) => value(other, true),
    }
}

/// The class whose membership the effects follow, if one says all: of two, the one with a
/// threshold, the rarer or the later. An amount counts as one class.
pub fn sought_class(model: &Inspection) -> Option<usize> {
    match (&model.per_class[..], &model.threshold) {
        ([_, second], Some(rule)) => Some(usize::from(second.class == rule.class)),
        ([_], _) => Some(0),
        ([first, second], None) => Some(usize::from(second.share <= 1.01 * first.share)),
        _ => None,
    }
}
