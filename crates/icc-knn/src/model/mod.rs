//! A trained classifier: what it holds, and how it answers.

mod additive;
mod background;
mod clustering;
mod decision;
mod description;
mod drift;
mod effect;
mod explain;
mod format;
mod inspect;
mod neighbours;
mod predictions;
mod predictor;
mod saved;
mod similar;
mod sparse;
mod typical;

use std::{collections::HashMap, sync::Arc};

use fknn::{CellBlock, Classifier, Embedding, Votes};
use icc_kernels::{Points, Setting};
use icc_table::{Schema, Table, ValueType, limits};
use icc_validation::Sketch;
use nalgebra::{Dim, Matrix, RawStorage};

use self::predictions::PIECE_ROWS;
pub(crate) use self::{
    background::Background,
    decision::Decision,
    description::Description,
    predictions::Voter,
    predictor::{Predictor, linear_embedding, padded},
};
pub use self::{
    clustering::ClusterInspection,
    description::ImportanceBasis,
    drift::Drift,
    effect::EffectPoint,
    explain::{Contribution, Explanation, Value, Vote},
    inspect::{ClassView, ColumnView, CurveView, Inspection, Prototype, ThresholdView},
    predictions::{Flags, Prediction, Predictions},
    saved::Saved,
    similar::{Cases, SimilarCase},
};
use crate::{
    Preset, Result,
    dataset::row_after_row,
    encoding::{Encoding, Form},
};

/// What a classifier is made of.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Parts {
    pub schema: Schema,
    pub inputs: Vec<String>,
    pub classes: Vec<String>,
    pub predictor: Predictor,
    pub decision: Option<Decision>,
    /// Models from format 1 have none, and nor does a vote among all rows.
    pub description: Option<Description>,
    /// Only a model that was trained on dense rows, and saved in format 3, has one.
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
}

/// The prototypes as encoded points.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct EncodedPrototypes {
    pub points: Points,
    /// A row is also unfamiliar past this squared distance from all of them.
    pub novelty_limit: f32,
}

/// A trained classifier. [`Trainer`](crate::Trainer) makes one and [`load`](Self::load) reads one.
///
/// A row gets the same answer alone or in any batch, at any number of threads.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub(crate) parts: Parts,
    classes: Arc<[String]>,
    /// Each feature's place among the inputs.
    slots: Vec<usize>,
    /// The reverse of that.
    features_of_inputs: Vec<Option<usize>>,
    /// Measures distances to the [`EncodedPrototypes`].
    encoded: Option<Classifier>,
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
        let (encoding, classifier) = (&predictor.encoding, &predictor.classifier);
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
            && (1..=limits::CLASSES).contains(&classes.len())
            && classifier.class_count() == classes.len()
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

    /// The class names, in the order of the memberships.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// What the class names stand for.
    pub fn label_type(&self) -> ValueType {
        let stored = self
            .schema()
            .label_type
            .filter(|it| it.holds(&self.classes));
        stored.unwrap_or_else(|| ValueType::of(&self.classes))
    }

    /// The columns that the model uses.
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

    /// The curves that place a row. Without them, as in the paper preset, its place is its
    /// [encoded](Encoding::encode) point.
    pub fn embedding(&self) -> Option<&Embedding> {
        self.parts.predictor.embedding.as_ref()
    }

    /// The place of each row among the prototypes.
    ///
    /// # Errors
    /// As for [`predict`](Self::predict).
    pub fn transform(&self, table: &Table) -> Result<Points> {
        Ok(self.places(table)?.0)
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

    /// The fuzzy k-NN on those places.
    pub fn classifier(&self) -> &Classifier {
        &self.parts.predictor.classifier
    }

    /// Classifies a table. Columns are found by name, as in a file; others are ignored.
    ///
    /// # Errors
    /// If a feature is absent, or a numeric one holds other text.
    pub fn predict(&self, table: &Table) -> Result<Predictions> {
        self.answer(&*self.schema().conform(table)?, &self.classes, &|votes| {
            votes
        })
    }

    /// Classifies numbers given row after row, in the order of [`inputs`](Self::inputs). NaN marks
    /// a missing cell. A few rows stay on the calling thread; many use all threads.
    ///
    /// # Errors
    /// If a feature is categorical, a value is infinite or the last row is incomplete.
    pub fn predict_rows<T: Copy + Into<f64> + Sync>(&self, values: &[T]) -> Result<Predictions> {
        if let Some(values) = self.schema().without_markers(values) {
            return self.predict_rows(&values);
        }
        let length = self.inputs().len();
        let rows = values.len().div_ceil(length);
        let answers = Predictions::in_pieces(&self.classes, rows, &|rows, piece| {
            let values = &values[rows.start * length..values.len().min(rows.end * length)];
            let encoded = self.encoding().encode_slots(
                Form::Cells,
                values,
                length,
                &self.slots,
                rows.start,
            )?;
            let encoded = self.parts.predictor.with_known_blanks(encoded);
            piece.fill(&encoded, 0, &|_| self.vote(encoded.points.block().into()));
            Ok(encoded.columns)
        });
        Ok(answers?.decided(self.parts.decision))
    }

    /// Classifies the rows of a matrix, whose columns are the [`inputs`](Self::inputs).
    ///
    /// # Errors
    /// As for [`predict_rows`](Self::predict_rows), or if it has another number of columns.
    pub fn predict_matrix<T: Copy + Into<f64>, R: Dim, C: Dim>(
        &self,
        matrix: &Matrix<T, R, C, impl RawStorage<T, R, C>>,
    ) -> Result<Predictions> {
        let (found, wanted) = (matrix.ncols(), self.inputs().len());
        Setting::Argument("the number of columns").require(found == wanted, found, wanted)?;
        self.predict_rows(&row_after_row(matrix))
    }

    /// Answers a conformed table among some `classes`, to which `widen` brings the votes.
    pub(crate) fn answer(
        &self,
        table: &Table,
        classes: &Arc<[String]>,
        widen: &(dyn Fn(Votes) -> Votes + Sync),
    ) -> Result<Predictions> {
        let predictor = &self.parts.predictor;
        let answers = if self.must_make_dense(table) {
            Predictions::in_pieces(classes, table.rows(), &|rows, piece| {
                let encoded = predictor.cells(&table.slice(rows))?;
                piece.fill(&encoded, 0, &|_| widen(self.vote(encoded.points.block())));
                Ok(encoded.columns)
            })?
        } else {
            let encoded = predictor.cells(table)?;
            let vote = |rows| widen(self.vote(encoded.points.block().slice(rows)));
            Predictions::of_encoded(classes, &encoded, &vote)
        };
        Ok(answers.decided(self.parts.decision))
    }

    /// The place of each row, and whether it has no value at all.
    fn places(&self, table: &Table) -> Result<(Points, Vec<bool>)> {
        let (table, predictor) = (self.schema().conform(table)?, &self.parts.predictor);
        let place = |table: &Table| {
            let cells = predictor.cells(table)?;
            let blanks = Vec::from_iter((0..table.rows()).map(|row| cells.is_blank(row)));
            Ok((predictor.places(cells.points.block()), blanks))
        };
        if !self.must_make_dense(&table) {
            return place(&table);
        }
        let (mut places, mut blanks) = place(&table.slice(0..0))?;
        for first in (0..table.rows()).step_by(PIECE_ROWS) {
            let piece = place(&table.slice(first..table.rows().min(first + PIECE_ROWS)))?;
            piece.0.iter().for_each(|place| places.push(place));
            blanks.extend(piece.1);
        }
        Ok((places, blanks))
    }

    /// Such a table goes a piece at a time, so that few dense rows exist at once.
    fn must_make_dense(&self, table: &Table) -> bool {
        !self.is_sparse() && (table.columns().iter()).any(|it| it.values.as_sparse().is_some())
    }

    fn vote(&self, cells: CellBlock<'_>) -> Votes {
        let mut votes = self.parts.predictor.votes(cells);
        if let (Some(encoded), Some(stored), CellBlock::Dense(cells)) =
            (&self.encoded, &self.parts.encoded, cells)
        {
            let nearest = encoded.least_distances(self.encoding().points_of_cells(cells).block());
            let marks = votes.unfamiliar.iter_mut().zip(nearest);
            marks.for_each(|(mark, distance)| *mark |= distance > stored.novelty_limit);
        }
        votes
    }
}
