//! How the answers follow one column's values.

use fknn::Varied;
use icc_kernels::Word;
use icc_table::{Text, Values};
use rayon::prelude::*;
use serde::Serialize;

use super::{Background, Model, Value};
use crate::encoding::{Code, Distribution};

/// The effects of all columns weigh about this many prototypes in all,
const WORK: usize = 1 << 27;
/// over a number of background rows within these bounds.
const BACKGROUND_ROWS: (usize, usize) = (16, 256);
/// Without quantiles, a number's range is cut into this many equal steps.
const STEPS: usize = 16;

/// One point of a column's effect, or partial dependence.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EffectPoint {
    /// The column's value.
    pub value: Value,
    /// The share of the training rows with this value or, for a number, one between the last point's
    /// and this. `None` if the model has no record of them. A word among numbers counts with the blanks.
    pub share: Option<f32>,
    /// Each class's mean membership if every row had this value.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub memberships: Vec<f32>,
    /// In place of those, the mean amount that would be predicted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amount: Option<f64>,
}

impl EffectPoint {
    /// The amount, or else the membership in the class at this place.
    pub fn answer(&self, class: usize) -> f64 {
        self.amount
            .unwrap_or_else(|| self.memberships[class].into())
    }
}

impl Model {
    /// The effect of each of some features, given by their places: at the ends and quantiles of a
    /// number and at its words, or at the 64 commonest categories, and last at a blank.
    ///
    /// # Panics
    /// If there is no such feature.
    pub fn effects(&self, features: &[usize]) -> Vec<Vec<EffectPoint>> {
        let (model, codes) = (self.parts.predictor.additive(), self.encoding().codes());
        let background = self.effect_background();
        let varied = Varied::new(&*model, background.block());
        let effect = |&column: &usize| {
            let (code, description) = (&codes[column], self.parts.description.as_ref());
            let spread = description.map(|it| &it.columns[column].distribution);
            let mut before = 0.0;
            let point = |(value, at_most): (Option<f64>, f32)| {
                let share = spread.map(|spread| match value {
                    Some(_) => {
                        (at_most - std::mem::replace(&mut before, at_most)) * (1.0 - spread.blank)
                    }
                    None => spread.blank,
                });
                let means = match value {
                    None if self.doubts().iter().any(|it| it.column == column) => {
                        self.if_blank(column, &background)
                    }
                    _ => self.if_value(&varied, column, value),
                };
                let value = value.map_or(Value::Blank, |value| match code {
                    Code::Number(_) => Value::Number(value),
                    Code::Category(code) => Value::Category(code.name(value as usize).to_owned()),
                });
                self.effect_point(value, share, means)
            };
            let filled = grid(code, spread).into_iter().map(|it| (Some(it.0), it.1));
            let mut points = Vec::from_iter(filled.chain([(None, 0.0)]).map(point));
            // The texts that are no category have nothing in common.
            if let (Code::Category(own), Some(other)) =
                (code, code.lexicon().and_then(|it| it.other))
            {
                points.retain(
                    |it| !matches!(&it.value, Value::Category(name) if name == own.name(other)),
                );
            }
            let words = (0..).zip(&self.schema().features[column].words);
            let words = words.map(|(at, word)| {
                self.effect_point(
                    Value::Category(word.clone()),
                    None,
                    varied.mean_memberships(column, f32::of_word(at)),
                )
            });
            let blank = points.len() - 1;
            points.splice(blank..blank, words);
            points
        };
        features.par_iter().map(effect).collect()
    }

    /// `means` are memberships, or a scaled amount.
    pub(super) fn effect_point(
        &self,
        value: Value,
        share: Option<f32>,
        mut means: Vec<f32>,
    ) -> EffectPoint {
        let amount = self
            .amount_scale()
            .and_then(|it| Some(it.in_units(means.pop()?)));
        EffectPoint {
            value,
            share,
            memberships: means,
            amount,
        }
    }

    pub(super) fn effect_background(&self) -> Background {
        let per_row = 2 * STEPS * self.column_order().1.len() * self.parts.shares.len().max(64);
        self.background((WORK / per_row).clamp(BACKGROUND_ROWS.0, BACKGROUND_ROWS.1))
    }

    /// The mean memberships of some rows with a number, the place of a category or a blank in a `column`.
    fn if_value(&self, rows: &Varied<'_>, column: usize, value: Option<f64>) -> Vec<f32> {
        let encoding = self.encoding();
        let values = match &encoding.codes()[column] {
            code if encoding.derived_cells(column).is_empty() => {
                return rows.mean_memberships(column, code.cell_of(value));
            }
            Code::Number(_) => Values::Numbers(vec![value.unwrap_or(f64::NAN)]),
            Code::Category(code) => {
                Values::Text(Text::from_iter([value.map(|it| code.name(it as usize))]))
            }
        };
        rows.mean_memberships_like(column, encoding.cells_of_column(column, &values).block(), 0)
    }

    /// The same with a blank in a dense `column`, for which a surrogate may stand in.
    fn if_blank(&self, column: usize, rows: &Background) -> Vec<f32> {
        let cells = rows
            .cells
            .with_blanks([column..column + 1, self.encoding().derived_cells(column)]);
        let answers = self.parts.predictor.votes(cells.block()).memberships;
        let means = answers.block().weighted(Some(&rows.weights)).means();
        means.into_iter().map(|it| it as f32).collect()
    }
}

/// The values to try, each with the share of the filled cells that are no greater, if that is known.
pub(super) fn grid(code: &Code, spread: Option<&Distribution>) -> Vec<(f64, f32)> {
    let mut grid = match (spread, code) {
        (Some(it), _) => Vec::from_iter(it.values.iter().copied().zip(it.at_most.clone())),
        (None, Code::Category(code)) => (0..code.categories.len())
            .map(|at| (at as f64, 0.0))
            .collect(),
        (None, Code::Number(code)) => {
            let [low, high] = [code.min, code.max].map(|end| code.encode(end));
            let step = |at: usize| code.decode(low + (high - low) * at as f32 / STEPS as f32);
            (1..STEPS).map(|at| (step(at), 0.0)).collect()
        }
    };
    if let Code::Number(code) = code {
        if grid.first().is_none_or(|first| code.min < first.0) {
            grid.insert(0, (code.min, 0.0));
        }
        grid.push((code.max, 1.0));
        grid.dedup_by(|next, kept| next.0 <= kept.0);
    }
    grid
}
