//! The user's own markers of a missing cell.

use super::{MISSING_MARKERS, Spelling, parse_number};

impl Spelling {
    /// The numbers that mark a missing cell.
    pub fn missing_numbers(&self) -> Vec<f64> {
        Markers::new(self).numbers
    }

    /// The texts that mark a missing category: the usual ones, and the user's.
    pub fn missing_texts(&self) -> impl Iterator<Item = &str> {
        (MISSING_MARKERS.into_iter()).chain(self.missing.iter().map(String::as_str))
    }
}

/// The markers of a [`Spelling`], ready to compare.
pub(crate) struct Markers<'a> {
    spelling: &'a Spelling,
    /// So that -999 also covers -999.0.
    numbers: Vec<f64>,
}

impl<'a> Markers<'a> {
    pub fn new(spelling: &'a Spelling) -> Self {
        let mut numbers = Vec::new();
        for number in spelling
            .missing
            .iter()
            .filter_map(|text| parse_number(text, None))
        {
            numbers.push(number);
            // What 32 bits make of it, unless that is a round number in its own right.
            let single = f64::from(number as f32);
            if single != number
                && single.is_finite()
                && (single.fract() != 0.0 || single.abs() > 1e16)
            {
                numbers.push(single);
            }
        }
        Self { spelling, numbers }
    }

    pub fn has_numbers(&self) -> bool {
        !self.numbers.is_empty()
    }

    #[inline]
    pub fn mark_number(&self, number: f64) -> bool {
        self.numbers.contains(&number)
    }

    /// The number, or NaN if it is a marker.
    #[inline]
    pub fn blank(&self, number: f64) -> f64 {
        if self.mark_number(number) {
            f64::NAN
        } else {
            number
        }
    }

    /// Whether a trimmed cell is blank or a marker.
    pub fn mark(&self, cell: &str) -> bool {
        let as_number = || parse_number(cell, self.spelling.decimal);
        cell.is_empty()
            || self.spelling.missing.iter().any(|marker| marker == cell)
            || (self.has_numbers() && as_number().is_some_and(|number| self.mark_number(number)))
    }
}
