//! How a fitted clustering gives any row its memberships.

use icc_kernels::{Block, Pass, Points, Rule};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Assigner {
    /// By squared Euclidean distance to the centres.
    Euclidean(Rule),
}

impl Assigner {
    pub(crate) fn memberships(&self, centres: &Points, block: Block<'_>) -> Points {
        match self {
            Self::Euclidean(rule) => Pass::new(centres, rule.clone()).memberships(block),
        }
    }

    /// Gives cluster `order[i]` the number `i`.
    pub(crate) fn reorder(&mut self, _order: &[usize]) {}

    /// Whether it can serve these centres without a panic or a NaN.
    pub(crate) fn suits(&self, _centres: &Points) -> bool {
        match self {
            Self::Euclidean(Rule::Crisp) => true,
            Self::Euclidean(Rule::Fuzzy { m }) => *m > 1.0 && m.is_finite(),
        }
    }
}
