//! A clustering in a classifier's place: the same answers and the same kind of inspection.

use fcm_core::Clustering;
use std::ops::Range;

use fknn::Votes;
use icc_table::Table;
use serde::Serialize;

use super::{ColumnView, Predictions, inspect::column_views};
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

impl ClusterInspection {
    /// Lays the clustering out, with its centres in the user's units.
    pub fn of(model: &ClusterModel) -> Self {
        let clustering = model.clustering();
        Self {
            method: clustering.method().to_string(),
            clusters: clustering.clusters(),
            m: clustering.m(),
            scaling: model.encoding().scaling(),
            columns: column_views(
                model.schema(),
                model.encoding(),
                &model.encoding().per_column(&scatter_shares(model)),
            ),
            centers: model.centers(),
            sizes: model.sizes().to_vec(),
            noise: model.noise(),
            clustering: clustering.clone(),
        }
    }
}

pub(super) fn predict(model: &ClusterModel, table: &Table) -> Result<Predictions> {
    let encoded = model.encode(&*model.schema().conform(table)?)?;
    Ok(predict_encoded(model, &encoded))
}

pub(super) fn predict_rows<T: Copy + Into<f64> + Sync>(
    model: &ClusterModel,
    values: &[T],
) -> Result<Predictions> {
    Ok(predict_encoded(model, &model.encode_rows(values)?))
}

pub(super) fn predict_encoded(model: &ClusterModel, encoded: &Encoded) -> Predictions {
    let vote = |rows: Range<usize>| Votes {
        unfamiliar: vec![false; rows.len()],
        memberships: model.memberships(encoded, rows),
        spreads: Vec::new(),
    };
    let mut predictions = Predictions::of_encoded(&names(model).into(), encoded, &vote);
    if model.clustering().method().marks_noise() {
        predictions.mark_noise(|memberships| model.clustering().label(memberships).is_none());
    }
    predictions
}

pub(super) fn names(model: &ClusterModel) -> Vec<String> {
    (1..=model.clustering().clusters())
        .map(|number| number.to_string())
        .collect()
}

fn scatter_shares(model: &ClusterModel) -> Vec<f32> {
    let centres = model.clustering().centres();
    let total = model.sizes().iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let scatter = |at: usize| {
        let cells = || {
            centres
                .iter()
                .zip(model.sizes())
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
