//! Passes over the rows of an open file.

use crate::{
    Batch, Field, Reader, Result, Table, Unreadable, Values, cells::Sinks, error::quoted,
    formats::Position, roles::Scan,
};

impl Reader {
    /// Reads every row of `fields`, which become the table's columns in that order.
    ///
    /// # Errors
    /// If a cell cannot be read. The error has the first such cell of each column.
    pub fn read(&self, fields: &[Field]) -> Result<Table> {
        let mut table = self.empty_batch(fields).table;
        let mut position = Position::default();
        let mut next = self.read_pieces(&mut position, fields);
        let rows = self.estimated_rows();
        table.reserve(rows.saturating_add(rows / 16));
        while let Some(pieces) = next? {
            let pieces = self.refuse_faults(pieces, &mut position, fields)?;
            // One batch joins the table while the next is fetched, which takes only one thread.
            (next, ()) = rayon::join(
                || self.read_pieces(&mut position, fields),
                || table.append_all(&pieces),
            );
            self.check_levels(fields, &table)?;
        }
        Ok(table)
    }

    /// Reads `fields` from the start, a few megabytes at a time. The batches are never empty and
    /// are the same on every call, but each numbers its text levels afresh.
    pub fn batches<'a>(&'a self, fields: &'a [Field]) -> Batches<'a> {
        Batches {
            reader: self,
            fields,
            position: Some(Position::default()),
        }
    }

    /// Reads the next batch that has rows, if any is left, and moves `position` past it.
    pub(crate) fn read_batch(
        &self,
        position: &mut Position,
        fields: &[Field],
    ) -> Result<Option<Batch>> {
        let mut batch = self.empty_batch(fields);
        while batch.table.rows() == 0 {
            let Some(pieces) = self.read_pieces(position, fields)? else {
                return Ok(None);
            };
            batch.append_all(pieces);
        }
        Ok(Some(batch))
    }

    /// Runs `work`, while `scan` sees the rows that it reads. One reader serves one scan at a time.
    pub(crate) fn followed_by<T>(&self, scan: Scan, work: impl FnOnce() -> T) -> (Scan, T) {
        if std::mem::replace(&mut self.findings().is_followed, true) {
            return (scan, work());
        }
        self.findings().scan = Some(scan);
        let outcome = work();
        let mut findings = self.findings();
        findings.is_followed = false;
        (
            findings.scan.take().expect("each reading puts it back"),
            outcome,
        )
    }

    /// Lets a scan that waits at `position` see the rows too.
    fn read_pieces(&self, position: &mut Position, fields: &[Field]) -> Result<Option<Vec<Batch>>> {
        let scan = (self.findings().scan).take_if(|scan| scan.position == *position);
        let Some(mut scan) = scan else {
            return self.read_unwatched(position, fields);
        };
        let pieces = scan.read(self, fields);
        *position = scan.position;
        self.findings().scan = Some(scan);
        pieces
    }

    pub(crate) fn read_unwatched(
        &self,
        position: &mut Position,
        fields: &[Field],
    ) -> Result<Option<Vec<Batch>>> {
        let (header, rows) = (&self.opened.header, &self.opened.rows);
        let is_foreign = |field: &&Field| field.index >= header.names.len() && !header.sparse;
        if let Some(field) = fields.iter().find(is_foreign) {
            let name = quoted(&field.name);
            return Err(self.column_error(format!("column {name} belongs to another file")));
        }
        if self.is_end(position) {
            return Ok(None);
        }
        let (mut start, spelling) = (*position, self.findings().spelling.clone());
        let mut pieces = rows.read(position, fields, &spelling)?;
        position.batches += 1;
        let label = self.findings().label.clone();
        if let Some(label) = label.filter(|_| !pieces.iter().all(Batch::is_sound)) {
            let labels = rows.read(&mut start, &[label], &spelling)?;
            pieces
                .iter_mut()
                .zip(&labels)
                .for_each(|(piece, labels)| piece.excuse_blanks_of(labels));
        }
        Ok(Some(pieces))
    }

    pub(crate) fn is_end(&self, position: &Position) -> bool {
        position.offset >= self.opened.rows.extent()
    }

    /// At the first fault, this reads on from `position`, so that one error can name every column.
    fn refuse_faults(
        &self,
        pieces: Vec<Batch>,
        position: &mut Position,
        fields: &[Field],
    ) -> Result<Vec<Table>> {
        let mut unreadable = Unreadable::default();
        let is_sound = pieces.iter().all(Batch::is_sound);
        let tables = Vec::from_iter(pieces.into_iter().map(|piece| unreadable.add(piece).0));
        while !is_sound && let Ok(Some(pieces)) = self.read_pieces(position, fields) {
            pieces
                .into_iter()
                .for_each(|piece| drop(unreadable.add(piece)));
        }
        unreadable.refuse().map(|()| tables)
    }

    fn empty_batch(&self, fields: &[Field]) -> Batch {
        Sinks::new(fields, &self.opened.spelling, 0).finish()
    }

    fn check_levels(&self, fields: &[Field], table: &Table) -> Result<()> {
        for (field, column) in fields.iter().zip(table.columns()) {
            if let (true, Values::Text(text)) = (field.kind.is_categorical(), &column.values) {
                self.check_categories(&field.name, text.levels().len())?;
            }
        }
        Ok(())
    }
}

/// The batches of [`Reader::batches`]. They stop after an error.
#[derive(Debug)]
pub struct Batches<'a> {
    reader: &'a Reader,
    fields: &'a [Field],
    position: Option<Position>,
}

impl Batches<'_> {
    /// The share of the file that has been read, from 0 to 1.
    pub(crate) fn progress(&self) -> f64 {
        let extent = self.reader.opened.rows.extent().max(1);
        let share = |position: Position| position.offset as f64 / extent as f64;
        self.position.map_or(1.0, share)
    }

    /// The next batch, in which a row that cannot be read is no error.
    pub fn next_with_faults(&mut self) -> Option<Result<Batch>> {
        self.next_as(|batch, _| Ok(batch))
    }

    /// The next batch as `finish` makes it, given the position after it.
    fn next_as<T>(
        &mut self,
        finish: impl FnOnce(Batch, &mut Position) -> Result<T>,
    ) -> Option<Result<T>> {
        let mut position = self.position.take()?;
        let batch = self
            .reader
            .read_batch(&mut position, self.fields)
            .transpose()?;
        let made = batch.and_then(|batch| finish(batch, &mut position));
        self.position = made.is_ok().then_some(position);
        Some(made)
    }
}

impl Iterator for Batches<'_> {
    type Item = Result<Table>;

    fn next(&mut self) -> Option<Self::Item> {
        let (reader, fields) = (self.reader, self.fields);
        self.next_as(|batch, rest| {
            Ok(reader
                .refuse_faults(vec![batch], rest, fields)?
                .swap_remove(0))
        })
    }
}
