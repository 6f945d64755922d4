//! Decides from a column's profile how its cells are read.

use super::{FEW_VALUES, Profile};
use crate::{Kind, Notation, Warning, cells::is_sign, error::quoted};

impl Profile {
    /// A column that is mostly numbers is numeric, so that its stray words become errors. It is
    /// text only where words are common and look like peers of the numbers: `2`, `4`, `more`, or
    /// ticket codes of which some have no letters.
    pub fn kind(&self) -> Kind {
        let cells = self.filled - self.gap_cells;
        let kind = self.declared.unwrap_or_else(|| match cells {
            0 if self.filled > 0 => Kind::Category,
            0 => Kind::Number,
            _ if self.date_cells * 2 > cells => Kind::Date,
            _ if self.holds_codes() => Kind::Category,
            _ if self.holds_quantities() || self.holds_numbers() => Kind::Number,
            _ => Kind::Category,
        });
        let is_tick = self.has_blanks && self.numbers.len() + self.words.len() == 1;
        if is_tick && kind.is_categorical() {
            Kind::Tick
        } else {
            kind
        }
    }

    /// The one that most cells are in.
    pub fn notation(&self) -> Notation {
        let commonest = self
            .notations
            .iter()
            .max_by_key(|&(notation, count)| (count, notation));
        let zeros = self.numbers.get(&0).unwrap_or(&0);
        match (self.kind(), commonest) {
            (Kind::Date, _) => self
                .years
                .first_of_century()
                .map_or(Notation::Plain, Notation::YearsFrom),
            (Kind::Number, Some((notation, &cells))) if cells > self.number_cells - zeros => {
                notation.clone()
            }
            _ => Notation::Plain,
        }
    }

    /// How the column is read, if a user might not expect it.
    pub fn note(&self, column: &str) -> Option<String> {
        let name = quoted(column);
        match (self.kind(), self.years.run()) {
            (Kind::Date, Some(run)) => Some(format!(
                "read the two-digit years in {name} as {} to {}, and any others as the hundred \
                 years from {}",
                run.start(),
                run.end(),
                self.years.first_of_century()?
            )),
            (Kind::Tick, _) => Some(format!(
                "read {name} as a tick box, in which a blank is a value"
            )),
            (Kind::Category, _) if self.declared.is_none() && self.holds_codes() => {
                Some(format!("read {name} as categories, for its leading zeros"))
            }
            _ => self.notation().note(column),
        }
    }

    /// Names the commonest word, if it made categories of what is mostly numbers.
    pub fn warning(&self, column: &str) -> Option<Warning> {
        let is_guess =
            self.declared.is_none() && self.kind() == Kind::Category && !self.holds_codes();
        let words = self
            .words
            .iter()
            .filter(|_| is_guess && self.number_cells * 2 >= self.filled);
        let (word, _) = words.max_by_key(|&(word, count)| (count, word))?;
        let (column, word) = (column.to_owned(), word.clone());
        Some(Warning::WordAmongNumbers { column, word })
    }

    /// Whether the numbers are integers of one length, as postcodes are and amounts seldom are.
    pub fn could_be_codes(&self) -> bool {
        !self.has_fractions
            && self.number_lengths.is_power_of_two()
            && self.number_lengths >= 1 << 3
    }

    /// Among integers of many lengths, a rare leading zero is a slip of the hand.
    fn holds_codes(&self) -> bool {
        self.code_cells > 0
            && !self.has_fractions
            && (self.could_be_codes() || self.code_cells * 20 >= self.number_cells)
    }

    /// Cells that are neither numbers nor missing.
    fn word_cells(&self) -> usize {
        self.filled - self.gap_cells - self.number_cells
    }

    fn holds_numbers(&self) -> bool {
        let words = self.word_cells();
        let are_measures = self.has_fractions || self.numbers.len() > FEW_VALUES;
        let are_codes = !self.has_fractions && self.words.len() > FEW_VALUES;
        let words_are_common = words >= 5 && words * 9 >= self.number_cells;
        if words_are_common && (are_codes || !are_measures) {
            return false;
        }
        self.number_cells >= words || (are_measures && self.numbers.len() > self.words.len())
    }

    /// Whether the cells are times, or measurements with their unit typed beside them.
    ///
    /// A few values with a letter each, such as `1st`, `4WD` or `2a`, are categories.
    fn holds_quantities(&self) -> bool {
        const FEW_UNITS: usize = 4;
        let is_sure = |notation: &Notation| match notation {
            Notation::Unit(unit) => is_sign(unit),
            _ => true,
        };
        let is_word = |notation: &Notation| matches!(notation, Notation::Unit(unit) if self.spaces > 0 || unit.contains(char::is_lowercase));
        if self.quantity_cells * 10 <= self.word_cells() * 9 {
            return false;
        }
        let (units, are_many) = (self.notations.len(), self.words.len() > FEW_VALUES);
        let are_read = self.notations.values().sum::<usize>() == self.quantity_cells;
        let have_units = are_read
            && self.quantity_cells > self.number_cells
            && (units == 1 || (are_many && units <= FEW_UNITS))
            && self.notations.keys().all(is_word);
        (are_read && self.notations.keys().all(is_sure))
            || have_units
            || (are_many && !self.is_all_distinct())
            || self.has_fractional_quantities
    }
}
