//! Format 1, which is released and only read.

use icc_format::{
    encoding::Encoding,
    record::{Open, Points},
    schema::SchemaV1 as Schema,
};
use serde::Deserialize;

use super::v2::Preset;
use crate::model::{EncodedPrototypes, Parts, Predictor, linear_embedding};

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
        let encoding: crate::encoding::Encoding = self.encoding.open()?;
        let encoded: icc_kernels::Points = self.prototypes.open()?;
        let map: Option<icc_kernels::Points> = self.map.open()?;
        let width = encoding.width();
        let fits =
            |map: &icc_kernels::Points| map.columns() == width && (1..=width).contains(&map.rows());
        if encoded.columns() != width || !map.iter().all(fits) {
            return None;
        }
        let (places, embedding, encoded) = match &map {
            Some(map) => (
                encoded.block().mapped(fknn::padded(map).block()),
                Some(linear_embedding(&encoding, map).ok()?),
                Some(EncodedPrototypes {
                    points: encoded,
                    novelty_limit: self.plain_reach,
                }),
            ),
            None => (encoded, None, None),
        };
        let classifier = fknn::Classifier::new(places, self.prototype_classes, self.class_count)
            .and_then(|it| {
                it.with_log_weights(self.log_weights)?
                    .with_vote(self.k, self.m)
            });
        let novelty_limit = match map {
            Some(_) => self.mapped_reach,
            None => self.mapped_reach.min(self.plain_reach),
        };
        Some(Parts {
            schema: self.schema.open()?,
            inputs: self.inputs,
            classes: self.classes,
            predictor: Predictor {
                embedding,
                novelty_limit,
                ..Predictor::plain(encoding, classifier.ok()?)
            },
            decision: None,
            description: None,
            background: None,
            sketch: None,
            encoded,
            shares: self.shares,
            preset: self.preset.open()?,
            class_weights: None,
            rows: self.rows,
            held_out_accuracy: self.held_out_accuracy,
            held_out_rmse: None,
            directions: Vec::new(),
            positive: None,
            margins: Vec::new(),
        })
    }
}
