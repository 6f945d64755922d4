//! Splits the lines of a LIBSVM file into a label and pairs of index and value.

use crate::{
    error::{Fault, quoted},
    formats::lines::lines,
};

/// Calls `visit` with the line number, label and pairs of each row, and counts the lines.
pub(super) fn for_each_row(
    piece: &[u8],
    mut visit: impl FnMut(u64, &[u8], &[u8]) -> Result<(), Fault>,
) -> Result<u64, (Fault, u64)> {
    let mut number = 0;
    for line in lines(piece) {
        number += 1;
        if let Some((label, pairs)) = split_line(line) {
            visit(number, label, pairs).map_err(|fault| (fault, number))?;
        }
    }
    Ok(number)
}

/// The label, which may be absent, and the pairs of a line that is not blank or a comment.
pub(super) fn split_line(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let line = line[..memchr::memchr(b'#', line).unwrap_or(line.len())].trim_ascii();
    let first = line.split(u8::is_ascii_whitespace).next()?;
    let label = if first.contains(&b':') {
        0
    } else {
        first.len()
    };
    (!line.is_empty()).then(|| line.split_at(label))
}

/// Each feature's index, which must be below `limit`, and the text of its value.
pub(super) fn parse_pairs(
    text: &[u8],
    limit: usize,
) -> impl Iterator<Item = Result<(usize, &[u8]), Fault>> {
    let pairs = text.split(u8::is_ascii_whitespace);
    let pairs = pairs.filter(|pair| !pair.is_empty() && !pair.starts_with(b"qid:"));
    let mut previous = None;
    pairs.map(move |pair| {
        let fault = |problem: &str| {
            let pair = quoted(&String::from_utf8_lossy(pair));
            Fault::new(format!("{pair} {problem}"))
        };
        let split = || {
            let colon = pair.iter().position(|&byte| byte == b':')?;
            let index: usize = str::from_utf8(&pair[..colon]).ok()?.parse().ok()?;
            Some((index, &pair[colon + 1..]))
        };
        let (index, value) = split().ok_or_else(|| fault("is not of the form index:value"))?;
        if index >= limit {
            return Err(fault(&format!("is past the limit of {limit} columns")));
        }
        if previous.replace(index) >= Some(index) {
            return Err(fault("is out of order; indices must rise along a line"));
        }
        Ok((index, value))
    })
}
