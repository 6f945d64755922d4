//! Pictures of what a model's columns do, and of what they did for one row.

use icc_kernels::Setting;
use icc_knn::{
    ColumnView, Contribution, Explanation, Inspection, Model, Result, Table,
    table::{listed, quoted},
};

use super::effects::Frame;
use crate::{
    chart::{
        Axis, Chart, Ticks, extent,
        labels::{all_fitted, text_width},
        moved, symbol,
    },
    html::Html,
    page::svg_file,
    words::{
        all_shortened, among,
        model::{by_importance, class_name},
        number, percent,
        reasons::cell,
        signed,
    },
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

const STYLE: &str =
    "<style>.wide{display:none}.chart .heading{font-size:15px;font-weight:600}</style>";
const EFFECTS_HEADING: &str = "What the main columns do";

/// Part of a picture, under its heading.
struct Part {
    heading: String,
    content: Html,
    height: f64,
}

/// An SVG file of the effects of the three most important columns, above the largest contributions
/// to the prediction for one `row` of `table`, counted from 0.
///
/// # Errors
/// If the table has no such row, or lacks one of the model's columns.
pub fn explanation_svg(model: &Model, table: &Table, row: usize) -> Result<String> {
    let below = format_args!("below {}", table.rows());
    Setting::Argument("the row").require(row < table.rows(), row, below)?;
    let (view, explanations) = (model.outline(), model.explain(&table.select(&[row]))?);
    let frame = Frame::new(model, &view, Frame::leading(&view, PANELS));
    Ok(file([
        effects(&view, &frame, PANELS),
        contributions(model, &explanations[0], MOST_BARS),
    ]))
}

/// An SVG file of the effects of some `columns` or, if none is named, of the six most important.
///
/// # Errors
/// If the model has no such feature.
pub fn effects_svg(model: &Model, columns: &[String]) -> Result<String> {
    let view = model.outline();
    let place = |name: &String| {
        let refusal = || {
            Setting::Argument("the column")
                .refuse(quoted(name), format!("one of {}", listed(model.features())))
        };
        view.columns
            .iter()
            .position(|it| it.name == *name)
            .ok_or_else(refusal)
    };
    let places = match columns {
        [] => Frame::leading(&view, 2 * PANELS),
        _ => columns.iter().map(place).collect::<Result<_, _>>()?,
    };
    Ok(file([effects(
        &view,
        &Frame::new(model, &view, places),
        usize::MAX,
    )]))
}

/// An SVG file of the importance and the influence of the leading columns.
pub fn importance_svg(model: &Model) -> String {
    let view = model.outline();
    let columns = Vec::from_iter(
        by_importance(&view.columns, 3 * MOST_BARS)
            .into_iter()
            .map(|at| &view.columns[at]),
    );
    let shares = |it: &ColumnView| [it.importance, it.influence.unwrap_or(0.0)].map(f64::from);
    let x = Axis::new(
        "share",
        extent(columns.iter().flat_map(|it| shares(it)).chain([0.0])),
        Ticks::Percent,
    );
    let names = all_shortened(&Vec::from_iter(columns.iter().map(|it| &it.name)));
    let mut chart = Chart::of_rows(
        x.padded(0.02),
        "column",
        names,
        1.2 * LINE * columns.len() as f64,
    );
    let mut content = Html::default();
    for (series, name) in ["importance", "influence"].into_iter().enumerate() {
        content += symbol::entry(
            [WIDTH - 200.0 + 100.0 * series as f64, -4.0],
            "dot",
            Some(series),
            5.0,
            name,
        );
        for (line, column) in columns.iter().enumerate() {
            let at = [
                shares(column)[series],
                0.16 - 0.32 * series as f64 - line as f64,
            ];
            chart.trace("line bar", series, [[0.0, at[1]], at]);
            chart.mark(
                "dot",
                series,
                at,
                4.0,
                &format!("{name} {}", percent(at[0])),
            );
        }
    }
    let height = chart.full_height();
    content += chart.boxed([WIDTH, height]);
    file([Part {
        heading: "Which columns help, and which move the answers".to_owned(),
        content,
        height,
    }])
}

/// An SVG file of the largest contributions in an `explanation` by a `model`.
pub fn contributions_svg(model: &Model, explanation: &Explanation<'_>) -> String {
    file([contributions(model, explanation, 2 * MOST_BARS)])
}

/// The parts from top to bottom. The last heading describes the whole.
fn file<const PARTS: usize>(parts: [Part; PARTS]) -> String {
    let (mut all, mut top, description) =
        (Html::trusted(STYLE), 14.0, parts[PARTS - 1].heading.clone());
    for Part {
        heading,
        content,
        height,
    } in parts
    {
        all += moved(
            [0.0, top],
            html!("<text class=\"heading\">{}</text>{}", heading, content),
        );
        top += height + 1.5 * LINE;
    }
    svg_file(all, [WIDTH, (top - LINE).round()], &description)
}

/// The first so many charts, in rows.
fn effects(view: &Inspection, frame: &Frame, most: usize) -> Part {
    let (mut content, mut right, mut height) = (Html::default(), WIDTH, LINE);
    let names = all_fitted(
        &frame.names,
        2.0 * PANEL / frame.classes.len() as f64 - 26.0,
    );
    for &class in frame.classes.iter().rev().filter(|_| !names.is_empty()) {
        let name = &names[class];
        right -= text_width(name) + 26.0;
        content += symbol::entry([right, -4.0], "dot", Some(class), 5.0, name);
    }
    for row in frame.effects[..most.min(frame.effects.len())].chunks(PANELS) {
        let top = height;
        for (panel, effect) in row.iter().enumerate() {
            let chart = frame.chart(&view.columns[effect.column], effect);
            let own = chart.full_height();
            height = height.max(top + own);
            content += moved([panel as f64 * PANEL, top], chart.boxed([PANEL, own]));
        }
    }
    Part {
        heading: EFFECTS_HEADING.to_owned(),
        content,
        height,
    }
}

fn contributions(model: &Model, explanation: &Explanation<'_>, most: usize) -> Part {
    let total = explanation.base.map(|base| {
        (
            base,
            base + explanation
                .columns
                .iter()
                .map(|it| it.contribution)
                .sum::<f64>(),
        )
    });
    let heading = match (explanation.class, total) {
        (Some(class), Some((base, own))) => format!(
            "Why this row scores {} for {}, against {} for an average row",
            percent(own.clamp(0.0, 1.0)),
            class_name(&among(class, model.classes()), explanation.label),
            percent(base)
        ),
        (None, Some((base, own))) => format!(
            "Why this row is predicted {}, against {} for an average row",
            number(own),
            number(base)
        ),
        (_, None) => "This row has no values to explain".to_owned(),
    };
    let class = model
        .classes()
        .iter()
        .position(|it| Some(it.as_str()) == explanation.class);
    let height = LINE * explanation.columns.len().min(most) as f64;
    Part {
        heading,
        content: bars(explanation, class.unwrap_or(0), most),
        height,
    }
}

/// What speaks for the explained `class` has its colour, and what speaks against it is grey.
fn bars(explanation: &Explanation<'_>, class: usize, most: usize) -> Html {
    let mut columns = Vec::from_iter(&explanation.columns);
    columns.sort_by(|a, b| b.contribution.abs().total_cmp(&a.contribution.abs()));
    columns.truncate(most);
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
