//! A classifier's map: rows, prototypes and, for two columns, decision regions.

use std::collections::{BTreeMap, HashMap};

use icc_kernels::Points;
use icc_knn::{Column, Dataset, Inspection, Model, Result, Table};

use crate::{
    chart::{Chart, stretched, symbol},
    html::Html,
    map::{Cloud, Map, View},
    page::svg_file,
    sampling::{rows_shown, sample},
    words::{distinct, percent},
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
/// If `data` lacks one of the model's columns.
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
    let prototypes = Cloud {
        points: model.typical_points(),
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
    let (rows, mut places) = rows(model, data, most_rows)?;
    classifier
        .prototypes()
        .iter()
        .for_each(|place| places.push(place));
    let names = distinct(&view.classes, 12);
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
    let mut map = Map::new(
        &view.columns,
        &view.classes,
        [&rows, &prototypes],
        seen,
        &tip,
    );

    let mut caption =
        "Outlined symbols are prototypes, sized by the rows they stand for.".to_owned();
    if let Some(data) = data {
        let rows = rows_shown(rows.series.len(), data.summary().rows);
        caption += &format!(" Small ones are {rows}.");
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
fn rows(model: &Model, data: Option<&Dataset>, most: usize) -> Result<(Cloud, Points)> {
    let mut embedded = Points::zeros(0, model.classifier().prototypes().columns());
    let (mut points, mut series) = (Points::zeros(0, model.encoding().width()), Vec::new());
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
        (points, embedded) = (
            model.encoding().encode(&shown)?.points,
            model.transform(&shown)?,
        );
        series = rows.iter().map(|&row| all[row]).collect();
    }
    let cloud = Cloud {
        strengths: vec![ROW_STRENGTH; series.len()],
        points,
        series,
    };
    Ok((cloud, embedded))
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
