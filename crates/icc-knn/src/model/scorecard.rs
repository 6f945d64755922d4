//! A model of points alone, as a table that can be added up by hand.

use fknn::Curve;
use serde::Serialize;

use super::{Model, Preset, Value};
use crate::encoding::{Code, NumberCode};

/// A row's total is the `base` plus the points of each of its cells.
///
/// | Model | Totals | Answer |
/// |---|---|---|
/// | Two classes | One, for the `class` | Its membership is `1 / (1 + exp(−total))` |
/// | More classes | One for each | The memberships are in proportion to `exp(total)` |
/// | An amount | One | The total, or `exp(total)` if it `multiplies`, kept within the `bounds` |
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Scorecard {
    /// Of two classes, the one that the points are for.
    pub class: Option<String>,
    /// Whether the points of an amount are logarithms.
    pub multiplies: bool,
    /// The least and the greatest amount that is predicted.
    pub bounds: Option<[f64; 2]>,
    /// The totals of a row that is average in every column.
    pub base: Vec<f64>,
    /// The features that have points.
    pub columns: Vec<ColumnPoints>,
}

/// The points of one column. A number's run straight between its listed values, and are level beyond them. A
/// category that is not listed has none.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ColumnPoints {
    /// Its name.
    pub column: String,
    /// Its place among the [features](Model::features).
    #[serde(skip)]
    pub feature: usize,
    /// Rising numbers and then any words among them, or the categories. A blank is last.
    pub values: Vec<ValuePoints>,
}

/// The points of one value.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ValuePoints {
    /// The cell.
    pub value: Value,
    /// What it adds to each total.
    pub points: Vec<f64>,
    /// Half the width of a 95% band around that, if there is one total and training had such cells.
    pub margin: Option<f64>,
}

impl Model {
    /// Its table of points, if it is of the [scorecard preset](Preset::Scorecard).
    pub fn scorecard(&self) -> Option<Scorecard> {
        let embedding = self
            .embedding()
            .filter(|_| self.preset() == Preset::Scorecard)?;
        let (blend, scale) = (self.blend(), self.amount_scale());
        let multiplies = blend.link().is_some_and(|it| it.multiplies);
        let of_curve = |(at, curve): (usize, &Curve)| {
            let words = self.schema().features[curve.column].words.iter();
            let values = match &self.encoding().codes()[curve.column] {
                Code::Number(code) => {
                    let knots = curve.knots().unwrap_or_default().iter();
                    let words = words
                        .take(curve.words().len())
                        .map(|it| Value::Category(it.clone()));
                    Vec::from_iter(
                        knots
                            .map(|&it| Value::Number(shortest(code, it)))
                            .chain(words),
                    )
                }
                Code::Category(code) => (0..code.count())
                    .map(|it| Value::Category(code.name(it).to_owned()))
                    .collect(),
            };
            let points = |(row, value): (usize, Value)| {
                let points = self.totals(&curve.table().row(row)[blend.points()]);
                let margin = self.parts.margins.get(at).and_then(|it| it.get(row));
                let margin = margin.filter(|_| value != Value::Blank || points[0] != 0.0);
                ValuePoints {
                    margin: margin.map(|&it| self.points_unit() * f64::from(it)),
                    value,
                    points,
                }
            };
            ColumnPoints {
                column: self.features()[curve.column].clone(),
                feature: curve.column,
                values: (2..)
                    .zip(values)
                    .chain([(1, Value::Blank)])
                    .map(points)
                    .collect(),
            }
        };
        let mut base = self.totals(blend.intercepts());
        base[0] += scale.map_or(0.0, |it| if multiplies { it.unit.ln() } else { it.offset });
        Some(Scorecard {
            class: self
                .positive_class()
                .filter(|_| self.classes.len() == 2)
                .map(|it| self.classes[it].clone()),
            multiplies,
            bounds: blend
                .link()
                .zip(scale)
                .map(|(link, scale)| [link.least, link.most].map(|it| scale.in_units(it))),
            base,
            columns: embedding
                .curves()
                .iter()
                .enumerate()
                .map(of_curve)
                .collect(),
        })
    }

    /// What some `points` of the blend add to the totals of its scorecard.
    pub(super) fn totals(&self, points: &[f32]) -> Vec<f64> {
        let wide = Vec::from_iter(points.iter().map(|&it| self.points_unit() * f64::from(it)));
        match (&wide[..], self.positive_class()) {
            ([_, _], Some(own)) => vec![wide[own] - wide[1 - own]],
            _ => wide,
        }
    }

    fn points_unit(&self) -> f64 {
        let adds = self.blend().link().is_some_and(|it| !it.multiplies);
        self.amount_scale()
            .filter(|_| adds)
            .map_or(1.0, |it| it.unit)
    }
}

/// The number of fewest digits that has this `cell`.
fn shortest(code: &NumberCode, cell: f32) -> f64 {
    let exact = code.decode(cell);
    let mut rounded = (0..15).filter_map(|digits| format!("{exact:.digits$e}").parse().ok());
    let is_same = |it: &f64| (code.min..=code.max).contains(it) && code.encode(*it) == cell;
    Some(0.0)
        .filter(is_same)
        .or_else(|| rounded.find(is_same))
        .unwrap_or(exact)
}
