//! What can be wrong with the input.

use crate::Index;

/// The most clusters or classes that labels may name.
pub const MAX_GROUPS: usize = 5_000;

/// Larger memberships or weights could overflow their sums.
const LARGEST_VALUE: f32 = 1e30;

/// Labels, memberships or weights that do not describe a partition of the rows.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum InvalidPartition {
    /// Something that needs one entry per row has another length.
    #[error("there are {rows} rows but {found} {what}; give one for each row")]
    Length {
        /// What has the wrong length.
        what: &'static str,
        /// Its length.
        found: usize,
        /// The number of rows.
        rows: usize,
    },
    /// The labels name more than [`MAX_GROUPS`] groups.
    #[error("the labels name more than the limit of {MAX_GROUPS} groups; are they identifiers?")]
    TooManyGroups,
    /// A membership or weight is negative, NaN or too large.
    #[error("row {row} has the {what} {value}; it must be a number from 0 to 1e30")]
    Value {
        /// "membership" or "weight".
        what: &'static str,
        /// The row, counted from 1.
        row: usize,
        /// The rejected value.
        value: f32,
    },
}

impl InvalidPartition {
    /// Fails unless `what` has one entry for each of `rows`.
    pub fn check_length(what: &'static str, found: usize, rows: usize) -> Result<(), Self> {
        if found == rows {
            Ok(())
        } else {
            Err(Self::Length { what, found, rows })
        }
    }

    /// Fails unless all `values`, `per_row` to a row, are from 0 to 1e30.
    pub fn check_values(what: &'static str, values: &[f32], per_row: usize) -> Result<(), Self> {
        let is_sound = |value: &f32| (0.0..=LARGEST_VALUE).contains(value);
        // Counting, unlike searching, runs on whole vectors.
        if values.iter().filter(|value| is_sound(value)).count() == values.len() {
            return Ok(());
        }
        let at = values.iter().take_while(|value| is_sound(value)).count();
        Err(Self::Value {
            what,
            row: at / per_row + 1,
            value: values[at],
        })
    }
}

/// A name that is not an [`Index`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("there is no index {0:?}; choose from {names}", names = Index::ALL.map(Index::name).join(", "))]
pub struct UnknownIndex(pub String);
