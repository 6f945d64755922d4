//! NumPy's .npy files, read a batch at a time in either memory order.

use std::sync::Arc;

use super::{BatchSource, Header, Hints, Opened, Position, columnar};
use crate::{
    Batch, Error, Field, Kind, Result,
    cells::{Sink, Spelling},
    error::{Fault, quoted},
    input::Input,
    limits,
};

/// Pushes every `stride`th byte's element, from the start of `bytes`.
type Decode = fn(bytes: &[u8], stride: usize, &mut Sink) -> Result<(), Fault>;

struct Array {
    input: Input,
    prefix: Arc<str>,
    header: ArrayHeader,
}

struct ArrayHeader {
    start: u64,
    rows: usize,
    columns: usize,
    column_major: bool,
    element_bytes: usize,
    decode: Decode,
}

pub(super) fn open(input: Input, hints: &Hints) -> Result<Opened> {
    let name = input.name.clone();
    let header = parse_header(&input.read_at(0, 1 << 16)?);
    let header = header.map_err(|problem| Error::content(&name, problem))?;
    let (rows, columns) = (header.rows, header.columns);
    limits::check_columns(&name, columns)?;
    let needed = rows as u128 * (columns * header.element_bytes) as u128;
    if u128::from(header.start) + needed > u128::from(input.len) {
        let problem = format!("the file is cut short: it should hold {rows} × {columns} values");
        return Err(Error::content(name, problem));
    }
    Ok(Opened {
        header: Header::new(&name, vec![String::new(); columns], Some(Kind::Number))?,
        spelling: hints.spelling(),
        notes: vec!["a NumPy array".to_owned()],
        estimated_rows: rows,
        rows: Box::new(Array {
            input,
            prefix: format!("{name}, row").into(),
            header,
        }),
        name,
    })
}

/// The header is a Python dictionary: `{'descr': '<f8', 'fortran_order': False, 'shape': (3, 2)}`.
fn parse_header(bytes: &[u8]) -> Result<ArrayHeader, String> {
    const DAMAGED: &str = "this is not a whole .npy file; save it again with numpy.save";
    let (length, rest) = match bytes.strip_prefix(b"\x93NUMPY") {
        Some([1, _, a, b, rest @ ..]) => (u32::from_le_bytes([*a, *b, 0, 0]), rest),
        Some([2 | 3, _, a, b, c, d, rest @ ..]) => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
        _ => return Err(DAMAGED.into()),
    };
    let text = String::from_utf8_lossy(rest.get(..length as usize).ok_or(DAMAGED)?);
    let value = |key: &str| {
        let (_, after) = text.split_once(&format!("'{key}':")).ok_or(DAMAGED)?;
        Ok::<_, &str>(after.trim_start())
    };
    let descriptor = value("descr")?.strip_prefix('\'');
    let descriptor = descriptor.map_or("records", |rest| rest.split('\'').next().unwrap_or(rest));
    let (element_bytes, decode) = decoder(descriptor).ok_or_else(|| {
        let descriptor = quoted(descriptor);
        format!("arrays of type {descriptor} are not read; convert it with astype(float)")
    })?;
    let (shape, _) = value("shape")?.split_once(')').ok_or(DAMAGED)?;
    let sizes = shape
        .split([',', '(', ' ', 'L'])
        .filter(|size| !size.is_empty());
    let sizes: Result<Vec<usize>, _> = sizes.map(str::parse).collect();
    let (rows, columns) = match sizes.map_err(|_| DAMAGED)?[..] {
        [rows] => (rows, 1),
        [rows, columns @ (1..)] => (rows, columns),
        _ => {
            return Err(format!(
                "the array has shape {shape}); reshape it to (rows, columns)"
            ));
        }
    };
    Ok(ArrayHeader {
        start: (bytes.len() - rest.len()) as u64 + u64::from(length),
        rows,
        columns,
        column_major: value("fortran_order")?.starts_with("True"),
        element_bytes,
        decode,
    })
}

/// The size and the decoder of a NumPy type such as `<f8`.
fn decoder(descriptor: &str) -> Option<(usize, Decode)> {
    let (order, code) = descriptor.split_at_checked(1)?;
    macro_rules! decoder {
        ($element:ty, $push:ident) => {{
            let little: Decode = |bytes, stride, sink| {
                elements(bytes, stride)
                    .try_for_each(|raw| sink.$push(<$element>::from_le_bytes(raw).into()))
            };
            let big: Decode = |bytes, stride, sink| {
                elements(bytes, stride)
                    .try_for_each(|raw| sink.$push(<$element>::from_be_bytes(raw).into()))
            };
            (
                size_of::<$element>(),
                if order == ">" { big } else { little },
            )
        }};
    }
    Some(match code {
        "f8" => decoder!(f64, push_number),
        "f4" => decoder!(f32, push_number),
        "i8" => decoder!(i64, push_integer),
        "u8" => decoder!(u64, push_integer),
        "i4" => decoder!(i32, push_number),
        "u4" => decoder!(u32, push_number),
        "i2" => decoder!(i16, push_number),
        "u2" => decoder!(u16, push_number),
        "i1" => decoder!(i8, push_number),
        "u1" | "b1" => decoder!(u8, push_number),
        _ => return None,
    })
}

fn elements<const SIZE: usize>(bytes: &[u8], stride: usize) -> impl Iterator<Item = [u8; SIZE]> {
    bytes
        .chunks(stride)
        .filter_map(|chunk| chunk.first_chunk().copied())
}

impl BatchSource for Array {
    fn extent(&self) -> u64 {
        self.header.rows as u64
    }

    fn read(
        &self,
        position: &mut Position,
        fields: &[Field],
        spelling: &Spelling,
    ) -> Result<Vec<Batch>> {
        let header = &self.header;
        let size = header.element_bytes;
        let rows = columnar::next_rows(position, header.rows, header.columns);
        let read = |first: usize, count: usize| {
            let offset = header.start + first as u64 * size as u64;
            self.input.read_at(offset, count * size)
        };
        let all_columns = match header.column_major {
            true => Vec::new(),
            false => read(rows.start * header.columns, rows.len() * header.columns)?,
        };
        let batch = columnar::fill_columns(&self.prefix, rows.clone(), fields, spelling, |sink| {
            let column = sink.field.index;
            if header.column_major {
                let bytes = read(column * header.rows + rows.start, rows.len());
                let bytes = bytes.map_err(|error| Fault::new(error.to_string()))?;
                return (header.decode)(&bytes, size, sink);
            }
            (header.decode)(&all_columns[column * size..], header.columns * size, sink)
        });
        Ok(vec![batch?])
    }
}
