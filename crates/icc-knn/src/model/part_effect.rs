//! How the memberships follow the trend and the cycles of a date, and the words of a text.

use fknn::{Curve, Varied};
use icc_kernels::order_by;
use icc_table::{Text, Values, WEEKDAYS};
use rayon::prelude::*;
use serde::Serialize;

use super::{EffectPoint, Model, Value, effect::grid};
use crate::encoding::{DatePart, Lexicon};

/// A cycle of numbers is tried at the ends of this many equal steps.
const STEPS: usize = 48;
/// This many words with the longest lines are tried,
const WORDS_TRIED: usize = 192;
/// and at most this many are shown.
const WORDS_SHOWN: usize = 24;

/// The effect of one part of a date, or of the words of a text.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PartEffect {
    /// `trend`, `time_of_day`, `weekday`, `time_of_year` or `words`.
    pub part: &'static str,
    /// Its values are dates, hours, the names of days, days since New Year, or words. The other parts of
    /// a date stay as they are, and a word stands for the whole text.
    pub effect: Vec<EffectPoint>,
}

impl Model {
    /// The effects of the parts that it uses of one feature, given by its place. Only a date that has
    /// cycles, or a text, has any.
    ///
    /// # Panics
    /// If there is no such feature.
    pub fn part_effects(&self, column: usize) -> Vec<PartEffect> {
        let (code, places) = (
            &self.encoding().codes()[column],
            self.encoding().derived_cells(column),
        );
        let Some(embedding) = self.embedding().filter(|_| !places.is_empty()) else {
            return Vec::new();
        };
        let (model, background) = (self.parts.predictor.additive(), self.effect_background());
        let rows = Varied::new(&*model, background.block());
        if let Some(lexicon) = code.lexicon() {
            let lines = embedding
                .sparse_lines()
                .iter()
                .skip(places.start - embedding.dense_columns());
            let lengths = Vec::from_iter(
                lines
                    .take(lexicon.shares.len())
                    .map(|line| line.iter().map(|it| it * it).sum()),
            );
            let effect = self.strongest_words(&rows, column, lexicon, &lengths);
            return Vec::from_iter((!effect.is_empty()).then_some(PartEffect {
                part: "words",
                effect,
            }));
        }
        let point = |place: usize, value: Value, cell: f32| {
            self.effect_point(value, None, rows.mean_memberships(place, cell))
        };
        let of_curve = |curve: &Curve| {
            if curve.column == column {
                let spread = self
                    .parts
                    .description
                    .as_ref()
                    .map(|it| &it.columns[column].distribution);
                let at = |(days, _)| point(column, Value::Number(days), code.cell_of(Some(days)));
                return Some(PartEffect {
                    part: "trend",
                    effect: grid(code, spread).into_iter().map(at).collect(),
                });
            }
            let part = *code.parts().get(curve.column.checked_sub(places.start)?)?;
            let values = values_of(part, curve)?.into_iter();
            Some(PartEffect {
                part: part.name(),
                effect: values
                    .map(|(value, cell)| point(curve.column, value, cell))
                    .collect(),
            })
        };
        embedding.curves().iter().filter_map(of_curve).collect()
    }

    /// The classes take turns to pick the word that gives them most, or high and low amounts do. The words' lines have these squared `lengths`.
    fn strongest_words(
        &self,
        rows: &Varied<'_>,
        column: usize,
        lexicon: &Lexicon,
        lengths: &[f32],
    ) -> Vec<EffectPoint> {
        let mut words = order_by(lengths.len(), |word| -f64::from(lengths[word]));
        words.truncate(WORDS_TRIED);
        words.retain(|&word| lengths[word] > 0.0);
        let texts = Values::Text(Text::from_iter(
            words.iter().map(|&word| Some(&lexicon.words[word])),
        ));
        let cells = self.encoding().cells_of_column(column, &texts);
        let mut tried = Vec::from_par_iter(words.par_iter().enumerate().map(|(row, &word)| {
            let means = rows.mean_memberships_like(column, cells.block(), row);
            self.effect_point(
                Value::Category(lexicon.words[word].clone()),
                Some(lexicon.shares[word]),
                means,
            )
        }));
        let pick = |class: usize| {
            let score = |at: &usize| match tried[*at].amount {
                Some(amount) if class == 1 => -amount,
                _ => tried[*at].answer(class),
            };
            let best = (0..tried.len()).max_by(|a, b| score(a).total_cmp(&score(b)))?;
            Some(tried.remove(best))
        };
        (0..self.classes().len().max(2))
            .cycle()
            .take(WORDS_SHOWN)
            .map_while(pick)
            .collect()
    }
}

/// The values at which a cycle is tried, with their cells. They stay within its knots, if it has any.
fn values_of(part: DatePart, curve: &Curve) -> Option<Vec<(Value, f32)>> {
    let per_day = match part {
        DatePart::TimeOfDay => 24.0,
        DatePart::TimeOfYear => 1.0,
        DatePart::Weekday => {
            let day =
                |(place, name): (usize, &str)| (Value::Category(name.to_owned()), place as f32);
            return Some(WEEKDAYS.into_iter().enumerate().map(day).collect());
        }
        DatePart::Day { .. } => return None,
    };
    let (low, high) = match curve.knots()? {
        [low, .., high] => (*low, *high),
        _ => (f32::MIN, f32::MAX),
    };
    let days = (0..=STEPS).map(|step| part.period() * (step as f64 / STEPS as f64).min(1.0 - 1e-6));
    let mut cells = Vec::from_iter(days.map(|days| part.cell(days).clamp(low, high)));
    cells.dedup();
    let value =
        |cell: f32| Value::Number((part.days_into_cycle(cell) * per_day * 1e3).round() / 1e3);
    Some(cells.into_iter().map(|cell| (value(cell), cell)).collect())
}
