//! `icc-knn inspect`.

use std::path::PathBuf;

use anyhow::Result;
use icc_knn::{
    ClusterInspection, ColumnView, FORMAT_VERSION, Inspection, Prototype, Saved,
    encoding::{Cell, Code},
};
use serde::Serialize;

use crate::{
    print::{Grid, Summary, cell, classifier, count, list, number, percent},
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
    let saved = Saved::load(&args.model)?;
    if session.json {
        let kind = match saved {
            Saved::Classifier(_) => "classifier",
            Saved::Clustering(_) => "clustering",
        };
        return session.print_json(&Described {
            kind,
            format: FORMAT_VERSION,
            model: saved.inspect(),
        });
    }
    session.print(&match saved {
        Saved::Classifier(model) => describe_classifier(&model.inspect(), args.all),
        Saved::Clustering(model) => describe_clustering(&model.inspect(), args.all),
    })
}

fn describe_classifier(model: &Inspection, all: bool) -> Summary {
    let size = classifier(model.prototypes.len(), model.k, model.m, model.preset);
    let mut training = count(model.rows, "row");
    if let Some(accuracy) = model.held_out_accuracy {
        training += &format!(", held-out accuracy {}", percent(accuracy));
    }
    let classes = format!("{}: {}", model.classes.len(), list(&model.classes));
    let weights = model
        .classes
        .iter()
        .zip(model.class_weights.iter().flatten());
    let weights =
        Vec::from_iter(weights.map(|(class, &factor)| format!("{class} ×{}", number(factor))));
    let images = (model.front_end).map(|name| format!("{name:?} front end").to_lowercase());
    let mut scaling = model.scaling.to_string();
    if model.curves.is_some() {
        let dimensions = count(model.prototypes[0].point.len(), "dimension");
        scaling += &format!(", then a learnt curve per column in {dimensions}");
    }
    let mut summary = Summary::new();
    summary
        .line("Classifier", size)
        .line("Trained on", training)
        .line("Label", model.label.as_deref().unwrap_or_default())
        .line("Classes", classes)
        .line("Class weights", list(&weights))
        .line("Images", images.unwrap_or_default())
        .line("Scaling", scaling);
    let points = largest_of_each_class(model, all).into_iter().map(|point| {
        let share = percent(point.share.into());
        (
            [point.id.to_string(), point.class.clone(), share],
            &point.values,
        )
    });
    let header = ["prototype", "class", "share"];
    add_tables(&mut summary, &model.columns, header, points, all);
    summary
}

fn describe_clustering(model: &ClusterInspection, all: bool) -> Summary {
    let mut method = format!("{}, {}", model.method, count(model.clusters, "cluster"));
    if let Some(m) = model.m {
        method += &format!(", m = {}", number(m));
    }
    let mut summary = Summary::new();
    summary
        .line("Clustering", method)
        .line("Scaling", model.scaling);
    if model.noise > 0.0 {
        summary.line("Noise", format!("{} rows", number(model.noise)));
    }
    let facts = (1..).zip(&model.sizes);
    let facts = facts.map(|(cluster, &size)| [format!("{cluster}"), number(size)]);
    let points = facts.zip(&model.centers);
    add_tables(
        &mut summary,
        &model.columns,
        ["cluster", "rows"],
        points,
        all,
    );
    summary
}

/// The columns, then the points: each point's facts under `header`, and its cells by importance.
fn add_tables<'a, const FACTS: usize>(
    summary: &mut Summary,
    columns: &[ColumnView],
    header: [&str; FACTS],
    points: impl Iterator<Item = ([String; FACTS], &'a Vec<Cell>)>,
    all: bool,
) {
    let order = by_importance(columns);
    let names = order.iter().map(|&place| columns[place].name.as_str());
    let mut grid = limited(
        Grid::new(header.into_iter().chain(names)),
        PROTOTYPES_SHOWN,
        all,
    );
    for (facts, values) in points {
        let shown = |&place: &usize| cell(&values[place], columns[place].is_date);
        grid.row(facts.into_iter().chain(order.iter().map(shown)));
    }
    summary
        .table(column_table(columns, &order, all))
        .table(grid);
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
    let header = ["column", "importance", "encoding", "in training"];
    let mut grid = limited(Grid::new(header), COLUMNS_SHOWN, all);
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
    grid
}

fn limited(grid: Grid, rows: usize, all: bool) -> Grid {
    if all {
        grid.uncut()
    } else {
        grid.most_rows(rows).rest_in("--all")
    }
}
