//! The cells that dates and texts have beside their own: a date's parts, and a text's words.
//!
//! They follow the cells of all columns. The parts of dates come first and are dense, and the words are sparse.

use std::ops::Range;

use icc_kernels::{ABSENT, Cells, Points, SparsePoints};
use icc_table::{Field, Kind, Table, Text, Values};
use serde::{Serialize, Serializer};

use crate::{Code, DatePart, Encoding, Lexicon};

/// The most words and pairs of a column that are terms.
const MOST_WORDS: usize = 20_000;
/// A date is far only if it is this many days later than any in training.
const FAR_LATER: f64 = 50.0 * 365.0;

/// What a cell that is no column's own stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Derived<'a> {
    /// A part of a date.
    Part(DatePart),
    /// A word of a text, or two neighbours with a space between.
    Word(&'a str),
    /// The length of a text.
    Length,
}

impl Serialize for Derived<'_> {
    /// As the one key `word` or `part`.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([match *self {
            Self::Part(part) => ("part", part.name()),
            Self::Word(word) => ("word", word),
            Self::Length => ("part", "length"),
        }])
    }
}

impl Code {
    /// The parts of a date. Other columns have none.
    pub fn parts(&self) -> &[DatePart] {
        match self {
            Self::Number(code) => &code.parts,
            Self::Category(_) => &[],
        }
    }

    /// The words of a column of text.
    pub fn lexicon(&self) -> Option<&Lexicon> {
        match self {
            Self::Number(_) => None,
            Self::Category(code) => code.lexicon.as_deref(),
        }
    }

    /// The number of its sparse cells: the words that are terms, and then the length.
    pub fn word_cells(&self) -> usize {
        self.lexicon()
            .map_or(0, |it| it.shares.len() + usize::from(!it.shares.is_empty()))
    }
}

/// Each column that has derived cells, with their places.
pub(super) fn layout(codes: &[Code]) -> Vec<(usize, Range<usize>)> {
    let parts = codes.iter().map(|code| code.parts().len()).enumerate();
    let words = codes.iter().map(Code::word_cells).enumerate();
    let range = |end: &mut usize, (column, count): (usize, usize)| {
        *end += count;
        Some((column, *end - count..*end))
    };
    let counts = parts.chain(words).filter(|it| it.1 > 0);
    counts.scan(codes.len(), range).collect()
}

impl Encoding {
    /// Reads those `features` whose `fields` are text as such. Their words become terms if `as_terms`.
    pub fn add_texts(
        &mut self,
        features: &Table,
        fields: &[Field],
        weights: Option<&[f32]>,
        as_terms: bool,
    ) {
        let terms = if as_terms { MOST_WORDS } else { 0 };
        for ((code, column), field) in self.codes.iter_mut().zip(features.columns()).zip(fields) {
            if let (Kind::Text, Some(texts)) = (field.kind, column.values.as_text()) {
                let mut own = Lexicon::fit(texts, weights, terms);
                own.factor = *code.factor();
                *code = Code::Category(own);
            }
        }
        self.derived = layout(&self.codes);
    }

    /// Gives each [bounded](Self::bound) date among the `features` the parts that these `rows` cover, unless it `is_plain`.
    pub fn add_dates(
        &mut self,
        features: &Table,
        fields: &[Field],
        rows: &[usize],
        is_plain: impl Fn(usize) -> bool,
    ) {
        for (at, ((code, column), field)) in self
            .codes
            .iter_mut()
            .zip(features.columns())
            .zip(fields)
            .enumerate()
        {
            if let (Code::Number(code), Kind::Date, Some(days)) =
                (code, field.kind, column.values.as_numbers())
            {
                if !is_plain(at) {
                    code.parts =
                        DatePart::covered(&Vec::from_iter(rows.iter().map(|&row| days[row])));
                }
                code.far_above = code.max + FAR_LATER;
            }
        }
        self.derived = layout(&self.codes);
    }

    /// Whether these `rows` of the `features` cover every cycle that its dates have.
    pub fn cycles_are_covered(&self, features: &Table, rows: &[usize]) -> bool {
        let mut cycles = self.parts().filter(|it| DatePart::CYCLES.contains(&it.1));
        let is_covered = |(column, cycle): (usize, DatePart)| {
            let days = features.columns()[column].values.as_numbers();
            let days = Vec::from_iter(rows.iter().filter_map(|&row| Some(days?[row])));
            DatePart::covered(&days).contains(&cycle)
        };
        cycles.all(is_covered)
    }

    /// Whether any column has derived cells.
    pub fn has_derived(&self) -> bool {
        !self.derived.is_empty()
    }

    /// Whether any word is a term.
    pub fn has_words(&self) -> bool {
        self.derived
            .iter()
            .any(|it| self.codes[it.0].word_cells() > 0)
    }

    /// The number of a row's cells, own and derived.
    pub fn cell_count(&self) -> usize {
        self.derived.last().map_or(self.codes.len(), |it| it.1.end)
    }

    /// The parts of all dates, in the order of their cells.
    pub fn parts(&self) -> impl Iterator<Item = (usize, DatePart)> {
        let own = |&(column, _): &(usize, _)| {
            self.codes[column]
                .parts()
                .iter()
                .map(move |&it| (column, it))
        };
        self.derived.iter().flat_map(own)
    }

    /// The places of a column's derived cells.
    pub fn derived_cells(&self, column: usize) -> Range<usize> {
        let own = self.derived.iter().find(|it| it.0 == column);
        own.map_or(0..0, |it| it.1.clone())
    }

    /// The column that has the cell at a `place`, and what that cell stands for unless it is its own.
    pub fn owner(&self, place: usize) -> (usize, Option<Derived<'_>>) {
        let Some((column, places)) = self.derived.iter().find(|it| it.1.contains(&place)) else {
            return (place, None);
        };
        let (code, at) = (&self.codes[*column], place - places.start);
        let derived = match code.lexicon() {
            Some(lexicon) if at < lexicon.shares.len() => Derived::Word(&lexicon.words[at]),
            Some(_) => Derived::Length,
            None => Derived::Part(code.parts()[at]),
        };
        (*column, Some(derived))
    }

    /// Adds the derived cells to the columns' `own`. `days` gives the date in a row and column, and
    /// `texts` a column of text, which is blank without one.
    pub fn with_derived<'t>(
        &self,
        own: Cells,
        days: impl Fn(usize, usize) -> f64,
        texts: impl Fn(usize) -> Option<&'t Text>,
    ) -> Cells {
        if !self.has_derived() {
            return own;
        }
        let parts = Vec::from_iter(self.parts());
        let (own, width) = (own.block(), self.codes.len() + parts.len());
        let words = |(column, places): &(usize, Range<usize>)| {
            let (lexicon, texts) = self.codes[*column].lexicon().zip(texts(*column))?;
            Some((
                (places.start - width) as u32,
                texts.codes(),
                lexicon.cells(texts.levels()),
            ))
        };
        let words = Vec::from_iter(self.derived.iter().filter_map(words));
        let mut dense = Vec::with_capacity(own.rows() * width);
        let mut sparse = SparsePoints::new(self.cell_count() - width);
        for row in 0..own.rows() {
            dense.extend_from_slice(own.dense_row(row));
            dense.extend(
                parts
                    .iter()
                    .map(|&(column, part)| part.cell(days(row, column))),
            );
            sparse.push(words.iter().flat_map(|(first, codes, levels)| {
                let cells = levels.get(codes[row] as usize).into_iter().flatten();
                cells.map(move |&(word, cell)| (first + word, cell))
            }));
        }
        Cells::new(dense, width, sparse)
    }
}

impl Encoding {
    /// The cells of rows that have these `values` in one `column`, and are otherwise blank.
    pub fn cells_of_column(&self, column: usize, values: &Values) -> Cells {
        let (code, width) = (&self.codes[column], self.codes.len());
        let mut own = Points::new(vec![f32::NAN; values.len() * width], width);
        let days = values.as_numbers().unwrap_or_default();
        let cells = match (code, values.as_text()) {
            (Code::Category(code), Some(texts)) => {
                let places = code.places(texts);
                let cell = |&level: &u32| {
                    places
                        .get(level as usize)
                        .map_or(f32::NAN, |it| it.map_or(ABSENT, |at| at as f32))
                };
                Vec::from_iter(texts.codes().iter().map(cell))
            }
            _ => Vec::from_iter(
                days.iter()
                    .map(|&it| code.cell_of(Some(it).filter(|it| !it.is_nan()))),
            ),
        };
        (cells.into_iter().enumerate()).for_each(|(row, cell)| own.row_mut(row)[column] = cell);
        let day =
            |row: usize, at: usize| *days.get(row).filter(|_| at == column).unwrap_or(&f64::NAN);
        self.with_derived(own.into(), day, |at| {
            values.as_text().filter(|_| at == column)
        })
    }
}
