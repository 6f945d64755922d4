//! One way to read every kind of file.

use std::{fmt, path::Path};

use crate::{
    Error, Field, Kind, Message, Notation, ReadOptions, Remedy, Result, RoleOptions, Roles, Schema,
    Table, Values,
    cells::Sinks,
    error::quoted,
    formats::{self, Hints, Opened, Position},
    limits, names, roles,
};

/// An open table that can be read any number of times.
pub struct Reader {
    pub(crate) opened: Opened,
}

impl Reader {
    /// Opens a file, or a folder of images or of Parquet parts, and works out its layout.
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let opened = formats::open(&[path.as_ref()], &Hints::new(options, None))?;
        Ok(Self { opened })
    }

    /// Opens new rows for a model that was trained on `schema`, and finds its columns there.
    /// Only images and Parquet parts may come as several paths.
    pub fn open_for(
        schema: &Schema,
        paths: &[impl AsRef<Path>],
        options: &ReadOptions,
    ) -> Result<(Self, Schema)> {
        let paths: Vec<&Path> = paths.iter().map(AsRef::as_ref).collect();
        let opened = formats::open(&paths, &Hints::new(options, Some(schema)))?;
        Self::matched(opened, schema)
    }

    pub(crate) fn matched(opened: Opened, schema: &Schema) -> Result<(Self, Schema)> {
        let mut reader = Self { opened };
        let mut located = reader.locate(schema)?;
        reader.adopt_notations(&mut located);
        if !(reader.opened.header.named || reader.opened.header.sparse) {
            let note = "columns matched to the model's by position";
            reader.opened.notes.push(note.to_owned());
        }
        Ok((reader, located))
    }

    /// Looks at the first rows, to see how this file writes the model's numbers.
    fn adopt_notations(&mut self, schema: &mut Schema) {
        let kinds = &self.opened.header.kinds;
        let is_text = |field: &&mut Field| {
            field.kind == Kind::Number
                && kinds
                    .get(field.index)
                    .is_some_and(|&kind| kind != Some(Kind::Number))
        };
        let fields = Vec::from_iter(schema.features.iter_mut().filter(is_text));
        let as_text = fields
            .iter()
            .map(|it| Field::new(&it.name, Kind::Verbatim, it.index));
        // A fault is reported when the rows are read, with the right remedy.
        let first = (!fields.is_empty())
            .then(|| self.read_batch(&mut Position::default(), &Vec::from_iter(as_text)));
        let Some(Ok(Some(first))) = first else {
            return;
        };
        for (field, column) in fields.into_iter().zip(first.columns()) {
            let cells = column
                .values
                .as_text()
                .map_or(&[][..], |text| text.levels());
            let found = field.notation.for_new(cells);
            if found != field.notation && found != Notation::Plain {
                self.opened.notes.extend(found.note(&field.name));
            }
            field.notation = found;
        }
    }

    /// Reads from a table in memory, such as a data frame, whose text columns are categories.
    pub fn from_table(table: Table) -> Self {
        let opened = formats::memory::open(table);
        Self { opened }
    }

    /// The file as messages name it.
    pub fn name(&self) -> &str {
        &self.opened.name
    }

    /// The names of all columns. A column without one is `column_1`, `column_2`, ….
    pub fn column_names(&self) -> &[String] {
        &self.opened.header.names
    }

    /// What the file was taken to be, then anything in it that was skipped or assumed.
    pub fn notes(&self) -> &[String] {
        &self.opened.notes
    }

    /// The number of rows: an estimate for large text files, and exact for other formats.
    pub fn estimated_rows(&self) -> usize {
        self.opened.estimated_rows
    }

    /// If numbers are read as [sparse](ReadOptions::keep_sparse) columns, the mean number of them
    /// that are not zero in a row.
    pub fn cells_per_sparse_row(&self) -> Option<usize> {
        self.opened.header.cells_per_sparse_row
    }

    /// Decides which columns are the label, the identifier and the features. It reads as far as it
    /// must: a column is only called constant, or a candidate for the label, if it is so to the end.
    pub fn roles(&self, options: &RoleOptions) -> Result<Roles> {
        roles::decide(self, options)
    }

    /// Finds the columns of another file's `schema` here. Label and identifier may be absent.
    pub fn locate(&self, schema: &Schema) -> Result<Schema> {
        schema.locate(self.name(), &self.opened.header)
    }

    /// The column that a user gave by name, or by position from 1.
    pub fn field(&self, column: &str, kind: Kind) -> Result<Field> {
        let index = names::find(self.column_names(), column, "column");
        let index = index.map_err(|problem| self.column_error(problem))?;
        Ok(self.opened.header.field(index, kind))
    }

    /// The columns that a user gave by name, by position from 1, or as a range such as `3-7`.
    pub fn fields(&self, columns: &[impl AsRef<str>], kind: Kind) -> Result<Vec<Field>> {
        let found = names::find_columns(self.column_names(), columns);
        let found = found.map_err(|problem| self.column_error(problem))?;
        let field = |index| self.opened.header.field(index, kind);
        Ok(found.into_iter().map(field).collect())
    }

    /// Reads every row of `fields`, which become the table's columns in that order.
    pub fn read(&self, fields: &[Field]) -> Result<Table> {
        let mut table = self.empty_table(fields);
        let mut position = Position::default();
        let mut next = self.read_pieces(&mut position, fields);
        let rows = self.estimated_rows();
        table.reserve(rows.saturating_add(rows / 16));
        while let Some(pieces) = next? {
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
    ) -> Result<Option<Table>> {
        let mut table = self.empty_table(fields);
        while table.rows() == 0 {
            let Some(pieces) = self.read_pieces(position, fields)? else {
                return Ok(None);
            };
            table.append_all(&pieces);
        }
        Ok(Some(table))
    }

    fn read_pieces(&self, position: &mut Position, fields: &[Field]) -> Result<Option<Vec<Table>>> {
        let Opened { header, rows, .. } = &self.opened;
        let is_foreign = |field: &&Field| field.index >= header.names.len() && !header.sparse;
        if let Some(field) = fields.iter().find(is_foreign) {
            let name = quoted(&field.name);
            return Err(self.column_error(format!("column {name} belongs to another file")));
        }
        if position.offset >= rows.extent() {
            return Ok(None);
        }
        let pieces = rows.read(position, fields, &self.opened.spelling)?;
        position.batches += 1;
        Ok(Some(pieces))
    }

    fn empty_table(&self, fields: &[Field]) -> Table {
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

    pub(crate) fn check_categories(&self, column: &str, count: usize) -> Result<()> {
        if count <= limits::CATEGORIES {
            return Ok(());
        }
        let problem = format!(
            "column {} has more than the limit of {} categories",
            quoted(column),
            limits::CATEGORIES
        );
        Err(Error::content(
            self.name(),
            Message::new(problem, &[Remedy::Ignore]),
        ))
    }

    fn column_error(&self, problem: String) -> Error {
        let file = self.name().to_owned();
        Error::Column { file, problem }
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Reader");
        fields.field("name", &self.name()).finish_non_exhaustive()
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
    pub fn progress(&self) -> f64 {
        let extent = self.reader.opened.rows.extent().max(1);
        let share = |position: Position| position.offset as f64 / extent as f64;
        self.position.map_or(1.0, share)
    }
}

impl Iterator for Batches<'_> {
    type Item = Result<Table>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut position = self.position.take()?;
        let batch = self.reader.read_batch(&mut position, self.fields);
        self.position = matches!(batch, Ok(Some(_))).then_some(position);
        batch.transpose()
    }
}
