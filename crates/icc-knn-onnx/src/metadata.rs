//! What a program must know to fill the inputs from text, and to read the outputs.

use icc_knn::Model;
use icc_table::{DateOrder, Decimal, Field, Kind, Notation, Spelling};
use serde_json::{Value, json};

use crate::{input_names, numbers::word_code, proto::Entry};

pub fn entries(model: &Model) -> Vec<Entry> {
    let schema = model.schema();
    let inputs = input_names(model).into_iter().zip(&schema.features);
    let inputs = inputs.map(|(name, field)| input(&name, field, &schema.spelling));
    let entries = [
        ("classes", Value::from(model.classes())),
        ("inputs", inputs.collect()),
    ];
    let entry = |(key, value): (&str, Value)| Entry {
        key: key.into(),
        value: value.to_string(),
    };
    entries.map(entry).into()
}

fn input(name: &str, field: &Field, spelling: &Spelling) -> Value {
    if !field.kind.is_numeric() {
        let kind = if field.kind == Kind::Text {
            "text"
        } else {
            "category"
        };
        return json!({"input": name, "column": field.name, "kind": kind});
    }
    let (mut unit, mut clock_digits, mut first_year) = ("", None, 1970);
    match &field.notation {
        Notation::Unit(own) => unit = own,
        &Notation::ClockDigits(digits) => clock_digits = Some(digits),
        &Notation::YearsFrom(year) => first_year = year,
        Notation::Plain | Notation::Clock | Notation::Truth => {}
    }
    json!({
        "input": name,
        "column": field.name,
        "kind": if field.kind == Kind::Date { "date" } else { "number" },
        "blanks": spelling.missing,
        "words": Value::from_iter(field.words.iter().zip((0..).map(word_code))),
        "unit": unit,
        "decimal": if spelling.decimal == Some(Decimal::Comma) { "," } else { "." },
        "clock_digits": clock_digits,
        "day_first": spelling.date_order == Some(DateOrder::DayFirst),
        "first_year": first_year,
        "in_utc": spelling.in_utc,
    })
}
