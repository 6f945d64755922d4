//! Everything in a model, laid out for people and for other programs.

use std::collections::BTreeMap;

use fknn::Curve;
use icc_table::{FrontEnd, Kind, Schema};
use serde::Serialize;

use super::{
    BlendView, Direction, EffectPoint, ImportanceBasis, LEADING_COLUMNS, Model, PartEffect,
    Scorecard, ThresholdView, by_importance,
};
use crate::{
    Preset, Scaling,
    encoding::{Cell, Code, Derived, Encoding},
};

/// The whole of a classifier. It holds all that is needed to predict without this crate.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Inspection {
    /// The column that was predicted, if it had a name.
    pub label: Option<String>,
    /// The class names, in the order of the memberships.
    pub classes: Vec<String>,
    /// One entry per class. An amount has one for all rows.
    pub per_class: Vec<ClassView>,
    /// The [class](Model::positive_class) that directions and a scorecard's points are for.
    pub positive: Option<String>,
    /// The table of points, if the model is a scorecard.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scorecard: Option<Scorecard>,
    /// The threshold, if a class has one.
    pub threshold: Option<ThresholdView>,
    /// The number of training rows.
    pub rows: usize,
    /// The preset that trained the model.
    pub preset: Preset,
    /// Per class, the factor on its rows' weights in training, if any were given. The memberships
    /// are then those of a table with that many more rows of each class.
    pub class_weights: Option<Vec<f64>>,
    /// The accuracy, from 0 to 1, that training estimated on held-out rows.
    pub held_out_accuracy: Option<f64>,
    /// Likewise the root mean square error of an amount.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_out_rmse: Option<f64>,
    /// How images become the columns, if the model takes images.
    pub front_end: Option<FrontEnd>,
    /// How numbers are scaled.
    pub scaling: Scaling,
    /// The columns. Those of a [sparse](Model::is_sparse) model are in order of importance, and only
    /// the first 64 have an effect and typical values.
    pub columns: Vec<ColumnView>,
    /// The rows that their importance was measured on.
    pub importance_basis: ImportanceBasis,
    /// The number of prototypes that vote.
    pub k: usize,
    /// The fuzzifier.
    pub m: f64,
    /// The least membership of a class.
    pub floor: f32,
    /// How that vote joins the points and any other. With `None`, it alone is the answer.
    pub blend: Option<BlendView>,
    /// What each column adds to a row's sum, which starts with its place. With `None`, its place is its encoded point.
    pub curves: Option<Vec<CurveView>>,
    /// The squared distance from the nearest prototype past which a row is unfamiliar.
    pub novelty_limit: f32,
    /// The prototypes.
    pub prototypes: Vec<Prototype>,
}

/// One of a model's classes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassView {
    /// Its name.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub class: String,
    /// In place of that, the mean amount that is predicted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amount: Option<f64>,
    /// The part of the training rows that its prototypes stand for.
    pub share: f32,
    /// Its [typical values](Model::typical_values), if the model has a record of its training rows.
    pub profile: Option<Vec<Option<Cell>>>,
    /// The shares that go with those, as for a [prototype](Prototype::above_min).
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub above_min: Vec<Option<f64>>,
}

/// One of a model's columns.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ColumnView {
    /// Its name.
    pub name: String,
    /// Whether its numbers are days since 1970.
    pub is_date: bool,
    /// Whether a classifier's training rows are known to have had just two numbers in it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_two_valued: bool,
    /// Its share of a classifier's [importance](Model::importance), or of the scatter between clusters.
    pub importance: f32,
    /// Its share of the [influence](Model::influence). A clustering has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub influence: Option<f32>,
    /// The direction that the answer keeps in it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub direction: Option<Direction>,
    /// False only if none of its values can change a membership.
    pub used: bool,
    /// Its [effect](Model::effects). A clustering has none, and nor has an [outline](Model::outline).
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub effect: Vec<EffectPoint>,
    /// Likewise the [effects of its parts](Model::part_effects), if it is a date or a text.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub part_effects: Vec<PartEffect>,
    /// How it is encoded.
    #[serde(flatten)]
    pub code: Code,
}

/// The vectors that one column adds to a row's sum.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CurveView {
    /// The column's name.
    pub column: String,
    /// The part of that column's dates or texts that it takes, unless it takes the column's own cell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<&'static str>,
    /// Likewise the word of that column's texts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub word: Option<String>,
    /// What a scaled number adds for each unit; `None` for categories.
    pub line: Option<Vec<f32>>,
    /// The scaled numbers at which the curve bends; `None` for categories.
    pub knots: Option<Vec<f32>>,
    /// The vector of each knot, or of each category: the common ones, then the rare ones.
    pub vectors: Vec<Vec<f32>>,
    /// What each word among its numbers adds. Any other adds what a blank does.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub words: BTreeMap<String, Vec<f32>>,
    /// What a blank adds.
    pub blank: Vec<f32>,
}

/// A point that stands for some rows of one class.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Prototype {
    /// Its place among the prototypes, from 1.
    pub id: usize,
    /// Its class. An amount has none.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub class: String,
    /// The mean amount that is predicted for the rows that it stands for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amount: Option<f64>,
    /// What it votes for, as a part of that amount's score.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<f32>,
    /// The part of the training rows that it stands for: those of its class on which it has the
    /// strongest vote of that class.
    pub share: f32,
    /// The part that is of its class among the rows that are given that class, and on which it has the
    /// strongest vote of that class. If there are none, rows with other answers count too. `None` if the model has no record of its training rows.
    pub purity: Option<f32>,
    /// Its [typical values](Model::typical_values), in the file's units and category names.
    pub values: Vec<Option<Cell>>,
    /// For each column that has two numbers, or is mostly at its least, the share of those rows
    /// that lie above the least. Empty if there is no such column, or the model is from format 2.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub above_min: Vec<Option<f64>>,
    /// Its place.
    pub point: Vec<f32>,
    /// The natural logarithm of its weight in the vote.
    pub log_weight: f32,
}

impl Model {
    /// Lays the model out, with its prototypes in the user's units.
    pub fn inspect(&self) -> Inspection {
        let mut view = self.outline();
        let (_, leading) = self.column_order();
        for ((column, own), &at) in view
            .columns
            .iter_mut()
            .zip(self.effects(&leading))
            .zip(&leading)
        {
            (column.effect, column.part_effects) = (own, self.part_effects(at));
        }
        view
    }

    /// The same without the effects, which take most of the time.
    pub fn outline(&self) -> Inspection {
        let (parts, classifier, encoding) = (&self.parts, self.classifier(), self.encoding());
        let curve = |curve: &Curve| {
            let (column, derived) = encoding.owner(curve.column);
            CurveView {
                column: self.features()[column].clone(),
                part: match derived {
                    Some(Derived::Part(part)) => Some(part.name()),
                    Some(Derived::Length) => Some("length"),
                    _ => None,
                },
                word: match derived {
                    Some(Derived::Word(word)) => Some(word.to_owned()),
                    _ => None,
                },
                line: curve.knots().map(|_| curve.line().to_vec()),
                knots: curve.knots().map(<[f32]>::to_vec),
                vectors: curve.values().map(<[f32]>::to_vec).collect(),
                words: (self.schema().features[column].words.iter().cloned())
                    .zip(curve.words().map(<[f32]>::to_vec))
                    .collect(),
                blank: curve.blank().to_vec(),
            }
        };
        let straight = |(place, line): (usize, &[f32])| {
            let mut own = Curve::number(place, Vec::new(), line.len());
            own.line_mut().copy_from_slice(line);
            curve(&own)
        };
        let curves = |embedding: &fknn::Embedding| {
            let lines = (embedding.dense_columns()..)
                .zip(embedding.sparse_lines().iter())
                .map(straight);
            embedding.curves().iter().map(curve).chain(lines).collect()
        };
        let (order, leading) = self.column_order();
        let described = |group: usize| self.described(group, leading.iter().copied());
        let prototypes = classifier.prototypes().iter().enumerate();
        let prototypes = prototypes.map(|(at, point)| Prototype {
            id: at + 1,
            class: self.class_name(classifier.classes()[at]).to_owned(),
            amount: self.typical_amount(at),
            value: classifier.values().get(at).copied(),
            share: parts.shares[at],
            purity: (parts.description.as_ref())
                .filter(|it| it.amounts.is_empty())
                .map(|it| it.purities[at]),
            values: described(at).unwrap_or_else(|| self.typical_values(at)),
            above_min: self.above_min(at, &leading),
            point: point.to_vec(),
            log_weight: classifier.log_weights()[at],
        });
        let mut columns = column_views(self.schema(), encoding, &self.importance());
        for ((column, used), influence) in columns.iter_mut().zip(self.used()).zip(self.influence())
        {
            (column.used, column.influence) = (used, Some(influence));
        }
        self.directions()
            .for_each(|(at, direction)| columns[at].direction = Some(direction));
        let descriptions = parts.description.iter().flat_map(|it| &it.columns);
        for (column, own) in columns.iter_mut().zip(descriptions) {
            column.is_two_valued =
                matches!(&column.code, Code::Number(code) if own.distribution.is_two_valued(code));
        }
        let columns = order.iter().map(|&at| columns[at].clone()).collect();
        let per_class = self
            .class_shares()
            .into_iter()
            .enumerate()
            .map(|(at, share)| ClassView {
                class: self.class_name(at as u32).to_owned(),
                amount: self.typical_amount(parts.shares.len() + at),
                share,
                profile: described(parts.shares.len() + at),
                above_min: self.above_min(parts.shares.len() + at, &leading),
            });
        Inspection {
            label: self.schema().label.as_ref().map(|label| label.name.clone()),
            classes: parts.classes.clone(),
            per_class: per_class.collect(),
            positive: self.positive_class().map(|it| self.classes[it].clone()),
            scorecard: self.scorecard(),
            threshold: self.threshold(),
            rows: parts.rows,
            preset: parts.preset,
            class_weights: parts.class_weights.clone(),
            held_out_accuracy: parts.held_out_accuracy,
            held_out_rmse: parts.held_out_rmse,
            front_end: self.schema().front_end,
            scaling: encoding.scaling(),
            columns,
            importance_basis: self.importance_basis(),
            k: classifier.k(),
            m: classifier.m(),
            floor: classifier.floor(),
            blend: BlendView::of(self),
            curves: self.embedding().map(curves),
            novelty_limit: parts.predictor.novelty_limit,
            prototypes: prototypes.collect(),
        }
    }

    /// The features in the order of an [`Inspection`], and those of them that it describes in full.
    pub(super) fn column_order(&self) -> (Vec<usize>, Vec<usize>) {
        if !self.is_sparse() {
            let order = Vec::from_iter(0..self.features().len());
            return (order.clone(), order);
        }
        let order = by_importance(&self.importance());
        let leading = order.iter().copied().take(LEADING_COLUMNS).collect();
        (order, leading)
    }

    pub(crate) fn class_shares(&self) -> Vec<f32> {
        let mut totals = vec![0.0; self.classifier().class_count()];
        for (&class, share) in self.classifier().classes().iter().zip(self.shares()) {
            totals[class as usize] += share;
        }
        totals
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
        is_two_valued: false,
        importance,
        influence: None,
        direction: None,
        used: true,
        effect: Vec::new(),
        part_effects: Vec::new(),
        code: code.clone(),
    });
    views.collect()
}
