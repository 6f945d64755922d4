//! Rows that stay on other machines, for [`Clusterer::fit_remote`](crate::Clusterer::fit_remote).

use std::fmt::Debug;

use icc_encoding::{Code, Encoding, Form};
use icc_kernels::{Interrupted, Points, Rule, Sums};
use icc_table::{Kind, Schema, Table};
use serde::{Deserialize, Serialize};

use crate::{Result, donors::Donors};

/// Rows in the user's units.
pub trait Remote: Debug + Send + Sync {
    /// Has each machine encode its own rows.
    fn encode(&self, encoder: &Encoder) -> Result<Box<dyn RemotePoints>, Interrupted>;
}

/// The same rows as points.
pub trait RemotePoints: Sync {
    /// The merged results of [`Pass::sums`](icc_kernels::Pass::sums), with powered weights.
    fn sums(&self, centres: &Points, rule: &Rule) -> Result<Sums, Interrupted>;
}

/// What a machine needs to turn its rows into points.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Encoder {
    pub(crate) encoding: Encoding,
    pub(crate) donors: Donors,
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
        let mut encoded = (self.encoding).encode_as(Form::Partial, &*schema.conform(table)?)?;
        if encoded.has_gaps() {
            self.donors.complete(0, &mut encoded.points, &[]);
        }
        let has_value = (0..table.rows())
            .map(|row| !encoded.is_blank(row))
            .collect();
        Ok((encoded.points, has_value))
    }
}
