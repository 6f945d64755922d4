//! What a trained classifier holds.

use std::{collections::HashMap, sync::Arc};

use fknn::{Blend, Classifier, Embedding};
use icc_kernels::Points;
use icc_table::{Schema, ValueType, limits};
use icc_validation::Sketch;

use super::{
    AmountScale, Background, Decision, Description, Directed, Doubt, Predictor, Preset,
    ThresholdView,
};
use crate::{Result, encoding::Encoding};

/// What a classifier is made of.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Parts {
    pub schema: Schema,
    pub inputs: Vec<String>,
    /// An amount has none, and its prototypes count as one class.
    pub classes: Vec<String>,
    pub predictor: Predictor,
    pub decision: Option<Decision>,
    /// Models from format 1 have none, and nor does a vote among all rows.
    pub description: Option<Description>,
    /// Models from formats 1 and 2 have none, and nor does a vote among all rows.
    pub background: Option<Background>,
    /// Of the training rows. Models from formats 1 and 2 have none.
    pub sketch: Option<Sketch>,
    /// Only a model from format 1 with a learnt map has these.
    pub encoded: Option<EncodedPrototypes>,
    /// Per prototype, its part of the training rows.
    pub shares: Vec<f32>,
    pub preset: Preset,
    /// Per class, the factor on its rows' weights, if training was given any.
    pub class_weights: Option<Vec<f64>>,
    pub rows: usize,
    pub held_out_accuracy: Option<f64>,
    /// Of an amount.
    pub held_out_rmse: Option<f64>,
    pub directions: Vec<Directed>,
    /// The class that training was told is positive.
    pub positive: Option<usize>,
    /// For each curve of a scorecard that has bands, half the width of the band at each row of its table.
    pub margins: Vec<Vec<f32>>,
}

/// The prototypes as encoded points.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct EncodedPrototypes {
    pub points: Points,
    /// A row is also unfamiliar past this squared distance from all of them.
    pub novelty_limit: f32,
}

/// A trained model of classes or of an amount. [`Trainer`](crate::Trainer) makes one and [`load`](Self::load) reads one.
///
/// A row gets the same answer alone or in any batch, at any number of threads.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub(crate) parts: Parts,
    pub(super) classes: Arc<[String]>,
    /// Each feature's place among the inputs.
    pub(super) slots: Vec<usize>,
    /// The reverse of that.
    pub(super) features_of_inputs: Vec<Option<usize>>,
    /// Measures distances to the [`EncodedPrototypes`].
    pub(super) encoded: Option<Classifier>,
}

impl Model {
    /// Checks that the parts fit together, so that no later call can panic.
    pub(crate) fn new(parts: Parts) -> Option<Self> {
        let Parts {
            schema,
            inputs,
            classes,
            predictor,
            shares,
            ..
        } = &parts;
        let (encoding, classifier) = (&predictor.encoding, predictor.classifier());
        let places: HashMap<_, _> = inputs.iter().zip(0..).collect();
        let slots = encoding
            .names()
            .iter()
            .map(|name| places.get(name).copied());
        let slots: Vec<usize> = slots.collect::<Option<_>>()?;
        let mut features_of_inputs = vec![None; inputs.len()];
        (slots.iter().zip(0..)).for_each(|(&slot, at)| features_of_inputs[slot] = Some(at));
        let is_share = |share: f64| (0.0..=1.001).contains(&share);
        let shape = |points: &Points| (points.rows(), points.columns());
        let undescribed = (parts.description.is_none()).then(|| classifier.prototypes());
        let positions = parts.encoded.as_ref().map(|it| &it.points).or(undescribed);
        let fits = predictor.is_valid()
            && encoding.matches(schema)
            && classes.len() <= limits::CLASSES
            && (parts.description.is_some() || predictor.scale.is_none())
            && classes.is_empty() == predictor.scale.is_some()
            && classifier.class_count() == classes.len().max(1)
            && parts
                .directions
                .iter()
                .all(|it| it.column < encoding.codes().len())
            && parts.positive.is_none_or(|it| it < classes.len())
            && (parts.preset != Preset::Scorecard || predictor.is_scorecard())
            && parts.held_out_rmse.is_none_or(f64::is_finite)
            && (parts.description.iter()).all(|it| it.is_valid(predictor))
            && parts.background.iter().all(|it| it.is_valid(predictor))
            && parts.sketch.iter().all(Sketch::is_valid)
            && positions.is_none_or(|it| shape(it) == (shares.len(), encoding.width()))
            && parts
                .decision
                .is_none_or(|it| it.class < classes.len() && is_share(it.threshold))
            && classifier.classes().len() == shares.len()
            && shares.iter().all(|&share| is_share(share.into()))
            && (parts.class_weights.iter()).all(|it| it.len() == classes.len())
            && parts.held_out_accuracy.is_none_or(is_share);
        let encoded = parts.encoded.as_ref().map(|it| it.points.clone());
        let encoded = encoded.map(|points| Classifier::new(points, vec![0; shares.len()], 1));
        let encoded = encoded.transpose().ok()?;
        let classes = classes.as_slice().into();
        fits.then_some(Self {
            parts,
            classes,
            slots,
            features_of_inputs,
            encoded,
        })
    }

    /// The class names, in the order of the memberships. An amount has none.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// How its answers come into the user's units, if it predicts an amount.
    pub fn amount_scale(&self) -> Option<&AmountScale> {
        self.parts.predictor.scale.as_ref()
    }

    /// The root mean square error of an amount, as training estimated it on held-out rows.
    pub fn held_out_rmse(&self) -> Option<f64> {
        self.parts.held_out_rmse
    }

    /// The name of a prototype's class, which is empty for an amount.
    pub(super) fn class_name(&self, class: u32) -> &str {
        self.classes.get(class as usize).map_or("", String::as_str)
    }

    /// What the class names stand for.
    pub fn label_type(&self) -> ValueType {
        let stored = self
            .schema()
            .label_type
            .filter(|it| it.holds(&self.classes));
        stored.unwrap_or_else(|| ValueType::of(&self.classes))
    }

    /// The columns that the model uses. Sparse ones come last.
    pub fn features(&self) -> &[String] {
        self.encoding().names()
    }

    /// The columns of a row for [`predict_rows`](Self::predict_rows): the features, and in their
    /// old places the columns that were left out only for being constant, or any that were left out
    /// of a table in memory.
    pub fn inputs(&self) -> &[String] {
        &self.parts.inputs
    }

    /// What [`Reader::open_for`](icc_table::Reader::open_for) needs to find the model's columns.
    pub fn schema(&self) -> &Schema {
        &self.parts.schema
    }

    /// How numbers are scaled and categories are listed.
    pub fn encoding(&self) -> &Encoding {
        &self.parts.predictor.encoding
    }

    /// The curves that place a row and give it points. Without them, as in the paper preset, its place is its
    /// [encoded](Encoding::encode) point.
    pub fn embedding(&self) -> Option<&Embedding> {
        self.parts.predictor.embedding.as_ref()
    }

    /// Per prototype, the part of the training rows that it stands for.
    pub fn shares(&self) -> &[f32] {
        &self.parts.shares
    }

    /// The preset that trained the model.
    pub fn preset(&self) -> Preset {
        self.parts.preset
    }

    /// The accuracy, from 0 to 1, that training estimated on held-out rows.
    pub fn held_out_accuracy(&self) -> Option<f64> {
        self.parts.held_out_accuracy
    }

    /// The points and votes that turn the sum of a row's curves into memberships.
    pub fn blend(&self) -> &Blend {
        &self.parts.predictor.blend
    }

    /// What it does about cells that training never had.
    pub fn doubts(&self) -> &[Doubt] {
        &self.parts.predictor.doubts
    }

    /// The leading vote of that blend.
    pub fn classifier(&self) -> &Classifier {
        self.parts.predictor.classifier()
    }

    /// Whether some of its columns are sparse. Such a column costs nothing where it is zero, and is
    /// then no part of an explanation.
    pub fn is_sparse(&self) -> bool {
        self.parts.predictor.is_sparse()
    }

    /// Predicts `class` whenever its membership is at least `threshold`, and otherwise the largest of
    /// the other classes. This replaces any earlier threshold, and leaves the memberships alone.
    ///
    /// # Errors
    /// If the model has no such class, or the threshold is not from 0 to 1.
    pub fn with_threshold(mut self, class: &str, threshold: f64) -> Result<Self> {
        self.parts.decision = Some(Decision::new(self.classes(), class, threshold)?);
        Ok(self)
    }

    /// Predicts the class of largest membership again.
    pub fn without_threshold(mut self) -> Self {
        self.parts.decision = None;
        self
    }

    /// The class that has a threshold, and that threshold.
    pub fn threshold(&self) -> Option<ThresholdView> {
        self.parts.decision.map(|it| it.view(self.classes(), None))
    }
}
