//! Works out a file's decimal mark and order of dates.
//!
//! The user's word comes first, then cells that prove one or the other, then the model's training
//! file. What stays unknown makes a doubtful comma or date an error.

use crate::{
    DateOrder, Decimal,
    cells::{Spelling, could_be_date, could_be_number, parse_date, proven_decimal, proven_order},
    error::quoted,
    formats::Hints,
};

/// Proofs that settle a question.
const MOST_VOTES: usize = 1000;

/// Also returns a note for each assumption that changes how a cell is read.
pub(super) fn guess(cells: &[&str], separator: u8, hints: &Hints) -> (Spelling, Vec<String>) {
    let remembered = hints.trained_on.map(|schema| &schema.spelling);
    let mut spelling = hints.spelling();
    let number_with = |mark: char| {
        cells
            .iter()
            .find(|cell| cell.contains(mark) && could_be_number(cell))
    };
    let is_possible = |&decimal: &Decimal| (decimal, separator) != (Decimal::Comma, b',');
    spelling.decimal = (spelling.decimal)
        .or_else(|| majority(cells, proven_decimal, Decimal::Point))
        .or_else(|| (separator == b';' && number_with(',').is_some()).then_some(Decimal::Comma))
        .or_else(|| remembered?.decimal.filter(is_possible));
    let mut notes = Vec::new();
    // Semicolons come from countries where 1.234 is a thousand and more.
    if (spelling.decimal, separator) == (None, b';')
        && let Some(cell) = number_with('.')
    {
        notes.push(format!(
            "took the point in {} to mark decimals; if it groups thousands, pass --decimal comma",
            quoted(cell)
        ));
    }

    let proven = || majority(cells, proven_order, DateOrder::DayFirst);
    spelling.date_order = spelling.date_order.or_else(proven);
    let assumed = remembered.and_then(|remembered| remembered.date_order);
    let assumed = assumed.filter(|_| spelling.date_order.is_none());
    spelling.date_order = spelling.date_order.or(assumed);
    let is_doubtful = |cell: &&str| could_be_date(cell) && parse_date(cell, None).is_none();
    if let Some(order) = assumed.filter(|_| cells.iter().any(is_doubtful)) {
        let first = match order {
            DateOrder::DayFirst => "day",
            DateOrder::MonthFirst => "month",
        };
        notes.push(format!("dates read with the {first} first, as in training"));
    }
    (spelling, notes)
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
