//! `icc-knn classify`, which is also called `predict`.

use std::{io::Write, path::PathBuf};

use anyhow::Result;
use icc_knn::{Cases, Drift, Model, Monitor, Saved, Warning};
use icc_knn_words::model::threshold;
use icc_table::{Output, Pipe, Reader, Unreadable, carried_fields};

use crate::{
    answers::{AMOUNT, ANSWER, AnswerBatch, BASE, Header, SIMILAR, explanation_columns},
    args::{level, parse_class_share},
    failure::require,
    parts::{Part, Parts},
    reading::ReadArgs,
    remedies,
    session::Session,
    stdin,
    totals::Totals,
};

/// What a row's explanation or line of JSON takes in memory, per class or column, counted in values.
const TEXT_COST: usize = 10;
/// The past cases that `--similar` names for each row.
const SIMILAR_CASES: usize = 3;
const STAGE: &str = "classifying";

#[derive(clap::Args)]
#[command(after_help = "\
Writes one row per input row: the identifier, the kept columns, prediction, confidence, flag and
membership_<class>. An amount has prediction, low, high and flag.
Flags: ambiguous (a close call), unfamiliar (unlike the training rows),
incomplete (a cell was missing, or held a new category), unreadable (the row has a fault, and no
prediction). From a pipe, each row of CSV or JSON Lines is answered as it arrives.

Examples:
  icc-knn classify iris.model new.csv -o answers.csv
  icc-knn classify risk.model today.csv --keep name,ward --explain --similar last-year.csv
  icc-knn predict prices.model houses.csv --interval 0.8
  icc-knn classify digits.model scans/*.png")]
pub struct Args {
    /// A file from train or from cluster --save
    model: PathBuf,

    /// A table, - for standard input, or images, Parquet parts and folders of them
    #[arg(required = true)]
    data: Vec<PathBuf>,

    /// The file to write, as Parquet if it ends in .parquet [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Copy these columns to the output
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    keep: Vec<String>,

    /// Add the runner-up, the prototypes that voted, and what each column did to the answer
    #[arg(long)]
    explain: bool,

    /// Explain every row's membership in this class, whichever is predicted; implies --explain
    #[arg(long = "for", value_name = "CLASS", allow_hyphen_values = true)]
    class: Option<String>,

    /// Measure explanations against the rows of this file, such as approved applicants; implies --explain
    #[arg(long, value_name = "FILE")]
    background: Option<PathBuf>,

    /// Name the three rows of this file of past cases that the model takes to be most alike
    #[arg(long, value_name = "CASES")]
    similar: Option<PathBuf>,

    /// Predict this class whenever its membership is at least P, in place of the model's own rule
    #[arg(long, value_name = "CLASS=P", value_parser = parse_class_share, allow_hyphen_values = true)]
    threshold: Option<(String, f64)>,

    /// The share of the true amounts that should lie between low and high [default: 0.9]
    #[arg(long, value_name = "P")]
    interval: Option<f64>,

    /// Fail on a missing cell, a new category or an unreadable row, instead of going on
    #[arg(long)]
    strict: bool,

    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(mut args: Args, session: &Session) -> Result<()> {
    args.explain |= args.class.is_some() || args.background.is_some();
    let saved = match (stdin::load_model(&args.model)?, &args.threshold) {
        (Saved::Classifier(model), Some((class, least))) => {
            Saved::Classifier(model.with_threshold(class, *least)?)
        }
        (saved, _) => saved,
    };
    let model = match &saved {
        Saved::Classifier(model) => Some(model),
        Saved::Clustering(_) => None,
    };
    for (option, is_given) in [
        ("--explain", args.explain),
        ("--similar", args.similar.is_some()),
        ("--threshold", args.threshold.is_some()),
    ] {
        let complaint = format!("{option} needs a classifier, and this is a saved clustering");
        require(!is_given || model.is_some(), &complaint)?;
    }
    level(model, args.interval)?;
    let inputs: Vec<_> = args
        .data
        .iter()
        .chain([&args.model])
        .chain(&args.similar)
        .chain(&args.background)
        .map(PathBuf::as_path)
        .collect();
    let mut output = Output::create(args.output.as_deref(), &inputs)?;
    let clash = "--json writes JSON Lines, so -o cannot name a Parquet file";
    require(!(session.json && output.is_parquet()), clash)?;
    let read = args.read.options(remedies::ALL);
    // A file of answers appears only when it is whole, so nothing is gained by answering early.
    let mut pipe = match &args.data[..] {
        [path] if output.is_stream() => Pipe::open(path, &read)?,
        _ => None,
    };
    let read = model.map_or(read.clone(), |_| read.keeping_sparse());
    let (mut reader, schema) = match &mut pipe {
        Some(pipe) => pipe.reader(saved.schema(), &read)?,
        None => Reader::open_for(saved.schema(), &args.data, &read)?,
    };
    let mut explainer = model.filter(|_| args.explain).map(Model::explainer);
    if let Some(class) = &args.class {
        explainer = explainer.map(|it| it.for_class(class)).transpose()?;
    }
    if let Some(path) = &args.background {
        explainer = explainer
            .map(|it| it.against_file(path, &read))
            .transpose()?;
    }
    let carried = carried_fields(&reader, &schema, &args.keep)?;
    let classes = saved.classes();
    let cases = model.zip(args.similar.as_ref());
    let cases = (cases.map(|(model, path)| Cases::open(model, path, &read))).transpose()?;
    let mut trailing = Vec::from_iter(
        explanation_columns(&classes)
            .iter()
            .copied()
            .filter(|_| args.explain),
    );
    trailing.extend((args.explain && session.json).then_some(BASE));
    trailing.extend(cases.as_ref().map(|_| SIMILAR));
    let names = carried.iter().map(|field| &field.name);
    let header = Header::new(
        names,
        if classes.is_empty() { &AMOUNT } else { &ANSWER },
        &classes,
        &trailing,
    );

    let stored = (reader.cells_per_sparse_row()).filter(|_| model.is_some_and(Model::is_sparse));
    let reasons = model.filter(|_| args.explain).map_or(0, |model| {
        2 * stored.unwrap_or(model.features().len()) + classes.len() + 16
    });
    let text = TEXT_COST * (reasons + if session.json { classes.len() + 4 } else { 0 });
    let values_per_row = classes.len() + stored.unwrap_or(saved.encoding().width()) + text;
    let mut totals = Totals::new(classes.len(), schema.features.len());
    let mut drift = model.map(Drift::new);
    let mut table = (!session.json)
        .then(|| header.writer(&output))
        .transpose()?;

    let mut answer = |part: Part, output: &mut Output| {
        let features = &part.features;
        if args.strict {
            saved.encoding().require_complete(features)?;
        }
        let predictions = match args.interval {
            Some(level) => saved.predict(features)?.at_level(level)?,
            None => saved.predict(features)?,
        };
        let explanations = explainer
            .as_ref()
            .map(|it| it.explain(features))
            .transpose()?;
        let similar = (cases.as_ref().map(|it| it.nearest(features, SIMILAR_CASES))).transpose()?;
        drift.iter_mut().try_for_each(|drift| drift.add(features))?;
        let rows = AnswerBatch {
            carried: &part.carried,
            unreadable: &part.unreadable,
            predictions: &predictions,
            explanations: explanations.as_deref(),
            similar: similar.as_deref(),
        };
        match &mut table {
            Some(table) => rows.write(table, output)?,
            None => header.write_json(output, &rows)?,
        }
        totals.add(&predictions, part.unreadable.len());
        Ok(())
    };
    let monitor = pipe
        .as_ref()
        .map_or_else(|| session.monitor(), |_| Monitor::default());
    let (mut faults, is_pipe) = (
        Unreadable::default(),
        pipe.as_ref().is_some_and(Pipe::is_open),
    );
    loop {
        let parts = Parts {
            reader: &reader,
            features: &schema.features,
            carried: &carried,
            values_per_row,
        };
        let visit = |part| answer(part, &mut output);
        match args.strict {
            true => parts.for_each(&monitor, STAGE, visit),
            false => parts.for_each_with_faults(&monitor, STAGE, &mut faults, is_pipe, visit),
        }?;
        output.flush()?;
        let Some(pipe) = pipe.as_mut().filter(|_| is_pipe) else {
            break;
        };
        // The end of a pipe may be days away.
        warn(session, faults.new_warnings());
        if !pipe.advance(&mut reader)? {
            break;
        }
    }
    faults.refuse_if_prevailing()?;
    table.map(|table| table.finish(&mut output)).transpose()?;
    output.commit()?;
    let mut summary = totals.describe(&reader, &classes, saved.encoding().names());
    session.summary(summary.line(
        "Threshold",
        threshold(model.and_then(|it| it.threshold()).as_ref()),
    ));
    let drift = drift.and_then(|drift| drift.warning());
    session.warn(drift.as_slice());
    warn(session, [reader.warnings(), faults.new_warnings()].concat());
    Ok(())
}

fn warn(session: &Session, warnings: Vec<icc_table::Warning>) {
    session.warn(&Vec::from_iter(warnings.into_iter().map(Warning::from)));
}
