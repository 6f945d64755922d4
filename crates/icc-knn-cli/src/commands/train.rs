//! `icc-knn train`.

use std::{io::Write, path::PathBuf};

use anyhow::Result;
use icc_knn::{Dataset, Trained, TrainingSummary};
use icc_knn_words::{
    evaluation::figure,
    model::{blend, threshold},
    outcomes::Outcomes,
};

use crate::{
    print::{Summary, classifier, count, number, percent},
    report::ReportArgs,
    session::Session,
    training::{DataArgs, TrainerArgs, describe_data},
};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  icc-knn train iris.csv -o iris.model --report iris.html
  icc-knn train patients.xlsx -o risk.model --label outcome --time admitted --recall sick=0.9
  icc-knn train houses.csv -o prices.model --target price
  icc-knn train scans/ -o digits.model")]
pub struct Args {
    /// A table, a folder with one subfolder of images per class, or - for standard input
    data: PathBuf,

    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,

    #[command(flatten)]
    report: ReportArgs,

    #[command(flatten)]
    reading: DataArgs,

    #[command(flatten)]
    training: TrainerArgs,
}

pub fn run(args: Args, session: &Session) -> Result<()> {
    let mut output = session.output(&args.output, &[&args.data])?;
    let report = args.report.open(session, &[&args.data], [&args.output])?;
    let trainer = args
        .training
        .trainer(session)
        .positive(args.reading.positive.clone());
    let data = Dataset::open(&args.data, &args.reading.options(session))?;
    let Trained { model, summary } = trainer.train(&data)?;
    let bytes = model.to_bytes()?;
    output.write_all(&bytes)?;
    output.commit()?;
    report.write(|| icc_knn_report::training(&model, Some(&summary), Some(&data)))?;

    if session.json {
        session.print_json(&summary)?;
    } else {
        let size = indicatif::DecimalBytes(bytes.len() as u64);
        session.summary(
            describe(&summary)
                .line("Saved", format!("{} ({size})", args.output.display()))
                .line("Report", args.report.name()),
        );
    }
    session.warn(&summary.data.warnings);
    Ok(())
}

fn describe(training: &TrainingSummary) -> Summary {
    let model = classifier(training.prototypes, training.k, training.m, training.preset);
    let mut summary = describe_data(&training.data);
    let rule = threshold(training.threshold.as_ref());
    let outcomes = Outcomes::of_training(training);
    if let Some(all) = training.all_rows {
        let (before, after) = (all.sample_log_loss, all.log_loss);
        let kept = if all.helped { "all rows" } else { "the sample" };
        let loss = training.data.amounts.map_or("log-loss", |_| "loss");
        let change = format!("held-out {loss} went from {before:.3} to {after:.3}");
        summary.line("All rows", format!("{change}; kept the model of {kept}"));
    }
    summary
        .line("Model", model)
        .line("Blend", blend(training.blend.as_ref()))
        .line("Threshold", rule)
        .line("Found", outcomes.finding().unwrap_or_default());
    let basis = |rows: usize, folds: usize, weighted: bool| {
        let rows = count(
            rows,
            if weighted {
                "weighted held-out row"
            } else {
                "held-out row"
            },
        );
        let latest = training.data.time.as_ref().map_or("", |_| "the latest ");
        match folds {
            1 => format!("{latest}{rows}"),
            folds => format!("{latest}{rows} in {folds} folds"),
        }
    };
    if let Some(errors) = training.errors {
        let (scores, basis) = (
            errors.scores,
            basis(errors.rows, errors.folds, errors.weighted),
        );
        let [rmse, mae, width, guess] =
            [scores.rmse, scores.mae, scores.width, errors.rmse_of_mean].map(number);
        summary
            .line(
                "Error",
                format!(
                    "RMSE {rmse}, MAE {mae} and R² {} on {basis}",
                    figure(scores.r2)
                ),
            )
            .line(
                "Baseline",
                format!("RMSE {guess} by always answering the mean"),
            )
            .line(
                "Intervals",
                format!("{width} wide on average, set to hold 90% of those rows"),
            );
        return summary;
    }
    let Some(held_out) = training.held_out else {
        let key = training.data.amounts.map_or("Accuracy", |_| "Error");
        summary.line(key, "unknown: there are too few rows to hold any out");
        return summary;
    };
    let basis = basis(held_out.rows, held_out.folds, held_out.weighted);
    let (accuracy, log_loss) = (percent(held_out.accuracy), held_out.log_loss);
    summary.line(
        "Accuracy",
        format!("{accuracy} on {basis}, log-loss {log_loss:.3}"),
    );
    let guess = percent(held_out.majority);
    summary.line(
        "Baseline",
        format!("{guess} by always naming the commonest class"),
    );
    summary
}
