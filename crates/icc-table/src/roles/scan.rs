//! Reads each column until its role is certain, which for most is within the first batch.

use rayon::prelude::*;

use super::{
    Reason, label,
    plan::{Plan, Status},
    profile::{AMPLE_CELLS, Profile},
    says_identifier,
};
use crate::{Error, Kind, Reader, Result, cells::Markers, formats::Position, limits};

/// This many numbers without a word among them make a column numeric.
const PLAINLY_NUMERIC: usize = 100;

pub(super) fn run(reader: &Reader, plan: &Plan) -> Result<Vec<Profile>> {
    let header = &reader.opened.header;
    let width = header.names.len();
    let declared = |column: usize| match plan.categorical[column] {
        true if header.kinds[column] != Some(Kind::Nominal) => Some(Kind::Category),
        _ => header.kinds[column],
    };
    let (spelling, is_label) = (&reader.opened.spelling, |column| plan.label == Some(column));
    let markers = Markers::new(spelling);
    let profile = |column| Profile::new(declared(column), is_label(column), spelling.decimal);
    let mut profiles: Vec<Profile> = (0..width).map(profile).collect();
    let could_name_rows = |column: usize| column == 0 || says_identifier(&header.names[column]);
    let is_unread = |column: usize| match plan.statuses[column] {
        Status::Ignored | Status::Reserved => true,
        _ if plan.is_sparse(column) => true,
        Status::Passed => !(plan.seeks_label || could_name_rows(column)),
        Status::Open | Status::Chosen | Status::Label => false,
    };
    let mut open: Vec<usize> = (0..width).filter(|&column| !is_unread(column)).collect();
    let (mut position, mut rows) = (Position::default(), 0);
    while !open.is_empty() || rows == 0 {
        let numeric =
            |column| declared(column).filter(|kind| kind.is_numeric() && !is_label(column));
        let kind = |column| numeric(column).unwrap_or(Kind::Verbatim);
        let field = |&column: &usize| header.field(column, kind(column));
        let fields: Vec<_> = open.iter().map(field).collect();
        let Some(batch) = reader.read_batch(&mut position, &fields)? else {
            break;
        };
        rows += batch.rows();
        let numbered = profiles.par_iter_mut().enumerate();
        numbered.for_each(|(column, profile)| {
            if let Ok(at) = open.binary_search(&column) {
                let is_settled = |profile: &Profile| is_settled(plan, column, profile);
                profile.add(&batch.columns()[at].values, &markers, is_settled);
            }
        });
        open.retain(|&column| !is_settled(plan, column, &profiles[column]));
    }
    if rows == 0 {
        return Err(Error::content(
            reader.name(),
            "the table has no rows of data",
        ));
    }
    Ok(profiles)
}

/// Whether later rows could no longer change a column's role or kind. They can still be errors.
fn is_settled(plan: &Plan, column: usize, profile: &Profile) -> bool {
    let is_ample = profile.filled >= AMPLE_CELLS;
    if plan.statuses[column] == Status::Label {
        return is_ample;
    }
    let distinct = profile.distinct();
    if distinct < 2 || profile.filled < PLAINLY_NUMERIC {
        return false;
    }
    let is_numeric = profile.kind() == Kind::Number;
    if is_numeric && plan.seeks_label && label::is_candidate(plan, column, profile) {
        return false;
    }
    match plan.objection(column, profile) {
        // Repeats may yet show, until there are more values than there may be categories.
        Some(Reason::Identifier | Reason::FreeText)
            if !is_numeric && !plan.header.index.contains(&column) =>
        {
            distinct > limits::CATEGORIES
        }
        Some(Reason::Identifier) => is_ample,
        _ => has_settled_kind(profile),
    }
}

/// Whether later rows could no longer change a column's kind.
pub(super) fn has_settled_kind(profile: &Profile) -> bool {
    let is_plainly_numeric = profile.filled >= PLAINLY_NUMERIC
        && profile.is_only_numbers()
        && profile.kind() == Kind::Number
        && !profile.could_be_codes();
    (is_plainly_numeric || profile.filled >= AMPLE_CELLS) && profile.distinct() >= 2
}
