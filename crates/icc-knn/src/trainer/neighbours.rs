//! Plain fuzzy k-NN as a model: every training row is a prototype.

use fknn::Classifier;
use icc_kernels::Points;
use icc_validation::Sketch;

use crate::{
    Dataset, Error, Model, Preset, Result, Scaling,
    dataset::Examples,
    encoding::Encoding,
    model::{Parts, Predictor},
};

impl Model {
    /// The fuzzy k-NN of Keller, Gray and Givens (1985) over all rows of `data`, which it keeps.
    /// Their weights play no part, and only a far-out value makes a row unfamiliar.
    ///
    /// # Errors
    /// If `k` is zero or `m` is not above 1.
    pub fn of_all_rows(data: &Dataset, k: usize, m: f64, scaling: Scaling) -> Result<Self> {
        data.require_amounts(false)?;
        let (rows, examples) = (data.rows(), data.examples(None));
        let model = Self::new(Parts {
            schema: data.schema.clone(),
            inputs: data.inputs.clone(),
            classes: data.classes().to_vec(),
            predictor: Predictor::of_all_rows(&examples, k, m, scaling)?,
            decision: None,
            description: None,
            background: None,
            sketch: Some(Sketch::of(data.features())),
            encoded: None,
            shares: vec![1.0 / rows as f32; rows],
            preset: Preset::Paper,
            class_weights: None,
            rows,
            held_out_accuracy: None,
            held_out_rmse: None,
            directions: Vec::new(),
            positive: None,
            margins: Vec::new(),
        });
        model.ok_or(Error::Unusable)
    }
}

impl Predictor {
    pub(crate) fn of_all_rows(
        examples: &Examples<'_>,
        k: usize,
        m: f64,
        scaling: Scaling,
    ) -> Result<Self> {
        let (encoding, points) = examples.encode(scaling)?;
        let classifier = Classifier::new(
            points,
            examples.target.labels.to_vec(),
            examples.class_count(),
        )?;
        Ok(Self::plain(encoding, classifier.with_vote(k, m)?))
    }
}

impl Examples<'_> {
    /// An encoding that is fitted to these rows, and their points.
    pub(crate) fn encode(&self, scaling: Scaling) -> Result<(Encoding, Points)> {
        let encoding = self.plain_encoding(scaling)?;
        let points = encoding.encode(self.features)?.points;
        Ok((encoding, points))
    }
}
