//! Tables to report on, and their pages.

use icc_kernels::{random_stream, standard_normal};
use icc_knn::{
    Column, DataOptions, Dataset, Evaluator, Preset, Table, Trainer,
    cluster::{Clusterer, Data},
};

/// Markup that would run a script and ask for a file if it were not escaped.
pub const MARKUP: [&str; 3] = [
    "<script>ran=1</script>",
    "\"><img src=absent.png>",
    "</style></svg>&lt;",
];

pub fn fixture(name: &str) -> Dataset {
    let options = DataOptions {
        label: (name == "penguins").then(|| "species".to_owned()),
        ..DataOptions::default()
    };
    let path = format!("{}/../../fixtures/{name}.csv", env!("CARGO_MANIFEST_DIR"));
    Dataset::open(path, &options).unwrap()
}

pub fn names(count: usize, name: impl Fn(usize) -> String) -> Vec<String> {
    (0..count).map(name).collect()
}

/// A normal blob for each class, in columns of these names. Rows take the classes in turn.
pub fn blobs(rows: usize, columns: &[String], classes: usize) -> Vec<Column> {
    let mut random = random_stream(1, 0);
    let mut normal = || standard_normal(&mut random);
    let mut column = |name: &String| {
        let centres: Vec<f64> = (0..classes).map(|_| 3.0 * normal()).collect();
        let values = (0..rows).map(|row| centres[row % classes] + normal());
        Column::numbers(name, values.collect::<Vec<_>>())
    };
    columns.iter().map(&mut column).collect()
}

pub fn in_turn(name: &str, levels: &[String], rows: usize) -> Column {
    Column::text(name, levels.iter().cycle().take(rows))
}

pub fn labelled(columns: Vec<Column>, classes: &[String]) -> Dataset {
    let table = Table::new(columns).unwrap();
    let labels = classes.iter().cycle().take(table.rows());
    Dataset::new(table, labels, None).unwrap()
}

/// Markup in every place where a user's text can stand.
pub fn marked_up() -> Dataset {
    let markup = MARKUP.map(String::from);
    let mut columns = blobs(60, &markup[..2], 3);
    columns.push(in_turn(MARKUP[2], &markup, 60));
    labelled(columns, &markup)
}

/// Skips refinement, which is slow and changes nothing about a page's layout.
pub fn quick() -> Trainer {
    Trainer::new().preset(Preset::Paper).restarts(1)
}

pub fn training(data: &Dataset, trainer: &Trainer) -> String {
    let trained = trainer.train(data).unwrap();
    icc_knn_report::training(&trained.model, Some(&trained.summary), Some(data)).unwrap()
}

pub fn evaluation(data: &Dataset, trainer: Trainer) -> String {
    let evaluator = Evaluator::new(trainer).folds(2).baselines(false);
    icc_knn_report::evaluation(&evaluator.evaluate(data).unwrap(), data)
}

/// The classes are given as the truth.
pub fn clustering(data: &Dataset, clusterer: Clusterer) -> String {
    let truth = data
        .labels()
        .iter()
        .map(|&class| &data.classes()[class as usize]);
    let truth = Column::text("truth", truth)
        .values
        .as_text()
        .unwrap()
        .clone();
    let rows = Data::from_table(data.features().clone()).truth(truth);
    icc_knn_report::clustering(&clusterer.restarts(1).analyse(&rows).unwrap(), MARKUP[1])
}

/// The text from the end of `start` to the next `end`.
#[track_caller]
pub fn between<'a>(page: &'a str, start: &str, end: &str) -> &'a str {
    let (_, rest) = page
        .split_once(start)
        .unwrap_or_else(|| panic!("no {start}"));
    rest.split_once(end).unwrap().0
}

pub fn section<'a>(page: &'a str, title: &str) -> &'a str {
    between(page, &format!("<h2>{title}</h2>"), "</section>")
}

/// The text of each data cell.
pub fn cells(markup: &str) -> Vec<&str> {
    let cells = markup.split("<td").skip(1);
    cells
        .map(|cell| cell.split(['>', '<']).nth(1).unwrap())
        .collect()
}

/// What a reader sees of some markup, with a space between the lines of a chart's label.
pub fn text(markup: &str) -> String {
    let markup = markup.replace("</text>", " ");
    let pieces = markup
        .split('<')
        .map(|it| it.split_once('>').map_or(it, |it| it.1));
    pieces.collect()
}

/// Rows whose chance of the class "lost" rises with `x`. About one in seven is.
pub fn risks(rows: usize, seed: u64) -> Dataset {
    let mut random = random_stream(seed, 0);
    let x = Vec::from_iter((0..rows).map(|_| standard_normal(&mut random)));
    let is_lost = |x: &f64| 0.7 * x + standard_normal(&mut random) > 1.3;
    let labels = Vec::from_iter(
        x.iter()
            .map(is_lost)
            .map(|is| ["kept", "lost"][usize::from(is)]),
    );
    Dataset::new(
        Table::new(vec![Column::numbers("x", x)]).unwrap(),
        labels,
        None,
    )
    .unwrap()
}
