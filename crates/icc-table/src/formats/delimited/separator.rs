//! Finds the separator that explains the first rows best.

use super::{
    cursor::{Dialect, Flavour},
    sample::{Record, split, usual_width},
};
use crate::{Quote, cells::could_be_number};

/// How well one separator splits the first rows.
struct Trial {
    separator: u8,
    records: Vec<Record>,
    width: usize,
    /// The share of rows that have the usual width.
    agreement: f64,
}

impl Trial {
    fn new(text: &[u8], whole: bool, separator: u8, quote: Quote) -> Self {
        let flavour = Flavour::Csv;
        let mut records = split(
            text,
            whole,
            Dialect {
                separator,
                flavour,
                quote,
            },
        );
        records.retain(|record| !record.is_comment() && record.used_width() > 0);
        let (width, agreeing) = usual_width(&records);
        Self {
            separator,
            width,
            agreement: agreeing as f64 / records.len().max(1) as f64,
            records,
        }
    }

    /// Whether `separator` occurs in most rows' cells other than as part of a number.
    fn leaves_unsplit(&self, separator: u8) -> bool {
        let is_unsplit = |cell: &String| cell.contains(separator as char) && !could_be_number(cell);
        let unsplit = self.records.iter();
        let unsplit = unsplit.filter(|record| record.cells.iter().any(is_unsplit));
        unsplit.count() * 2 > self.records.len()
    }

    /// Whether this reading should replace `other`, whose separator is the likelier one.
    fn beats(&self, other: &Self) -> bool {
        let agrees_more = self.agreement > other.agreement;
        match (self.separator, other.separator) {
            // Tabs that were added to line up columns.
            (b' ', b'\t') => agrees_more && self.width <= other.width && other.has_wider_rows(),
            // Decimal commas between spaces.
            (b' ', b',') => self.agreement >= other.agreement && !self.leaves_unsplit(b','),
            (b' ', _) => false,
            // Decimal commas split rows evenly too, but leave the true separator inside cells.
            _ => agrees_more && (other.leaves_unsplit(self.separator) || other.agreement < 0.5),
        }
    }

    fn has_wider_rows(&self) -> bool {
        let is_padded = |record: &Record| {
            let filled = record.cells.iter().filter(|cell| !cell.is_empty()).count();
            record.cells.len() > filled && record.used_width() > self.width
        };
        self.records.iter().any(is_padded)
    }
}

/// The separator of `text`. A file with one column gets a comma.
pub(super) fn guess(text: &[u8], whole: bool, quote: Quote) -> u8 {
    let present = b"\t;|, "
        .iter()
        .filter(|&&byte| text.contains(&byte) || (byte == b' ' && text.contains(&b'\t')));
    let trials = present.map(|&separator| Trial::new(text, whole, separator, quote));
    let splitting = trials.filter(|trial| trial.width > 1);
    let best = splitting.reduce(|best, next| if next.beats(&best) { next } else { best });
    best.map_or(b',', |best| best.separator)
}

pub(super) fn describe(separator: u8) -> String {
    match separator {
        b',' => "commas".to_owned(),
        b';' => "semicolons".to_owned(),
        b'\t' => "tabs".to_owned(),
        b' ' => "spaces".to_owned(),
        other => format!("\"{}\"", other.escape_ascii()),
    }
}
