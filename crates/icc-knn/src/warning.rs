//! What a user should check before trusting a result.

use std::{fmt, ops::Deref};

use icc_table::{Field, Kind, Message, Remedy, Terms, listed};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::cluster::Finding;

/// A class with fewer rows than this cannot be both learnt and checked.
pub(crate) const RARE_CLASS_ROWS: usize = 3;
/// A date matters if it has this share of the importance.
const DATE_IMPORTANCE: f32 = 0.03;

/// What a user should check. It displays in plain words, and a front end can word its
/// [message](Self::message) in its own terms.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// Something in the table.
    Table(icc_table::Warning),
    /// Something about a clustering.
    Clustering(Finding),
    /// A partition that was rated has all rows in one cluster.
    OneCluster,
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
    /// Copies of training rows among the test rows raise the accuracy.
    Duplicates {
        /// The share of the test rows that have a copy.
        share: f64,
        /// The accuracy on the other test rows, if there are any.
        accuracy_of_others: Option<f64>,
    },
    /// Some rows have no group, so that rows like them may be on both sides of a split.
    BlankGroups {
        /// How many have none.
        blank: usize,
        /// The number of all rows.
        rows: usize,
    },
    /// Some rows have no time, and so are never held out.
    BlankTimes {
        /// How many have none.
        blank: usize,
        /// The number of all rows.
        rows: usize,
    },
    /// These columns of dates matter, but rows were held out at random.
    DatesMatter(Vec<String>),
    /// Some amounts lie far beyond all others, and no column accounts for them. They were not learnt from.
    WildAmounts {
        /// The target's name.
        target: String,
        /// Each one's place, from 1, among the rows that were given, and its amount.
        rows: Vec<(usize, f64)>,
    },
    /// A model is being judged on rows that it was trained on.
    SeenInTraining {
        /// An estimate of their share. It is too low if training took a sample.
        share: f64,
    },
    /// A warning that was read back from JSON, which keeps only its words.
    Worded(String),
}

impl Warning {
    /// [`DatesMatter`](Self::DatesMatter), if that holds of some `fields` with this `importance`.
    pub(crate) fn of_dates(fields: &[Field], importance: &[f32]) -> Option<Self> {
        let dates = fields
            .iter()
            .zip(importance)
            .filter(|it| it.0.kind == Kind::Date && *it.1 >= DATE_IMPORTANCE);
        let names = Vec::from_iter(dates.map(|(field, _)| field.name.clone()));
        (!names.is_empty()).then_some(Self::DatesMatter(names))
    }

    /// The message, for a front end to word.
    pub fn message(&self) -> Message {
        let named = |classes: &[String]| match classes {
            [_] => format!("class {}", listed(classes)),
            _ => format!("classes {}", listed(classes)),
        };
        match self {
            Self::Table(warning) => warning.message(),
            Self::Clustering(finding) => finding.to_string().into(),
            Self::OneCluster => {
                "all rows are in one cluster, so the internal indices are undefined".into()
            }
            Self::BlankGroups { blank, rows } => Message::new(
                format!(
                    "the group is blank in {blank} of {rows} rows; each of those is dealt to a \
                     fold as a group of its own, so the held-out score is too high if some of them \
                     belong together"
                ),
                &[
                    Remedy::Edit("fill in their groups"),
                    Remedy::Edit("remove those rows"),
                ],
            ),
            Self::BlankTimes { blank, rows } => Message::new(
                format!(
                    "the time is blank in {blank} of {rows} rows, which take no part in the held-out score"
                ),
                &[Remedy::Edit("fill in their times")],
            ),
            Self::DatesMatter(columns) => Message::new(
                format!(
                    "the dates in {} matter, and rows were held out at random, so the estimate may not hold \
                     for later rows",
                    listed(columns)
                ),
                &[Remedy::NameTime],
            ),
            Self::WildAmounts { target, rows } => {
                let named = rows
                    .iter()
                    .take(3)
                    .map(|(row, amount)| format!("{amount} in row {row}"));
                let more = (rows.len() > 3).then(|| format!("{} more", rows.len() - 3));
                Message::new(
                    format!(
                        "training left out amounts of {} that lie far beyond all others, and that no column accounts for: {}",
                        icc_table::quoted(target),
                        Vec::from_iter(named.chain(more)).join(", ")
                    ),
                    &[Remedy::Edit(
                        "correct them or leave them blank if they are mistakes",
                    )],
                )
            }
            Self::SeenInTraining { share } => Message::new(
                format!(
                    "the model has seen {} in training, so the scores overstate how it does on \
                     new rows",
                    match (10.0 * share).round() {
                        10.0 => "these rows".to_owned(),
                        tenths => format!("roughly {tenths}0% of these rows"),
                    }
                ),
                &[
                    Remedy::Edit("test it on rows that were kept apart"),
                    Remedy::Edit("cross-validate"),
                ],
            ),
            Self::Worded(words) => words.into(),
            Self::Duplicates {
                share,
                accuracy_of_others,
            } => Message::new(
                format!(
                    "duplicate rows inflate the score: {:.1}% of the rows tested have an exact \
                     copy among the training rows, and {}",
                    100.0 * share,
                    match accuracy_of_others {
                        Some(accuracy) => format!("the other rows score {:.1}%", 100.0 * accuracy),
                        None => "the score says nothing about new rows".to_owned(),
                    }
                ),
                &[
                    Remedy::Edit("remove the copies"),
                    Remedy::Edit("keep them on one side of the split"),
                ],
            ),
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

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(formatter)
    }
}

impl From<icc_table::Warning> for Warning {
    fn from(warning: icc_table::Warning) -> Self {
        Self::Table(warning)
    }
}

impl From<Finding> for Warning {
    fn from(finding: Finding) -> Self {
        Self::Clustering(finding)
    }
}

/// The warnings of one piece of work, as a slice. They serialise as their [words](Self::worded).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Warnings {
    list: Vec<Warning>,
    /// The words for their remedies.
    pub terms: Terms,
}

impl Warnings {
    /// None yet.
    pub fn new(terms: Terms) -> Self {
        let list = Vec::new();
        Self { list, terms }
    }

    /// Each as a sentence, without its capital and full stop.
    pub fn worded(&self) -> Vec<String> {
        let words = |warning: &Warning| warning.message().worded(self.terms);
        self.list.iter().map(words).collect()
    }
}

impl<W: Into<Warning>> Extend<W> for Warnings {
    fn extend<I: IntoIterator<Item = W>>(&mut self, warnings: I) {
        self.list.extend(warnings.into_iter().map(W::into));
    }
}

impl Deref for Warnings {
    type Target = [Warning];

    fn deref(&self) -> &[Warning] {
        &self.list
    }
}

impl Serialize for Warnings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.worded().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Warnings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut warnings = Self::default();
        warnings.extend(
            Vec::deserialize(deserializer)?
                .into_iter()
                .map(Warning::Worded),
        );
        Ok(warnings)
    }
}
