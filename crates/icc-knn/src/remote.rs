//! Rows that stay on other machines. Parameters go to them, and sums or parameters come back.
//!
//! [`Clusterer::fit_remote`](crate::cluster::Clusterer::fit_remote) takes a [`Remote`] beside a
//! sample in memory, and [`Dataset::sample_of`](crate::Dataset::sample_of) takes [`Partitions`].
//! The Python package implements both on Dask.

use std::fmt::Debug;

pub use fknn::Parameters;
pub use icc_kernels::{Interrupted, Pass, Rule, Sums, Weighting};
use icc_table::{Kind, Schema, Table};
use serde::{Deserialize, Serialize};

use crate::{
    Points, Result,
    encoding::{Code, Encoding},
    model::encode_table,
};
pub use crate::{
    encoding::ColumnTotals,
    learn::partitions::{Job, Layout, Partitions, Recorder, Records},
};

/// Rows in the user's units.
pub trait Remote: Debug + Send + Sync {
    /// Has each machine encode its own rows.
    fn encode(&self, encoder: &Encoder) -> Result<Box<dyn RemotePoints>, Interrupted>;
}

/// The same rows as points.
pub trait RemotePoints: Sync {
    /// The merged results of [`Pass::sums`], with powered weights.
    fn sums(&self, centres: &Points, rule: &Rule) -> Result<Sums, Interrupted>;
}

/// What a machine needs to turn its rows into points.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Encoder {
    pub(crate) encoding: Encoding,
}

impl Encoder {
    /// The points of a table's rows, and whether each row has any value.
    ///
    /// # Errors
    /// If the table lacks a column of the sample.
    pub fn encode(&self, table: &Table) -> Result<(Points, Vec<bool>)> {
        let kind = |code: &Code| match code {
            Code::Number(_) => Kind::Number,
            Code::Category(_) => Kind::Category,
        };
        let names = self.encoding.names().iter().map(String::as_str);
        let schema = Schema::of_kinds(names.zip(self.encoding.codes().iter().map(kind)));
        let encoded = encode_table(&schema, &self.encoding, table)?;
        let has_value = (0..table.rows())
            .map(|row| !encoded.is_blank(row))
            .collect();
        Ok((encoded.points, has_value))
    }
}
