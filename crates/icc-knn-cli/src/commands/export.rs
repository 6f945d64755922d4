//! `icc-knn export`.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};
use icc_knn::{Model, Saved};
use icc_knn_words::scorecard::write_table;
use icc_table::{Kind, listed};

use crate::{args::level, failure::Usage, print::Summary, session::Session, stdin};

#[derive(clap::Args)]
#[command(after_help = "\
A scorecard can also be written as a table of points (.csv), or as one SQL query (.sql) on a table
named data. Any other name gets an ONNX graph.

The graph has one input per feature, of shape [rows, 1]: doubles for a number or a date (days since
1970), with NaN for a blank, and strings for a category, with \"\" for a blank. Its outputs are label
and probabilities or, for an amount, prediction, low and high.

Examples:
  icc-knn export iris.model -o iris.onnx
  icc-knn export card.model -o card.sql")]
pub struct Args {
    /// A file from train
    model: PathBuf,

    /// The file to write, whose ending chooses its kind
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// The share of the true amounts that should lie between low and high [default: 0.9]
    #[arg(long, value_name = "P")]
    interval: Option<f64>,
}

/// The bytes of a `model` in the form that the ending of a `path` asks for. Any intervals hold this `level`.
///
/// # Errors
/// If the model has no such form.
pub fn exported(model: &Model, path: &Path, level: f64) -> Result<Vec<u8>> {
    let (ending, mut table) = (
        path.extension().map(|it| it.to_ascii_lowercase()),
        Vec::new(),
    );
    Ok(match ending.as_ref().and_then(|it| it.to_str()) {
        Some("sql") => model.sql(level)?.into_bytes(),
        Some("csv") => {
            write_table(&mut table, model, &model.require_scorecard()?).map(|()| table)?
        }
        _ => icc_knn_onnx::to_bytes_at_level(model, level)?,
    })
}

pub fn run(args: Args, session: &Session) -> Result<()> {
    let Saved::Classifier(model) = stdin::load_model(&args.model)? else {
        bail!(Usage(
            "export needs a classifier, and this is a saved clustering".into()
        ));
    };
    let mut output = session.output(&args.output, &[&args.model])?;
    output.write_all(&exported(
        &model,
        &args.output,
        level(Some(&model), args.interval)?,
    )?)?;
    output.commit()?;

    let names = icc_knn_onnx::input_names(&model);
    let inputs = |is_wanted: fn(Kind) -> bool| {
        let all = names.iter().zip(&model.schema().features);
        Vec::from_iter(all.filter_map(|(name, field)| is_wanted(field.kind).then_some(name)))
    };
    let numbers = inputs(|kind| kind == Kind::Number);
    let dates = inputs(|kind| kind == Kind::Date);
    let categories = inputs(|kind| !kind.is_numeric() && kind != Kind::Text);
    let texts = inputs(|kind| kind == Kind::Text);
    if session.json {
        return session.print_json(&serde_json::json!({
            "numbers": numbers,
            "dates": dates,
            "categories": categories,
            "texts": texts,
            "classes": model.classes(),
        }));
    }
    let mut summary = Summary::default();
    summary.line("Numbers", listed(&numbers));
    summary.line("Dates", listed(&dates));
    summary.line("Categories", listed(&categories));
    summary.line("Texts", listed(&texts));
    summary.line("Classes", listed(model.classes()));
    session.summary(&summary);
    Ok(())
}
