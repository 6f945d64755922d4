//! A classifier's map: rows, prototypes and, for two columns, decision regions.

use std::collections::{BTreeMap, HashMap};

use icc_kernels::{Points, Setting};
use icc_knn::{
    Column, ColumnView, Dataset, Inspection, Model, Preset, Result, Table,
    encoding::{Cell, Code},
};

use crate::{
    chart::{Chart, stretched, symbol},
    html::Html,
    map::{Cloud, Map, View},
    page::svg_file,
    sampling::{rows_shown, sample},
    words::{all_shortened, percent},
};

/// The columns and rows of the grid on which decision regions are found.
const GRID: [usize; 2] = [280, 220];
/// Regions too ragged to draw in this many bytes are left out.
const REGION_BYTES: usize = 250_000;
/// Rows are paler than the prototypes on top of them.
const ROW_STRENGTH: f32 = 0.5;

/// A picture has fewer rows than a page, to stay small.
const PICTURE_ROWS: usize = 800;

/// The map of a [`training`](crate::training) page alone, as an SVG file.
///
/// # Errors
/// If `data` lacks one of the model's columns, or the model predicts an amount.
pub fn map_svg(model: &Model, data: Option<&Dataset>) -> Result<String> {
    let (map, caption) = draw(model, &model.outline(), data, PICTURE_ROWS)?;
    let (content, size) = map.picture();
    Ok(svg_file(content, size, &caption))
}

/// The map and its caption.
pub(super) fn draw(
    model: &Model,
    view: &Inspection,
    data: Option<&Dataset>,
    most_rows: usize,
) -> Result<(Map, String)> {
    let classifier = model.classifier();
    Setting::Argument("what the model predicts").require(
        !view.classes.is_empty(),
        "an amount",
        "a class",
    )?;
    let columns = &view.columns[..view.prototypes[0].values.len()];
    let typical = |row: usize, column: usize| match view.prototypes[row].values[column] {
        Some(Cell::Number(number)) => number,
        _ => f64::NAN,
    };
    let prototypes = Cloud {
        points: match model.is_sparse() {
            true => leading_points(columns, view.prototypes.len(), &typical),
            false => model.typical_points(),
        },
        series: classifier
            .classes()
            .iter()
            .map(|&class| Some(class as usize))
            .collect(),
        strengths: view
            .prototypes
            .iter()
            .map(|prototype| prototype.share)
            .collect(),
    };
    let (rows, mut places) = rows(model, columns, data, most_rows)?;
    classifier
        .prototypes()
        .iter()
        .for_each(|place| places.push(place));
    let names = all_shortened(&view.classes);
    let tip = |at: usize| {
        let prototype = &view.prototypes[at];
        let share = percent(prototype.share.into());
        format!(
            "{} #{}: {share}",
            names[classifier.classes()[at] as usize],
            prototype.id
        )
    };
    let seen = View::Classes(&places);
    let mut map = Map::new(columns, &view.classes, [&rows, &prototypes], seen, &tip);

    let mut caption =
        "Outlined symbols are prototypes, sized by the rows they stand for.".to_owned();
    if let Some(data) = data {
        let rows = rows_shown(rows.series.len(), data.summary().rows);
        caption += &format!(" Small ones are {rows}.");
    }
    if view.preset == Preset::Default && !map.is_whole {
        caption += " Training may move a prototype away from its rows, to where it votes best.";
    }
    if map.is_whole {
        let regions = regions(model, &map.chart)?;
        if regions.len() <= REGION_BYTES {
            map.chart.draw(regions);
            caption += " The background is the model's answer at each point, paler where it \
                        would flag the answer as ambiguous or unfamiliar.";
        } else {
            caption += " The decision regions are too intricate to draw.";
        }
    }

    Ok((map, caption))
}

/// A sample of the rows, and their places.
fn rows(
    model: &Model,
    columns: &[ColumnView],
    data: Option<&Dataset>,
    most: usize,
) -> Result<(Cloud, Points)> {
    let mut embedded = Points::zeros(0, model.classifier().prototypes().columns());
    let width = columns.iter().map(|column| column.code.width()).sum();
    let (mut points, mut series) = (Points::zeros(0, width), Vec::new());
    if let Some(data) = data {
        let places: HashMap<_, _> = model.classes().iter().zip(0..).collect();
        let known: Vec<_> = data
            .classes()
            .iter()
            .map(|class| places.get(class).copied())
            .collect();
        let all: Vec<_> = data
            .labels()
            .iter()
            .map(|&class| known[class as usize])
            .collect();
        let mut rows = sample(&all, most);
        rows.retain(|&row| all[row].is_some());
        let shown = data.features().select(&rows);
        embedded = model.transform(&shown)?;
        points = if model.is_sparse() {
            // A column that these rows leave empty is no longer among their features.
            let numbers = |it: &ColumnView| shown.column(&it.name)?.values.to_numbers();
            let numbers = Vec::from_iter(columns.iter().map(numbers));
            let number = |row: usize, at: usize| numbers[at].as_ref().map_or(0.0, |it| it[row]);
            leading_points(columns, rows.len(), &number)
        } else {
            model.encoding().encode(&shown)?.points
        };
        series = rows.iter().map(|&row| all[row]).collect();
    }
    let cloud = Cloud {
        strengths: vec![ROW_STRENGTH; series.len()],
        points,
        series,
    };
    Ok((cloud, embedded))
}

/// Encodes the `number` in each row and column. Only the leading `columns` of a sparse model are
/// named as the meaning of an axis.
fn leading_points(
    columns: &[ColumnView],
    rows: usize,
    number: &dyn Fn(usize, usize) -> f64,
) -> Points {
    let cell = |row: usize, at: usize| match &columns[at].code {
        Code::Number(code) => code.encode(number(row, at)),
        Code::Category(_) => 0.0,
    };
    let cells = (0..rows).flat_map(|row| (0..columns.len()).map(move |at| cell(row, at)));
    Points::new(cells.collect(), columns.len())
}

/// The answers over the plot, as one outline per class and tint.
fn regions(model: &Model, chart: &Chart) -> Result<Html> {
    let [columns, rows] = GRID;
    let middle = |cell: usize, cells: usize| (cell as f64 + 0.5) / cells as f64;
    let xs = Vec::from_iter((0..columns).map(|column| chart.x.value(middle(column, columns))));
    let mut outlines = BTreeMap::<_, Html>::new();
    for row in 0..rows {
        let ys = vec![chart.y.value(1.0 - middle(row, rows)); columns];
        let line = model.features().iter().zip([xs.clone(), ys]);
        let line = Table::new(
            line.map(|(name, values)| Column::numbers(name, values))
                .collect(),
        )?;
        let answers = model.predict(&line)?;
        let tints = answers.iter().map(|answer| {
            (
                answer.index,
                answer.flags.ambiguous || answer.flags.unfamiliar,
            )
        });
        let mut start = 0;
        for run in tints.collect::<Vec<_>>().chunk_by(|a, b| a == b) {
            *outlines.entry(run[0]).or_default() +=
                html!("M{0} {1}h{2}v1H{0}", start, row, run.len());
            start += run.len();
        }
    }
    let region = |((class, is_flagged), outline): ((usize, bool), Html)| {
        let tint = if is_flagged { "doubt" } else { "region" };
        html!(
            "<path class=\"{} {}\" d=\"{}\"/>",
            tint,
            symbol::colour(Some(class)),
            outline
        )
    };
    Ok(stretched(GRID, outlines.into_iter().map(region).collect()))
}
