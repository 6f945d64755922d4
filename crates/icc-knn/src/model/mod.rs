//! A trained classifier: what it holds, and how it answers.

mod clustering;
mod explain;
mod format;
mod inspect;
mod neighbours;
mod predictions;
mod saved;

use std::{collections::HashMap, sync::Arc};

use fknn::{Classifier, Reach};
use icc_kernels::Block;
use icc_table::{Kind, Reader, Schema, Table, limits};
use nalgebra::{Dim, Matrix, RawStorage};

pub(crate) use self::predictions::Voter;
pub use self::{
    clustering::ClusterInspection,
    explain::{Evidence, Explanation, Vote},
    format::{FORMAT_VERSION, FileFault},
    inspect::{ColumnView, Inspection, Prototype},
    predictions::{Flags, Prediction, Predictions},
    saved::Saved,
};
use crate::{
    Preset, Result,
    dataset::row_after_row,
    encoding::{Code, Encoded, Encoding},
};

/// What a classifier is made of.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Parts {
    pub schema: Schema,
    pub inputs: Vec<String>,
    pub classes: Vec<String>,
    pub encoding: Encoding,
    pub classifier: Classifier,
    pub reach: Reach,
    /// Per prototype, its part of the training rows.
    pub shares: Vec<f32>,
    pub preset: Preset,
    pub rows: usize,
    pub held_out_accuracy: Option<f64>,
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
}

impl Model {
    /// Checks that the parts fit together, so that no later call can panic.
    pub(crate) fn new(parts: Parts) -> Option<Self> {
        let Parts {
            schema,
            inputs,
            classes,
            encoding,
            classifier,
            reach,
            shares,
            ..
        } = &parts;
        let places: HashMap<_, _> = inputs.iter().zip(0..).collect();
        let slots = encoding
            .names()
            .iter()
            .map(|name| places.get(name).copied());
        let slots = slots.collect::<Option<_>>()?;
        let is_share = |share: f64| (0.0..=1.001).contains(&share);
        let fits = encoding.is_valid()
            && describes(schema, encoding)
            && (1..=limits::CLASSES).contains(&classes.len())
            && classifier.class_count() == classes.len()
            && classifier.prototypes().columns() == encoding.width()
            && classifier.classes().len() == shares.len()
            && shares.iter().all(|&share| is_share(share.into()))
            && parts.held_out_accuracy.is_none_or(is_share)
            && reach.mapped >= 0.0
            && reach.plain >= 0.0;
        let classes = classes.as_slice().into();
        fits.then_some(Self {
            parts,
            classes,
            slots,
        })
    }

    /// The class names, in the order of the memberships.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The columns that the model uses.
    pub fn features(&self) -> &[String] {
        self.parts.encoding.names()
    }

    /// The columns of a row for [`predict_rows`](Self::predict_rows): the features, and in their
    /// old places the columns that were left out only for being constant.
    pub fn inputs(&self) -> &[String] {
        &self.parts.inputs
    }

    /// What [`Reader::open_for`] needs to find the model's columns in a file.
    pub fn schema(&self) -> &Schema {
        &self.parts.schema
    }

    /// How rows become points.
    pub fn encoding(&self) -> &Encoding {
        &self.parts.encoding
    }

    /// The fuzzy k-NN on those points.
    pub fn classifier(&self) -> &Classifier {
        &self.parts.classifier
    }

    /// Classifies a table. Columns are found by name, as in a file; others are ignored.
    ///
    /// # Errors
    /// If a feature is absent, or a numeric one holds other text.
    pub fn predict(&self, table: &Table) -> Result<Predictions> {
        let encoded = encode_table(self.schema(), self.encoding(), table)?;
        Ok(Predictions::of_encoded(&self.classes, &encoded, &|rows| {
            self.vote(rows)
        }))
    }

    /// Classifies numbers given row after row, in the order of [`inputs`](Self::inputs). NaN marks
    /// a missing cell. A few rows stay on the calling thread; many use all threads.
    ///
    /// # Errors
    /// If a feature is categorical, a value is infinite or the last row is incomplete.
    pub fn predict_rows<T: Copy + Into<f64> + Sync>(&self, values: &[T]) -> Result<Predictions> {
        let length = self.inputs().len();
        let rows = values.len().div_ceil(length);
        Predictions::in_pieces(&self.classes, rows, &|rows, piece| {
            let values = &values[rows.start * length..values.len().min(rows.end * length)];
            let encoded = self
                .encoding()
                .encode_slots(values, length, &self.slots, rows.start)?;
            piece.fill(&encoded, 0, &|rows| self.vote(rows));
            Ok(encoded.columns)
        })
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
        crate::Error::require(found == wanted, "the number of columns", found, wanted)?;
        self.predict_rows(&row_after_row(matrix))
    }

    pub(crate) fn vote(&self, rows: Block<'_>) -> fknn::Votes {
        self.classifier().votes(rows, Some(&self.parts.reach))
    }
}

/// Whether `schema` reads exactly the columns that `encoding` takes.
pub(crate) fn describes(schema: &Schema, encoding: &Encoding) -> bool {
    let columns = encoding.names().iter().zip(encoding.codes());
    schema.features.len() == encoding.names().len()
        && schema
            .features
            .iter()
            .zip(columns)
            .all(|(field, (name, code))| {
                let is_number = matches!(field.kind, Kind::Number | Kind::Date);
                field.name == *name && is_number == matches!(code, Code::Number(_))
            })
}

/// Encodes a table whose names, types and spellings may differ from training as a file's may.
pub(crate) fn encode_table(schema: &Schema, encoding: &Encoding, table: &Table) -> Result<Encoded> {
    match encoding.encode(table) {
        Ok(encoded) if !encoded.has_unseen() => Ok(encoded),
        _ => {
            let reader = Reader::from_table(table.clone());
            encoding.encode(&reader.read(&reader.locate(schema)?.features)?)
        }
    }
}
