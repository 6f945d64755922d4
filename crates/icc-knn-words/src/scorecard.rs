//! A scorecard as a table of points, and what that means.

use std::io::{self, Write};

use icc_knn::table::{Kind, write_csv};
use icc_knn::{Inspection, Model, Scorecard, Value, ValuePoints};

use super::{model::class_name, moment, number, signed};

/// How a row's points become its answer.
pub fn meaning(model: &Inspection, card: &Scorecard) -> String {
    let answer = match (&card.class, card.bounds) {
        (Some(class), _) => format!(
            "The membership in {} is 1 / (1 + exp(−total))",
            class_name(class, model.label.as_deref())
        ),
        (None, None) => "The memberships are in proportion to exp(total)".to_owned(),
        (None, Some([low, high])) => {
            let total = if card.multiplies {
                "exp(total)"
            } else {
                "the total"
            };
            format!(
                "The prediction is {total}, kept from {} to {}",
                number(low),
                number(high)
            )
        }
    };
    format!(
        "Add each cell's points to the base. {answer}. A number's points run straight between its listed values, and are \
         level beyond them. A value that is not listed has none."
    )
}

/// The points of a value for each total, and then any margin.
pub fn cells(value: &ValuePoints) -> impl Iterator<Item = String> {
    let margin = value
        .margin
        .map(|it| format!("±{}", rounded(it).trim_start_matches('+')));
    value.points.iter().map(|&it| rounded(it)).chain(margin)
}

/// About three digits, with a sign.
pub fn rounded(points: f64) -> String {
    signed(format!("{points:.2e}").parse().unwrap_or(points))
}

/// Writes `column`, `value` and `points`, or `points_CLASS` for each of more than two classes. The base has no column, and a
/// blank no value.
pub fn write_table(output: &mut dyn Write, model: &Model, card: &Scorecard) -> io::Result<()> {
    write_csv(output, 1, |_, line| {
        ["column", "value"]
            .into_iter()
            .for_each(|name| line.text(name));
        match card.base.len() {
            1 => line.text("points"),
            _ => model
                .classes()
                .iter()
                .for_each(|class| line.text(&format!("points_{class}"))),
        }
    })?;
    write_csv(output, 1, |_, line| {
        ["", "base"].into_iter().for_each(|cell| line.text(cell));
        card.base.iter().for_each(|&it| line.number(it));
    })?;
    let rows = Vec::from_iter(
        card.columns
            .iter()
            .flat_map(|column| column.values.iter().map(move |it| (column, it))),
    );
    write_csv(output, rows.len(), |row, line| {
        let (column, own) = rows[row];
        let is_date = model.schema().features[column.feature].kind == Kind::Date;
        line.text(&column.column);
        match &own.value {
            &Value::Number(value) => match moment(value).filter(|_| is_date) {
                Some(time) => line.text(time.to_string().trim_end_matches(" 00:00:00")),
                None => line.number(value),
            },
            Value::Category(name) => line.text(name),
            Value::Blank => line.text(""),
        }
        own.points.iter().for_each(|&it| line.number(it + 0.0));
    })
}
