//! `icc-knn inspect`.

use std::path::PathBuf;

use anyhow::Result;
use icc_knn::{
    ClusterInspection, ColumnView, FORMAT_VERSION, Inspection, Prototype, Saved,
    encoding::{Cell, Code},
};
use serde::Serialize;

use crate::{
    print::{Grid, Summary, cell, count, list, number, percent},
    session::Session,
};

const COLUMNS_SHOWN: usize = 10;
const PROTOTYPES_SHOWN: usize = 20;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  icc-knn inspect iris.model
  icc-knn inspect iris.model --all | less -S
  icc-knn inspect iris.model --json > iris.json")]
pub struct Args {
    /// A file from train or from cluster --save
    model: PathBuf,

    /// Show every column and prototype, not only the largest that fit a screen
    #[arg(long)]
    all: bool,
}

#[derive(Serialize)]
struct Described<T> {
    kind: &'static str,
    format: u32,
    #[serde(flatten)]
    model: T,
}

pub fn run(args: Args, session: &Session) -> Result<()> {
    let format = FORMAT_VERSION;
    match (Saved::load(&args.model)?, session.json) {
        (Saved::Classifier(model), false) => {
            session.print(&describe_classifier(&model.inspect(), args.all))
        }
        (Saved::Clustering(model), false) => {
            session.print(&describe_clustering(&model.inspect(), args.all))
        }
        (Saved::Classifier(model), true) => session.print_json(&Described {
            kind: "classifier",
            format,
            model: model.inspect(),
        }),
        (Saved::Clustering(model), true) => session.print_json(&Described {
            kind: "clustering",
            format,
            model: model.inspect(),
        }),
    }
}

fn describe_classifier(model: &Inspection, all: bool) -> Summary {
    let Inspection {
        preset,
        k,
        m,
        classes,
        ..
    } = model;
    let prototypes = count(model.prototypes.len(), "prototype");
    let accuracy = model
        .held_out_accuracy
        .map(|accuracy| format!(", held-out accuracy {}", percent(accuracy)));
    let map = model
        .map
        .as_ref()
        .map(|map| format!(", then a learnt map to {}", count(map.len(), "dimension")));
    let mut summary = Summary::new();
    summary
        .line(
            "Classifier",
            format!(
                "{prototypes}, k = {k}, m = {} ({preset} preset)",
                number(*m)
            ),
        )
        .line(
            "Trained on",
            format!(
                "{}{}",
                count(model.rows, "row"),
                accuracy.unwrap_or_default()
            ),
        )
        .line("Label", model.label.as_deref().unwrap_or_default())
        .line("Classes", format!("{}: {}", classes.len(), list(classes)))
        .line(
            "Images",
            model
                .front_end
                .map(|name| format!("{name:?} front end").to_lowercase())
                .unwrap_or_default(),
        )
        .line(
            "Scaling",
            format!("{}{}", model.scaling, map.unwrap_or_default()),
        );

    let order = by_importance(&model.columns);
    let mut grid = point_grid(&["prototype", "class", "share"], &model.columns, &order);
    for prototype in largest_of_each_class(model, all) {
        let Prototype {
            id,
            class,
            share,
            values,
            ..
        } = prototype;
        let start = [id.to_string(), class.clone(), percent((*share).into())];
        grid.row(
            start
                .into_iter()
                .chain(cells(values, &model.columns, &order)),
        );
    }
    summary
        .table(column_table(&model.columns, &order, all))
        .table(limited(grid, PROTOTYPES_SHOWN, all));
    summary
}

fn describe_clustering(model: &ClusterInspection, all: bool) -> Summary {
    let m = model
        .m
        .map(|m| format!(", m = {}", number(m)))
        .unwrap_or_default();
    let mut summary = Summary::new();
    summary.line(
        "Clustering",
        format!("{}, {}{m}", model.method, count(model.clusters, "cluster")),
    );
    summary.line("Scaling", model.scaling);
    if model.noise > 0.0 {
        summary.line("Noise", format!("{} rows", number(model.noise)));
    }
    let order = by_importance(&model.columns);
    let mut grid = point_grid(&["cluster", "rows"], &model.columns, &order);
    for ((centre, size), cluster) in model.centers.iter().zip(&model.sizes).zip(1..) {
        let start = [format!("{cluster}"), number(*size)];
        grid.row(
            start
                .into_iter()
                .chain(cells(centre, &model.columns, &order)),
        );
    }
    summary
        .table(column_table(&model.columns, &order, all))
        .table(limited(grid, PROTOTYPES_SHOWN, all));
    summary
}

/// The places of the columns, the most important first.
fn by_importance(columns: &[ColumnView]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..columns.len()).collect();
    order.sort_by(|&a, &b| columns[b].importance.total_cmp(&columns[a].importance));
    order
}

/// Every prototype by class and falling share, except that those which fit a screen come first:
/// each class's largest, then each class's second largest, and so on.
fn largest_of_each_class(model: &Inspection, all: bool) -> Vec<&Prototype> {
    let mut ranked = Vec::new();
    for (place, class) in model.classes.iter().enumerate() {
        let mut own: Vec<_> = model
            .prototypes
            .iter()
            .filter(|prototype| prototype.class == *class)
            .collect();
        own.sort_by(|a, b| b.share.total_cmp(&a.share));
        ranked.extend(
            own.into_iter()
                .enumerate()
                .map(|(rank, prototype)| (place, rank, prototype)),
        );
    }
    if !all {
        ranked.sort_by_key(|&(place, rank, _)| (rank, place));
        let shown = ranked.len().min(PROTOTYPES_SHOWN);
        ranked[..shown].sort_by_key(|&(place, rank, _)| (place, rank));
    }
    ranked
        .into_iter()
        .map(|(.., prototype)| prototype)
        .collect()
}

fn column_table(columns: &[ColumnView], order: &[usize], all: bool) -> Grid {
    let mut grid = Grid::new(["column", "importance", "encoding", "in training"]);
    for column in order.iter().map(|&place| &columns[place]) {
        let (encoding, range) = match &column.code {
            Code::Number(code) => {
                let [min, max] =
                    [code.min, code.max].map(|end| cell(&Cell::Number(end), column.is_date));
                let kind = if column.is_date { "date" } else { "number" };
                let tails = if code.tail.is_some() {
                    ", tails pulled in"
                } else {
                    ""
                };
                (format!("{kind}{tails}"), format!("{min} to {max}"))
            }
            Code::Category(code) => {
                let categories = code.categories.len() + code.rare.len();
                (format!("{categories} categories"), list(&code.categories))
            }
        };
        grid.row([
            column.name.clone(),
            percent(column.importance.into()),
            encoding,
            range,
        ]);
    }
    limited(grid, COLUMNS_SHOWN, all)
}

fn point_grid(start: &[&str], columns: &[ColumnView], order: &[usize]) -> Grid {
    Grid::new(
        start
            .iter()
            .copied()
            .chain(order.iter().map(|&place| columns[place].name.as_str())),
    )
}

fn cells(values: &[Cell], columns: &[ColumnView], order: &[usize]) -> impl Iterator<Item = String> {
    order
        .iter()
        .map(|&place| cell(&values[place], columns[place].is_date))
}

fn limited(grid: Grid, rows: usize, all: bool) -> Grid {
    if all {
        grid.uncut()
    } else {
        grid.most_rows(rows).rest_in("--all")
    }
}
