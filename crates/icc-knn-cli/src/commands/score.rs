//! `icc-knn score`: rate a partition that was made elsewhere.

use std::path::PathBuf;

use anyhow::Result;
use icc_knn::{
    Warning,
    cluster::{Direction, Given, Index, Rater, Rating},
};
use icc_knn_words::clustering::null_line;
use icc_table::Kind;

use crate::{
    print::{
        Grid, Summary,
        indices::{agreement_grid, sample_line, value},
        number,
    },
    session::Session,
    unlabelled::InputArgs,
};

const EXAMPLES: &str = "\
Examples:
  icc-knn score rows.csv --partition cluster
  icc-knn score rows.csv --partition cluster --truth species --null-test
  icc-knn score rows.csv --memberships u1,u2,u3 --index xie_beni,partition_coefficient";

const MOST_CLUSTERS: usize = 15;
const SAMPLE_ROWS: usize = 100_000;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The table with the rows and their clusters, or - for standard input
    data: PathBuf,

    /// The column that names each row's cluster; a blank leaves the row out
    #[arg(long, value_name = "COL", required_unless_present = "memberships")]
    partition: Option<String>,

    /// A fuzzy partition: one column of memberships for each cluster
    #[arg(
        long,
        value_name = "COLS",
        value_delimiter = ',',
        conflicts_with = "partition"
    )]
    memberships: Vec<String>,

    /// Only these indices; the pairwise ones take most of the time [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    index: Vec<Index>,

    /// Take pairwise indices on all rows, in quadratic time, not on 100,000
    #[arg(long)]
    exact: bool,

    /// The fuzzifier of the memberships, for xie_beni [default: 2]
    #[arg(short, allow_negative_numbers = true, conflicts_with = "partition")]
    m: Option<f64>,

    /// Shuffle the known classes N times, for p-values of the external indices [N: 99]
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "99", requires = "truth")]
    null_test: Option<u16>,

    #[command(flatten)]
    input: InputArgs,
}

pub fn run(mut args: Args, session: &Session) -> Result<()> {
    let reader = args.input.open(&args.data)?;
    let (given, reserved) = match &args.partition {
        Some(column) => (
            Given::labels_from(&reader, &reader.field(column, Kind::Label)?)?,
            vec![column.clone()],
        ),
        None => {
            let memberships = reader.read(&reader.fields(&args.memberships, Kind::Number)?)?;
            (Given::memberships(&memberships)?, args.memberships.clone())
        }
    };
    if args.input.columns.features.is_empty() {
        args.input
            .columns
            .ignore
            .extend(own_output(reader.column_names()));
    }
    let (data, reading) = args.input.load(&reader, reserved, false)?;
    let rater = Rater {
        scaling: args.input.scale,
        indices: args.index.clone(),
        m: args.m,
        null_sets: args.null_test.unwrap_or(0).into(),
        sample_rows: (!args.exact).then_some(SAMPLE_ROWS),
        seed: session.seed,
        monitor: session.monitor(),
    };
    let rating = rater.rate(&data, &given)?;
    if !session.json {
        let sample = sample_line(rating.sampled_rows);
        session.summary(reading.describe(&rating.input).line("Sample", sample));
        // Indices of fuzziness say the same of every crisp partition.
        session.print(&tables(
            &rating,
            args.partition.is_some() && args.index.is_empty(),
        ))?;
    }
    let lone = rating.sizes.iter().filter(|&&size| size > 0.0).count() < 2;
    reading.finish(session, &rating, lone.then_some(Warning::OneCluster))
}

/// The columns that `cluster -o` adds. As features, they would flatter the partition.
fn own_output(names: &[String]) -> Vec<String> {
    let is_membership = |name: &str| {
        name.strip_prefix("membership_")
            .is_some_and(|rest| rest.parse::<u32>().is_ok())
    };
    if !names.iter().any(|name| name == "membership_1") {
        return Vec::new();
    }
    names
        .iter()
        .filter(|name| *name == "cluster" || is_membership(name))
        .cloned()
        .collect()
}

fn tables(rating: &Rating, hide_fuzziness: bool) -> Summary {
    let mut indices = Grid::new(["index", "value", "best"]);
    for (index, score) in rating
        .indices
        .iter()
        .filter(|(index, _)| !(hide_fuzziness && index.needs_memberships()))
    {
        let best = match index.direction() {
            Direction::Max => "high",
            Direction::Min => "low",
        };
        indices.row([index.name(), &value(score), best]);
    }
    let mut clusters = Grid::new(["cluster", "rows", "silhouette"]).most_rows(MOST_CLUSTERS);
    for ((name, &size), &silhouette) in rating
        .names
        .iter()
        .zip(&rating.sizes)
        .zip(&rating.silhouettes)
    {
        clusters.row([name, &number(size), &value(silhouette)]);
    }
    let mut summary = Summary::default();
    summary.table(indices).table(clusters);
    if let Some(truth) = &rating.truth {
        summary.table(agreement_grid(truth, &rating.names));
    }
    for test in &rating.null_tests {
        summary.line("Null test", null_line(test, "shuffle"));
    }
    summary
}
