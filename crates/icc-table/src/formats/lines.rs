//! What all text formats know about bytes: where lines end, what pads a cell and what closes it.

use memchr::{memchr, memchr_iter, memchr2};

/// The length of the byte-order mark that `bytes` starts with, if it does.
pub(super) fn bom_len(bytes: &[u8]) -> usize {
    if bytes.starts_with(b"\xef\xbb\xbf") {
        3
    } else {
        0
    }
}

/// The lines of `bytes`, each with its line end: `\n`, `\r\n` or `\r`.
pub(crate) fn lines(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let end = match memchr2(b'\n', b'\r', bytes) {
            Some(end) if bytes[end..].starts_with(b"\r\n") => end + 2,
            Some(end) => end + 1,
            None => bytes.len(),
        };
        bytes.split_off(..end).filter(|line| !line.is_empty())
    })
}

/// The number of [`lines`].
pub(crate) fn line_count(bytes: &[u8]) -> usize {
    // Counting one byte is many times as fast as finding each line.
    match bytes.ends_with(b"\n") && memchr(b'\r', bytes).is_none() {
        true => memchr_iter(b'\n', bytes).count(),
        false => lines(bytes).count(),
    }
}

/// The length of the first line, with its line end.
pub(super) fn first_line_len(bytes: &[u8]) -> usize {
    lines(bytes).next().map_or(0, <[u8]>::len)
}

/// Whether a byte is a space or tab that only pads a cell.
#[inline]
pub(super) fn is_padding(byte: u8, separator: u8) -> bool {
    byte == b' ' || (byte == b'\t' && separator != b'\t')
}

/// The position of the quote that closes a cell, past any doubled ones.
pub(super) fn closing_quote(bytes: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        at += memchr(b'"', &bytes[at..])?;
        if bytes.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 2;
    }
}
