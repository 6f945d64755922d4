//! Knows a header whose names are numbers.

use super::{Cell, HeaderDetector, is_value};
use crate::{cells::parse_number, names::is_label_name};

impl HeaderDetector<'_> {
    /// Whether a row of numbers names its columns: 0, 1, 2 from pandas, years or wavelengths.
    pub(super) fn is_numbered_header(&self, row: usize) -> bool {
        let words = || self.cells(row).filter(|cell| !is_value(cell.text));
        let is_name = |word: Cell| {
            !self.recurs(row, &word) && !word.text.contains(|letter: char| letter.is_ascii_digit())
        };
        if row + 1 == self.records.len() || !words().all(is_name) {
            return false;
        }
        if words().any(|word| is_label_name(word.text)) {
            return true;
        }
        let names = self.numbers(row);
        if names.len() < 2 || !is_ordered(&names) {
            return false;
        }
        let stands_out = names.len() >= 4 && !is_ordered(&self.numbers(row + 1));
        let is_misplaced = |word: Cell| {
            word.contents.holds_values() || (word.contents.holds_categories() && stands_out)
        };
        let are_whole = self
            .cells(row)
            .all(|cell| !cell.text.contains(['.', ',', '-']));
        let count_up = names[0] <= 1.0 && names.windows(2).all(|pair| pair[1] == pair[0] + 1.0);
        let fractional = self.columns.iter().filter(|it| it.fractions >= 4).count();
        // Below a whole row of names, a word among numbers is a stray cell in a row of data.
        let is_whole_header = |above: usize| {
            self.cells(above).count() == self.usual_width
                && !self.is_unlike_names(above)
                && self.could_be_header(above, Some(row))
        };
        (words().any(is_misplaced) && self.may_suit_model(row) && !(0..row).any(is_whole_header))
            || (are_whole && count_up && (fractional >= 2 || (stands_out && names.len() >= 5)))
            || (are_whole && stands_out && fractional >= 8)
    }

    fn numbers(&self, row: usize) -> Vec<f64> {
        let cells = self.cells(row).filter(|cell| cell.contents.holds_values());
        cells
            .filter_map(|cell| parse_number(cell.text, None))
            .collect()
    }
}

fn is_ordered(numbers: &[f64]) -> bool {
    numbers.is_sorted_by(|a, b| a < b) || (numbers.len() >= 8 && numbers.is_sorted_by(|a, b| a > b))
}
