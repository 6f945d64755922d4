//! Works out a file's decimal mark and order of dates.
//!
//! The user's word comes first, then cells that prove one or the other, then the model's training
//! file. What stays unknown makes a doubtful comma or date an error.

use serde::{Deserialize, Serialize};

use super::{
    could_be_date, could_be_number, is_sign, notation::Amount, parse_date, proven_decimal,
    proven_order, trim,
};
use crate::{Column, DateOrder, Decimal, Message, Remedy, Table, Text, error::quoted};

/// Proofs that settle a question.
const MOST_VOTES: usize = 1000;
/// The distinct cells at each end of a column in memory that are looked at.
const END_CELLS: usize = 200;

/// How one file spells its values.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spelling {
    /// The decimal mark, if it is known.
    pub decimal: Option<Decimal>,
    /// The order of day and month, if it is known.
    pub date_order: Option<DateOrder>,
    /// The user's own missing markers.
    pub missing: Vec<String>,
    /// Whether a time stamp with an offset is moved to UTC, as models of formats 1 and 2 expect.
    pub in_utc: bool,
}

impl Spelling {
    /// The spelling of the text among some columns in memory. For new rows, their ends suffice.
    pub(crate) fn of_columns<'a>(
        columns: impl Iterator<Item = &'a Column>,
        remembered: Option<&Self>,
    ) -> Self {
        let mut spelling = Self {
            missing: remembered.map_or(Vec::new(), |it| it.missing.clone()),
            in_utc: remembered.is_some_and(|it| it.in_utc),
            ..Self::default()
        };
        let cells = match remembered {
            Some(_) => end_cells(columns),
            None => {
                let texts = columns.filter_map(|column| column.values.as_text());
                Vec::from_iter(texts.flat_map(Text::levels).map(|cell| trim(cell)))
            }
        };
        spelling.complete(&cells, None, remembered);
        spelling
    }

    /// Fills in what is not yet known. Returns a note for each assumption that changes how a cell
    /// is read.
    pub(crate) fn complete(
        &mut self,
        cells: &[&str],
        separator: Option<u8>,
        remembered: Option<&Self>,
    ) -> Vec<Message> {
        let number_with = |mark: char| {
            let mut cells = cells.iter();
            cells.find(|cell| cell.contains(mark) && could_be_number(digits(cell)))
        };
        // Money has no three decimals, and where its sign comes first a comma groups thousands.
        let has_grouped_money = || {
            cells.iter().filter(|cell| cell.contains(',')).any(|cell| {
                Amount::split(cell).is_some_and(|amount| {
                    is_sign(amount.unit)
                        && !cell.ends_with(amount.unit)
                        && could_be_number(amount.digits)
                })
            })
        };
        let has_semicolons = separator == Some(b';');
        let is_possible = |&decimal: &Decimal| (decimal, separator) != (Decimal::Comma, Some(b','));
        self.decimal = (self.decimal)
            .or_else(|| majority(cells, proven_decimal, Decimal::Point))
            .or_else(|| majority(cells, |cell| proven_decimal(digits(cell)), Decimal::Point))
            .or_else(|| has_grouped_money().then_some(Decimal::Point))
            .or_else(|| (has_semicolons && number_with(',').is_some()).then_some(Decimal::Comma))
            .or_else(|| remembered?.decimal.filter(is_possible));
        let mut notes = Vec::new();
        // Semicolons come from countries where 1.234 is a thousand and more.
        if self.decimal.is_none()
            && has_semicolons
            && let Some(cell) = number_with('.')
        {
            let note = format!(
                "took the point in {} to mark decimals; if it groups thousands,",
                quoted(cell)
            );
            notes.push(Message::new(note, &[Remedy::Decimal(Some(Decimal::Comma))]));
        }

        let proven = || majority(cells, proven_order, DateOrder::DayFirst);
        self.date_order = self.date_order.or_else(proven);
        let assumed = remembered.and_then(|remembered| remembered.date_order);
        let assumed = assumed.filter(|_| self.date_order.is_none());
        self.date_order = self.date_order.or(assumed);
        let is_doubtful =
            |cell: &&str| could_be_date(cell) && parse_date(cell, None, None).is_none();
        if let Some(order) = assumed.filter(|_| cells.iter().any(is_doubtful)) {
            let first = match order {
                DateOrder::DayFirst => "day",
                DateOrder::MonthFirst => "month",
            };
            notes.push(format!("dates read with the {first} first, as in training").into());
        }
        notes
    }
}

/// The first and last distinct cells of each column of text.
pub(crate) fn end_cells<'a>(columns: impl Iterator<Item = &'a Column>) -> Vec<&'a str> {
    let ends = |levels: &'a [String]| {
        let (first, rest) = levels.split_at(END_CELLS.min(levels.len()));
        first.iter().chain(rest.iter().rev().take(END_CELLS))
    };
    let texts = columns.filter_map(|column| column.values.as_text());
    texts
        .flat_map(|text| ends(text.levels()))
        .map(|cell| trim(cell))
        .collect()
}

/// What one file shows or declares of one column's spelling.
#[derive(Clone, Debug, Default)]
pub(crate) struct Clues {
    /// In chrono's notation.
    pub date_format: Option<String>,
    /// A cell with decimals and its place, in a column that shows no sure grouping of thousands.
    /// Beside `6,81`, `6.808` is then as likely a slip as a number in the thousands.
    pub decimals: Option<(String, String)>,
}

impl Clues {
    /// Those of one of a table's columns.
    pub fn of_column(table: &Table, column: usize, decimal: Option<Decimal>) -> Self {
        table.columns()[column]
            .values
            .as_text()
            .map_or_else(Self::default, |text| {
                let levels = text.levels().iter().map(String::as_str);
                Self::of(levels, decimal, |level| table.place(text.first_row(level)))
            })
    }

    /// `place` names the place of a cell, given its position in `cells`.
    pub fn of<'a>(
        cells: impl Iterator<Item = &'a str> + Clone,
        decimal: Option<Decimal>,
        place: impl Fn(usize) -> String,
    ) -> Self {
        let proof_with = |mark: Decimal| {
            let proves =
                |cell: &str| cell.contains(mark.mark()) && proven_decimal(trim(cell)) == decimal;
            cells.clone().enumerate().find(|(_, cell)| proves(cell))
        };
        let ungrouped = decimal.filter(|decimal| proof_with(decimal.other()).is_none());
        let decimals = ungrouped.and_then(proof_with);
        Self {
            decimals: decimals.map(|(at, cell)| (cell.to_owned(), place(at))),
            ..Self::default()
        }
    }
}

/// A cell without any sign or unit.
pub(crate) fn digits(cell: &str) -> &str {
    let amount = cell.contains(['.', ',']).then(|| Amount::split(cell));
    amount.flatten().map_or(cell, |amount| amount.digits)
}

/// The commoner of two things that cells prove, of which `usual` wins a tie.
fn majority<T: PartialEq + Copy>(
    cells: &[&str],
    proof: fn(&str) -> Option<T>,
    usual: T,
) -> Option<T> {
    let votes = cells.iter().filter_map(|cell| proof(cell)).take(MOST_VOTES);
    let (agreeing, others): (Vec<T>, Vec<T>) = votes.partition(|&vote| vote == usual);
    match others.len() > agreeing.len() {
        true => others.first().copied(),
        false => agreeing.first().copied(),
    }
}
