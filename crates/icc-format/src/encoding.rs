//! The records of an encoding, which every format shares.

use icc_encoding as encoding;
use serde::{Deserialize, Serialize};

use crate::{
    record,
    record::{Open, Store},
};

/// How every column is encoded.
#[derive(Serialize, Deserialize)]
pub struct Encoding {
    names: Vec<String>,
    codes: Vec<Code>,
    scaling: Scaling,
    unit: f64,
}

impl Open<encoding::Encoding> for Encoding {
    fn open(self) -> Option<encoding::Encoding> {
        let (codes, scaling) = (self.codes.open()?, self.scaling.open()?);
        encoding::Encoding::from_parts(self.names, codes, scaling, self.unit)
    }
}

impl Store<encoding::Encoding> for Encoding {
    fn store(encoding: &encoding::Encoding) -> Self {
        Self {
            names: encoding.names().to_vec(),
            codes: encoding.codes().iter().map(Code::store).collect(),
            scaling: Scaling::store(&encoding.scaling()),
            unit: encoding.unit(),
        }
    }
}

record!(enum Scaling for encoding::Scaling { Robust, Standard, Centred, Raw });

/// How one column is encoded.
#[derive(Serialize, Deserialize)]
enum Code {
    Number(NumberCode),
    Category(CategoryCode),
    Logarithm(NumberCode),
    Bounded(NumberCode),
    Date(NumberCode, Vec<DatePart>),
    Text(CategoryCode, Lexicon),
}

impl Open<encoding::Code> for Code {
    fn open(self) -> Option<encoding::Code> {
        Some(match self {
            Self::Category(code) => encoding::Code::Category(code.open()?),
            Self::Number(code) => encoding::Code::Number(code.open()?),
            Self::Bounded(code) => encoding::Code::Number(encoding::NumberCode {
                bounded: true,
                ..code.open()?
            }),
            Self::Date(code, parts) => encoding::Code::Number(encoding::NumberCode {
                bounded: true,
                parts: parts.open()?,
                ..code.open()?
            }),
            Self::Text(code, lexicon) => encoding::Code::Category(encoding::CategoryCode {
                lexicon: Some(Box::new(lexicon.open()?)),
                ..code.open()?
            }),
            Self::Logarithm(code) => encoding::Code::Number(encoding::NumberCode {
                logarithmic: true,
                ..code.open()?
            }),
        })
    }
}

impl Store<encoding::Code> for Code {
    fn store(code: &encoding::Code) -> Self {
        match code {
            encoding::Code::Category(code) => match code.lexicon.as_deref() {
                Some(lexicon) => Self::Text(Store::store(code), Store::store(lexicon)),
                None => Self::Category(Store::store(code)),
            },
            encoding::Code::Number(code) if !code.parts.is_empty() => {
                Self::Date(Store::store(code), Store::store(&code.parts))
            }
            encoding::Code::Number(code) if code.logarithmic => Self::Logarithm(Store::store(code)),
            encoding::Code::Number(code) if code.bounded => Self::Bounded(Store::store(code)),
            encoding::Code::Number(code) => Self::Number(Store::store(code)),
        }
    }
}

record!(struct NumberCode for encoding::NumberCode {
    median: f64,
    tail: Option<f64>,
    centre: f64,
    factor: f64,
    min: f64,
    max: f64,
    far_below: f64,
    far_above: f64,
} without logarithmic = false, bounded = false, parts = Vec::new());

record!(struct CategoryCode for encoding::CategoryCode {
    categories: Vec<String>,
    shares: Vec<f64>,
    rare: Vec<String>,
    factor: f64,
} without lexicon = None, vocabulary = Default::default());

record!(enum DatePart for encoding::DatePart {
    TimeOfDay, Weekday, TimeOfYear, Day { first: f64, count: usize },
});
record!(struct Lexicon for encoding::Lexicon {
    words: Vec<String>,
    shares: Vec<f32>,
    usual_length: f32,
    other: Option<usize>,
} without index = Default::default());
