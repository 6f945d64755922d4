//! A table in memory, read as if it were a file.

use super::{Header, Opened, Position, Rows, columnar};
use crate::{
    Field, Kind, Result, Table, Values,
    cells::Spelling,
    names::{make_distinct, positional_name},
};

pub(crate) fn open(table: Table) -> Opened {
    let columns = table.columns().iter();
    let mut names: Vec<_> = columns.clone().map(|column| column.name.clone()).collect();
    make_distinct(&mut names);
    let header = Header {
        named: (names.iter().enumerate()).any(|(index, name)| *name != positional_name(index)),
        names,
        kinds: columns.map(|column| Some(column.values.kind())).collect(),
        ..Header::default()
    };
    Opened {
        name: "the table".to_owned(),
        header,
        spelling: Spelling::default(),
        notes: Vec::new(),
        estimated_rows: table.rows(),
        rows: Box::new(table),
    }
}

impl Rows for Table {
    fn extent(&self) -> u64 {
        self.rows() as u64
    }

    fn read(
        &self,
        position: &mut Position,
        fields: &[Field],
        spelling: &Spelling,
    ) -> Result<Vec<Table>> {
        let rows = columnar::next_rows(position, self.rows(), self.columns().len());
        let batch = columnar::fill_columns(&"row".into(), rows.clone(), fields, spelling, |sink| {
            let mut rows = rows.clone();
            match &self.columns()[sink.field.index].values {
                Values::Numbers(days) if sink.field.kind == Kind::Date => {
                    rows.try_for_each(|row| sink.push_date(days[row]))
                }
                Values::Numbers(numbers) => rows.try_for_each(|row| sink.push_number(numbers[row])),
                Values::Text(text) => {
                    rows.try_for_each(|row| sink.push_text(text.get(row).unwrap_or_default()))
                }
            }
        });
        Ok(vec![batch?])
    }
}
