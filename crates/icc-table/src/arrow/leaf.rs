//! The fields of a struct are columns, named as in `address.city`.

use arrow_array::{Array, ArrayRef, BooleanArray, cast::AsArray};
use arrow_schema::{DataType, FieldRef, Fields};
use arrow_select::nullif::nullif;

use super::damaged;
use crate::error::Fault;

/// A field that is no struct.
pub(crate) struct Leaf {
    pub name: String,
    pub field: FieldRef,
    /// Its place among the table's fields, and then in each struct on the way to it.
    pub path: Vec<usize>,
}

pub(crate) fn leaves(fields: &Fields) -> Vec<Leaf> {
    let mut found = Vec::new();
    for (place, field) in fields.iter().enumerate() {
        match field.data_type() {
            DataType::Struct(inner) => found.extend(leaves(inner).into_iter().map(|leaf| Leaf {
                name: format!("{}.{}", field.name(), leaf.name),
                path: [&[place], &leaf.path[..]].concat(),
                ..leaf
            })),
            _ => found.push(Leaf {
                name: field.name().clone(),
                field: field.clone(),
                path: vec![place],
            }),
        }
    }
    found
}

/// The array that `path` leads to. A row is null too if it is in one of the structs on the way.
pub(crate) fn member(array: &ArrayRef, path: &[usize]) -> Result<ArrayRef, Fault> {
    path.iter().try_fold(array.clone(), |parent, &place| {
        let member = parent
            .as_struct_opt()
            .and_then(|it| it.columns().get(place));
        let member = member.ok_or_else(|| damaged("a struct lacks a field"))?;
        match parent.nulls().filter(|_| !member.data_type().is_null()) {
            Some(nulls) => nullif(member, &BooleanArray::from(!nulls.inner())).map_err(damaged),
            None => Ok(member.clone()),
        }
    })
}
