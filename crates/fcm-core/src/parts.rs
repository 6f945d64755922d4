//! A [`Clustering`] taken apart, for those who store it in a format of their own.

use serde::{Deserialize, Serialize};

use crate::{Clustering, Method, Points};
pub use crate::{assigner::Assigner, attributes::Attributes, row_tree::RowTree};

/// All that a clustering holds. [Validate](Clustering::validate) one that is made from these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "named as the methods of a clustering are")]
pub struct Parts {
    pub method: Method,
    pub centres: Points,
    pub assigner: Assigner,
    pub attributes: Attributes,
    /// σ² of the training rows.
    pub variance: f64,
    pub m: Option<f64>,
    pub iterations: usize,
    pub converged: bool,
    pub objective: f64,
    pub collapsed: bool,
}

impl From<Parts> for Clustering {
    fn from(parts: Parts) -> Self {
        Self(parts)
    }
}

impl From<Clustering> for Parts {
    fn from(clustering: Clustering) -> Self {
        clustering.0
    }
}
