//! The columns that the parts of a table have in common.

use arrow_schema::{DataType, FieldRef};
use foldhash::HashMap;

use super::{
    part::{Part, Provenance},
    types::retyped,
};
use crate::{
    Error, Result,
    arrow::{cells::label_type, pandas::RangeIndex, stored::plain_type},
    error::quoted,
    formats::Header,
};

/// Gives all parts the same columns in the same order, and describes them.
pub(super) fn header(file: &str, parts: &mut [Part]) -> Result<Header> {
    let range_index = add_range_index(parts);
    if let [first, others @ ..] = parts {
        others.iter_mut().try_for_each(|part| align(part, first))?;
    }
    let (names, notes) = (names(&parts[0]), &parts[0].notes);
    let data_type =
        |column| (known_types(parts, column).next()).map_or(&DataType::Null, |it| it.data_type());
    let is_index = |&column: &usize| {
        notes.is_index(&names[column]) || range_index.as_ref() == Some(&names[column])
    };
    let columns = || 0..names.len();
    Ok(Header {
        kinds: columns()
            .map(|at| notes.kind(&names[at], data_type(at)))
            .collect(),
        label_types: columns().map(|at| label_type(data_type(at))).collect(),
        index: columns().filter(is_index).collect(),
        ..Header::new(file, names.clone(), None)?
    })
}

/// For each column, the type that it has in all parts, if they agree on one.
pub(super) fn common_types(parts: &[Part]) -> Vec<Option<FieldRef>> {
    let common = |column: usize| {
        let is_stored =
            |part: &Part| !matches!(part.columns[column].provenance, Provenance::Constant(_));
        let first = known_types(parts, column).next()?;
        let agree = known_types(parts, column).all(|it| plain_type(it) == plain_type(first));
        (agree && parts.iter().all(is_stored)).then(|| match first.data_type() {
            // Together the parts may have more categories than the keys of one can number.
            DataType::Dictionary(_, values) if parts.len() > 1 => retyped(
                first,
                DataType::Dictionary(DataType::Int32.into(), values.clone()),
            ),
            _ => first.clone(),
        })
    };
    (0..parts[0].columns.len()).map(common).collect()
}

/// A part in which a column is blank throughout may not know its type.
fn known_types(parts: &[Part], column: usize) -> impl Iterator<Item = &FieldRef> {
    let fields = parts.iter().map(move |part| &part.columns[column].field);
    fields.filter(|field| !field.data_type().is_null())
}

/// Makes a column of an index that pandas has noted as a range, and gives its name. The default
/// index says nothing, and one that some part lacks cannot be a column.
fn add_range_index(parts: &mut [Part]) -> Option<String> {
    for part in &mut *parts {
        let rows = part.group_rows().sum();
        part.notes.range.take_if(|range| !range.has_length(rows));
    }
    let noted = parts.iter().find_map(|part| {
        let range = part.notes.range.as_ref()?;
        (!part.has_column(&range.name)).then_some(&range.name)
    });
    let name = noted?.clone();
    let is_default = |part: &Part| part.notes.range.as_ref().is_some_and(|it| it.is_default());
    let cells = |part: &Part| {
        let &RangeIndex { start, step, .. } =
            part.notes.range.as_ref().filter(|it| it.name == name)?;
        Some(Provenance::Range { start, step })
    };
    let lacks_it = |part: &Part| !part.has_column(&name) && cells(part).is_none();
    if parts.iter().all(is_default) || parts.iter().any(lacks_it) {
        return None;
    }
    for part in parts {
        if let Some(cells) = cells(part) {
            part.add_column(name.clone(), DataType::Int64, cells);
        }
    }
    Some(name)
}

fn names(part: &Part) -> Vec<String> {
    part.columns
        .iter()
        .map(|column| column.name.clone())
        .collect()
}

/// Puts the columns of `part` in the order of those of `first`.
fn align(part: &mut Part, first: &Part) -> Result<()> {
    let wanted = names(first);
    let places: HashMap<&String, usize> = wanted.iter().zip(0..).collect();
    if names(part) != wanted {
        part.columns
            .sort_by_key(|column| places.get(&column.name).map_or(usize::MAX, |&place| place));
    }
    let found = names(part);
    let Some(at) = (0..found.len().max(wanted.len())).find(|&at| found.get(at) != wanted.get(at))
    else {
        return Ok(());
    };
    let column = quoted(wanted.get(at).unwrap_or_else(|| &found[at]));
    let problem = format!(
        "this part and {} differ in column {column}; keep only the parts of one table together",
        first.name
    );
    Err(Error::content(&part.name, problem))
}
