//! A clustering in a classifier's place: the same answers and the same kind of inspection.

use fcm_core::Clustering;
use fknn::Votes;
use icc_kernels::Block;
use icc_table::Table;
use serde::Serialize;

use super::{ColumnView, Predictions, encode_table, inspect::column_views};
use crate::{
    Result, Scaling,
    cluster::ClusterModel,
    encoding::{Cell, Encoded},
};

/// The whole of a clustering.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClusterInspection {
    /// The method's name.
    pub method: String,
    /// The number of clusters.
    pub clusters: usize,
    /// The fuzzifier; crisp methods have none.
    pub m: Option<f64>,
    /// How numbers are scaled.
    pub scaling: Scaling,
    /// The columns. A column's importance is its part of the scatter between the centres.
    pub columns: Vec<ColumnView>,
    /// Clusters × columns, in the file's units and category names.
    pub centers: Vec<Vec<Cell>>,
    /// The fitted rows in each cluster, or their weight.
    pub sizes: Vec<f64>,
    /// The fitted rows that were marked as noise, or their weight.
    pub noise: f64,
    /// The encoded centres, and the rule that assigns points to them.
    pub clustering: Clustering,
}

impl ClusterModel {
    /// Assigns a table's rows as [`Model::predict`](crate::Model::predict) classifies them, to
    /// classes named `1`, `2`, …. Only a far-out value makes a row unfamiliar.
    ///
    /// # Errors
    /// If a feature is absent, or a numeric one holds other text.
    pub fn predict(&self, table: &Table) -> Result<Predictions> {
        let encoded = encode_table(self.schema(), self.encoding(), table)?;
        Ok(self.predict_encoded(&encoded))
    }

    /// The same for numbers given row after row. NaN marks a missing cell.
    ///
    /// # Errors
    /// If a feature is categorical, a value is infinite or the last row is incomplete.
    pub fn predict_rows<T: Copy + Into<f64> + Sync>(&self, values: &[T]) -> Result<Predictions> {
        if let Some(values) = self.schema().without_markers(values) {
            return self.predict_rows(&values);
        }
        Ok(self.predict_encoded(&self.encoding().encode_rows(values)?))
    }

    fn predict_encoded(&self, encoded: &Encoded) -> Predictions {
        let vote = |rows: Block<'_>| Votes {
            memberships: self.clustering().memberships(rows),
            unfamiliar: vec![false; rows.rows()],
        };
        let mut predictions = Predictions::of_encoded(&self.cluster_names().into(), encoded, &vote);
        if self.clustering().method().marks_noise() {
            predictions.mark_noise(|memberships| self.clustering().label(memberships).is_none());
        }
        predictions
    }

    /// Lays the clustering out, with its centres in the user's units.
    pub fn inspect(&self) -> ClusterInspection {
        let clustering = self.clustering();
        ClusterInspection {
            method: clustering.method().to_string(),
            clusters: clustering.clusters(),
            m: clustering.m(),
            scaling: self.encoding().scaling(),
            columns: column_views(
                self.schema(),
                self.encoding(),
                &self.encoding().per_column(&self.scatter_shares()),
            ),
            centers: self.centers(),
            sizes: self.sizes().to_vec(),
            noise: self.noise(),
            clustering: clustering.clone(),
        }
    }

    pub(super) fn cluster_names(&self) -> Vec<String> {
        (1..=self.clustering().clusters())
            .map(|number| number.to_string())
            .collect()
    }

    fn scatter_shares(&self) -> Vec<f32> {
        let centres = self.clustering().centres();
        let total = self.sizes().iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let scatter = |at: usize| {
            let cells = || {
                centres
                    .iter()
                    .zip(self.sizes())
                    .map(|(centre, size)| (f64::from(centre[at]), size / total))
            };
            let mean: f64 = cells().map(|(value, share)| share * value).sum();
            cells()
                .map(|(value, share)| share * (value - mean).powi(2))
                .sum()
        };
        let scatters: Vec<f64> = (0..centres.columns()).map(scatter).collect();
        let all = scatters.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        scatters
            .iter()
            .map(|scatter| (scatter / all) as f32)
            .collect()
    }
}
