//! `icc-knn cluster`: divide the rows of a table into clusters.

mod profiles;
mod rows;
mod summary;

use std::{io::Write, ops::RangeInclusive, path::PathBuf};

use anyhow::{Result, bail, ensure};
use icc_knn::cluster::{Clusterer, Criterion, Linkage, Method, WeightSearch};
use icc_table::{carried_fields, has_image_extension};

use crate::{
    args::{one_of, parse_counts},
    failure::{Usage, require},
    print::Summary,
    report::{ReportArgs, place},
    session::Session,
    unlabelled::InputArgs,
};

const EXAMPLES: &str = "\
Examples:
  icc-knn cluster flowers.csv                       try 2 to 10 clusters and keep the best
  icc-knn cluster flowers.csv --clusters 3 -o rows.csv --keep species
  icc-knn cluster points.csv --clusters 2..40 --index silhouette --report points.html
  icc-knn cluster flowers.csv --method gk --clusters 3 --truth species
  icc-knn cluster flowers.csv --save flowers.clusters && icc-knn classify flowers.clusters new.csv";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The table to cluster, or - for standard input
    data: PathBuf,

    /// The clusterer
    #[arg(long, value_name = "NAME", default_value_t = Method::Fcm, value_parser = one_of(&Method::ALL), ignore_case = true)]
    method: Method,

    /// One count, or a range to choose from
    #[arg(long, value_name = "N | A..B", default_value = "2..10", value_parser = parse_counts)]
    clusters: RangeInclusive<usize>,

    /// What chooses the count: auto, or an index such as icc, silhouette, xie_beni, davies_bouldin
    #[arg(long, value_name = "NAME", default_value_t = Criterion::Auto)]
    index: Criterion,

    /// Write each row's cluster and memberships as CSV; - is standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Copy these columns to the output
    #[arg(long, value_name = "COLS", value_delimiter = ',', requires = "output")]
    keep: Vec<String>,

    /// Save the clustering for classify and inspect
    #[arg(long, value_name = "MODEL")]
    save: Option<PathBuf>,

    /// Take pairwise indices and Hopkins on all rows, in quadratic time, not on 5,000
    #[arg(long)]
    exact: bool,

    /// Repeat everything on N sets of uniform points, for a p-value of the index [N: 99]
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "99")]
    null_test: Option<u16>,

    #[command(flatten)]
    report: ReportArgs,

    #[command(flatten)]
    fitting: FittingArgs,

    #[command(flatten)]
    input: InputArgs,
}

#[derive(clap::Args)]
#[command(about = None, next_help_heading = "Fitting")]
struct FittingArgs {
    /// The fuzzifier, above 1 [default: the largest, up to 2, that is safe from collapse]
    #[arg(short, allow_negative_numbers = true)]
    m: Option<f64>,

    /// The most iterations of each stage [default: 300]
    #[arg(long, value_name = "N")]
    max_iter: Option<usize>,

    /// Stop when the centres move less than this share of the spread; 0 runs every iteration
    #[arg(long, value_name = "T", allow_negative_numbers = true)]
    tolerance: Option<f64>,

    /// The starts to try for each count [default: 10]
    #[arg(long, value_name = "N")]
    restarts: Option<usize>,

    /// agglomerative: single, complete, average or ward [default: ward]
    #[arg(long, value_name = "NAME")]
    linkage: Option<Linkage>,

    /// nc: the distance of the noise cluster from every row, after scaling
    #[arg(long, value_name = "D", allow_negative_numbers = true)]
    noise_distance: Option<f64>,

    /// mfcm: a positive factor for each column
    #[arg(long, value_name = "W,…", value_delimiter = ',')]
    column_weights: Option<Vec<f64>>,

    /// jwfcm: find the column weights by the exact formula or a genetic search [default: exact]
    #[arg(long, value_name = "NAME")]
    weight_search: Option<WeightSearch>,

    /// jwfcm: shift columns that are not positive instead of refusing them
    #[arg(long)]
    shift: bool,
}

impl Args {
    fn clusterer(&self, session: &Session) -> Result<Clusterer> {
        let fitting = &self.fitting;
        let method = match (self.method, fitting.linkage) {
            (method, None) => method,
            (Method::Agglomerative(_), Some(linkage)) => Method::Agglomerative(linkage),
            _ => bail!(Usage("--linkage needs --method agglomerative".into())),
        };
        Ok(Clusterer::new(method)
            .clusters(self.clusters.clone())
            .index(self.index)
            .scaling(self.input.scale)
            .m(fitting.m)
            .max_iterations(fitting.max_iter)
            .tolerance(fitting.tolerance)
            .restarts(fitting.restarts)
            .noise_distance(fitting.noise_distance)
            .column_weights(fitting.column_weights.clone())
            .weight_search(fitting.weight_search.unwrap_or_default())
            .shift_to_positive(fitting.shift)
            .exact(self.exact)
            .null_test(self.null_test.unwrap_or(0).into())
            .seed(session.seed)
            .monitor(session.monitor()))
    }
}

pub fn run(args: Args, session: &Session) -> Result<()> {
    let clusterer = args.clusterer(session)?;
    let place = |path: &Option<PathBuf>| path.as_deref().map(place);
    let apart = args.output.is_none() || place(&args.output) != place(&args.save);
    require(apart, "-o and --save must name different files")?;
    let output = session.optional_output(&args.output, &[&args.data])?;
    let save = session.optional_output(&args.save, &[&args.data])?;
    let report = args
        .report
        .open(session, &[&args.data], args.output.iter().chain(&args.save))?;

    let reader = args.input.open(&args.data)?;
    ensure!(
        !has_image_extension(&args.data) || reader.estimated_rows() > 1,
        "{} is one picture, and cluster takes tables. To segment it, make each pixel a row: see \
         \"Segmenting a picture\" in the manual, docs/clustering.md",
        reader.name()
    );
    let numbers_only = args.method == Method::JwFcm;
    let (mut data, reading) = args.input.load(&reader, Vec::new(), numbers_only)?;
    args.input.describe_rest(&mut data, &reader, &reading);
    let carried = carried_fields(&reader, data.schema(), &args.keep)?;
    let analysis = clusterer.analyse(&data)?;
    drop(data);

    let has_other_result = output.is_some() || save.is_some();
    if let Some(mut output) = output {
        rows::write(
            &mut output,
            &reader,
            &analysis.model,
            &carried,
            &session.monitor(),
        )?;
        output.commit()?;
    }
    if let Some(mut save) = save {
        save.write_all(&analysis.model.to_bytes()?)?;
        save.commit()?;
    }
    report.write(|| Ok(icc_knn_report::clustering(&analysis, reader.name())))?;

    let found = &analysis.summary;
    if !session.json {
        let mut lines = reading.describe(&found.input);
        summary::describe(&mut lines, found);
        lines.line("Report", args.report.name());
        if has_other_result {
            session.summary(summary::tables(&mut lines, &analysis));
        } else {
            session.summary(&lines);
            session.print(summary::tables(&mut Summary::default(), &analysis))?;
        }
    }
    reading.finish(session, found, found.findings.iter().cloned())
}
