//! Format 3, which this version writes.

use icc_format::{record, schema::Schema};

use super::{
    description::Description,
    v2::{Decision, EncodedPrototypes, Predictor, Preset},
};

record!(struct Classifier for crate::model::Parts {
    schema: Schema,
    inputs: Vec<String>,
    classes: Vec<String>,
    predictor: Predictor,
    decision: Option<Decision>,
    description: Option<Description>,
    sketch: Option<Sketch>,
    encoded: Option<EncodedPrototypes>,
    shares: Vec<f32>,
    preset: Preset,
    class_weights: Option<Vec<f64>>,
    rows: usize,
    held_out_accuracy: Option<f64>,
});
record!(struct Sketch for icc_validation::Sketch { sums: Vec<f32>, repeated: f32, checksum: u64 });
