//! Everything in a model, laid out for people and for other programs.

use fknn::Reach;
use icc_table::{FrontEnd, Kind, Schema};
use serde::Serialize;

use super::Model;
use crate::{
    Preset, Scaling,
    encoding::{Cell, Code, Encoding},
};

/// The whole of a classifier. It holds all that is needed to predict without this crate.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Inspection {
    /// The column that was predicted, if it had a name.
    pub label: Option<String>,
    /// The class names, in the order of the memberships.
    pub classes: Vec<String>,
    /// The number of training rows.
    pub rows: usize,
    /// The preset that trained the model.
    pub preset: Preset,
    /// The accuracy, from 0 to 1, that training estimated on held-out rows.
    pub held_out_accuracy: Option<f64>,
    /// How images become the columns, if the model takes images.
    pub front_end: Option<FrontEnd>,
    /// How numbers are scaled.
    pub scaling: Scaling,
    /// The columns, in the order in which their coordinates make up a point.
    pub columns: Vec<ColumnView>,
    /// The number of prototypes that vote.
    pub k: usize,
    /// The fuzzifier.
    pub m: f64,
    /// The matrix that points are multiplied by before distances. `None` is the identity.
    pub map: Option<Vec<Vec<f32>>>,
    /// The squared distances from the nearest prototype past which a row is unfamiliar.
    pub reach: Reach,
    /// The prototypes.
    pub prototypes: Vec<Prototype>,
}

/// One of a model's columns.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ColumnView {
    /// Its name.
    pub name: String,
    /// Whether its numbers are days since 1970.
    pub is_date: bool,
    /// Its part in separating the classes or clusters. The parts sum to one.
    pub importance: f32,
    /// How it is encoded.
    #[serde(flatten)]
    pub code: Code,
}

/// A typical row of one class.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Prototype {
    /// Its place among the prototypes, from 1.
    pub id: usize,
    /// Its class.
    pub class: String,
    /// The part of the training rows that it stands for.
    pub share: f32,
    /// Its cells, in the file's units and category names.
    pub values: Vec<Cell>,
    /// The same as an encoded point.
    pub point: Vec<f32>,
    /// The natural logarithm of its weight in the vote.
    pub log_weight: f32,
}

impl Model {
    /// Lays the model out, with its prototypes in the user's units.
    pub fn inspect(&self) -> Inspection {
        let (parts, classifier, encoding) = (&self.parts, self.classifier(), self.encoding());
        let prototypes = classifier.prototypes().iter().enumerate();
        let prototypes = prototypes.map(|(at, point)| Prototype {
            id: at + 1,
            class: self.classes[classifier.classes()[at] as usize].clone(),
            share: parts.shares[at],
            values: encoding.decode(point),
            point: point.to_vec(),
            log_weight: classifier.log_weights()[at],
        });
        let importance = classifier.column_importance(&parts.shares);
        Inspection {
            label: self.schema().label.as_ref().map(|label| label.name.clone()),
            classes: parts.classes.clone(),
            rows: parts.rows,
            preset: parts.preset,
            held_out_accuracy: parts.held_out_accuracy,
            front_end: self.schema().front_end,
            scaling: encoding.scaling(),
            columns: column_views(self.schema(), encoding, &importance),
            k: classifier.k(),
            m: classifier.m(),
            map: (classifier.map()).map(|map| map.iter().map(<[f32]>::to_vec).collect()),
            reach: parts.reach,
            prototypes: prototypes.collect(),
        }
    }
}

/// `importance` has one entry per coordinate.
pub(super) fn column_views(
    schema: &Schema,
    encoding: &Encoding,
    importance: &[f32],
) -> Vec<ColumnView> {
    let columns = schema
        .features
        .iter()
        .zip(encoding.codes())
        .zip(encoding.per_column(importance));
    let views = columns.map(|((field, code), importance)| ColumnView {
        name: field.name.clone(),
        is_date: field.kind == Kind::Date,
        importance,
        code: code.clone(),
    });
    views.collect()
}
