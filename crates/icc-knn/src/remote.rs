//! Rows that stay on other machines. Centres go to them, and sums come back.
//!
//! [`Clusterer::fit_remote`](crate::cluster::Clusterer::fit_remote) and
//! [`Trainer::remote`](crate::Trainer::remote) take a [`Remote`] beside a sample in memory. The
//! Python package implements it on Dask.

use std::fmt::Debug;

pub use icc_kernels::{Interrupted, Pass, Rule, Sums, Weighting};
use icc_table::{Kind, Schema, Table};
use serde::{Deserialize, Serialize};

pub use crate::encoding::ColumnTotals;
use crate::{
    Points, Result,
    encoding::{Code, Encoding},
    model::encode_table,
};

/// Rows in the user's units.
pub trait Remote: Debug + Send + Sync {
    /// Has each machine encode its own rows.
    fn encode(&self, encoder: &Encoder) -> Result<Box<dyn RemotePoints>, Interrupted>;
}

/// The same rows as points.
pub trait RemotePoints: Sync {
    /// The merged results of [`Pass::sums`], with powered weights, on the rows of one class. Rows
    /// without classes are all in class 0.
    fn sums(&self, class: usize, centres: &Points, rule: &Rule) -> Result<Sums, Interrupted>;
}

/// What a machine needs to turn its rows into points.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Encoder {
    pub(crate) encoding: Encoding,
    pub(crate) axes: Option<Points>,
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
        let points = match &self.axes {
            Some(axes) => encoded.points.block().mapped(axes.block()),
            None => encoded.points,
        };
        Ok((points, has_value))
    }
}
