//! What the options and the file's header say about each column, and what rules one out.

use super::{LabelChoice, Reason, RoleOptions, census::Census, identifier};
use crate::{
    Error, Field, Kind, Reader, Result, error::quoted, formats::Header, names::is_label_name,
};

/// What is known of a column before its cells are read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Status {
    Open,
    /// Named as a feature.
    Chosen,
    /// Not among the named features, but perhaps the label or the identifier.
    Passed,
    Ignored,
    Reserved,
    Label,
}

#[derive(Clone)]
pub(super) struct Plan<'a> {
    pub header: &'a Header,
    pub statuses: Vec<Status>,
    pub categorical: Vec<bool>,
    /// Whether each column was named as text.
    pub text: Vec<bool>,
    finds_text: bool,
    pub label: Option<usize>,
    /// Whether the label holds amounts, and not classes.
    pub has_amounts: bool,
    /// Whether the label must be chosen from the candidates.
    pub seeks_label: bool,
    numbers_only: bool,
    /// Clustering does not, and to it a column of one number and blanks is constant.
    wants_label: bool,
}

impl<'a> Plan<'a> {
    pub fn new(reader: &'a Reader, options: &RoleOptions) -> Result<Self> {
        let header = &reader.opened.header;
        let width = header.names.len();
        let find = |columns: &[String]| -> Result<Vec<usize>> {
            let fields = reader.fields(columns, Kind::Verbatim)?;
            Ok(fields.into_iter().map(|field| field.index).collect())
        };
        let unlisted = if options.features.is_empty() {
            Status::Open
        } else {
            Status::Passed
        };
        let mut statuses = vec![unlisted; width];
        for (columns, status) in [
            (header.unused.clone(), Status::Passed),
            (find(&options.features)?, Status::Chosen),
            (find(&options.ignore)?, Status::Ignored),
            (find(&options.reserved)?, Status::Reserved),
        ] {
            for column in columns {
                statuses[column] = status;
            }
        }
        let marks = |columns: &[String]| -> Result<Vec<bool>> {
            let mut marks = vec![false; width];
            find(columns)?
                .into_iter()
                .for_each(|column| marks[column] = true);
            Ok(marks)
        };
        let categorical = marks(&options.categorical)?;
        let text = marks(options.text.as_deref().unwrap_or_default())?;
        if let Some(both) = (0..width).find(|&column| categorical[column] && text[column]) {
            let name = quoted(&header.names[both]);
            let problem = format!("column {name} is named as both text and categories; choose one");
            return Err(Error::content(reader.name(), problem));
        }

        let is_free = |&column: &usize| matches!(statuses[column], Status::Open | Status::Passed);
        let in_play =
            |&column: &usize| !matches!(statuses[column], Status::Ignored | Status::Reserved);
        let last = (0..width)
            .filter(in_play)
            .rfind(|column| !header.index.contains(column));
        let plain_label = (header.label.filter(is_free)).or(last
            .filter(is_free)
            .filter(|&last| is_label_name(&header.names[last])));
        let label = match &options.label {
            LabelChoice::Named(name) | LabelChoice::Amounts(name) => {
                Some(reader.field(name, Kind::Label)?.index)
            }
            _ => plain_label,
        };
        if let Some(label) = label {
            statuses[label] = Status::Label;
        }
        Ok(Self {
            header,
            statuses,
            categorical,
            text,
            finds_text: options.text.is_some(),
            label,
            has_amounts: matches!(options.label, LabelChoice::Amounts(_)),
            seeks_label: label.is_none() && options.label == LabelChoice::Guess,
            wants_label: options.label != LabelChoice::None,
            numbers_only: options.numbers_only,
        })
    }

    /// The same with a label that was chosen from the candidates.
    pub fn with_label(&self, label: usize) -> Self {
        let mut plan = self.clone();
        (plan.label, plan.seeks_label) = (Some(label), false);
        plan.statuses[label] = Status::Label;
        plan
    }

    /// The label without which a row is skipped.
    pub fn needed_label(&self) -> Option<Field> {
        let label = self.label.filter(|_| self.wants_label);
        label.map(|label| {
            self.header.field(
                label,
                if self.has_amounts {
                    Kind::Category
                } else {
                    Kind::Label
                },
            )
        })
    }

    /// Whether a column is read as the names of classes.
    pub fn holds_classes(&self, column: usize) -> bool {
        self.label == Some(column) && !self.has_amounts
    }

    pub fn names_rows(&self, column: usize, census: &Census) -> bool {
        let is_alone =
            self.statuses.len() <= 1 + usize::from(self.label.is_some() || self.seeks_label);
        let name = &self.header.names[column];
        self.header.index.contains(&column)
            || (!is_alone && identifier::is_identifier(name, column == 0, census))
    }

    /// Whether a column is read as sparse numbers. There are too many of those to scan.
    pub fn is_sparse(&self, column: usize) -> bool {
        self.header.cells_per_sparse_row.is_some()
            && self.label != Some(column)
            && self.header.label != Some(column)
            && !self.categorical[column]
            && !self.text[column]
    }

    /// Whether a column is text, by its name among the options or by its cells.
    pub fn is_text(&self, column: usize, census: &Census) -> bool {
        let is_open =
            self.finds_text && !self.categorical[column] && !self.header.index.contains(&column);
        self.text[column] || (is_open && identifier::is_text(&self.header.names[column], census))
    }

    /// Why a column that is not the label would be left out, going by what has been read.
    pub fn objection(&self, column: usize, census: &Census) -> Option<Reason> {
        let status = self.statuses[column];
        let is_wanted = status == Status::Chosen
            || (status == Status::Open
                && (self.categorical[column] || self.is_text(column, census)));
        if self.is_sparse(column) {
            (status == Status::Passed).then_some(Reason::Ignored)
        } else if census.distinct() == 0 && status != Status::Passed {
            Some(Reason::Empty)
        } else if !is_wanted && self.names_rows(column, census) {
            Some(Reason::Identifier)
        } else if status == Status::Passed {
            Some(Reason::Ignored)
        } else if census.is_constant()
            || (!self.wants_label && census.kind().is_numeric() && census.distinct() == 1)
        {
            Some(Reason::Constant)
        } else if !is_wanted && identifier::is_free_text(census) {
            Some(Reason::FreeText)
        } else if !is_wanted && self.numbers_only && census.kind() != Kind::Number {
            Some(Reason::NotNumbers)
        } else {
            None
        }
    }
}
