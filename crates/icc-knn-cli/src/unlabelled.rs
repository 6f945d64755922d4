//! Reading a table that has no label, as `cluster` and `score` both do.

use std::path::Path;

use anyhow::Result;
use icc_knn::{
    Scaling, Warning, Warnings,
    cluster::{Data, InputSummary},
};
use icc_table::{Field, Kind, LabelChoice, LeftOut, Reader, Reason, RoleOptions};
use serde::Serialize;

use crate::{
    args::ColumnArgs,
    print::{Summary, count, list},
    reading::ReadArgs,
    remedies,
    session::Session,
};

const NUMBERS_ONLY: &str = "this method takes only numeric columns";
/// The most columns that are profiled beside the features.
const MOST_DESCRIBED: usize = 100;

#[derive(clap::Args)]
#[command(about = None, next_help_heading = "Rows")]
pub struct InputArgs {
    /// standard, robust (which also pulls in heavy tails) or none [default: standard; jwfcm: none]
    #[arg(long, value_name = "HOW")]
    pub scale: Option<Scaling>,

    /// A column of known classes to compare the clusters with
    #[arg(long, value_name = "COL")]
    truth: Option<String>,

    /// A column of row weights: 0 deletes a row and 2 repeats it
    #[arg(long, value_name = "COL")]
    weight: Option<String>,

    #[command(flatten)]
    pub columns: ColumnArgs,

    #[command(flatten)]
    read: ReadArgs,
}

/// What was decided on the way in.
pub struct Reading {
    source: String,
    left_out: Vec<LeftOut>,
    warnings: Warnings,
}

#[derive(Serialize)]
struct Json<'a, T> {
    #[serde(flatten)]
    result: &'a T,
    ignored: Vec<&'a str>,
    warnings: &'a Warnings,
}

impl InputArgs {
    pub fn open(&self, path: &Path) -> Result<Reader> {
        Ok(Reader::open(path, &self.read.options(remedies::ALL))?)
    }

    /// `reserved` names further columns that are not features.
    pub fn load<'a>(
        &self,
        reader: &'a Reader,
        mut reserved: Vec<String>,
        numbers_only: bool,
    ) -> Result<(Data<'a>, Reading)> {
        reserved.extend(self.truth.iter().chain(&self.weight).cloned());
        let options = RoleOptions {
            label: LabelChoice::None,
            features: self.columns.features.clone(),
            ignore: self.columns.ignore.clone(),
            categorical: self.columns.categorical.clone(),
            text: None,
            reserved,
            numbers_only,
        };
        let (roles, mut data) = reader.with_roles(&options, |roles| {
            Data::from_reader(reader, roles.schema.clone())
        })?;
        if let Some(column) = &self.weight {
            data = data.weights_from(reader, &reader.field(column, Kind::Number)?)?;
        }
        if let Some(column) = &self.truth {
            data = data.truth_from(reader, &reader.field(column, Kind::Label)?)?;
        }
        let source = format!(
            "{}: {}",
            reader.name(),
            [reader.notes(), &roles.notes].concat().join("; ")
        );
        let mut warnings = Warnings::new(remedies::ALL);
        warnings.extend(roles.warnings);
        Ok((
            data,
            Reading {
                source,
                left_out: roles.left_out,
                warnings,
            },
        ))
    }

    /// Has the clusters' profiles describe the columns that were left out, other than those that
    /// name rows or have nothing to tell.
    pub fn describe_rest(&self, data: &mut Data<'_>, reader: &Reader, reading: &Reading) {
        let named = |reasons: &[Reason]| {
            let columns = (reading.left_out.iter()).filter(|it| reasons.contains(&it.reason));
            Vec::from_iter(columns.take(MOST_DESCRIBED).map(|it| it.name.clone()))
        };
        let labels = reader.fields(&named(&[Reason::Label]), Kind::Label);
        let (labels, others) = (
            labels.unwrap_or_default(),
            named(&[Reason::Ignored, Reason::NotNumbers]),
        );
        let mut describe = |mut fields: Vec<Field>| {
            fields.extend_from_slice(&labels);
            fields.is_empty() || data.describe_from(reader, fields).is_ok()
        };
        // A column may have been ignored because it cannot be read, and must stop nothing.
        if !self.as_features(reader, &others).is_some_and(&mut describe) {
            let alone = others
                .chunks(1)
                .filter_map(|it| self.as_features(reader, it));
            let is_readable = |fields: &Vec<Field>| reader.batches(fields).all(|it| it.is_ok());
            describe(alone.filter(is_readable).flatten().collect());
        }
    }

    /// Those of the columns `names` that could be features, each with the kind it would have.
    fn as_features(&self, reader: &Reader, names: &[String]) -> Option<Vec<Field>> {
        if names.is_empty() {
            return Some(Vec::new());
        }
        let others = reader
            .column_names()
            .iter()
            .filter(|it| !names.contains(it));
        let roles = reader.roles(&RoleOptions {
            label: LabelChoice::None,
            categorical: self.columns.categorical.clone(),
            reserved: others.cloned().collect(),
            ..RoleOptions::default()
        });
        Some(roles.ok()?.schema.features)
    }
}

impl Reading {
    /// The first lines of a summary.
    pub fn describe(&self, input: &InputSummary) -> Summary {
        let mut rows = count(input.rows, "row");
        if input.skipped_rows > 0 {
            rows += &format!("; skipped {} (blank, or of weight 0)", input.skipped_rows);
        }
        let scaled = match input.scale.as_str() {
            "none" => "unscaled",
            "robust" => "standardised with heavy tails pulled in",
            _ => "standardised",
        };
        let columns = count(input.features.len(), "column");
        let left_out = self
            .left_out
            .iter()
            .map(|column| format!("{} ({})", column.name, column.reason));
        let filled = input
            .features
            .iter()
            .zip(&input.filled_cells)
            .filter(|&(_, &cells)| cells > 0);
        let has_text = self
            .left_out
            .iter()
            .any(|column| column.reason == Reason::NotNumbers);
        let adjusted = |names: &[String], how: &str, undone: &str| match names {
            [] => String::new(),
            _ => format!("{}: {how}; --scale standard {undone} them", list(names)),
        };
        let logs = "measured by logarithms, which show the clusters more clearly";
        let noise = "left out of the distance, as unrelated columns that hid the clusters";
        let mut summary = Summary::default();
        summary
            .line("Read", &self.source)
            .line("Rows", rows)
            .line(
                "Features",
                format!("{columns}, {scaled}: {}", list(&input.features)),
            )
            .line(
                "In logs",
                adjusted(&input.log_features, logs, "does not take"),
            )
            .line("Set aside", adjusted(&input.noise_features, noise, "keeps"))
            .line("Left out", list(left_out))
            .line("", if has_text { NUMBERS_ONLY } else { "" })
            .line(
                "Blank",
                list(filled.map(|(name, &cells)| format!("{} in {name}", count(cells, "cell")))),
            );
        summary
    }

    /// Prints the warnings last, where they are seen, and the JSON if it is wanted.
    pub fn finish(
        mut self,
        session: &Session,
        result: &impl Serialize,
        warnings: impl IntoIterator<Item: Into<Warning>>,
    ) -> Result<()> {
        self.warnings.extend(warnings);
        session.warn(&self.warnings);
        if session.json {
            let ignored = self
                .left_out
                .iter()
                .map(|column| column.name.as_str())
                .collect();
            session.print_json(&Json {
                result,
                ignored,
                warnings: &self.warnings,
            })?;
        }
        Ok(())
    }
}
