//! What can go wrong. Every message names the cause and, where there is one, the remedy.

use icc_format::{FileError, FileFault};
use icc_kernels::{BadSetting, Interrupted};
use icc_table::{Message, Remedy, limits, quoted};

use crate::{cluster::ClusterError, encoding};

/// The result of anything in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What a setting must be when the target is an amount.
pub(crate) const ONLY_FOR_CLASSES: &str =
    "left out, as it applies to classes and the target is an amount";

/// Bad input, bad settings, failed I/O or a cancellation.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the fields")]
pub enum Error {
    /// A table could not be read or written.
    #[error(transparent)]
    Table(#[from] icc_table::Error),
    /// A clusterer refused its rows or settings.
    #[error(transparent)]
    Clustering(fcm_core::Error),
    /// A table could not be clustered, or a partition rated.
    #[error(transparent)]
    Cluster(ClusterError),
    /// Columns could not be encoded.
    #[error(transparent)]
    Encoding(encoding::Error),
    /// The k-NN refused its parameters.
    #[error(transparent)]
    Classifier(fknn::Error),
    /// The work was cancelled, or its rows could not be read again.
    #[error(transparent)]
    Interrupted(#[from] Interrupted),
    /// A setting is out of range.
    #[error(transparent)]
    BadSetting(#[from] BadSetting),
    /// Every feature has a single value.
    #[error("every feature column is constant, so nothing tells the rows apart")]
    AllConstant,
    /// No row is usable.
    #[error("{0}: no row has a label, a feature value and a weight above 0")]
    NoRows(String),
    /// A file for evaluation lacks the model's label.
    #[error("{}", self.message())]
    NoLabel(String),
    /// All rows have the same label.
    #[error("{label:?} holds only one class, {class:?}; a classifier needs at least two")]
    OneClass { label: String, class: String },
    /// All rows have the same amount.
    #[error("the target {target:?} is {amount} in every row, so there is nothing to predict")]
    OneAmount { target: String, amount: f64 },
    /// A row's amount is infinite or absurdly large.
    #[error(
        "{place}: the target is {amount:e}, but must be a number from -1e100 to 1e100; correct it, or leave it blank"
    )]
    BadAmount { place: String, amount: f64 },
    /// The labels pass [`limits::CLASSES`].
    #[error(
        "there are more than the limit of {} classes; is the label an identifier or a measurement?",
        limits::CLASSES
    )]
    TooManyClasses,
    /// A column passes [`limits::CATEGORIES`].
    #[error("{}", self.message())]
    TooManyCategories(String),
    /// The column of this name cannot put rows in order of time.
    #[error("{}", icc_table::no_times(.0))]
    NoTimes(String),
    /// Two columns have the same name.
    #[error("two columns are called {0:?}; give each its own name")]
    RepeatedColumn(String),
    /// A row's weight is negative, missing or absurdly large.
    #[error("{place}: the weight is {}, but must be a number from 0 to 1e200", if weight.is_nan() { "missing".to_owned() } else { format!("{weight:?}") })]
    BadWeight { place: String, weight: f64 },
    /// Training ended with numbers that are not finite.
    #[error("{}", self.message())]
    Unusable,
    /// A model file could not be loaded.
    #[error("{file}: {fault}")]
    ModelFile { file: String, fault: FileFault },
}

/// A cancellation is [`Error::Interrupted`], wherever it was noticed.
impl From<fcm_core::Error> for Error {
    fn from(error: fcm_core::Error) -> Self {
        match error {
            fcm_core::Error::Interrupted(cause) => Self::Interrupted(cause),
            fcm_core::Error::BadSetting(cause) => cause.into(),
            other => Self::Clustering(other),
        }
    }
}

/// A cause that any step can meet has one variant here, whichever step met it.
impl From<ClusterError> for Error {
    fn from(error: ClusterError) -> Self {
        match error {
            ClusterError::Table(cause) => cause.into(),
            ClusterError::Encoding(cause) => cause.into(),
            ClusterError::ModelFile(cause) => cause.into(),
            ClusterError::Clustering(cause) => cause.into(),
            ClusterError::Interrupted(cause) => cause.into(),
            ClusterError::BadSetting(cause) => cause.into(),
            other => Self::Cluster(other),
        }
    }
}

impl From<encoding::Error> for Error {
    fn from(error: encoding::Error) -> Self {
        match error {
            encoding::Error::BadSetting(cause) => cause.into(),
            encoding::Error::Table(cause) => cause.into(),
            other => Self::Encoding(other),
        }
    }
}

impl From<icc::InvalidPartition> for Error {
    fn from(problem: icc::InvalidPartition) -> Self {
        Self::Cluster(problem.into())
    }
}

impl From<FileError> for Error {
    fn from(FileError { file, fault }: FileError) -> Self {
        Self::ModelFile { file, fault }
    }
}

impl From<fknn::Error> for Error {
    fn from(error: fknn::Error) -> Self {
        match error {
            fknn::Error::Interrupted(cause) => Self::Interrupted(cause),
            other => Self::Classifier(other),
        }
    }
}

impl Error {
    /// The message, with remedies that a front end can [word](Message::worded) in its own terms.
    pub fn message(&self) -> Message {
        match self {
            Self::Table(error) => error.message(),
            Self::Cluster(error) => error.message(),
            Self::NoLabel(file) => {
                Message::new("the model's label is not here", &[Remedy::NameLabel]).at(file)
            }
            Self::TooManyCategories(column) => {
                let (column, limit) = (quoted(column), limits::CATEGORIES);
                let problem =
                    format!("column {column} has more than the limit of {limit} categories");
                Message::new(problem, &[Remedy::Ignore])
            }
            Self::Unusable => Message::new(
                "training gave no usable model",
                &[
                    Remedy::Edit("check for extreme values or weights"),
                    Remedy::RobustScaling,
                ],
            ),
            _ => self.to_string().into(),
        }
    }

    /// Whether a setting is at fault, rather than the data.
    pub fn is_bad_setting(&self) -> bool {
        matches!(
            self,
            Self::BadSetting(_)
                | Self::Clustering(fcm_core::Error::ForeignSetting { .. })
                | Self::Cluster(
                    ClusterError::Diagnostic(_)
                        | ClusterError::NeedsTruth(_)
                        | ClusterError::NeedsMemberships { .. }
                )
                | Self::Classifier(fknn::Error::NoNeighbours | fknn::Error::Fuzzifier(_))
        )
    }
}
