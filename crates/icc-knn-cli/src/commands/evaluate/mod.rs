//! `icc-knn evaluate`.

mod amounts;
mod rows;
mod subgroups;
mod summary;

use std::path::{Path, PathBuf};

use anyhow::Result;
use icc_knn::{DataOptions, Dataset, Evaluator, Method};
use icc_table::Output;
use serde_json::value::to_raw_value;

use self::summary::describe;
use crate::{
    args::one_of,
    report::ReportArgs,
    session::Session,
    stdin,
    training::{DataArgs, TrainerArgs, describe_data},
};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  icc-knn evaluate iris.csv --report iris.html
  icc-knn evaluate visits.csv --label outcome --group patient --repeats 3 -o answers.csv
  icc-knn evaluate orders.csv --target value --time ordered
  icc-knn evaluate test.csv --model trained.model
  icc-knn evaluate iris.csv --clusterer gk")]
pub struct Args {
    /// A table, a folder with one subfolder of images per class, or - for standard input
    data: PathBuf,

    /// The number of folds or, with --time, of periods after the first [default: 5]
    #[arg(long, value_name = "N")]
    folds: Option<usize>,

    /// How many times the rows are dealt into folds
    #[arg(long, value_name = "N", default_value_t = 1)]
    repeats: usize,

    /// Judge this saved model on the rows, and train nothing
    #[arg(
        long,
        conflicts_with_all = ["folds", "repeats", "clusterer", "no_baselines", "text", "TrainerArgs", "ColumnArgs"]
    )]
    model: Option<PathBuf>,

    /// Judge a clusterer as a classifier: one cluster per class, found without the labels
    #[arg(
        long,
        value_name = "METHOD",
        value_parser = one_of(&Method::ALL),
        conflicts_with_all = ["method", "clusters", "index", "pca", "max_prototypes", "k_grid", "m_grid", "threshold", "recall"]
    )]
    clusterer: Option<Method>,

    /// Also give the figures for each value of this column, which need not be a feature
    #[arg(long, value_name = "COL")]
    by: Option<String>,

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
    let mut output = session.optional_output(&args.output, &inputs)?;
    let report = args.report.open(session, &inputs, &args.output)?;
    let positive = args.reading.positive.clone();
    let options = DataOptions {
        keep: args.keep,
        by: args.by,
        ..args.reading.options(session)
    };
    let model = args
        .model
        .as_ref()
        .map(|path| stdin::load_model(path)?.into_classifier(Some(path)))
        .transpose()?;
    let data = match &model {
        Some(model) => Dataset::open_for(model, &args.data, &options)?,
        None => Dataset::open(&args.data, &options)?,
    };
    let evaluator = Evaluator::new(args.training.trainer(session).positive(positive.clone()))
        .folds(args.folds)
        .repeats(args.repeats)
        .baselines(!args.no_baselines)
        .clusterer(args.clusterer);
    let (read, json, summary) = if data.amounts().is_some() {
        let found = model
            .map_or_else(
                || evaluator.evaluate_amounts(&data),
                |it| it.evaluate_amounts(&data),
            )?
            .by(&data);
        output
            .iter_mut()
            .try_for_each(|it| amounts::write_rows(it, &found, &data))?;
        report.write(|| Ok(icc_knn_report::amount_evaluation(&found)))?;
        (
            found.data.clone(),
            to_raw_value(&found)?,
            amounts::describe(&found),
        )
    } else {
        let found = model
            .map_or_else(|| evaluator.evaluate(&data), |it| it.evaluate(&data))?
            .by(&data, positive.as_deref())?;
        output
            .iter_mut()
            .try_for_each(|it| rows::write(it, &found, &data))?;
        report.write(|| Ok(icc_knn_report::evaluation(&found, &data)))?;
        (found.data.clone(), to_raw_value(&found)?, describe(&found))
    };
    output.map(Output::commit).transpose()?;

    if session.json {
        session.print_json(&json)?;
    } else {
        session.summary(describe_data(&read).line("Report", args.report.name()));
        match args.output {
            Some(path) if path == Path::new("-") => session.summary(&summary),
            _ => session.print(&summary)?,
        }
    }
    session.warn(&read.warnings);
    Ok(())
}
