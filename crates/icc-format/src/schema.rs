//! The records of a schema.

use serde::Deserialize;

use crate::{record, record::Open};

record!(struct Schema for icc_table::Schema {
    features: Vec<Field>,
    label: Option<Field>,
    label_type: Option<ValueType>,
    identifier: Option<Field>,
    front_end: Option<FrontEnd>,
    names: Vec<String>,
    spelling: Spelling,
});
record!(struct Field for icc_table::Field {
    name: String,
    kind: Kind,
    index: usize,
    notation: Notation,
    words: Vec<String>,
});

record!(struct Spelling for icc_table::Spelling {
    decimal: Option<Decimal>,
    date_order: Option<DateOrder>,
    missing: Vec<String>,
    in_utc: bool,
});

// Released formats have the records below too, so they may only gain variants, at the end.
record!(enum Notation for icc_table::Notation {
    Plain, Unit(unit: String), Clock, Truth, YearsFrom(year: u32), ClockDigits(digits: u32),
});
record!(enum ValueType for icc_table::ValueType { Text, Integer, Number, Truth });
record!(enum Kind for icc_table::Kind { Number, Date, Category, Label, Verbatim, Nominal, Tick, Text });
record!(enum FrontEnd for icc_table::FrontEnd { Octagon, Pixels });
record!(struct OldSpelling for icc_table::Spelling {
    decimal: Option<Decimal>,
    date_order: Option<DateOrder>,
    missing: Vec<String>,
} without in_utc = true);
record!(enum Decimal for icc_table::Decimal { Point, Comma });
record!(enum DateOrder for icc_table::DateOrder { DayFirst, MonthFirst });

/// A schema in format 2.
pub type SchemaV2 = OldSchema<FieldV2, Option<ValueType>>;
/// Format 1 knew no notations and no types of label.
pub type SchemaV1 = OldSchema<FieldV1, ()>;

/// The released formats differ in their records of a field and of the label's type.
#[derive(Deserialize)]
pub struct OldSchema<F, T> {
    features: Vec<F>,
    label: Option<F>,
    label_type: T,
    identifier: Option<F>,
    front_end: Option<FrontEnd>,
    names: Vec<String>,
    spelling: OldSpelling,
}

/// A field in format 2.
#[derive(Deserialize)]
pub struct FieldV2(FieldV1, Notation);

impl Open<icc_table::Field> for FieldV2 {
    fn open(self) -> Option<icc_table::Field> {
        Some(icc_table::Field {
            notation: self.1.open()?,
            ..self.0.open()?
        })
    }
}

impl<F, T> Open<icc_table::Schema> for OldSchema<F, T>
where
    F: Open<icc_table::Field>,
    T: Open<Option<icc_table::ValueType>>,
{
    fn open(self) -> Option<icc_table::Schema> {
        Some(icc_table::Schema {
            features: self.features.open()?,
            label: self.label.open()?,
            label_type: self.label_type.open()?,
            identifier: self.identifier.open()?,
            front_end: self.front_end.open()?,
            names: self.names,
            spelling: self.spelling.open()?,
        })
    }
}

/// A field in format 1.
#[derive(Deserialize)]
pub struct FieldV1(String, Kind, usize);

impl Open<icc_table::Field> for FieldV1 {
    fn open(self) -> Option<icc_table::Field> {
        Some(icc_table::Field::new(self.0, self.1.open()?, self.2))
    }
}

impl Open<Option<icc_table::ValueType>> for () {
    fn open(self) -> Option<Option<icc_table::ValueType>> {
        Some(None)
    }
}
