//! What a user should check before trusting a result.

use icc_table::{Message, Remedy, listed};

/// A class with fewer rows than this cannot be both learnt and checked.
pub(crate) const RARE_CLASS_ROWS: usize = 3;

/// What a user should check. [`DataSummary`](crate::DataSummary) lists them, as they are and in
/// words.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// Something in the table.
    Table(icc_table::Warning),
    /// These classes have too few rows to learn.
    RareClasses(Vec<String>),
    /// The model gets no row of these classes right.
    NeverRight(Vec<String>),
    /// Some labelled rows are of classes that the model was not trained on.
    UnknownClasses {
        /// Those classes.
        unknown: Vec<String>,
        /// The model's.
        known: Vec<String>,
    },
    /// These columns of new rows have [drifted](crate::Drift).
    Drift(Vec<String>),
}

impl Warning {
    /// The message, for a front end to word.
    pub fn message(&self) -> Message {
        let named = |classes: &[String]| match classes {
            [_] => format!("class {}", listed(classes)),
            _ => format!("classes {}", listed(classes)),
        };
        match self {
            Self::Table(warning) => warning.message(),
            Self::RareClasses(classes) => Message::from(format!(
                "fewer than {RARE_CLASS_ROWS} rows of {}: too few to learn well, and a model keeps \
                 them nearly as they are",
                named(classes)
            )),
            Self::UnknownClasses { unknown, known } => Message::from(format!(
                "the model does not know {}, so those rows count as wrong; its classes are {}",
                listed(unknown),
                listed(known)
            )),
            Self::Drift(columns) => Message::new(
                format!(
                    "drift in {}: the values are spread differently from those of training, so \
                     the answers may be off",
                    listed(columns)
                ),
                &[
                    Remedy::Edit("check for other units or codes"),
                    Remedy::Edit("train on newer rows"),
                ],
            ),
            Self::NeverRight(classes) => Message::new(
                format!(
                    "no row of {} was classified correctly when checked",
                    listed(classes)
                ),
                &[Remedy::Edit("add more such rows"), Remedy::Threshold],
            ),
        }
    }
}
