//! Format 3, which this version writes.

use icc_format::{encoding::Encoding, record, record::Points, schema::Schema};

use super::{
    description::Description,
    v2::{Decision, Embedding, EncodedPrototypes, Preset, Vote},
};

record!(struct Classifier for crate::model::Parts {
    schema: Schema,
    inputs: Vec<String>,
    classes: Vec<String>,
    predictor: Predictor,
    decision: Option<Decision>,
    description: Option<Description>,
    background: Option<Background>,
    sketch: Option<Sketch>,
    encoded: Option<EncodedPrototypes>,
    shares: Vec<f32>,
    preset: Preset,
    class_weights: Option<Vec<f64>>,
    rows: usize,
    held_out_accuracy: Option<f64>,
});
record!(struct Predictor for crate::model::Predictor {
    encoding: Encoding,
    embedding: Option<Embedding>,
    classifier: Vote,
    novelty_limit: f32,
    known_blanks: Vec<usize>,
});
record!(struct Sketch for icc_validation::Sketch { sums: Vec<f32>, repeated: f32, checksum: u64 });
record!(struct Background for crate::model::Background { cells: Points, weights: Vec<f32> });
