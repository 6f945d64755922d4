//! A refused setting, in one form for every crate, so that a front end can call it by its own name.

use std::fmt;

/// Something that a caller chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each displays as its description")]
pub enum Setting {
    Clusters,
    PrototypesPerClass,
    MaxPrototypes,
    Restarts,
    SeedingCandidates,
    MaxIterations,
    Tolerance,
    Fuzzifier,
    ClusterFuzzifier,
    Method,
    Index,
    Preset,
    Scaling,
    Pca,
    StartShape,
    StartCoordinate,
    NoiseDistance,
    ColumnWeightCount,
    ColumnWeight,
    GridNeighbours,
    GridFuzzifier,
    GridSize,
    ClassWeight,
    WeightedClass,
    ClassFactor,
    Class,
    Threshold,
    Recall,
    Folds,
    Repeats,
    MaxRows,
    /// A property of the arguments that no front end has a name for, such as their length.
    Argument(&'static str),
}

impl fmt::Display for Setting {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Clusters => "the number of clusters",
            Self::PrototypesPerClass => "the number of prototypes per class",
            Self::MaxPrototypes => "the most prototypes",
            Self::Restarts => "the number of restarts",
            Self::SeedingCandidates => "the number of seeding candidates",
            Self::MaxIterations => "the iteration limit",
            Self::Tolerance => "the tolerance",
            Self::Fuzzifier | Self::GridFuzzifier | Self::ClusterFuzzifier => "m",
            Self::Method => "the method",
            Self::Index => "the index",
            Self::Preset => "the preset",
            Self::Scaling => "the scaling",
            Self::Pca => "the PCA size",
            Self::StartShape => "the shape of the start centres",
            Self::StartCoordinate => "a start coordinate",
            Self::NoiseDistance => "the noise distance",
            Self::ColumnWeightCount => "the number of column weights",
            Self::ColumnWeight => "a column weight",
            Self::GridNeighbours => "k",
            Self::GridSize => "the number of pairs of k and m",
            Self::ClassWeight => "the class weight",
            Self::WeightedClass => "a class in the class weights",
            Self::ClassFactor => "a class weight",
            Self::Class => "the class",
            Self::Threshold => "the threshold",
            Self::Recall => "the recall",
            Self::Folds => "the number of folds",
            Self::Repeats => "the number of repeats",
            Self::MaxRows => "the most rows to hold",
            Self::Argument(description) => description,
        })
    }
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
