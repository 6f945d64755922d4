//! Format 1, which is released and only read.

use serde::Deserialize;

use super::{
    clustering,
    encoding::Encoding,
    record::{Open, Points},
    schema::Schema,
    v2::Preset,
};
use crate::model::Parts;

pub(super) type Clusters = clustering::Clusters<Schema>;

/// A fuzzy k-NN over encoded rows.
#[derive(Deserialize)]
pub(super) struct Classifier {
    schema: Schema,
    inputs: Vec<String>,
    classes: Vec<String>,
    encoding: Encoding,
    /// Encoded, and not yet mapped.
    prototypes: Points,
    prototype_classes: Vec<u32>,
    class_count: usize,
    /// Applied before distances, one row per output. `None` is the identity.
    map: Option<Points>,
    log_weights: Vec<f32>,
    k: usize,
    m: f64,
    /// The least squared distance past which a row is unfamiliar, after the map and before it.
    mapped_reach: f32,
    plain_reach: f32,
    shares: Vec<f32>,
    preset: Preset,
    rows: usize,
    held_out_accuracy: Option<f64>,
}

impl Open<Parts> for Classifier {
    fn open(self) -> Option<Parts> {
        let parameters = fknn::Parameters {
            prototypes: self.prototypes.open()?,
            classes: self.prototype_classes,
            class_count: self.class_count,
            map: self.map.open()?,
            log_weights: self.log_weights,
            k: self.k,
            m: self.m,
        };
        Some(Parts {
            schema: self.schema.open()?,
            inputs: self.inputs,
            classes: self.classes,
            encoding: self.encoding.open()?,
            classifier: parameters.try_into().ok()?,
            reach: fknn::Reach {
                mapped: self.mapped_reach,
                plain: self.plain_reach,
            },
            shares: self.shares,
            preset: self.preset.open()?,
            rows: self.rows,
            held_out_accuracy: self.held_out_accuracy,
        })
    }
}
