//! A scorecard's points, with their error bands.

use icc_knn::{ColumnPoints, ColumnView, Inspection, Scorecard, Value, ValuePoints};

use crate::{
    chart::{Axis, Chart, Size, Ticks, extent, panel::panels, symbol},
    html::Html,
    page::{folded, section},
    tables::{cells, headings, legend, table},
    words::{
        all_shortened, count,
        model::{by_importance, column_names, value},
        scorecard::{self, rounded},
        shortened,
    },
};

const OPEN_COLUMNS: usize = 9;
const MOST_COLUMNS: usize = 60;
/// A chart has this many of the commonest categories,
const MOST_CATEGORIES: usize = 12;
/// and the table this many values of each column.
const MOST_VALUES: usize = 50;

pub fn points(model: &Inspection, card: &Scorecard) -> Html {
    let order = by_importance(&model.columns, MOST_COLUMNS).into_iter();
    let columns =
        Vec::from_iter(order.filter_map(|at| card.columns.iter().find(|it| it.feature == at)));
    let titles = column_names(&model.columns);
    let panel = |it: &&ColumnPoints| {
        html!(
            "<div><h3>{}</h3>{}</div>",
            titles[it.feature],
            chart(&model.columns[it.feature], it).finish()
        )
    };
    let charts = panels(
        "effects",
        columns.iter().map(panel).collect(),
        OPEN_COLUMNS,
        |it| count(it, "more chart"),
    );

    let names = if card.base.len() > 1 {
        all_shortened(&model.classes)
    } else {
        vec!["points".to_owned(), "95% band".to_owned()]
    };
    let base = ["base".to_owned(), String::new()]
        .into_iter()
        .chain(card.base.iter().map(|&it| rounded(it)));
    let mut rows = vec![cells(base)];
    for column in &columns {
        for own in listed(column).take(MOST_VALUES) {
            let value = shortened(&value(&own.value, model.columns[column.feature].is_date));
            rows.push(cells(
                [titles[column.feature].clone(), value]
                    .into_iter()
                    .chain(scorecard::cells(own)),
            ));
        }
    }
    let table = table(
        "",
        headings(["column", "value"].map(str::to_owned).iter().chain(&names)),
        rows,
    );
    let mut caption = scorecard::meaning(model, card);
    if card.base.len() == 1 {
        caption += " The band around the points holds the true ones about 95 times in 100. Each chart has its own scale.";
    }
    let key =
        (card.base.len() > 1).then(|| legend(names.into_iter().enumerate().take(symbol::COLOURS)));
    section(
        "The scorecard",
        &caption,
        html!("{}{}{}", key, charts, folded("The table of points", table)),
    )
}

/// All values, but for a blank that has no points.
fn listed(column: &ColumnPoints) -> impl Iterator<Item = &ValuePoints> + Clone {
    column
        .values
        .iter()
        .filter(|it| it.value != Value::Blank || it.points.iter().any(|&it| it != 0.0))
}

fn band(own: &ValuePoints) -> [f64; 2] {
    [-1.0, 1.0].map(|side| own.points[0] + side * own.margin.unwrap_or(0.0))
}

fn chart(view: &ColumnView, column: &ColumnPoints) -> Chart {
    let series = 0..column.values[0].points.len().min(symbol::COLOURS);
    let numbers = Vec::from_iter(column.values.iter().filter_map(|it| match it.value {
        Value::Number(number) => Some((number, it)),
        _ => None,
    }));
    let axis = |shown: &mut dyn Iterator<Item = &ValuePoints>| {
        let ends = shown.flat_map(|it| band(it).into_iter().chain(it.points.iter().copied()));
        Axis::new("points", extent(ends.chain([0.0])), Ticks::Numbers).padded(0.05)
    };
    let tip = |own: &ValuePoints| {
        let points = Vec::from_iter(scorecard::cells(own).take(symbol::COLOURS)).join(" ");
        format!("{}: {points}", shortened(&value(&own.value, view.is_date)))
    };
    if numbers.is_empty() {
        let shown = Vec::from_iter(listed(column).take(MOST_CATEGORIES));
        let names = all_shortened(&Vec::from_iter(
            shown.iter().map(|it| value(&it.value, false)),
        ));
        let mut chart = Chart::of_rows(axis(&mut shown.iter().copied()), "value", names, 130.0);
        chart.vertical("guide", 0.0);
        for (line, own) in shown.into_iter().enumerate() {
            chart.trace("line thin", 0, band(own).map(|end| [end, -(line as f64)]));
            series.clone().for_each(|at| {
                chart.mark("dot", at, [own.points[at], -(line as f64)], 4.0, &tip(own))
            });
        }
        return chart;
    }
    let x = Axis::new(
        &view.name,
        extent(numbers.iter().map(|it| it.0)),
        if view.is_date {
            Ticks::Dates
        } else {
            Ticks::Numbers
        },
    );
    let mut chart = Chart::new(
        Size::tall(130.0, 130.0),
        x.padded(0.03),
        axis(&mut numbers.iter().map(|it| it.1)),
    );
    let side = |side: usize| numbers.iter().map(move |(x, own)| [*x, band(own)[side]]);
    chart.trace("region", 0, side(0).chain(side(1).rev()));
    chart.horizontal("guide", 0.0);
    for at in series {
        chart.trace(
            "line",
            at,
            numbers.iter().map(|(x, own)| [*x, own.points[at]]),
        );
        numbers
            .iter()
            .for_each(|(x, own)| chart.mark("dot", at, [*x, own.points[at]], 3.0, &tip(own)));
    }
    chart
}
