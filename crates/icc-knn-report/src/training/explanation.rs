//! One picture of what a model's main columns do, and of what they did for one row.

use icc_kernels::Setting;
use icc_knn::{Contribution, Explanation, Inspection, Model, Result, Table};

use super::effects::Frame;
use crate::{
    chart::{
        labels::{all_fitted, text_width},
        moved, symbol,
    },
    html::Html,
    page::svg_file,
    words::{among, number, percent, reasons::cell, signed},
};

const PANELS: usize = 3;
/// The width of each chart, in pixels.
const PANEL: f64 = 276.0;
const WIDTH: f64 = PANELS as f64 * PANEL;
const MOST_BARS: usize = 5;
const LINE: f64 = 22.0;
/// The room for the column and value before each bar, and for the figure at either end of one.
const NAME_WIDTH: f64 = 220.0;
const FIGURE_WIDTH: f64 = 60.0;

/// An SVG file of the effects of the three most important columns, above the largest contributions
/// to the prediction for one `row` of `table`, counted from 0.
///
/// # Errors
/// If the table has no such row, or lacks one of the model's columns.
pub fn explanation_svg(model: &Model, table: &Table, row: usize) -> Result<String> {
    let below = format_args!("below {}", table.rows());
    Setting::Argument("the row").require(row < table.rows(), row, below)?;
    let (view, table) = (model.outline(), table.select(&[row]));
    let (answers, explanations) = (model.predict(&table)?, model.explain(&table)?);
    let (answer, explanation) = (answers.get(0), &explanations[0]);
    let question = match (answer.class, explanation.base) {
        (Some(class), Some(base)) => format!(
            "Why this row scores {} for {}, against {} for an average row",
            percent(answer.confidence.into()),
            among(class, &view.classes),
            percent(base)
        ),
        (None, Some(base)) => format!(
            "Why this row is predicted {}, against {} for an average row",
            number(explanation.amount.unwrap_or(base)),
            number(base)
        ),
        _ => "This row has no values to explain".to_owned(),
    };
    let (effects, tallest) = effects(model, &view);
    let top = 3.2 * LINE + tallest;
    let content = html!(
        "<style>.wide{{display:none}}.chart .heading{{font-size:15px;font-weight:600}}</style>\
         <text class=\"heading\" y=\"14\">What the main columns do</text>{}\
         <g transform=\"translate(0 {:.0})\"><text class=\"heading\">{}</text>{}</g>",
        effects,
        top,
        question,
        bars(explanation, answer.index)
    );
    let height = top + LINE * (explanation.columns.len().min(MOST_BARS) as f64 + 0.5);
    Ok(svg_file(content, [WIDTH, height.round()], &question))
}

/// The charts, and the height of the tallest.
fn effects(model: &Model, view: &Inspection) -> (Html, f64) {
    let frame = Frame::new(model, view, PANELS);
    let (mut picture, mut right) = (Html::default(), WIDTH);
    let room = 2.0 * PANEL / frame.classes.len() as f64;
    let (names, mut tallest) = (all_fitted(&frame.names, room - 26.0), 0.0);
    for &class in frame.classes.iter().rev().filter(|_| !names.is_empty()) {
        let name = &names[class];
        right -= text_width(name) + 26.0;
        picture += symbol::entry([right, 10.0], "dot", Some(class), 5.0, name);
    }
    for (panel, effect) in frame.effects.iter().take(PANELS).enumerate() {
        let chart = frame.chart(&view.columns[effect.column], effect);
        let height = chart.full_height();
        tallest = height.max(tallest);
        picture += moved(
            [panel as f64 * PANEL, 1.5 * LINE],
            chart.boxed([PANEL, height]),
        );
    }
    (picture, tallest)
}

/// What speaks for the predicted `class` has its colour, and what speaks against it is grey.
fn bars(explanation: &Explanation<'_>, class: usize) -> Html {
    let mut columns = Vec::from_iter(&explanation.columns);
    columns.sort_by(|a, b| b.contribution.abs().total_cmp(&a.contribution.abs()));
    columns.truncate(MOST_BARS);
    let amounts = || columns.iter().map(|it| it.contribution);
    let (low, high) = (amounts().fold(0.0, f64::min), amounts().fold(0.0, f64::max));
    let scale = (WIDTH - NAME_WIDTH - 2.0 * FIGURE_WIDTH)
        / (high - low).max(
            explanation
                .amount
                .map_or(0.01, |_| f64::MIN_POSITIVE.sqrt()),
        );
    let zero = NAME_WIDTH + FIGURE_WIDTH - low * scale;
    let name = |it: &&Contribution<'_>| format!("{} is {}", it.column, cell(it));
    let names = all_fitted(&Vec::from_iter(columns.iter().map(name)), NAME_WIDTH);
    let bar = |(line, column): (usize, &&Contribution<'_>)| {
        let end = zero + column.contribution * scale;
        let (series, figure, anchor) = match column.contribution < 0.0 {
            true => (None, end - 6.0, "end"),
            false => (Some(class), end + 6.0, "start"),
        };
        html!(
            "<g transform=\"translate(0 {})\"><text>{}</text><rect class=\"dot {}\" x=\"{:.1}\" \
             y=\"-12\" width=\"{:.1}\" height=\"15\"/><text x=\"{:.1}\" text-anchor=\"{}\">{}</text></g>",
            (line + 1) as f64 * LINE + 4.0,
            names[line],
            symbol::colour(series),
            zero.min(end),
            (end - zero).abs().max(1.0),
            figure,
            anchor,
            explanation
                .amount
                .map_or(format!("{:+.2}", column.contribution), |_| signed(
                    column.contribution
                ))
                .replace('-', "−")
        )
    };
    columns.iter().enumerate().map(bar).collect()
}
