//! Tells the format of a file by its first bytes.

use super::{arff, json_lines, libsvm, lines::bom_len};
use crate::Format;

/// The format of a file that begins with `start`, if its first bytes say that it is not text.
pub(super) fn binary_format(start: &[u8]) -> Option<Result<Format, &'static str>> {
    Some(match start {
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Ok(Format::Npy),
        [b'P', b'A', b'R', b'1', ..=0x1f, ..] => Ok(Format::Parquet),
        [b'P', b'K', 3, 4, ..] if start.windows(4).take(100).any(|bytes| bytes == b".npy") => {
            Err("this is an .npz archive; save the one array with numpy.save")
        }
        [b'P', b'K', 3, 4, ..] => Ok(Format::Xlsx),
        [0x89, b'P', b'N', b'G', ..] | [b'I', b'I', 42, 0, ..] | [b'M', b'M', 0, 42, ..] => {
            Ok(Format::Image)
        }
        [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            Err("this is an old or password-protected workbook; save it as plain xlsx")
        }
        _ => return None,
    })
}

/// The format of a file that begins with `start`.
pub(super) fn detect(start: &[u8]) -> Result<Format, &'static str> {
    if let Some(format) = binary_format(start) {
        return format;
    }
    let is_control = |byte: &&u8| matches!(byte, 0..=8 | 14..=26);
    let text = &start[bom_len(start)..];
    Ok(match start {
        _ if json_lines::recognises(text) => Format::Jsonl,
        _ if json_lines::holds_arrays(text) => {
            return Err(
                "these lines are JSON arrays, which do not name their columns; save the rows as \
                 JSON Lines with one object to a line, or as CSV",
            );
        }
        [b'[', b'"' | b'{' | b'[' | b'\n' | b'\r', ..] => {
            return Err(
                "this looks like a JSON array; save the rows as JSON Lines, one object to a line",
            );
        }
        _ if start.iter().filter(is_control).count() > 2 + start.len() / 20 => {
            return Err(
                "this is not UTF-8 text or a known binary format (xlsx, Parquet, npy, gzip, \
                 PNG, TIFF); save the table as CSV in UTF-8",
            );
        }
        _ if arff::recognises(text) => Format::Arff,
        _ if libsvm::recognises(text) => Format::Libsvm,
        _ => Format::Csv,
    })
}
