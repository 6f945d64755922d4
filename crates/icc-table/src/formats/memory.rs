//! A table in memory, read as if it were a file.

use super::{BatchSource, Header, Opened, Position, columnar};
use crate::{
    Batch, Field, Result, Table,
    cells::Spelling,
    conform::read_fields,
    names::{make_distinct, positional_name},
};

/// What messages call it.
pub(crate) const NAME: &str = "the table";

pub(crate) fn header(table: &Table) -> Header {
    let columns = table.columns().iter();
    let mut names: Vec<_> = columns.clone().map(|column| column.name.clone()).collect();
    make_distinct(&mut names);
    Header {
        named: (names.iter().enumerate()).any(|(index, name)| *name != positional_name(index)),
        names,
        kinds: (columns.zip(0..))
            .map(|(column, at)| table.declared(at).or(Some(column.values.kind())))
            .collect(),
        ..Header::default()
    }
}

pub(crate) fn open(table: Table) -> Opened {
    Opened {
        name: NAME.to_owned(),
        header: header(&table),
        spelling: Spelling::default(),
        notes: Vec::new(),
        estimated_rows: table.rows(),
        rows: Box::new(table),
    }
}

impl BatchSource for Table {
    fn extent(&self) -> u64 {
        self.rows() as u64
    }

    fn read(
        &self,
        position: &mut Position,
        fields: &[Field],
        spelling: &Spelling,
    ) -> Result<Vec<Batch>> {
        let rows = columnar::next_rows(position, self.rows(), self.columns().len());
        Ok(vec![
            read_fields(&self.slice(rows), fields, spelling)?.into(),
        ])
    }
}
