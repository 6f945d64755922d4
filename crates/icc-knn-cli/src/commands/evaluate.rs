//! `icc-knn evaluate`.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::Result;
use icc_knn::{DataOptions, Dataset, Evaluation, Evaluator, Method, Model};
use icc_table::write_csv;

use crate::{
    answers::{Layout, put_answer, put_carried},
    args::one_of,
    print::{Grid, Summary, count, list, number, percent},
    report::ReportArgs,
    session::Session,
    training::{DataArgs, TrainerArgs, describe_data},
};

/// With more classes than this, the weakest and their commonest mistakes replace the full matrix.
const CLASSES_SHOWN: usize = 10;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  icc-knn evaluate iris.csv --report iris.html
  icc-knn evaluate visits.csv --label outcome --group patient --repeats 3 -o answers.csv
  icc-knn evaluate test.csv --model trained.model
  icc-knn evaluate iris.csv --clusterer gk")]
pub struct Args {
    /// A table, a folder with one subfolder of images per class, or - for standard input
    data: PathBuf,

    /// The number of folds [default: 5]
    #[arg(long, value_name = "N")]
    folds: Option<usize>,

    /// How many times the rows are dealt into folds
    #[arg(long, value_name = "N", default_value_t = 1)]
    repeats: usize,

    /// Keep rows with the same value of this column in one fold
    #[arg(long, value_name = "COL")]
    group: Option<String>,

    /// Judge this saved model on the rows, and train nothing
    #[arg(
        long,
        conflicts_with_all = ["folds", "repeats", "clusterer", "no_baselines", "TrainerArgs", "ColumnArgs"]
    )]
    model: Option<PathBuf>,

    /// Judge a clusterer as a classifier: one cluster per class, found without the labels
    #[arg(
        long,
        value_name = "METHOD",
        value_parser = one_of(&Method::ALL),
        conflicts_with_all = ["method", "clusters", "index", "pca", "max_prototypes", "k_grid", "m_grid"]
    )]
    clusterer: Option<Method>,

    /// Skip the baselines that need training
    #[arg(long)]
    no_baselines: bool,

    /// Write each row's out-of-fold prediction as CSV
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Copy these columns to that file
    #[arg(long, value_name = "COLS", value_delimiter = ',', requires = "output")]
    keep: Vec<String>,

    #[command(flatten)]
    report: ReportArgs,

    #[command(flatten)]
    reading: DataArgs,

    #[command(flatten)]
    training: TrainerArgs,
}

pub fn run(args: Args, session: &Session) -> Result<()> {
    let inputs: Vec<&Path> = args
        .model
        .iter()
        .chain([&args.data])
        .map(PathBuf::as_path)
        .collect();
    let output = args
        .output
        .as_ref()
        .map(|path| session.output(path, &inputs))
        .transpose()?;
    let report = args.report.open(session, &inputs, &args.output)?;
    let options = DataOptions {
        group: args.group,
        keep: args.keep,
        ..args.reading.options(session)
    };
    let (evaluation, data) = if let Some(model) = &args.model {
        let model = Model::load(model)?;
        let data = Dataset::open_for(&model, &args.data, &options)?;
        (model.evaluate(&data)?, data)
    } else {
        let evaluator = Evaluator::new(args.training.trainer(session))
            .folds(args.folds)
            .repeats(args.repeats)
            .baselines(!args.no_baselines)
            .clusterer(args.clusterer);
        let data = Dataset::open(&args.data, &options)?;
        (evaluator.evaluate(&data)?, data)
    };
    if let Some(mut output) = output {
        write_answers(&mut output, &evaluation, &data)?;
        output.commit()?;
    }
    report.write(|| Ok(icc_knn_report::evaluation(&evaluation, &data)))?;

    if session.json {
        session.print_json(&evaluation)?;
    } else {
        session.summary(describe_data(&evaluation.data).line("Report", args.report.name()));
        match args.output {
            Some(path) if path == Path::new("-") => session.summary(&describe(&evaluation)),
            _ => session.print(&describe(&evaluation))?,
        }
    }
    evaluation
        .data
        .warnings
        .iter()
        .for_each(|warning| session.warn(warning));
    Ok(())
}

/// Repeat after repeat, each in the order of the input.
fn write_answers(
    output: &mut dyn Write,
    evaluation: &Evaluation,
    data: &Dataset,
) -> io::Result<()> {
    let (classes, carried) = (&evaluation.data.classes, data.carried());
    let names = carried.iter().map(|column| &column.name);
    Layout::new(names, &["row", "repeat", "fold", "actual"], classes, false)
        .write_header(output)?;
    for folds in evaluation.out_of_fold.chunks(evaluation.folds) {
        let mut answers = Vec::new();
        for fold in folds {
            answers.extend(
                fold.rows
                    .iter()
                    .enumerate()
                    .map(|(place, &row)| (row, fold, place)),
            );
        }
        answers.sort_unstable_by_key(|&(row, ..)| row);
        write_csv(output, answers.len(), |at, line| {
            let (row, fold, place) = answers[at];
            put_carried(line, carried, row);
            for position in [data.positions()[row], fold.repeat, fold.fold] {
                line.integer(position + 1);
            }
            line.text(&classes[evaluation.truth[row] as usize]);
            put_answer(line, fold.predictions.get(place));
        })?;
    }
    Ok(())
}

fn describe(evaluation: &Evaluation) -> Summary {
    let Evaluation {
        subject,
        folds,
        repeats,
        scores,
        ..
    } = evaluation;
    let how = match (folds, repeats) {
        (1, _) => format!("on {}", count(evaluation.truth.len(), "row")),
        (_, 1) => format!("{folds}-fold cross-validation"),
        _ => format!("{folds}-fold cross-validation, {repeats} times"),
    };
    let prototypes = count(evaluation.prototypes.round() as usize, "prototype");
    let [low, high] = scores.accuracy_interval.map(percent);
    let baselines = evaluation.baselines.named();
    let mut summary = Summary::new();
    summary
        .line("Judged", format!("{subject} ({prototypes}), {how}"))
        .line(
            "Accuracy",
            format!(
                "{} (95% interval {low} to {high})",
                percent(scores.accuracy)
            ),
        )
        .line("Balanced", percent(scores.balanced_accuracy))
        .line(
            "Fuzzy hits",
            evaluation.fuzzy_hits.map(percent).unwrap_or_default(),
        )
        .line(
            "Log-loss",
            format!(
                "{:.3}, calibration error {:.3}",
                scores.log_loss, scores.calibration_error
            ),
        )
        .line(
            "Baselines",
            list(baselines.map(|(name, accuracy)| format!("{name} {}", percent(accuracy)))),
        )
        .table(class_table(evaluation));
    summary
}

/// Each class's figures, beside its row of the confusion matrix or its commonest mistake.
fn class_table(evaluation: &Evaluation) -> Grid {
    let (classes, scores) = (&evaluation.data.classes, &evaluation.scores);
    let share = |share: Option<f64>| share.map_or("-".to_owned(), percent);
    let figures = |class: usize| {
        let score = &scores.per_class[class];
        [
            score.class.clone(),
            score.rows.to_string(),
            share(score.precision),
            share(score.recall),
        ]
    };
    let header = ["class", "rows", "precision", "recall"]
        .map(String::from)
        .into_iter();
    let names_width: usize = classes
        .iter()
        .map(|class| class.chars().count().max(2) + 4)
        .sum();
    if classes.len() <= CLASSES_SHOWN && names_width <= 60 {
        let mut grid = Grid::new(header.chain(classes.iter().map(|class| format!("→ {class}"))));
        for (class, answers) in scores.confusion.iter().enumerate() {
            grid.row(
                figures(class)
                    .into_iter()
                    .chain(answers.iter().map(|&rows| number(rows))),
            );
        }
        return grid.uncut();
    }
    let recall = |class: &usize| scores.per_class[*class].recall.unwrap_or(1.0);
    let mut weakest_first: Vec<usize> = (0..classes.len()).collect();
    weakest_first.sort_by(|a, b| recall(a).total_cmp(&recall(b)));
    let mut grid = Grid::new(header.chain(["most often taken for".into()]));
    for class in weakest_first {
        let mistakes = scores.confusion[class].iter().enumerate();
        let mistakes = mistakes.filter(|&(other, &rows)| other != class && rows > 0.0);
        let commonest = mistakes.min_by(|a, b| b.1.total_cmp(a.1));
        let commonest =
            commonest.map(|(other, &rows)| format!("{} ({})", classes[other], number(rows)));
        grid.row(
            figures(class)
                .into_iter()
                .chain([commonest.unwrap_or_default()]),
        );
    }
    grid.most_rows(CLASSES_SHOWN)
}
