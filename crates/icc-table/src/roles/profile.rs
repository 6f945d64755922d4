//! What the cells of a column look like, gathered batch by batch.

use foldhash::HashMap;

use crate::{
    Decimal, Kind, Values,
    cells::{could_be_date, is_missing_number, is_quantity, parse_number},
};

/// An integer column with more distinct values is no candidate for the label.
pub(super) const FEW_VALUES: usize = 20;
/// This many filled cells settle any question about shares.
pub(super) const AMPLE_CELLS: usize = 20_000;

#[derive(Default)]
pub(super) struct Profile {
    declared: Option<Kind>,
    decimal: Option<Decimal>,
    /// Cells that are not missing.
    pub filled: usize,
    /// How often each number occurs, by its bits.
    numbers: HashMap<u64, usize>,
    number_cells: usize,
    /// How often each other cell occurs.
    words: HashMap<String, usize>,
    /// Words that among numbers would be missing, such as `None`.
    gap_cells: usize,
    date_cells: usize,
    quantity_cells: usize,
    has_fractions: bool,
    has_fractional_quantities: bool,
    spaces: usize,
    first: Option<f64>,
    last: Option<f64>,
    /// Whether each number is greater than the one before.
    pub rises: bool,
}

/// What a cell of a text file looks like.
#[derive(Clone, Copy)]
enum Look {
    Number(f64),
    Gap,
    Date,
    Quantity,
    Word,
}

impl Profile {
    pub fn new(declared: Option<Kind>, decimal: Option<Decimal>) -> Self {
        Self {
            declared,
            decimal,
            rises: true,
            ..Self::default()
        }
    }

    /// Takes in rows until `is_settled` says that more would change nothing.
    pub fn add(&mut self, values: &Values, is_settled: impl Fn(&Self) -> bool) {
        let mut looks = vec![None; values.as_text().map_or(0, |text| text.levels().len())];
        for row in 0..values.len() {
            if row % 64 == 63 && is_settled(self) {
                return;
            }
            match values {
                _ if values.is_missing(row) => continue,
                Values::Numbers(numbers) => self.add_number(numbers[row]),
                Values::Text(text) => {
                    let code = text.codes()[row] as usize;
                    let cell = &text.levels()[code];
                    match *looks[code].get_or_insert_with(|| self.look(cell)) {
                        Look::Number(number) => self.add_number(number),
                        look => self.add_word(cell, look),
                    }
                }
            }
            self.filled += 1;
        }
    }

    fn look(&self, cell: &str) -> Look {
        // A number under the wrong decimal mark still belongs among numbers, where it is an error.
        let marks = [self.decimal, Some(Decimal::Point), Some(Decimal::Comma)];
        if let Some(number) = marks.into_iter().find_map(|mark| parse_number(cell, mark)) {
            Look::Number(number)
        } else if is_missing_number(cell) {
            Look::Gap
        } else if could_be_date(cell) {
            Look::Date
        } else if is_quantity(cell) {
            Look::Quantity
        } else {
            Look::Word
        }
    }

    fn add_number(&mut self, number: f64) {
        *self.numbers.entry((number + 0.0).to_bits()).or_default() += 1;
        self.number_cells += 1;
        self.has_fractions |= number.fract() != 0.0;
        self.rises &= self.last.is_none_or(|last| last < number);
        self.first.get_or_insert(number);
        self.last = Some(number);
    }

    fn add_word(&mut self, cell: &str, look: Look) {
        match self.words.get_mut(cell) {
            Some(count) => *count += 1,
            None => drop(self.words.insert(cell.to_owned(), 1)),
        }
        self.spaces += cell.bytes().filter(|&byte| byte == b' ').count();
        match look {
            Look::Gap => self.gap_cells += 1,
            Look::Date => self.date_cells += 1,
            Look::Quantity => {
                self.quantity_cells += 1;
                self.has_fractional_quantities |= cell.contains(['.', ',']);
            }
            Look::Number(_) | Look::Word => {}
        }
    }

    /// [`Kind::Category`] stands for any text.
    ///
    /// A column that is mostly numbers is numeric, so that its stray words become errors. It is
    /// text only where words are common and look like peers of the numbers: `2`, `4`, `more`, or
    /// ticket codes of which some have no letters.
    pub fn kind(&self) -> Kind {
        if let Some(kind) = self.declared {
            return kind;
        }
        let cells = self.filled - self.gap_cells;
        if self.date_cells * 2 > cells {
            Kind::Date
        } else if self.filled == 0
            || (cells > 0 && (self.holds_quantities() || self.holds_numbers()))
        {
            Kind::Number
        } else {
            Kind::Category
        }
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

    /// Whether the cells are measurements with their unit typed beside them.
    fn holds_quantities(&self) -> bool {
        let are_varied = self.words.len() > FEW_VALUES && !self.is_all_distinct();
        self.quantity_cells * 10 > self.word_cells() * 9
            && (are_varied || self.has_fractional_quantities)
    }

    /// The number of different values, as the column's [kind](Self::kind) will read them.
    pub fn distinct(&self) -> usize {
        let gaps = match self.gap_cells == 0 || self.kind() == Kind::Category {
            true => 0,
            false => (self.words.keys().filter(|it| is_missing_number(it))).count(),
        };
        self.numbers.len() + self.words.len() - gaps
    }

    /// Whether hardly any value repeats.
    pub fn is_all_distinct(&self) -> bool {
        (self.numbers.len() + self.words.len()) * 10 >= self.filled * 9
    }

    pub fn is_only_numbers(&self) -> bool {
        self.number_cells + self.gap_cells == self.filled
    }

    pub fn is_only_integers(&self) -> bool {
        self.is_only_numbers() && !self.has_fractions
    }

    /// Whether the numbers are too long for an `f64` to tell them apart.
    pub fn has_lost_digits(&self) -> bool {
        self.last.is_some_and(|last| last + 1.0 == last)
    }

    /// Whether the cells count 0, 1, 2, … or 1, 2, 3, ….
    pub fn counts_rows(&self) -> bool {
        let ends = self.first.zip(self.last);
        self.is_only_integers()
            && self.rises
            && ends.is_some_and(|(first, last)| {
                (first == 0.0 || first == 1.0) && last - first + 1.0 == self.filled as f64
            })
    }

    /// Whether cells average more than three words.
    pub fn is_prose(&self) -> bool {
        self.spaces > 2 * self.filled
    }

    /// Whether the numbers are measurements, with too few repeats or too many values for classes.
    pub fn is_continuous(&self) -> bool {
        let distinct = self.numbers.len();
        let singles = self.numbers.values().filter(|&&count| count == 1).count();
        self.is_only_numbers()
            && match self.has_fractions {
                true => distinct > FEW_VALUES || (distinct >= 5 && singles * 2 > distinct),
                false => {
                    distinct > FEW_VALUES && singles * 5 > distinct && distinct * 10 > self.filled
                }
            }
    }

    /// The commonest word in a column that also holds numbers, if numbers are the greater part.
    pub fn word_among_numbers(&self) -> Option<&str> {
        let words = self
            .words
            .iter()
            .filter(|_| self.number_cells * 2 >= self.filled);
        let commonest = words.max_by_key(|&(word, count)| (count, word));
        commonest.map(|(word, _)| word.as_str())
    }
}
