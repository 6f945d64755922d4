//! Numbers as people spell them.

use super::notation::Amount;
use crate::Decimal;

/// The finite number in a trimmed cell. While the decimal mark is unknown, no comma is accepted.
pub(crate) fn parse_number(cell: &str, decimal: Option<Decimal>) -> Option<f64> {
    let number = match decimal {
        Some(Decimal::Comma) => with_bare_comma(cell).or_else(|| respelled(cell, ',', Some('.'))),
        _ => (fast_float2::parse(cell).ok()).or_else(|| respelled(cell, '.', decimal.map(|_| ','))),
    };
    number.filter(|number| number.is_finite())
}

/// The quick way for a short number of digits and a decimal comma.
fn with_bare_comma(cell: &str) -> Option<f64> {
    let mut buffer = [0; 24];
    let plain = buffer.get_mut(..cell.len())?;
    for (plain, byte) in plain.iter_mut().zip(cell.bytes()) {
        *plain = match byte {
            b',' => b'.',
            b'0'..=b'9' | b'-' => byte,
            _ => return None,
        };
    }
    fast_float2::parse(plain).ok()
}

/// Parses a number that may have another decimal mark, grouped thousands or a true minus sign.
fn respelled(cell: &str, mark: char, thousands: Option<char>) -> Option<f64> {
    let is_gap = |letter| Some(letter) == thousands || " \u{a0}\u{2009}\u{202f}'’".contains(letter);
    let (sign, unsigned) = match cell.strip_prefix(['-', '−']) {
        Some(unsigned) => ("-", unsigned),
        None => ("+", cell.strip_prefix('+').unwrap_or(cell)),
    };
    if !unsigned.starts_with(|letter: char| letter.is_ascii_digit() || letter == mark) {
        return None;
    }
    let (whole, fraction) = match unsigned.split_once(mark) {
        Some((whole, fraction)) => (whole, [".", fraction]),
        None => (unsigned, ["", ""]),
    };
    let groups = whole.split(is_gap);
    if !whole.bytes().all(|byte| byte.is_ascii_digit()) && whole.contains(is_gap) {
        let well_grouped = groups
            .clone()
            .enumerate()
            .all(|(index, group)| match index {
                0 => group.len() <= 3 && !group.starts_with('0'),
                _ => group.len() == 3,
            });
        if !well_grouped || !groups.clone().all(|group| group.parse::<u16>().is_ok()) {
            return None;
        }
    }
    let (mut plain, mut len) = ([0; 96], 0);
    for part in [sign].into_iter().chain(groups).chain(fraction) {
        let space = plain.get_mut(len..len + part.len())?;
        space.copy_from_slice(part.as_bytes());
        len += part.len();
    }
    fast_float2::parse(&plain[..len]).ok()
}

/// Whether a cell is a number under either decimal mark.
pub(crate) fn could_be_number(cell: &str) -> bool {
    let parses = |decimal| parse_number(cell, Some(decimal)).is_some();
    parses(Decimal::Point) || parses(Decimal::Comma)
}

/// The decimal mark that a cell proves: 12.5 and 12,5 do, but 1,234 could be either.
pub(crate) fn proven_decimal(cell: &str) -> Option<Decimal> {
    cell.bytes().find(|byte| matches!(byte, b'.' | b','))?;
    let parses = |decimal| parse_number(cell, Some(decimal)).is_some();
    match (parses(Decimal::Point), parses(Decimal::Comma)) {
        (true, false) => Some(Decimal::Point),
        (false, true) if cell.contains(',') => Some(Decimal::Comma),
        _ => None,
    }
}

/// Whether a cell is a number with a unit or currency, such as `39.1 mm`, `12%`, `$5` or `(3.5)`.
pub(crate) fn is_quantity(cell: &str) -> bool {
    let is_unit = |letter: char| !letter.is_ascii_digit();
    let number = cell.trim_start_matches(['$', '€', '£', '¥', '(', '<', '>', '~', ' ']);
    let number = number.trim_end_matches(is_unit);
    (cell.len() - number.len() <= 8 && could_be_number(number))
        || Amount::split(cell).is_some_and(|amount| could_be_number(amount.digits))
}

/// The shortest text that reads back as `number`, without `.0` on whole numbers.
pub(crate) fn format_number(number: impl zmij::Float, buffer: &mut zmij::Buffer) -> &str {
    let text = buffer.format(number);
    text.strip_suffix(".0").unwrap_or(text)
}
