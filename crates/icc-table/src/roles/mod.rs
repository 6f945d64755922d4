//! Decides which columns are the label, the identifier and the features.

mod identifier;
mod interpret;
mod label;
mod plan;
mod profile;
mod scan;
mod warnings;
mod years;

use std::fmt;

pub(crate) use identifier::says_identifier;
use plan::{Plan, Status};
pub use warnings::{Warning, label_warnings};

use crate::{
    Error, Field, Kind, Message, Reader, Remedy, Result, Schema,
    error::{listed, quoted},
};

/// Which column holds the classes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum LabelChoice {
    /// The first of these that applies: the column that the format declares; a last column named
    /// `class`, `label` or `target`; without a header, a last column that is a candidate; the only
    /// candidate. A candidate is text that repeats, or integers with 2 to 20 values.
    #[default]
    Guess,
    /// This column, by name or by position from 1.
    Named(String),
    /// None is wanted. A column that is plainly a label is still no feature.
    None,
}

/// Overrides for the roles of columns, which are given by name, position from 1 or range.
#[derive(Clone, Debug, Default)]
pub struct RoleOptions {
    /// Which column holds the classes.
    pub label: LabelChoice,
    /// The only features, taken even if they look like identifiers. Empty means all that suit.
    pub features: Vec<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns whose values are categories, whatever they look like.
    pub categorical: Vec<String>,
    /// Columns that have another job, such as weights or groups.
    pub reserved: Vec<String>,
    /// Whether to leave out text and dates that `features` and `categorical` do not name.
    pub numbers_only: bool,
}

/// What was decided about the columns of a file.
#[derive(Clone, Debug)]
pub struct Roles {
    /// The columns to use.
    pub schema: Schema,
    /// Every column that is not a feature, the label or reserved, in the file's order.
    pub left_out: Vec<LeftOut>,
    /// Decisions that the user should check.
    pub warnings: Vec<Warning>,
    /// How columns are read, where that is not plain.
    pub notes: Vec<String>,
}

impl Roles {
    fn of(schema: Schema) -> Self {
        let (left_out, warnings, notes) = Default::default();
        Self {
            schema,
            left_out,
            warnings,
            notes,
        }
    }
}

/// A column that is not used to learn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LeftOut {
    /// Its name.
    pub name: String,
    /// Why it is not used.
    pub reason: Reason,
}

/// Why a column is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// The user or the file said so.
    Ignored,
    /// It names rows.
    Identifier,
    /// It is text that seldom repeats.
    FreeText,
    /// It has one value.
    Constant,
    /// It has no values.
    Empty,
    /// Only numbers were wanted.
    NotNumbers,
    /// It holds classes, and none were wanted.
    Label,
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Ignored => "ignored",
            Self::Identifier => "identifier",
            Self::FreeText => "free text",
            Self::Constant => "constant",
            Self::Empty => "empty",
            Self::NotNumbers => "not numeric",
            Self::Label => "label",
        })
    }
}

pub(crate) fn decide(reader: &Reader, options: &RoleOptions) -> Result<Roles> {
    let header = &reader.opened.header;
    let mut plan = Plan::new(reader, options)?;
    let profiles = scan::run(reader, &plan)?;
    if let [only] = &header.names[..]
        && options.label != LabelChoice::None
    {
        let problem = format!(
            "the table has only one column, {}; if it should have more,",
            quoted(only)
        );
        let remedies = [
            Remedy::Delimiter,
            Remedy::Edit("remove any quotes around whole rows"),
        ];
        return Err(Error::content(
            reader.name(),
            Message::new(problem, &remedies),
        ));
    }
    if plan.seeks_label {
        let label = label::choose(reader, &plan, &profiles)?;
        plan.statuses[label] = Status::Label;
        plan.label = Some(label);
    }
    let label = plan.label.filter(|_| options.label != LabelChoice::None);
    if let Some(label) = label {
        label::check(reader, label, &profiles[label], plan.categorical[label])?;
    }

    let (mut features, mut left_out, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
    let (mut identifier, mut notes) = (None, Vec::new());
    for (column, profile) in profiles.iter().enumerate() {
        let name = &header.names[column];
        let objection = match plan.statuses[column] {
            Status::Reserved => continue,
            Status::Label if label.is_some() => continue,
            Status::Label => Some(Reason::Label),
            Status::Ignored => Some(Reason::Ignored),
            _ => plan.objection(column, profile),
        };
        if let Some(reason) = objection {
            if reason == Reason::Identifier {
                identifier.get_or_insert_with(|| header.field(column, Kind::Verbatim));
            }
            let name = name.clone();
            left_out.push(LeftOut { name, reason });
            continue;
        }
        if profile.kind().is_categorical() {
            reader.check_categories(name, profile.distinct())?;
        }
        warnings.extend(profile.warning(name));
        notes.extend(profile.note(name));
        let notation = profile.notation();
        features.push(Field {
            notation,
            ..header.field(column, profile.kind())
        });
    }
    if features.is_empty() {
        return Err(no_features(reader, &left_out));
    }
    let schema = Schema {
        features,
        label: label.map(|label| header.field(label, Kind::Label)),
        label_type: label.and_then(|label| header.label_type(label)),
        identifier,
        front_end: header.front_end,
        names: header.names.clone(),
        spelling: reader.opened.spelling.clone(),
    };
    Ok(Roles {
        schema,
        left_out,
        warnings,
        notes,
    })
}

fn no_features(reader: &Reader, left_out: &[LeftOut]) -> Error {
    let mut reasons: Vec<Reason> = left_out.iter().map(|column| column.reason).collect();
    reasons.sort_by_key(|&reason| reason as u8);
    reasons.dedup();
    let describe = |&reason: &Reason| {
        let columns = left_out.iter().filter(|column| column.reason == reason);
        let names: Vec<_> = columns.map(|column| &column.name).collect();
        format!("{reason}: {}", listed(&names))
    };
    let problem = match reasons.iter().map(describe).collect::<Vec<_>>().join("; ") {
        why if why.is_empty() => Message::new(
            "there is no column to learn from; if the file has more columns,",
            &[Remedy::Delimiter],
        ),
        why => format!("no column is left to learn from ({why})").into(),
    };
    Error::content(reader.name(), problem)
}
