//! A [`Clustering`] taken apart, for those who store it in a format of their own.

use crate::{Clustering, Method, Points};
pub use crate::{assigner::Assigner, attributes::Attributes, row_tree::RowTree};

/// All that a clustering holds. [Validate](Clustering::validate) one that is made from these.
#[derive(Debug)]
#[allow(missing_docs, reason = "named as the methods of a clustering are")]
pub struct Parts {
    pub method: Method,
    pub centres: Points,
    pub assigner: Assigner,
    pub attributes: Attributes,
    pub variance: f64,
    pub m: Option<f64>,
    pub iterations: usize,
    pub converged: bool,
    pub objective: f64,
    pub collapsed: bool,
}

macro_rules! field_for_field {
    ($from:ident => $to:ident: $($field:ident)*) => {
        impl From<$from> for $to {
            fn from(from: $from) -> Self {
                Self { $($field: from.$field),* }
            }
        }
    };
    ($($field:ident)*) => {
        field_for_field!(Clustering => Parts: $($field)*);
        field_for_field!(Parts => Clustering: $($field)*);
    };
}
field_for_field!(method centres assigner attributes variance m iterations converged objective collapsed);
