//! What the cells of a column look like, as counts that do not depend on the order of the rows.

mod kind;
mod look;

use foldhash::HashMap;

use self::look::Look;
use super::years::Years;
use crate::{
    DateOrder, Decimal, Kind, Notation, Spelling, Text, Values,
    cells::{
        DAYS_PER_YEAR, Markers, Year, date_in_digits, digits, is_code, is_compact, proven_decimal,
        proven_order, read_text, time_in_digits,
    },
    limits,
    words::is_phrase,
};

/// An integer column with more distinct values is no candidate for the label.
pub(super) const FEW_VALUES: usize = 20;

#[derive(Default)]
pub(super) struct Census {
    declared: Option<Kind>,
    is_label: bool,
    /// The file's decimal mark and order of dates, or else the first that a cell has proved.
    pub decimal: Option<Decimal>,
    pub date_order: Option<DateOrder>,
    /// Whether a number has a comma or a date has slashes, which only those two can settle.
    pub has_doubts: bool,
    pub has_blanks: bool,
    /// Cells that are not missing.
    pub filled: usize,
    /// How often each number occurs, by its bits, up to the limit on categories.
    number_counts: HashMap<u64, usize>,
    /// The same for each other cell.
    texts: HashMap<String, (usize, Look)>,
    numbers: Tally,
    /// Words that among numbers would be missing, such as `None`.
    gaps: Tally,
    /// Cells with no letter or digit.
    symbols: Tally,
    /// Other cells with no digit.
    names: Tally,
    /// Numbers after letters, such as `V10`.
    lettered: Tally,
    dates: Tally,
    quantities: Tally,
    /// All cells that are not numbers.
    others: Tally,
    /// The times, and the amounts in each unit.
    notations: HashMap<Notation, Tally>,
    years: Years,
    /// Dates and durations that could be codes, such as `01Nov2014`.
    compact_cells: usize,
    /// Numbers with a leading zero.
    code_cells: usize,
    /// Whether some number is no date such as 20200608, and some no time such as 0815.
    has_non_date: bool,
    has_non_time: bool,
    /// One bit for each number of digits that an integer has had.
    lengths: u64,
    formula_errors: usize,
    pub has_fractions: bool,
    has_fractional_quantities: bool,
    spaces: usize,
    /// Different cells of several words.
    phrases: usize,
    first: Option<f64>,
    last: Option<f64>,
    /// Whether each number is greater than the one before. Only this depends on the order.
    pub rises: bool,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    cells: usize,
    /// Past the limit on categories, a value may be counted more than once.
    distinct: usize,
}

impl Tally {
    fn add(&mut self, cells: usize, is_new: bool) {
        self.cells += cells;
        self.distinct += usize::from(is_new);
    }
}

impl Census {
    pub fn new(declared: Option<Kind>, is_label: bool, spelling: &Spelling) -> Self {
        Self {
            declared,
            is_label,
            decimal: spelling.decimal,
            date_order: spelling.date_order,
            rises: true,
            ..Self::default()
        }
    }

    /// How a cell of text is read before it is counted.
    pub fn text_kind(&self) -> Kind {
        match self.declared {
            _ if self.is_label => Kind::Label,
            Some(Kind::Nominal) => Kind::Nominal,
            _ => Kind::Category,
        }
    }

    /// Takes in numbers, or text as it is written, except in rows where `labels` are blank.
    pub fn add(&mut self, values: &Values, markers: &Markers, labels: Option<&Text>) {
        let has_label = |&row: &usize| labels.is_none_or(|it| it.codes()[row] != Text::MISSING);
        let rows = (0..values.len()).filter(has_label);
        let Some(text) = values.as_text() else {
            let numbers = values.to_numbers().unwrap_or_default();
            return rows.for_each(|row| self.add_number(numbers[row], 1, None));
        };
        let (levels, codes) = (text.levels(), text.codes());
        let mut counts = vec![0; levels.len() + 1];
        rows.for_each(|row| counts[levels.len().min(codes[row] as usize)] += 1);
        let cells = levels.iter().map(String::as_str).chain([""]);
        for (cell, count) in cells.zip(counts).filter(|&(_, count)| count > 0) {
            self.add_cell(cell, count, markers);
        }
    }

    pub fn add_cell(&mut self, cell: &str, count: usize, markers: &Markers) {
        let Some(cell) = read_text(self.text_kind(), cell, markers) else {
            self.has_blanks = true;
            return;
        };
        if let Some((known, look)) = self.texts.get_mut(&*cell) {
            *known += count;
            let look = look.clone();
            return self.add_text(&cell, &look, count, false);
        }
        let look = Look::of(&cell, self.decimal);
        match look {
            Look::Number(_) | Look::Quantity(_) if self.decimal.is_none() => {
                self.decimal = proven_decimal(digits(&cell));
                self.has_doubts |= cell.contains(',');
            }
            Look::Date(_) if self.date_order.is_none() => {
                self.date_order = proven_order(&cell);
                self.has_doubts |= cell.get(..3).is_some_and(|day| day.contains(['/', '-']));
            }
            _ => {}
        }
        if let Look::Number(number) = look {
            return self.add_number(number, count, is_code(&cell).then(|| cell.len()));
        }
        self.add_text(&cell, &look, count, true);
        self.phrases += usize::from(is_phrase(&cell));
        // Words among very many dates or amounts must still be known by name.
        let is_value = matches!(look, Look::Date(_) | Look::Quantity(_));
        if self.texts.len() <= limits::CATEGORIES * if is_value { 1 } else { 2 } {
            self.texts.insert(cell.into_owned(), (count, look));
        }
    }

    /// `code_length` is that of digits with a leading zero.
    fn add_number(&mut self, number: f64, count: usize, code_length: Option<usize>) {
        if number.is_nan() {
            self.has_blanks = true;
            return;
        }
        let (bits, has_room) = (
            (number + 0.0).to_bits(),
            self.number_counts.len() <= limits::CATEGORIES,
        );
        let known = self
            .number_counts
            .get_mut(&bits)
            .map(|known| *known += count);
        if known.is_none() && has_room {
            self.number_counts.insert(bits, count);
        }
        self.numbers.add(count, known.is_none());
        self.filled += count;
        self.rises &= count == 1 && self.last.is_none_or(|last| last < number);
        self.first.get_or_insert(number);
        self.last = Some(number);
        if self.declared == Some(Kind::Date) {
            self.years
                .add(Year::Full((1970.0 + number / DAYS_PER_YEAR).floor() as i32));
        }
        self.has_fractions = self.has_fractions || number.fract() != 0.0;
        if self.has_fractions {
            return;
        }
        let own_length = || {
            (number.abs() as u64)
                .checked_ilog10()
                .map_or(1, |log| log as usize + 1)
        };
        let length = code_length.unwrap_or_else(own_length);
        self.lengths |= 1 << length.min(63);
        self.code_cells += code_length.map_or(0, |_| count);
        self.has_non_date = self.has_non_date || date_in_digits(number).is_none();
        self.has_non_time = self.has_non_time || time_in_digits(number, length as u32).is_none();
    }

    fn add_text(&mut self, cell: &str, look: &Look, count: usize, is_new: bool) {
        match look {
            Look::Gap => self.gaps.add(count, is_new),
            Look::Symbol => self.symbols.add(count, is_new),
            Look::Name => self.names.add(count, is_new),
            Look::Code => self.lettered.add(count, is_new),
            Look::Date(year) => {
                self.dates.add(count, is_new);
                self.years.add(*year);
            }
            Look::Quantity(notation) => {
                self.quantities.add(count, is_new);
                // The stop in a numbered answer, such as `1. Yes`, is no decimal mark.
                let mut parts = cell.split(['.', ',']).skip(1);
                self.has_fractional_quantities |=
                    parts.any(|part| part.starts_with(|it: char| it.is_ascii_digit()));
                if let Some(notation) = notation {
                    self.notations
                        .entry(notation.clone())
                        .or_default()
                        .add(count, is_new);
                }
            }
            Look::FormulaError => self.formula_errors += count,
            Look::Number(_) | Look::Other => {}
        }
        if matches!(look, Look::Date(_) | Look::Quantity(Some(Notation::Clock))) && is_compact(cell)
        {
            self.compact_cells += count;
        }
        self.others.add(count, is_new);
        self.filled += count;
        self.spaces += count * cell.bytes().filter(|&byte| byte == b' ').count();
    }

    /// Whether all rows are alike. Failed formulas may hide any values.
    pub fn is_constant(&self) -> bool {
        self.different_cells() == 1
            && self.distinct() == 1
            && !self.has_blanks
            && self.formula_errors == 0
    }

    /// The number of different values, as the column's [kind](Self::kind) will read them.
    pub fn distinct(&self) -> usize {
        match self.kind().is_numeric() {
            true => self.different_cells() - self.gaps.distinct - self.words().len(),
            false => self.different_cells(),
        }
    }

    /// The number of cells that have those values.
    pub fn valued(&self) -> usize {
        match self.kind().is_numeric() {
            true => self.numbers.cells + self.dates.cells + self.quantities.cells,
            false => self.filled,
        }
    }

    fn different_cells(&self) -> usize {
        self.numbers.distinct + self.others.distinct
    }

    /// Whether there are more different cells than there may be categories.
    pub fn is_crowded(&self) -> bool {
        self.different_cells() > limits::CATEGORIES
    }

    /// Whether hardly any value repeats.
    pub fn is_all_distinct(&self) -> bool {
        self.different_cells() * 10 >= self.filled * 9
    }

    /// Whether most cells are numbers, whatever the column's [kind](Self::kind).
    pub fn is_mostly_numbers(&self) -> bool {
        2 * self.numbers.cells > self.filled
    }

    fn is_only_numbers(&self) -> bool {
        self.numbers.cells + self.gaps.cells == self.filled
    }

    /// Whether the column is read as bare whole numbers.
    pub fn holds_integers(&self) -> bool {
        !self.has_fractions && self.kind() == Kind::Number && self.notation() == Notation::Plain
    }

    /// Whether the column is read as dates such as 20200608.
    pub fn holds_dates_in_digits(&self) -> bool {
        self.declared.is_none() && self.dates.cells == 0 && self.kind() == Kind::Date
    }

    /// Whether the numbers are too long for an `f64` to tell them apart.
    pub fn has_lost_digits(&self) -> bool {
        self.lengths >= 1 << 17
    }

    /// Whether the cells count 0, 1, 2, … or 1, 2, 3, ….
    pub fn counts_rows(&self) -> bool {
        let ends = self.first.zip(self.last);
        self.rises
            && ends.is_some_and(|(first, last)| {
                (first == 0.0 || first == 1.0) && last - first + 1.0 == self.numbers.cells as f64
            })
    }

    /// Whether the cells are many different phrases, whose words may say more than the whole.
    pub fn holds_phrases(&self) -> bool {
        let distinct = self.different_cells();
        self.kind() == Kind::Category && distinct > FEW_VALUES && 2 * self.phrases > distinct
    }

    /// Whether cells average more than three words.
    pub fn is_prose(&self) -> bool {
        self.spaces > 2 * self.filled
    }

    /// Whether the numbers are measurements, with too few repeats or too many values for classes.
    pub fn is_continuous(&self) -> bool {
        let distinct = self.numbers.distinct;
        let singles = self
            .number_counts
            .values()
            .filter(|&&count| count == 1)
            .count();
        self.is_only_numbers()
            && match self.has_fractions {
                true => distinct > FEW_VALUES || (distinct >= 5 && singles * 2 > distinct),
                false => {
                    distinct > FEW_VALUES && singles * 5 > distinct && distinct * 10 > self.filled
                }
            }
    }
}
