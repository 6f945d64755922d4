//! Everything in a model, laid out for people and for other programs.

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
    /// Per class, the factor on its rows' weights in training, if any were given. The memberships
    /// are then those of a table with that many more rows of each class.
    pub class_weights: Option<Vec<f64>>,
    /// The accuracy, from 0 to 1, that training estimated on held-out rows.
    pub held_out_accuracy: Option<f64>,
    /// How images become the columns, if the model takes images.
    pub front_end: Option<FrontEnd>,
    /// How numbers are scaled.
    pub scaling: Scaling,
    /// The columns.
    pub columns: Vec<ColumnView>,
    /// The number of prototypes that vote.
    pub k: usize,
    /// The fuzzifier.
    pub m: f64,
    /// The least membership of a class.
    pub floor: f32,
    /// What each column adds to a row's place. With `None`, its place is its encoded point.
    pub curves: Option<Vec<CurveView>>,
    /// The squared distance from the nearest prototype past which a row is unfamiliar.
    pub novelty_limit: f32,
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

/// The vectors that one column adds to a row's place.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CurveView {
    /// The column's name.
    pub column: String,
    /// What a scaled number adds for each unit; `None` for categories.
    pub line: Option<Vec<f32>>,
    /// The scaled numbers at which the curve bends; `None` for categories.
    pub knots: Option<Vec<f32>>,
    /// The vector of each knot, or of each category: the common ones, then the rare ones.
    pub vectors: Vec<Vec<f32>>,
    /// What a blank adds.
    pub blank: Vec<f32>,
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
    /// Its place.
    pub point: Vec<f32>,
    /// The natural logarithm of its weight in the vote.
    pub log_weight: f32,
}

impl Model {
    /// Lays the model out, with its prototypes in the user's units.
    pub fn inspect(&self) -> Inspection {
        let (parts, classifier, encoding) = (&self.parts, self.classifier(), self.encoding());
        let curve = |curve: &fknn::Curve| CurveView {
            column: self.features()[curve.column].clone(),
            line: curve.knots().map(|_| curve.line().to_vec()),
            knots: curve.knots().map(<[f32]>::to_vec),
            vectors: curve.values().map(<[f32]>::to_vec).collect(),
            blank: curve.blank().to_vec(),
        };
        let prototypes = classifier.prototypes().iter().enumerate();
        let prototypes = prototypes.map(|(at, point)| Prototype {
            id: at + 1,
            class: self.classes[classifier.classes()[at] as usize].clone(),
            share: parts.shares[at],
            values: encoding.decode(self.typical_points().row(at)),
            point: point.to_vec(),
            log_weight: classifier.log_weights()[at],
        });
        let importance = self.importance();
        Inspection {
            label: self.schema().label.as_ref().map(|label| label.name.clone()),
            classes: parts.classes.clone(),
            rows: parts.rows,
            preset: parts.preset,
            class_weights: parts.class_weights.clone(),
            held_out_accuracy: parts.held_out_accuracy,
            front_end: self.schema().front_end,
            scaling: encoding.scaling(),
            columns: column_views(self.schema(), encoding, &importance),
            k: classifier.k(),
            m: classifier.m(),
            floor: classifier.floor(),
            curves: self
                .embedding()
                .map(|it| it.curves().iter().map(curve).collect()),
            novelty_limit: parts.predictor.novelty_limit,
            prototypes: prototypes.collect(),
        }
    }

    /// Each column's part of the evidence on the prototypes' typical rows.
    fn importance(&self) -> Vec<f32> {
        let (encoding, points) = (self.encoding(), self.typical_points());
        let mut totals = vec![0.0; self.features().len()];
        for (point, share) in points
            .iter()
            .zip(&self.parts.shares)
            .step_by(points.rows().div_ceil(64))
        {
            let cell = |(code, range): (&Code, std::ops::Range<usize>)| match code {
                Code::Number(_) => point[range.start],
                Code::Category(code) if code.categories.is_empty() => f32::NAN,
                Code::Category(_) => fknn::winner(&point[range]) as f32,
            };
            let cells = Vec::from_iter(encoding.codes().iter().zip(encoding.ranges()).map(cell));
            let falls = totals.iter_mut().zip(self.evidence(&cells).1);
            falls.for_each(|(total, fall)| *total += share * fall.abs());
        }
        let all = totals.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        totals.iter().map(|total| total / all).collect()
    }
}

/// `importance` has one entry per column.
pub(super) fn column_views(
    schema: &Schema,
    encoding: &Encoding,
    importance: &[f32],
) -> Vec<ColumnView> {
    let columns = schema
        .features
        .iter()
        .zip(encoding.codes())
        .zip(importance.iter().copied());
    let views = columns.map(|((field, code), importance)| ColumnView {
        name: field.name.clone(),
        is_date: field.kind == Kind::Date,
        importance,
        code: code.clone(),
    });
    views.collect()
}
