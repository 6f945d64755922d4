//! What one column adds to a row's place.

use fearless_simd::prelude::*;
use icc_kernels::{ABSENT, Points, Stripe, TILE_ROWS, Word, simd::only_where};
use serde::{Deserialize, Serialize};

use crate::{
    Error,
    classifier::{in_range, require},
    lookup::Lookup,
};

/// Rows of a curve's table.
pub(crate) const LINE: usize = 0;
pub(crate) const BLANK: usize = 1;
pub(crate) const FIRST_VALUE: usize = 2;

/// The vector that one column adds for each value of its cell.
///
/// A number adds `cell · line`, and the vectors of the knots on either side in proportion to their
/// nearness; past the last knot it adds that knot's. A category, given by its place from 0, adds
/// its own vector, and so does a [`Word`] among numbers. A blank, or a word that has no vector, adds
/// the blank's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    /// The place of its cell in a row.
    pub column: usize,
    knots: Option<Vec<f32>>,
    pub(crate) table: Points,
}

impl Curve {
    /// A number's curve through rising knots, of which there are none or several. It starts at zero.
    pub fn number(column: usize, knots: Vec<f32>, dimensions: usize) -> Self {
        Self {
            column,
            table: Points::zeros(FIRST_VALUE + knots.len(), dimensions),
            knots: Some(knots),
        }
    }

    /// Adds a vector for each of so many words to a number's curve.
    pub fn with_words(mut self, words: usize) -> Self {
        let zeros = vec![0.0; self.table.columns()];
        (0..words).for_each(|_| self.table.push(&zeros));
        self
    }

    /// A vector for each of so many categories. They start at zero.
    pub fn category(column: usize, categories: usize, dimensions: usize) -> Self {
        Self {
            column,
            knots: None,
            table: Points::zeros(FIRST_VALUE + categories, dimensions),
        }
    }

    /// The curve with these [`knots`](Self::knots) and this [`table`](Self::table).
    pub fn from_table(column: usize, knots: Option<Vec<f32>>, table: Points) -> Self {
        Self {
            column,
            knots,
            table,
        }
    }

    /// A number's knots; a category has `None`.
    pub fn knots(&self) -> Option<&[f32]> {
        self.knots.as_deref()
    }

    /// The line, the blank's vector, the [`values`](Self::values) and the [`words`](Self::words), one
    /// in each row.
    pub fn table(&self) -> &Points {
        &self.table
    }

    /// What a number adds for each unit.
    pub fn line(&self) -> &[f32] {
        self.table.row(LINE)
    }

    /// The same, to be set.
    pub fn line_mut(&mut self) -> &mut [f32] {
        self.table.row_mut(LINE)
    }

    /// What a blank adds.
    pub fn blank(&self) -> &[f32] {
        self.table.row(BLANK)
    }

    /// The same, to be set.
    pub fn blank_mut(&mut self) -> &mut [f32] {
        self.table.row_mut(BLANK)
    }

    /// The vector of each knot or category.
    pub fn values(&self) -> impl ExactSizeIterator<Item = &[f32]> {
        self.table.iter().take(self.first_word()).skip(FIRST_VALUE)
    }

    /// The vector of each word among the numbers.
    pub fn words(&self) -> impl ExactSizeIterator<Item = &[f32]> {
        self.table.iter().skip(self.first_word())
    }

    pub(crate) fn first_word(&self) -> usize {
        (self.knots()).map_or(self.table.rows(), |knots| FIRST_VALUE + knots.len())
    }

    /// The row of the table for a blank or a word.
    #[inline(always)]
    pub(crate) fn row_of_nan(&self, cell: f32) -> usize {
        let own = cell
            .word()
            .map(|word| self.first_word() + usize::from(word));
        own.filter(|&row| row < self.table.rows()).unwrap_or(BLANK)
    }

    /// The vector of one knot or category, to be set.
    pub fn value_mut(&mut self, place: usize) -> &mut [f32] {
        self.table.row_mut(FIRST_VALUE + place)
    }

    pub(crate) fn check(&self, columns: usize, dimensions: usize) -> Result<(), Error> {
        let values = self.table.rows().checked_sub(FIRST_VALUE);
        let knots_fit = |knots: &Vec<f32>| {
            let rises = |pair: &[f32]| pair[0] < pair[1] && (pair[1] - pair[0]).is_normal();
            values >= Some(knots.len()) && in_range(knots) && knots.windows(2).all(rises)
        };
        require(
            self.column < columns
                && self.table.columns() == dimensions
                && values.is_some()
                && self.knots.as_ref().is_none_or(knots_fit),
            "a curve does not fit its column or its knots",
        )?;
        require(
            in_range(self.table.values()),
            "a curve is not finite, or too large",
        )
    }

    /// Finds where the first `rows` of `cells` fall in the table, and returns what the line is
    /// multiplied by.
    #[inline(always)]
    pub(crate) fn locate<S: Simd>(
        &self,
        simd: S,
        cells: &Stripe,
        rows: usize,
        lookup: &mut Lookup,
    ) -> Stripe {
        let (zero, one) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 1.0));
        let mut if_nan = Stripe([BLANK as f32; TILE_ROWS]);
        if self.words().len() > 0 {
            if_nan = Stripe(cells.map(|cell| self.row_of_nan(cell) as f32));
        }
        let last = (self.table.rows() - 1) as f32;
        // Counts rows of the table past the first value, with a fraction between two knots.
        let mut offsets = match &self.knots {
            Some(_) => Stripe::ZERO,
            None => *cells,
        };
        for pair in self.knots().unwrap_or_default().windows(2) {
            let per_unit = (pair[1] - pair[0]).recip();
            for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
                let passed = cells.load(simd, row).max(pair[0]).min(pair[1]) - pair[0];
                offsets.store::<S>(row, passed.mul_add(per_unit, offsets.load(simd, row)));
            }
        }
        let (mut numbers, has_values) = (Stripe::ZERO, self.first_word() > FIRST_VALUE);
        let is_between = !self.knots().unwrap_or_default().is_empty();
        let last_lower = last - f32::from(is_between);
        lookup.sides = 0;
        for row in (0..rows.min(TILE_ROWS)).step_by(S::f32s::LEN) {
            let cell = cells.load(simd, row);
            let (is_filled, is_present) = (cell.simd_eq(cell), cell.simd_gt(ABSENT));
            if self.knots.is_some() {
                numbers.store::<S>(row, only_where::<S>(is_present, cell));
            }
            let position = match has_values {
                true => only_where::<S>(is_present, offsets.load(simd, row) + FIRST_VALUE as f32),
                false => zero,
            };
            let position = (is_filled.select(position, if_nan.load(simd, row)))
                .max(zero)
                .min(last);
            let lower = position.floor().min(last_lower);
            let upper_weight = position - lower;
            // Position zero is the line's row, which stands for nothing here.
            let lower_weight = only_where::<S>(lower.simd_gt(zero), one - upper_weight);
            S::u32s::truncate_from(lower).store_slice(&mut lookup.lower[row..row + S::f32s::LEN]);
            lookup.weights[0].store::<S>(row, lower_weight);
            lookup.weights[1].store::<S>(row, upper_weight);
            if position.simd_gt(zero).any_true() {
                lookup.sides = 1 + usize::from(is_between);
            }
        }
        numbers
    }
}
