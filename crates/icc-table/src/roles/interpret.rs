//! Reads the text of a table in memory, such as a data frame, by the rules for a file.

use super::{LeftOut, Reason, Roles, Warning, census::Census, identifier, no_features};
use crate::{
    Field, Kind, Result, Schema, Table,
    cells::{Markers, Spelling},
    conform::read_fields,
    formats::memory,
};

impl Table {
    /// Reads its text as a file's would be: as numbers, amounts, times, dates, tick boxes,
    /// categories or free text. As in a file, identifiers are left out, here with a warning.
    ///
    /// `declared` has the kind of each column for which the source states one. Numbers stay as they
    /// are, and count days if they are declared to be dates. The table remembers the
    /// [outcome](Self::roles), so that a model that is fitted to it reads new rows alike.
    ///
    /// # Errors
    /// If a cell does not fit the rest of its column, or no column is left.
    pub fn interpret(self, declared: &[Option<Kind>]) -> Result<Self> {
        let mut schema = Schema::of(&self);
        let (mut left_out, mut warnings, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        let declared = |column: usize| {
            let given = declared.get(column).copied().flatten();
            given
                .filter(|&it| it == Kind::Text)
                .or(self.declared(column))
                .or(given)
        };
        let columns = self.columns().iter().enumerate();
        let open = columns.filter_map(|(at, column)| declared(at).is_none().then_some(column));
        let spelling = Spelling::of_columns(open, None);
        let markers = Markers::new(&spelling);
        let (fields, is_alone) = (
            std::mem::take(&mut schema.features),
            self.columns().len() == 1,
        );
        for (field, column) in fields.into_iter().zip(self.columns()) {
            // The first column of a bare matrix is a measurement like the others.
            let is_first = field.index == 0 && field.name != "column_1";
            let may_name_rows = || {
                column.values.as_numbers().is_some()
                    && identifier::may_be_identifier(&field.name, is_first)
            };
            let (is_text, kind) = (column.values.as_text().is_some(), declared(field.index));
            let is_number = !is_text && !matches!(kind, Some(Kind::Date | Kind::Text));
            if is_number && !may_name_rows() {
                schema.features.push(field);
                continue;
            }
            let kind = if is_number { Some(Kind::Number) } else { kind };
            let mut census = Census::new(kind, false, &spelling);
            census.add(&column.values, &markers, None);
            if identifier::is_text(&field.name, &census) {
                schema.features.push(Field {
                    kind: Kind::Text,
                    ..field
                });
                continue;
            }
            if let Some(reason) = objection(&field, is_first, is_alone, &census) {
                left_out.push(LeftOut {
                    name: field.name,
                    reason,
                });
                continue;
            }
            let field = if is_number {
                field
            } else {
                census.field(field)
            };
            notes.extend(census.notes(&field.name));
            warnings.extend(census.warning(&field.name));
            schema.features.push(field);
        }
        warnings.extend(left_out_warning(&schema, &left_out)?);
        let has_text = self
            .columns()
            .iter()
            .any(|column| column.values.as_text().is_some())
            || schema.features.iter().any(|field| field.kind == Kind::Text);
        let table = match has_text || !left_out.is_empty() {
            true => read_fields(&self, &schema.features, &spelling)?,
            false => self,
        };
        schema.spelling = spelling;
        Ok(table.with_roles(Roles {
            schema,
            left_out,
            warnings,
            notes,
        }))
    }

    /// The same table for a method that has no use for words. Its text becomes categories, or is
    /// left out if it seldom repeats. `None` if it has no text.
    ///
    /// # Errors
    /// If no column is left.
    pub fn without_text(&self) -> Result<Option<Self>> {
        let has_text =
            |roles: &&Roles| roles.schema.features.iter().any(|it| it.kind == Kind::Text);
        let Some(mut roles) = self.roles().filter(has_text).cloned() else {
            return Ok(None);
        };
        let spelling = &roles.schema.spelling.clone();
        let (markers, mut columns) = (Markers::new(spelling), Vec::new());
        for (mut field, column) in std::mem::take(&mut roles.schema.features)
            .into_iter()
            .zip(self.columns())
        {
            if field.kind == Kind::Text {
                field.kind = Kind::Category;
                let mut census = Census::new(Some(field.kind), false, spelling);
                census.add(&column.values, &markers, None);
                if let Some(reason) = objection(&field, false, false, &census) {
                    roles.left_out.push(LeftOut {
                        name: field.name,
                        reason,
                    });
                    continue;
                }
            }
            roles.schema.features.push(field);
            columns.push(column.clone());
        }
        roles
            .warnings
            .retain(|it| !matches!(it, Warning::LeftOut(_)));
        roles
            .warnings
            .extend(left_out_warning(&roles.schema, &roles.left_out)?);
        Ok(Some(Self::new(columns)?.with_roles(roles)))
    }

    /// [Interprets](Self::interpret) all text as categories or free text, unless the table was interpreted.
    ///
    /// # Errors
    /// If a cell is a spreadsheet's error, or too long.
    pub fn interpret_as_categories(self) -> Result<Self> {
        if self.roles().is_some() {
            return Ok(self);
        }
        let kinds = vec![Some(Kind::Category); self.columns().len()];
        self.interpret(&kinds)
    }
}

fn left_out_warning(schema: &Schema, left_out: &[LeftOut]) -> Result<Option<Warning>> {
    match (left_out, &schema.features[..]) {
        ([], _) => Ok(None),
        (_, []) => Err(no_features(memory::NAME, left_out)),
        _ => Ok(Some(Warning::LeftOut(left_out.to_vec()))),
    }
}

fn objection(field: &Field, is_first: bool, is_alone: bool, census: &Census) -> Option<Reason> {
    // A categorical type keeps a column whose values repeat at all, as naming it does for a file.
    let is_wanted = census.kind() == Kind::Nominal && !census.is_all_distinct();
    if is_wanted {
        None
    } else if !is_alone && identifier::is_identifier(&field.name, is_first, census) {
        Some(Reason::Identifier)
    } else {
        identifier::is_free_text(census).then_some(Reason::FreeText)
    }
}
