//! Reads the text of a table in memory, such as a data frame, by the rules for a file.

use super::{Roles, profile::Profile};
use crate::{
    Kind, Result, Schema, Table,
    cells::{Markers, Spelling},
    conform::read_fields,
};

impl Table {
    /// Takes every column as a feature, and reads its text as a file's would be: as numbers,
    /// amounts, times, dates, tick boxes or categories.
    ///
    /// `declared` has the kind of each column for which the source states one. Numbers stay as they
    /// are, and count days if they are declared to be dates. The table remembers the
    /// [outcome](Self::roles), so that a model that is fitted to it reads new rows alike.
    ///
    /// # Errors
    /// If a cell does not fit the rest of its column.
    pub fn interpret(self, declared: &[Option<Kind>]) -> Result<Self> {
        let mut roles = Roles::of(Schema::of(&self));
        let declared = |column: usize| self.declared(column).or_else(|| *declared.get(column)?);
        let columns = self.columns().iter().enumerate();
        let open = columns.filter_map(|(at, column)| declared(at).is_none().then_some(column));
        let spelling = Spelling::of_columns(open, None);
        let markers = Markers::new(&spelling);
        for (field, column) in roles.schema.features.iter_mut().zip(self.columns()) {
            let kind = match (column.values.as_text(), declared(field.index)) {
                (None, Some(Kind::Date)) => Some(Kind::Date),
                (None, _) => continue,
                (Some(_), kind) => kind,
            };
            let mut profile = Profile::new(kind, false, &spelling);
            profile.add(&column.values, &markers, None);
            *field = profile.field(field.clone());
            roles.notes.extend(profile.notes(&field.name));
            roles.warnings.extend(profile.warning(&field.name));
        }
        let has_text = self
            .columns()
            .iter()
            .any(|column| column.values.as_text().is_some());
        let table = match has_text {
            true => read_fields(&self, &roles.schema.features, &spelling)?,
            false => self,
        };
        roles.schema.spelling = spelling;
        Ok(table.with_roles(roles))
    }

    /// [Interprets](Self::interpret) all text as categories, unless the table was interpreted.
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
