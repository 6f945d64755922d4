//! The indicator columns of one categorical column.

use std::sync::OnceLock;

use icc_table::{Table, Text, Vocabulary, limits};
use serde::{Deserialize, Serialize};

use super::{Cell, Code, Encoding, Lexicon, number::ENCODED_LIMIT};

/// Only this many of a column's commonest categories get an indicator.
pub(super) const INDICATORS: usize = 64;

/// What [`Cell::Category`] calls the categories without an indicator.
pub(super) const OTHER: &str = "(other)";

/// Encodes a category as `(indicator − share) · factor` for each of `categories`. A missing or
/// unseen category encodes as zeros.
///
/// With a factor of one, two different categories are as far apart as two random values of a
/// standardised number.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CategoryCode {
    /// The categories that have an indicator, commonest first.
    pub categories: Vec<String>,
    /// The share of the training rows in each.
    pub shares: Vec<f64>,
    /// The remaining training categories, for which every indicator is zero.
    pub rare: Vec<String>,
    /// What the differences are multiplied by.
    pub factor: f64,
    /// What a column of text has beside its categories, which are the texts that repeat.
    pub lexicon: Option<Box<Lexicon>>,
    /// Made when the first table arrives, so that a lone row does not pay for every category.
    #[serde(skip)]
    #[doc(hidden)]
    pub vocabulary: OnceLock<Vocabulary>,
}

impl PartialEq for CategoryCode {
    fn eq(&self, other: &Self) -> bool {
        (&self.categories, &self.shares, &self.rare, self.factor)
            == (&other.categories, &other.shares, &other.rare, other.factor)
            && self.lexicon == other.lexicon
    }
}

impl CategoryCode {
    /// Puts a stored code together again.
    pub fn new(categories: Vec<String>, shares: Vec<f64>, rare: Vec<String>, factor: f64) -> Self {
        let vocabulary = OnceLock::new();
        Self {
            categories,
            shares,
            rare,
            factor,
            lexicon: None,
            vocabulary,
        }
    }

    /// Also returns the root mean square length of the encoded cells.
    pub(super) fn fit(column: &Text, rows: &[usize], weights: Option<&[f32]>) -> (Self, f64) {
        let mut totals = vec![0.0; column.levels().len()];
        for &row in rows {
            if let Some(total) = totals.get_mut(column.codes()[row] as usize) {
                *total += weights.map_or(1.0, |weights| f64::from(weights[row]));
            }
        }
        let mut seen: Vec<_> = column.levels().iter().cloned().zip(totals).collect();
        seen.retain(|(_, total)| *total > 0.0);
        seen.sort_by(|a, b| b.1.total_cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        let all: f64 = seen.iter().map(|(_, total)| total).sum();
        let rare = seen.split_off(seen.len().min(INDICATORS));
        let shares: Vec<f64> = seen.iter().map(|(_, total)| total / all).collect();
        let variance: f64 = shares.iter().map(|share| share * (1.0 - share)).sum();
        let names = |seen: Vec<(String, f64)>| seen.into_iter().map(|(name, _)| name).collect();
        let code = Self::new(names(seen), shares, names(rare), 1.0);
        (code, variance.sqrt())
    }

    /// The place of each level of `column` among the categories and then the rare ones, as
    /// [`Vocabulary::category`] or the lexicon finds it.
    pub fn places(&self, column: &Text) -> Vec<Option<usize>> {
        if let Some(lexicon) = &self.lexicon {
            return lexicon.places(self, column.levels());
        }
        let all = || Vocabulary::new(self.categories.iter().chain(&self.rare));
        let known = self.vocabulary.get_or_init(all);
        column
            .levels()
            .iter()
            .map(|level| known.category(level))
            .collect()
    }

    /// Sets the indicators of the category at `place`, which is past the last for a rare one.
    pub fn encode(&self, place: usize, indicators: &mut [f32]) {
        for (own, (indicator, share)) in indicators.iter_mut().zip(&self.shares).enumerate() {
            let value = (f64::from(own == place) - share) * self.factor;
            *indicator = value.clamp(-ENCODED_LIMIT, ENCODED_LIMIT) as f32;
        }
    }

    /// The category that a point, perhaps a blend of rows, leans to most.
    pub(super) fn decode(&self, indicators: &[f32]) -> Cell {
        let blend = |(&value, share): (&f32, &f64)| f64::from(value) / self.factor + share;
        let shares: Vec<f64> = indicators.iter().zip(&self.shares).map(blend).collect();
        let other = (!self.rare.is_empty()).then(|| (OTHER, 1.0 - shares.iter().sum::<f64>()));
        let named = self.categories.iter().map(String::as_str).zip(shares);
        let likeliest = named.chain(other).min_by(|a, b| b.1.total_cmp(&a.1));
        let (category, share) = likeliest.unwrap_or((OTHER, 1.0));
        Cell::Category {
            category: category.to_owned(),
            share: share.clamp(0.0, 1.0),
        }
    }

    pub(super) fn is_valid(&self) -> bool {
        self.shares.len() == self.categories.len()
            && self.shares.iter().all(|share| (0.0..=1.0).contains(share))
            && self.factor.is_finite()
            && self.factor > 0.0
            && self.lexicon.iter().all(|it| it.is_valid(self.count()))
    }
}

impl Encoding {
    /// The categories of `features` that are not known, each with the place of its column.
    pub fn new_categories(&self, features: &Table) -> Vec<(usize, String)> {
        let mut new = Vec::new();
        for (at, (code, column)) in self.codes.iter().zip(features.columns()).enumerate() {
            if let (Code::Category(code), Some(text)) = (code, column.values.as_text())
                && code.lexicon.is_none()
            {
                let levels = text.levels().iter().zip(code.places(text));
                let unknown = levels.filter(|(_, place)| place.is_none());
                new.extend(unknown.map(|(level, _)| (at, level.clone())));
            }
        }
        new
    }

    /// Adds [such](Self::new_categories) categories to the rare ones, up to the limit of a column.
    pub fn add_categories(&mut self, mut new: Vec<(usize, String)>) {
        new.sort_unstable();
        new.dedup();
        for (column, name) in new {
            if let Code::Category(code) = &mut self.codes[column]
                && code.count() < limits::CATEGORIES
            {
                code.rare.push(name);
                code.vocabulary.take();
            }
        }
    }
}
