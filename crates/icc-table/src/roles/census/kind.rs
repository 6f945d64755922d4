//! Decides from a column's census how its cells are read.

use super::{Census, FEW_VALUES, Look, Tally};
use crate::{
    Field, Kind, Notation, Warning,
    cells::is_sign,
    error::{listed, quoted},
};

/// So many different words may stand in for a column's values. More are values themselves.
const FEW_WORDS: usize = 3;

impl Census {
    /// The same column, to be read as its cells suggest.
    pub fn field(&self, column: Field) -> Field {
        Field {
            kind: self.kind(),
            notation: self.notation(),
            words: self.words(),
            ..column
        }
    }

    /// A column that is mostly numbers is numeric, so that a lone typo becomes an error. It is
    /// text only where words are common and look like peers of the numbers: `2`, `4`, `more`, or
    /// ticket codes of which some have no letters.
    pub fn kind(&self) -> Kind {
        let kind = self.declared.unwrap_or_else(|| match self.filled {
            0 => Kind::Number,
            filled if filled == self.gaps.cells => Kind::Category,
            _ if self.holds_dates() => Kind::Date,
            _ if self.time_digits().is_some() => Kind::Number,
            _ if self.holds_codes() => Kind::Category,
            _ if self.holds_quantities() || self.holds_numbers() => Kind::Number,
            _ => Kind::Category,
        });
        let is_tick = self.has_blanks && self.different_cells() == 1;
        if is_tick && kind.is_categorical() {
            Kind::Tick
        } else {
            kind
        }
    }

    /// The one that most cells are in. One amount among bare numbers, such as `50plus`, is a word.
    pub fn notation(&self) -> Notation {
        let notations = self.notations.iter();
        let commonest = notations.max_by_key(|&(notation, tally)| (tally.cells, notation));
        let bare = self.nonzero_cells();
        match (self.kind(), commonest, self.time_digits()) {
            (Kind::Date, ..) => {
                (self.years.first_of_century()).map_or(Notation::Plain, Notation::YearsFrom)
            }
            (Kind::Number, _, Some(digits)) => Notation::ClockDigits(digits),
            (Kind::Number, Some((notation, tally)), _)
                if tally.cells > bare && (bare == 0 || tally.distinct > 1 || is_sure(notation)) =>
            {
                notation.clone()
            }
            _ => Notation::Plain,
        }
    }

    /// The cells among numbers or dates that are values of their own: a few that repeat, and any
    /// with no letter or digit. An amount or a date in another form is none, since it has a value.
    pub fn words(&self) -> Vec<String> {
        if self.others.cells == self.gaps.cells + self.dates.cells || !self.kind().is_numeric() {
            return Vec::new();
        }
        let is_plain = self.notation() == Notation::Plain;
        let is_word = |count: usize, look: &Look| match look {
            Look::Symbol => true,
            Look::Name | Look::Code | Look::Other | Look::Quantity(None) => count > 1,
            Look::Quantity(Some(unit)) => {
                count > 1 && is_plain && !is_sure(unit) && self.notations[unit].distinct == 1
            }
            _ => false,
        };
        let words = self
            .texts
            .iter()
            .filter(|(_, (count, look))| is_word(*count, look));
        let mut words = Vec::from_iter(words.map(|(word, _)| word).take(FEW_VALUES + 1).cloned());
        words.sort_unstable();
        match words.len() > FEW_VALUES {
            true => Vec::new(),
            false => words,
        }
    }

    /// How the column is read, where a user might not expect it.
    pub fn notes(&self, column: &str) -> impl Iterator<Item = String> + use<> {
        let name = quoted(column);
        let reading = match (
            self.kind(),
            self.years.run().zip(self.years.first_of_century()),
        ) {
            (Kind::Date, Some((run, first))) => Some(format!(
                "read the two-digit years in {name} as {} to {}, and any others as the hundred \
                 years from {first}",
                run.start(),
                run.end(),
            )),
            (Kind::Date, _) if self.holds_dates_in_digits() => {
                Some(format!("read the digits in {name} as dates"))
            }
            (Kind::Tick, _) => Some(format!(
                "read {name} as a tick box, in which a blank is a value"
            )),
            (Kind::Category, _) if self.declared.is_none() && self.holds_codes() => {
                Some(format!("read {name} as categories, for its leading zeros"))
            }
            _ => self.notation().note(column),
        };
        let words = Some(self.words()).filter(|words| !words.is_empty());
        let words = words.map(|words| format!("read {} in {name} as no number", listed(&words)));
        reading.into_iter().chain(words)
    }

    /// Names the commonest word, if it made categories of what is mostly numbers.
    pub fn warning(&self, column: &str) -> Option<Warning> {
        let is_guess =
            self.declared.is_none() && self.kind() == Kind::Category && !self.has_leading_zeros();
        let words =
            (self.texts.iter()).take_while(|_| is_guess && self.numbers.cells * 2 >= self.filled);
        let (word, _) = words.max_by_key(|&(word, (count, _))| (count, word))?;
        let (column, word) = (column.to_owned(), word.clone());
        Some(Warning::WordAmongNumbers { column, word })
    }

    /// Whether the [field](Self::field) stays as it is, so long as it reads every further cell with
    /// no stray.
    pub fn is_uniform(&self) -> bool {
        let others = self.others.cells - self.gaps.cells;
        match (self.kind(), self.notation()) {
            (Kind::Date, _) => others == self.dates.cells && self.years.run().is_none(),
            (Kind::Number, Notation::Plain) => others == 0 && self.code_cells == 0,
            (Kind::Number, notation) => {
                let cells = self.notations.get(&notation).map(|tally| tally.cells);
                cells == Some(others) && (is_sure(&notation) || self.is_unit(&notation))
            }
            _ => false,
        }
    }

    fn nonzero_cells(&self) -> usize {
        self.numbers.cells - self.number_counts.get(&0).unwrap_or(&0)
    }

    /// The cells that are neither numbers nor missing. Words that only stand in for one of the
    /// column's distinct `values` are left out: a few among many values, or one symbol among any.
    fn text_cells(&self, values: usize) -> usize {
        const VALUES_PER_WORD: usize = 6;
        let (symbols, names) = (self.symbols, self.names);
        let words = symbols.distinct + names.distinct;
        let stand_ins = match values {
            _ if words <= FEW_WORDS && values >= VALUES_PER_WORD * words => {
                symbols.cells + names.cells
            }
            2.. if symbols.distinct == 1 => symbols.cells,
            _ => 0,
        };
        self.others.cells - self.gaps.cells - stand_ins
    }

    /// Most cells must be dates. If they could be codes or numbers, all must.
    fn holds_dates(&self) -> bool {
        let texts = self.text_cells(self.dates.distinct + self.numbers.distinct);
        let are_all_dates = texts == self.dates.cells && !self.has_fractions && !self.has_non_date;
        are_all_dates
            || self.dates.cells.saturating_sub(self.compact_cells) * 2 > texts + self.numbers.cells
    }

    /// The length of times such as `0815`, if every cell is one. Serial numbers and codes for a
    /// month or a chapter are valid times too, but they do not spread over the day and the hour.
    fn time_digits(&self) -> Option<u32> {
        let digits = self.lengths.trailing_zeros();
        let are_valid = self.declared.is_none()
            && self.code_cells > 0
            && self.has_one_length()
            && !self.has_non_time
            && self.numbers.distinct > FEW_VALUES
            && self.text_cells(self.numbers.distinct) == 0;
        let minutes = |&bits: &u64| f64::from_bits(bits) as u32 / if digits == 6 { 100 } else { 1 };
        let is_late = |time: u32| time / 100 >= 13 && time % 100 >= 30;
        (are_valid && self.number_counts.keys().map(minutes).any(is_late)).then_some(digits)
    }

    /// Whether the numbers are integers of one length, as postcodes are and amounts seldom are.
    fn has_one_length(&self) -> bool {
        !self.has_fractions && self.lengths.is_power_of_two() && self.lengths >= 1 << 3
    }

    /// Among integers of many lengths, a rare leading zero is a slip of the hand.
    fn has_leading_zeros(&self) -> bool {
        self.code_cells > 0
            && !self.has_fractions
            && (self.has_one_length() || self.code_cells * 20 >= self.numbers.cells)
    }

    /// Whether the cells would be numbers, but for their leading zeros.
    fn holds_codes(&self) -> bool {
        self.has_leading_zeros() && self.holds_numbers()
    }

    fn holds_numbers(&self) -> bool {
        let (numbers, words) = (self.numbers, self.text_cells(self.numbers.distinct));
        let are_measures = self.has_fractions || numbers.distinct > FEW_VALUES;
        let are_codes = !self.has_fractions && self.others.distinct > FEW_VALUES;
        let words_are_common = words >= 5 && words * 9 >= numbers.cells;
        // Diagnoses such as `428.1` and `V45` recur, as slips of the hand and measurements do not.
        let recur = |it: Tally| it.cells >= 2 * it.distinct;
        let have_lettered_peers =
            self.lettered.distinct > FEW_WORDS && recur(self.lettered) && recur(numbers);
        if have_lettered_peers || (words_are_common && (are_codes || !are_measures)) {
            return false;
        }
        numbers.cells >= words || (are_measures && numbers.distinct > self.others.distinct)
    }

    /// Whether the cells are times, or measurements with their unit typed beside them.
    ///
    /// A few values with a letter each, such as `1st`, `4WD` or `2a`, are categories.
    fn holds_quantities(&self) -> bool {
        const FEW_UNITS: usize = 4;
        let (cells, texts) = (
            self.quantities.cells,
            self.text_cells(self.quantities.distinct),
        );
        let (units, are_many) = (self.notations.len(), self.others.distinct > FEW_VALUES);
        // Bounds such as `<0.5` and `>2`, with no number among them, are categories too.
        let has_values = units > 0 || self.numbers.cells > 0 || are_many;
        // Seats such as `12A` end in more different capitals than the K, M and B of amounts.
        let is_capital = |it: &&Notation| !is_sure(it) && !self.is_unit(it);
        let could_be_codes = (self.compact_cells > 0 && cells < texts + self.nonzero_cells())
            || (self.notations.keys().filter(is_capital).count() >= FEW_UNITS
                && !self.has_fractional_quantities);
        if cells * 10 <= texts * 9 || !has_values || could_be_codes {
            return false;
        }
        let are_read = self
            .notations
            .values()
            .map(|tally| tally.cells)
            .sum::<usize>()
            == cells;
        let have_units = are_read
            && cells > self.nonzero_cells()
            && (units == 1 || (are_many && units <= FEW_UNITS))
            && self.notations.keys().all(|notation| self.is_unit(notation));
        (are_read && self.notations.keys().all(is_sure))
            || have_units
            || (are_many && !self.is_all_distinct())
            || self.has_fractional_quantities
    }

    /// Whether what stands beside the digits is a word, and not the capitals of a code.
    fn is_unit(&self, notation: &Notation) -> bool {
        matches!(notation, Notation::Unit(unit) if self.spaces > 0 || unit.contains(char::is_lowercase))
    }
}

/// Whether a notation marks a number beyond doubt, as a currency or a colon does.
fn is_sure(notation: &Notation) -> bool {
    !matches!(notation, Notation::Unit(unit) if !is_sign(unit))
}
