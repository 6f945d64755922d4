//! A fitted clustering that takes rows in the user's units.

use std::ops::Range;

use fcm_core::{Clustering, Method};
use icc_encoding::{Cell, Encoded, Encoding, Form};
use icc_kernels::{Block, Points};
use icc_table::{Schema, Table};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Result, count::squared_distances};

/// Clusters, with the encoding of the columns they were found in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClusterModel {
    pub(crate) schema: Schema,
    pub(crate) encoding: Encoding,
    pub(crate) clustering: Clustering,
    pub(crate) sizes: Vec<f64>,
    pub(crate) noise: f64,
    /// Whether a blank counts as its column's median, as in models of formats 1 and 2.
    pub(crate) fills_blanks: bool,
}

/// The clusters of some rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Assignments {
    /// Rows × clusters. They sum to one, except under the possibilistic and noise methods.
    pub memberships: Points,
    /// Each row's cluster; `None` for noise and for a row with no values.
    pub labels: Vec<Option<usize>>,
    /// Whether each row had no values. Its memberships are then NaN.
    pub empty: Vec<bool>,
}

impl Assignments {
    pub(crate) fn of(
        clustering: &Clustering,
        mut memberships: Points,
        is_empty: impl Fn(usize) -> bool,
    ) -> Self {
        let empty = Vec::from_iter((0..memberships.rows()).map(is_empty));
        let label = |(shares, &empty): (&mut [f32], &bool)| {
            if empty {
                shares.fill(f32::NAN);
                return None;
            }
            clustering.label(shares)
        };
        let rows = memberships
            .values_mut()
            .par_chunks_mut(clustering.clusters());
        let labels = rows.zip(&empty).with_min_len(4096).map(label).collect();
        Self {
            memberships,
            labels,
            empty,
        }
    }
}

impl ClusterModel {
    /// Whether the parts of a stored model fit together and are safe to use.
    pub(crate) fn is_valid(&self) -> bool {
        let mut sizes = self.sizes.iter().chain([&self.noise]);
        self.encoding.is_valid()
            && self.clustering.validate().is_ok()
            && self.clustering.centres().columns() == self.encoding.width()
            && self.encoding.matches(&self.schema)
            && self.sizes.len() == self.clustering.clusters()
            && sizes.all(|size| (0.0..f64::INFINITY).contains(size))
    }

    /// The columns that were clustered, by which those of another file are found.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// How rows become points.
    pub fn encoding(&self) -> &Encoding {
        &self.encoding
    }

    /// The clusters, among encoded points.
    pub fn clustering(&self) -> &Clustering {
        &self.clustering
    }

    /// The fitted rows in each cluster, or their weight.
    pub fn sizes(&self) -> &[f64] {
        &self.sizes
    }

    /// The fitted rows that were marked as noise, or their weight.
    pub fn noise(&self) -> f64 {
        self.noise
    }

    /// Each cluster's centre in the user's units and category names.
    pub fn centers(&self) -> Vec<Vec<Cell>> {
        self.clustering
            .centres()
            .iter()
            .map(|centre| self.encoding.decode(centre))
            .collect()
    }

    /// The method's objective on the scaled columns, or in the user's units without scaling.
    pub fn objective(&self) -> f64 {
        self.objective_of(&self.clustering)
    }

    /// The same for another fit to the same rows.
    pub(crate) fn objective_of(&self, fit: &Clustering) -> f64 {
        let (objective, unit) = (fit.objective(), self.encoding.unit());
        match fit.method() {
            Method::MFcm => objective,
            Method::JwFcm => objective * unit,
            // A sum of the logarithms of volumes.
            Method::Gg => {
                let weight: f64 = self.sizes.iter().sum();
                objective + weight * self.encoding.width() as f64 * unit.ln()
            }
            _ => objective * unit * unit,
        }
    }

    /// Assigns the rows of a table. Columns are found by name, as in a file. A row with missing
    /// cells is measured by the others.
    pub fn assign(&self, table: &Table) -> Result<Assignments> {
        Ok(self.assign_encoded(&self.encode(&*self.schema.conform(table)?)?))
    }

    /// Assigns numbers given row after row. NaN marks a missing cell.
    pub fn assign_rows<T: Copy + Into<f64> + Sync>(&self, values: &[T]) -> Result<Assignments> {
        Ok(self.assign_encoded(&self.encode_rows(values)?))
    }

    /// Rows × clusters: each row's Euclidean distance from each centre, among the scaled columns
    /// that it has, or in the user's units without scaling. A row with no values counts as the
    /// columns' medians.
    pub fn distances(&self, table: &Table) -> Result<Vec<f64>> {
        const PIECE_ROWS: usize = 4096;
        let mut encoded = self.encode(&*self.schema.conform(table)?)?;
        let blank = Vec::from_iter((0..encoded.gaps.len()).filter(|&row| encoded.is_blank(row)));
        let cells = vec![f32::NAN; self.encoding.codes().len()];
        let medians = (self.encoding).points_of_cells(Block::new(&cells, cells.len()));
        for row in blank {
            encoded
                .points
                .row_mut(row)
                .copy_from_slice(medians.values());
        }
        let pieces: Vec<_> = encoded.points.block().chunks(PIECE_ROWS).collect();
        let measure = |rows| squared_distances(rows, self.clustering.centres()).into_values();
        let squares = pieces.into_par_iter().flat_map_iter(measure);
        let distance = |square| f64::from(square).sqrt() * self.encoding.unit();
        Ok(squares.map(distance).collect())
    }

    /// Encodes a table that the schema has conformed, for [`memberships`](Self::memberships).
    #[doc(hidden)]
    pub fn encode(&self, table: &Table) -> Result<Encoded> {
        Ok(self.encoding.encode_as(self.form(), table)?)
    }

    /// The same for numbers given row after row.
    #[doc(hidden)]
    pub fn encode_rows<T: Copy + Into<f64> + Sync>(&self, values: &[T]) -> Result<Encoded> {
        if let Some(values) = self.schema.without_markers(values) {
            return self.encode_rows(&values);
        }
        let slots = Vec::from_iter(0..self.encoding.codes().len());
        Ok((self.encoding).encode_slots(self.form(), values, slots.len(), &slots, 0)?)
    }

    /// The memberships of some encoded rows.
    #[doc(hidden)]
    pub fn memberships(&self, encoded: &Encoded, rows: Range<usize>) -> Points {
        let rows = encoded.points.block().slice(rows);
        match encoded.has_gaps() {
            true => self.clustering.partial_memberships(rows),
            false => self.clustering.memberships(rows),
        }
    }

    fn form(&self) -> Form {
        if self.fills_blanks {
            Form::Points
        } else {
            Form::Partial
        }
    }

    fn assign_encoded(&self, encoded: &Encoded) -> Assignments {
        let memberships = self.memberships(encoded, 0..encoded.gaps.len());
        Assignments::of(&self.clustering, memberships, |row| encoded.is_blank(row))
    }
}
