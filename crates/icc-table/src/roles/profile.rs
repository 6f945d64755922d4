//! What the cells of a column look like, gathered batch by batch.

use foldhash::HashMap;

use super::{Warning, years::Years};
use crate::{
    Decimal, Kind, Notation, Values,
    cells::{
        Markers, Year, is_code, is_formula_error, is_missing_number, is_quantity, is_sign,
        parse_number, read_text, year_of,
    },
    error::quoted,
};

/// An integer column with more distinct values is no candidate for the label.
pub(super) const FEW_VALUES: usize = 20;
/// This many filled cells settle any question about shares.
pub(super) const AMPLE_CELLS: usize = 20_000;

#[derive(Default)]
pub(super) struct Profile {
    declared: Option<Kind>,
    is_label: bool,
    decimal: Option<Decimal>,
    has_blanks: bool,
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
    years: Years,
    quantity_cells: usize,
    /// How many cells are times, or have each unit.
    notations: HashMap<Notation, usize>,
    /// Numbers with a leading zero.
    code_cells: usize,
    /// One bit for each length that the text of a number has had.
    number_lengths: u64,
    formula_errors: usize,
    has_fractions: bool,
    has_fractional_quantities: bool,
    spaces: usize,
    first: Option<f64>,
    last: Option<f64>,
    /// Whether each number is greater than the one before.
    pub rises: bool,
}

/// What a cell of a text file looks like.
enum Look {
    Number(f64),
    Gap,
    Date(Year),
    /// A number with something beside it, which may be a notation that is read.
    Quantity(Option<Notation>),
    FormulaError,
    Word,
}

impl Profile {
    pub fn new(declared: Option<Kind>, is_label: bool, decimal: Option<Decimal>) -> Self {
        Self {
            declared,
            is_label,
            decimal,
            rises: true,
            ..Self::default()
        }
    }

    /// Takes in numbers, or text as it is written, until `is_settled` says that more rows would
    /// change nothing.
    pub fn add(&mut self, values: &Values, markers: &Markers, is_settled: impl Fn(&Self) -> bool) {
        let kind = match self.declared {
            _ if self.is_label => Kind::Label,
            Some(Kind::Nominal) => Kind::Nominal,
            _ => Kind::Category,
        };
        let levels = values.as_text().map_or(&[][..], |text| text.levels());
        let mut looks = Vec::from_iter(levels.iter().map(|_| None));
        for row in 0..values.len() {
            if row % 64 == 63 && is_settled(self) {
                return;
            }
            let before = self.filled;
            match values {
                _ if values.is_missing(row) => {}
                Values::Numbers(numbers) => self.add_number(numbers[row]),
                Values::Text(text) => {
                    let code = text.codes()[row] as usize;
                    let read = || read_text(kind, &levels[code], markers);
                    let look = || read().map(|cell| (self.look(&cell), cell));
                    if let Some((look, cell)) = looks[code].get_or_insert_with(look) {
                        self.add_text(cell, look);
                    }
                }
            }
            self.has_blanks |= self.filled == before;
        }
    }

    fn look(&self, cell: &str) -> Look {
        // A number under the wrong decimal mark still belongs among numbers, where it is an error.
        let marks = [self.decimal, Some(Decimal::Point), Some(Decimal::Comma)];
        if let Some(number) = marks.into_iter().find_map(|mark| parse_number(cell, mark)) {
            Look::Number(number)
        } else if is_missing_number(cell) {
            Look::Gap
        } else if is_formula_error(cell) {
            Look::FormulaError
        } else if !cell.bytes().any(|byte| byte.is_ascii_digit()) {
            Look::Word
        } else if let Some(year) = year_of(cell) {
            Look::Date(year)
        } else {
            match Notation::of(cell) {
                None if !is_quantity(cell) => Look::Word,
                notation => Look::Quantity(notation),
            }
        }
    }

    fn add_number(&mut self, number: f64) {
        *self.numbers.entry((number + 0.0).to_bits()).or_default() += 1;
        self.filled += 1;
        self.number_cells += 1;
        if self.declared == Some(Kind::Date) {
            self.years
                .add(Year::Full((1970.0 + number / 365.2425).floor() as i32));
        }
        self.has_fractions |= number.fract() != 0.0;
        self.rises &= self.last.is_none_or(|last| last < number);
        self.first.get_or_insert(number);
        self.last = Some(number);
    }

    fn add_text(&mut self, cell: &str, look: &Look) {
        match look {
            Look::Number(number) => {
                self.code_cells += usize::from(is_code(cell));
                self.number_lengths |= 1 << cell.len().min(63);
                return self.add_number(*number);
            }
            Look::Gap => self.gap_cells += 1,
            Look::Date(year) => {
                self.date_cells += 1;
                self.years.add(*year);
            }
            Look::Quantity(notation) => {
                self.quantity_cells += 1;
                self.has_fractional_quantities |= cell.contains(['.', ',']);
                if let Some(notation) = notation {
                    *self.notations.entry(notation.clone()).or_default() += 1;
                }
            }
            Look::FormulaError => self.formula_errors += 1,
            Look::Word => {}
        }
        self.filled += 1;
        match self.words.get_mut(cell) {
            Some(count) => *count += 1,
            None => drop(self.words.insert(cell.to_owned(), 1)),
        }
        self.spaces += cell.bytes().filter(|&byte| byte == b' ').count();
    }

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

    /// Whether all rows are alike. Failed formulas may hide any values.
    pub fn is_constant(&self) -> bool {
        let has_gaps = self.gap_cells > 0 && self.kind().is_numeric();
        self.distinct() == 1 && !self.has_blanks && !has_gaps && self.formula_errors == 0
    }

    /// The number of different values, as the column's [kind](Self::kind) will read them.
    pub fn distinct(&self) -> usize {
        let gaps = match self.gap_cells == 0 || self.kind().is_categorical() {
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
}
