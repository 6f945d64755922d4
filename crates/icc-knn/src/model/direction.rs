//! The directions that a model keeps.

use serde::{Deserialize, Serialize};

use super::Model;

/// Whichever row it is, raising this column's number never moves the answer the other way. The answer is the
/// amount, or the membership in the [positive class](Model::positive_class).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names say all")]
pub enum Direction {
    Increasing,
    Decreasing,
}

impl Model {
    /// The place of each feature that has a direction, with that direction.
    pub fn directions(&self) -> impl Iterator<Item = (usize, Direction)> {
        self.parts
            .directions
            .iter()
            .map(|it| (it.column, it.direction))
    }

    /// The place of the class that directions and a scorecard's points are for: the one that training was given, or
    /// else the second of two.
    pub fn positive_class(&self) -> Option<usize> {
        self.parts
            .positive
            .or((self.classes.len() == 2).then_some(1))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Directed {
    pub column: usize,
    pub direction: Direction,
}
