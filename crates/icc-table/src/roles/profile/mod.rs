//! What the cells of a column look like, gathered batch by batch.

mod kind;

use foldhash::HashMap;

use super::years::Years;
use crate::{
    Decimal, Kind, Notation, Values,
    cells::{
        Markers, Year, is_code, is_formula_error, is_missing_number, is_quantity, parse_number,
        read_text, year_of,
    },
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
                Values::Sparse(numbers) => self.add_number(numbers.get(row)),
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
                // The stop in a numbered answer, such as `1. Yes`, is no decimal mark.
                let mut parts = cell.split(['.', ',']).skip(1);
                self.has_fractional_quantities |=
                    parts.any(|part| part.starts_with(|it: char| it.is_ascii_digit()));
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
