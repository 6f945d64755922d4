//! What `train` and `evaluate` share: their arguments, and the account of what was read.

use std::ops::RangeInclusive;

use icc_knn::{
    ClassWeight, DataOptions, DataSummary, Index, Method, Pca, Preset, Scaling, Trainer,
};
use icc_knn_words::data_facts;

use crate::{
    args::{ColumnArgs, one_of, parse_class_share, parse_counts},
    print::Summary,
    reading::ReadArgs,
    session::Session,
};

/// How a labelled file is read.
#[derive(clap::Args)]
#[command(about = None)]
pub struct DataArgs {
    /// The column of classes [default: the one the file declares, or the only likely one]
    #[arg(long, value_name = "COL")]
    label: Option<String>,

    /// A column of amounts to predict, such as a price or a count, in place of classes
    #[arg(long, value_name = "COL", conflicts_with = "label")]
    target: Option<String>,

    /// The class that directions, a scorecard's points and --by are for [default: the second of two]
    #[arg(long, value_name = "CLASS", allow_hyphen_values = true)]
    pub positive: Option<String>,

    /// A column of row weights: 0 deletes a row and 2 repeats it
    #[arg(long, value_name = "COL")]
    weight: Option<String>,

    /// Hold out rows with the same value of this column together, such as a patient's visits
    #[arg(long, value_name = "COL")]
    group: Option<String>,

    /// Hold out only rows that are later by this column of dates or numbers
    #[arg(long, value_name = "COL")]
    time: Option<String>,

    /// Learn from the words in these columns, beside those that plainly hold text
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    text: Vec<String>,

    /// Hold a per-class sample of at most this many rows [default: 30 million cells, from 100000
    /// to 1000000 rows]
    #[arg(long, value_name = "N")]
    max_rows: Option<usize>,

    #[command(flatten)]
    columns: ColumnArgs,

    #[command(flatten)]
    read: ReadArgs,
}

impl DataArgs {
    pub fn options(self, session: &Session) -> DataOptions {
        DataOptions {
            read: self.read.options(session.terms),
            label: self.label,
            target: self.target,
            features: self.columns.features,
            ignore: self.columns.ignore,
            categorical: self.columns.categorical,
            weight: self.weight,
            group: self.group,
            time: self.time,
            text: self.text,
            max_rows: self.max_rows,
            seed: session.seed,
            monitor: session.monitor(),
            ..DataOptions::default()
        }
    }
}

/// How a model is trained.
#[derive(clap::Args)]
#[command(about = None, next_help_heading = "Training (the preset decides what is left open)")]
pub struct TrainerArgs {
    /// Points and prototypes, a scorecard of points alone, or the algorithm as published in 2002
    #[arg(long, value_name = "NAME", value_parser = one_of(&[Preset::Default, Preset::Scorecard, Preset::Paper]))]
    preset: Option<Preset>,

    /// Never let the answer fall as one of these columns rises
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    increasing: Vec<String>,

    /// Never let it rise as one of these rises
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    decreasing: Vec<String>,

    /// The most prototypes in all
    #[arg(long, value_name = "N")]
    max_prototypes: Option<usize>,

    /// "balanced" to give every class the same weight, or factors such as sick=5,well=1
    #[arg(long, value_name = "WEIGHTS", allow_hyphen_values = true)]
    class_weight: Option<ClassWeight>,

    /// Predict this class whenever its membership is at least P; the memberships stay as they are
    #[arg(long, value_name = "CLASS=P", value_parser = parse_class_share, allow_hyphen_values = true)]
    threshold: Option<(String, f64)>,

    /// Set that threshold so as to find this share of the class's held-out rows
    #[arg(long, value_name = "CLASS=R", value_parser = parse_class_share, allow_hyphen_values = true, conflicts_with = "threshold")]
    recall: Option<(String, f64)>,

    /// How numbers are scaled; robust also pulls in heavy tails
    #[arg(long, value_name = "NAME", value_parser = one_of(&[Scaling::Robust, Scaling::Standard, Scaling::Centred]))]
    scale: Option<Scaling>,

    /// Keep this many principal components, or this share of the variance, such as 0.95
    #[arg(long, value_name = "N|SHARE")]
    pca: Option<Pca>,

    /// The clusterer that finds each class's prototypes
    #[arg(long, value_name = "NAME", value_parser = one_of(&Method::ALL))]
    method: Option<Method>,

    /// The numbers of prototypes to try for each class
    #[arg(long, value_name = "N|A..B", value_parser = parse_counts)]
    clusters: Option<RangeInclusive<usize>>,

    /// The validity index that picks among them, such as icc, xie_beni or silhouette
    #[arg(long, value_name = "NAME")]
    index: Option<Index>,

    /// The clusterer's fuzzifier, above 1
    #[arg(long, value_name = "M")]
    cluster_m: Option<f64>,

    /// The clusterer's starts for each number of prototypes
    #[arg(long, value_name = "N")]
    restarts: Option<usize>,

    /// The numbers of voting neighbours to try, such as 3,5,7
    #[arg(
        short,
        long,
        visible_alias = "k",
        value_name = "LIST",
        value_delimiter = ','
    )]
    k_grid: Option<Vec<usize>>,

    /// The vote's fuzzifiers to try, such as 1.25,1.5,2
    #[arg(
        short,
        long,
        visible_alias = "m",
        value_name = "LIST",
        value_delimiter = ','
    )]
    m_grid: Option<Vec<f64>>,
}

impl TrainerArgs {
    pub fn trainer(self, session: &Session) -> Trainer {
        let trainer = match (self.threshold, self.recall) {
            (Some((class, threshold)), _) => Trainer::new().threshold(class, threshold),
            (_, Some((class, recall))) => Trainer::new().recall(class, recall),
            _ => Trainer::new(),
        };
        trainer
            .preset(self.preset.unwrap_or_default())
            .increasing(self.increasing)
            .decreasing(self.decreasing)
            .max_prototypes(self.max_prototypes)
            .class_weight(self.class_weight)
            .scaling(self.scale)
            .pca(self.pca)
            .method(self.method.unwrap_or_default())
            .clusters(self.clusters)
            .index(self.index.unwrap_or(Index::Icc))
            .cluster_m(self.cluster_m)
            .restarts(self.restarts)
            .k_grid(self.k_grid)
            .m_grid(self.m_grid)
            .seed(session.seed)
            .monitor(session.monitor())
    }
}

/// What was read, taken, skipped and left out.
pub fn describe_data(data: &DataSummary) -> Summary {
    let mut summary = Summary::default();
    summary.line(
        "Read",
        format!("{}: {}", data.source, data.notes.join("; ")),
    );
    for (key, text) in data_facts(data) {
        summary.line(key, text);
    }
    summary
}
