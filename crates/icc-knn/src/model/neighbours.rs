//! Plain fuzzy k-NN as a model: every training row is a prototype.

use fknn::Classifier;

use super::{Model, Parts, Predictor};
use crate::{Dataset, Error, Preset, Result, Scaling, encoding::Encoding};

impl Model {
    /// The fuzzy k-NN of Keller, Gray and Givens (1985) over all rows of `data`, which it keeps.
    /// Their weights play no part, and only a far-out value makes a row unfamiliar.
    ///
    /// # Errors
    /// If `k` is zero or `m` is not above 1.
    pub fn of_all_rows(data: &Dataset, k: usize, m: f64, scaling: Scaling) -> Result<Self> {
        let (features, rows) = (data.features(), data.rows());
        let encoding = Encoding::of(features, None, scaling)?;
        let points = encoding.encode(features)?.points;
        let classifier = Classifier::new(points, data.labels().to_vec(), data.classes().len())?;
        let model = Self::new(Parts {
            schema: data.schema.clone(),
            inputs: data.inputs.clone(),
            classes: data.classes().to_vec(),
            predictor: Predictor::plain(encoding, classifier.with_vote(k, m)?),
            decision: None,
            description: None,
            encoded: None,
            shares: vec![1.0 / rows as f32; rows],
            preset: Preset::Paper,
            class_weights: None,
            rows,
            held_out_accuracy: None,
        });
        model.ok_or(Error::Unusable)
    }
}
