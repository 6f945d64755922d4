//! A pass that takes the censuses of some columns, alone or along with another reading of the file.

use std::borrow::Cow;

use rayon::prelude::*;

use super::{census::Census, says_identifier};
use crate::{
    Batch, Field, Kind, Notation, Reader, Result, Text,
    cells::{Markers, is_code},
    formats::Position,
};

/// A column in a scan.
pub(super) struct Watched {
    /// How it is read, unless another reading of it will do.
    pub field: Field,
    pub census: Census,
    pub watch: Watch,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Watch {
    /// Every cell is added to the census.
    Counting {
        /// Whether whole numbers would make it an identifier.
        may_name_rows: bool,
    },
    /// The census of the first rows holds, so long as no later cell is a stray.
    Checking,
    /// One was, so the column must be counted again as text.
    Upset,
    /// It has so many values that it is text, left out or refused, whatever follows.
    Crowded,
}

pub(crate) struct Scan {
    /// The batch that it needs next.
    pub position: Position,
    /// Rows without it do not count.
    label: Option<Field>,
    pub(super) columns: Vec<Watched>,
}

impl Scan {
    pub(super) fn new(label: Option<Field>, columns: Vec<Watched>) -> Self {
        Self {
            position: Position::default(),
            label,
            columns,
        }
    }

    /// Reads on, until the file ends or no column needs more.
    pub(super) fn finish(mut self, reader: &Reader) -> Result<Vec<Watched>> {
        while self.columns.iter().any(Watched::is_open) && self.advance(reader)?.is_some() {}
        Ok(self.columns)
    }

    /// Reads one batch, if any is left, and returns its number of rows.
    pub(super) fn advance(&mut self, reader: &Reader) -> Result<Option<usize>> {
        let Some(pieces) = self.read(reader, &[])? else {
            return Ok(None);
        };
        let rows = pieces.iter().map(|piece| piece.table.rows()).sum();
        // A wrong separator or header spoils the censuses, and must be reported in their place.
        // A rare broken row is left to be reported with the faults in cells.
        let broken_rows: usize = pieces.iter().map(|piece| piece.broken_rows.len()).sum();
        if broken_rows * 20 <= rows {
            return Ok(Some(rows));
        }
        let broken = pieces.into_iter().find_map(|piece| {
            let (row, fault) = piece.broken_rows.into_iter().next()?;
            Some(fault.in_place(piece.table.place(row)))
        });
        broken.map_or(Ok(Some(rows)), Err)
    }

    /// Reads the next batch of `wanted`, along with whatever else the censuses need of its rows.
    pub fn read(&mut self, reader: &Reader, wanted: &[Field]) -> Result<Option<Vec<Batch>>> {
        let (mut fields, mut by_column) = (Cow::Borrowed(wanted), Vec::from_iter(0..wanted.len()));
        by_column.sort_by_key(|&place| wanted[place].index);
        let mut place_of = |field: &Field, serves: &dyn Fn(&Field) -> bool| {
            let first = by_column.partition_point(|&place| wanted[place].index < field.index);
            let same = by_column[first..]
                .iter()
                .take_while(|&&place| wanted[place].index == field.index);
            same.copied()
                .find(|&place| serves(&wanted[place]))
                .unwrap_or_else(|| {
                    fields.to_mut().push(field.clone());
                    fields.len() - 1
                })
        };
        let label =
            (self.label.as_ref()).map(|label| place_of(label, &|it| it.kind == Kind::Label));
        let open = self.columns.iter_mut().filter(|column| column.is_open());
        let mut open = Vec::from_iter(open.map(|column| {
            let place = place_of(&column.field, &|it| column.is_served_by(it));
            (column, place)
        }));
        let mut next = self.position;
        let Some(mut pieces) = reader.read_unwatched(&mut next, &fields)? else {
            return Ok(None);
        };
        self.position = next;

        let labels = Vec::from_iter(pieces.iter().map(|piece| {
            // The blank of a label that cannot be read must not hide the fault behind another.
            let label = label.filter(|label| piece.strays.get(label).is_none_or(Vec::is_empty));
            let labels = piece.table.columns()[label?].values.as_text();
            labels.filter(|labels| labels.codes().contains(&Text::MISSING))
        }));
        let markers = Markers::new(&reader.opened.spelling);
        open.par_iter_mut().for_each(|(column, place)| {
            for (piece, &labels) in pieces.iter().zip(&labels) {
                column.add(piece, *place, labels, &markers);
            }
        });
        pieces
            .iter_mut()
            .for_each(|piece| piece.truncate(wanted.len()));
        Ok(Some(pieces))
    }
}

impl Watched {
    pub fn is_open(&self) -> bool {
        matches!(self.watch, Watch::Counting { .. } | Watch::Checking)
    }

    /// Whether the column, when it is read as `other`, shows all that is needed of it.
    fn is_served_by(&self, other: &Field) -> bool {
        let is_plain = (other.kind, &other.notation) == (Kind::Number, &Notation::Plain)
            && other.words.is_empty();
        *other == self.field
            || match self.watch {
                Watch::Counting { may_name_rows } => {
                    let kind = if other.kind == Kind::Text {
                        Kind::Category
                    } else {
                        other.kind
                    };
                    kind == self.census.text_kind() || (is_plain && may_name_rows)
                }
                _ => false,
            }
    }

    fn add(&mut self, piece: &Batch, place: usize, labels: Option<&Text>, markers: &Markers) {
        let (census, strays) = (
            &mut self.census,
            piece.strays.get(&place).into_iter().flatten(),
        );
        let values = &piece.table.columns()[place].values;
        let is_text_read_as_numbers = !self.field.kind.is_numeric() && values.as_text().is_none();
        match self.watch {
            Watch::Counting { .. }
                if is_text_read_as_numbers && strays.clone().next().is_some() =>
            {
                self.watch = Watch::Upset;
            }
            Watch::Counting { .. } => {
                census.add(values, markers, labels);
                // A leading zero in a declared number tells nothing.
                let unread = strays.filter(|stray| !is_code(&stray.cell));
                unread.for_each(|stray| census.add_cell(&stray.cell, 1, markers));
                let may_name_rows = census.rises || says_identifier(&self.field.name);
                let is_no_feature =
                    || !census.kind().is_numeric() || (may_name_rows && census.holds_integers());
                if census.is_crowded() && (census.text_kind() == Kind::Label || is_no_feature()) {
                    self.watch = Watch::Crowded;
                }
            }
            Watch::Checking
                if !strays
                    .clone()
                    .all(|stray| census.has_fractions && is_code(&stray.cell)) =>
            {
                self.watch = Watch::Upset;
            }
            _ => {}
        }
    }
}
