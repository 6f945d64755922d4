//! A refused setting, in one form for every crate, so that a front end can call it by its own name.

use std::fmt;

macro_rules! settings {
    ($($name:ident = $description:literal,)*) => {
        /// Something that a caller chooses. Each displays as its description.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Setting {
            $(#[doc = $description] $name,)*
            /// A property of the arguments that no front end has a name for, such as their length.
            Argument(&'static str),
        }

        impl fmt::Display for Setting {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(match self {
                    $(Self::$name => $description,)*
                    Self::Argument(description) => description,
                })
            }
        }
    };
}

settings! {
    Clusters = "the number of clusters",
    PrototypesPerClass = "the number of prototypes per class",
    MaxPrototypes = "the most prototypes",
    Restarts = "the number of restarts",
    SeedingCandidates = "the number of seeding candidates",
    MaxIterations = "the iteration limit",
    Tolerance = "the tolerance",
    Fuzzifier = "m",
    ClusterFuzzifier = "m",
    Method = "the method",
    Index = "the index",
    Preset = "the preset",
    Scaling = "the scaling",
    Pca = "the PCA size",
    StartShape = "the shape of the start centres",
    StartCoordinate = "a start coordinate",
    NoiseDistance = "the noise distance",
    ColumnWeightCount = "the number of column weights",
    ColumnWeight = "a column weight",
    GridNeighbours = "k",
    GridFuzzifier = "m",
    GridSize = "the number of pairs of k and m",
    ClassWeight = "the class weight",
    WeightedClass = "a class in the class weights",
    ClassFactor = "a class weight",
    Class = "the class",
    Threshold = "the threshold",
    Recall = "the recall",
    Direction = "a column with a direction",
    Positive = "the positive class",
    Level = "the level of the interval",
    Folds = "the number of folds",
    Repeats = "the number of repeats",
    MaxRows = "the most rows to hold",
}

impl Setting {
    /// The error for a `value` that is not as `expected`.
    pub fn refuse(self, value: impl ToString, expected: impl ToString) -> BadSetting {
        BadSetting {
            setting: self,
            value: value.to_string(),
            expected: expected.to_string(),
        }
    }

    /// [Refuses](Self::refuse) the value unless its condition `holds`.
    pub fn require(
        self,
        holds: bool,
        value: impl ToString,
        expected: impl ToString,
    ) -> Result<(), BadSetting> {
        (holds.then_some(())).ok_or_else(|| self.refuse(value, expected))
    }

    /// Refuses an `m` that the memberships cannot be worked out with.
    pub fn require_fuzzifier(self, m: f64) -> Result<(), BadSetting> {
        self.require(m > 1.0 && m <= 100.0, m, "above 1 and at most 100")
    }
}

/// A setting that is out of range.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.calling_it(.setting))]
pub struct BadSetting {
    /// Which one.
    pub setting: Setting,
    /// What was given.
    pub value: String,
    /// What is allowed.
    pub expected: String,
}

impl BadSetting {
    /// The message, with a front end's own name for the setting.
    pub fn calling_it(&self, name: impl fmt::Display) -> String {
        format!("{name} is {}, but must be {}", self.value, self.expected)
    }
}

/// Declares a builder's plain setters. Each converts its argument and keeps it in the field of the
/// same name.
#[doc(hidden)]
#[macro_export]
macro_rules! setters {
    ($($(#[$doc:meta])* pub fn $name:ident($field:ident: $given:ty);)*) => {$(
        $(#[$doc])*
        pub fn $name(mut self, $field: $given) -> Self {
            self.$field = $field.into();
            self
        }
    )*};
}
