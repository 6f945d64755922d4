//! Takes the censuses of a whole file, mostly in the course of a reading that is needed anyway.
//!
//! The first rows give a guess. The reading that follows that guess then checks each column of
//! numbers for strays, and counts the cells of the others. Only a column that strays is read again.

use super::{
    Reason,
    census::Census,
    label,
    plan::{Plan, Status},
    says_identifier,
    scan::{Scan, Watch, Watched},
};
use crate::{Error, Kind, Reader, Result, Spelling};

/// The filled cells that make a good guess: of numbers, of text that repeats well, and of the rest.
const ENOUGH_NUMBERS: usize = 100;
const ENOUGH_REPEATS: usize = 1_000;
const ENOUGH_CELLS: usize = 20_000;

pub(super) struct Survey<'a> {
    reader: &'a Reader,
    plan: &'a Plan<'a>,
    spelling: Spelling,
    /// One for each column.
    pub censuses: Vec<Census>,
    /// The columns whose census is only that of the first rows.
    guessed: Vec<usize>,
}

impl<'a> Survey<'a> {
    /// Reads each column until its role is likely, which for most is within the first batch.
    pub fn begin(reader: &'a Reader, plan: &'a Plan) -> Result<Self> {
        let (names, spelling) = (&plan.header.names, reader.findings().spelling.clone());
        let mut survey = Self {
            reader,
            plan,
            spelling,
            censuses: Vec::from_iter(names.iter().map(|_| Census::default())),
            guessed: Vec::new(),
        };
        let is_read = |&column: &usize| match plan.statuses[column] {
            Status::Ignored | Status::Reserved => false,
            _ if plan.is_sparse(column) => false,
            Status::Passed => plan.seeks_label || column == 0 || says_identifier(&names[column]),
            Status::Open | Status::Chosen | Status::Label => true,
        };
        let (mut scan, mut rows) = (survey.counting((0..names.len()).filter(is_read)), 0);
        while (rows == 0 || !scan.columns.is_empty())
            && let Some(more) = scan.advance(reader)?
        {
            rows += more;
            let is_done = |column: &mut Watched| {
                !column.is_open() || (!reader.is_end(&scan.position) && is_likely(plan, column))
            };
            for column in scan.columns.extract_if(.., is_done) {
                survey
                    .guessed
                    .extend(column.is_open().then_some(column.field.index));
                survey.censuses[column.field.index] = column.census;
            }
        }
        survey.keep(scan.columns);
        match rows {
            0 => Err(Error::content(
                reader.name(),
                "the table has no rows of data",
            )),
            _ => Ok(survey),
        }
    }

    /// Whether the censuses are those of all rows.
    pub fn is_complete(&self) -> bool {
        self.guessed.is_empty()
    }

    /// A scan that checks the guesses.
    pub fn checking(&mut self) -> Scan {
        let guessed = std::mem::take(&mut self.guessed);
        let mut scan = self.counting(guessed.into_iter());
        for column in &mut scan.columns {
            let index = column.field.index;
            let is_open = column.watch
                == Watch::Counting {
                    may_name_rows: true,
                };
            if !is_open && !self.plan.holds_classes(index) && self.censuses[index].is_uniform() {
                column.census = std::mem::take(&mut self.censuses[index]);
                column.field = column.census.field(column.field.clone());
                column.watch = Watch::Checking;
            }
        }
        scan
    }

    /// Finishes that scan, and counts every column in which it found a stray.
    pub fn complete(&mut self, scan: Scan) -> Result<()> {
        let columns = scan.finish(self.reader)?;
        let with = |watch| {
            Vec::from_iter(
                columns
                    .iter()
                    .filter(|it| it.watch == watch)
                    .map(|it| it.field.index),
            )
        };
        let (upset, uniform) = (with(Watch::Upset), with(Watch::Checking));
        self.keep(columns);
        self.count(upset)?;
        // A cell in any column may settle how to read `1,234` or `01/02/2024`.
        let is_doubtful = |it: &Census| it.has_doubts && it.kind().is_numeric();
        if self.censuses.iter().any(is_doubtful) && self.proven_spelling() == self.spelling {
            self.count(uniform)?;
        }
        Ok(())
    }

    /// The file's spelling, with whatever the columns of numbers and dates have added to it.
    pub fn proven_spelling(&self) -> Spelling {
        let numeric = self
            .censuses
            .iter()
            .filter(|it| it.text_kind() != Kind::Label && it.kind().is_numeric());
        Spelling {
            decimal: (self.spelling.decimal).or_else(|| numeric.clone().find_map(|it| it.decimal)),
            date_order: (self.spelling.date_order)
                .or_else(|| numeric.clone().find_map(|it| it.date_order)),
            ..self.spelling.clone()
        }
    }

    fn count(&mut self, columns: Vec<usize>) -> Result<()> {
        let counted = self.counting(columns.into_iter()).finish(self.reader)?;
        self.keep(counted);
        Ok(())
    }

    fn keep(&mut self, columns: Vec<Watched>) {
        for column in columns {
            self.censuses[column.field.index] = column.census;
        }
    }

    /// A scan that takes fresh censuses.
    fn counting(&self, columns: impl Iterator<Item = usize>) -> Scan {
        let (plan, header) = (self.plan, self.plan.header);
        let watched = |column: usize| {
            let declared = match plan.categorical[column] {
                _ if plan.text[column] => Some(Kind::Text),
                true if header.kinds[column] != Some(Kind::Nominal) => Some(Kind::Category),
                _ => header.kinds[column],
            };
            let is_label = plan.holds_classes(column);
            let numeric = declared.filter(|kind| kind.is_numeric() && !is_label);
            let may_name_rows = plan.label != Some(column)
                && (says_identifier(&header.names[column])
                    || plan.names_rows(column, &self.censuses[column]));
            Watched {
                field: header.field(column, numeric.unwrap_or(Kind::Verbatim)),
                census: Census::new(declared, is_label, &self.spelling),
                watch: Watch::Counting { may_name_rows },
            }
        };
        Scan::new(plan.needed_label(), columns.map(watched).collect())
    }
}

/// Whether later rows are unlikely to change a column's role or kind.
fn is_likely(plan: &Plan, watched: &Watched) -> bool {
    let (column, census) = (watched.field.index, &watched.census);
    let (filled, distinct) = (census.filled, census.distinct());
    let is_ample = filled >= ENOUGH_CELLS || (filled >= ENOUGH_REPEATS && distinct * 10 <= filled);
    if plan.statuses[column] == Status::Label {
        return is_ample || (plan.has_amounts && filled >= ENOUGH_NUMBERS && distinct > 1);
    }
    let may_be_label = plan.seeks_label
        && census.kind() == Kind::Number
        && label::is_candidate(plan, column, census);
    if distinct < 2 || filled < ENOUGH_NUMBERS || may_be_label {
        return false;
    }
    match plan.objection(column, census) {
        // Repeats may yet show, until there are more values than there may be categories.
        Some(Reason::FreeText) => false,
        Some(Reason::Identifier) => is_ample && (distinct == filled || census.kind().is_numeric()),
        _ => is_ample || census.is_uniform(),
    }
}
