//! Reading a table that has no label, as `cluster` and `score` both do.

use anyhow::Result;
use icc_knn::{
    Scaling,
    cluster::{Census, Data},
};
use icc_table::{Kind, LabelChoice, LeftOut, ReadOptions, Reader, Reason, RoleOptions};
use serde::Serialize;

use crate::{
    args::ColumnArgs,
    print::{Summary, count, list},
    session::Session,
};

const NUMBERS_ONLY: &str = "only numeric columns are used, unless --features names others";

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
    pub read: ReadOptions,
}

/// What was decided on the way in.
pub struct Reading {
    source: String,
    left_out: Vec<LeftOut>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Json<'a, T> {
    #[serde(flatten)]
    result: &'a T,
    ignored: Vec<&'a str>,
    warnings: &'a [String],
}

impl InputArgs {
    /// `reserved` names further columns that are not features.
    pub fn load<'a>(
        &self,
        reader: &'a Reader,
        mut reserved: Vec<String>,
    ) -> Result<(Data<'a>, Reading)> {
        reserved.extend(self.truth.iter().chain(&self.weight).cloned());
        let roles = reader.roles(&RoleOptions {
            label: LabelChoice::None,
            features: self.columns.features.clone(),
            ignore: self.columns.ignore.clone(),
            categorical: self.columns.categorical.clone(),
            reserved,
            numbers_only: true,
        })?;
        let mut data = Data::from_reader(reader, roles.schema)?;
        if let Some(column) = &self.weight {
            data = data.weights_from(reader, &reader.field(column, Kind::Number)?)?;
        }
        if let Some(column) = &self.truth {
            data = data.truth_from(reader, &reader.field(column, Kind::Label)?)?;
        }
        let source = format!("{}: {}", reader.name(), reader.notes().join("; "));
        Ok((
            data,
            Reading {
                source,
                left_out: roles.left_out,
                warnings: roles.warnings,
            },
        ))
    }
}

impl Reading {
    /// The first lines of a summary.
    pub fn describe(&self, census: &Census) -> Summary {
        let mut rows = count(census.rows, "row");
        if census.skipped_rows > 0 {
            rows += &format!("; skipped {} (blank, or of weight 0)", census.skipped_rows);
        }
        let scaled = match census.scale.as_str() {
            "none" => "unscaled",
            "robust" => "standardised with heavy tails pulled in",
            _ => "standardised",
        };
        let columns = count(census.features.len(), "column");
        let left_out = self
            .left_out
            .iter()
            .map(|column| format!("{} ({})", column.name, column.reason));
        let filled = census
            .features
            .iter()
            .zip(&census.filled_cells)
            .filter(|&(_, &cells)| cells > 0);
        let has_text = self
            .left_out
            .iter()
            .any(|column| column.reason == Reason::NotNumbers);
        let mut summary = Summary::new();
        summary
            .line("Read", &self.source)
            .line("Rows", rows)
            .line(
                "Features",
                format!("{columns}, {scaled}: {}", list(&census.features)),
            )
            .line("Left out", list(left_out))
            .line("", if has_text { NUMBERS_ONLY } else { "" })
            .line(
                "Filled",
                list(filled.map(|(name, &cells)| format!("{} in {name}", count(cells, "cell")))),
            );
        summary
    }

    /// Prints the warnings last, where they are seen, and the JSON if it is wanted.
    pub fn finish(
        mut self,
        session: &Session,
        result: &impl Serialize,
        warnings: impl IntoIterator<Item = String>,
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
