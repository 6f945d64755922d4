//! Decides which columns are the label, the identifier and the features.

mod census;
mod identifier;
mod interpret;
mod label;
mod plan;
mod scan;
mod survey;
mod warnings;
mod years;

use std::fmt;

use census::Census;
pub(crate) use identifier::says_identifier;
pub use label::check_labels;
use plan::{Plan, Status};
pub(crate) use scan::Scan;
use scan::Watch;
use survey::Survey;
pub use warnings::{Warning, label_warnings, spelling_warnings};

use crate::{
    Decimal, Error, Kind, Message, Reader, Remedy, Result, Schema,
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
    /// This column, which holds amounts and not classes.
    Amounts(String),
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
    /// Columns of [text](Kind::Text), beside those that plainly are. With `None` there is no such kind,
    /// and phrases are categories or left out.
    pub text: Option<Vec<String>>,
    /// Columns that have another job, such as weights or groups.
    pub reserved: Vec<String>,
    /// Whether to leave out text and dates that `features` and `categorical` do not name.
    pub numbers_only: bool,
}

/// What was decided about the columns of a file.
#[derive(Clone, Debug, PartialEq)]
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
    /// It is text that seldom repeats, and its words are not learnt from.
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

/// Runs `work` on the roles that all rows give, and first on a guess if that saves a pass.
pub(crate) fn decide<T, E: From<Error>>(
    reader: &Reader,
    options: &RoleOptions,
    mut work: impl FnMut(&Roles) -> Result<T, E>,
) -> Result<(Roles, T), E> {
    let mut plan = Plan::new(reader, options)?;
    loop {
        reader.excuse_rows_without(plan.needed_label());
        let mut survey = Survey::begin(reader, &plan)?;
        let mut attempt = None;
        if !survey.is_complete() && revise(reader, &plan, &survey).is_none() {
            let guess = assign(reader, &plan, &survey.censuses).ok();
            let mut scan = survey.checking();
            if let Some(guess) = guess {
                let outcome;
                (scan, outcome) = reader.followed_by(scan, || work(&guess));
                let is_doubted = scan
                    .columns
                    .iter()
                    .any(|it| matches!(it.watch, Watch::Upset | Watch::Crowded));
                // Such as a request to stop, which should not wait for the end of the file.
                if outcome.is_err() && !is_doubted && !reader.is_end(&scan.position) {
                    return outcome.map(|done| (guess, done));
                }
                attempt = Some((guess, outcome));
            }
            survey.complete(scan)?;
        }
        if let Some(revised) = revise(reader, &plan, &survey) {
            reader.findings().spelling = survey.proven_spelling();
            plan = revised;
            continue;
        }
        let roles = assign(reader, &plan, &survey.censuses)?;
        // The result of a wrong guess is dropped first, since it may fill the memory.
        let outcome = attempt.and_then(|(guess, outcome)| (guess == roles).then_some(outcome));
        return (outcome.unwrap_or_else(|| work(&roles))).map(|done| (roles, done));
    }
}

/// The plan to start again with, if the survey found what it should have known: a decimal mark, an
/// order of dates, or a label that some rows lack.
fn revise<'a>(reader: &Reader, plan: &Plan<'a>, survey: &Survey) -> Option<Plan<'a>> {
    let label = plan
        .seeks_label
        .then(|| label::choose(reader, plan, &survey.censuses).ok());
    match label
        .flatten()
        .filter(|&label| survey.is_complete() && survey.censuses[label].has_blanks)
    {
        Some(label) => Some(plan.with_label(label)),
        None => (survey.proven_spelling() != reader.findings().spelling).then(|| plan.clone()),
    }
}

impl Reader {
    /// The column of dates or numbers that puts the rows in order.
    ///
    /// # Errors
    /// If there is no such column, or it holds something else.
    pub fn time_field(&self, column: &str) -> Result<crate::Field> {
        let named = self.field(column, Kind::Verbatim)?;
        let options = RoleOptions {
            label: LabelChoice::None,
            features: vec![column.to_owned()],
            ..RoleOptions::default()
        };
        let plan = Plan::new(self, &options)?;
        self.excuse_rows_without(None);
        let mut survey = Survey::begin(self, &plan)?;
        let scan = survey.checking();
        survey.complete(scan)?;
        let census = &survey.censuses[named.index];
        let field = census.field(named);
        match field.kind.is_numeric() && census.distinct() > 1 {
            true => Ok(field),
            false => Err(Error::content(self.name(), no_times(&field.name))),
        }
    }
}

/// What is the matter with a column that cannot put rows in order.
pub fn no_times(column: &str) -> String {
    format!(
        "column {} cannot put the rows in order; name one with several dates or numbers",
        quoted(column)
    )
}

fn assign(reader: &Reader, plan: &Plan, censuses: &[Census]) -> Result<Roles> {
    let header = &reader.opened.header;
    if let [only] = &header.names[..]
        && (plan.seeks_label || plan.needed_label().is_some())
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
        let plan = plan.with_label(label::choose(reader, plan, censuses)?);
        reader.excuse_rows_without(plan.needed_label());
        return assign(reader, &plan, censuses);
    }
    let label = plan.needed_label().map(|label| label.index);
    if let Some(label) = label {
        let (name, census) = (quoted(&header.names[label]), &censuses[label]);
        match plan.has_amounts {
            true => label::check_amounts(reader.name(), &name, census),
            false => label::check(
                reader.name(),
                &format!("the label {name}"),
                census,
                plan.categorical[label],
            ),
        }?;
    }

    let (mut features, mut left_out, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
    let (mut identifier, mut notes) = (None, Vec::new());
    for (column, census) in censuses.iter().enumerate() {
        let name = &header.names[column];
        let objection = match plan.statuses[column] {
            Status::Reserved => continue,
            Status::Label if label.is_some() => continue,
            Status::Label => Some(Reason::Label),
            Status::Ignored => Some(Reason::Ignored),
            _ => plan.objection(column, census),
        };
        if let Some(reason) = objection {
            if reason == Reason::Identifier {
                identifier.get_or_insert_with(|| header.field(column, Kind::Verbatim));
            }
            let name = name.clone();
            left_out.push(LeftOut { name, reason });
            continue;
        }
        let mut field = census.field(header.field(column, Kind::Number));
        if plan.is_text(column, census) {
            field.kind = Kind::Text;
            // A title has words to learn from, and still names its row.
            if plan.names_rows(column, census) {
                identifier.get_or_insert_with(|| header.field(column, Kind::Verbatim));
            }
        } else if field.kind.is_categorical() {
            reader.check_categories(name, census.distinct())?;
        }
        warnings.extend(census.warning(name));
        notes.extend(census.notes(name));
        features.push(field);
    }
    let spelling = reader.findings().spelling.clone();
    if spelling.decimal == Some(Decimal::Comma) && reader.opened.spelling.decimal.is_none() {
        notes.push("later rows show that the decimal mark is a comma".to_owned());
    }
    if features.is_empty() {
        return Err(no_features(reader.name(), &left_out));
    }
    let schema = Schema {
        features,
        label: label.map(|label| match plan.has_amounts {
            true => crate::Field {
                notation: censuses[label].notation(),
                ..header.field(label, Kind::Number)
            },
            false => header.field(label, Kind::Label),
        }),
        label_type: label.and_then(|label| header.label_type(label)),
        identifier,
        front_end: header.front_end,
        names: header.names.clone(),
        spelling,
    };
    Ok(Roles {
        schema,
        left_out,
        warnings,
        notes,
    })
}

fn no_features(source: &str, left_out: &[LeftOut]) -> Error {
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
    Error::content(source, problem)
}
