//! A fitted clustering that takes rows in the user's units.

use fcm_core::{Clustering, Method};
use icc_encoding::{Cell, Encoded, Encoding};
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
        rows: Block<'_>,
        is_empty: impl Fn(usize) -> bool,
    ) -> Self {
        let mut memberships = clustering.memberships(rows);
        let empty = Vec::from_iter((0..rows.rows()).map(is_empty));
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
    /// Puts a stored model together again, if its parts fit and are safe to use.
    pub(crate) fn from_parts(
        schema: Schema,
        encoding: Encoding,
        clustering: Clustering,
        sizes: Vec<f64>,
        noise: f64,
    ) -> Option<Self> {
        let fits = encoding.is_valid()
            && clustering.validate().is_ok()
            && clustering.centres().columns() == encoding.width()
            && encoding.matches(&schema)
            && sizes.len() == clustering.clusters()
            && (sizes.iter().chain([&noise])).all(|size| (0.0..f64::INFINITY).contains(size));
        fits.then_some(Self {
            schema,
            encoding,
            clustering,
            sizes,
            noise,
        })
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

    /// Assigns the rows of a table. Columns are found by name, as in a file.
    pub fn assign(&self, table: &Table) -> Result<Assignments> {
        Ok(self.assign_encoded(&self.encoding.encode(&*self.schema.conform(table)?)?))
    }

    /// Assigns numbers given row after row. NaN marks a missing cell.
    pub fn assign_rows<T: Copy + Into<f64> + Sync>(&self, values: &[T]) -> Result<Assignments> {
        if let Some(values) = self.schema.without_markers(values) {
            return self.assign_rows(&values);
        }
        Ok(self.assign_encoded(&self.encoding.encode_rows(values)?))
    }

    /// Rows × clusters: each row's Euclidean distance from each centre, among the scaled columns,
    /// or in the user's units without scaling. Missing cells are filled, as in fitting.
    pub fn distances(&self, table: &Table) -> Result<Vec<f64>> {
        const PIECE_ROWS: usize = 4096;
        let points = self.encoding.encode(&*self.schema.conform(table)?)?.points;
        let pieces: Vec<_> = points.block().chunks(PIECE_ROWS).collect();
        let measure = |rows| squared_distances(rows, self.clustering.centres()).into_values();
        let squares = pieces.into_par_iter().flat_map_iter(measure);
        let distance = |square| f64::from(square).sqrt() * self.encoding.unit();
        Ok(squares.map(distance).collect())
    }

    fn assign_encoded(&self, encoded: &Encoded) -> Assignments {
        Assignments::of(&self.clustering, encoded.points.block(), |row| {
            encoded.is_blank(row)
        })
    }
}
