//! `icc-knn classify`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use icc_knn::{Predictions, Saved, carried_fields, encoding::CellCounts};
use icc_table::{Output, ReadOptions, Reader};

use crate::{
    answers::{Layout, Rows},
    failure::Usage,
    parts::Parts,
    print::{Summary, count, tally},
    session::Session,
};

/// What a row's explanation or line of JSON takes in memory, per class or voter, counted in values.
const TEXT_COST: usize = 10;

#[derive(clap::Args)]
#[command(after_help = "\
Writes one row per input row: the identifier, the kept columns, prediction, confidence, flag and
membership_<class>. Flags: ambiguous (a close call), unfamiliar (unlike the training rows),
incomplete (a cell was filled in).

Examples:
  icc-knn classify iris.model new.csv -o answers.csv
  icc-knn classify risk.model today.csv --keep name,ward --explain
  icc-knn classify digits.model scans/*.png")]
pub struct Args {
    /// A file from train or from cluster --save
    model: PathBuf,

    /// A table, - for standard input, or images, Parquet parts and folders of them
    #[arg(required = true)]
    data: Vec<PathBuf>,

    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Copy these columns to the output
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    keep: Vec<String>,

    /// Add the runner-up, the prototypes that voted, and the columns that most favour the answer
    #[arg(long)]
    explain: bool,

    /// Fail on a missing cell or a new category, instead of answering from the other cells
    #[arg(long)]
    strict: bool,

    #[command(flatten)]
    read: ReadOptions,
}

pub fn run(args: Args, session: &Session) -> Result<()> {
    let saved = Saved::load(&args.model)?;
    let explainer = match &saved {
        _ if !args.explain => None,
        Saved::Classifier(model) => Some(model),
        Saved::Clustering(_) => bail!(Usage(
            "--explain needs a classifier, and this is a saved clustering"
        )),
    };
    let inputs: Vec<_> = args
        .data
        .iter()
        .chain([&args.model])
        .map(PathBuf::as_path)
        .collect();
    let mut output = Output::create(args.output.as_deref(), &inputs)?;
    let (reader, schema) = Reader::open_for(saved.schema(), &args.data, &args.read)?;
    let carried = carried_fields(&reader, &schema, &args.keep)?;
    let classes = saved.classes();
    let layout = Layout::new(
        carried.iter().map(|field| &field.name),
        &[],
        &classes,
        args.explain,
    );

    let voters = explainer.map_or(0, |model| model.classifier().k());
    let text = TEXT_COST * (voters + if session.json { classes.len() + 4 } else { 0 });
    let parts = Parts {
        reader: &reader,
        features: &schema.features,
        carried: &carried,
        values_per_row: classes.len() + saved.encoding().width() + text,
    };
    let mut totals = Totals::new(classes.len(), schema.features.len());
    // The header waits, so that a file that is refused from its first rows leaves none behind.
    let mut header = (!session.json).then_some(&layout.header);
    let mut start =
        |output: &mut Output| header.take().map_or(Ok(()), |header| header.write(output));

    parts.for_each(&session.monitor(), "classifying", |features, carried| {
        if args.strict {
            saved.encoding().require_complete(features)?;
        }
        let predictions = saved.predict(features)?;
        let explanations = explainer.map(|model| model.explain(features)).transpose()?;
        let rows = Rows {
            carried,
            predictions: &predictions,
            explanations: explanations.as_deref(),
        };
        start(&mut output)?;
        match session.json {
            true => layout.write_json(&mut output, &rows)?,
            false => rows.write_csv(&mut output)?,
        }
        totals.add(&predictions);
        Ok(())
    })?;
    start(&mut output)?;
    output.commit()?;
    session.summary(&totals.describe(&reader, &classes, saved.encoding().names()));
    Ok(())
}

#[derive(Default)]
struct Totals {
    rows: usize,
    by_class: Vec<usize>,
    noise: usize,
    unanswered: usize,
    ambiguous: usize,
    unfamiliar: usize,
    incomplete: usize,
    cells: Vec<CellCounts>,
}

impl Totals {
    fn new(classes: usize, features: usize) -> Self {
        Self {
            by_class: vec![0; classes],
            cells: vec![CellCounts::default(); features],
            ..Self::default()
        }
    }

    fn add(&mut self, predictions: &Predictions) {
        self.rows += predictions.len();
        CellCounts::add_all(&mut self.cells, predictions.cells());
        for answer in predictions.iter() {
            match answer.class {
                None => self.unanswered += 1,
                Some(class) if class == predictions.classes()[answer.index] => {
                    self.by_class[answer.index] += 1
                }
                Some(_) => self.noise += 1,
            }
            self.ambiguous += usize::from(answer.flags.ambiguous);
            self.unfamiliar += usize::from(answer.flags.unfamiliar);
            self.incomplete += usize::from(answer.flags.incomplete);
        }
    }

    fn describe(&self, reader: &Reader, classes: &[String], features: &[String]) -> Summary {
        let Self {
            ambiguous,
            unfamiliar,
            incomplete,
            ..
        } = self;
        let columns =
            |count: fn(&CellCounts) -> usize| tally(features, self.cells.iter().map(count));
        let mut summary = Summary::new();
        summary.line(
            "Read",
            format!("{} of {}", count(self.rows, "row"), reader.name()),
        );
        summary.line(
            "Notes",
            reader.notes().get(1..).unwrap_or_default().join("; "),
        );
        summary.line("Predicted", tally(classes, self.by_class.iter().copied()));
        if self.noise > 0 {
            summary.line("Noise", count(self.noise, "row"));
        }
        if self.unanswered > 0 {
            summary.line(
                "No answer",
                format!("{} with no values", count(self.unanswered, "row")),
            );
        }
        summary.line(
            "Flags",
            format!("{ambiguous} ambiguous, {unfamiliar} unfamiliar, {incomplete} incomplete"),
        );
        summary.line("Missing", columns(|cells| cells.missing));
        summary.line("New category", columns(|cells| cells.unseen));
        summary.line("Far out", columns(|cells| cells.far));
        summary
    }
}
