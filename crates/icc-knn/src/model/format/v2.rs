//! Format 2, which is released and only read. Format 3 shares the records of its parts.

use icc_format::{
    encoding::Encoding,
    record,
    record::{Open, Points, Store},
    schema::SchemaV2 as Schema,
};
use serde::{Deserialize, Serialize};

use super::description::{Distribution, Numbers};
use crate::model::{self, Parts, description::ColumnDescription};

#[derive(Deserialize)]
pub(super) struct Classifier {
    schema: Schema,
    inputs: Vec<String>,
    classes: Vec<String>,
    predictor: Predictor,
    decision: Option<Decision>,
    description: Option<Description>,
    encoded: Option<EncodedPrototypes>,
    shares: Vec<f32>,
    preset: Preset,
    class_weights: Option<Vec<f64>>,
    rows: usize,
    held_out_accuracy: Option<f64>,
}

impl Open<Parts> for Classifier {
    fn open(self) -> Option<Parts> {
        Some(Parts {
            schema: self.schema.open()?,
            inputs: self.inputs,
            classes: self.classes,
            predictor: self.predictor.open()?,
            decision: self.decision.open()?,
            description: self.description.open()?,
            background: None,
            sketch: None,
            encoded: self.encoded.open()?,
            shares: self.shares,
            preset: self.preset.open()?,
            class_weights: self.class_weights,
            rows: self.rows,
            held_out_accuracy: self.held_out_accuracy,
            held_out_rmse: None,
            directions: Vec::new(),
            positive: None,
            margins: Vec::new(),
        })
    }
}

record!(struct Decision for crate::model::Decision { class: usize, threshold: f64 });
record!(struct EncodedPrototypes for crate::model::EncodedPrototypes {
    points: Points,
    novelty_limit: f32,
});
record!(enum Preset for crate::Preset { Default, Paper, Scorecard });

#[derive(Deserialize)]
struct Predictor {
    encoding: Encoding,
    embedding: Option<Embedding>,
    classifier: Vote,
    novelty_limit: f32,
}

impl Open<model::Predictor> for Predictor {
    fn open(self) -> Option<model::Predictor> {
        Some(model::Predictor {
            embedding: self.embedding.open()?,
            novelty_limit: self.novelty_limit,
            ..model::Predictor::plain(self.encoding.open()?, self.classifier.open()?)
        })
    }
}

#[derive(Deserialize)]
struct Description {
    rows: usize,
    importance: Vec<f32>,
    is_held_out: bool,
    purities: Vec<f32>,
    columns: Vec<Column>,
}

impl Open<model::Description> for Description {
    fn open(self) -> Option<model::Description> {
        Some(model::Description {
            rows: self.rows,
            importance: self.importance,
            is_held_out: self.is_held_out,
            purities: self.purities,
            amounts: Vec::new(),
            columns: self.columns.open()?,
        })
    }
}

#[derive(Deserialize)]
struct Column {
    typical: Numbers,
    percents: Vec<u8>,
    distribution: Distribution,
}

impl Open<ColumnDescription> for Column {
    fn open(self) -> Option<ColumnDescription> {
        Some(ColumnDescription {
            typical: self.typical.open()?,
            percents: self.percents,
            distribution: self.distribution.open()?,
            unweighted: None,
        })
    }
}

#[derive(Deserialize)]
struct Embedding {
    columns: usize,
    curves: Vec<Curve>,
    /// In place of the curves.
    sparse_lines: Option<Points>,
}

impl Open<fknn::Embedding> for Embedding {
    fn open(self) -> Option<fknn::Embedding> {
        match self.sparse_lines.open()? {
            Some(lines) => fknn::Embedding::with_sparse(Vec::new(), 0, lines).ok(),
            None => fknn::Embedding::new(self.curves.open()?, self.columns).ok(),
        }
    }
}

/// Its column, its knots unless it is a category's, and its table.
#[derive(Serialize, Deserialize)]
pub struct Curve(usize, Option<Vec<f32>>, Points);

impl Open<fknn::Curve> for Curve {
    fn open(self) -> Option<fknn::Curve> {
        Some(fknn::Curve::from_table(self.0, self.1, self.2.open()?))
    }
}

impl Store<fknn::Curve> for Curve {
    fn store(curve: &fknn::Curve) -> Self {
        let knots = curve.knots().map(<[f32]>::to_vec);
        Self(curve.column, knots, Points::store(curve.table()))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Vote {
    prototypes: Points,
    classes: Vec<u32>,
    class_count: usize,
    log_weights: Vec<f32>,
    k: usize,
    m: f64,
    floor: f32,
}

impl Open<fknn::Classifier> for Vote {
    fn open(self) -> Option<fknn::Classifier> {
        fknn::Classifier::new(self.prototypes.open()?, self.classes, self.class_count)
            .and_then(|it| it.with_log_weights(self.log_weights))
            .and_then(|it| it.with_vote(self.k, self.m)?.with_floor(self.floor))
            .ok()
    }
}

impl Store<fknn::Classifier> for Vote {
    fn store(classifier: &fknn::Classifier) -> Self {
        Self {
            prototypes: Points::store(classifier.prototypes()),
            classes: classifier.classes().to_vec(),
            class_count: classifier.class_count(),
            log_weights: classifier.log_weights().to_vec(),
            k: classifier.k(),
            m: classifier.m(),
            floor: classifier.floor(),
        }
    }
}
