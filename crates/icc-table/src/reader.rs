//! One way to read every kind of file.

use std::{
    fmt,
    path::Path,
    sync::{Mutex, MutexGuard, PoisonError},
};

use crate::{
    Error, Field, Kind, Message, Notation, ReadOptions, Remedy, Result, RoleOptions, Roles, Schema,
    Spelling, Table, Warning,
    error::quoted,
    formats::{self, Hints, Opened, Position},
    limits, names, roles,
};

/// An open table that can be read any number of times.
pub struct Reader {
    pub(crate) opened: Opened,
    findings: Mutex<Findings>,
}

/// What a reader comes to know after it is opened.
pub(crate) struct Findings {
    /// That of the file's ends, and whatever other rows have proved since.
    pub spelling: Spelling,
    /// Rows without it are of no use, so their cells are never at fault.
    pub label: Option<Field>,
    /// What checks a guess of the roles, by following some work through the file.
    pub scan: Option<roles::Scan>,
    /// Whether there is one, even while a reading has taken it.
    pub is_followed: bool,
}

impl Reader {
    fn new(opened: Opened) -> Self {
        let findings = Mutex::new(Findings {
            spelling: opened.spelling.clone(),
            label: None,
            is_followed: false,
            scan: None,
        });
        Self { opened, findings }
    }

    pub(crate) fn findings(&self) -> MutexGuard<'_, Findings> {
        self.findings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Opens a file, or a folder of images or of Parquet parts, and works out its layout.
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let opened = formats::open(&[path.as_ref()], &Hints::new(options, None))?;
        Ok(Self::new(opened))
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
        let mut reader = Self::new(opened);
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
        for (field, column) in fields.into_iter().zip(first.table.columns()) {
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
        Self::new(formats::memory::open(table))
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

    /// What a user should check, beyond the [notes](Self::notes).
    pub fn warnings(&self) -> Vec<Warning> {
        let absent = self.opened.rows.absent_columns();
        Vec::from_iter((!absent.is_empty()).then_some(Warning::AbsentKeys(absent)))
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

    /// Decides from all rows which columns are the label, the identifier and the features, and how
    /// each is read. That takes a pass over the file, which [`with_roles`](Self::with_roles) saves.
    pub fn roles(&self, options: &RoleOptions) -> Result<Roles> {
        self.with_roles(options, |_| Ok(()))
            .map(|(roles, ())| roles)
    }

    /// Gives the [roles](Self::roles) to some `work` that reads the rows, and returns both.
    ///
    /// The work first runs on the roles that the first rows suggest, while the rows that it reads
    /// are checked. It runs again only if they prove that guess wrong.
    pub fn with_roles<T, E: From<Error>>(
        &self,
        options: &RoleOptions,
        work: impl FnMut(&Roles) -> Result<T, E>,
    ) -> Result<(Roles, T), E> {
        roles::decide(self, options, work)
    }

    /// From now on, a cell that cannot be read is a blank if its row has no `label`.
    /// [`roles`](Self::roles) does this for the label that it finds.
    pub fn excuse_rows_without(&self, label: Option<Field>) {
        self.findings().label = label;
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

    pub(crate) fn column_error(&self, problem: String) -> Error {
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
